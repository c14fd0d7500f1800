//! An item as RIS, with its decision in notes that reference managers keep and ASReview reads.

use cutline_core::queue::{Record, Role, Truth};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::inert;
use cutline_read::ris::{DECISION_NOTES, FIELDS, OTHER_TAGS, is_decision, is_reviewers};
use serde_json::Value;

/// One record of RIS. Only a person's label becomes ASReview's label, since a closure by rule is no label.
pub fn paper(evaluation: &Evaluation, row: usize, record: &Record) -> String {
    let queue = &evaluation.queue;
    let mut tags: Vec<(&str, String)> = Vec::new();
    for (name, choices) in FIELDS {
        let values = match (name, record.get(name).map(lines).filter(|values| !values.is_empty())) {
            ("ris_type", None) => vec!["GEN".to_owned()],
            ("id", None) => Vec::from_iter(queue.role_text(record, Role::Id)),
            ("title", None) => Vec::from_iter(queue.title_of(row, record)),
            ("notes", Some(notes)) => {
                notes.into_iter().filter(|note| !is_decision(note) || is_reviewers(note)).collect()
            }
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
    let votes = record.get(DECISION_NOTES).into_iter().flat_map(lines).filter(|note| is_reviewers(note));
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
