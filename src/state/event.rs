//! What the state has to say. Whatever merely changed is found by its revision instead.

use std::path::PathBuf;

use eyre::Report;

use super::command::{FileWriter, LoadReason};
use super::review_log::Bookmark;
use crate::apply::Applied;
use crate::read::MappingQuestion;
use crate::store::Action;

pub enum Event {
    Done(String),
    Failed(Report),
    /// There is no queue to show.
    Fatal(Report),
    /// Row numbers have come to mean other items.
    RowsChanged,
    /// The queue has other roles, another cut or another scale, or is the first.
    RolesChanged,
    BlindChanged,
    /// The whole queue is in.
    Loaded(LoadReason),
    /// It cannot be read until the user has answered.
    MappingNeeded(MappingQuestion, Report),
    /// Where the user left off last time.
    Recalled(Bookmark),
    Undone {
        action: Action,
        items: usize,
        first_row: Option<usize>,
    },
    Applied(Applied),
    /// Nothing was written.
    FileExists(PathBuf, FileWriter),
    Saved {
        message: String,
        is_lasting: bool,
    },
}
