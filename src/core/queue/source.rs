//! The source behind a queue, which still has the fields that the queue does not hold.

use std::ops::Range;
use std::sync::Arc;

use eyre::Result;

use super::{Cell, Record};

/// Some fields of a run of records, by column.
#[derive(Debug, Default)]
pub struct Table<'a> {
    pub len: usize,
    /// A column for each field that was asked for, each `len` long.
    pub columns: Vec<Vec<Cell<'a>>>,
    /// The rows that could not be parsed, ascending. Their cells are missing.
    pub broken: Vec<usize>,
    /// For a column that its file keeps as a dictionary, each row's entry, which saves reading a word on every row.
    pub entries: Vec<Option<Vec<u32>>>,
}

impl<'a> Table<'a> {
    pub fn new(fields: usize, capacity: usize) -> Table<'a> {
        Table { columns: (0..fields).map(|_| Vec::with_capacity(capacity)).collect(), ..Table::default() }
    }

    /// The same rows with other cells.
    pub fn with_columns<'c>(&self, columns: Vec<Vec<Cell<'c>>>) -> Table<'c> {
        Table { len: self.len, columns, broken: self.broken.clone(), entries: Vec::new() }
    }

    /// Adds a row that could not be parsed.
    pub fn push_broken(&mut self) {
        self.broken.push(self.len);
        for column in &mut self.columns {
            column.push(Cell::MISSING);
        }
        self.len += 1;
    }

    /// The table of only `rows`, which ascend.
    pub fn select(&self, rows: &[usize]) -> Table<'a> {
        Table {
            len: rows.len(),
            columns: self.columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect(),
            broken: self.broken.iter().filter_map(|row| rows.binary_search(row).ok()).collect(),
            entries: Vec::new(),
        }
    }
}

/// The records behind a queue, numbered from zero in the order that they were read.
pub trait Records: Send + Sync {
    /// Every field seen so far, with nested fields as dotted paths.
    fn fields(&self) -> Vec<String>;

    /// The field whose text a derived field is taken out of. `None` for any other field.
    fn origin_of(&self, _field: &str) -> Option<String> {
        None
    }

    /// The records that are read together with this one.
    fn block_of(&self, id: usize) -> Range<usize> {
        id..id + 1
    }

    /// Whole records, in the order of `ids`.
    fn fetch(&self, ids: &[usize]) -> Result<Vec<Record>>;

    /// [`Records::fetch`], one at a time.
    fn fetch_each(&self, ids: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        for record in self.fetch(ids)? {
            visit(&record);
        }
        Ok(())
    }

    /// Calls `visit` with tables that cover at least `ids`, each with the id of its first record.
    /// The calls come from several threads, in any order.
    fn scan(
        &self,
        ids: &RecordIds,
        fields: &[String],
        visit: &(dyn Fn(usize, &Table) -> Result<()> + Sync),
    ) -> Result<()>;
}

/// Which records are items. A preset can leave some out, such as superseded updates.
#[derive(Clone, Debug)]
pub enum RecordIds {
    /// Every record of a range is an item.
    Run(Range<usize>),
    /// The records that are items, ascending.
    Listed(Arc<Vec<usize>>),
}

impl RecordIds {
    /// The id of a row's record.
    pub fn of(&self, row: usize) -> usize {
        match self {
            RecordIds::Run(run) => run.start + row,
            RecordIds::Listed(ids) => ids[row],
        }
    }

    /// The least of these ids that is `id` or greater.
    pub fn next_from(&self, id: usize) -> Option<usize> {
        match self {
            RecordIds::Run(run) => Some(id.max(run.start)).filter(|next| run.contains(next)),
            RecordIds::Listed(ids) => ids.get(self.rows_before(id)).copied(),
        }
    }

    /// The ids of the first `rows` rows.
    pub(super) fn first(&self, rows: usize) -> RecordIds {
        match self {
            RecordIds::Run(run) => RecordIds::Run(run.start..run.start + rows),
            RecordIds::Listed(ids) if rows < ids.len() => RecordIds::Listed(Arc::new(ids[..rows].to_vec())),
            RecordIds::Listed(_) => self.clone(),
        }
    }

    /// How many items come before this record.
    pub(super) fn rows_before(&self, id: usize) -> usize {
        match self {
            RecordIds::Run(run) => id.clamp(run.start, run.end) - run.start,
            RecordIds::Listed(ids) => ids.partition_point(|&other| other < id),
        }
    }
}
