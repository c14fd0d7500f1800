//! Splits text into lower-case words that remember where they came from.
//!
//! Every text signal reads these words, so contractions, hyphens and line wraps are settled once.

use std::ops::Range;

use cutline_core::queue::json::Mention;

use super::identifiers;
use super::openings::{Opening, openings_of};
use crate::values::ascii_word_length;

/// Stands for a paragraph break, or the end of a line that was not wrapped.
pub(crate) const BREAK: &str = "\n";
/// Stands for a link or an address, whose words are not the writer's.
const LINK: &str = "<link>";

/// Mail is wrapped at about 72 columns, so a line much shorter was ended on purpose.
const SHORT_LINE: usize = 50;

/// Each cue is judged against its whole sentence, and a pasted log can run on without a full stop.
const LONGEST_SENTENCE: usize = 150;

const DOTTED: [(&str, &str); 6] =
    [("a.s.a.p", "asap"), ("e.o.d", "eod"), ("a.m", "am"), ("p.m", "pm"), ("e.g", "eg"), ("i.e", "ie")];
pub(super) static ENDINGS_OF_EXCEPTIONS: [Mention; 2] = [Mention::of("error"), Mention::of("exception")];
const EMOTICONS: [&str; 5] = [":-)", ":-(", ":)", ":(", ";)"];

/// A text and its lower-case twin, which has the same byte offsets.
pub(crate) struct Text<'a> {
    original: &'a str,
    lower: String,
}

/// The words of a text. "Don't" is `do`, `not`; "3pm" is `3`, `pm`; "2026-08-07" is one word.
pub(crate) struct Tokens<'a> {
    original: &'a str,
    pub words: Vec<&'a str>,
    /// The bytes of the original text behind each word.
    spans: Vec<Range<usize>>,
    pub openings: Vec<Opening>,
    sentences: Vec<Range<usize>>,
    /// The text has "error" or "exception" in it, so a word may be a name such as `TypeError`.
    pub may_name_an_exception: bool,
}

impl<'a> Text<'a> {
    pub(crate) fn new(original: &'a str) -> Self {
        Self { original, lower: original.to_ascii_lowercase() }
    }

    pub(crate) fn tokens(&self) -> Tokens<'_> {
        self.tokens_in(std::iter::once(0..self.lower.len()))
    }

    /// The words inside `parts`. No sentence runs from one part into the next.
    pub(crate) fn tokens_in(&self, parts: impl IntoIterator<Item = Range<usize>>) -> Tokens<'_> {
        let expected = self.lower.len() / 4;
        let mut tokens = Tokens {
            original: self.original,
            words: Vec::with_capacity(expected),
            spans: Vec::with_capacity(expected),
            openings: Vec::new(),
            sentences: Vec::new(),
            may_name_an_exception: ENDINGS_OF_EXCEPTIONS.iter().any(|ending| ending.is_in(&self.lower)),
        };
        for part in parts {
            tokens.read(&self.lower[..part.end], part.start);
            tokens.push(BREAK, part.end..part.end);
        }
        tokens.openings = openings_of(&tokens.words);
        tokens.sentences = sentences_of(&tokens.words);
        tokens
    }
}

impl<'a> Tokens<'a> {
    /// The bytes of the original text that a run of words covers.
    pub(crate) fn span(&self, words: Range<usize>) -> Range<usize> {
        self.spans[words.start].start..self.spans[words.end - 1].end
    }

    pub(crate) fn is_shouted(&self, word: usize) -> bool {
        let written = &self.original[self.spans[word].clone()];
        written.len() > 2 && written.bytes().all(|byte| byte.is_ascii_uppercase())
    }

    /// Whether a run of words is only part of a name in code.
    pub(crate) fn is_in_identifier(&self, words: Range<usize>) -> bool {
        identifiers::is_part_of_one(self.original, self.span(words))
    }

    /// Each sentence as a range of words, with its closing marks.
    pub(crate) fn sentences(&self) -> impl Iterator<Item = Range<usize>> {
        self.sentences.iter().cloned()
    }

    #[inline]
    fn push(&mut self, word: &'a str, span: Range<usize>) {
        self.words.push(word);
        self.spans.push(span);
    }

    /// Reads the words from `at` to the end of `lower`. Each `read_…` method returns where it stopped.
    fn read(&mut self, lower: &'a str, mut at: usize) {
        let mut line_start = at;
        while let Some(character) = lower[at..].chars().next() {
            at = match character {
                'a'..='z' => self.read_word(lower, at),
                ' ' => at + 1,
                '\n' => {
                    if self.line_ends_sentence(at - line_start, at + 1) {
                        self.push(BREAK, at..at);
                    }
                    line_start = at + 1;
                    at + 1
                }
                _ if character.is_whitespace() => at + character.len_utf8(),
                _ if character.is_ascii_digit() => self.read_number(lower, at),
                _ if character.is_alphabetic() => self.read_word(lower, at),
                _ => self.read_mark(lower, at, character),
            };
        }
    }

    fn line_ends_sentence(&self, line_length: usize, next_line: usize) -> bool {
        let dangles = matches!(
            self.words.last(),
            Some(&("by" | "before" | "until" | "than" | "on" | "is" | "the" | "of" | "due" | "not" | "next" | ":"))
        );
        match self.original[next_line..].trim_start_matches([' ', '\t', '\r']).chars().next() {
            None | Some('\n' | '-' | '*' | '•') => true,
            Some(first) => line_length < SHORT_LINE && first.is_uppercase() && !dangles,
        }
    }

    fn read_number(&mut self, lower: &'a str, start: usize) -> usize {
        let bytes = lower.as_bytes();

        let mut end = start;
        while is_digit_at(bytes, end)
            || (matches!(bytes.get(end), Some(b'/' | b'-' | b'.' | b':')) && is_digit_at(bytes, end + 1))
        {
            end += 1;
        }
        self.push(&lower[start..end], start..end);
        // The "T" of 2026-08-07T17:00 only joins the date to the time.
        end + usize::from(bytes.get(end) == Some(&b't') && is_digit_at(bytes, end + 1))
    }

    #[inline]
    fn read_word(&mut self, lower: &'a str, start: usize) -> usize {
        let end = start + ascii_word_length(&lower.as_bytes()[start..]);
        // Nearly every word ends at a space, and all negatives without an apostrophe end in a t.
        if let [.., last, b' '] = lower.as_bytes()[start..lower.len().min(end + 1)]
            && last != b't'
        {
            self.push(&lower[start..end], start..end);
            return end + 1;
        }
        self.read_any_word(lower, start)
    }

    fn read_any_word(&mut self, lower: &'a str, start: usize) -> usize {
        let rest = &lower[start..];
        let (word, after) = rest.split_at(word_length(rest));
        let end = start + word.len();
        if after.starts_with('.')
            && let Some((dotted, plain)) = DOTTED.iter().find(|(dotted, _)| rest.starts_with(dotted))
        {
            let end = start + dotted.len();
            self.push(plain, start..end);
            return end + usize::from(lower[end..].starts_with('.') && !self.capital_follows(end + 1));
        }
        if after.starts_with("://") || after.starts_with('@') || (word == "www" && after.starts_with('.')) {
            let link = rest.split(char::is_whitespace).next().unwrap_or(rest).trim_end_matches(['.', ',', '?', '!']);
            self.push(LINK, start..start + link.len());
            return start + link.len();
        }
        if let Some(tail) = after.strip_prefix(['\'', '’']) {
            let ending = &tail[..word_length(tail)];
            let contraction_end = lower.len() - tail.len() + ending.len();
            if let Some((first, second)) = expand(word, ending) {
                self.push(first, start..contraction_end);
                self.push(second, start..contraction_end);
                return contraction_end;
            }
        }
        match without_apostrophe(word) {
            Some(verb) => {
                self.push(verb, start..end);
                self.push("not", start..end);
            }
            None => self.push(word, start..end),
        }
        end
    }

    fn read_mark(&mut self, lower: &'a str, start: usize, mark: char) -> usize {
        let end = start + mark.len_utf8();
        if let Some(face) = EMOTICONS.iter().find(|face| lower[start..].starts_with(**face)) {
            self.push(face, start..start + face.len());
            return start + face.len();
        }
        let joins = lower[..start].ends_with(char::is_alphanumeric) && lower[end..].starts_with(char::is_alphanumeric);

        match mark {
            '-' | '.' | '‑' if joins => {}
            '.' if self.shortens_date(end) => {}
            '*' | '_' | '"' | '\'' | '“' | '”' | '‘' | '’' | '`' | '\u{200b}' | '\u{fe0f}' => {}
            '–' | '—' => self.push("-", start..end),
            _ => self.push(&lower[start..end], start..end),
        }
        end
    }

    /// Whether the full stop that ends at `end` only shortens a month or a weekday, as in "Aug. 7".
    fn shortens_date(&self, end: usize) -> bool {
        self.words.last().is_some_and(|word| is_shortened_date(word)) && !self.capital_follows(end)
    }

    fn capital_follows(&self, at: usize) -> bool {
        self.original[at..].trim_start().starts_with(char::is_uppercase)
    }
}

fn sentences_of(words: &[&str]) -> Vec<Range<usize>> {
    let mut start = 0;
    let sentences = words.chunk_by(|left, right| !ends_sentence(left) || ends_sentence(right));
    let ranges = sentences.flat_map(|sentence| sentence.chunks(LONGEST_SENTENCE)).map(|sentence| {
        start += sentence.len();
        start - sentence.len()..start
    });
    ranges.collect()
}

#[inline]
pub(crate) fn ends_sentence(word: &str) -> bool {
    matches!(word, "." | "!" | "?" | BREAK)
}

pub(crate) fn ends_clause(word: &str) -> bool {
    ends_sentence(word) || matches!(word, "," | ";" | ":" | "-" | "(" | ")" | "[" | "]" | "|" | "but")
}

#[inline]
fn is_digit_at(bytes: &[u8], at: usize) -> bool {
    bytes.get(at).is_some_and(u8::is_ascii_digit)
}

fn word_length(text: &str) -> usize {
    let ascii = ascii_word_length(text.as_bytes());
    text[ascii..].find(|character: char| !character.is_alphanumeric()).map_or(text.len(), |more| ascii + more)
}

/// The two words of a contraction, from what stands before and after its apostrophe.
fn expand<'a>(stem: &'a str, ending: &str) -> Option<(&'a str, &'static str)> {
    Some(match (stem, ending) {
        ("can", "t") => ("can", "not"),
        ("won", "t") => ("will", "not"),
        (_, "t") => (stem.strip_suffix('n').filter(|verb| !verb.is_empty())?, "not"),
        ("it" | "that" | "there" | "what" | "he" | "she" | "here" | "nothing", "s") => (stem, "is"),
        ("let", "s") => (stem, "us"),
        (_, "s") => (stem, "'s"),
        (_, "ll") => (stem, "will"),
        (_, "m") => (stem, "am"),
        (_, "re") => (stem, "are"),
        (_, "ve") => (stem, "have"),
        (_, "d") => (stem, "would"),
        _ => return None,
    })
}

/// The verb of a negative that was typed as one word.
fn without_apostrophe(word: &str) -> Option<&str> {
    match word {
        "cannot" | "cant" => Some("can"),
        "wont" => Some("will"),
        "dont" | "doesnt" | "didnt" | "isnt" | "arent" | "wasnt" | "hasnt" | "havent" | "couldnt" => {
            word.strip_suffix("nt")
        }
        _ => None,
    }
}

fn is_shortened_date(word: &str) -> bool {
    matches!(word, "jan" | "feb" | "mar" | "apr" | "jun" | "jul" | "aug" | "sep" | "sept" | "oct" | "nov" | "dec")
        || matches!(word, "mon" | "tue" | "tues" | "wed" | "thu" | "thur" | "thurs" | "fri")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        Text::new(text).tokens().words.join(" ").replace(BREAK, "¶")
    }

    #[test]
    fn contractions_hyphens_and_times_are_normalised() {
        assert_eq!(words("It’s time-sensitive, don't wait"), "it is time sensitive , do not wait ¶");
        assert_eq!(words("A.S.A.P. or Aug. 7th, 3:30p.m."), "asap or aug 7 th , 3:30 pm ¶");
    }

    #[test]
    fn the_words_of_a_link_are_not_read() {
        assert_eq!(words("See https://example.com/urgent or urgent@example.com."), "see <link> or <link> . ¶");
    }

    #[test]
    fn a_wrapped_line_continues_and_a_short_one_ends() {
        assert_eq!(words("No files\nUrgent: send by\nFriday"), "no files ¶ urgent : send by friday ¶");
    }

    #[test]
    fn spans_point_into_the_original_text() {
        let original = "Café – URGENT";
        let text = Text::new(original);
        assert_eq!(&original[text.tokens().span(2..3)], "URGENT");
    }
}
