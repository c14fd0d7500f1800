//! Any field, loaded as a column: a model's signals, the keys of slices.

use std::sync::{Mutex, PoisonError};

use eyre::Result;
use foldhash::HashMap;

use super::{Cell, DecimalMark, Queue, Reading, Table};
use crate::parallel;

/// How a field is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    /// True or false.
    Flag,
    Text,
}

/// One field's value for every item.
#[derive(Clone, Debug)]
pub enum FieldColumn {
    /// NaN is missing and infinity is unreadable.
    Numbers(Vec<f64>),
    /// Each item's index into the distinct `texts`. A missing value is the empty text.
    Texts { codes: Vec<u32>, texts: Vec<Box<str>> },
}

impl FieldColumn {
    pub fn from_cells<'a>(kind: Kind, cells: impl Iterator<Item = Cell<'a>>) -> FieldColumn {
        let mut dictionary = Dictionary::default();
        match Values::read(kind, None, cells, &mut dictionary) {
            Values::Numbers(numbers) => FieldColumn::Numbers(numbers),
            Values::Codes(codes) => FieldColumn::Texts { codes, texts: dictionary.into_texts() },
        }
    }

    /// Texts that are given as places in `labels`, which may repeat.
    pub fn looked_up(labels: &[String], places: impl Iterator<Item = usize>) -> FieldColumn {
        let mut dictionary = Dictionary::default();
        let codes: Vec<u32> = labels.iter().map(|label| dictionary.code(label)).collect();
        FieldColumn::Texts { codes: places.map(|place| codes[place]).collect(), texts: dictionary.into_texts() }
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            FieldColumn::Numbers(numbers) if numbers[row].is_nan() => Cell::MISSING,
            FieldColumn::Numbers(numbers) => Cell::Number(numbers[row]),
            FieldColumn::Texts { codes, texts } => Cell::Text(&texts[codes[row] as usize]),
        }
    }
}

/// One field's values in a run of rows.
enum Values {
    Numbers(Vec<f64>),
    /// By the dictionary that they were read with.
    Codes(Vec<u32>),
}

impl Values {
    fn read<'a>(
        kind: Kind,
        mark: Option<DecimalMark>,
        cells: impl Iterator<Item = Cell<'a>>,
        dictionary: &mut Dictionary,
    ) -> Values {
        match kind {
            Kind::Number => Values::Numbers(cells.map(|cell| stored_number(cell, mark)).collect()),
            Kind::Flag | Kind::Text => Values::Codes(cells.map(|cell| dictionary.code(&cell.text())).collect()),
        }
    }
}

/// Joins one field's consecutive runs of rows. Each run comes with the number of its dictionary, whose texts are among
/// `dictionaries`. The texts are numbered anew in the order of the rows, so the result is the same on any number of threads.
fn joined(kind: Kind, len: usize, runs: Vec<(usize, Values)>, mut dictionaries: Vec<Vec<Box<str>>>) -> FieldColumn {
    let mut numbers = Vec::with_capacity(if kind == Kind::Number { len } else { 0 });
    let mut codes = Vec::with_capacity(if kind == Kind::Number { 0 } else { len });
    let mut shared = Dictionary::default();
    shared.codes.reserve(dictionaries.iter().map(Vec::len).max().unwrap_or(0));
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

/// A cell as [`FieldColumn::Numbers`] holds it.
#[inline]
fn stored_number(cell: Cell, mark: Option<DecimalMark>) -> f64 {
    match cell.number_in(mark) {
        Reading::Value(number) => number,
        Reading::Missing => f64::NAN,
        Reading::Unreadable => f64::INFINITY,
    }
}

/// Numbers distinct texts in the order in which they come.
#[derive(Default)]
struct Dictionary {
    codes: HashMap<Box<str>, u32>,
    /// The code of the empty text. It is kept apart, since comparing empty texts is many times slower than comparing
    /// others on some processors.
    blank: Option<u32>,
}

impl Dictionary {
    #[inline]
    fn code(&mut self, text: &str) -> u32 {
        let next = self.len() as u32;
        if text.is_empty() {
            return *self.blank.get_or_insert(next);
        }
        self.codes.get(text).copied().unwrap_or_else(|| {
            self.codes.insert(text.into(), next);
            next
        })
    }

    fn code_of_owned(&mut self, text: Box<str>) -> u32 {
        let next = self.len() as u32;
        if text.is_empty() { *self.blank.get_or_insert(next) } else { *self.codes.entry(text).or_insert(next) }
    }

    fn len(&self) -> usize {
        self.codes.len() + usize::from(self.blank.is_some())
    }

    fn into_texts(self) -> Vec<Box<str>> {
        let mut texts = vec![Box::default(); self.len()];
        for (text, code) in self.codes {
            texts[code as usize] = text;
        }
        texts
    }
}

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
fn first_value<'a>(choices: &[Vec<Cell<'a>>], row: usize) -> Cell<'a> {
    choices.iter().map(|cells| cells[row]).find(|cell| !cell.is_blank()).unwrap_or(Cell::MISSING)
}
