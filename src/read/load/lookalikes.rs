//! Fields whose values look like a role that the queue lacks. The first records decide.

use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::{Cell, Queue, Reading, Record, Truth, Verdict, same_name, usual_level};
use eyre::Result;

use super::answers;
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
const ANSWERS_EXAMINED: usize = 40;
const FIELDS_EXAMINED: usize = 2000;

/// The values of `field` in `sample`, without the blanks.
pub(super) fn each_value(sample: &[Record], field: &str) -> impl Iterator<Item = String> {
    let texts = sample
        .iter()
        .filter_map(move |record| Some(Cell::Text(&record.borrowed_text(field)?).inner_text().into_owned()));
    texts.filter(|text| !Cell::Text(text).is_absent())
}

pub(super) fn values(sample: &[Record], field: &str) -> Vec<String> {
    each_value(sample, field).collect()
}

/// How many of so many `values` may fail to look the part.
pub(super) fn allowed(values: usize) -> usize {
    (values as f64 * (1.0 - MOST)).round() as usize
}

/// Whether nearly all `values` fit, and at least one does.
pub(super) fn most(values: &[String], fits: &dyn Fn(&str) -> bool) -> bool {
    values.iter().filter(|value| !fits(value)).nth(allowed(values.len())).is_none()
        && values.iter().any(|value| fits(value))
}

pub(super) fn are_levels(values: &[String]) -> bool {
    most(values, &|value| usual_level(value).is_some())
}

/// The field to take for a severity: both the field's name and its values must suggest a severity.
pub(crate) fn severity_among<'f>(fields: impl Iterator<Item = &'f String>, sample: &[Record]) -> Option<&'f String> {
    let named = fields.filter_map(|field| Some((role_names::severity_likeness(field)?, field)));
    named.filter(|(_, field)| are_levels(&values(sample, field))).min_by_key(|(rank, _)| *rank).map(|(_, field)| field)
}

/// Whether either a field's name or its values suggest a severity.
pub(super) fn may_be_a_severity(field: &str, sample: &[Record]) -> bool {
    let values = values(sample, field);
    !values.is_empty() && (role_names::severity_likeness(field).is_some() || are_levels(&values))
}

/// The queue's fields that have no role.
pub(super) fn unmapped(queue: &Queue) -> impl Iterator<Item = String> {
    let fields = queue.source.fields().into_iter().take(FIELDS_EXAMINED);
    fields.filter(|field| !queue.roles.values().any(|used| same_name(used, field)))
}

/// The fields without a role whose values read as real and benign, the likeliest first. A triager's answers are left out.
pub fn fields_like_truth(queue: &Queue, mapping: &Mapping) -> Result<Vec<String>> {
    let mut fields = fields_of_outcomes(queue, mapping)?;
    fields.retain(|field| !answers::is_an_answer(queue, field));
    Ok(fields)
}

/// The field without a role that seems to hold a triager's answers, and the flags that would make it the verdict.
pub fn flags_for_answers(queue: &Queue, mapping: &Mapping) -> Result<Option<(String, String)>> {
    let sample = first_records(queue)?;
    let words = Words::new(mapping)?;
    let mut fields: Vec<String> = unmapped(queue).filter(|field| are_answers(&sample, field, &words)).collect();
    fields.retain(|field| answers::is_an_answer(queue, field));
    let with_confidence = fields.iter().find(|field| answers::confidence_beside(queue, field).is_some());
    let Some(field) = with_confidence.or(fields.first()).cloned() else { return Ok(None) };
    let mut flags = format!("--map verdict={field}");
    if let Some(confidence) = answers::confidence_beside(queue, &field).filter(|_| queue.confidence.is_none()) {
        flags += &format!(" --map confidence={confidence}");
    }
    Ok(Some((field, flags)))
}

/// Whether one of a field's first values means close.
fn are_answers(sample: &[Record], field: &str, words: &Words) -> bool {
    let mut short = each_value(sample, field).take(ANSWERS_EXAMINED).filter(|value| value.len() < 40);
    short.any(|value| words.verdict(Cell::Text(&value)) == Reading::Value(Verdict::Close))
}

/// The fields without a role whose values read as real and benign, whoever said so.
fn fields_of_outcomes(queue: &Queue, mapping: &Mapping) -> Result<Vec<String>> {
    let sample = first_records(queue)?;
    // A preset's truth values speak only of the preset's own field.
    let mut declared = Mapping::default();
    if mapping.preset.is_none() {
        declared.real = mapping.real.clone();
        declared.benign = mapping.benign.clone();
    }
    let words = Words::new(&declared)?;
    let mut with_words = Vec::new();
    let mut with_flags = Vec::new();
    for field in unmapped(queue) {
        let values = values(&sample, &field);
        if !most(&values, &|value| as_truth(value, &words).value().is_some()) {
            continue;
        }
        if values.iter().any(|value| is_label(value, &words) && !is_flag(value)) {
            with_words.push(field);
        } else if is_named_like_a_truth(&field) && values.iter().any(|value| is_label(value, &words)) {
            with_flags.push(field);
        }
    }
    with_words.extend(with_flags);
    Ok(with_words)
}

/// The records of the queue's first items, by which a field is judged.
pub(super) fn first_records(queue: &Queue) -> Result<Vec<Record>> {
    queue.records(&Vec::from_iter(0..queue.len().min(SAMPLED_RECORDS)))
}

/// A long value is prose, and is not worth looking up.
fn as_truth(value: &str, words: &Words) -> Reading<Truth> {
    if value.len() < 40 { words.truth(Cell::Text(value)) } else { Reading::Unreadable }
}

fn is_label(value: &str, words: &Words) -> bool {
    matches!(as_truth(value, words), Reading::Value(Truth::Real | Truth::Benign))
}

fn is_flag(value: &str) -> bool {
    FLAGS.iter().any(|flag| flag.eq_ignore_ascii_case(value.trim_end_matches(".0")))
}

fn is_named_like_a_truth(field: &str) -> bool {
    let name = field.to_lowercase();
    let mut parts = name.split(|c: char| !c.is_alphanumeric());
    parts.any(|part| TRUTH_NAMES.iter().any(|word| part == *word || word.len() > 4 && part.contains(word)))
}
