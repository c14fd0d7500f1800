//! Reads the output of `score --json` as a queue again.
//!
//! Each line of that output has a `severity` and a `confidence`, also when the scored queue had no such field. Taken
//! for missing values, those nulls would keep every item open. A value that really was missing is flagged in its line.

use cutline_core::queue::{Record, Role};
use serde_json::Value;

const KEYS: [&str; 4] = ["breakdown", "flags", "decision", "why"];

/// Whether `sample` is saved scores of a queue that lacked `role`.
pub(crate) fn lacked(role: Role, sample: &[Record]) -> bool {
    let flag = match role {
        Role::Severity => "unreadable_severity",
        Role::Confidence => "unreadable_confidence",
        _ => return false,
    };
    !sample.is_empty() && sample.iter().all(|line| is_saved_score(line) && is_null(line, role) && !has_flag(line, flag))
}

fn is_saved_score(line: &Record) -> bool {
    KEYS.iter().all(|key| line.fields.contains_key(*key))
}

fn is_null(line: &Record, role: Role) -> bool {
    line.fields.get(role.name()).is_some_and(Value::is_null)
}

fn has_flag(line: &Record, flag: &str) -> bool {
    line.fields.get("flags").and_then(Value::as_array).is_some_and(|flags| flags.iter().any(|own| own == flag))
}
