//! A pass over a source's records in order, with the parsing spread over every core.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::thread;

use cutline_core::queue::Table;
use eyre::{Result, ensure};

use super::Source;
use crate::limits;

impl Source {
    /// Reads every record that is kept. `convert` runs on every core; it is told the id of its
    /// table's first record when an earlier pass got that far. `take` gets the results in order, each
    /// with that id, and may stop the pass.
    pub(crate) fn read_through<T: Send>(
        &self,
        fields: &[String],
        convert: impl Fn(Option<usize>, &Table) -> T + Sync,
        mut take: impl FnMut(usize, T) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let work = |index: usize| -> Result<Option<Vec<(usize, T)>>> {
            let Some(block) = self.block(index)? else { return Ok(None) };
            let mut parts = Vec::new();
            let mut first_id = self.blocks().first_id_of(index);
            self.joins.project(&*block, fields, &mut |table| {
                parts.push((table.len, convert(first_id, table)));
                first_id = first_id.map(|id| id + table.len);
                Ok(())
            })?;
            Ok(Some(parts))
        };
        let first_index = self.blocks().first_index;
        let mut next_id = self.first_id();
        let mut deliver = |index: usize, parts: Vec<(usize, T)>| -> Result<ControlFlow<()>> {
            let end = next_id + parts.iter().map(|(len, _)| len).sum::<usize>();
            ensure!(
                end <= limits::RECORDS,
                "the queue has over {} rows; reduce it with `cutline sql`",
                limits::RECORDS
            );
            self.blocks_mut().count(index, end);
            for (len, part) in parts {
                next_id += len;
                if take(next_id - len, part)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        // A worker that waits on a quiet pipe could not be called back, so live input has none.
        let workers = if self.is_live() { 0 } else { rayon::current_num_threads() - 1 };
        let tickets = AtomicUsize::new(first_index);
        let next = |is_done: &mut bool| {
            let index = tickets.fetch_add(1, Relaxed);
            let result = work(index);
            *is_done = !matches!(result, Ok(Some(_)));
            (index, result)
        };
        thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(16 + 2 * workers);
            for sender in vec![sender; workers] {
                scope.spawn(move || {
                    let mut is_done = false;
                    while !is_done && sender.send(next(&mut is_done)).is_ok() {}
                });
            }
            let mut early = BTreeMap::new();
            let mut is_done = false;
            for index in first_index.. {
                // This thread parses too, which saves waking it for each block.
                while !early.contains_key(&index) {
                    early.extend([match finished.try_recv() {
                        Ok(result) => result,
                        Err(_) if !is_done => next(&mut is_done),
                        Err(_) => finished.recv().unwrap_or_else(|_| (index, work(index))),
                    }]);
                }
                let Some(parts) = early.remove(&index).transpose()?.flatten() else { break };
                if deliver(index, parts)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            early.into_values().try_for_each(|result| result.map(drop))?;
            finished.into_iter().try_for_each(|(_, result)| result.map(drop))?;
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Visits tables in order until about `most` records are seen. Live input is not waited on.
    pub(crate) fn read_first(&self, most: usize, fields: &[String], mut visit: impl FnMut(&Table)) -> Result<()> {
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
