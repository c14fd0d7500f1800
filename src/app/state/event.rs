//! What the state has to say. Whatever merely changed is found by its revision instead.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_engine::apply::Applied;
use cutline_engine::apply::plan::Proposal;
use cutline_engine::dataset::Evaluation;
use cutline_engine::store::Action;
use cutline_read::MappingQuestion;
use eyre::Report;

use super::command::{FileWriter, LoadReason};
use super::review_log::Bookmark;
use super::served::Served;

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
    /// Items have started or stopped being served.
    ServingChanged,
    /// With the last review, it has become safe to stop reading.
    MayStop,
    Proposed(Arc<Evaluation>, Proposal),
    /// It is in the store, and ready to be served.
    Planned(Served),
    /// The plan that was served has no item left to label here, and the gate has counted them all.
    PlanEnded,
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
