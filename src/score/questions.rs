//! What other crates may ask about a model, so that none of them needs to know which model it has.
//!
//! When outside code must treat some models differently, add a question here that names the reason.

use cutline_core::queue::Queue;
use eyre::{OptionExt, Result};

use super::learned::{TermKind, signals};
use super::message::Grid;
use super::{Model, Scorecard, latest_built_in};

impl Scorecard {
    /// Whether the model's points come from a fit to labels, be that fit done or still to do.
    ///
    /// A fit chooses its own inputs from all of the queue's fields, a confidence and a mail priority included, and the
    /// card then holds everything that was taken from the labels.
    pub fn is_made_by_fitting(&self) -> bool {
        self.derives("learned")
    }

    /// Whether the model must be fitted before it can score.
    pub fn is_unfitted(&self) -> bool {
        self.is_made_by_fitting() && self.learned.is_none()
    }

    /// The fields that a fit chose to read. Empty for a model that has not been fitted.
    pub fn fitted_fields(&self) -> Vec<String> {
        self.learned.as_ref().map(|learned| learned.fields()).unwrap_or_default()
    }

    /// How many labels the model was fitted to.
    pub fn fitted_labels(&self) -> Option<u64> {
        self.learned.as_ref().map(|learned| learned.real + learned.benign)
    }

    /// How many terms a fitted model has. Switching a field off lowers the number.
    pub fn fitted_terms(&self) -> Option<usize> {
        self.learned.as_ref().map(|learned| learned.terms.len())
    }

    /// Whether scoring an item reads the labels, times and groups of earlier items that have the same keys.
    pub fn reads_earlier_labels(&self) -> bool {
        self.derives("history")
    }

    /// Whether the scores rest on labels, either through a fit or through the earlier items of the queue.
    pub fn scores_by_labels(&self) -> bool {
        self.is_made_by_fitting() || self.reads_earlier_labels()
    }

    /// Whether an item's score depends on its own fields only, and not on the clock or on other items.
    pub fn scores_each_item_alone(&self) -> bool {
        self.derive.is_none() || self.learned.is_some()
    }

    /// Whether the model compares items with each other, yet keeps nothing of a stream's earlier batches.
    pub fn sees_only_one_batch(&self) -> bool {
        !self.scores_each_item_alone() && !self.scores_by_labels() && !self.derives("message")
    }

    /// Whether the model checks grades from 0 to 3, so that a triager must be asked for a grade and not a verdict.
    pub fn takes_grades(&self) -> bool {
        self.derives("screening")
    }

    /// Whether a verdict or a score in the queue should be used instead of this model, when it was only recognised.
    ///
    /// Many exports have a subject and a body beside a triager's answer, and the user came to judge that answer.
    pub fn yields_to_a_triager(&self) -> bool {
        self.name == "message"
    }

    /// The fields whose words a fitted model counts. `None` when the model reads no text at all, which is more than
    /// having no such field, since a message's signals are read from its text too.
    pub fn fitted_texts(&self) -> Option<Vec<String>> {
        let learned = self.learned.as_ref()?;
        let texts = learned.terms.iter().filter(|term| term.kind == TermKind::Text);
        let fields: Vec<String> = texts.flat_map(|term| term.fields.clone()).collect();
        (!fields.is_empty() || learned.reads_signals()).then_some(fields)
    }

    /// The built-in model to offer for a queue that has labels and times, and no score.
    pub fn by_earlier_labels() -> Result<Scorecard> {
        latest_built_in("history").ok_or_eyre("no built-in model reads earlier labels")?
    }

    /// Whether some built-in model would read this field as an item's own text.
    pub fn takes_for_a_body(field: &str) -> bool {
        signals::sources(&[field.to_owned()]).is_ok_and(|sources| !sources.bodies.is_empty())
    }
}

impl Model {
    /// The matrix by which the model gives each item a priority, if it has one. This passes over the queue.
    pub fn priority_matrix(&self, queue: &Queue) -> Option<Grid> {
        Grid::of(self, queue)
    }
}
