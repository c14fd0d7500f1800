//! Text in the form in which conditions compare it. The engines differ in case mapping and Spark has no normalisation,
//! so the letters that matter are translated one by one, and a cell with others that might matter is left open.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cutline_core::queue::condition::fold::fold_inside;
use unicode_normalization::UnicodeNormalization;

use super::reading::Field;
use super::steps::Steps;

/// Accents and Korean letters that are written apart from what they combine with.
const COMBINING: [(char, char); 4] =
    [('\u{300}', '\u{36F}'), ('\u{1100}', '\u{11FF}'), ('\u{3099}', '\u{309A}'), ('\u{FF9E}', '\u{FF9F}')];
/// Letters of ordinary text that fold to several.
const EXPANDING: [char; 3] = ['ß', 'ẞ', '…'];

/// Each character that folding changes, but for spaces, with what it becomes.
static CHANGED: LazyLock<Vec<(char, String)>> = LazyLock::new(|| {
    let letters = ('A'..='\u{1FBF9}').filter(|letter| !letter.is_whitespace());
    let folded = letters.map(|letter| (letter, fold_inside(&letter.to_string()).into_owned()));
    folded.filter(|(letter, folded)| folded.chars().ne([*letter])).collect()
});

/// A field's text after folding. Each part is SQL.
pub(crate) struct Folded {
    /// The text with its line breaks and other spaces as they were.
    pub(crate) spaced: String,
    /// The text with single spaces, and none at its ends.
    pub text: String,
    /// Whether the text has characters that cutline would fold, and that this SQL did not.
    pub(crate) is_doubtful: String,
}

impl Steps {
    /// Folds a field. `letters` are the characters outside ASCII in what the field is compared with.
    pub(crate) fn folded(&mut self, field: &Field, letters: &BTreeSet<char>) -> Folded {
        let dialect = self.dialect;
        let mut invisible = Vec::new();
        let mut translated = Vec::new();
        let mut doubtful = Vec::new();
        for (letter, folded) in CHANGED.iter().filter(|(letter, _)| !EXPANDING.contains(letter)) {
            let folded: Vec<char> = folded.chars().collect();
            let matters = folded.iter().any(|own| own.is_ascii() || letters.contains(own));
            match folded[..] {
                [] => invisible.push(*letter),
                [one] if is_translated(*letter, one, letters) => translated.push((*letter, one)),
                _ if matters => doubtful.push(*letter),
                _ => {}
            }
        }
        let visible = dialect.without(&field.text, &self.class(runs(&invisible)));
        let mut spaced = self.translated(&visible, translated);
        for (from, to) in replacements(letters) {
            spaced = format!("replace({spaced}, {})", dialect.literals([&*from, &*to]));
        }
        let spaced = self.define(&format!("{}_spaced", field.hint), dialect.replaced(&spaced, r"\\+", r"\\"));
        let text = format!("trim({})", self.with_single_spaces(&spaced));
        let is_doubtful = dialect.finds(&spaced, &self.class(runs(&doubtful).into_iter().chain(COMBINING)));
        Folded {
            text: self.define(&format!("{}_folded", field.hint), text),
            is_doubtful: self.define(&format!("{}_doubtful", field.hint), is_doubtful),
            spaced,
        }
    }

    pub(crate) fn with_single_spaces(&self, text: &str) -> String {
        self.dialect.replaced(text, &format!("[{}]+", self.dialect.spaces()), " ")
    }

    /// A pattern for any one character in these ranges.
    fn class(&self, runs: impl IntoIterator<Item = (char, char)>) -> String {
        let mut class = String::from("[");
        for (first, last) in runs {
            class += &self.dialect.code_point(first);
            if last != first {
                class += &format!("-{}", self.dialect.code_point(last));
            }
        }
        class + "]"
    }
}

/// Capitals, typeset punctuation, full-width forms and the Turkish i. Spark translates only the basic plane.
fn is_translated(letter: char, folded: char, letters: &BTreeSet<char>) -> bool {
    let is_common = matches!(letter, 'A'..='Z' | 'İ' | 'ı' | '\u{2010}'..='\u{201F}' | '−' | '\u{FF01}'..='\u{FF5E}');
    is_common || letters.contains(&folded) && letter <= '\u{FFFF}'
}

/// What takes more than one character to write, before or after folding.
fn replacements(letters: &BTreeSet<char>) -> Vec<(String, String)> {
    let expanding = EXPANDING.iter().map(char::to_string).map(|from| (from.clone(), fold_inside(&from).into_owned()));
    let accented = letters.iter().map(|letter| (letter.nfd().collect::<String>(), letter.to_string()));
    expanding.chain(accented.filter(|(apart, _)| apart.starts_with(|base: char| base.is_ascii()))).collect()
}

/// The first and the last of each run of neighbours among ascending characters.
fn runs(letters: &[char]) -> Vec<(char, char)> {
    let runs = letters.chunk_by(|&one, &next| u32::from(one) + 1 == u32::from(next));
    runs.map(|run| (run[0], run[run.len() - 1])).collect()
}
