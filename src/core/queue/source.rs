//! The source behind a queue, which still has the fields that the queue does not hold.

use std::ops::Range;
use std::sync::Arc;

use eyre::Result;

use super::{Record, Table};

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
