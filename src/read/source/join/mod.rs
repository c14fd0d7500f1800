//! Adds the fields of other files, such as labels or scores, to the records with the same id.

mod file;
mod merge;

use std::ops::ControlFlow;
use std::sync::{Arc, PoisonError, RwLock};

use bumpalo::Bump;
use color_eyre::eyre::{Result, bail};
use foldhash::{HashMap, HashSet};

use self::file::{JoinedFile, Match};
use self::merge::merge;
use super::Source;
use crate::queue::{Cell, Queue, Record, Records, Role, Roles, Table, Warning, WarningKind, same_name};
use crate::read::formats::{Block, ReadContext};
use crate::read::input::{Input, ReadOptions};
use crate::read::mapping::{Mapping, Words, role_names};

#[derive(Default)]
pub struct Joins {
    files: Vec<JoinedFile>,
    matching: RwLock<Option<Arc<Matching>>>,
}

/// What the mapping says of the queue's fields.
struct Matching {
    id_field: String,
    roles: Roles,
    words: Words,
}

impl Matching {
    fn role_of(&self, field: &str) -> Option<Role> {
        self.roles.iter().rev().find(|(_, own)| same_name(own, field)).map(|(role, _)| *role)
    }
}

impl Joins {
    pub fn read(context: &ReadContext) -> Result<Joins> {
        let files = context.options.join.iter().map(|input| read_file(input, context));
        Ok(Joins { files: files.collect::<Result<_>>()?, matching: RwLock::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn fields(&self) -> Vec<String> {
        self.files.iter().flat_map(|file| file.fields.clone()).collect()
    }

    /// Adds the joined fields to the queue's own.
    pub fn announce(&self, context: &ReadContext) {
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

    pub fn match_by(&self, roles: &Roles, mapping: &Mapping) -> Result<()> {
        let words = Words::new(mapping)?;
        let id_field = roles.get(&Role::Id).filter(|_| !self.is_empty()).cloned();
        let matching = id_field.map(|id_field| Arc::new(Matching { id_field, roles: roles.clone(), words }));
        *self.matching.write().unwrap_or_else(PoisonError::into_inner) = matching;
        Ok(())
    }

    fn matching(&self) -> Option<Arc<Matching>> {
        self.matching.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// [`Block::project`], with the joined values.
    pub fn project(
        &self,
        block: &dyn Block,
        fields: &[String],
        visit: &mut dyn FnMut(&Table) -> Result<()>,
    ) -> Result<()> {
        let Some(matching) = self.matching() else { return block.project(fields, visit) };
        block.project(&[fields, std::slice::from_ref(&matching.id_field)].concat(), &mut |table| {
            let (arena, ids) = (Bump::new(), &table.columns[fields.len()]);
            let matches: Vec<Vec<Match>> =
                self.files.iter().map(|file| ids.iter().map(|&id| file.find(id)).collect()).collect();
            let (mut columns, mut values) = (table.columns[..fields.len()].to_vec(), Vec::new());
            for (column, field) in columns.iter_mut().zip(fields) {
                let files = self.files.iter().zip(&matches);
                let files: Vec<_> =
                    files.filter_map(|(file, found)| Some((file, found, file.field_number(field)?))).collect();
                let role = matching.role_of(field);
                for (row, cell) in column.iter_mut().enumerate().take_while(|_| !files.is_empty()) {
                    values.clear();
                    values.extend(files.iter().flat_map(|(file, found, field)| file.values(found[row], *field)));
                    *cell = merge(role, &matching.words, *cell, &values, &arena);
                }
            }
            visit(&Table { len: table.len, columns, broken: table.broken.clone() })
        })
    }

    pub fn add_to(&self, record: &mut Record) {
        let Some(matching) = self.matching().filter(|_| record.fault.is_none()) else { return };
        let id = record.text(&matching.id_field).unwrap_or_default();
        let matches: Vec<_> = self.files.iter().map(|file| (file, file.find(Cell::Text(&id)))).collect();
        let own =
            record.leaves().into_iter().map(|(path, value)| (path.to_ascii_lowercase(), (path, Record::show(value))));
        let (own, arena): (HashMap<_, _>, _) = (own.rev().collect(), Bump::new());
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
    pub fn unmatched(&self, queue: &Queue) -> Result<Vec<Warning>> {
        let Some(matching) = self.matching() else { return Ok(Vec::new()) };
        let mut warnings = Vec::new();
        for file in &self.files {
            let matches = queue.scan(std::slice::from_ref(&matching.id_field), |_, table| {
                let row = |&id: &Cell| if let Match::Row(row) = file.find(id) { Some(row as u32) } else { None };
                Ok(table.columns[0].iter().map(row).collect::<Vec<_>>())
            })?;
            let mut used = vec![false; file.ids().len()];
            matches.iter().flatten().flatten().for_each(|&row| used[row as usize] = true);
            let (name, items, ids) = (&file.name, queue.len(), used.len());
            let mut alone = matches.iter().flatten().enumerate().filter(|(_, row)| row.is_none());
            if let Some((first, _)) = alone.next() {
                let (count, example) = (alone.count() + 1, queue.id_of(&queue.record(first)?));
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

fn read_file(input: &Input, context: &ReadContext) -> Result<JoinedFile> {
    let mapping = Mapping { encoding: context.options.mapping.encoding.clone(), ..Mapping::default() };
    let source = Source::open(std::slice::from_ref(input), ReadOptions { mapping, ..ReadOptions::default() })?;
    // JSON may bring a new field on any line, so all lines are seen before the id is chosen.
    _ = source.read_through(&[], |_, _| (), |_, ()| Ok(ControlFlow::Continue(())))?;
    let (name, mut fields) = (input.name(), source.fields());
    let Some(id) = id_among(&fields, context) else {
        bail!(
            "{name} has no id to join on (it has {}); name its field `id`, or as the queue's is named",
            fields.join(", ")
        );
    };
    fields.retain(|field| !same_name(field, &id));
    let (mut file, renamed, mut next) = (JoinedFile::new(name, &fields), source.context.renamed.all(), 0);
    while let Some((_, ids)) = source.locate(next) {
        next = ids.end;
        source.read_records(&Vec::from_iter(ids))?.iter().try_for_each(|record| file.add(record, &id, &renamed))?;
    }
    source.warnings().into_iter().for_each(|warning| context.warn(warning.kind, warning.text));
    file.finish(context)?;
    Ok(file)
}

/// The field named as the queue's id is, else one with a usual name, else one that the queue has too or
/// the first, unless it has another role.
fn id_among(fields: &[String], context: &ReadContext) -> Option<String> {
    let among = |name: &String| fields.iter().find(|field| same_name(field, name));
    let mapped = context.options.mapping.fields.get(&Role::Id).and_then(|id| id.names().iter().find_map(among));
    let usual = || role_names::resolve(&Mapping::default(), fields, &[], |role| role == Role::Id).remove(&Role::Id);
    let own = context.fields.all();
    let other =
        || own.iter().filter_map(among).chain(fields.first()).find(|field| role_names::role_named(field).is_none());
    mapped.cloned().or_else(usual).or_else(|| other().cloned())
}
