//! Where a JSON document keeps its records.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::json_cursor::Cursor;
use super::{json_record, json_table};
use crate::formats::context::ReadContext;
use crate::formats::envelope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Objects are records.
    Records,
    /// Objects may hold the records under a usual key, or be tables.
    Envelopes,
    /// The records are where `--records` says.
    AtPath,
    Sarif,
}

impl Shape {
    /// Judges a document by its first value. An object too long for `head` is taken for an envelope.
    pub(crate) fn of(head: &str, context: &ReadContext) -> Shape {
        let mapping = &context.options.mapping;
        if mapping.records.is_some() {
            return Shape::AtPath;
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
