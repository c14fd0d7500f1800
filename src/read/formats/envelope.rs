//! Tells a JSON object that is a record from one that only holds records.

use serde_json::{Map, Value};

use crate::queue::Role;
use crate::read::mapping::{Mapping, role_names};

/// Keys that hold the records in the answers of common APIs.
pub const KNOWN: [&str; 8] = ["value", "results", "findings", "alerts", "items", "records", "scores", "hits.hits"];
const JUDGED: [Role; 5] = [Role::Severity, Role::Verdict, Role::Confidence, Role::Score, Role::Truth];
/// Keys with which an API says that more pages follow.
const NEXT_PAGE: [&str; 3] = ["@odata.nextLink", "nextLink", "NextToken"];

/// Whether a role is one that an item is judged or measured by.
pub fn is_judged(role: Role) -> bool {
    JUDGED.contains(&role)
}

/// An incident with a severity is a record, even if it lists its `alerts`.
pub fn is_record(fields: &Map<String, Value>, mapping: &Mapping) -> bool {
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
    judged || !KNOWN.iter().any(holds_records)
}

fn entry<'v>(fields: &'v Map<String, Value>, key: &str) -> Option<&'v Value> {
    fields.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).map(|(_, value)| value)
}

/// Whether an envelope, of which `records` were read, says that there are more.
pub fn promises_more(fields: &Map<String, Value>, records: u64) -> bool {
    let total = fields.get("hits").and_then(|hits| hits["total"]["value"].as_u64().or(hits["total"].as_u64()));
    total.is_some_and(|total| total > records)
        || NEXT_PAGE.iter().any(|key| entry(fields, key).and_then(Value::as_str).is_some_and(|next| !next.is_empty()))
}

/// The path of the longest list of objects.
pub fn likeliest_path(fields: &Map<String, Value>) -> Option<(String, usize)> {
    let lists = fields.iter().filter_map(|(key, value)| match value {
        Value::Array(entries) if entries.first().is_some_and(Value::is_object) => Some((key.clone(), entries.len())),
        Value::Object(inner) => likeliest_path(inner).map(|(path, len)| (format!("{key}.{path}"), len)),
        _ => None,
    });
    lists.max_by_key(|(_, len)| *len)
}
