//! Tables that are one JSON object, as data frames and query APIs write them: by column, by index, or as
//! names beside rows. Each would otherwise pass for a queue of one item.

use cutline_core::mapping::Mapping;
use cutline_core::queue::Role;
use serde_json::{Map, Value};

use crate::formats::envelope;
use crate::mapping::role_names;

type Fields = Map<String, Value>;

/// `None` for an object that is no table.
pub(crate) fn records(object: &Fields, mapping: &Mapping) -> Option<Vec<Value>> {
    let judges = |name: &String| role_names::role_of(name, mapping).is_some_and(envelope::is_judged);
    let queried = || match object.get("tables")?.as_array()?.as_slice() {
        [only] => names_beside_rows(only.as_object()?),
        _ => None,
    };
    names_beside_rows(object)
        .or_else(queried)
        .or_else(|| by_column(object).filter(|_| object.keys().any(judges)))
        .or_else(|| by_index(object, mapping))
}

/// `{"columns": ["id", "severity"], "data": [["a", "low"]]}`. A row of another length stays a list, so it is flagged.
fn names_beside_rows(object: &Fields) -> Option<Vec<Value>> {
    let list = |keys: [&str; 2]| keys.iter().find_map(|key| object.get(*key)?.as_array());
    let name = |column: &Value| column.as_str().or(column["name"].as_str()).map(String::from);
    let names: Vec<String> = list(["columns", "fields"])?.iter().map(name).collect::<Option<_>>()?;
    let rows = list(["data", "rows"]).filter(|rows| !names.is_empty() && rows.first().is_none_or(Value::is_array))?;
    let record = |row: &Value| match row.as_array() {
        Some(cells) if cells.len() == names.len() => Value::Object(names.iter().cloned().zip(cells.clone()).collect()),
        _ => row.clone(),
    };
    Some(rows.iter().map(record).collect())
}

/// `{"id": {"0": "a"}, "severity": {"0": "low"}}`, or the same with lists.
fn by_column(object: &Fields) -> Option<Vec<Value>> {
    let first = object.values().next().filter(|_| object.len() > 1)?;
    let lines_up = |column: &Value| match (column, first) {
        (Value::Array(cells), Value::Array(first)) => cells.len() == first.len(),
        (Value::Object(cells), Value::Object(first)) => cells.keys().eq(first.keys()),
        _ => false,
    };
    if !object.values().all(lines_up) {
        return None;
    }
    let mut rows: Vec<Fields> = Vec::new();
    for (name, column) in object {
        let cells = column.as_array().into_iter().flatten().chain(column.as_object().into_iter().flat_map(Map::values));
        for (row, cell) in cells.enumerate() {
            rows.resize_with(rows.len().max(row + 1), Fields::new);
            rows[row].insert(name.clone(), cell.clone());
        }
    }
    let keys = first.as_object().into_iter().flat_map(Map::keys).map(Some).chain(std::iter::repeat(None));
    Some(rows.into_iter().zip(keys).map(|(row, key)| with_index(row, key)).collect())
}

/// `{"a": {"severity": "low"}, "b": {"severity": "high"}}`.
fn by_index(object: &Fields, mapping: &Mapping) -> Option<Vec<Value>> {
    let is_item =
        |row: &&Fields| row.keys().filter_map(|key| role_names::role_of(key, mapping)).any(envelope::is_judged);
    let record = |(key, row): (&String, &Value)| Some(with_index(row.as_object().filter(is_item)?.clone(), Some(key)));
    let first = object.values().next()?.as_object().filter(|_| object.len() > 1)?;
    let are_alike = object.values().all(|row| row.as_object().is_some_and(|row| row.keys().eq(first.keys())));
    if are_alike { object.iter().map(record).collect() } else { None }
}

/// A row's key is its id unless it has one of its own. A mere row number would name another item in the next export.
fn with_index(mut row: Fields, key: Option<&String>) -> Value {
    let has_id = row.keys().any(|name| role_names::role_named(name) == Some(Role::Id));
    if let Some(key) = key {
        row.entry(if has_id || key.parse::<u64>().is_ok() { "index" } else { "id" }).or_insert(key.as_str().into());
    }
    row.into()
}
