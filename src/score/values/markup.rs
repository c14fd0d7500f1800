//! Takes the traces of HTML out of a text, so that an escaped export reads as a plain one does.

use std::borrow::Cow;

use cutline_core::html;
use mail_parser::decoders::html::add_html_token;

/// `&thetasym;` and `&#x1F600;` fit.
const LONGEST_ENTITY: usize = 10;

/// The text that a reader would see: without tags if it is markup, and else with `&gt;` as `>`.
pub fn without_markup(text: &str) -> Cow<'_, str> {
    if html::is_markup(text) { html::to_text(text).into() } else { unescaped(text) }
}

/// The text with each HTML entity as its character. An `&` that begins no entity stays.
pub(crate) fn unescaped(text: &str) -> Cow<'_, str> {
    let mut plain = String::new();
    let mut copied = 0;
    for start in memchr::memchr_iter(b'&', text.as_bytes()) {
        let Some(entity) = entity_at(&text[start..]) else { continue };
        plain.push_str(&text[copied..start]);
        add_html_token(&mut plain, entity.as_bytes(), false);
        copied = start + entity.len();
    }
    if copied == 0 { text.into() } else { (plain + &text[copied..]).into() }
}

/// The entity that `text` begins with, from its `&` to its `;`.
fn entity_at(text: &str) -> Option<&str> {
    let name = text.bytes().skip(1).take(LONGEST_ENTITY);
    let length = name.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    (length > 1 && text[1 + length..].starts_with(';')).then(|| &text[..length + 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entities_become_characters_and_other_ampersands_stay() {
        assert_eq!(without_markup("&gt; can&#39;t R&D &amp; Q&A; &nosuch; &"), "> can't R&D & Q&A; &nosuch; &");
        assert_eq!(without_markup("<p>Tea &amp; cake</p>").trim(), "Tea & cake");
    }
}
