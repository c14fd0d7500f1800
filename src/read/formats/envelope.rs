//! Tells a JSON object that is a record from one that only holds records.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Role, counted};
use serde_json::{Map, Value};

use crate::mapping::role_names;

/// Keys that hold the records in the answers of common APIs.
const USUAL: [&str; 9] =
    ["value", "results", "findings", "alerts", "items", "records", "scores", "hits.hits", "detail.findings"];
/// The same for ticket systems. An object with an id or a title of its own only lists these.
const OF_TICKETS: [&str; 4] = ["result", "issues", "tickets", "incidents"];
const JUDGED: [Role; 5] = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score, Role::Truth];
/// Keys with which an API says that more pages follow.
const NEXT_PAGE: [&str; 5] = ["@odata.nextLink", "nextLink", "NextToken", "nextPageToken", "next_page"];

pub(crate) fn known_paths() -> Vec<&'static str> {
    [&USUAL[..], &OF_TICKETS].concat()
}

/// Whether a role is one that an item is judged or measured by.
pub(crate) fn is_judged(role: Role) -> bool {
    JUDGED.contains(&role)
}

/// An incident with a severity is a record, even if it lists its `alerts`.
pub(crate) fn is_record(fields: &Map<String, Value>, mapping: &Mapping) -> bool {
    let plain = fields.iter().filter(|(_, value)| !value.is_array() && !value.is_object());
    let roles: Vec<Role> = plain.filter_map(|(key, _)| role_names::role_of(key, mapping)).collect();
    let judged = roles.iter().any(|&role| is_judged(role));
    // With an empty list, a record would vanish if it were taken for an envelope.
    let named = roles.contains(&Role::Id) || roles.contains(&Role::Title);
    let holds_records = |path: &&str| {
        let mut keys = path.split('.');
        let first = keys.next().and_then(|key| entry(fields, key));
        let found = keys.fold(first, |value, key| entry(value?.as_object()?, key));
        found.and_then(Value::as_array).is_some_and(|entries| entries.first().map_or(!named, Value::is_object))
    };
    judged || !USUAL.iter().chain(OF_TICKETS.iter().filter(|_| !named)).any(holds_records)
}

fn entry<'v>(fields: &'v Map<String, Value>, key: &str) -> Option<&'v Value> {
    fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

/// Whether an envelope, of which `records` were read, says that there are more.
pub(crate) fn promises_more(envelope: &Value, records: u64) -> bool {
    let total = [&envelope["hits"]["total"]["value"], &envelope["hits"]["total"], &envelope["total"]]
        .into_iter()
        .find_map(Value::as_u64);
    let names_next = |key: &&str| {
        envelope.as_object().and_then(|fields| entry(fields, key)?.as_str()).is_some_and(|next| !next.is_empty())
    };
    total.is_some_and(|total| total > records)
        || envelope["hits"]["total"]["relation"] == "gte"
        || NEXT_PAGE.iter().any(names_next) && envelope["end_of_stream"] != true
        || [&envelope["more"], &envelope["meta"]["has_more"]].contains(&&Value::Bool(true))
        || [&envelope["isLast"], &envelope["end_of_stream"]].contains(&&Value::Bool(false))
}

/// The ways in which an answer says that its search went wrong or has not ended.
pub(crate) fn faults(envelope: &Value) -> Vec<String> {
    let flags = [
        ("timed_out", "its search timed out"),
        ("terminated_early", "its search was ended early"),
        ("is_partial", "it is partial"),
        ("incomplete_results", "it is partial"),
        ("preview", "it is the preview of a search that was still running"),
    ];
    let flagged = flags.into_iter().filter(|(key, _)| envelope[key] == true).map(|(_, fault)| fault.to_owned());
    let shards = envelope["_shards"]["failed"]
        .as_u64()
        .filter(|&failed| failed > 0)
        .map(|failed| counted(failed, "shard") + " failed");
    let messages = envelope["messages"].as_array().into_iter().flatten();
    let errors = messages.filter(|message| matches!(message["type"].as_str(), Some("WARN" | "ERROR" | "FATAL")));
    let errors =
        errors.map(|message| &message["text"]).chain([&envelope["error"]["message"]]).filter_map(Value::as_str);
    let errors = errors.take(3).map(|text| format!("it says \"{}\"", text.chars().take(200).collect::<String>()));
    flagged.chain(shards).chain(errors).collect()
}

/// The path of the longest list of objects.
pub(crate) fn likeliest_path(fields: &Map<String, Value>) -> Option<(String, usize)> {
    let lists = fields.iter().filter_map(|(key, value)| match value {
        Value::Array(entries) if entries.first().is_some_and(Value::is_object) => Some((key.clone(), entries.len())),
        Value::Object(inner) => likeliest_path(inner).map(|(path, len)| (format!("{key}.{path}"), len)),
        _ => None,
    });
    lists.max_by_key(|(_, len)| *len)
}
