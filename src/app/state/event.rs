//! What the state has to say. Whatever merely changed is found by its revision instead.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_engine::apply::Ending;
use cutline_engine::apply::plan::Proposal;
use cutline_engine::dataset::Evaluation;
use cutline_engine::store::Action;
use cutline_read::MappingQuestion;
use eyre::Report;

use super::command::{FileWriter, LoadReason};
use super::review_log::Bookmark;
use super::served::Served;

/// Something that the screen must react to or tell the user.
pub enum Event {
    /// A command succeeded, and this is what to say of it.
    Done(String),
    /// A command or a job failed, and the queue on screen is still usable.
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
    /// What a plan for labelling would take, with the evaluation that it was worked out for.
    Proposed(Arc<Evaluation>, Proposal),
    /// The plan is in the store, and ready to be served.
    Planned(Served),
    /// The plan that was served has no item left to label here, and the gate has counted every label.
    PlanEnded,
    /// The whole queue is in.
    Loaded(LoadReason),
    /// The queue cannot be read until the user has answered.
    MappingNeeded(MappingQuestion, Report),
    /// Where the user left off last time.
    Recalled(Bookmark),
    Undone {
        action: Action,
        items: usize,
        first_row: Option<usize>,
    },
    Applied(Box<Ending>),
    /// A command of the user's own has succeeded.
    Ran {
        name: String,
        output: String,
    },
    /// The file exists, so nothing was written. The writer comes back, for the user to confirm.
    FileExists(PathBuf, FileWriter),
    Saved {
        message: String,
        is_lasting: bool,
    },
}
