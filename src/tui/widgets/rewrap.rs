//! Undoes the line breaks that a mail program put into a paragraph, so that the pane can wrap it to its own width.

use unicode_width::UnicodeWidthStr;

/// Mail programs wrap between these widths. Text with longer lines was not wrapped, and shorter lines are the writer's.
const NARROWEST_WRAP: usize = 55;
const WIDEST_WRAP: usize = 100;

/// The text with each wrapped paragraph on one line. Lists, indented lines, addresses and signatures keep their lines.
/// A quoted paragraph is wrapped to `width` here, since each of its lines needs the marks.
pub(super) fn rewrapped(text: &str, width: usize) -> String {
    let lines: Vec<(&str, &str)> = text.lines().map(split_quote).collect();
    let mut out = String::with_capacity(text.len());
    for block in lines.chunk_by(|one, next| depth(one.0) == depth(next.0) && !one.1.is_empty() && !next.1.is_empty()) {
        let marks = "> ".repeat(depth(block[0].0));
        for paragraph in paragraphs(block) {
            if marks.is_empty() {
                out += &paragraph;
            } else {
                let options = textwrap::Options::new(width.max(marks.len() + 10)).initial_indent(&marks);
                out += &textwrap::fill(&paragraph, options.subsequent_indent(&marks));
            }
            out.push('\n');
        }
    }
    out.truncate(out.trim_end().len());
    out
}

/// A line's quote marks, and the rest without spaces at its end.
fn split_quote(line: &str) -> (&str, &str) {
    let marks = if line.starts_with('>') { line.len() - line.trim_start_matches(['>', ' ']).len() } else { 0 };
    let (marks, rest) = line.split_at(marks);
    (marks, rest.trim_end())
}

fn depth(marks: &str) -> usize {
    marks.matches('>').count()
}

/// Joins each line of a block to the line before it, where it was broken off only for lack of room.
fn paragraphs(block: &[(&str, &str)]) -> Vec<String> {
    let widest = block.iter().map(|(_, line)| line.width()).filter(|&width| width <= WIDEST_WRAP).max().unwrap_or(0);
    let mut paragraphs: Vec<String> = Vec::new();
    let mut before = "";
    for &(_, line) in block {
        match paragraphs.last_mut() {
            Some(paragraph) if continues(before, line, widest) => *paragraph += &format!(" {}", line.trim_start()),
            _ => paragraphs.push(line.to_owned()),
        }
        before = line;
    }
    paragraphs
}

/// Whether `line` goes on from the line `before` it, in a block whose longest line is `widest`.
fn continues(before: &str, line: &str, widest: usize) -> bool {
    let first_word = line.split_whitespace().next().unwrap_or_default();
    // A quoted line was wrapped before its marks were added, and a writer's own breaks are a little ragged.
    let had_no_room = before.width() + 1 + first_word.width() + 4 > widest && widest >= NARROWEST_WRAP;
    let is_indented = line.starts_with([' ', '\t']) && !starts_entry(before.trim_start());
    let is_prose =
        before.width() <= WIDEST_WRAP && before.trim_start().contains(' ') && !before.trim_start().contains("   ");
    had_no_room && is_prose && !is_indented && !starts_entry(line.trim_start()) && !first_word.ends_with(':')
}

/// Whether a line starts with a bullet, a number or a rule.
fn starts_entry(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = (1..=2).contains(&(line.len() - after_number.len()))
        && (after_number.starts_with(". ") || after_number.starts_with(") "));
    is_numbered || ["- ", "* ", "• ", "--", "__", "==", "|"].iter().any(|mark| line.starts_with(mark))
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: &str = "The nightly export has failed three times since Monday, and each time it";
    const SECOND: &str = "stopped at the same customer.";

    #[test]
    fn a_wrapped_paragraph_is_joined_and_a_signature_is_not() {
        let text = format!("Hello,\n\n{FIRST} \n{SECOND}\nCan you look?\n\nThanks,\nDana");
        assert_eq!(rewrapped(&text, 40), format!("Hello,\n\n{FIRST} {SECOND}\nCan you look?\n\nThanks,\nDana"));
    }

    #[test]
    fn lists_headers_and_code_keep_their_lines() {
        for next in ["- the first step", "2. the second step", "    at Export.run(Export.java:10)", "Subject: exports"]
        {
            let text = format!("{FIRST}\n{next}");
            assert_eq!(rewrapped(&text, 40), text);
        }
        assert_eq!(rewrapped(&format!("- {FIRST}\n  {SECOND}"), 40), format!("- {FIRST} {SECOND}"));
    }

    #[test]
    fn every_line_of_a_quotation_has_its_marks() {
        let text = rewrapped(&format!("Yes.\n> {FIRST}\n> {SECOND}\n>> Earlier."), 44);
        let lines: Vec<&str> = text.lines().collect();
        assert_eq!(lines[..2], ["Yes.", "> The nightly export has failed three times"]);
        assert_eq!(lines[3..], ["> the same customer.", "> > Earlier."]);
    }
}
