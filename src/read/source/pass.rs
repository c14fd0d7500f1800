//! A pass over a source's records in order, with the parsing spread over every core.
//!
//! Each thread takes the next block's index from a shared counter, and parses that block. The calling thread puts the
//! finished blocks back in order, and hands their results on.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;

use cutline_core::parallel;
use cutline_core::queue::Table;
use eyre::{Result, ensure};

use super::inputs::Source;
use crate::limits;

/// What a table was converted to. The type is erased so that the threads and channels of a pass are compiled once, at
/// the cost of one allocation for each table.
type Converted = Box<dyn Any + Send>;
/// The tables of one block, each with its number of rows.
type Tables = Vec<(usize, Converted)>;
/// What parsing a block gave. `None` past the last block.
type Parsed = Result<Option<Tables>>;
/// Converts a table, given the id of the table's first record if that is known.
type Convert<'a, T> = &'a (dyn Fn(Option<usize>, &Table) -> T + Sync);
/// Takes a converted table with the id of its first record, and says whether the pass goes on.
type Take<'a, T> = &'a mut dyn FnMut(usize, T) -> Result<ControlFlow<()>>;

/// What the threads of one pass share.
struct Pass<'a> {
    source: &'a Source,
    fields: &'a [String],
    convert: Convert<'a, Converted>,
    /// The index of the next block that no thread has taken.
    tickets: AtomicUsize,
}

impl Pass<'_> {
    fn run(&self, take: Take<Converted>) -> Result<ControlFlow<()>> {
        let first_index = self.tickets.load(Relaxed);
        let mut next_id = self.source.first_id();
        // A worker that waits on a quiet pipe could not be called back, so live input has no workers.
        let workers = if self.source.is_live() { 0 } else { parallel::threads() - 1 };
        thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(16 + 2 * workers);
            for sender in vec![sender; workers] {
                scope.spawn(move || {
                    let mut is_done = false;
                    while !is_done && sender.send(self.parse_next(&mut is_done)).is_ok() {}
                });
            }
            // Blocks that were finished before their turn.
            let mut early = BTreeMap::new();
            let mut is_done = false;
            for index in first_index.. {
                while !early.contains_key(&index) {
                    let (finished_index, parsed) = match finished.try_recv() {
                        Ok(result) => result,
                        // This thread parses too, which saves waking it for each block.
                        Err(_) if !is_done => self.parse_next(&mut is_done),
                        Err(_) => finished.recv().unwrap_or_else(|_| (index, self.parse(index))),
                    };
                    early.insert(finished_index, parsed);
                }
                let Some(tables) = early.remove(&index).transpose()?.flatten() else { break };
                if self.deliver(index, tables, &mut next_id, take)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            // A thread that was ahead may have met a failure.
            for parsed in early.into_values() {
                parsed?;
            }
            for (_, parsed) in finished {
                parsed?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Parses the next block that no thread has taken. Sets `is_done` at the end of the input, and on a failure.
    fn parse_next(&self, is_done: &mut bool) -> (usize, Parsed) {
        let index = self.tickets.fetch_add(1, Relaxed);
        let parsed = self.parse(index);
        *is_done = !matches!(parsed, Ok(Some(_)));
        (index, parsed)
    }

    fn parse(&self, index: usize) -> Parsed {
        let Some(block) = self.source.block(index)? else { return Ok(None) };
        let mut tables = Vec::new();
        let mut first_id = self.source.blocks().first_id_of(index);
        self.source.joins.project(&*block, self.fields, &mut |table| {
            tables.push((table.len, (self.convert)(first_id, table)));
            first_id = first_id.map(|id| id + table.len);
            Ok(())
        })?;
        Ok(Some(tables))
    }

    /// Numbers the records of the block at `index` from `next_id`, and hands its tables to `take`.
    fn deliver(
        &self,
        index: usize,
        tables: Tables,
        next_id: &mut usize,
        take: Take<Converted>,
    ) -> Result<ControlFlow<()>> {
        let end = *next_id + tables.iter().map(|(len, _)| len).sum::<usize>();
        ensure!(end <= limits::RECORDS, "the queue has over {} rows; reduce it with `cutline sql`", limits::RECORDS);
        self.source.blocks_mut().count(index, end);
        for (len, converted) in tables {
            let first_id = *next_id;
            *next_id += len;
            if take(first_id, converted)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

impl Source {
    /// Reads `fields` of every record that has not been released. `convert` runs on every core, and is told the id of
    /// its table's first record when an earlier pass got that far. `take` gets the results in order, each with that id,
    /// and may stop the pass.
    pub(crate) fn read_through<T: Send + 'static>(
        &self,
        fields: &[String],
        convert: Convert<T>,
        take: Take<T>,
    ) -> Result<ControlFlow<()>> {
        let first_index = self.blocks().first_index;
        let pass = Pass {
            source: self,
            fields,
            convert: &|first_id, table| Box::new(convert(first_id, table)),
            tickets: AtomicUsize::new(first_index),
        };
        pass.run(&mut |first_id, converted| take(first_id, *converted.downcast().expect("`convert` made this value")))
    }

    /// Visits tables in order until about `most` records are seen. Live input is not waited on.
    pub(crate) fn read_first(&self, most: usize, fields: &[String], visit: &mut dyn FnMut(&Table)) -> Result<()> {
        let mut index = 0;
        let mut seen = 0;
        while seen < most {
            let block = if self.is_live() { self.known_block(index) } else { self.block(index)? };
            let Some(block) = block else { break };
            self.joins.project(&*block, fields, &mut |table| {
                seen += table.len;
                visit(table);
                Ok(())
            })?;
            index += 1;
        }
        Ok(())
    }
}
