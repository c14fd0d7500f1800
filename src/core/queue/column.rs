//! Any field, loaded as a column: a model's signals, the keys of slices.

use foldhash::HashMap;

use super::{Cell, DecimalMark, Reading};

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
pub(super) enum Values {
    Numbers(Vec<f64>),
    /// By the dictionary that they were read with.
    Codes(Vec<u32>),
}

impl Values {
    pub(super) fn read<'a>(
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
pub(super) struct Dictionary {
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

    pub(super) fn reserve(&mut self, texts: usize) {
        self.codes.reserve(texts);
    }

    pub(super) fn code_of_owned(&mut self, text: Box<str>) -> u32 {
        let next = self.len() as u32;
        if text.is_empty() { *self.blank.get_or_insert(next) } else { *self.codes.entry(text).or_insert(next) }
    }

    fn len(&self) -> usize {
        self.codes.len() + usize::from(self.blank.is_some())
    }

    pub(super) fn into_texts(self) -> Vec<Box<str>> {
        let mut texts = vec![Box::default(); self.len()];
        for (text, code) in self.codes {
            texts[code as usize] = text;
        }
        texts
    }
}
