//! The cells that a source hands on when it is read by column.

use std::borrow::Cow;
use std::ops::Index;

use super::Cell;

/// Some fields of a run of records, by column.
#[derive(Debug, Default)]
pub struct Table<'a> {
    pub len: usize,
    /// A column for each field that was asked for, each `len` long.
    pub columns: Vec<Cells<'a>>,
    /// The rows that could not be parsed, ascending. Their cells are missing.
    pub broken: Vec<usize>,
}

/// One column of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub enum Cells<'a> {
    Listed(Vec<Cell<'a>>),
    /// The file keeps the column as a dictionary, so a word can be read once and not on every row.
    Coded {
        dictionary: &'a [Cell<'a>],
        /// Each row's place in the dictionary.
        entries: Vec<u32>,
    },
}

impl<'a> Table<'a> {
    pub fn new(fields: usize, capacity: usize) -> Table<'a> {
        Table {
            columns: (0..fields).map(|_| Cells::Listed(Vec::with_capacity(capacity))).collect(),
            ..Table::default()
        }
    }

    /// The same rows with other cells.
    pub fn with_columns<'c>(&self, columns: Vec<Cells<'c>>) -> Table<'c> {
        Table { len: self.len, columns, broken: self.broken.clone() }
    }

    /// Adds a row that could not be parsed.
    pub fn push_broken(&mut self) {
        self.broken.push(self.len);
        for column in &mut self.columns {
            column.to_mut().push(Cell::MISSING);
        }
        self.len += 1;
    }

    /// The table of only `rows`, which ascend.
    pub fn select(&self, rows: &[usize]) -> Table<'a> {
        let selected = |column: &Cells<'a>| Cells::Listed(rows.iter().map(|&row| column[row]).collect());
        Table {
            len: rows.len(),
            columns: self.columns.iter().map(selected).collect(),
            broken: self.broken.iter().filter_map(|row| rows.binary_search(row).ok()).collect(),
        }
    }
}

impl<'a> Cells<'a> {
    #[inline]
    pub fn rows(&self) -> usize {
        match self {
            Cells::Listed(cells) => cells.len(),
            Cells::Coded { entries, .. } => entries.len(),
        }
    }

    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Cell<'a>> + Clone {
        (0..self.rows()).map(|row| &self[row])
    }

    /// A cell for each row.
    pub fn listed(&self) -> Cow<'_, [Cell<'a>]> {
        match self {
            Cells::Listed(cells) => Cow::Borrowed(cells),
            Cells::Coded { dictionary, entries } => entries.iter().map(|&entry| dictionary[entry as usize]).collect(),
        }
    }

    /// A cell for each row, to be changed.
    #[inline]
    pub fn to_mut(&mut self) -> &mut Vec<Cell<'a>> {
        if let Cells::Coded { .. } = self {
            *self = Cells::Listed(self.listed().into_owned());
        }
        let Cells::Listed(cells) = self else { unreachable!("the cells were just listed") };
        cells
    }

    /// Appends the rows of `more`.
    pub fn append(&mut self, more: Cells<'a>) {
        match (self, more) {
            (Cells::Coded { dictionary, entries }, Cells::Coded { dictionary: other, entries: more })
                if std::ptr::eq(*dictionary, other) =>
            {
                entries.extend(more)
            }
            (own, more) => own.to_mut().extend(more.iter()),
        }
    }
}

impl<'a> Index<usize> for Cells<'a> {
    type Output = Cell<'a>;

    #[inline]
    fn index(&self, row: usize) -> &Cell<'a> {
        match self {
            Cells::Listed(cells) => &cells[row],
            Cells::Coded { dictionary, entries } => &dictionary[entries[row] as usize],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORDS: [Cell; 2] = [Cell::Text("low"), Cell::Text("high")];

    #[test]
    fn coded_rows_keep_their_words_whatever_is_appended() {
        let others = [Cell::Text("medium")];
        let words = &WORDS;
        let mut cells = Cells::Coded { dictionary: words, entries: vec![1, 0] };
        cells.append(Cells::Coded { dictionary: words, entries: vec![1] });
        assert!(matches!(cells, Cells::Coded { .. }));
        cells.append(Cells::Coded { dictionary: &others, entries: vec![0] });
        cells.append(Cells::Listed(vec![Cell::Number(3.0)]));
        assert_eq!(Vec::from_iter(cells.iter().map(|cell| cell.text())), ["high", "low", "high", "medium", "3"]);
    }
}
