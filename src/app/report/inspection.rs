//! How a queue is read and what is wrong with it, as text and as JSON.

use cutline_core::queue::{Queue, Record, Role};
use cutline_engine::explain::format::{count, counted, shortened};
use cutline_engine::explain::grounds::why_guessed;
use cutline_engine::explain::reports;
use serde_json::{Value, json};

use super::text::{cells, paragraph, table};
use crate::inspection::Inspection;

/// Distinct values that are shown for each field.
const EXAMPLES: usize = 3;
const EXAMPLE_CHARS: usize = 32;
/// Fields without a role that the table lists.
const OTHER_FIELDS_SHOWN: usize = 60;

pub fn as_json(inspection: &Inspection) -> Value {
    let Inspection { queue, mapping, model, questions, warnings, .. } = inspection;
    let source = inspection.source();
    let files = source.files().into_iter().map(|(name, ids)| json!({"name": name, "rows": ids.len()}));
    let problems = questions.iter().chain(warnings.iter().map(|warning| &warning.text));
    json!({
        "format": source.formats().join(", "),
        "preset": mapping.preset,
        "model": model,
        "files": files.collect::<Value>(),
        "items": inspection.items(),
        "unreadable": inspection.unreadable(),
        "severity": Value::from_iter(inspection.by_level()),
        "truth": Value::from_iter(inspection.by_truth()),
        "roles": roles(queue),
        "group_origin": queue.group.as_ref().map(|_| queue.group_origin),
        "bursts": inspection.burst_fields(),
        "fields": inspection.fields(),
        "mapping": mapping,
        "unsettled": questions,
        "warnings": problems.collect::<Vec<_>>(),
    })
}

/// The field of each role, and a list of fields for the entities.
fn roles(queue: &Queue) -> Value {
    let mut roles = json!(queue.roles);
    let entities = &queue.outline.entities;
    if !entities.is_empty() {
        roles["entity"] = entities.iter().map(|entity| entity.field.as_str()).collect();
    }
    roles
}

pub fn as_text(inspection: &Inspection) -> String {
    let source = inspection.source();
    let files = counted(source.files().len() as u64, "file");
    let facts = [
        ("Format", format!("{}, {files}", source.formats().join(", "))),
        ("Preset", inspection.mapping.preset.clone().unwrap_or_else(|| "none".to_owned())),
        ("Model", inspection.model.clone().unwrap_or_default()),
        ("Items", format!("{}, of which {} unreadable", count(inspection.items()), count(inspection.unreadable()))),
        ("Severity", listed(&inspection.by_level())),
        ("Truth", listed(&inspection.by_truth())),
        ("Group", guessed_group(inspection).unwrap_or_default()),
        ("Bursts", bursts(inspection).unwrap_or_default()),
    ];
    let mut report = String::new();
    for (heading, fact) in facts {
        if !fact.is_empty() {
            report += &paragraph(heading, &fact);
        }
    }
    report += &format!("\n{}\n", field_table(inspection));
    for question in &inspection.questions {
        report += &paragraph("To settle", question);
    }
    for warning in &inspection.warnings {
        report += &paragraph("Warning", &warning.text);
    }
    if inspection.questions.is_empty() && inspection.warnings.is_empty() {
        report += "No problems found.\n";
    }
    report
}

/// Such as `3 real, 40 benign`.
fn listed(counts: &[(&str, u64)]) -> String {
    let parts: Vec<String> = counts.iter().map(|(name, items)| format!("{} {name}", count(*items))).collect();
    parts.join(", ")
}

/// `None` for a declared group, which the table of fields shows.
fn guessed_group(inspection: &Inspection) -> Option<String> {
    let field = inspection.queue.roles.get(&Role::Group)?;
    let why = why_guessed(inspection.queue.group_origin)?;
    Some(format!("'{field}' tells the incidents apart, {why}. --map group=FIELD names another, and --map group= none."))
}

fn bursts(inspection: &Inspection) -> Option<String> {
    let fields = inspection.burst_fields();
    (!fields.is_empty()).then(|| reports::bursts_in(&fields))
}

/// The fields that have a role and then the other fields, each with a few of its values.
fn field_table(inspection: &Inspection) -> String {
    let queue = &inspection.queue;
    let first_rows: Vec<usize> = (0..queue.len().min(inspection.source().sample().len())).collect();
    let records = queue.records(&first_rows).unwrap_or_default();
    let mut others = inspection.fields();
    others.retain(|field| !queue.roles.values().any(|used| used == field));

    let mut rows = vec![cells(&["role", "field", "values"])];
    for (role, field) in queue.roles.iter() {
        rows.push(cells(&[role.name(), field, &examples(&records, field)]));
    }
    for entity in &queue.outline.entities {
        rows.push(cells(&["entity", &entity.field, &examples(&records, &entity.field)]));
        others.retain(|field| *field != entity.field);
    }
    for field in others.iter().take(OTHER_FIELDS_SHOWN) {
        rows.push(cells(&["", field, &examples(&records, field)]));
    }
    if others.len() > OTHER_FIELDS_SHOWN {
        rows.push(cells(&["", &format!("and {} more, which --json lists", others.len() - OTHER_FIELDS_SHOWN)]));
    }
    table("<<<", &rows)
}

fn examples(records: &[Record], field: &str) -> String {
    let mut seen = foldhash::HashSet::default();
    let distinct = records.iter().filter_map(|record| record.text(field)).filter(|value| seen.insert(value.clone()));
    let examples: Vec<String> = distinct.take(EXAMPLES).map(|value| shortened(&value, EXAMPLE_CHARS)).collect();
    examples.join(" · ")
}
