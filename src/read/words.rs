//! What the words in severity, verdict and truth fields mean.

use color_eyre::eyre::Result;

use super::Mapping;
use crate::queue::{Cell, Level, Reading, Scale, Truth, Verdict};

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
const NEITHER: [&str; 7] = ["unlabelled", "unlabeled", "undetermined", "unknown", "unsure", "pending", "nan"];
const SEVERITIES: [(&str, &str); 6] = [
    ("informational", "info"),
    ("information", "info"),
    ("moderate", "medium"),
    ("med", "medium"),
    ("crit", "critical"),
    ("veryhigh", "critical"),
];

/// Lower case without spaces, hyphens or underscores; a number in its shortest form.
fn plain(cell: Cell) -> String {
    match cell.number() {
        Reading::Value(number) => number.to_string(),
        _ => cell
            .text()
            .chars()
            .filter(|c| !c.is_whitespace() && !"-_".contains(*c))
            .flat_map(char::to_lowercase)
            .collect(),
    }
}

pub struct Words {
    pub scale: Scale,
    levels: Vec<(String, Level)>,
    close: Vec<String>,
    /// The first match counts, and declared values come first.
    truths: Vec<(String, Truth)>,
}

impl Words {
    pub fn new(mapping: &Mapping) -> Result<Words> {
        let scale = if mapping.levels.is_empty() { Scale::standard() } else { Scale::new(&mapping.levels)? };
        let synonyms = SEVERITIES.iter().filter_map(|(word, name)| Some((word.to_string(), scale.find(name)?)));
        let levels = scale.levels().map(|(level, name)| (plain(Cell::Text(name)), level)).chain(synonyms).collect();
        let declared =
            |values: &[String]| -> Vec<String> { values.iter().map(|value| plain(Cell::Text(value))).collect() };
        let (real, benign) = (declared(&mapping.real), declared(&mapping.benign));
        // Declaring that 0 is real turns the usual words round, so none of them can be trusted.
        let contradicts =
            |declared: &[String], usual: &[&str]| declared.iter().any(|word| usual.contains(&word.as_str()));
        let keep_usual = !contradicts(&real, &BENIGN) && !contradicts(&benign, &REAL);
        let usual = |words: &[&str]| words.iter().map(|word| word.to_string()).filter(|_| keep_usual).collect();
        let lists = [
            (real, Truth::Real),
            (benign, Truth::Benign),
            (declared(&mapping.neither), Truth::Unlabelled),
            (usual(&REAL), Truth::Real),
            (usual(&BENIGN), Truth::Benign),
            (NEITHER.map(String::from).into(), Truth::Unlabelled),
        ];
        let truths = lists.into_iter().flat_map(|(words, truth)| words.into_iter().map(move |word| (word, truth)));
        let close = declared(&mapping.close).into_iter().chain(CLOSE.map(String::from)).collect();
        Ok(Words { scale, levels, close, truths: truths.collect() })
    }

    pub fn level(&self, cell: Cell) -> Reading<Level> {
        look_up(&self.levels, cell)
    }

    pub fn truth(&self, cell: Cell) -> Reading<Truth> {
        look_up(&self.truths, cell)
    }

    pub fn verdict(&self, cell: Cell) -> Reading<Verdict> {
        if !cell.is_blank() && self.close.contains(&plain(cell)) {
            Reading::Value(Verdict::Close)
        } else if cell.is_absent() {
            Reading::Missing
        } else {
            Reading::Value(Verdict::Escalate)
        }
    }
}

fn look_up<T: Copy>(meanings: &[(String, T)], cell: Cell) -> Reading<T> {
    let word = plain(cell);
    match meanings.iter().find(|(known, _)| *known == word) {
        Some((_, meaning)) if !cell.is_blank() => Reading::Value(*meaning),
        _ if cell.is_absent() => Reading::Missing,
        _ => Reading::Unreadable,
    }
}
