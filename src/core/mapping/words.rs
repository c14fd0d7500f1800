//! What the words in severity, verdict and truth fields mean.

use eyre::{Result, bail, eyre};
use unicode_normalization::UnicodeNormalization;

use super::Mapping;
use crate::queue::{Cell, Level, Reading, Scale, Truth, Verdict, usual_family};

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
const NEITHER: [&str; 6] = ["unlabelled", "unlabeled", "undetermined", "unknown", "pending", "nan"];
/// These are neither too, but say that someone has looked.
const UNSURE: [&str; 5] = ["unsure", "notsure", "uncertain", "inconclusive", "maybe"];
const SEVERITIES: [(&str, &str); 6] = [
    ("informational", "info"),
    ("information", "info"),
    ("moderate", "medium"),
    ("med", "medium"),
    ("crit", "critical"),
    ("veryhigh", "critical"),
];
/// Each word that is learnt starts the read again.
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

/// Each table is tried in order, and declared values come first.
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
        let on_scale = |name: &str| {
            scale.find(name).ok_or_else(|| {
                eyre!("the mapping gives values for '{name}', which is not a level ({})", scale.names().join(", "))
            })
        };
        let mut levels = Vec::new();
        for (name, values) in &mapping.severity_values {
            let level = on_scale(name)?;
            levels.extend(declared(values).into_iter().map(|word| (word, level)));
        }
        levels.extend(scale.levels().map(|(level, name)| (plain(Cell::Text(name)), level)));
        levels.extend(SEVERITIES.iter().filter_map(|(word, name)| Some((word.to_string(), scale.find(name)?))));
        let starts = mapping.severity_from.iter().map(|(name, start)| Ok((*start, on_scale(name)?)));
        let mut level_starts = starts.collect::<Result<Vec<_>>>()?;
        level_starts.sort_by(|a, b| b.0.total_cmp(&a.0));
        let close = declared(&mapping.close).into_iter().chain(CLOSE.map(String::from)).collect();
        Ok(Words { scale, levels, level_starts, close, truths: truths(mapping)? })
    }

    /// Adds to a mapping those of `values` that other tools use for a level of its scale. True when that changed it.
    pub fn learn_levels(mapping: &mut Mapping, values: &[String]) -> bool {
        let Some(mut words) =
            Some(mapping as &Mapping).filter(|_| !values.is_empty()).and_then(|mapping| Words::new(mapping).ok())
        else {
            return false;
        };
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

    /// Descending. A number that is not among the words has the first level whose start it reaches.
    pub fn level_starts(&self) -> &[(f64, Level)] {
        &self.level_starts
    }

    pub fn close_words(&self) -> &[String] {
        &self.close
    }

    /// A word that ends with `*` matches any ending.
    pub fn truth_words(&self) -> &[(String, Truth)] {
        &self.truths
    }

    pub fn level(&self, cell: Cell) -> Reading<Level> {
        if let Some(inner) = cell.unwrapped() {
            return self.level(Cell::Text(&inner));
        }
        let word = plain(cell);
        let by_word = self.level_words().iter().find(|(known, _)| *known == word).map(|(_, level)| *level);
        let by_number = || {
            let number = cell.number().value()?;
            self.level_starts().iter().find(|(start, _)| number >= *start).map(|(_, level)| *level)
        };
        reading(cell, by_word.or_else(by_number))
    }

    /// Of several tags, one that says real counts before one that says benign.
    pub fn truth(&self, cell: Cell) -> Reading<Truth> {
        if let Some(inner) = cell.unwrapped() {
            return self.truth(Cell::Text(&inner));
        }
        if let Ok(tags) = serde_json::from_str::<Vec<String>>(&cell.text()) {
            let said = |truth: &Truth| tags.iter().any(|tag| self.truth(Cell::Text(tag)) == Reading::Value(*truth));
            return Truth::ALL.into_iter().find(said).map_or(Reading::Unreadable, Reading::Value);
        }
        let word = plain(cell);
        let fits = |known: &str| known.strip_suffix('*').map_or(known == word, |start| word.starts_with(start));
        reading(cell, self.truth_words().iter().find(|(known, _)| fits(known)).map(|(_, truth)| *truth))
    }

    pub fn is_unsure(cell: Cell) -> bool {
        UNSURE.contains(&plain(Cell::Text(&cell.inner_text())).as_str())
    }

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

fn declared(values: &[String]) -> Vec<String> {
    values.iter().map(|value| plain(Cell::Text(value))).collect()
}

fn truths(mapping: &Mapping) -> Result<Vec<(String, Truth)>> {
    let real = declared(&mapping.real);
    let benign = declared(&mapping.benign);
    if let Some((_, value)) = real.iter().zip(&mapping.real).find(|(word, _)| benign.contains(word)) {
        bail!("'{value}' is declared both real and benign; take it out of --real or --benign");
    }
    // Declaring that 0 is real turns the usual words round, so none of them can be trusted.
    let contradicts = |declared: &[String], usual: &[&str]| declared.iter().any(|word| usual.contains(&word.as_str()));
    let keep_usual = !contradicts(&real, &BENIGN) && !contradicts(&benign, &REAL);
    let usual = |words: &[&str]| words.iter().map(|word| word.to_string()).filter(|_| keep_usual).collect();
    let lists = [
        (real, Truth::Real),
        (benign, Truth::Benign),
        (declared(&mapping.neither), Truth::Unlabelled),
        (usual(&REAL), Truth::Real),
        (usual(&BENIGN), Truth::Benign),
        (NEITHER.map(String::from).into(), Truth::Unlabelled),
        (UNSURE.map(String::from).into(), Truth::Unlabelled),
    ];
    let words = lists.into_iter().flat_map(|(words, truth)| words.into_iter().map(move |word| (word, truth)));
    let mut words: Vec<(String, Truth)> = words.collect();
    // A whole value is more particular than a start of one.
    words.sort_by_key(|(word, _)| word.ends_with('*'));
    Ok(words)
}

fn reading<T>(cell: Cell, meaning: Option<T>) -> Reading<T> {
    match meaning {
        Some(meaning) if !cell.is_blank() && !cell.is_unreadable() => Reading::Value(meaning),
        _ if cell.is_absent() => Reading::Missing,
        _ => Reading::Unreadable,
    }
}
