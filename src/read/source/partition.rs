//! A folder named `severity=high` gives that field to every record under it, as data lakes write them.

use std::path::Path;
use std::sync::Arc;

use cutline_core::queue::{Cell, Record, Role, Table, same_name};
use eyre::Result;

use crate::formats::Block;
use crate::mapping::role_names::role_named;

const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

pub(crate) struct Partition {
    pub field: String,
    value: String,
    /// What a record reads as when its own severity is another.
    contradicted: Option<String>,
}

impl Partition {
    pub(crate) fn all_in(file: &Path) -> Arc<[Partition]> {
        let folders = file.parent().into_iter().flatten().filter_map(|folder| folder.to_str()?.split_once('='));
        let partition = |(field, value): (&str, &str)| {
            let field = unescaped(field);
            let value = if value == NULL { String::new() } else { unescaped(value) };
            let is_severity = role_named(&field) == Some(Role::Severity) && !value.is_empty();
            let contradicted = is_severity.then(|| format!("{}its folder says {value}", Cell::UNREADABLE));
            Partition { field, value, contradicted }
        };
        folders.filter(|(field, _)| !field.is_empty()).map(partition).collect()
    }

    /// `None` when the record's own value stands.
    fn over(&self, own: Cell) -> Option<&str> {
        match own.is_blank() {
            true => Some(&self.value),
            false => self.contradicted.as_deref().filter(|_| !same_name(&own.text(), &self.value)),
        }
    }
}

/// With each `%2F` as the byte that it stands for.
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

pub(crate) struct Partitioned(pub Arc<dyn Block>, pub Arc<[Partition]>);

impl Block for Partitioned {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        self.0.project(fields, &mut |table| {
            let mut columns = table.columns.clone();
            for (column, field) in columns.iter_mut().zip(fields) {
                for partition in self.1.iter().rev().filter(|partition| same_name(&partition.field, field)) {
                    let whole =
                        column.iter_mut().enumerate().filter(|(row, _)| table.broken.binary_search(row).is_err());
                    whole.for_each(|(_, cell)| *cell = partition.over(*cell).map_or(*cell, Cell::Text));
                }
            }
            visit(&table.with_columns(columns))
        })
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = self.0.records(rows)?;
        for record in records.iter_mut().filter(|record| record.fault.is_none()) {
            for partition in self.1.iter().rev() {
                if let Some(value) = partition.over(Cell::Text(&record.text(&partition.field).unwrap_or_default())) {
                    let own = record.fields.keys().find(|own| same_name(own, &partition.field));
                    record.fields.insert(own.unwrap_or(&partition.field).clone(), value.into());
                }
            }
        }
        Ok(records)
    }
}
