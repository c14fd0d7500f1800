//! An item as RIS, with its decision in notes that reference managers keep and ASReview reads.

use cutline_core::queue::{Record, Role, Truth};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::inert;
use cutline_read::paper::{DECISION_NOTES, FIELDS, OTHER_TAGS, without_labels};
use serde_json::Value;

/// What the tables of databases and reference managers call each field, in lower case and without punctuation.
const OTHER_NAMES: [(&str, &[&str]); 7] = [
    ("abstract", &["abstractnote", "abstracttext", "notesabstract", "ab", "summary"]),
    ("authors", &["author", "authorfullnames", "authornames", "firstauthors", "au"]),
    ("year", &["publicationyear", "pubyear", "py"]),
    (
        "journal",
        &["sourcetitle", "publicationtitle", "journalname", "journaltitle", "journalbook", "secondarytitle", "so"],
    ),
    ("keywords", &["authorkeywords", "manualtags", "de"]),
    ("doi", &["di"]),
    ("url", &["link", "urls"]),
];
/// The names of the fields in which a reader writes, in the same form.
const NOTES: [&str; 7] = ["notes", "note", "researchnotes", "comment", "comments", "remarks", "usernotes"];
/// The names of the fields in which ASReview keeps what a reviewer wrote while deciding.
const REVIEW_NOTES: [&str; 2] = ["asreviewnote", "exportednotes"];

/// One record of RIS. Only a person's label becomes ASReview's label, since a closure by rule is no label.
pub fn paper(evaluation: &Evaluation, row: usize, record: &Record) -> String {
    let queue = &evaluation.queue;
    let mut tags: Vec<(&str, String)> = Vec::new();
    for (name, choices) in FIELDS {
        let values = match (name, values_of(record, name)) {
            ("ris_type", None) => vec!["GEN".to_owned()],
            // A field called `ID` may be something else, such as Web of Science's keywords.
            ("id", _) => Vec::from_iter(queue.role_text(record, Role::Id)),
            ("title", None) => Vec::from_iter(queue.title_of(row, record)),
            ("notes", _) => notes(record),
            ("title" | "abstract", Some(values)) => vec![values.join(" ")],
            (_, values) => values.unwrap_or_default(),
        };
        tags.extend(values.into_iter().map(|value| (choices[0], value)));
    }
    for (tag, value) in
        record.get(OTHER_TAGS).and_then(Value::as_object).into_iter().flatten().filter(|(tag, _)| is_tag(tag))
    {
        tags.extend(lines(value).into_iter().map(|value| (tag.as_str(), value)));
    }
    let votes = record.get(DECISION_NOTES).into_iter().flat_map(lines).map(|note| without_labels(&note));
    let label = match queue.truth[row] {
        Truth::Real => "ASReview_relevant",
        Truth::Benign => "ASReview_irrelevant",
        Truth::Unlabelled => "ASReview_not_seen",
    };
    let rule = evaluation.decider().rule(row, evaluation.setting);
    let own = [format!("cutline: {} ({})", rule.decision(), rule.name()), label.to_owned()];
    tags.extend(votes.chain(own).map(|note| ("N1", note)));
    let mut text = String::new();
    for (tag, value) in tags.iter().filter(|(_, value)| !value.is_empty()) {
        text += &format!("{tag}  - {}\r\n", inert(&value.replace(['\r', '\n'], " ")));
    }
    text + "ER  - \r\n\r\n"
}

/// The values of the field that a paper has under `name`, or under another tool's name for it.
fn values_of(record: &Record, name: &str) -> Option<Vec<String>> {
    let others = OTHER_NAMES.iter().filter(|(own, _)| *own == name).flat_map(|(_, others)| *others);
    let others = others.filter_map(|other| record.fields.iter().find(|(key, _)| letters(key) == *other));
    let values = record.get(name).into_iter().chain(others.map(|(_, value)| value));
    values.map(lines).find(|values| !values.is_empty())
}

/// What readers wrote in any field of notes. A note from a review is marked as one, since it gives the truth away.
fn notes(record: &Record) -> Vec<String> {
    let mut notes = Vec::new();
    for (key, value) in &record.fields {
        let name = letters(key);
        if NOTES.contains(&name.as_str()) {
            notes.extend(lines(value).iter().map(|note| without_labels(note)));
        } else if REVIEW_NOTES.contains(&name.as_str()) {
            notes.extend(lines(value).iter().map(|note| format!("asreview_note: {note}")));
        }
    }
    notes
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase()).collect()
}

/// A list's entries, or a text's lines. RIS repeats the tag for each.
fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Array(entries) => entries.iter().map(Record::show).collect(),
        other => Record::show(other).lines().map(String::from).collect(),
    }
}

/// Whether a tag may stand inside a record. TY and ER would start or end a record.
fn is_tag(tag: &str) -> bool {
    tag.len() == 2 && tag != "ER" && tag != "TY" && tag.bytes().all(|byte| byte.is_ascii_alphanumeric())
}
