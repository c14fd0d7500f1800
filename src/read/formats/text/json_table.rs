//! Tables that are one JSON object, as data frames and query APIs write them: by column, by index, or as
//! names beside rows. Such a table would otherwise pass for a queue of one item.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Role, same_name};
use serde_json::{Map, Value};

use crate::formats::{collections, envelope};
use crate::mapping::role_names;

type Fields = Map<String, Value>;

/// The rows of a table as records. `None` for an object that is no table.
pub(crate) fn records(object: &Fields, mapping: &Mapping) -> Option<Vec<Value>> {
    names_beside_rows(object)
        .or_else(|| only_table(object))
        .or_else(|| by_column(object).filter(|_| names_a_judged_role(object, mapping)))
        .or_else(|| by_index(object, mapping))
}

fn names_a_judged_role(object: &Fields, mapping: &Mapping) -> bool {
    object.keys().filter_map(|key| role_names::role_of(key, mapping)).any(envelope::is_judged)
}

/// `{"tables": [{"columns": ["id"], "rows": [["a"]]}]}`, as a query API answers.
fn only_table(object: &Fields) -> Option<Vec<Value>> {
    match object.get("tables")?.as_array()?.as_slice() {
        [only] => names_beside_rows(only.as_object()?),
        _ => None,
    }
}

/// `{"columns": ["id", "severity"], "data": [["a", "low"]]}`. A row of another length stays a list, so it is flagged.
fn names_beside_rows(object: &Fields) -> Option<Vec<Value>> {
    let names: Vec<String> =
        list_under(object, ["columns", "fields"])?.iter().map(column_name).collect::<Option<_>>()?;
    let rows = list_under(object, ["data", "rows"])?;
    if names.is_empty() || !rows.first().is_none_or(Value::is_array) {
        return None;
    }
    Some(rows.iter().map(|row| named_row(&names, row)).collect())
}

fn list_under<'o>(object: &'o Fields, keys: [&str; 2]) -> Option<&'o Vec<Value>> {
    keys.iter().find_map(|key| object.get(*key)?.as_array())
}

fn column_name(column: &Value) -> Option<String> {
    column.as_str().or(column["name"].as_str()).map(String::from)
}

fn named_row(names: &[String], row: &Value) -> Value {
    match row.as_array() {
        Some(cells) if cells.len() == names.len() => Value::Object(names.iter().cloned().zip(cells.clone()).collect()),
        _ => row.clone(),
    }
}

/// Whether two columns have the same rows.
fn line_up(column: &Value, other: &Value) -> bool {
    match (column, other) {
        (Value::Array(cells), Value::Array(others)) => cells.len() == others.len(),
        (Value::Object(cells), Value::Object(others)) => cells.keys().eq(others.keys()),
        _ => false,
    }
}

/// `{"id": {"0": "a"}, "severity": {"0": "low"}}`, or the same with lists.
fn by_column(object: &Fields) -> Option<Vec<Value>> {
    let first = object.values().next().filter(|_| object.len() > 1)?;
    if !object.values().all(|column| line_up(column, first)) {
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
    let first = object.values().next()?.as_object().filter(|_| object.len() > 1)?;
    let are_alike = object.values().all(|row| row.as_object().is_some_and(|row| row.keys().eq(first.keys())));
    if !are_alike || !names_a_judged_role(first, mapping) {
        return None;
    }
    object.iter().map(|(key, row)| Some(with_index(row.as_object()?.clone(), Some(key)))).collect()
}

/// The records of an object that holds them by their names. `None` for an object that is itself a record, as one is whose
/// keys the mapping names.
pub(crate) fn by_name(object: &Fields, mapping: &Mapping) -> Option<Vec<Value>> {
    let mapped = mapping.fields.values().flat_map(|field| field.names());
    let mut outer_keys = mapped.filter_map(|field| Some(field.split_once('.')?.0));
    let is_mapped = outer_keys.any(|outer| object.keys().any(|key| same_name(key, outer)));
    if is_mapped || !collections::holds_records_by_name(object, mapping) {
        return None;
    }
    object.iter().map(|(key, row)| Some(with_index(row.as_object()?.clone(), Some(key)))).collect()
}

/// A row's key becomes the row's id, unless the row has an id already. A mere row number is no id, since it would name
/// another item in the next export.
fn with_index(mut row: Fields, key: Option<&String>) -> Value {
    let has_id = row.keys().any(|name| role_names::role_named(name) == Some(Role::Id));
    if let Some(key) = key {
        row.entry(if has_id || key.parse::<u64>().is_ok() { "index" } else { "id" }).or_insert(key.as_str().into());
    }
    row.into()
}
