//! One paper as the tags of RIS, and the fields that those tags become.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use eyre::Result;
use regex::Regex;
use serde_json::{Map, Value};

use crate::formats::text::transcode::Emitter;

/// Each field with its tags, of which the first is the one to write. Any other tag is kept under [`OTHER_TAGS`].
pub const FIELDS: [(&str, &[&str]); 11] = [
    ("ris_type", &["TY"]),
    ("id", &["ID"]),
    ("title", &["TI", "T1"]),
    ("authors", &["AU", "A1"]),
    ("year", &["PY", "Y1"]),
    ("journal", &["T2", "JF", "JO"]),
    ("abstract", &["AB", "N2"]),
    ("keywords", &["KW"]),
    ("doi", &["DO"]),
    ("url", &["UR"]),
    ("notes", &["N1"]),
];
/// The field that holds every tag of RIS without a field of its own.
pub const OTHER_TAGS: &str = "ris";
/// The field that holds what another format says, and RIS has no tag for.
const UNTRANSLATED: &str = "other";
/// The field of the notes that hold a screening decision, which are kept apart since they give the truth away.
pub const DECISION_NOTES: &str = "screening_notes";
/// What starts a note that holds a screening decision: a label, an outcome, or a reviewer's vote, remark or tag.
const DECISION_MARKS: [&str; 4] = ["ASReview_", "cutline: ", "RAYYAN-", "asreview_"];
/// The fields whose values stay a list. Any other field's values are joined as lines.
const LISTS: [&str; 2] = ["authors", "keywords"];
/// Words in other formats' names for a kind of paper, each with the type of RIS. The first that fits counts.
const TYPES: [(&str, &str); 11] = [
    ("section", "CHAP"),
    ("chapter", "CHAP"),
    ("inbook", "CHAP"),
    ("incollection", "CHAP"),
    ("conference", "CONF"),
    ("proceedings", "CONF"),
    ("journal", "JOUR"),
    ("article", "JOUR"),
    ("book", "BOOK"),
    ("thesis", "THES"),
    ("report", "RPRT"),
];

/// ASReview's label or cutline's outcome, with the marks that part it from the rest of a note.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\s;|,]*(?:ASReview_(?:relevant|irrelevant|not_seen)|cutline: \w+(?: \([^)]*\))?)[\s;|,]*")
        .expect("the pattern is a constant")
});

fn is_decision(note: &str) -> bool {
    DECISION_MARKS.iter().any(|mark| note.contains(mark))
}

/// What people wrote in a note. An export states the label and the outcome anew, so the old ones are taken out.
pub fn without_labels(note: &str) -> String {
    if !is_decision(note) {
        return note.to_owned();
    }
    LABEL.replace_all(note, " ").trim().to_owned()
}

/// The paper that is being read.
#[derive(Default)]
pub(super) struct Paper {
    /// The line at which the paper starts.
    pub line: u64,
    /// How many bytes the paper has taken so far.
    pub bytes: usize,
    pub tags: Vec<(String, String)>,
    /// Another format's own tags, for which RIS has none.
    pub untranslated: Vec<(String, String)>,
}

impl Paper {
    pub(super) fn has(&self, wanted: &str) -> bool {
        self.tags.iter().any(|(tag, _)| tag == wanted)
    }

    /// Adds a value of another format. `tag` is the tag of RIS for it, if there is one, and `own` is that format's name.
    pub(super) fn add_translated(&mut self, tag: Option<&str>, own: &str, value: &str) {
        let value = value.trim();
        let Some(tag) = tag else { return self.untranslated.push((own.to_owned(), value.to_owned())) };
        let values: Vec<&str> = match tag {
            _ if value.is_empty() => Vec::new(),
            // Only one type, id and year may stand in a paper.
            "TY" | "ID" | "PY" | "DO" if self.has(tag) => return self.add_translated(None, own, value),
            "TY" => vec![type_in_ris(value)],
            "PY" => vec![year_in(value).unwrap_or(value)],
            "KW" => value.split([';', '\n', '\r']).map(str::trim).collect(),
            _ => vec![value],
        };
        self.tags.extend(values.into_iter().map(|value| (tag.to_owned(), value.to_owned())));
    }

    /// Emits a paper of another format, which may not have said what kind of paper it is.
    pub(super) fn emit_translated(mut self, emitter: &mut Emitter) -> Result<()> {
        if !self.has("TY") {
            self.tags.push(("TY".to_owned(), "GEN".to_owned()));
        }
        self.emit(emitter)
    }

    pub(super) fn emit(self, emitter: &mut Emitter) -> Result<()> {
        emitter.skip_to(self.line);
        emitter.emit(&self.fields().to_string())
    }

    /// Emits a paper in which the file ends as text, which becomes a broken item.
    pub(super) fn emit_cut_off(self, emitter: &mut Emitter) -> Result<()> {
        let all = self.tags.iter().chain(&self.untranslated);
        let text: String = all.map(|(tag, value)| format!(" {tag}  - {value}")).collect();
        emitter.skip_to(self.line);
        emitter.emit(&format!("cut off before ER:{text}"))
    }

    /// The values of the `wanted` tag that are not blank.
    fn values_of(&self, wanted: &str) -> Vec<&str> {
        let filled = self.tags.iter().filter(|(tag, value)| tag == wanted && !value.is_empty());
        filled.map(|(_, value)| value.as_str()).collect()
    }

    /// The paper as a record.
    fn fields(&self) -> Value {
        let mut paper = Map::new();
        let mut used = Vec::new();
        for (name, choices) in FIELDS {
            let mut found = choices.iter().map(|tag| (*tag, self.values_of(tag)));
            let Some((tag, mut values)) = found.find(|(_, values)| !values.is_empty()) else { continue };
            used.push(tag);
            if name == "notes" {
                let decisions: Vec<&str> = values.extract_if(.., |note| is_decision(note)).collect();
                paper.insert(DECISION_NOTES.to_owned(), decisions.join("\n").into());
            }
            let value = if LISTS.contains(&name) { values.into() } else { values.join("\n").into() };
            paper.insert(name.to_owned(), value);
        }
        paper.entry(DECISION_NOTES).or_insert("".into());
        paper.extend(by_tag(&self.tags, &used).map(|tags| (OTHER_TAGS.to_owned(), tags)));
        paper.extend(by_tag(&self.untranslated, &[]).map(|tags| (UNTRANSLATED.to_owned(), tags)));
        paper.into()
    }
}

/// An object with the values of each tag that is not among `used`. `None` when there is no such tag.
fn by_tag(tags: &[(String, String)], used: &[&str]) -> Option<Value> {
    let mut others: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (tag, value) in tags.iter().filter(|(tag, value)| !used.contains(&tag.as_str()) && !value.is_empty()) {
        others.entry(tag).or_default().push(value);
    }
    (!others.is_empty()).then(|| others.into_iter().map(|(tag, values)| (tag, values.join("\n"))).collect())
}

fn type_in_ris(kind: &str) -> &'static str {
    let kind = kind.to_lowercase();
    // Web of Science writes one letter.
    match kind.as_str() {
        "j" => "JOUR",
        "b" => "BOOK",
        "c" => "CONF",
        _ => TYPES.iter().find(|(word, _)| kind.contains(word)).map_or("GEN", |(_, name)| name),
    }
}

/// The year in a date such as `2019 Mar 5`.
fn year_in(date: &str) -> Option<&str> {
    date.split(|letter: char| !letter.is_ascii_digit()).find(|digits| digits.len() == 4)
}

/// The tag of RIS that a format's `table` gives for one of the format's `own` tags.
pub(super) fn translate(table: &[(&str, &'static str)], own: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == own).map(|(_, tag)| *tag)
}
