//! How a queue reaches the fields that it does not hold.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use eyre::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::{Cell, Queue, Record};

/// Some fields of a run of records, by column.
#[derive(Debug, Default)]
pub struct Table<'a> {
    pub len: usize,
    /// One per field asked for, each `len` long.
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

    pub fn push_broken(&mut self) {
        self.broken.push(self.len);
        self.columns.iter_mut().for_each(|column| column.push(Cell::MISSING));
        self.len += 1;
    }

    /// Only `rows`, which ascend.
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
    /// Every field seen so far, nested ones as dotted paths.
    fn fields(&self) -> Vec<String>;

    /// The field whose text this one is taken out of, if any.
    fn origin_of(&self, _field: &str) -> Option<String> {
        None
    }

    /// Whole records, in the order of `ids`.
    fn fetch(&self, ids: &[usize]) -> Result<Vec<Record>>;

    /// [`Records::fetch`], one at a time.
    fn fetch_each(&self, ids: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        self.fetch(ids).map(|records| records.iter().for_each(visit))
    }

    /// Calls `visit` with tables that cover at least `ids`, each with the id of its first record.
    /// The calls come from several threads, in any order.
    fn scan(
        &self,
        ids: Range<usize>,
        fields: &[String],
        visit: &(dyn Fn(usize, &Table) -> Result<()> + Sync),
    ) -> Result<()>;
}

/// Which records are items. A preset can leave some out, such as superseded updates.
#[derive(Clone, Debug)]
pub enum RecordIds {
    Run(Range<usize>),
    /// Ascending.
    Listed(Arc<Vec<usize>>),
}

impl RecordIds {
    pub fn of(&self, row: usize) -> usize {
        match self {
            RecordIds::Run(run) => run.start + row,
            RecordIds::Listed(ids) => ids[row],
        }
    }

    /// How many items come before this record.
    fn rows_before(&self, id: usize) -> usize {
        match self {
            RecordIds::Run(run) => id.clamp(run.start, run.end) - run.start,
            RecordIds::Listed(ids) => ids.partition_point(|&other| other < id),
        }
    }
}

impl Queue {
    pub fn record(&self, row: usize) -> Result<Record> {
        Ok(self.records(&[row])?.remove(0))
    }

    /// Whole records, in the order of `rows`. Ask for many at once: neighbours share a read.
    pub fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        self.source.fetch(&rows.iter().map(|&row| self.record_ids.of(row)).collect::<Vec<_>>())
    }

    /// Runs `convert` on the whole record of each of `rows` on every core, and hands the results to
    /// `take` in order, a batch at a time.
    pub fn convert_records<T: Send>(
        &self,
        rows: impl IntoIterator<Item = usize>,
        convert: impl Fn(usize, &Record) -> T + Sync,
        mut take: impl FnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        const RUN: usize = 4096;
        let mut rows = rows.into_iter().peekable();
        while rows.peek().is_some() {
            let batch: Vec<usize> = rows.by_ref().take(RUN * rayon::current_num_threads() * 2).collect();
            // A small queue still keeps every core busy.
            let run = batch.len().div_ceil(rayon::current_num_threads() * 4).max(256);
            let runs = batch.par_chunks(run).map(|run| -> Result<Vec<T>> {
                let ids: Vec<usize> = run.iter().map(|&row| self.record_ids.of(row)).collect();
                let mut results = Vec::with_capacity(run.len());
                self.source.fetch_each(&ids, &mut |record| results.push(convert(run[results.len()], record)))?;
                Ok(results)
            });
            runs.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// Reads `fields` of every item on every core. `convert` gets a table and the row of its first
    /// item; the results come back in the queue's order.
    pub fn scan<T: Send>(
        &self,
        fields: &[String],
        convert: impl Fn(usize, &Table) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let ids = &self.record_ids;
        let results = Mutex::new(Vec::new());
        self.source.scan(ids.of(0)..ids.of(self.len() - 1) + 1, fields, &|first_id, table| {
            let rows = ids.rows_before(first_id)..ids.rows_before(first_id + table.len);
            if rows.is_empty() {
                return Ok(());
            }
            let result = if rows.len() == table.len {
                convert(rows.start, table)?
            } else {
                let kept: Vec<usize> = rows.clone().map(|row| ids.of(row) - first_id).collect();
                convert(rows.start, &table.select(&kept))?
            };
            results.lock().unwrap_or_else(PoisonError::into_inner).push((rows.start, result));
            Ok(())
        })?;
        let mut results = results.into_inner().unwrap_or_else(PoisonError::into_inner);
        results.sort_unstable_by_key(|(row, _)| *row);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }

    /// The fields that hold no further fields.
    pub fn leaf_fields(&self) -> Vec<String> {
        let all = self.source.fields();
        let outer: HashSet<&str> =
            all.iter().flat_map(|field| field.match_indices('.').map(|(dot, _)| &field[..dot])).collect();
        all.iter().filter(|field| !outer.contains(field.as_str())).cloned().collect()
    }

    /// The source's own spelling of a field, if any record has it.
    pub fn find_field(&self, name: &str) -> Option<String> {
        self.source.fields().into_iter().find(|field| super::same_name(field, name))
    }
}
