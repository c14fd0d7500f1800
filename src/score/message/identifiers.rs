//! Tells a word from a part of a name in code: `mod_jk`, `java.lang.Error`, `/var/crash`, `--no-fail`.

use std::ops::Range;

/// How many bytes are read on each side of a word, since a pasted key or image can run on without a space.
const REACH: usize = 80;

/// Whether the word at `span` is only a part of what stands between the spaces around it.
pub(crate) fn is_part_of_one(text: &str, span: Range<usize>) -> bool {
    let start = text.floor_char_boundary(span.start.saturating_sub(REACH));
    let end = text.floor_char_boundary(span.end + REACH);
    let before = text[start..span.start].rsplit(char::is_whitespace).next().unwrap_or_default();
    let after = text[span.end..end].split(char::is_whitespace).next().unwrap_or_default();
    if before.is_empty() && after.is_empty() {
        return false;
    }
    let around = Surroundings { before, after };
    // "Thanks.It works" only lacks a space.
    let is_dotted = around.joined_by(".")
        && (after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase))
            || before.ends_with('.') && (text[span].starts_with(char::is_lowercase) || around.count(&['.']) > 1));
    // "Good/bad" and "user-friendly" are words.
    let is_path = before.starts_with(['/', '~'])
        || (around.joined_by("/") || around.joined_by("\\")) && around.count(&['/', '\\', '.']) > 1;
    let is_numbered =
        around.joined_by("-") && around.count(&['-']) > 1 && [before, after].iter().any(|part| part.contains(is_digit));
    is_dotted
        || is_path
        || is_numbered
        || around.joined_by("_")
        || around.joined_by("::")
        || before.starts_with("--")
        || before.ends_with(['$', '@', '\\'])
        || before.ends_with(is_digit)
        || after.starts_with("()")
        || (before.contains('`') && after.contains('`'))
}

/// What stands on each side of a word, up to the nearest space.
struct Surroundings<'a> {
    before: &'a str,
    after: &'a str,
}

impl Surroundings<'_> {
    /// Whether `mark` joins the word to a letter or a digit on either side.
    fn joined_by(&self, mark: &str) -> bool {
        self.before.strip_suffix(mark).is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
            || self.after.strip_prefix(mark).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    }

    fn count(&self, marks: &[char]) -> usize {
        self.before.matches(marks).count() + self.after.matches(marks).count()
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_part(text: &str) -> bool {
        let start = text.to_lowercase().find("fail").unwrap();
        is_part_of_one(text, start..start + 4)
    }

    #[test]
    fn names_in_code_are_not_words() {
        for text in [
            "set on_fail here",
            "FAIL_FAST",
            "org.example.Fail",
            "see fail.log",
            "in /fail",
            "logs/fail/today",
            r"C:\fail",
            "add --no-fail",
            "Result::Fail",
            "call fail()",
            "$fail",
            "`fail`",
            "web-fail-01",
        ] {
            assert!(is_part(text), "{text}");
        }
    }

    #[test]
    fn words_beside_punctuation_are_words() {
        for text in
            ["fail", "a fail.", "(fail)", "_fail_", "pass/fail", "an epic-fail", "Done.Fail", "fail.Then", "fail...so"]
        {
            assert!(!is_part(text), "{text}");
        }
    }
}
