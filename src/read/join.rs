//! Adds the fields of other files, such as labels or scores, to the records with the same id.

use std::ops::{ControlFlow, Range};
use std::sync::{PoisonError, RwLock};

use color_eyre::eyre::{Result, bail, ensure};
use foldhash::HashMap;

use super::block::Block;
use super::shared::Shared;
use super::{Input, Mapping, ReadOptions, Source, limits, role_names};
use crate::queue::identity::fingerprint;
use crate::queue::{Cell, Queue, Record, Records, Role, Table, counted, same_name};

#[derive(Default)]
pub struct Joins {
    files: Vec<Joined>,
    /// The queue's id field.
    on: RwLock<Option<String>>,
}

struct Joined {
    name: String,
    /// Without its id.
    fields: Vec<String>,
    rows: HashMap<u64, u32>,
    /// Each row's id and then its fields, as parts of `text`.
    cells: Vec<Range<u32>>,
    text: String,
}

impl Joins {
    pub fn read(shared: &Shared) -> Result<Joins> {
        let files = shared.read_options.join.iter().map(|input| Joined::read(input, shared));
        Ok(Joins { files: files.collect::<Result<_>>()?, on: RwLock::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn fields(&self) -> Vec<String> {
        self.files.iter().flat_map(|file| file.fields.clone()).collect()
    }

    /// Adds the joined fields to the queue's own.
    pub fn announce(&self, shared: &Shared) {
        for file in &self.files {
            let own = shared.fields.all();
            let (shadowing, new): (Vec<&str>, Vec<&str>) =
                file.fields.iter().map(String::as_str).partition(|field| own.iter().any(|own| same_name(own, field)));
            if !shadowing.is_empty() {
                let fields = shadowing.join("', '");
                shared.notes.add([format!("{}: its values of '{fields}' replace the queue's own.", file.name)]);
            }
            shared.fields.add(new);
        }
    }

    pub fn match_on(&self, id_field: Option<&String>) {
        *self.on.write().unwrap_or_else(PoisonError::into_inner) = id_field.cloned();
    }

    fn id_field(&self) -> Option<String> {
        self.on.read().unwrap_or_else(PoisonError::into_inner).clone().filter(|_| !self.is_empty())
    }

    /// [`Block::project`], with the joined values.
    pub fn project(
        &self,
        block: &dyn Block,
        fields: &[String],
        visit: &mut dyn FnMut(&Table) -> Result<()>,
    ) -> Result<()> {
        let Some(id_field) = self.id_field() else { return block.project(fields, visit) };
        block.project(&[fields, &[id_field]].concat(), &mut |table| {
            let (own, ids) = (&table.columns[..fields.len()], &table.columns[fields.len()]);
            let mut columns = own.to_vec();
            for file in &self.files {
                let rows: Vec<Option<usize>> = ids.iter().map(|&id| file.row_of(id)).collect();
                for (column, field) in columns.iter_mut().zip(fields) {
                    let Some(field) = file.fields.iter().position(|name| same_name(name, field)) else { continue };
                    for (cell, row) in column.iter_mut().zip(&rows) {
                        *cell = row.and_then(|row| file.value(row, field)).map_or(*cell, Cell::Text);
                    }
                }
            }
            visit(&Table { len: table.len, columns, broken: table.broken.clone() })
        })
    }

    pub fn add_to(&self, record: &mut Record) {
        let Some(id) = self.id_field().and_then(|field| record.text(&field)) else { return };
        for (file, row) in self.files.iter().filter_map(|file| Some((file, file.row_of(Cell::Text(&id))?))) {
            for (name, value) in
                file.fields.iter().enumerate().filter_map(|(field, name)| Some((name, file.value(row, field)?)))
            {
                let own = record.fields.keys().find(|own| same_name(own, name));
                record.fields.insert(own.unwrap_or(name).clone(), value.into());
            }
        }
    }

    /// Warnings about the items and the joined rows that found no partner.
    pub fn unmatched(&self, queue: &Queue) -> Result<Vec<String>> {
        let Some(id_field) = self.id_field() else { return Ok(Vec::new()) };
        let mut warnings = Vec::new();
        for file in &self.files {
            let matches = queue.scan(std::slice::from_ref(&id_field), |_, table| {
                Ok(table.columns[0].iter().map(|&id| file.row_of(id).map(|row| row as u32)).collect::<Vec<_>>())
            })?;
            let mut used = vec![false; file.rows.len()];
            matches.iter().flatten().flatten().for_each(|&row| used[row as usize] = true);
            let mut alone = matches.iter().flatten().enumerate().filter(|(_, row)| row.is_none());
            if let Some((first, _)) = alone.next() {
                let (count, example) = (alone.count() + 1, queue.id_of(&queue.record(first)?));
                warnings.push(format!(
                    "{}: no row for {count} of {} items, such as '{example}'.",
                    file.name,
                    queue.len()
                ));
            }
            let mut spare = (0..used.len()).filter(|&row| !used[row]);
            if let Some(first) = spare.next() {
                let (count, example) = (spare.count() + 1, file.cell(first, 0));
                warnings.push(format!(
                    "{}: {count} of its {} ids matched no item, such as '{example}'.",
                    file.name,
                    used.len()
                ));
            }
        }
        Ok(warnings)
    }
}

/// Rows of a joined file that add nothing of their own.
#[derive(Default)]
struct Faults {
    without_id: usize,
    repeated: usize,
    first_repeated: Option<String>,
    disagreeing: usize,
}

impl Joined {
    fn read(input: &Input, shared: &Shared) -> Result<Joined> {
        let (name, mapping) = (input.name(), &shared.read_options.mapping);
        let read_options = ReadOptions {
            mapping: Mapping { encoding: mapping.encoding.clone(), ..Mapping::default() },
            ..ReadOptions::default()
        };
        let source = Source::open(std::slice::from_ref(input), read_options)?;
        // JSON may bring a new field on any line, so all lines are seen before the fields are fixed.
        _ = source.read_through(&[], |_, _| (), |_, ()| Ok(ControlFlow::Continue(())))?;
        let mut fields = source.fields();
        let Some(id) = id_among(&fields, shared) else {
            bail!(
                "{name} has no id to join on (it has {}); name its field `id`, or as the queue's is named",
                fields.join(", ")
            );
        };
        fields.retain(|field| *field != id);
        let wanted = [&[id], fields.as_slice()].concat();
        let mut joined = Joined { name, fields, rows: HashMap::default(), cells: Vec::new(), text: String::new() };
        let mut faults = Faults::default();
        let rows = |_, table: &Table| -> Vec<Vec<String>> {
            (0..table.len)
                .map(|row| table.columns.iter().map(|cells| cells[row].text().into_owned()).collect())
                .collect()
        };
        _ = source.read_through(&wanted, rows, |_, rows| {
            rows.iter().try_for_each(|row| joined.add(row, &mut faults)).map(ControlFlow::Continue)
        })?;
        shared.notes.add(source.notes().into_iter().chain(faults.describe(&joined.name)));
        Ok(joined)
    }

    fn add(&mut self, row: &[String], faults: &mut Faults) -> Result<()> {
        let Some(id) = fingerprint(Cell::Text(&row[0])) else {
            faults.without_id += 1;
            return Ok(());
        };
        let Some(&earlier) = self.rows.get(&id) else {
            self.rows.insert(id, self.rows.len() as u32);
            return row.iter().try_for_each(|value| self.hold(value).map(|cell| self.cells.push(cell)));
        };
        faults.repeated += 1;
        faults.first_repeated.get_or_insert_with(|| row[0].clone());
        for (index, value) in row.iter().enumerate().skip(1).filter(|(_, value)| !value.is_empty()) {
            let known = self.cell(earlier as usize, index);
            // Neither of two values is picked: together they are unreadable, so nothing closes on them.
            let merged = match known {
                "" => value.clone(),
                _ if known.eq_ignore_ascii_case(value) || known.contains(" | ") => continue,
                _ => format!("{known} | {value}"),
            };
            faults.disagreeing += usize::from(!known.is_empty());
            self.cells[earlier as usize * row.len() + index] = self.hold(&merged)?;
        }
        Ok(())
    }

    fn hold(&mut self, value: &str) -> Result<Range<u32>> {
        let start = self.text.len();
        ensure!(
            start + value.len() + self.cells.len() * size_of::<Range<u32>>() <= limits::HELD_BYTES,
            "{} is over the limit of {} GiB for a joined file; keep only the id and the fields to add",
            self.name,
            limits::HELD_BYTES >> 30
        );
        self.text += value;
        Ok(start as u32..self.text.len() as u32)
    }

    fn row_of(&self, id: Cell) -> Option<usize> {
        self.rows.get(&fingerprint(id)?).map(|&row| row as usize)
    }

    fn cell(&self, row: usize, index: usize) -> &str {
        let span = &self.cells[row * (self.fields.len() + 1) + index];
        &self.text[span.start as usize..span.end as usize]
    }

    fn value(&self, row: usize, field: usize) -> Option<&str> {
        Some(self.cell(row, field + 1)).filter(|value| !value.is_empty())
    }
}

/// The field named as the queue's id is, else one with a usual name, else one that the queue has too or
/// the first, unless it has another role.
fn id_among(fields: &[String], shared: &Shared) -> Option<String> {
    let among = |name: &String| fields.iter().find(|field| same_name(field, name));
    let mapped = shared.read_options.mapping.fields.get(&Role::Id).and_then(|id| id.names().iter().find_map(among));
    let usual = || role_names::resolve(&Mapping::default(), fields, &[], |role| role == Role::Id).remove(&Role::Id);
    let own = shared.fields.all();
    let other =
        own.iter().filter_map(among).chain(fields.first()).find(|field| role_names::role_named(field).is_none());
    mapped.cloned().or_else(usual).or(other.cloned())
}

impl Faults {
    fn describe(self, name: &str) -> Vec<String> {
        let Faults { without_id, repeated, first_repeated, disagreeing } = self;
        let unusable = (without_id > 0)
            .then(|| format!("{name}: {} without a readable id added nothing.", counted(without_id as u64, "row")));
        let repeats = first_repeated.map(|example| {
            let outcome = match disagreeing {
                0 => "They agree.".to_owned(),
                count => format!("Where they disagree ({count}), the value is unreadable; keep one row per id."),
            };
            format!("{name}: {} repeated an id, such as '{example}'. {outcome}", counted(repeated as u64, "row"))
        });
        unusable.into_iter().chain(repeats).collect()
    }
}
