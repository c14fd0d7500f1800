//! A folder named `severity=high` gives that field to every record under it, as data lakes write them.

use std::path::Path;
use std::sync::Arc;

use cutline_core::queue::{Cell, Record, Role, Table, same_name};
use eyre::Result;

use crate::formats::Block;
use crate::mapping::role_names::role_named;

/// The value in a folder's name that stands for a blank.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// The field and value in one folder's name.
pub(crate) struct Partition {
    pub field: String,
    value: String,
    /// For a severity: the unreadable text that a record gets when its own severity differs from the folder's.
    contradicted: Option<String>,
}

impl Partition {
    /// The partitions in the folders above `file`, outermost first.
    pub(crate) fn all_in(file: &Path) -> Arc<[Partition]> {
        let folders = file.parent().into_iter().flatten().filter_map(|folder| folder.to_str()?.split_once('='));
        folders.filter(|(field, _)| !field.is_empty()).map(|(field, value)| Partition::new(field, value)).collect()
    }

    fn new(field: &str, value: &str) -> Partition {
        let field = unescaped(field);
        let value = if value == NULL { String::new() } else { unescaped(value) };
        let is_severity = role_named(&field) == Some(Role::Severity) && !value.is_empty();
        let contradicted = is_severity.then(|| format!("{}its folder says {value}", Cell::UNREADABLE));
        Partition { field, value, contradicted }
    }

    /// The text that replaces a record's `own` value. `None` when the record's value stands.
    fn over(&self, own: Cell) -> Option<&str> {
        if own.is_blank() {
            return Some(&self.value);
        }
        self.contradicted.as_deref().filter(|_| !same_name(&own.text(), &self.value))
    }
}

/// Replaces each escape such as `%2F` with the byte that it stands for.
fn unescaped(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        match part.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(part[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A block with its folders' fields beside its own.
pub(crate) struct Partitioned {
    pub block: Arc<dyn Block>,
    pub partitions: Arc<[Partition]>,
}

impl Block for Partitioned {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        self.block.project(fields, &mut |table| {
            let mut columns = table.columns.clone();
            for (column, field) in columns.iter_mut().zip(fields) {
                for partition in self.partitions.iter().rev().filter(|partition| same_name(&partition.field, field)) {
                    for (row, cell) in column.to_mut().iter_mut().enumerate() {
                        if table.broken.binary_search(&row).is_err()
                            && let Some(text) = partition.over(*cell)
                        {
                            *cell = Cell::Text(text);
                        }
                    }
                }
            }
            visit(&table.with_columns(columns))
        })
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = self.block.records(rows)?;
        for record in records.iter_mut().filter(|record| record.fault.is_none()) {
            for partition in self.partitions.iter().rev() {
                if let Some(value) = partition.over(Cell::Text(&record.text(&partition.field).unwrap_or_default())) {
                    let own = record.fields.keys().find(|own| same_name(own, &partition.field));
                    record.fields.insert(own.unwrap_or(&partition.field).clone(), value.into());
                }
            }
        }
        Ok(records)
    }
}
