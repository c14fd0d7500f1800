//! Everything that can be asked of the state.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_core::policy::{Goals, Setting};
use cutline_core::queue::Doubt;
use cutline_core::queue::pulled::DismissalReason;
use cutline_engine::apply::plan::NewPlan;
use cutline_engine::dataset::{Evaluation, Output, OutputKind, Request};
use cutline_engine::store::{Assignment, Closure, Judgement};
use cutline_score::Scorecard;
use eyre::Result;

use super::exceptions::ExceptionChange;
use super::served::Served;
use crate::own_action::OwnAction;

/// A change that the user asks for. Items are named by their rows in the queue.
pub enum Command {
    /// Moves the bar and the floor, without closing anything.
    Set(Setting),
    /// Says that the guess behind a doubt is right.
    Accept(Doubt),
    /// Keeps a setting to compare the current setting with.
    Pin(Option<Setting>),
    SetGoals(Goals),
    ChangeExceptions(ExceptionChange),
    /// Lets one of the compared triagers decide, by its place among the candidates. `None` takes the one that clears the
    /// most while certified, if there is one.
    ChooseTriager(Option<usize>),

    /// Reads the queue again. On a failure, the queue that is open stays.
    Load(Box<Request>, LoadReason),
    /// Pulls from the console again, and opens what comes.
    Pull,
    /// Gives one of the model's knobs, by its place among them, a value.
    TurnKnob(usize, f64),
    EditModel(Box<Scorecard>),
    /// Goes back to the model as it was loaded.
    ResetModel,
    ReloadModelFile,

    Review(Vec<usize>, Judgement),
    /// A benign review that is also an order to close, with its note.
    Dismiss(Vec<usize>, DismissalReason, String),
    /// Claims, releases, snoozes or wakes items.
    Assign(Vec<usize>, Assignment),
    Note(Vec<usize>, String),
    /// Words to add as tags, or to take off when they start with a minus.
    Tag(Vec<usize>, String),
    Undo,
    /// Starts or ends a blind review. Whatever was being served stops.
    SetBlind(bool),
    /// Starts putting items before the reviewer one by one, or stops with `None`.
    Serve(Option<Served>),
    /// Works out a plan for labelling, and records nothing.
    ProposePlan(Box<Evaluation>),
    /// Draws the plan's sample, for the items and the setting that it was proposed for.
    RecordPlan(NewPlan, Arc<Evaluation>),
    /// Keeps how the queue is read, with a screen's own description of its layout, for whoever opens it next.
    SaveLayout(serde_json::Value),
    /// Reviews a closure of the store, whether or not its item is in this queue.
    CheckClosure(Arc<Closure>, Judgement),
    Reopen(Arc<Closure>),
    /// Stops the store's policy by hand, with a note that may be empty.
    Stop(String),
    /// Lifts the store's stop, with a note.
    Resume(String),
    /// Keeps a row and a screen's own description of its view, for the next sitting.
    Remember(usize, String),
    /// Keeps a screen's own description of a view under a name, for every queue of the store. An empty one removes it.
    SaveView(String, String),
    /// Hands items to a command of the user's own.
    RunOwn(OwnAction, Vec<usize>),
    /// Closes items for real, as they stood when the user was asked.
    Apply(Box<Evaluation>),

    /// Writes a file. A file that exists is replaced only when `replace` is set.
    Save {
        path: PathBuf,
        writer: FileWriter,
        replace: bool,
    },
}

/// Why the queue is read. The reason comes back in [`super::Event::Loaded`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadReason {
    Opening,
    Mapping,
    Model,
    ModelFile,
    /// A field that looked like the truth, or like another role, is taken for it.
    Role,
    /// A model is fitted to the queue.
    Learning,
    /// The model is fitted again, to other fields.
    Fields,
    Present,
    Inversion,
    Triagers,
    Selection,
    /// A new pull takes the place of the last.
    Pull,
}

impl LoadReason {
    /// Whether the load fits a model.
    pub(super) fn is_fit(self) -> bool {
        matches!(self, LoadReason::Learning | LoadReason::Fields)
    }
}

type Write = dyn Fn(&Output) -> Result<String> + Send + Sync;

/// What a file is to hold.
#[derive(Clone)]
pub struct FileWriter {
    pub kind: OutputKind,
    /// The writer's message is still of use once the screen has gone.
    pub is_lasting: bool,
    /// Writes the file, and returns what to tell the user.
    pub write: Arc<Write>,
}

impl FileWriter {
    pub fn new(kind: OutputKind, write: impl Fn(&Output) -> Result<String> + Send + Sync + 'static) -> FileWriter {
        FileWriter { kind, is_lasting: false, write: Arc::new(write) }
    }
}
