//! Tells a word from a part of a name in code: `mod_jk`, `java.lang.Error`, `/var/crash`, `--no-fail`.

use std::ops::Range;

/// A pasted key or image can run on without a space.
const REACH: usize = 80;

/// Whether the word at `span` is only a part of what stands between the spaces around it.
pub(crate) fn is_part_of_one(text: &str, span: Range<usize>) -> bool {
    let before =
        text[text.floor_char_boundary(span.start.saturating_sub(REACH))..span.start].rsplit(char::is_whitespace);
    let after = text[span.end..text.floor_char_boundary(span.end + REACH)].split(char::is_whitespace);
    let [before, after] = [before.into_iter().next(), after.into_iter().next()].map(Option::unwrap_or_default);
    if before.is_empty() && after.is_empty() {
        return false;
    }
    let joined_by = |mark: &str| {
        before.strip_suffix(mark).is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
            || after.strip_prefix(mark).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    };
    let count = |marks: &[char]| before.matches(marks).count() + after.matches(marks).count();
    // "Thanks.It works" only lacks a space.
    let is_dotted = joined_by(".")
        && (after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase))
            || before.ends_with('.') && (text[span].starts_with(char::is_lowercase) || count(&['.']) > 1));
    // "Good/bad" and "user-friendly" are words.
    let is_path = before.starts_with(['/', '~']) || (joined_by("/") || joined_by("\\")) && count(&['/', '\\', '.']) > 1;
    let is_numbered = joined_by("-") && count(&['-']) > 1 && [before, after].iter().any(|part| part.contains(is_digit));
    is_dotted
        || is_path
        || is_numbered
        || joined_by("_")
        || joined_by("::")
        || before.starts_with("--")
        || before.ends_with(['$', '@', '\\'])
        || before.ends_with(is_digit)
        || after.starts_with("()")
        || (before.contains('`') && after.contains('`'))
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
