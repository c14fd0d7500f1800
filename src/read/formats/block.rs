//! What a format must provide: its records, a block at a time.

use std::sync::Arc;

use cutline_core::queue::{Record, Table};
use eyre::Result;

/// A run of records that can be read again at any time, from any thread.
pub trait Block: Send + Sync {
    /// Hands `fields` of every record to `visit`, in order, as one table or several.
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()>;

    /// Whole records. `rows` ascend without repeats, and those past the end are left out.
    fn records(&self, rows: &[usize]) -> Result<Vec<Record>>;

    /// [`Block::records`], one at a time, so that each can be done with while it is in the cache.
    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        self.records(rows).map(|records| records.iter().for_each(visit))
    }
}

/// One input, read from start to end.
pub trait Feed: Send {
    /// Such as "CSV".
    fn format(&self) -> String;

    /// Whether its records come one by one, with no end that could show the earlier ones to be damaged.
    fn is_open_ended(&self) -> bool {
        false
    }

    /// Cheap, since the calls take turns: the costly parsing belongs in the block.
    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>>;
}
