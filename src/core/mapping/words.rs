//! What the words in severity, verdict and truth fields mean.

use eyre::{Result, bail, eyre};
use unicode_normalization::UnicodeNormalization;

use super::Mapping;
use crate::queue::{Cell, Level, Reading, Scale, Truth, Verdict, usual_family};
use crate::sorting::Ordered;

/// The usual verdicts that mean close. Like every word in these tables, they are in the form that [`plain`] gives.
const CLOSE: [&str; 13] = [
    "close",
    "closed",
    "autoclose",
    "autoclosed",
    "benign",
    "fp",
    "falsepositive",
    "benignpositive",
    "bp",
    "dismiss",
    "dismissed",
    "suppress",
    "harmless",
];
const REAL: [&str; 9] = ["real", "tp", "true", "1", "yes", "truepositive", "malicious", "attack", "incident"];
const BENIGN: [&str; 10] =
    ["benign", "fp", "false", "0", "no", "falsepositive", "benignpositive", "bp", "harmless", "falsealarm"];
/// Truth values that are no label.
const NEITHER: [&str; 6] = ["unlabelled", "unlabeled", "undetermined", "unknown", "pending", "nan"];
/// These words are no label either, but say that someone has looked.
const UNSURE: [&str; 5] = ["unsure", "notsure", "uncertain", "inconclusive", "maybe"];
/// Other spellings of the standard levels.
const SEVERITIES: [(&str, &str); 6] = [
    ("informational", "info"),
    ("information", "info"),
    ("moderate", "medium"),
    ("med", "medium"),
    ("crit", "critical"),
    ("veryhigh", "critical"),
];
/// The table of levels is bounded, because each word that is learnt starts the read again.
const MOST_LEVEL_WORDS: usize = 100;

/// Lower case without spaces, hyphens, underscores or a final full stop; a number in its shortest form.
pub fn plain(cell: Cell) -> String {
    if let Reading::Value(number) = cell.number() {
        return number.to_string();
    }
    let text = cell.text();
    // Accounts write -1 as 1-, which must not pass for 1.
    if text.strip_suffix('-').is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()) && !rest.is_empty()) {
        return text.into_owned();
    }
    let letters = text.trim_end_matches('.').nfkc().filter(|c| !c.is_whitespace() && !"-_\0".contains(*c));
    letters.flat_map(char::to_lowercase).collect()
}

/// The tables by which cells are read. Each table is tried in order, and declared values come first.
pub struct Words {
    pub scale: Scale,
    levels: Vec<(String, Level)>,
    level_starts: Vec<(f64, Level)>,
    close: Vec<String>,
    truths: Vec<(String, Truth)>,
}

impl Words {
    pub fn new(mapping: &Mapping) -> Result<Words> {
        let scale = if mapping.levels.is_empty() { Scale::standard() } else { Scale::new(&mapping.levels)? };
        let mut levels = Vec::new();
        for (name, values) in &mapping.severity_values {
            let level = level_named(&scale, name)?;
            levels.extend(declared(values).into_iter().map(|word| (word, level)));
        }
        levels.extend(scale.levels().map(|(level, name)| (plain(Cell::Text(name)), level)));
        levels.extend(SEVERITIES.iter().filter_map(|(word, name)| Some((word.to_string(), scale.find(name)?))));
        let starts = mapping.severity_from.iter().map(|(name, start)| Ok((*start, level_named(&scale, name)?)));
        let mut level_starts = starts.collect::<Result<Vec<_>>>()?;
        level_starts.order_by(|a, b| b.0.total_cmp(&a.0));
        let close = declared(&mapping.close).into_iter().chain(CLOSE.map(String::from)).collect();
        Ok(Words { scale, levels, level_starts, close, truths: truths(mapping)? })
    }

    /// Adds to a mapping each of `values` that other tools use for a level of its scale. Returns whether the mapping
    /// changed.
    pub fn learn_levels(mapping: &mut Mapping, values: &[String]) -> bool {
        if values.is_empty() {
            return false;
        }
        let Ok(mut words) = Words::new(mapping) else { return false };
        let before = words.levels.len();
        for (value, name) in values.iter().flat_map(|value| usual_family(value)) {
            let is_new = words.level(Cell::Text(value)) == Reading::Unreadable && words.levels.len() < MOST_LEVEL_WORDS;
            if let Some(level) = words.scale.find(name).filter(|_| is_new) {
                mapping.severity_values.entry(name.to_owned()).or_default().push(value.to_owned());
                words.levels.push((plain(Cell::Text(value)), level));
            }
        }
        words.levels.len() > before
    }

    pub fn level_words(&self) -> &[(String, Level)] {
        &self.levels
    }

    /// The numbers at which levels start, descending. A number that is not among the words has the first level whose
    /// start it reaches.
    pub fn level_starts(&self) -> &[(f64, Level)] {
        &self.level_starts
    }

    pub fn close_words(&self) -> &[String] {
        &self.close
    }

    /// The words of truth values. A word that ends with `*` matches any ending.
    pub fn truth_words(&self) -> &[(String, Truth)] {
        &self.truths
    }

    /// Reads a severity, by its word or else by its number.
    pub fn level(&self, cell: Cell) -> Reading<Level> {
        if let Some(inner) = cell.unwrapped() {
            return self.level(Cell::Text(&inner));
        }
        let word = plain(cell);
        let by_word = self.level_words().iter().find(|(known, _)| *known == word).map(|(_, level)| *level);
        reading(cell, by_word.or_else(|| self.level_by_number(cell)))
    }

    fn level_by_number(&self, cell: Cell) -> Option<Level> {
        let number = cell.number().value()?;
        self.level_starts().iter().find(|(start, _)| number >= *start).map(|(_, level)| *level)
    }

    /// Reads a label. Of several tags, a tag that says real counts before a tag that says benign.
    pub fn truth(&self, cell: Cell) -> Reading<Truth> {
        if let Some(inner) = cell.unwrapped() {
            return self.truth(Cell::Text(&inner));
        }
        if let Ok(tags) = serde_json::from_str::<Vec<String>>(&cell.text()) {
            let said = Truth::ALL.into_iter().find(|&truth| self.any_tag_says(&tags, truth));
            return said.map_or(Reading::Unreadable, Reading::Value);
        }
        let word = plain(cell);
        reading(cell, self.truth_words().iter().find(|(known, _)| fits(known, &word)).map(|(_, truth)| *truth))
    }

    fn any_tag_says(&self, tags: &[String], truth: Truth) -> bool {
        tags.iter().any(|tag| self.truth(Cell::Text(tag)) == Reading::Value(truth))
    }

    /// Whether a label says that someone looked and could not tell.
    pub fn is_unsure(cell: Cell) -> bool {
        UNSURE.contains(&plain(Cell::Text(&cell.inner_text())).as_str())
    }

    /// Reads a verdict. Any word that is not known to mean close escalates.
    pub fn verdict(&self, cell: Cell) -> Reading<Verdict> {
        if let Some(inner) = cell.unwrapped() {
            self.verdict(Cell::Text(&inner))
        } else if cell.is_unreadable() {
            Reading::Unreadable
        } else if !cell.is_blank() && self.close_words().contains(&plain(cell)) {
            Reading::Value(Verdict::Close)
        } else if cell.is_absent() {
            Reading::Missing
        } else {
            Reading::Value(Verdict::Escalate)
        }
    }
}

fn level_named(scale: &Scale, name: &str) -> Result<Level> {
    scale.find(name).ok_or_else(|| {
        eyre!("the mapping gives values for '{name}', which is not a level ({})", scale.names().join(", "))
    })
}

/// Whether `word` is the `known` word, or starts as a known word with a final `*` does.
fn fits(known: &str, word: &str) -> bool {
    known.strip_suffix('*').map_or(known == word, |start| word.starts_with(start))
}

fn share_a_word(declared: &[String], usual: &[&str]) -> bool {
    declared.iter().any(|word| usual.contains(&word.as_str()))
}

fn declared(values: &[String]) -> Vec<String> {
    values.iter().map(|value| plain(Cell::Text(value))).collect()
}

/// The table of truth values, in the order in which they are tried.
fn truths(mapping: &Mapping) -> Result<Vec<(String, Truth)>> {
    let real = declared(&mapping.real);
    let benign = declared(&mapping.benign);
    if let Some((_, value)) = real.iter().zip(&mapping.real).find(|(word, _)| benign.contains(word)) {
        bail!("'{value}' is declared both real and benign; take it out of --real or --benign");
    }
    // Declaring that 0 is real turns the usual words round, so none of them can be trusted.
    let keep_usual = !share_a_word(&real, &BENIGN) && !share_a_word(&benign, &REAL);
    let mut words = Vec::new();
    words.extend(real.into_iter().map(|word| (word, Truth::Real)));
    words.extend(benign.into_iter().map(|word| (word, Truth::Benign)));
    words.extend(declared(&mapping.neither).into_iter().map(|word| (word, Truth::Unlabelled)));
    if keep_usual {
        words.extend(REAL.map(|word| (word.to_owned(), Truth::Real)));
        words.extend(BENIGN.map(|word| (word.to_owned(), Truth::Benign)));
    }
    words.extend(NEITHER.map(|word| (word.to_owned(), Truth::Unlabelled)));
    words.extend(UNSURE.map(|word| (word.to_owned(), Truth::Unlabelled)));
    // A whole value is more particular than the start of a value.
    words.order_by_key(|(word, _)| word.ends_with('*'));
    Ok(words)
}

/// A cell with no `meaning` is missing when it is blank or stands for a blank, and else unreadable.
fn reading<T>(cell: Cell, meaning: Option<T>) -> Reading<T> {
    match meaning {
        Some(meaning) if !cell.is_blank() && !cell.is_unreadable() => Reading::Value(meaning),
        _ if cell.is_absent() => Reading::Missing,
        _ => Reading::Unreadable,
    }
}
