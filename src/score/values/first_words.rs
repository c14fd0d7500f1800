//! The terms of a text under the first reading rules: words, pairs of neighbours, and stems. Saved models list their
//! points under these terms, so nothing here may change.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Anything longer is a hash or an encoded blob.
const LONGEST_WORD_BYTES: usize = 64;
const STEM_LETTERS: usize = 5;

/// Whether a character is a word by itself: `?`, `!`, or a character of a script that has no spaces.
#[inline]
fn stands_alone(c: char) -> bool {
    matches!(c, '?' | '!' | '？' | '！' | '\u{E01}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}')
}

/// Whether a character can be part of a longer word.
#[inline]
fn is_inner(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '_'
    } else {
        (c.is_alphanumeric() || is_combining_mark(c)) && !stands_alone(c)
    }
}

#[inline]
fn is_ascii_inner(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Whether the text just after a word ends the word's sentence.
#[inline]
fn ends_sentence(after: &str) -> bool {
    after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_whitespace))
}

/// Where each word stands. An apostrophe between two letters stays inside its word.
fn word_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    let spans = std::iter::from_fn(move || {
        let (gap, first) = text[end..].char_indices().find(|&(_, c)| is_inner(c) || stands_alone(c))?;
        let start = end + gap;
        end = start + first.len_utf8();
        while is_inner(first) {
            end += text.as_bytes()[end..].iter().take_while(|&&byte| is_ascii_inner(byte)).count();
            let mut rest = text[end..].chars();
            match rest.next() {
                Some(c) if is_inner(c) || matches!(c, '\'' | '’') && rest.next().is_some_and(is_inner) => {
                    end += c.len_utf8()
                }
                _ => break,
            }
        }
        Some(start..end)
    });
    spans.filter(|span| span.len() <= LONGEST_WORD_BYTES)
}

/// Calls `visit` with each term and the bytes that it covers. A term is a word in lower case, or two neighbouring words
/// of one sentence, as `first second`.
fn each_term(text: &str, mut visit: impl FnMut(&str, Range<usize>)) {
    let mut pair = String::new();
    let mut previous = None::<Range<usize>>;
    for span in word_spans(text) {
        let word = &text[span.clone()];
        let start = pair.len();
        if word.is_ascii() {
            pair.push_str(word);
            pair[start..].make_ascii_lowercase();
        } else {
            pair.extend(word.nfkc().flat_map(char::to_lowercase).map(|c| if c == '’' { '\'' } else { c }));
        }
        visit(&pair[start..], span.clone());

        if let Some(first) = previous.replace(span.clone()).filter(|first| !ends_sentence(&text[first.end..])) {
            visit(&pair, first.start..span.end);
        }
        pair.drain(..start);
        pair.push(' ');
    }
}

/// As [`each_term`], and with the opening of each long word too, as `deadl*`. The word's other forms then share what is
/// learned of it, in any language that changes a word's ending.
pub(crate) fn each_term_and_stem(text: &str, mut visit: impl FnMut(&str, Range<usize>)) {
    let mut stem = String::new();
    each_term(text, |term, place| {
        let mut letters = term.char_indices().take_while(|(_, c)| c.is_alphabetic());
        if let Some((at, last)) = letters.nth(STEM_LETTERS - 1).filter(|_| !term.bytes().any(|byte| byte == b' ')) {
            stem.clear();
            stem.extend([&term[..at + last.len_utf8()], "*"]);
            visit(&stem, place.clone());
        }
        visit(term, place);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<String> {
        let mut terms = Vec::new();
        each_term(text, |term, _| terms.push(term.to_owned()));
        terms
    }

    #[test]
    fn words_pairs_and_marks_are_terms() {
        assert_eq!(terms("Can’t  'log_in'?"), ["can't", "log_in", "can't log_in", "?", "log_in ?"]);
        assert_eq!(terms("Down. v1.2"), ["down", "v1", "2", "v1 2"]);
        assert_eq!(terms("障害！"), ["障", "害", "障 害", "!", "害 !"]);
    }

    #[test]
    fn text_gives_the_same_terms_however_it_was_typed() {
        assert_eq!(terms("CAFE\u{301} ｏｋ"), terms("café\r\nOK"));
    }

    #[test]
    fn a_long_word_has_a_stem() {
        let mut stems = Vec::new();
        each_term_and_stem("Deadlines for Änderung, crash 123456 a_bcdef", |term, _| {
            stems.extend(term.ends_with('*').then(|| term.to_owned()))
        });
        assert_eq!(stems, ["deadl*", "änder*", "crash*"]);
    }

    #[test]
    fn a_pair_spans_both_of_its_words() {
        let text = "été, très chaud";
        let mut last = 0..0;
        each_term(text, |_, span| last = span);
        assert_eq!(&text[last], "très chaud");
    }
}
