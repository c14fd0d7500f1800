//! What a format must provide: its records, a block at a time.

use std::sync::Arc;

use cutline_core::queue::{Record, Table};
use eyre::Result;

/// A run of records that can be read again at any time, from any thread. A source keeps blocks instead of records, so a
/// large queue's text need not stay in memory.
pub(crate) trait Block: Send + Sync {
    /// Hands the wanted `fields` of every record to `visit`, in order, as one table or several.
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()>;

    /// Whole records. `rows` ascend without repeats, and rows past the block's end are left out.
    fn records(&self, rows: &[usize]) -> Result<Vec<Record>>;

    /// Visits what [`Block::records`] returns. A format may override this to hand on each record while the record is
    /// still in the processor's cache.
    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        for record in &self.records(rows)? {
            visit(record);
        }
        Ok(())
    }
}

/// One input, read from start to end.
pub(crate) trait Feed: Send {
    /// The format's name as the user sees it, such as "CSV".
    fn format(&self) -> String;

    /// Whether the format lists its fields once, whatever the rows hold. Other formats may leave out a blank field.
    fn has_header(&self) -> bool {
        false
    }

    /// Whether the records come one by one, with no end of input that could show earlier records to be damaged.
    fn is_open_ended(&self) -> bool {
        false
    }

    /// `None` at the end of the input. Threads take turns to call this, so the costly parsing belongs in the block.
    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>>;
}
