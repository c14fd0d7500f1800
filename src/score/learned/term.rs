//! A learned model as its file gives it: a starting value, and terms that each add points.

use serde::{Deserialize, Serialize};

use super::points::{Labels, Points};
use super::signal_input::signal_of;
use crate::values::{LIST_MARKS, PAIR_JOINER, PART_MARKS, ReadingRules, range_names, shown};

/// The score of an item that is as likely real as benign.
pub(crate) const EVEN_ODDS: f64 = 50.0;
pub(crate) const POINTS_TO_DOUBLE_THE_ODDS: f64 = 3.0;
pub(crate) const POINTS_PER_LOG_ODDS: f64 = POINTS_TO_DOUBLE_THE_ODDS / std::f64::consts::LN_2;

/// The estimated chance that an item with this score is real.
pub(crate) fn chance(score: f64) -> f64 {
    1.0 / (1.0 + ((EVEN_ODDS - score) / POINTS_PER_LOG_ODDS).exp())
}

/// The `[learned]` table of a model file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Learned {
    /// The score before any term's points.
    pub start: f64,
    /// How many real labels the model was fitted to.
    #[serde(default)]
    pub real: u64,
    /// How many benign labels the model was fitted to.
    #[serde(default)]
    pub benign: u64,
    #[serde(default)]
    pub left_out: Vec<LeftOut>,
    /// The fields in use that every labelled item had. Older files do not list them.
    pub(crate) never_blank: Option<Vec<String>>,
    /// Most important first.
    #[serde(default, rename = "term")]
    pub terms: Vec<Term>,
}

/// A field that the model does not read, and the reason in words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeftOut {
    pub field: String,
    pub why: String,
}

impl LeftOut {
    pub const TRUTH: &str = "it is the truth";
    pub const GROUP: &str = "it names the incident";
    pub const SWITCHED_OFF: &str = "it was switched off";
    pub const WITHHELD: &str = "it gives the answer away";
    pub const AFTER_TRIAGE: &str = "it looks filled in after triage: ";
    /// The reason for an entry that names a tag in a field, where the rest of the field is used.
    pub const TAG: &str = "it looks filled in after triage: this tag gives the label away";

    /// What made the field look filled in after triage.
    pub fn leak(&self) -> Option<&str> {
        self.why.strip_prefix(LeftOut::AFTER_TRIAGE)
    }

    /// Whether the field stays out whatever the user switches on.
    pub fn is_final(&self) -> bool {
        [LeftOut::TRUTH, LeftOut::WITHHELD, LeftOut::TAG].contains(&self.why.as_str())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TermKind {
    Category,
    Number,
    Pair,
    List,
    /// The parts of a path, an address or a name.
    Parts,
    Text,
}

impl TermKind {
    pub fn name(self) -> &'static str {
        match self {
            TermKind::Category => "category",
            TermKind::Number => "number",
            TermKind::Pair => "pair",
            TermKind::List => "list",
            TermKind::Parts => "parts",
            TermKind::Text => "text",
        }
    }

    /// What stands between the entries of a value, for a kind that gives points to each entry.
    pub fn marks(self) -> &'static [char] {
        if self == TermKind::Parts { &PART_MARKS } else { &LIST_MARKS }
    }
}

/// The points for the values of one field, of a pair of fields, or of the fields of one text.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub kind: TermKind,
    pub fields: Vec<String>,
    /// Older files do not name their rules, and have the first.
    #[serde(default)]
    pub reading: ReadingRules,
    /// The points by which the term moves an item on average. This is for the reader, and changes no score.
    #[serde(default)]
    pub worth: f64,
    /// An item escalates when it has no value here, or one that is not listed.
    #[serde(default)]
    pub required: bool,
    /// For a text: the tags that people add after triage, by field. They are passed over, and add nothing to its length.
    #[serde(default)]
    pub tags: Vec<Vec<String>>,
    /// For a required number: a number beyond these two counts as never seen.
    pub within: Option<[f64; 2]>,
    /// For each field, where its ranges begin. A field with none is a category.
    #[serde(default)]
    pub edges: Vec<Edges>,
    /// The points of a value that is not listed.
    #[serde(default)]
    pub other: f64,
    pub points: Points,
}

/// Where a number's ranges begin, in ascending order.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Vec<f64>")]
pub struct Edges {
    pub at: Vec<f64>,
    /// The name of each range, so one more than there are edges.
    pub names: Vec<String>,
}

impl From<Vec<f64>> for Edges {
    fn from(at: Vec<f64>) -> Edges {
        Edges { names: range_names(&at), at }
    }
}

impl Term {
    /// Such as `rule`, or `rule & host`.
    pub fn name(&self) -> String {
        self.fields.join(if self.kind == TermKind::Pair { " & " } else { ", " })
    }

    /// The ranges of one of its fields, if that is read as a number.
    pub fn edges_of(&self, side: usize) -> Option<&Edges> {
        self.edges.get(side).filter(|edges| !edges.at.is_empty())
    }

    /// Whether the term's points show that `field` was never blank. False for a list or a text, which lists no blank
    /// even when it met one.
    fn lists_no_blank(&self, field: &str) -> bool {
        let mut values = self.points.listed().iter().map(|(value, _)| value);
        match self.kind {
            TermKind::Category | TermKind::Number => self.points.of("").is_none(),
            TermKind::Pair if self.fields[0] == field => !values.any(|pair| pair.starts_with(PAIR_JOINER)),
            TermKind::Pair => !values.any(|pair| pair.ends_with(PAIR_JOINER)),
            TermKind::List | TermKind::Parts | TermKind::Text => false,
        }
    }

    /// The labelled items that had this value, range, pair, entry or word. Older files do not give them.
    pub fn labels(&self, value: &str) -> Option<Labels> {
        self.points.labels_at(self.points.place(value)?)
    }

    /// The value with the most points and the one with the fewest, such as `+8.7 checkout`.
    pub fn extremes(&self) -> [String; 2] {
        let ranked = self.ranked();
        [ranked.first(), ranked.last()]
            .map(|end| end.map(|(value, points)| format!("{points:+.1} {}", shown(value))).unwrap_or_default())
    }

    /// The term's values as a person would list them: ranges from low to high, anything else by its points. A text has
    /// whole words only, each with the points of its pieces added.
    pub fn values(&self) -> Vec<(&str, f64)> {
        match self.edges_of(0).filter(|_| self.kind == TermKind::Number) {
            Some(edges) => {
                let names = edges.names.iter().map(String::as_str).chain([""]);
                names.filter_map(|name| Some((name, self.points.of(name)?))).collect()
            }
            None => self.ranked().iter().map(|(value, points)| (&**value, *points)).collect(),
        }
    }

    fn ranked(&self) -> &[(Box<str>, f64)] {
        if self.kind == TermKind::Text { self.points.whole_words(self.reading) } else { self.points.listed() }
    }
}

impl Learned {
    /// Whether every labelled item had a value in this field.
    pub fn was_never_blank(&self, field: &str) -> bool {
        if let Some(fields) = &self.never_blank {
            return fields.iter().any(|own| own == field);
        }
        // An older file shows it by its points, since a category or a number lists every value that it met.
        let mut reading = self.terms.iter().filter(|term| term.fields.iter().any(|own| own == field)).peekable();
        signal_of(field).is_none() && reading.peek().is_some() && reading.all(|term| term.lists_no_blank(field))
    }

    /// Every field of the queue that a term reads, once each.
    pub fn fields(&self) -> Vec<String> {
        self.inputs().into_iter().filter(|input| signal_of(input).is_none()).collect()
    }

    /// Each reason, with the fields that were left out for it.
    pub fn left_out_by_reason(&self) -> Vec<(&str, Vec<&str>)> {
        let mut reasons: Vec<(&str, Vec<&str>)> = Vec::new();
        for left in &self.left_out {
            match reasons.iter_mut().find(|(why, _)| *why == left.why) {
                Some((_, fields)) => fields.push(&left.field),
                None => reasons.push((&left.why, vec![&left.field])),
            }
        }
        reasons
    }

    pub fn reads_signals(&self) -> bool {
        self.terms.iter().flat_map(|term| &term.fields).any(|input| signal_of(input).is_some())
    }

    /// Every field and message signal that a term reads, once each.
    pub fn inputs(&self) -> Vec<String> {
        let mut fields: Vec<String> = Vec::new();
        for field in self.terms.iter().flat_map(|term| &term.fields) {
            if !fields.contains(field) {
                fields.push(field.clone());
            }
        }
        fields
    }
}
