//! The known hindsight and the suspects of a whole queue, together.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Queue, is_hidden};
use eyre::Result;

use super::judging::{Suspect, suspects};
use super::names::known_fields;

/// All the hindsight in one queue.
#[derive(Clone, Debug, Default)]
pub struct Hindsight {
    pub known: Vec<String>,
    pub suspects: Vec<Suspect>,
}

impl Hindsight {
    /// On a labelled queue this reads a sample of every field, so it is for work that reads them all anyway.
    pub fn of(queue: &Queue, mapping: &Mapping) -> Result<Hindsight> {
        let known = known_fields(queue, mapping);
        let mut others = queue.leaf_fields();
        others.retain(|field| !is_hidden(field, &known));
        Ok(Hindsight { suspects: suspects(queue, &others)?, known })
    }

    /// Every field that holds any hindsight, if only in a tag.
    pub fn fields(&self) -> Vec<String> {
        let suspected = self.suspects.iter().map(|suspect| &suspect.field);
        self.known.iter().chain(suspected).cloned().collect()
    }
}
