//! Turns an HTML body into plain text, with quoted replies marked by ">" as they are in plain mail.
//!
//! mail-parser strips tags and decodes entities, but it runs blocks together and forgets what was quoted.

use std::sync::LazyLock;

use mail_parser::decoders::html::html_to_text;
use memchr::memchr;
use regex::Regex;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is a constant")
}

static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?is)<!--.*?-->|<style[\s>].*?</style>|<script[\s>].*?</script>|<title[\s>].*?</title>")
});
static SIGNATURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)<(div|pre)\s[^>]*(class|id)="?(gmail_signature|moz-signature|signature)["\s>]"#));
static PARAGRAPH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)</(p|h[1-6]|table|ul|ol)>|<hr(\s[^>]*)?/?>"));
static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)<br\s[^>]*>|(</?(div|tr|li)(\s[^>]*)?>\s*)+"));
static CELL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)</t[dh]>"));
static QUOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)</?blockquote(\s[^>]*)?>"));

/// Deeper quotes are drawn at this depth, so that the text cannot grow with the square of the HTML.
const DEEPEST_QUOTE: usize = 8;

/// Whether a field holds markup, as a help desk's export does, rather than plain text that mentions a tag.
pub fn is_markup(text: &str) -> bool {
    let may_be_markup = text.starts_with('<') && text.ends_with('>') || memchr(b'\n', text.as_bytes()).is_none();
    may_be_markup && memchr(b'<', text.as_bytes()).is_some() && has_breaks(text)
}

/// Whether a text has a tag that ends a line or a paragraph.
fn has_breaks(text: &str) -> bool {
    LINE.is_match(text) || PARAGRAPH.is_match(text) || text.contains("<br")
}

/// The text of an HTML body, with a line for each block and ">" before each quoted line.
pub fn to_text(html: &str) -> String {
    let html = UNSEEN.replace_all(html, "");
    let html = SIGNATURE.replace_all(&html, "<br>--<br>$0");
    let html = PARAGRAPH.replace_all(&html, "<br><br>");
    let html = LINE.replace_all(&html, "<br>");
    let html = CELL.replace_all(&html, " ");

    let mut text = String::new();
    let mut depth = 0_usize;
    let mut start = 0;
    for tag in QUOTE.find_iter(&html) {
        append(&mut text, &html[start..tag.start()], depth);
        depth = if tag.as_str().starts_with("</") { depth.saturating_sub(1) } else { depth + 1 };
        start = tag.end();
    }
    append(&mut text, &html[start..], depth);
    text
}

/// Appends the text of a piece of HTML that lies within `depth` quotes. A run of blank lines becomes one.
fn append(text: &mut String, html: &str, depth: usize) {
    for line in html_to_text(html).lines().map(str::trim) {
        if !line.is_empty() {
            text.push_str(&"> ".repeat(depth.min(DEEPEST_QUOTE)));
            text.push_str(line);
        } else if text.is_empty() || text.ends_with("\n\n") {
            continue;
        }
        text.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_become_lines_and_quotes_are_marked() {
        let html = r#"<style type="text/css">.urgent {}</style><div>Tea &amp; cake</div><div>by <b>Friday</b></div>
            <blockquote type="cite">Old<blockquote>Older</blockquote></blockquote>New"#;
        assert_eq!(to_text(html), "Tea & cake\nby Friday\n> Old\n> > Older\nNew\n");
    }

    #[test]
    fn a_marked_signature_gets_the_plain_text_separator() {
        assert_eq!(to_text(r#"Hello<div class="gmail_signature">Desk</div>"#), "Hello\n--\n\nDesk\n");
    }
}
