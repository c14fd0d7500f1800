//! The one form in which text is compared, so that what looks the same to a person is the same.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// [`fold_inside`], without surrounding spaces.
pub fn fold(text: &str) -> Cow<'_, str> {
    match fold_inside(text) {
        Cow::Borrowed(text) => Cow::Borrowed(text.trim()),
        Cow::Owned(text) if text.trim().len() == text.len() => Cow::Owned(text),
        Cow::Owned(text) => Cow::Owned(text.trim().to_owned()),
    }
}

/// NFKC in lower case, with plain quotes and dashes and no invisible marks. A run of spaces or backslashes becomes a
/// single one.
pub fn fold_inside(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\\') && !text.contains("  ");
    if is_plain {
        let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    }
    let mut folded = String::with_capacity(text.len());
    if text.is_ascii() {
        for letter in text.chars() {
            push(&mut folded, letter.to_ascii_lowercase());
        }
    } else {
        let visible = text.chars().filter(|&letter| !is_invisible(letter));
        for letter in visible.nfkc().flat_map(char::to_lowercase) {
            push(&mut folded, letter);
        }
    }
    folded.into()
}

/// Appends a lower-case letter in its plain form.
fn push(folded: &mut String, letter: char) {
    let plain = match letter {
        'ß' => return folded.push_str("ss"),
        // The lower case of the Turkish İ is an i with a second dot.
        '\u{307}' if folded.ends_with('i') => return,
        'ı' => 'i',
        'ς' => 'σ',
        '‘' | '’' | '‚' | '‛' => '\'',
        '“' | '”' | '„' | '‟' => '"',
        '\u{2010}'..='\u{2015}' | '−' => '-',
        _ if letter.is_whitespace() => ' ',
        _ => letter,
    };
    if !(matches!(plain, ' ' | '\\') && folded.ends_with(plain)) {
        folded.push(plain);
    }
}

/// Soft hyphens, zero-width spaces and marks of direction, which come along when text is copied from a page.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}')
}
