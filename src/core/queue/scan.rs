//! How a queue reads the fields that it does not hold: a few fields of every item, or some whole records.

use std::sync::{Mutex, PoisonError};

use eyre::Result;
use foldhash::HashSet;

use super::{Queue, Record, Table};
use crate::parallel;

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
            let batch: Vec<usize> = rows.by_ref().take(RUN * parallel::threads() * 2).collect();
            // A small queue still keeps every core busy.
            let run = batch.len().div_ceil(parallel::threads() * 4).max(256);
            let runs = parallel::map_items(batch.chunks(run), |run| -> Result<Vec<T>> {
                let ids: Vec<usize> = run.iter().map(|&row| self.record_ids.of(row)).collect();
                let mut results = Vec::with_capacity(run.len());
                self.source.fetch_each(&ids, &mut |record| results.push(convert(run[results.len()], record)))?;
                Ok(results)
            });
            runs.into_iter().collect::<Result<Vec<_>>>()?.into_iter().try_for_each(&mut take)?;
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
