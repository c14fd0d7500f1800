//! A queue that has been read, scored and indexed. It holds nothing that a user sets with a slider.

use std::sync::Arc;

use color_eyre::eyre::Result;

use super::{Request, loader};
use crate::policy::{Axis, Cut, Decider, Index, Separation};
use crate::queue::{Calendar, Queue, Record, Role, Warning};
use crate::read::Mapping;
use crate::score::{Context, Explanation, Model, Scorecard, Step, TunedOn, Wording};

#[derive(Clone)]
pub struct Analysis {
    pub request: Arc<Request>,
    /// With the model's scores, and reviews as truth.
    pub queue: Queue,
    pub model: Option<Model>,
    pub context: Context,
    /// As it was used, with every role filled in.
    pub mapping: Mapping,
    pub cut: Cut,
    pub calendar: Option<Arc<Calendar>>,
    pub index: Index,
    /// `None` when there is no number to cut.
    pub axis: Option<Arc<Axis>>,
    /// Of the number that the bar cuts.
    pub separation: Option<Separation>,
    pub words: Wording,
    pub warnings: Vec<Warning>,
}

impl Analysis {
    pub fn decider(&self) -> Decider<'_> {
        Decider::new(&self.queue, self.cut)
    }

    /// How an item's score was made, with flags for what could not be read.
    pub fn explain(&self, row: usize, record: &Record) -> Explanation {
        let mut explanation = match (&self.model, self.queue.score_of(row)) {
            (Some(model), _) => model.explain(row, record),
            (None, None) => Explanation::default(),
            (None, Some(points)) => {
                let name = self.queue.roles.get(&Role::Score).cloned().unwrap_or_default();
                let step = Step { name, points, note: "as the file gives it".to_owned(), ..Step::default() };
                Explanation { score: Some(points), steps: vec![step], ..Explanation::default() }
            }
        };
        explanation.flags.extend(self.queue.marks[row].flags().map(String::from));
        explanation
    }

    /// The same items under another version of the model.
    pub fn rescored(&self, model: Model) -> Result<Analysis> {
        let queue = model.score(&self.queue)?;
        let mut analysis = Analysis { model: Some(model), queue, ..self.clone() };
        analysis.reindex();
        Ok(analysis)
    }

    /// Rebuilds what is derived from the queue's columns.
    pub fn reindex(&mut self) {
        (self.index, self.axis, self.separation) =
            loader::index(&self.queue, self.cut, self.calendar.as_deref(), self.model.as_ref());
        self.index.voided = self.model_was_tuned_here();
    }

    /// Enough about this queue to tell later whether another one overlaps it.
    pub fn as_tuning_data(&self) -> TunedOn {
        let days = self.calendar.as_ref().map(|calendar| <[_; 2]>::from(calendar.span()).map(|date| date.to_string()));
        TunedOn { rows: self.queue.len(), days }
    }

    pub(super) fn model_was_tuned_here(&self) -> bool {
        self.model.as_ref().is_some_and(|model| self.was_tuned_here(&model.card))
    }

    /// Whether a card's weights were changed with some of this queue's labels in view.
    pub fn was_tuned_here(&self, card: &Scorecard) -> bool {
        let Some(tuned) = &card.tuned_on else { return false };
        let here = self.as_tuning_data();
        match (&tuned.days, &here.days) {
            (Some([first, last]), Some([from, to])) => from <= last && first <= to,
            _ => tuned.rows == here.rows,
        }
    }
}
