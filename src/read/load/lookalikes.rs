//! Fields whose values look like a role that the queue lacks. The first records decide.

use std::path::Path;

use eyre::Result;
use foldhash::HashSet;

use crate::queue::{
    Cell, Level, Queue, Reading, Record, Role, Table, Truth, Warning, WarningKind, means_high, same_name, usual_level,
};
use crate::read::mapping::{Mapping, Words, role_names};
use crate::read::source::{SAMPLED_RECORDS, Source};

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
/// Each costs a pass over the queue.
const FIELDS_READ_WHOLE: usize = 4;
/// A field with more distinct values is no scale.
const MOST_GRADES: usize = 16;

fn each_value(sample: &[Record], field: &str) -> impl Iterator<Item = String> {
    let texts = sample
        .iter()
        .filter_map(move |record| Some(Cell::Text(&record.borrowed_text(field)?).inner_text().into_owned()));
    texts.filter(|text| !Cell::Text(text).is_absent())
}

fn values(sample: &[Record], field: &str) -> Vec<String> {
    each_value(sample, field).collect()
}

/// How many of this many values need not look the part.
fn allowed(values: usize) -> usize {
    (values as f64 * (1.0 - MOST)).round() as usize
}

fn most(values: &[String], fits: impl Fn(&str) -> bool) -> bool {
    values.iter().filter(|value| !fits(value)).nth(allowed(values.len())).is_none()
        && values.iter().any(|value| fits(value))
}

fn are_levels(values: &[String]) -> bool {
    most(values, |value| usual_level(value).is_some())
}

/// The field to take for a severity: both its name and its values suggest one.
pub fn severity_among<'f>(fields: impl Iterator<Item = &'f String>, sample: &[Record]) -> Option<&'f String> {
    let named = fields.filter_map(|field| Some((role_names::severity_likeness(field)?, field)));
    named.filter(|(_, field)| are_levels(&values(sample, field))).min_by_key(|(rank, _)| *rank).map(|(_, field)| field)
}

fn unmapped(queue: &Queue) -> impl Iterator<Item = String> {
    let fields = queue.source.fields().into_iter().take(FIELDS_EXAMINED);
    fields.filter(|field| !queue.roles.values().any(|used| same_name(used, field)))
}

fn is_named_like_a_severity(field: &str) -> bool {
    role_names::role_named(field) == Some(Role::Severity) || role_names::severity_likeness(field).is_some()
}

/// The distinct values of a field in the whole queue, up to one more than a scale may have.
fn grades(queue: &Queue, field: &str) -> Result<Vec<String>> {
    fn first_distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
        let mut distinct = Vec::new();
        for value in values {
            if distinct.len() <= MOST_GRADES && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        distinct
    }
    let of = |_, table: &Table| {
        let texts = table.columns[0].iter().filter(|cell| !cell.is_absent()).map(|cell| cell.inner_text());
        Ok(Vec::from_iter(first_distinct(texts).into_iter().map(String::from)))
    };
    Ok(first_distinct(queue.scan(&[field.to_owned()], of)?.into_iter().flatten()))
}

/// Points to a field that the floor might rest on, when the queue has no severity or one that never varies.
/// One that is named like a severity is read to its end, since its first high value may come late.
pub fn unused_severity(queue: &Queue, sample: &[Record], reserved: &[String]) -> Result<Option<Warning>> {
    let levels = queue.severity.as_deref().map_or(&[][..], Vec::as_slice);
    let mut known = levels.iter().filter(|&&level| level != Level::UNKNOWN);
    if known.next().is_some_and(|first| levels.len() < 2 || known.any(|level| level != first)) {
        return Ok(None);
    }
    let (own, mut candidates, mut read_whole) = (queue.roles.get(&Role::Severity), Vec::new(), 0);
    for field in unmapped(queue).filter(|field| !reserved.iter().any(|signal| same_name(signal, field))) {
        let is_named = is_named_like_a_severity(&field);
        if !is_named
            && !each_value(sample, &field).take(allowed(sample.len()) + 1).any(|value| usual_level(&value).is_some())
        {
            continue;
        }
        let is_word = |record: &Record| {
            record.fields.get(&field).and_then(|value| value.as_str()).is_none_or(|text| text.len() < 30)
        };
        let mut values = if sample.first().is_some_and(is_word) { values(sample, &field) } else { Vec::new() };
        if is_named && read_whole < FIELDS_READ_WHOLE && values.iter().all(|value| *value == values[0]) {
            (values, read_whole) = (grades(queue, &field)?, read_whole + 1);
        }
        let distinct = values.iter().collect::<HashSet<_>>().len();
        let is_graded = is_named && distinct <= MOST_GRADES && values.iter().all(|value| value.len() < 30);
        if distinct > usize::from(own.is_some()) && (is_graded || are_levels(&values)) {
            candidates.push((!are_levels(&values), !is_named, field));
        }
    }
    let Some((is_unknown, _, field)) = candidates.into_iter().min_by_key(|(unknown, unnamed, _)| (*unknown, *unnamed))
    else {
        return Ok(None);
    };
    let lack = match own {
        Some(own) => format!("The severity in '{own}' never varies, so the floor tells no items apart"),
        None => "The queue has no severity, so no floor applies".to_owned(),
    };
    let order = if is_unknown { " and --levels" } else { "" };
    let text = format!("{lack}. '{field}' looks like one; if it is, use --map severity={field}{order}.");
    Ok(Some(WarningKind::UnusedField(Role::Severity).says(text)))
}

/// Points to folders such as `high/` and `low/`, when the queue has no severity.
pub fn severity_in_folders(queue: &Queue, source: &Source) -> Option<Warning> {
    let files = Some(source.files()).filter(|files| files.len() > 1 && queue.severity.is_none())?;
    let folders = files.iter().filter_map(|(file, _)| Path::new(file).parent()).flatten();
    let folder = folders.filter_map(|folder| folder.to_str()).find(|folder| means_high(folder))?;
    Some(WarningKind::UnusedField(Role::Severity).says(format!(
        "The queue has no severity, so no floor applies. The folder '{folder}' looks like one; if it is, name such \
         folders as in severity={folder}."
    )))
}

/// The fields without a role whose values read as real and benign, the likeliest first.
pub fn fields_like_truth(queue: &Queue, mapping: &Mapping) -> Result<Vec<String>> {
    let sample = queue.records(&Vec::from_iter(0..queue.len().min(SAMPLED_RECORDS)))?;
    let (real, benign) = (mapping.real.clone(), mapping.benign.clone());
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
