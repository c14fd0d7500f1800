//! Tells a JSON object that is a record from one that only holds records.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Role, WarningKind, counted};
use serde_json::{Map, Value};

use super::context::ReadContext;
use crate::mapping::role_names;

/// Keys that hold the records in the answers of common APIs.
const USUAL: [&str; 9] =
    ["value", "results", "findings", "alerts", "items", "records", "scores", "hits.hits", "detail.findings"];
/// Keys that hold the records in the answers of ticket systems. An object with an id or a title of its own is a record
/// that merely lists such things.
const OF_TICKETS: [&str; 4] = ["result", "issues", "tickets", "incidents"];
/// The roles that an item is judged or measured by.
const JUDGED: [Role; 5] = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score, Role::Truth];
/// Keys with which an API says that more pages follow.
const NEXT_PAGE: [&str; 5] = ["@odata.nextLink", "nextLink", "NextToken", "nextPageToken", "next_page"];

/// Every path under which records are looked for without `--records`.
pub(crate) fn known_paths() -> Vec<&'static str> {
    [&USUAL[..], &OF_TICKETS].concat()
}

/// Whether a role is one that an item is judged or measured by.
pub(crate) fn is_judged(role: Role) -> bool {
    JUDGED.contains(&role)
}

/// Whether an object is a record rather than an envelope. An incident with a severity is a record, even if the incident
/// lists its `alerts`.
pub(crate) fn is_record(fields: &Map<String, Value>, mapping: &Mapping) -> bool {
    let roles = own_roles(fields, mapping);
    if roles.iter().any(|&role| is_judged(role)) {
        return true;
    }
    let is_named = roles.contains(&Role::Id) || roles.contains(&Role::Title);
    let of_tickets: &[&str] = if is_named { &[] } else { &OF_TICKETS };
    !USUAL.iter().chain(of_tickets).any(|path| holds_records(fields, path, is_named))
}

/// The roles of an object's fields that hold one value each.
pub(crate) fn own_roles(fields: &Map<String, Value>, mapping: &Mapping) -> Vec<Role> {
    let plain = fields.iter().filter(|(_, value)| !value.is_array() && !value.is_object());
    plain.filter_map(|(key, _)| role_names::role_of(key, mapping)).collect()
}

/// Whether a list of records lies at `path`. `is_named` says that the object has an id or a title of its own.
fn holds_records(fields: &Map<String, Value>, path: &str, is_named: bool) -> bool {
    let mut keys = path.split('.');
    let first = keys.next().and_then(|key| entry(fields, key));
    let found = keys.fold(first, |value, key| entry(value?.as_object()?, key));
    let Some(entries) = found.and_then(Value::as_array) else { return false };
    // A named record with an empty list would vanish if it were taken for an envelope.
    entries.first().map_or(!is_named, Value::is_object)
}

/// The value under `key`, whatever the key's letter case.
fn entry<'v>(fields: &'v Map<String, Value>, key: &str) -> Option<&'v Value> {
    fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

/// Whether an envelope, of which `records` were read, says that there are more.
pub(crate) fn promises_more(envelope: &Value, records: u64) -> bool {
    let total = [&envelope["hits"]["total"]["value"], &envelope["hits"]["total"], &envelope["total"]]
        .into_iter()
        .find_map(Value::as_u64);
    let names_next_page = NEXT_PAGE.iter().any(|key| has_text(envelope, key));
    total.is_some_and(|total| total > records)
        || envelope["hits"]["total"]["relation"] == "gte"
        || names_next_page && envelope["end_of_stream"] != true
        || [&envelope["more"], &envelope["meta"]["has_more"]].contains(&&Value::Bool(true))
        || [&envelope["isLast"], &envelope["end_of_stream"]].contains(&&Value::Bool(false))
}

fn has_text(envelope: &Value, key: &str) -> bool {
    let text = envelope.as_object().and_then(|fields| entry(fields, key)?.as_str());
    text.is_some_and(|text| !text.is_empty())
}

/// The ways in which an answer says that its search went wrong or has not ended.
fn faults(envelope: &Value) -> Vec<String> {
    let flags = [
        ("timed_out", "its search timed out"),
        ("terminated_early", "its search was ended early"),
        ("is_partial", "it is partial"),
        ("incomplete_results", "it is partial"),
        ("preview", "it is the preview of a search that was still running"),
    ];
    let mut faults = Vec::new();
    for (key, fault) in flags {
        if envelope[key] == true {
            faults.push(fault.to_owned());
        }
    }
    if let Some(failed @ 1..) = envelope["_shards"]["failed"].as_u64() {
        faults.push(counted(failed, "shard") + " failed");
    }
    for message in error_messages(envelope).take(3) {
        let start: String = message.chars().take(200).collect();
        faults.push(format!("it says \"{start}\""));
    }
    faults
}

/// The warnings and errors that a search tool put in its answer.
fn error_messages(envelope: &Value) -> impl Iterator<Item = &str> {
    let messages = envelope["messages"].as_array().into_iter().flatten();
    let errors = messages.filter(|message| matches!(message["type"].as_str(), Some("WARN" | "ERROR" | "FATAL")));
    let texts = errors.map(|message| &message["text"]);
    texts.chain([&envelope["error"]["message"]]).filter_map(Value::as_str)
}

/// Says that items may be missing, if an answer says that its search went wrong.
pub(crate) fn warn_of_faults(name: &str, envelope: &Value, context: &ReadContext) {
    let faults = faults(envelope);
    if !faults.is_empty() {
        let text = format!("{name} may lack items, since {}; run the search again.", faults.join(", and "));
        context.warn(WarningKind::Incomplete, text);
    }
}
