//! What a format must provide: its records, a block at a time.

use std::sync::{Arc, Mutex, PoisonError};

use color_eyre::eyre::Result;
use foldhash::HashSet;

use super::limits;
use crate::queue::{Record, Table};

/// A run of records that can be read again at any time, from any thread.
pub trait Block: Send + Sync {
    /// Hands `fields` of every record to `visit`, in order, as one table or several.
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()>;

    /// Whole records. `rows` ascend without repeats, and those past the end are left out.
    fn records(&self, rows: &[usize]) -> Result<Vec<Record>>;
}

/// One input, read from start to end.
pub trait Feed: Send {
    /// Such as "CSV".
    fn format(&self) -> String;

    /// Cheap, since the calls take turns: the costly parsing belongs in the block.
    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>>;
}

/// What reading has come across so far, in the order that it was first seen.
#[derive(Default)]
pub struct Seen(Mutex<(Vec<String>, HashSet<String>)>);

impl Seen {
    pub fn add(&self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let (ordered, known) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for name in names {
            let name = name.as_ref();
            if ordered.len() < limits::FIELDS && !known.contains(name) {
                known.insert(name.to_owned());
                ordered.push(name.to_owned());
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.len()
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}
