//! What every model provides, and what it is given.

use std::any::Any;
use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Queue, Record};
use eyre::Result;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use super::{EarlierBatches, Engine, Explanation, Inputs, Reason, Scorecard, Section};

/// What a model may need beside the queue.
#[derive(Clone)]
pub struct Context {
    /// The present, against which deadlines and ages are measured.
    pub now: Timestamp,
    /// Score each item as of its own arrival, not as of `now`.
    pub at_arrival: bool,
    pub zone: TimeZone,
    /// Fields that make items alike, broadest first.
    pub keys: Vec<String>,
    /// How old a label must be before it counts as history.
    pub label_delay: Option<SignedDuration>,
    /// Labelled items from before this queue.
    pub past: Option<Queue>,
    /// Set when the queue is one batch of a stream.
    pub earlier: Option<Arc<EarlierBatches>>,
    /// How the queue was read, for a model that reads a priority itself.
    pub mapping: Arc<Mapping>,
    /// Every item is about to be explained.
    pub explains_all: bool,
    /// Nobody will read a message's tone, markers or deadline, nor the urgency that rests on them.
    pub skips_urgency: bool,
}

impl Context {
    /// Whether a model should keep what it finds in each text, which saves reading the text again to explain it. That
    /// takes some hundred bytes for each item, so it is not done for a large queue.
    pub(crate) fn keeps_readings_of(&self, queue: &Queue) -> bool {
        const MOST_ITEMS: usize = 100_000;
        self.explains_all && queue.len() <= MOST_ITEMS
    }
}

/// A model's inputs for one queue. A plain scorecard needs no more than [`Inputs`]; a model that derives
/// its signals adds its own steps around the engine. The card is an argument because its weights can
/// change while the inputs stay.
pub trait Scorer: Send + Sync {
    /// The columns that the card's signals, checks and guards read.
    fn inputs(&self) -> &Inputs;

    /// The queue with its scores and marks, and any other role that the model supplies.
    fn score(&self, card: &Scorecard, queue: &Queue) -> Result<Queue> {
        Ok(Engine::new(card, self.inputs()).score(queue))
    }

    /// How one score was made. This must be quick enough to call for every item.
    fn explain(&self, card: &Scorecard, row: usize, record: &Record) -> Explanation {
        Engine::new(card, self.inputs()).explain(row, record)
    }

    /// The model's own words for the steps that it marked as [`is_worded_by_model`](crate::Step::is_worded_by_model).
    /// Their points add up to those steps' points.
    fn reasons(&self, _card: &Scorecard, _row: usize, _record: &Record) -> Vec<Reason> {
        Vec::new()
    }

    /// What the detail view shows above the item's fields. This may be slow, and may read other records.
    fn sections(&self, card: &Scorecard, _queue: &Queue, _row: usize, record: &Record) -> Vec<Section> {
        Section::featuring(&card.details, record)
    }

    /// What the user should know about how this queue was scored.
    fn notes(&self, card: &Scorecard) -> Vec<String> {
        self.inputs().notes(card)
    }

    /// Whether scores that depend on the clock were worked out as of each item's arrival, and not as of now.
    fn scores_as_of_arrival(&self) -> bool {
        false
    }

    /// What may have been read wrongly in every item, although each has a score.
    fn misreadings(&self, card: &Scorecard) -> Vec<String> {
        self.inputs().misreadings(card)
    }

    /// The default bar, when the model supplies the confidence that the bar cuts.
    fn confidence_bar(&self, _card: &Scorecard) -> Option<f64> {
        None
    }

    /// Each item's row among the inputs, for a model that has several rows of inputs for an item.
    fn input_rows(&self, _card: &Scorecard) -> Option<Vec<Option<usize>>> {
        None
    }

    /// Lets a model's own module get its scorer back from a [`Model`]. No other crate should need this.
    fn as_any(&self) -> &dyn Any;
}

impl Scorer for Inputs {
    fn inputs(&self) -> &Inputs {
        self
    }

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// A scorecard, ready to score one queue.
#[derive(Clone)]
pub struct Model {
    pub card: Arc<Scorecard>,
    pub scorer: Arc<dyn Scorer>,
}

impl Model {
    /// The queue with this model's scores and marks.
    pub fn score(&self, queue: &Queue) -> Result<Queue> {
        self.scorer.score(&self.card, queue)
    }

    /// How the score of the item at `row` was made. `record` is that item's record.
    pub fn explain(&self, row: usize, record: &Record) -> Explanation {
        self.scorer.explain(&self.card, row, record)
    }
}
