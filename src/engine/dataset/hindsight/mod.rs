//! Which fields and words are hindsight: filled in after triage. Whatever reads them is perfect on the past and blind
//! on new items.
//!
//! Some fields are *known* to be hindsight, because they hold the truth or a preset names them. Nothing may decide by
//! those. Others are *suspects*, shown by their names or by the labels, and a user can vouch for one with `--use`.
//! The learner, the history model, the backlog, suggestions, exceptions and `ask` all ask here.

mod judging;
mod names;
mod tags;
mod values;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Queue, is_hidden};
use eyre::Result;

pub use self::judging::{JudgedFields, Suspect, judge, suspects};
pub use self::names::is_named_so;
pub(crate) use self::names::{is_the_rule, known_fields};
pub use self::tags::without_tags;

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
