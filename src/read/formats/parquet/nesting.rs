//! Puts records together from the columns that their groups, lists and maps were split into.

use cutline_core::queue::Record;
use eyre::{OptionExt, Result, ensure};
use serde_json::{Map, Value};

use super::column::Column;
use super::leaf::PAIR;
use crate::limits;

/// The next `rows` records, as far as these columns give them.
pub(crate) fn assemble(columns: &mut [Column], rows: usize) -> Result<Vec<Map<String, Value>>> {
    let mut records = Vec::from_iter((0..rows).map(|_| Value::Object(Map::with_capacity(columns.len()))));
    for column in columns.iter_mut() {
        let values = column.read(rows)?;
        let mut indices = vec![0; column.leaf.depth()];
        let mut rows_begun = 0_usize;
        let mut next_value = 0;
        for entry in 0..column.definitions.len().max(rows) {
            let repetition = usize::try_from(column.repetitions.get(entry).copied().unwrap_or(0))?;
            indices.get_mut(repetition..).ok_or_eyre("a list is too deep")?.fill(0);
            match repetition.checked_sub(1) {
                Some(list) => indices[list] += 1,
                None => rows_begun += 1,
            }
            ensure!(
                indices.iter().all(|&index| index < limits::VALUES),
                "a list is over the limit of {} values",
                limits::VALUES
            );
            let record = records.get_mut(rows_begun.wrapping_sub(1)).ok_or_eyre("a list belongs to no row")?;
            let definition = column.definitions.get(entry).copied().unwrap_or(0);
            if let Some(slot) = column.leaf.place(record, definition, &indices) {
                *slot = column.leaf.meaning.value(values.get(next_value).ok_or_eyre("a column has too few values")?);
                next_value += 1;
            }
        }
    }
    if columns.iter().any(|column| !column.leaf.is_plain()) {
        for record in &mut records {
            pairs_to_maps(record);
        }
    }
    Ok(records.into_iter().map(|record| if let Value::Object(fields) = record { fields } else { Map::new() }).collect())
}

/// Turns every list of [`PAIR`]s under `value` into the map that the list stands for.
fn pairs_to_maps(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            for field in fields.values_mut() {
                pairs_to_maps(field);
            }
        }
        Value::Array(entries) => {
            for entry in entries.iter_mut() {
                pairs_to_maps(entry);
            }
            if entries.first().is_some_and(|pair| pair.get(PAIR[0]).is_some()) {
                *value = Value::Object(entries.iter_mut().map(take_pair).collect());
            }
        }
        _ => {}
    }
}

fn take_pair(pair: &mut Value) -> (String, Value) {
    let key = Record::show(&pair[PAIR[0]]);
    let value = pair.get_mut(PAIR[1]).map_or(Value::Null, Value::take);
    (key, value)
}
