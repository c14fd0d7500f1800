//! Where a JSON document keeps its records.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::Role;
use serde_json::{Map, Value};

use super::json_cursor::Cursor;
use super::scanners::{self, Scanner};
use super::{json_record, json_table};
use crate::formats::context::ReadContext;
use crate::formats::envelope;

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Objects are records.
    Records,
    /// Objects may hold the records under a usual key, or be tables.
    Envelopes,
    /// The records are where `--records` says.
    AtPath,
    Sarif,
    /// The reports of a scanner.
    Report(&'static Scanner),
}

impl Shape {
    /// Judges a document by its first value. An object too long for `head` is taken for an envelope.
    pub(crate) fn of(head: &str, context: &ReadContext) -> Shape {
        let mapping = &context.options.mapping;
        if mapping.records.is_some() {
            return Shape::AtPath;
        }
        if let Some(scanner) = scanner_of(head, mapping) {
            return Shape::Report(scanner);
        }
        let mut cursor = Cursor::new(Arc::default(), Box::new(head.as_bytes()));
        let first = cursor.value().ok().and_then(|()| json_record::parse(cursor.since(0).ok()?).ok());
        match first {
            _ if !head.starts_with('{') => Shape::Records,
            Some(fields) if is_sarif(&fields) => Shape::Sarif,
            Some(fields) if json_table::records(&fields, mapping).is_some() => Shape::Envelopes,
            Some(fields) if envelope::is_record(&fields, mapping) => Shape::Records,
            None if starts_sarif(head) => Shape::Sarif,
            _ => Shape::Envelopes,
        }
    }
}

/// An object with an id or a severity of its own is an item, even if it lists findings as some scanner does.
fn scanner_of(head: &str, mapping: &Mapping) -> Option<&'static Scanner> {
    let start = json_record::parse_start(head)?;
    let report = start.get(0).unwrap_or(&start);
    let scanner = scanners::recognise(report)?;
    let roles = envelope::own_roles(report.as_object()?, mapping);
    (!roles.into_iter().any(|role| role == Role::Id || envelope::is_judged(role))).then_some(scanner)
}

fn is_sarif(fields: &Map<String, Value>) -> bool {
    let Some(runs) = fields.get("runs").and_then(Value::as_array) else { return false };
    mentions(fields, "version", "2.1")
        || mentions(fields, "$schema", "sarif")
        || runs.iter().any(|run| run["tool"]["driver"].is_object())
}

fn mentions(fields: &Map<String, Value>, key: &str, part: &str) -> bool {
    fields.get(key).and_then(Value::as_str).is_some_and(|text| text.contains(part))
}

/// Recognises a SARIF log that is too long for `head` to hold whole.
fn starts_sarif(head: &str) -> bool {
    let start = &head[..head.floor_char_boundary(2000)];
    start.contains("\"runs\"")
        && ["sarif", "\"2.1.0\"", "\"driver\"", "\"ruleId\""].iter().any(|sign| head.contains(sign))
}
