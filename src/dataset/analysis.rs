//! A queue that has been read, scored and indexed. It holds nothing that a user sets with a slider.

use std::sync::{Arc, OnceLock};

use color_eyre::eyre::Result;

use jiff::tz::TimeZone;

use super::{Request, draws};
use crate::policy::{Axis, Cut, Decider, Draws, Index, Separation};
use crate::queue::{Calendar, Column, Queue, Record, Role, Seen, Truth, Warning};
use crate::read::Mapping;
use crate::score::{Context, Explanation, Model, Scorecard, Step, Wording};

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
    /// The store's random samples of these items.
    pub draws: Arc<Vec<Draws>>,
    /// What a model would have seen if it were changed now. It is worked out once, when it is first needed.
    pub(super) in_view: Arc<OnceLock<Seen>>,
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
        let mut queue = model.score(&self.queue)?;
        if self.model.as_ref().is_none_or(|old| old.card.tuned_on != model.card.tuned_on) {
            queue.seen = seen_rows(Some(&model.card), &queue, &self.request.zone)?;
        }
        let mut analysis = Analysis { model: Some(model), queue, ..self.clone() };
        analysis.reindex();
        Ok(analysis)
    }

    /// Rebuilds what is derived from the queue's columns.
    pub fn reindex(&mut self) {
        (self.index, self.axis, self.separation) =
            index(&self.queue, self.cut, self.calendar.as_deref(), self.model.as_ref(), &self.draws);
    }

    /// Reads the store's samples again, after something was closed or planned.
    pub fn redraw(&mut self) -> Result<()> {
        self.draws = Arc::new(draws::of(&self.request, &self.queue)?);
        self.reindex();
        Ok(())
    }

    /// The record of the items in view, for what is fitted to their labels. Any of them may yet be reviewed.
    pub fn as_tuning_data(&self) -> Seen {
        let seen = || {
            let all = Queue { truth: Arc::new(vec![Truth::Benign; self.queue.len()]), ..self.queue.clone() };
            // A source that cannot be read again leaves the size, by which the queue is still known.
            Seen::of(&all, 0..all.len(), &self.request.zone)
                .unwrap_or(Seen { rows: Some(all.len()), ..Seen::default() })
        };
        self.in_view.get_or_init(seen).clone()
    }

    /// Whether a card was fitted to all of this queue's items.
    pub fn was_tuned_here(&self, card: &Scorecard) -> bool {
        let seen = seen_rows(Some(card), &self.queue, &self.request.zone);
        seen.map_or(true, |seen| seen.is_some_and(|seen| !seen.contains(&false)))
    }
}

/// `None` when the card has seen none of them.
pub(super) fn seen_rows(card: Option<&Scorecard>, queue: &Queue, zone: &TimeZone) -> Result<Option<Column<bool>>> {
    let seen = card.and_then(|card| card.tuned_on.as_ref()).map(|seen| seen.rows_in(queue, zone)).transpose()?;
    Ok(seen.filter(|seen| seen.contains(&true)).map(Arc::new))
}

pub(super) fn index(
    queue: &Queue,
    cut: Cut,
    calendar: Option<&Calendar>,
    model: Option<&Model>,
    draws: &[Draws],
) -> (Index, Option<Arc<Axis>>, Option<Separation>) {
    let build = || Index::build(queue, cut, calendar).with_samples(queue, draws);
    let (index, separation) = rayon::join(build, || Separation::of_cut(queue, cut));
    let range = model.filter(|_| cut != Cut::Confidence).map(|model| model.card.range());
    let axis = Axis::fit(queue, &index, range).map(Arc::new);
    (index, axis, separation)
}
