//! How a queue reads the fields that it does not hold: a few fields of every item, or some whole records.

use std::sync::{Mutex, PoisonError};

use eyre::Result;
use foldhash::HashSet;

use super::{Queue, Record, Table};
use crate::parallel;
use crate::sorting::Ordered;

/// So many rows are converted for each thread before any is handed on.
const ROWS_FOR_A_THREAD: usize = 16_384;
const RUNS_FOR_A_THREAD: usize = 8;
const SHORTEST_RUN: usize = 256;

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
        take: impl FnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        self.gather_into(rows, Vec::with_capacity, |results, row, record| results.push(convert(row, record)), take)
    }

    /// As [`Queue::convert_records`], but `add` puts each record of a run into one value, such as a buffer of text.
    pub fn gather_records<Gathered: Default + Send>(
        &self,
        rows: impl IntoIterator<Item = usize>,
        add: impl Fn(&mut Gathered, usize, &Record) + Sync,
        take: impl FnMut(Gathered) -> Result<()>,
    ) -> Result<()> {
        self.gather_into(rows, |_| Gathered::default(), add, take)
    }

    /// `empty` makes the value for a run of so many rows.
    fn gather_into<Gathered: Send>(
        &self,
        rows: impl IntoIterator<Item = usize>,
        empty: fn(usize) -> Gathered,
        add: impl Fn(&mut Gathered, usize, &Record) + Sync,
        mut take: impl FnMut(Gathered) -> Result<()>,
    ) -> Result<()> {
        let mut rows = rows.into_iter().peekable();
        while rows.peek().is_some() {
            let batch: Vec<usize> = rows.by_ref().take(ROWS_FOR_A_THREAD * parallel::threads()).collect();
            let runs = parallel::map_items(self.runs_of(&batch), |run| {
                let mut gathered = empty(run.len());
                self.each_record(run, &mut |row, record| add(&mut gathered, row, record)).map(|()| gathered)
            });
            for gathered in runs {
                take(gathered?)?;
            }
        }
        Ok(())
    }

    /// Cuts rows into enough runs to keep every core busy. Where it can, a run ends with a block of the source, so that
    /// no block is read twice.
    fn runs_of<'r>(&self, mut rows: &'r [usize]) -> Vec<&'r [usize]> {
        let usual = rows.len().div_ceil(parallel::threads() * RUNS_FOR_A_THREAD).max(SHORTEST_RUN);
        let longest = rows.len().div_ceil(parallel::threads()).max(usual);
        let mut runs = Vec::new();
        while rows.len() > usual {
            let block = self.source.block_of(self.record_ids.of(rows[usual - 1]));
            let further = rows[usual..].iter().take(longest - usual);
            let length = usual + further.take_while(|&&row| block.contains(&self.record_ids.of(row))).count();
            runs.push(&rows[..length]);
            rows = &rows[length..];
        }
        runs.extend(Some(rows).filter(|rest| !rest.is_empty()));
        runs
    }

    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(usize, &Record)) -> Result<()> {
        let ids: Vec<usize> = rows.iter().map(|&row| self.record_ids.of(row)).collect();
        let mut done = 0;
        self.source.fetch_each(&ids, &mut |record| {
            visit(rows[done], record);
            done += 1;
        })
    }

    /// Reads `fields` of every item on every core. `convert` gets a table and the row of its first
    /// item; the results come back in the queue's order.
    pub fn scan<T: Send>(
        &self,
        fields: &[String],
        convert: impl Fn(usize, &Table) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.scan_first(self.len(), fields, convert)
    }

    /// [`Queue::scan`] of only the first `len` rows.
    pub(super) fn scan_first<T: Send>(
        &self,
        len: usize,
        fields: &[String],
        convert: impl Fn(usize, &Table) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if len == 0 {
            return Ok(Vec::new());
        }
        let ids = &self.record_ids.first(len);
        let results = Mutex::new(Vec::new());
        self.source.scan(ids, fields, &|first_id, table| {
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
        results.order_by_key(|(row, _)| *row);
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
