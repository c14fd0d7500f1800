//! Any field, loaded as a column: a model's signals, the keys of slices.

use eyre::Result;
use foldhash::HashMap;

use super::{Cell, DecimalMark, Queue, Reading, Table};
use crate::parallel;

/// Room for so many distinct texts is made at once, since growing a table takes longer than filling it.
const USUAL_TEXTS: usize = 200;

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
        FieldColumn::read(kind, None, cells)
    }

    fn read<'a>(kind: Kind, mark: Option<DecimalMark>, cells: impl Iterator<Item = Cell<'a>>) -> FieldColumn {
        if kind == Kind::Number {
            return FieldColumn::Numbers(cells.map(|cell| stored_number(cell, mark)).collect());
        }
        let mut dictionary = Dictionary::default();
        dictionary.codes.reserve(cells.size_hint().0.min(USUAL_TEXTS));
        let codes = cells.map(|cell| dictionary.code(&cell.text())).collect();
        FieldColumn::Texts { codes, texts: dictionary.into_texts() }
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

    /// Joins the columns of consecutive runs of rows, and gives their texts one set of codes.
    fn concat(kind: Kind, parts: impl Iterator<Item = FieldColumn>) -> FieldColumn {
        let mut numbers = Vec::new();
        let mut all_codes = Vec::new();
        let mut dictionary = Dictionary::default();
        for part in parts {
            match part {
                FieldColumn::Numbers(more) => numbers.extend(more),
                FieldColumn::Texts { codes, texts } => {
                    let shared: Vec<u32> = texts.iter().map(|text| dictionary.code(text)).collect();
                    all_codes.extend(codes.iter().map(|&code| shared[code as usize]));
                }
            }
        }
        match kind {
            Kind::Number => FieldColumn::Numbers(numbers),
            Kind::Flag | Kind::Text => FieldColumn::Texts { codes: all_codes, texts: dictionary.into_texts() },
        }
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
        let mut parts = self.scan(&fields, |_, table| Ok(columns_in(table, wanted, self.decimal).into_iter()))?;
        let by_column = wanted.iter().map(|(_, kind)| (*kind, parts.iter_mut().flat_map(Iterator::next).collect()));
        let by_column: Vec<(Kind, Vec<FieldColumn>)> = by_column.collect();
        Ok(parallel::map_items(by_column, |(kind, parts)| FieldColumn::concat(kind, parts.into_iter())))
    }
}

/// The wanted columns of one table, which holds the fields of each wanted column in turn.
fn columns_in(table: &Table, wanted: &[(Vec<String>, Kind)], mark: Option<DecimalMark>) -> Vec<FieldColumn> {
    let mut columns = Vec::with_capacity(wanted.len());
    let mut start = 0;
    for (fields, kind) in wanted {
        let choices = &table.columns[start..start + fields.len()];
        start += fields.len();
        columns.push(match choices {
            [cells] => FieldColumn::read(*kind, mark, cells.iter().copied()),
            _ => FieldColumn::read(*kind, mark, (0..table.len).map(|row| first_value(choices, row))),
        });
    }
    columns
}

/// A row's first cell among `choices` that is not blank.
#[inline]
fn first_value<'a>(choices: &[Vec<Cell<'a>>], row: usize) -> Cell<'a> {
    choices.iter().map(|cells| cells[row]).find(|cell| !cell.is_blank()).unwrap_or(Cell::MISSING)
}
