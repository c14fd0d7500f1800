//! Fields whose values look like a role that the queue lacks. The first records decide.

use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::{Cell, Queue, Reading, Record, Truth, same_name, usual_level};
use eyre::Result;

use crate::mapping::role_names;
use crate::source::SAMPLED_RECORDS;

/// The share of a field's values that must look the part.
const MOST: f64 = 0.8;
/// Words for a truth that a field of any other kind may hold too.
const FLAGS: [&str; 6] = ["true", "false", "yes", "no", "0", "1"];
/// Words in the name of a field whose flags may be a truth.
const TRUTH_NAMES: [&str; 16] = [
    "label",
    "truth",
    "target",
    "class",
    "outcome",
    "real",
    "actual",
    "confirmed",
    "malicious",
    "fraud",
    "spam",
    "attack",
    "relevant",
    "included",
    "positive",
    "y",
];
const FIELDS_EXAMINED: usize = 2000;

pub(super) fn each_value(sample: &[Record], field: &str) -> impl Iterator<Item = String> {
    let texts = sample
        .iter()
        .filter_map(move |record| Some(Cell::Text(&record.borrowed_text(field)?).inner_text().into_owned()));
    texts.filter(|text| !Cell::Text(text).is_absent())
}

pub(super) fn values(sample: &[Record], field: &str) -> Vec<String> {
    each_value(sample, field).collect()
}

/// How many of this many values need not look the part.
pub(super) fn allowed(values: usize) -> usize {
    (values as f64 * (1.0 - MOST)).round() as usize
}

pub(super) fn most(values: &[String], fits: impl Fn(&str) -> bool) -> bool {
    values.iter().filter(|value| !fits(value)).nth(allowed(values.len())).is_none()
        && values.iter().any(|value| fits(value))
}

pub(super) fn are_levels(values: &[String]) -> bool {
    most(values, |value| usual_level(value).is_some())
}

/// The field to take for a severity: both its name and its values suggest one.
pub(crate) fn severity_among<'f>(fields: impl Iterator<Item = &'f String>, sample: &[Record]) -> Option<&'f String> {
    let named = fields.filter_map(|field| Some((role_names::severity_likeness(field)?, field)));
    named.filter(|(_, field)| are_levels(&values(sample, field))).min_by_key(|(rank, _)| *rank).map(|(_, field)| field)
}

pub(super) fn unmapped(queue: &Queue) -> impl Iterator<Item = String> {
    let fields = queue.source.fields().into_iter().take(FIELDS_EXAMINED);
    fields.filter(|field| !queue.roles.values().any(|used| same_name(used, field)))
}

/// The fields without a role whose values read as real and benign, the likeliest first.
pub fn fields_like_truth(queue: &Queue, mapping: &Mapping) -> Result<Vec<String>> {
    let sample = queue.records(&Vec::from_iter(0..queue.len().min(SAMPLED_RECORDS)))?;
    let real = mapping.real.clone();
    let benign = mapping.benign.clone();
    // A preset's values speak of its own field only.
    let words = Words::new(&if mapping.preset.is_some() {
        Mapping::default()
    } else {
        Mapping { real, benign, ..Mapping::default() }
    })?;
    let truth = |value: &str| if value.len() < 40 { words.truth(Cell::Text(value)) } else { Reading::Unreadable };
    let is_label = |value: &str| matches!(truth(value), Reading::Value(Truth::Real | Truth::Benign));
    let is_flag = |value: &str| FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(value.trim_end_matches(".0")));
    let rank = |field: String| {
        let values = values(&sample, &field);
        let name = field.to_lowercase();
        let mut parts = name.split(|c: char| !c.is_alphanumeric());
        let is_named =
            parts.any(|part| TRUTH_NAMES.iter().any(|word| part == *word || word.len() > 4 && part.contains(word)));
        let has_words = values.iter().any(|value| is_label(value) && !is_flag(value));
        let fits = (has_words || is_named && values.iter().any(|value| is_label(value)))
            && most(&values, |value| truth(value).value().is_some());
        fits.then_some((!has_words, field))
    };
    let mut found: Vec<(bool, String)> = unmapped(queue).filter_map(rank).collect();
    found.sort_by_key(|(is_flags, _)| *is_flags);
    Ok(found.into_iter().map(|(_, field)| field).collect())
}
