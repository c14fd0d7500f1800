//! Tells when a text is one that a model cannot read: it is encrypted, or in a language that the model lacks.
//!
//! A model finds nothing alarming in such a text, so its low score would close it. Naming the language of a few words
//! is guesswork, so the detector is asked only about prose, and only whether another language fits clearly better.

use std::sync::LazyLock;

use foldhash::HashSet;
use whatlang::{Detector, Lang};

use crate::values::{WordKey, small_letters};

/// The first lines of text that was encrypted and then pasted into a message.
const ARMOUR: [&str; 5] = ["PGP MESSAGE", "AGE ENCRYPTED FILE", "PKCS7", "CMS", "ENCRYPTED MESSAGE"];
/// A run of Base64 that is shorter may be a hash or a token.
const LEAST_ENCODED_RUN: usize = 56;
/// The detector has made up its mind after this many bytes, and its time grows with the text.
const MOST_BYTES_JUDGED: usize = 600;
/// Fewer words in the Latin alphabet are as likely a name or a product as a sentence.
const LEAST_WORDS: usize = 3;
/// Two Chinese characters, or three Cyrillic letters.
const LEAST_BYTES_IN_ANOTHER_SCRIPT: usize = 6;
/// How clearly another language must fit better than each of the model's own, from 0 to 1.
const LEAST_LEAD: f64 = 0.2;

/// The share of its words that the dictionary has, from which a text is English whatever the detector says.
const LEAST_IN_DICTIONARY: f64 = 0.6;

/// SCOWL's commonest words. `dictionary-licence.txt` has its notice.
static DICTIONARY: LazyLock<HashSet<WordKey>> = LazyLock::new(|| key_set(include_str!("dictionary.txt")));
/// Frequent English words that no other widespread language has.
static COMMON_ENGLISH: LazyLock<HashSet<WordKey>> = LazyLock::new(|| key_set(include_str!("english.txt")));
/// The words of a message that is too short for a detector, such as "Dringend!". English has none of them.
static SHORT_FOREIGN: LazyLock<HashSet<WordKey>> = LazyLock::new(|| key_set(include_str!("foreign.txt")));

fn key_set(list: &str) -> HashSet<WordKey> {
    list.split_whitespace().map(WordKey::of).collect()
}

/// Why a model cannot read a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Illegible {
    Encrypted,
    Foreign,
}

impl Illegible {
    /// The flag that an explanation gets.
    pub(crate) fn flag(self) -> &'static str {
        match self {
            Illegible::Encrypted => "encrypted",
            Illegible::Foreign => "unknown_language",
        }
    }

    /// Completes "its text is …".
    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Illegible::Encrypted => "encrypted or encoded",
            Illegible::Foreign => "in a language that the model cannot read",
        }
    }
}

/// Whether a text holds an encrypted block, or is mostly Base64. A block that a reply quotes does not count.
pub(crate) fn is_encrypted(text: &str) -> bool {
    let mut encoded_bytes = 0;
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let line = text[std::mem::replace(&mut start, end + 1)..end].trim();
        if line.strip_prefix("-----BEGIN ").is_some_and(|kind| ARMOUR.iter().any(|known| kind.starts_with(known))) {
            return true;
        }
        if line.starts_with("-----BEGIN ") {
            // A signature, a key or a certificate follows, beside text that can be read.
            break;
        }
        if is_base64(line) {
            encoded_bytes += line.len();
        }
    }
    encoded_bytes * 2 > text.len()
}

fn is_base64(line: &str) -> bool {
    line.len() >= LEAST_ENCODED_RUN
        && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        && line.bytes().any(|byte| byte.is_ascii_uppercase())
        && line.bytes().any(|byte| byte.is_ascii_digit())
}

/// The language of a model's vocabulary.
pub(crate) fn language_of(words: &str) -> Option<Lang> {
    whatlang::detect_lang(words)
}

/// Whether a third or more of the prose in `texts` is in a language that is not among the `known`.
pub(crate) fn is_foreign<'a>(texts: impl IntoIterator<Item = &'a str>, known: &[Lang]) -> bool {
    let reads_english = known.contains(&Lang::Eng);
    let mut english_bytes = 0;
    let mut other_bytes = 0;
    let mut other = String::new();
    let mut words = Vec::new();
    for line in texts.into_iter().flat_map(str::lines) {
        let common = prose_words(line, &mut words);
        let bytes: usize = words.iter().map(|word| word.len()).sum();
        if reads_english && is_plainly_english(line, &words, common) {
            english_bytes += bytes;
            continue;
        }
        other_bytes += bytes;
        for word in &words {
            if other.len() < MOST_BYTES_JUDGED {
                other.push_str(word);
                other.push(' ');
            }
        }
    }
    other_bytes * 2 >= english_bytes && fits_another_language(&other, known)
}

/// Fills `words` with the words of a line, and returns how many are common English. A line of code, a path or a log has
/// no words.
fn prose_words<'a>(line: &'a str, words: &mut Vec<&'a str>) -> usize {
    words.clear();
    let common_english = &*COMMON_ENGLISH;
    let mut common = 0;
    let mut code_bytes = 0;
    let mut rest = line;
    while !rest.is_empty() {
        if let Some((length, key, next)) = plain_word(rest) {
            words.push(&rest[..length]);
            common += usize::from(common_english.contains(&key));
            rest = &rest[next..];
            continue;
        }
        let token;
        (token, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let token = token.trim_matches(|c: char| !c.is_alphanumeric());
        if is_word(token) {
            words.push(token);
            common += usize::from(is_among(token, common_english));
        } else if !token.starts_with("http") {
            code_bytes += token.len();
        }
    }
    if code_bytes > words.iter().map(|word| word.len()).sum() {
        words.clear();
        return 0;
    }
    common
}

/// The length and the key of the word that `text` starts with, and where the next starts, if the word is as most are: small
/// letters, perhaps after a capital and before a comma or a full stop, and then a space.
#[inline]
fn plain_word(text: &str) -> Option<(usize, WordKey, usize)> {
    let bytes = text.as_bytes();
    let length = 1 + small_letters(*bytes.get(1..)?.first_chunk()?);
    let key = WordKey::lowered_in(text, 0..length).filter(|_| bytes[0].is_ascii_alphabetic())?;
    let space = length + usize::from(matches!(bytes[length], b',' | b'.'));
    (bytes[space] == b' ').then_some((length, key, space + 1))
}

fn is_word(token: &str) -> bool {
    if !token.is_ascii() {
        // Some scripts put no space between words, so that a token may be a whole sentence with its digits.
        return token.contains(char::is_alphabetic);
    }
    let bytes = token.as_bytes();
    let is_camel_case = bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    !bytes.is_empty() && !is_camel_case && bytes.iter().all(|byte| byte.is_ascii_alphabetic() || b"'-".contains(byte))
}

/// Whether one word in eight is common English. That is enough, since no word that counts is common in another
/// language.
fn is_plainly_english(line: &str, words: &[&str], common: usize) -> bool {
    if common == 0 || common * 8 < words.len() {
        return false;
    }
    let bytes: usize = words.iter().map(|word| word.len()).sum();
    let not_ascii = if line.is_ascii() { 0 } else { line.bytes().filter(|byte| !byte.is_ascii()).count() };
    not_ascii * 3 < bytes || words.iter().map(|word| bytes_in_another_script(word)).sum::<usize>() * 3 < bytes
}

/// Whether `list` has the word, in lower case and without an ending such as `'s`.
fn is_among(word: &str, list: &HashSet<WordKey>) -> bool {
    let stem = word.split(['\'', '’']).next().unwrap_or(word);
    let has_capitals = stem.bytes().any(|byte| byte.is_ascii_uppercase());
    list.contains(&if has_capitals { WordKey::of(&stem.to_ascii_lowercase()) } else { WordKey::of(stem) })
}

/// How many bytes of the text are letters outside the Latin alphabet.
fn bytes_in_another_script(text: &str) -> usize {
    if text.is_ascii() {
        return 0;
    }
    let letters = text.chars().filter(|c| c.is_alphabetic());
    letters.filter(|c| !matches!(c, 'A'..='\u{36F}' | '\u{1E00}'..='\u{1EFF}')).map(char::len_utf8).sum()
}

/// Whether a language that is not among the `known` fits the prose clearly better than each that is.
fn fits_another_language(prose: &str, known: &[Lang]) -> bool {
    let in_another_script = bytes_in_another_script(prose);
    if in_another_script >= LEAST_BYTES_IN_ANOTHER_SCRIPT && in_another_script * 3 >= prose.len() {
        let words: Vec<&str> = prose.split(' ').filter(|word| bytes_in_another_script(word) > 0).collect();
        return whatlang::detect_lang(&words.join(" ")).is_none_or(|language| !known.contains(&language));
    }
    let words = prose.split_whitespace().count();
    if known == [Lang::Eng]
        && prose.split_whitespace().any(|word| SHORT_FOREIGN.contains(&WordKey::of(&word.to_lowercase())))
    {
        return true;
    }
    if words < LEAST_WORDS {
        return false;
    }
    // The detector takes one terse English text in ten for French or Latin.
    let in_dictionary = prose.split_whitespace().filter(|word| is_among(word, &DICTIONARY)).count();
    if known.contains(&Lang::Eng) && in_dictionary as f64 >= LEAST_IN_DICTIONARY * words as f64 {
        return false;
    }
    let Some(likeliest) = whatlang::detect_lang(prose) else { return false };
    known.iter().all(|&own| own != likeliest && leads(likeliest, own, prose))
}

/// Whether the detector, given only these two, clearly prefers `language` to `other`.
fn leads(language: Lang, other: Lang, prose: &str) -> bool {
    let found = Detector::with_allowlist(vec![language, other]).detect(prose);
    found.is_some_and(|found| found.lang() == language && found.confidence() >= LEAST_LEAD)
}

/// Only the letters and digits, in lower case, so that `no-reply`, `No_Reply` and `noreply` are one name.
pub(crate) fn letters(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
