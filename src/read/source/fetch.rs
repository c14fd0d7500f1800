//! Reads a source's records again, by their ids.

use std::ops::Range;
use std::panic::resume_unwind;
use std::thread;

use cutline_core::parallel;
use cutline_core::queue::{Place, Record, RecordIds, Records, Table};
use eyre::{Result, ensure};

use super::inputs::Source;
use crate::formats::Block;

/// Records this far apart lie in many blocks.
const SCATTERED_OVER: usize = 200_000;
const RELEASED: &str = "the text of a stream's earlier items is not kept";

impl Records for Source {
    fn fields(&self) -> Vec<String> {
        self.context.fields.all()
    }

    fn origin_of(&self, field: &str) -> Option<String> {
        self.derived().origin_of(field)
    }

    fn block_of(&self, id: usize) -> Range<usize> {
        self.locate(id).map_or(id..id + 1, |(_, span)| span)
    }

    fn fetch(&self, ids: &[usize]) -> Result<Vec<Record>> {
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let mut records = self.read_records_side_by_side(&sorted)?;
        for record in &mut records {
            self.joins.add_to(record);
        }
        if sorted == ids {
            return Ok(records);
        }
        Ok(ids.iter().map(|id| records[sorted.partition_point(|other| other < id)].clone()).collect())
    }

    fn fetch_each(&self, ids: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        let are_kept = ids.first().is_some_and(|&first| first >= self.first_id());
        if !(are_kept && ids.is_sorted_by(|a, b| a < b) && self.joins.is_empty()) {
            for record in &self.fetch(ids)? {
                visit(record);
            }
            return Ok(());
        }
        self.by_block(ids, |block, rows| {
            let mut found = 0;
            block.each_record(rows, &mut |record| {
                found += 1;
                visit(record);
            })?;
            Ok(found)
        })
    }

    fn scan(
        &self,
        ids: &RecordIds,
        fields: &[String],
        visit: &(dyn Fn(usize, &Table) -> Result<()> + Sync),
    ) -> Result<()> {
        let mut next = ids.next_from(0);
        ensure!(next.is_none_or(|first| first >= self.first_id()), RELEASED);
        let mut blocks = Vec::new();
        while let Some((block, span)) = next.and_then(|id| self.locate(id)) {
            next = ids.next_from(span.end);
            blocks.push((block, span));
        }
        let visited = parallel::map_items(blocks, |(block, span)| {
            let mut first = span.start;
            self.joins.project(&*block, fields, &mut |table| {
                first += table.len;
                visit(first - table.len, table)
            })
        });
        visited.into_iter().collect()
    }
}

impl Source {
    /// Records without their joined fields. `ids` ascend without repeats.
    pub(super) fn read_records(&self, ids: &[usize]) -> Result<Vec<Record>> {
        let mut records = Vec::with_capacity(ids.len());
        // A message about a stream may still point to a record that has been released.
        for &id in &ids[..ids.partition_point(|&id| id < self.first_id())] {
            let name = self.files().into_iter().next().unwrap_or_default().0;
            records.push(Record::broken(Place::Record(name.into(), id as u64 + 1), "", RELEASED.to_owned()));
        }
        self.by_block(&ids[records.len()..], |block, rows| {
            let before = records.len();
            records.extend(block.records(rows)?);
            Ok(records.len() - before)
        })?;
        Ok(records)
    }

    /// Calls `read` with each block and the rows of `ids` in that block. `read` returns how many rows it found, and a
    /// missing row is an error.
    fn by_block(&self, mut ids: &[usize], mut read: impl FnMut(&dyn Block, &[usize]) -> Result<usize>) -> Result<()> {
        while let Some((block, span)) = ids.first().and_then(|&id| self.locate(id)) {
            let rows: Vec<usize> = ids.iter().take_while(|id| span.contains(id)).map(|id| id - span.start).collect();
            ensure!(read(&*block, &rows)? == rows.len(), "the queue changed since it was read; open it again");
            ids = &ids[rows.len()..];
        }
        ensure!(ids.is_empty(), "a record was asked for before it was read");
        Ok(())
    }

    /// Like [`Source::read_records`], on several threads when `ids` are scattered, as a sorted screenful of a large
    /// file is. The threads are not the pool's, since the pool may be busy with a long job.
    fn read_records_side_by_side(&self, ids: &[usize]) -> Result<Vec<Record>> {
        let spread = ids.last().zip(ids.first()).map_or(0, |(last, first)| last - first);
        if spread < SCATTERED_OVER || ids.len() < 8 {
            return self.read_records(ids);
        }
        thread::scope(|scope| {
            let shares = ids.chunks(ids.len().div_ceil(parallel::threads()));
            let readers: Vec<_> = shares.map(|share| scope.spawn(|| self.read_records(share))).collect();
            let shares = readers.into_iter().map(|reader| reader.join().unwrap_or_else(|panic| resume_unwind(panic)));
            Ok(shares.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }
}
