//! Splits text in any script into the terms that a model counts: words, pairs of neighbours, and pieces of words.
//!
//! A piece is a run of a few letters or syllables. Pieces let a word share what is learned of its other forms and of
//! the compounds that hold it, and they need no dictionary where a script has no spaces. There a "word" is the whole
//! phrase between two marks. A piece is written with a star where its word goes on: `dea*`, `*eadl*`, `*ine`.

use std::ops::{Range, RangeInclusive};

use cutline_core::sorting::Ordered;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::word_key::{WordKey, ascii_word_length};

/// Anything longer is a hash or an encoded blob, or else a phrase that only its pieces can tell anything about.
pub(crate) const LONGEST_WORD_BYTES: usize = 64;
/// The lengths of pieces. The start and the end of a word each count as one.
const SYLLABLES_A_PIECE: RangeInclusive<usize> = 1..=2;
const LETTERS_A_PIECE: RangeInclusive<usize> = 4..=4;
const STAR: char = '*';

/// What a term of a text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// In lower case. A `?`, a `!` and an emoji are words too.
    Word,
    /// Two neighbouring words of one sentence, as `first second`.
    Pair,
    /// A piece of a word in an alphabet.
    Letters,
    /// A piece of a word in a script that has few spaces or none. It may well be a word of the language.
    Syllables,
}

/// How a character joins its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Gap,
    /// A word by itself.
    Sign,
    /// A letter or a digit of a script with spaces.
    Spaced,
    /// A letter of a script without spaces.
    Unspaced,
    /// Japanese writes endings and particles in this script, so another script after it begins a new phrase.
    Hiragana,
    /// An accent or a joiner, which belongs to the character before it.
    Attached,
}

#[inline]
fn class_of(c: char) -> Class {
    match c {
        'a'..='z' | 'A'..='Z' | '0'..='9' | '_' => Class::Spaced,
        '?' | '!' | '？' | '！' | '؟' | '\u{2600}'..='\u{27BF}' | '\u{1F300}'..='\u{1FAFF}' => Class::Sign,
        _ if c.is_ascii() => Class::Gap,
        _ if is_combining_mark(c) || is_invisible(c) => Class::Attached,
        _ if !c.is_alphanumeric() => Class::Gap,
        '\u{3041}'..='\u{309F}' => Class::Hiragana,
        _ if is_unspaced(c) => Class::Unspaced,
        _ => Class::Spaced,
    }
}

/// Thai, Lao, Tibetan, Burmese, Khmer, kana of either width, and Chinese characters.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{E01}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{3005}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}')
        || matches!(c, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}')
        || matches!(c, '\u{20000}'..='\u{323AF}')
}

fn is_hangul(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11FF}' | '\u{3131}'..='\u{318E}' | '\u{AC00}'..='\u{D7A3}')
}

/// A soft hyphen, a joiner, or the stroke that only stretches an Arabic word.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{AD}' | '\u{640}' | '\u{200C}' | '\u{200D}' | '\u{2060}')
}

/// Whether a word is cut into syllables, and not into runs of letters.
pub(crate) fn is_syllabic(word: &str) -> bool {
    !word.is_ascii() && word.chars().any(|c| is_hangul(c) || is_unspaced(c))
}

/// Whether a term is a piece of a word.
pub(crate) fn is_piece(term: &str) -> bool {
    term.starts_with(STAR) || term.ends_with(STAR)
}

/// Where each word stands. An apostrophe between two letters stays inside its word.
#[inline]
pub(crate) fn word_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let span = next_word(text, end)?;
            end = span.end;
            if span.len() <= LONGEST_WORD_BYTES || is_syllabic(&text[span.clone()]) {
                return Some(span);
            }
        }
    })
}

#[inline(always)]
fn next_word(text: &str, from: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let start = from + bytes[from..].iter().position(|&byte| !is_ascii_gap(byte))?;
    let end = start + ascii_word_length(&bytes[start..]);
    match bytes.get(end) {
        _ if end == start => next_word_in_any_script(text, start),
        Some(b'_' | b'\'' | 0x80..) => Some(start..end_of_word(text, end, Class::Spaced)),
        _ => Some(start..end),
    }
}

#[inline(always)]
fn is_ascii_gap(byte: u8) -> bool {
    static GAPS: [bool; 256] = {
        let mut gaps = [false; 256];
        let mut byte = 0_u8;
        while byte.is_ascii() {
            gaps[byte as usize] = !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'?' | b'!');
            byte += 1;
        }
        gaps
    };
    GAPS[usize::from(byte)]
}

fn next_word_in_any_script(text: &str, from: usize) -> Option<Range<usize>> {
    let (gap, first) =
        text[from..].char_indices().find(|&(_, c)| !matches!(class_of(c), Class::Gap | Class::Attached))?;
    let start = from + gap;
    Some(start..end_of_word(text, start + first.len_utf8(), class_of(first)))
}

/// Where the word ends whose character before `from` is of the class `last`.
#[inline]
fn end_of_word(text: &str, from: usize, mut last: Class) -> usize {
    for (at, c) in text[from..].char_indices() {
        match (last, class_of(c)) {
            (Class::Spaced, Class::Spaced) | (Class::Unspaced, Class::Unspaced) => {}
            (Class::Sign, _) => return from,
            (_, Class::Attached) => {}
            (Class::Unspaced | Class::Hiragana, Class::Hiragana) => last = Class::Hiragana,
            (Class::Spaced, _) if is_inner_apostrophe(&text[from + at..]) => {}
            _ => return from + at,
        }
    }
    text.len()
}

fn is_inner_apostrophe(rest: &str) -> bool {
    rest.strip_prefix(['\'', '’']).is_some_and(|after| after.starts_with(|c| class_of(c) == Class::Spaced))
}

/// How many words a span counts as, when a field is told to be text. Without spaces, that is one for each character.
pub(crate) fn words_in_span(word: &str) -> usize {
    if word.starts_with(is_unspaced) { word.chars().count() } else { 1 }
}

/// Appends the word as every way of typing it agrees: composed, of the usual width, and without case.
pub(super) fn push_folded(folded: &mut String, word: &str) {
    if word.is_ascii() {
        let start = folded.len();
        folded.push_str(word);
        folded[start..].make_ascii_lowercase();
        return;
    }
    for c in word.nfkc().filter(|&c| !is_invisible(c)).flat_map(char::to_lowercase) {
        match c {
            '’' => folded.push('\''),
            'ς' => folded.push('σ'),
            'ß' => folded.push_str("ss"),
            // Turkish has an i with a dot and one without, and their capitals do not lower to them.
            'ı' => folded.push('i'),
            '\u{307}' if folded.ends_with('i') => {}
            // A ligature may stand for several words, and a space would make this term a pair.
            ' ' => {}
            _ => folded.push(c),
        }
    }
}

/// The word, or the pair of words, under which a model lists what an item has `written`.
pub(crate) fn folded(written: &str) -> String {
    let mut key = String::new();
    for span in word_spans(written) {
        if !key.is_empty() {
            key.push(' ');
        }
        push_folded(&mut key, &written[span]);
    }
    key
}

/// Whether the text just after a word ends the word's sentence.
#[inline]
fn ends_sentence(after: &str) -> bool {
    after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_whitespace)) || after.starts_with('。')
}

/// A word of a text, by the key of its folded form.
pub(crate) struct KeyedWord {
    pub key: WordKey,
    pub span: Range<usize>,
    /// Where the word before it starts, if the two make a pair.
    pub pair_start: Option<usize>,
}

/// The words and pairs of [`each_word_and_pair`], for a caller that looks them up and needs no spelling.
#[inline]
pub(crate) fn keyed_words(text: &str) -> impl Iterator<Item = KeyedWord> {
    let mut previous = None::<Range<usize>>;
    let mut spelling = String::new();
    word_spans(text).map(move |span| {
        let key = WordKey::lowered_in(text, span.clone()).unwrap_or_else(|| {
            spelling.clear();
            push_folded(&mut spelling, &text[span.clone()]);
            WordKey::of(&spelling)
        });
        let first = previous.replace(span.clone()).filter(|first| !ends_sentence(&text[first.end..]));
        KeyedWord { key, span, pair_start: first.map(|first| first.start) }
    })
}

/// Calls `visit` with each word and each pair, and with the bytes that it covers.
pub fn each_word_and_pair(text: &str, mut visit: impl FnMut(Token, &str, Range<usize>)) {
    let mut pair = String::new();
    let mut previous = None::<Range<usize>>;
    for span in word_spans(text) {
        let start = pair.len();
        push_folded(&mut pair, &text[span.clone()]);
        visit(Token::Word, &pair[start..], span.clone());
        if let Some(first) = previous.replace(span.clone()).filter(|first| !ends_sentence(&text[first.end..])) {
            visit(Token::Pair, &pair, first.start..span.end);
        }
        pair.drain(..start);
        pair.push(' ');
    }
}

/// As [`each_word_and_pair`], with a word's pieces just before the word. A piece covers the bytes of its whole word.
pub fn each_term(text: &str, mut visit: impl FnMut(Token, &str, Range<usize>)) {
    let mut cutter = Cutter::default();
    each_word_and_pair(text, |token, term, span| {
        if token == Token::Word {
            cutter.each_piece(term, |token, piece| visit(token, piece, span.clone()));
        }
        visit(token, term, span);
    });
}

/// Cuts words into pieces. It keeps its buffers, so that no word allocates.
#[derive(Default)]
pub(crate) struct Cutter {
    /// Where each unit begins, and then where the last one ends. The word's start and end are units of no bytes.
    cuts: Vec<usize>,
    piece: String,
}

impl Cutter {
    /// The key of each piece that [`Cutter::each_piece`] gives. Those of a word in ASCII are made without being spelt.
    #[inline]
    pub(crate) fn each_key(&mut self, word: &str, mut visit: impl FnMut(WordKey)) {
        const EDGE: u8 = STAR as u8;
        let bytes = word.as_bytes();
        match (bytes, bytes) {
            (&[a, b, c, ..], &[.., x, y, z]) if bytes.iter().all(u8::is_ascii_alphabetic) => {
                visit(WordKey::of_bytes([a, b, c, EDGE]));
                for &[a, b, c, d] in bytes.array_windows() {
                    visit(WordKey::of_bytes([EDGE, a, b, c, d, EDGE]));
                }
                visit(WordKey::of_bytes([EDGE, x, y, z]));
            }
            _ => self.each_piece(word, |_, piece| visit(WordKey::of(piece))),
        }
    }

    /// `word` is one that [`each_word_and_pair`] gave.
    #[inline]
    pub(crate) fn each_piece(&mut self, word: &str, mut visit: impl FnMut(Token, &str)) {
        let is_syllabic = is_syllabic(word);
        // The pieces of a number or a hash mean nothing.
        if !is_syllabic && word.bytes().any(|byte| byte.is_ascii_digit()) {
            return;
        }
        let token = if is_syllabic { Token::Syllables } else { Token::Letters };
        let starts = word.char_indices().filter(|&(at, c)| at == 0 || !(is_syllabic && is_combining_mark(c)));
        self.cuts.clear();
        self.cuts.push(0);
        self.cuts.extend(starts.map(|(at, _)| at));
        self.cuts.extend([word.len(); 2]);
        let units = self.cuts.len() - 1;
        for length in if is_syllabic { SYLLABLES_A_PIECE } else { LETTERS_A_PIECE } {
            // A piece as long as its word would only repeat the word.
            for first in (0..(units + 1).saturating_sub(length)).filter(|_| length < units) {
                let letters = &word[self.cuts[first]..self.cuts[first + length]];
                if letters.is_empty() {
                    continue;
                }
                self.piece.clear();
                self.piece.extend((first > 0).then_some(STAR));
                self.piece.push_str(letters);
                self.piece.extend((first + length < units).then_some(STAR));
                visit(token, &self.piece);
            }
        }
    }
}

/// The words of an item's text that moved its score most.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedWords {
    /// The fields that are read together as one text.
    pub fields: Vec<String>,
    /// Each word or pair of words with its points, the weightiest first.
    pub points: Vec<(String, f64)>,
}

impl CountedWords {
    /// Where the words stand in `text`, with their points, the weightiest last.
    pub fn places_in(&self, text: &str) -> Vec<(Range<usize>, f64)> {
        let wanted: Vec<(String, f64)> = self.points.iter().map(|(word, points)| (folded(word), *points)).collect();
        let mut places = Vec::new();
        each_word_and_pair(text, |_, term, place| {
            places.extend(wanted.iter().find(|(word, _)| word == term).map(|(_, points)| (place, *points)));
        });
        places.order_greatest_first(|(_, points)| -points.abs());
        places
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str, wanted: &[Token]) -> Vec<String> {
        let mut terms = Vec::new();
        each_term(text, |token, term, _| terms.extend(wanted.contains(&token).then(|| term.to_owned())));
        terms
    }

    fn all_terms(text: &str) -> Vec<String> {
        terms(text, &[Token::Word, Token::Pair, Token::Letters, Token::Syllables])
    }

    #[test]
    fn words_pairs_and_marks_are_terms() {
        let whole = [Token::Word, Token::Pair];
        assert_eq!(terms("Can’t  'log_in'?", &whole), ["can't", "log_in", "can't log_in", "?", "log_in ?"]);
        assert_eq!(terms("Down. v1.2", &whole), ["down", "v1", "2", "v1 2"]);
        assert_eq!(
            terms("注文12のページが開きません😡", &[Token::Word]),
            ["注文", "12", "の", "ページが", "開きません", "😡"]
        );
    }

    #[test]
    fn text_gives_the_same_terms_however_it_was_typed() {
        for [one, other] in [
            ["CAFE\u{301} ｏｋ", "café\r\nOK"],
            ["ｻｰﾊﾞｰ障害", "サーバー障害"],
            ["STRASSE ΟΔΟΣ", "Stra\u{AD}ße οδος"],
            ["İPTAL ARIZA", "iptal arıza"],
            ["\u{110B}\u{1169}\u{1105}\u{1172}", "오류"],
        ] {
            assert_eq!(all_terms(one), all_terms(other));
        }
    }

    #[test]
    fn a_word_shares_its_pieces_with_whatever_holds_it() {
        assert_eq!(terms("Down, at 12345", &[Token::Letters]), ["dow*", "*down*", "*own"]);
        for [word, holder] in [
            ["Ausfall", "Serverausfallmeldung"],
            ["장애", "장애때문에"],
            ["បរាជ័យ", "ប្រព័ន្ធបរាជ័យសូម"],
            ["ล้มเหลว", "ระบบล้มเหลวอีก"],
            ["ပျက်နေ", "စနစ်ပျက်နေသည်"],
            ["ｴﾗｰ", "ｼｽﾃﾑｴﾗｰｺｰﾄﾞ"],
        ] {
            let held = all_terms(holder);
            assert!(all_terms(word).iter().filter(|term| held.contains(term)).count() >= 3, "{word}");
        }
    }

    #[test]
    fn a_word_is_found_again_in_any_case() {
        let words = CountedWords { fields: Vec::new(), points: vec![("Très  chaud".to_owned(), 2.0)] };
        assert_eq!(words.places_in("été, TRÈS chaud"), [(7..18, 2.0)]);
    }
}
