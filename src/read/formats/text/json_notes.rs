//! The lines in which a search tool speaks of its search, among the lines of its results.
//!
//! Splunk ends a stream with such a line when it has messages, or no result. The line is no item, but may say that items
//! are missing.

use serde_json::{Map, Value};

use super::json_record;
use crate::formats::context::ReadContext;
use crate::formats::envelope;

/// A note has no other keys than these.
const KEYS: [&str; 8] =
    ["preview", "messages", "lastrow", "offset", "init_offset", "post_process_count", "fields", "highlighted"];

/// Whether a line is a note. Any warning or error that the line carries is passed on to the user, even beside a result.
#[inline]
pub(super) fn takes(line: &str, name: &str, context: &ReadContext) -> bool {
    // This runs for every line, and a note shows by the start of its first key.
    let may_be_note =
        matches!(line.as_bytes().get(1..6), Some(b"\"prev" | b"\"mess" | b"\"last" | b"\"init" | [b' ', ..]));
    may_be_note && takes_slowly(line, name, context)
}

#[inline(never)]
fn takes_slowly(line: &str, name: &str, context: &ReadContext) -> bool {
    let first_key = line.split('"').nth(1).unwrap_or_default();
    if !KEYS.contains(&first_key) {
        return false;
    }
    let is_worth_parsing = if line.contains("\"result\"") {
        line.contains("\"messages\"")
    } else {
        ["\"preview\"", "\"lastrow\"", "\"messages\""].iter().any(|key| line.contains(key))
    };
    let Some(mut fields) = is_worth_parsing.then(|| json_record::parse(line).ok()).flatten() else { return false };
    let is_note = is_note(&fields);
    if is_note || fields.contains_key("result") {
        // A preview's rows are sent again, so only the messages matter.
        fields.retain(|key, _| key == "messages");
        envelope::warn_of_faults(name, &fields.into(), context);
    }
    is_note
}

fn is_note(fields: &Map<String, Value>) -> bool {
    let has_only_known_keys = fields.keys().all(|key| KEYS.contains(&key.as_str()));
    let has_flag = ["preview", "lastrow"].iter().any(|key| fields.get(*key).is_some_and(Value::is_boolean));
    has_only_known_keys && (has_flag || fields.get("messages").is_some_and(|messages| is_message(&messages[0])))
}

fn is_message(message: &Value) -> bool {
    matches!(message["type"].as_str(), Some("DEBUG" | "INFO" | "WARN" | "ERROR" | "FATAL"))
        && message["text"].is_string()
}
