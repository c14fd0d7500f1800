//! Finds the tags that people add to a title, such as `[CONFIRMED]`, `FP:` or `- duplicate`.
//!
//! An item's own words may tell its label perfectly and still be there from the start. So in such a text only what
//! is written like a tag, or names an outcome, can be hindsight. A model file lists the tags that it passes over, so
//! what [`without_tags`] removes is part of the reading rules.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const OUTCOMES: &str = "confirmed|(true|false|benign)[ _-]positive|false alarm|tp|fp|benign|duplicate|invalid|wontfix|\
                        resolved|solved|closed|escalated";

/// A note at the end of a text that starts with an outcome, such as `escalated to IR`.
static NOTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r" (?i-u:({OUTCOMES}))[ ,][^\n]+$")).expect("the pattern is constant"));

static TAG: LazyLock<Regex> = LazyLock::new(|| {
    let bracketed = r"\[[^\[\]\n]+\]|\([^()\n]+\)|【[^【】\n]+】|\*+[^* \n]+\*+|#[A-Za-z][A-Za-z_-]+";
    let leading = r"^[^ :\n]+( [^ :\n]+)?(:| [-–|] )|^[A-Z]{2,}( [A-Z]{2,})*(?-u:\b)|^[☀-➿🌀-🫿]";
    let trailing = r" [-–|] [^ \n]+( [^ \n]+)?$";
    Regex::new(&format!(r"{bracketed}|{leading}|{trailing}|(?i-u:\b({OUTCOMES})\b)")).expect("the pattern is constant")
});

/// Anything longer is a remark.
const LONGEST_TAG_BYTES: usize = 40;

/// A tag without its brackets, digits and letter case, so that `[INC-7]` and `(inc 8)` are one tag.
fn spelling(tag: &str) -> Option<String> {
    if tag.len() > LONGEST_TAG_BYTES {
        return None;
    }
    let words = tag.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic() || "【】–".contains(c));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    (!words.is_empty()).then(|| words.join(" ").to_lowercase())
}

pub fn tags_in(text: &str) -> impl Iterator<Item = String> {
    TAG.find_iter(text).filter_map(|tag| spelling(tag.as_str()))
}

/// The note that ends a text, spelt as a tag is.
pub fn note_in(text: &str) -> Option<String> {
    spelling(NOTE.find(text)?.as_str())
}

/// The text as it stood before someone added any of `tags`.
pub fn without_tags<'a>(text: &'a str, tags: &[String]) -> Cow<'a, str> {
    if tags.is_empty() {
        return text.into();
    }
    let note = NOTE.find(text).filter(|note| spelling(note.as_str()).is_some_and(|note| tags.contains(&note)));
    let text = note.map_or(text, |note| &text[..note.start()]);
    let kept = TAG.replace_all(text, |found: &Captures| match spelling(&found[0]) {
        Some(tag) if tags.contains(&tag) => String::new(),
        _ => found[0].to_owned(),
    });
    // The spaces around a tag would show where it was, so every text has its spaces folded.
    let lines = kept.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.collect::<Vec<_>>().join("\n").trim().to_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_goes_however_it_is_written_and_the_rest_stays() {
        let tags = ["seen".to_owned(), "false positive".to_owned()];
        let titles = [
            "[SEEN] Odd login (vpn)",
            "Odd login (vpn) [Seen 12]",
            "seen: Odd login (vpn)",
            "SEEN Odd login (vpn)",
            "Odd login (vpn) - seen",
            "Odd login #seen (vpn)",
            "Odd login false-positive (vpn)",
        ];
        for title in titles {
            assert_eq!(without_tags(title, &tags), "Odd login (vpn)", "{title}");
        }
        assert_eq!(without_tags("Odd login seen twice", &tags), "Odd login seen twice");
    }

    #[test]
    fn a_note_goes_whole() {
        let title = "Odd login on pc4 escalated to IR.";
        assert_eq!(without_tags(title, &[note_in(title).unwrap()]), "Odd login on pc4");
    }
}
