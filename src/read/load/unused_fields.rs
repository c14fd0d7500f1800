//! Finds a field that has no role, and that looks like a role that would keep items open: a severity, a verdict or a
//! confidence.

use std::path::Path;

use cutline_core::mapping::Words;
use cutline_core::queue::{
    Cell, Doubt, Level, Queue, Reading, Record, Role, Table, Verdict, Warning, WarningKind, is_hidden, means_high,
    same_name, usual_level,
};
use eyre::Result;
use foldhash::HashSet;

use super::loader::Loader;
use super::lookalikes::{allowed, are_levels, each_value, first_records, most, severity_among, unmapped, values};
use crate::mapping::role_names;
use crate::source::SAMPLED_RECORDS;

/// How many fields may be read beyond the sample. Each such field costs a pass over the queue.
const FIELDS_READ_WHOLE: usize = 4;
/// A field with more distinct values is no scale.
const MOST_GRADES: usize = 16;
/// In bytes. A longer value is prose, and no grade.
const LONGEST_GRADE: usize = 29;
/// Parts of the names that triagers give to their confidence.
const CONFIDENCE_WORDS: [&str; 9] =
    ["conf", "confidence", "certainty", "prob", "proba", "probability", "likelihood", "sure", "sureness"];

/// Looks through a loaded queue's spare fields. Each method returns the warnings for one role.
pub struct UnusedFields<'a> {
    pub loader: &'a Loader,
    pub queue: &'a Queue,
}

impl UnusedFields<'_> {
    /// The fields that have no role, and that are neither a model's signal nor known only after triage.
    fn candidates(&self) -> impl Iterator<Item = String> {
        let Loader { reserved, mapping, .. } = self.loader;
        let unreserved = unmapped(self.queue).filter(|field| !reserved.iter().any(|signal| same_name(signal, field)));
        unreserved.filter(|field| !is_hidden(field, &mapping.withhold))
    }

    /// Whether a role is left to be found by name: no flag, preset or policy has spoken of it.
    fn is_open(&self, role: Role) -> bool {
        self.loader.guessed.contains(&role) && !self.loader.mapping.fields.contains_key(&role)
    }

    /// Points to what a floor might rest on, when the queue has no severity, its severity never varies, another field
    /// contradicts it, or most items lack it.
    pub fn severity(&self) -> Result<Vec<Warning>> {
        if self.loader.mapping.fields.contains_key(&Role::Severity) {
            return Ok(Vec::new());
        }
        if self.severity_tells_items_apart() {
            return Ok(self.contradicting_severity()?.into_iter().chain(self.fuller_severity()?).collect());
        }
        Ok(Vec::from_iter(self.severity_in_a_field()?.or_else(|| self.severity_in_folders())))
    }

    /// A severity without a usual name is a guess among the fields that look like one. The guess is in doubt when another
    /// of them calls an item high that the guessed one does not.
    fn contradicting_severity(&self) -> Result<Option<Warning>> {
        let own = self.queue.roles.get(&Role::Severity).filter(|_| self.is_open(Role::Severity));
        let Some(own) = own.filter(|own| role_names::role_named(own).is_none()) else { return Ok(None) };
        let sample = first_records(self.queue)?;
        let others = Vec::from_iter(self.named_like_a_severity().filter(|field| are_levels(&values(&sample, field))));
        if others.is_empty() {
            return Ok(None);
        }
        let found = self.queue.scan(&others, |first_row, table| Ok(self.first_to_contradict(first_row, table)))?;
        Ok(found.into_iter().flatten().min().map(|column| {
            let field = &others[column];
            let text = format!(
                "'{own}' was taken for the severity, but '{field}' looks like one too, and is high for some items that \
                 '{own}' puts lower. If it is the severity, use --map severity={field}; if not, use --map severity={own}."
            );
            WarningKind::UnusedField(Role::Severity).says(text).about(field)
        }))
    }

    fn named_like_a_severity(&self) -> impl Iterator<Item = String> {
        self.candidates().filter(|field| is_named_like_a_severity(field))
    }

    /// The first of a table's columns that is high for an item whose own severity is lower.
    fn first_to_contradict(&self, first_row: usize, table: &Table) -> Option<usize> {
        let scale = &self.queue.scale;
        let lower: Vec<Level> = scale.levels().filter(|(_, name)| !means_high(name)).map(|(level, _)| level).collect();
        table.columns.iter().position(|cells| {
            let mut rows = cells.iter().zip(first_row..);
            rows.any(|(cell, row)| lower.contains(&self.queue.level(row)) && means_high(&cell.inner_text()))
        })
    }

    /// The fuller field is only pointed to. To take it would close the items that the sparse field calls severe.
    fn fuller_severity(&self) -> Result<Option<Warning>> {
        let levels = self.queue.severity.as_deref().map_or(&[][..], Vec::as_slice);
        let levels = &levels[..levels.len().min(SAMPLED_RECORDS)];
        let lacking = levels.iter().filter(|&&level| level == Level::UNKNOWN).count();
        let Some(own) = self.queue.roles.get(&Role::Severity).filter(|_| 2 * lacking > levels.len()) else {
            return Ok(None);
        };
        let sample = first_records(self.queue)?;
        let named = self.named_like_a_severity();
        let filled: Vec<String> = named.filter(|field| 2 * each_value(&sample, field).count() > sample.len()).collect();
        Ok(severity_among(filled.iter(), &sample).map(|field| {
            WarningKind::Missing(Role::Severity).says(format!(
                "Most items have no severity in '{own}'. If '{field}' is the severity, use --map severity={field}."
            ))
        }))
    }

    fn severity_tells_items_apart(&self) -> bool {
        let levels = self.queue.severity.as_deref().map_or(&[][..], Vec::as_slice);
        let mut known = levels.iter().filter(|&&level| level != Level::UNKNOWN);
        known.next().is_some_and(|first| levels.len() < 2 || known.any(|level| level != first))
    }

    fn severity_in_a_field(&self) -> Result<Option<Warning>> {
        let sample = first_records(self.queue)?;
        let mut found = Vec::new();
        let mut read_whole = 0;
        for field in self.candidates() {
            let is_named = is_named_like_a_severity(&field) || self.may_be_cvss(&field);
            if !is_named && !starts_with_levels(&sample, &field) {
                continue;
            }
            let mut values = values(&sample, &field);
            let is_mostly_blank = !values.is_empty() && values.len() * 2 < sample.len();
            // A floor on such a field would leave most items unreadable, so its name alone is not enough.
            if is_mostly_blank && !are_levels(&values) {
                continue;
            }
            // A field that never varies in the sample may have its first high value later.
            if read_whole < FIELDS_READ_WHOLE && values.iter().all(|value| *value == values[0]) {
                values = grades(self.queue, &field)?;
                read_whole += 1;
            }
            if self.looks_like_a_severity(&field, &values) {
                found.push((!are_levels(&values), !is_named, field));
            }
        }
        let likeliest = found.into_iter().min_by_key(|(needs_levels, is_unnamed, _)| (*needs_levels, *is_unnamed));
        Ok(likeliest.map(|(needs_levels, _, field)| self.severity_warning(&field, needs_levels)))
    }

    /// Whether a field is named for a CVSS score, in a queue whose severity is still to be found.
    fn may_be_cvss(&self, field: &str) -> bool {
        self.queue.severity.is_none() && self.is_open(Role::Severity) && field.to_lowercase().contains("cvss")
    }

    fn looks_like_a_severity(&self, field: &str, values: &[String]) -> bool {
        let distinct = values.iter().collect::<HashSet<_>>().len();
        if distinct <= usize::from(self.queue.severity.is_some()) {
            return false;
        }
        if self.may_be_cvss(field) && most(values, &|value| is_number_up_to(10.0, value)) {
            return true;
        }
        // In a small pull any field has few values. Under a policy the field's name must leave no question, since the
        // export that the policy was chosen on would not have raised this doubt.
        let is_named = if self.is_open(Role::Severity) {
            is_named_like_a_severity(field)
        } else {
            role_names::role_named(field) == Some(Role::Severity)
        };
        if is_named {
            return distinct <= MOST_GRADES && values.iter().all(|value| value.len() <= LONGEST_GRADE)
                || are_levels(values);
        }
        let has_high_value = values.iter().any(|value| means_high(value));
        are_levels(values) && (has_high_value || distinct > 1 && self.queue.len() >= Doubt::LEAST_ITEMS)
    }

    fn severity_warning(&self, field: &str, needs_levels: bool) -> Warning {
        let own = self.queue.roles.get(&Role::Severity);
        let lack = match own {
            Some(own) => format!("The severity in '{own}' never varies, so the floor tells no items apart"),
            None => "The queue has no severity, so no floor applies".to_owned(),
        };
        let levels = if needs_levels { " and --levels" } else { "" };
        // A saved policy says that its floor is off, which a new severity alone would not change.
        let floor = if self.is_open(Role::Severity) { "" } else { " with a --floor" };
        WarningKind::UnusedField(Role::Severity)
            .says(format!(
                "{lack}. '{field}' looks like one; if it is, use --map severity={field}{levels}{floor}; if not, use \
             --map severity={}.",
                own.map_or("", String::as_str)
            ))
            .about(field)
    }

    /// Points to folders such as `high/` and `low/`.
    fn severity_in_folders(&self) -> Option<Warning> {
        let files = self.loader.source.files();
        if files.len() < 2 || self.queue.severity.is_some() {
            return None;
        }
        let folders = files.iter().filter_map(|(file, _)| Path::new(file).parent()).flatten();
        let folder = folders.filter_map(|folder| folder.to_str()).find(|folder| means_high(folder))?;
        Some(WarningKind::UnusedField(Role::Severity).says(format!(
            "The queue has no severity, so no floor applies. The folder '{folder}' looks like one; if it is, name such \
             folders as in severity={folder}; if not, use --map severity=."
        )))
    }

    /// Points to a field in which a triager asks for some items to be escalated. This is for a queue that a score
    /// decides alone.
    pub fn verdict(&self) -> Result<Option<Warning>> {
        if !self.is_open(Role::Verdict) {
            return Ok(None);
        }
        let sample = first_records(self.queue)?;
        let words = Words::new(&self.loader.mapping)?;
        let found = self.candidates().find(|field| are_verdicts(&values(&sample, field), &words));
        Ok(found.as_deref().map(verdict_warning))
    }

    /// Points to a verdict that has appeared since a policy was saved. A policy finds no role by name, so it would
    /// close what the triager asks to escalate.
    pub fn verdict_unknown_to_policy(&self) -> Result<Option<Warning>> {
        if self.loader.guessed.contains(&Role::Verdict) || self.loader.mapping.fields.contains_key(&Role::Verdict) {
            return Ok(None);
        }
        let sample = first_records(self.queue)?;
        let words = Words::new(&self.loader.mapping)?;
        // Under a model only the name counts, since the export that the policy was chosen on raised no other doubt.
        let has_own_score = self.queue.roles.contains_key(&Role::Score);
        let found = self.candidates().find(|field| {
            let values = values(&sample, field);
            let is_named = role_names::role_named(field) == Some(Role::Verdict);
            has_own_score && are_verdicts(&values, &words)
                || is_named && values.iter().any(|value| is_a_verdict(value, &words))
        });
        Ok(found.as_deref().map(verdict_warning))
    }

    /// Points to a field that may say how sure a verdict is. This is for a queue that its verdicts decide alone.
    pub fn confidence(&self) -> Result<Option<Warning>> {
        if !self.is_open(Role::Confidence) {
            return Ok(None);
        }
        let sample = first_records(self.queue)?;
        let found = self.candidates().find(|field| are_confidences(field, &values(&sample, field)));
        Ok(found.map(|field| {
            WarningKind::UnusedField(Role::Confidence).says(format!(
                "The queue has no confidence, so every verdict of close closes. '{field}' looks like one; if it is, use \
                 --map confidence={field}; if not, use --map confidence=."
            )).about(&field)
        }))
    }
}

fn verdict_warning(field: &str) -> Warning {
    WarningKind::UnusedField(Role::Verdict)
        .says(format!(
            "The queue has no verdict, so the score alone decides. '{field}' looks like one; if it is, use \
         --map verdict={field}; if not, use --map verdict=."
        ))
        .about(field)
}

/// An object, such as Suricata's `verdict`, is none.
fn is_a_verdict(value: &str, words: &Words) -> bool {
    !value.starts_with('{') && words.verdict(Cell::Text(value)).value().is_some()
}

fn is_named_like_a_severity(field: &str) -> bool {
    role_names::role_named(field) == Some(Role::Severity) || role_names::severity_likeness(field).is_some()
}

/// Whether one of a field's first values is a usual level. This rules out most fields after a few values.
fn starts_with_levels(sample: &[Record], field: &str) -> bool {
    each_value(sample, field).take(allowed(sample.len()) + 1).any(|value| usual_level(&value).is_some())
}

/// The distinct values of a field in the whole queue, up to one more than a scale may have.
fn grades(queue: &Queue, field: &str) -> Result<Vec<String>> {
    let tables = queue.scan(&[field.to_owned()], |_, table| Ok(grades_in(table)))?;
    Ok(first_distinct(tables.into_iter().flatten()))
}

fn grades_in(table: &Table) -> Vec<String> {
    let texts = table.columns[0].iter().filter(|cell| !cell.is_absent()).map(|cell| cell.inner_text());
    first_distinct(texts).into_iter().map(String::from).collect()
}

fn first_distinct<T: PartialEq>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for value in values {
        if distinct.len() <= MOST_GRADES && !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    distinct
}

/// Whether `values` read as a triager's orders. "Escalated" would be a ticket's status, so only "escalate" itself
/// counts.
fn are_verdicts(values: &[String], words: &Words) -> bool {
    values.iter().any(|value| same_name(value, "escalate"))
        && most(values, &|value| {
            same_name(value, "escalate") || words.verdict(Cell::Text(value)) == Reading::Value(Verdict::Close)
        })
}

/// A name and numbers that both suggest a confidence, or else a column of many different fractions.
fn are_confidences(field: &str, values: &[String]) -> bool {
    if is_named_like_a_confidence(field) {
        return most(values, &|value| is_number_up_to(100.0, value));
    }
    let fractions: HashSet<&String> = values.iter().filter(|value| value.contains(['.', ','])).collect();
    values.len() >= Doubt::LEAST_ITEMS && fractions.len() > 2 && most(values, &|value| is_number_up_to(1.0, value))
}

fn is_named_like_a_confidence(field: &str) -> bool {
    let name = field.to_lowercase();
    let mut parts = name.split(|c: char| !c.is_alphabetic());
    parts.any(|part| CONFIDENCE_WORDS.iter().any(|word| part == *word || word.len() > 5 && part.contains(word)))
}

fn is_number_up_to(top: f64, value: &str) -> bool {
    Cell::Text(value).number().value().is_some_and(|number| (0.0..=top).contains(&number))
}
