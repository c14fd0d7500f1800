//! Reads fields of a queue as columns, on every core.

use std::sync::{Mutex, PoisonError};

use eyre::Result;

use super::column::{Dictionary, Values};
use super::{Cell, Cells, DecimalMark, FieldColumn, Kind, Queue, Table};
use crate::parallel;

impl Queue {
    pub fn column(&self, field: &str, kind: Kind) -> Result<FieldColumn> {
        Ok(self.columns(&[(vec![field.to_owned()], kind)])?.remove(0))
    }

    /// Loads several columns in one pass. Each takes, item by item, the first of its fields that has a value.
    pub fn columns(&self, wanted: &[(Vec<String>, Kind)]) -> Result<Vec<FieldColumn>> {
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        let fields: Vec<String> = wanted.iter().flat_map(|(fields, _)| fields.iter().cloned()).collect();
        let readers = Readers::default();
        let mut runs = self.scan(&fields, |_, table| {
            let mut reader = readers.borrow(wanted.len());
            let run = (reader.number, reader.read(table, wanted, self.decimal).into_iter());
            readers.give_back(reader);
            Ok(run)
        })?;
        let mut dictionaries = readers.into_dictionaries();
        let mut by_column = Vec::new();
        for (_, kind) in wanted {
            let runs: Vec<_> = runs.iter_mut().filter_map(|(reader, run)| Some((*reader, run.next()?))).collect();
            let dictionaries: Vec<Dictionary> = dictionaries.iter_mut().flat_map(Iterator::next).collect();
            by_column.push((*kind, runs, dictionaries));
        }
        Ok(parallel::map_items(by_column, |(kind, runs, dictionaries)| {
            joined(kind, self.len(), runs, dictionaries.into_iter().map(Dictionary::into_texts).collect())
        }))
    }
}

/// Reads tables into columns. It keeps its dictionaries from one table to the next, so that a text is held once for each
/// thread and not for each table.
struct Reader {
    number: usize,
    /// One for each wanted column.
    dictionaries: Vec<Dictionary>,
}

impl Reader {
    /// The wanted columns of one table, which holds the fields of each wanted column in turn.
    fn read(&mut self, table: &Table, wanted: &[(Vec<String>, Kind)], mark: Option<DecimalMark>) -> Vec<Values> {
        let mut columns = Vec::with_capacity(wanted.len());
        let mut start = 0;
        for ((fields, kind), dictionary) in wanted.iter().zip(&mut self.dictionaries) {
            let choices = &table.columns[start..start + fields.len()];
            start += fields.len();
            columns.push(match choices {
                [cells] => Values::read(*kind, mark, cells.iter().copied(), dictionary),
                _ => Values::read(*kind, mark, (0..table.len).map(|row| first_value(choices, row)), dictionary),
            });
        }
        columns
    }
}

/// Every reader by its number. A reader that a thread has borrowed leaves `None`.
#[derive(Default)]
struct Readers(Mutex<Vec<Option<Reader>>>);

impl Readers {
    fn borrow(&self, columns: usize) -> Reader {
        let mut readers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        readers.iter_mut().find_map(Option::take).unwrap_or_else(|| {
            readers.push(None);
            Reader { number: readers.len() - 1, dictionaries: (0..columns).map(|_| Dictionary::default()).collect() }
        })
    }

    fn give_back(&self, reader: Reader) {
        let number = reader.number;
        self.0.lock().unwrap_or_else(PoisonError::into_inner)[number] = Some(reader);
    }

    /// For each reader in the order of their numbers, its dictionaries.
    fn into_dictionaries(self) -> Vec<std::vec::IntoIter<Dictionary>> {
        let readers = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        readers.into_iter().flatten().map(|reader| reader.dictionaries.into_iter()).collect()
    }
}

/// A row's first cell among `choices` that is not blank.
#[inline]
fn first_value<'a>(choices: &[Cells<'a>], row: usize) -> Cell<'a> {
    choices.iter().map(|cells| cells[row]).find(|cell| !cell.is_blank()).unwrap_or(Cell::MISSING)
}

/// Joins one field's consecutive runs of rows. Each run comes with the number of its dictionary, whose texts are among
/// `dictionaries`. The texts are numbered anew in the order of the rows, so the result is the same on any number of threads.
fn joined(kind: Kind, len: usize, runs: Vec<(usize, Values)>, mut dictionaries: Vec<Vec<Box<str>>>) -> FieldColumn {
    let mut numbers = Vec::with_capacity(if kind == Kind::Number { len } else { 0 });
    let mut codes = Vec::with_capacity(if kind == Kind::Number { 0 } else { len });
    let mut shared = Dictionary::default();
    shared.reserve(dictionaries.iter().map(Vec::len).max().unwrap_or(0));
    let mut new_codes: Vec<Vec<Option<u32>>> = dictionaries.iter().map(|texts| vec![None; texts.len()]).collect();
    for (dictionary, values) in runs {
        match values {
            Values::Numbers(more) => numbers.extend(more),
            Values::Codes(own) => codes.extend(own.into_iter().map(|code| {
                let text = &mut dictionaries[dictionary][code as usize];
                *new_codes[dictionary][code as usize].get_or_insert_with(|| shared.code_of_owned(std::mem::take(text)))
            })),
        }
    }
    match kind {
        Kind::Number => FieldColumn::Numbers(numbers),
        Kind::Flag | Kind::Text => FieldColumn::Texts { codes, texts: shared.into_texts() },
    }
}
