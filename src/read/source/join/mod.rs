//! Adds the fields of other files, such as labels or scores, to the records with the same id.
//!
//! Each joined file is held in memory (`file`). Whenever a table or a record of the queue is read, its ids are looked
//! up in those files, and `merge` makes one value for each field.

mod file;
mod merge;

use std::sync::{Arc, PoisonError, RwLock};

use bumpalo::Bump;
use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::{
    Cell, Cells, IdRules, Queue, Record, Role, Roles, Table, Warning, WarningKind, findings, same_name,
};
use eyre::Result;
use foldhash::{HashMap, HashSet};

pub(crate) use self::file::JoinedFile;
use self::file::Match;
use self::merge::merge;
use crate::formats::{Block, ReadContext};

/// All files that are joined to one source.
#[derive(Default)]
pub(crate) struct Joins {
    files: Vec<JoinedFile>,
    /// `None` until [`Joins::match_by`] has been called, and always when no file is joined.
    matching: RwLock<Option<Arc<Matching>>>,
}

/// What the mapping says of the queue's fields.
struct Matching {
    /// For each file, the queue's field on which the file is matched. The name is empty when the queue has no id.
    keys: Vec<String>,
    /// The fields within which an id is unique.
    scope: Vec<String>,
    roles: Roles,
    words: Words,
}

impl Matching {
    /// What cutline may print for an item that has no id, or whose id may collide, the most exact first.
    fn printed_ids(&self, record: &Record) -> Vec<String> {
        let Some(id) = self.roles.get(&Role::Id).and_then(|field| record.text(field)) else {
            return vec![record.place.short()];
        };
        let Some(qualified) = IdRules::qualified(&id, &self.scope, record) else { return Vec::new() };
        findings::with_line(&qualified, record).into_iter().chain([qualified]).collect()
    }

    /// Whether cutline may print some item's id otherwise than `ids` have it.
    fn may_print_other(&self, ids: &Cells) -> bool {
        !self.scope.is_empty() || ids.iter().any(|id| id.is_blank())
    }

    fn role_of(&self, field: &str) -> Option<Role> {
        self.roles.iter().rev().find(|(role, own)| **role != Role::Rule && same_name(own, field)).map(|(role, _)| *role)
    }
}

impl Joins {
    pub(crate) fn new(files: Vec<JoinedFile>) -> Joins {
        Joins { files, matching: RwLock::default() }
    }

    /// Whether some file can be matched only by the queue's id.
    pub(crate) fn need_an_id(&self) -> bool {
        self.files.iter().any(|file| file.key.is_none() && !file.has_printed_ids)
    }

    pub(crate) fn fields(&self) -> Vec<String> {
        self.files.iter().flat_map(|file| file.fields.clone()).collect()
    }

    /// Adds the joined fields to the queue's own.
    pub(crate) fn announce(&self, context: &ReadContext) {
        for file in &self.files {
            let own: HashSet<String> = context.fields.all().iter().map(|field| field.to_ascii_lowercase()).collect();
            let (both, new): (Vec<&str>, Vec<&str>) =
                file.fields.iter().map(String::as_str).partition(|field| own.contains(&field.to_ascii_lowercase()));
            if !both.is_empty() {
                let text = format!(
                    "{}: the queue has '{}' too. Joined labels and descriptions replace the queue's own; any other \
                     value that differs is unreadable, so to use one instead, rename its column and --map it.",
                    file.name,
                    both.join("', '")
                );
                context.warn(WarningKind::JoinOverlap, text);
            }
            context.fields.add(new);
        }
    }

    /// Says which fields hold the ids, and how values are compared. Nothing is joined before this.
    pub(crate) fn match_by(&self, roles: &Roles, scope: Vec<String>, mapping: &Mapping) -> Result<()> {
        let id = roles.get(&Role::Id);
        let keys = self.files.iter().map(|file| file.key.as_ref().or(id).cloned().unwrap_or_default()).collect();
        let words = Words::new(mapping)?;
        let matching =
            (!self.files.is_empty()).then(|| Arc::new(Matching { keys, scope, roles: roles.clone(), words }));
        *self.matching.write().unwrap_or_else(PoisonError::into_inner) = matching;
        Ok(())
    }

    fn matching(&self) -> Option<Arc<Matching>> {
        self.matching.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What each file has on each row. `keys` has a column for each file, and whole `records` are read only if needed.
    fn matches(
        &self,
        matching: &Matching,
        keys: &[Cells],
        records: impl FnOnce() -> Result<Vec<Record>>,
    ) -> Result<Vec<Vec<Match<'_>>>> {
        let needs_records =
            self.files.iter().zip(keys).any(|(file, ids)| file.has_printed_ids && matching.may_print_other(ids));
        let records = if needs_records { records()? } else { Vec::new() };
        let printed: Vec<Vec<String>> = records.iter().map(|record| matching.printed_ids(record)).collect();
        Ok(self.files.iter().zip(keys).map(|(file, ids)| find_each(file, ids, &printed)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Like [`Block::project`], with the joined values merged in.
    pub(crate) fn project(
        &self,
        block: &dyn Block,
        fields: &[String],
        visit: &mut dyn FnMut(&Table) -> Result<()>,
    ) -> Result<()> {
        let Some(matching) = self.matching() else { return block.project(fields, visit) };
        let mut first = 0;
        block.project(&[fields, &matching.keys].concat(), &mut |table| {
            let arena = Bump::new();
            let keys = &table.columns[fields.len()..];
            first += table.len;
            let matches = self.matches(&matching, keys, || block.records(&Vec::from_iter(first - table.len..first)))?;
            let mut columns = table.columns[..fields.len()].to_vec();
            let mut values = Vec::new();
            for (column, field) in columns.iter_mut().zip(fields) {
                let files = self.files.iter().zip(&matches);
                let files: Vec<_> =
                    files.filter_map(|(file, found)| Some((file, found, file.field_number(field)?))).collect();
                let role = matching.role_of(field);
                for (row, cell) in column.to_mut().iter_mut().enumerate().take_while(|_| !files.is_empty()) {
                    values.clear();
                    values.extend(files.iter().flat_map(|(file, found, field)| file.values(found[row], *field)));
                    *cell = merge(role, &matching.words, *cell, &values, &arena);
                }
            }
            visit(&table.with_columns(columns))
        })
    }

    /// Merges the joined values into a whole record.
    pub(crate) fn add_to(&self, record: &mut Record) {
        let Some(matching) = self.matching().filter(|_| record.fault.is_none()) else { return };
        let printed = matching.printed_ids(record);
        let mut matches = Vec::new();
        for (file, key) in self.files.iter().zip(&matching.keys) {
            let id = record.text(key).unwrap_or_default();
            matches.push((file, file.find(Cell::Text(&id), &printed)));
        }
        let own = own_values(record);
        let arena = Bump::new();
        for field in matches.iter().flat_map(|(file, found)| file.fields_of(*found)) {
            let values =
                matches.iter().filter_map(|(file, found)| Some(file.values(*found, file.field_number(field)?)));
            let values: Vec<&str> = values.flatten().collect();
            let (name, text) = own.get(&field.to_ascii_lowercase()).map_or((field, ""), |(name, text)| (name, text));
            let merged = merge(matching.role_of(field), &matching.words, Cell::Text(text), &values, &arena).text();
            if merged != text {
                record.fields.insert(name.clone(), merged.into());
            }
        }
    }

    /// Warnings about the items and the joined rows that found no partner.
    pub(crate) fn unmatched(&self, queue: &Queue) -> Result<Vec<Warning>> {
        let Some(matching) = self.matching() else { return Ok(Vec::new()) };
        let mut warnings = Vec::new();
        let tables = queue.scan(&matching.keys, |first_row, table| {
            let files = self.matches(&matching, &table.columns, || {
                queue.records(&Vec::from_iter(first_row..first_row + table.len))
            })?;
            Ok(files.iter().map(|found| matched_rows(found)).collect::<Vec<_>>())
        })?;
        for (number, file) in self.files.iter().enumerate() {
            let matches = tables.iter().flat_map(|files| &files[number]);
            let mut used = vec![false; file.ids().len()];
            for &row in matches.clone().flatten() {
                used[row as usize] = true;
            }
            let name = &file.name;
            let items = queue.len();
            let ids = used.len();
            let mut alone = matches.enumerate().filter(|(_, row)| row.is_none());
            if let Some((first, _)) = alone.next() {
                let count = alone.count() + 1;
                let example = queue.id_of(&queue.record(first)?);
                warnings.push(format!("{name}: no row for {count} of {items} items, such as '{example}'."));
            }
            let mut spare = file.ids().zip(used).filter(|(_, used)| !used);
            if let Some((example, _)) = spare.next() {
                let count = spare.count() + 1;
                warnings.push(format!("{name}: {count} of its {ids} ids matched no item, such as '{example}'."));
            }
        }
        Ok(warnings.into_iter().map(|text| WarningKind::JoinUnmatched.says(text)).collect())
    }
}

/// What `file` has on each of `ids`. `printed` has each row's printed ids, or is empty when they are not needed.
fn find_each<'f>(file: &'f JoinedFile, ids: &Cells, printed: &[Vec<String>]) -> Vec<Match<'f>> {
    let rows = ids.iter().enumerate();
    rows.map(|(row, &id)| file.find(id, printed.get(row).map_or(&[], Vec::as_slice))).collect()
}

/// For each item, the joined row that matched the item.
fn matched_rows(matches: &[Match]) -> Vec<Option<u32>> {
    let rows = matches.iter().map(|found| match *found {
        Match::Row(row) => Some(row as u32),
        Match::Nothing | Match::Broken(_) => None,
    });
    rows.collect()
}

/// The path and text of each of a record's values, by the path in lower case. The first of two such paths wins.
fn own_values(record: &Record) -> HashMap<String, (String, String)> {
    let leaves = record.leaves().into_iter().rev();
    leaves.map(|(path, value)| (path.to_ascii_lowercase(), (path.into_owned(), Record::show(value)))).collect()
}
