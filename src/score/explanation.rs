//! How one score was made, in a form that every model shares and every output can show.

use std::ops::Range;

use cutline_core::queue::Record;
use serde_json::{Map, Value};

use crate::Reason;
use crate::values::CountedWords;

/// Everything that a model has to say about one item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Explanation {
    pub score: Option<f64>,
    pub band: Option<String>,
    /// The steps' points add up to the score.
    pub steps: Vec<Step>,
    /// Guards that fired, and anything else that deserves a second look.
    pub flags: Vec<String>,
    /// Each guard that fired, with its condition as it held for this item.
    pub conditions: Vec<(String, String)>,
    /// The steps and the flags in words. They are made only for an item that a person looks at.
    pub reasons: Vec<Reason>,
    /// The estimated chance that the item is real, in words, from a model that has one.
    pub chance: Option<String>,
    /// The inputs as the sum used them.
    pub components: Map<String, Value>,
    /// Why there is no score: the check that failed, or the input that was lacking.
    pub unscored: Option<String>,
    /// The words that have a step of their own, for each text.
    pub words: Vec<CountedWords>,
    /// Sentences for the expanded row.
    pub notes: Vec<String>,
    /// A small table for the expanded row; the first row is its header.
    pub table: Vec<Vec<String>>,
    /// Extra cells for the list, each under its column's heading.
    pub columns: Vec<(&'static str, String)>,
    /// Extra keys for `score --json`.
    pub extra: Map<String, Value>,
}

/// One line of a breakdown.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub name: String,
    pub points: f64,
    /// The value and the weight, when the points are their product.
    pub factors: Option<(f64, f64)>,
    /// The evidence, or what a guard did.
    pub note: String,
    /// Whether a guard made this step, or capped the step's signal.
    pub guarded: bool,
    pub cap: Option<Cap>,
    /// Whether [`Scorer::reasons`](crate::Scorer::reasons) accounts for the step's points.
    pub is_worded_by_model: bool,
}

/// What a guard did to a signal's value.
#[derive(Clone, Debug, PartialEq)]
pub struct Cap {
    pub guard: String,
    pub from: f64,
    pub at: f64,
}

impl Step {
    /// The name of the step that keeps the sum inside the model's range.
    pub(crate) const RANGE: &str = "range";
    /// The name of the step that holds a learned model's starting value.
    pub(crate) const START: &str = "start";
    /// The name of the step that rounds the sum. JSON and stored closures know the step by this name alone.
    pub(crate) const ROUNDING: &str = "rounding";

    /// Whether the step only rounds the sum, and so says nothing about the item.
    pub fn is_rounding(&self) -> bool {
        self.name == Step::ROUNDING
    }
}

impl Explanation {
    /// The key of the extra column that names a message's sender.
    pub(crate) const SENDER_COLUMN: &str = "sender";

    /// Whether an extra column holds something that the model concluded, and not a plain fact of the item.
    pub fn is_concluded_column(key: &str) -> bool {
        key != Explanation::SENDER_COLUMN
    }
}

/// A part of the detail view.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    pub title: String,
    pub body: Body,
}

/// What a [`Section`] holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    /// Names and their values.
    Facts(Vec<(String, String)>),
    /// Running text, with the byte ranges that are evidence.
    Text(String, Vec<Range<usize>>),
}

impl Section {
    /// The named fields that a record has: plain values together, and a section for each object or list.
    pub(crate) fn featuring(fields: &[String], record: &Record) -> Vec<Section> {
        const ENTRIES: usize = 3;
        let mut plain = Vec::new();
        let mut sections = Vec::new();
        for field in fields {
            let Some(value) = record.get(field) else { continue };
            let facts: Vec<(String, String)> = match value {
                Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), summary(value))).collect(),
                Value::Array(entries) => {
                    let ranked = (1..=ENTRIES).zip(entries);
                    ranked.map(|(rank, entry)| (rank.to_string(), summary(entry))).collect()
                }
                value => {
                    plain.push((field.clone(), summary(value)));
                    continue;
                }
            };
            if !facts.is_empty() {
                sections.push(Section { title: field.clone(), body: Body::Facts(facts) });
            }
        }
        if !plain.is_empty() {
            sections.insert(0, Section { title: "For observation".to_owned(), body: Body::Facts(plain) });
        }
        sections
    }
}

/// One line for a value, without the objects nested in it.
fn summary(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let facts = fields.iter().filter(|(_, value)| is_shallow(value));
            facts.map(|(key, value)| format!("{key} {}", summary(value))).collect::<Vec<_>>().join(" · ")
        }
        Value::Array(entries) => entries.iter().map(summary).collect::<Vec<_>>().join(" → "),
        Value::Number(number) if number.is_f64() => {
            ((number.as_f64().unwrap_or_default() * 1e4).round() / 1e4).to_string()
        }
        value => Record::show(value),
    }
}

/// Whether a value is worth showing on its parent's line: it is not null, and is no object and holds none.
fn is_shallow(value: &Value) -> bool {
    match value {
        Value::Array(entries) => !entries.iter().any(Value::is_object),
        value => !value.is_object() && !value.is_null(),
    }
}
