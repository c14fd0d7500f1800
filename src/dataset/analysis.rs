//! A queue that has been read, scored and indexed. It holds nothing that a user sets with a slider.

use std::sync::{Arc, OnceLock};

use eyre::Result;

use jiff::tz::TimeZone;

use super::Request;
use super::draws::StoredDraws;
use crate::policy::{Axis, Cut, Decider, Draws, Index, Samples, Separation};
use crate::queue::{Calendar, Column, Queue, Record, Role, Seen, Truth, Warning, WarningKind, same_name};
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
    /// The fields that `--join` gave.
    pub(super) joined: Vec<String>,
    /// When no item came with a label: the fields whose values look like labels, the likeliest first.
    pub likely_truths: Vec<String>,
    pub cut: Cut,
    pub calendar: Option<Arc<Calendar>>,
    pub index: Index,
    /// The store's random samples of these items.
    pub draws: Arc<StoredDraws>,
    /// What a model would have seen if it were changed now. It is worked out once, when it is first needed.
    pub(super) in_view: Arc<OnceLock<Seen>>,
    /// `None` when there is no number to cut.
    pub axis: Option<Arc<Axis>>,
    /// Of the number that the bar cuts.
    pub separation: Option<Separation>,
    pub words: Wording,
    pub warnings: Vec<Warning>,
}

pub struct Measures {
    separation: Option<Separation>,
    samples: Samples,
    draws: Arc<StoredDraws>,
}

impl Analysis {
    pub fn decider(&self) -> Decider<'_> {
        Decider::new(&self.queue, self.cut)
    }

    /// How many labels the model took from this queue, when only the items that it has not seen are left.
    pub fn labels_set_aside(&self) -> Option<u64> {
        let learned = self.model.as_ref()?.card.learned.as_ref()?;
        let is_split = self.request.measuring && self.warnings.iter().any(|warning| warning.kind == WarningKind::Split);
        is_split.then_some(learned.real + learned.benign)
    }

    /// Labels that only measure are not among them.
    pub(super) fn joined_fields_that_decide(&self) -> Vec<String> {
        let card = self.model.as_ref().map(|model| &model.card);
        let learns = card.is_some_and(|card| card.derives("history"));
        let roles = self.queue.roles.iter().filter(|(role, _)| match role {
            Role::Severity | Role::Verdict | Role::Confidence | Role::Score => true,
            Role::Truth | Role::Time | Role::Group => learns,
            Role::Id | Role::Title | Role::Reason | Role::Weight => false,
        });
        let mut fields: Vec<String> = roles.map(|(_, field)| field.clone()).collect();
        if let Some(card) = card {
            fields.extend(card.learned.iter().flat_map(|learned| learned.fields()));
            fields.extend(
                card.inputs()
                    .iter()
                    .map(|(name, _)| name)
                    .chain(card.fields.keys())
                    .flat_map(|name| card.fields_of(name)),
            );
            fields.extend(self.mapping.keys.iter().cloned());
        }
        self.joined.iter().filter(|joined| fields.iter().any(|field| same_name(field, joined))).cloned().collect()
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
            index(&self.queue, self.cut, self.calendar.as_deref(), self.model.as_ref(), &self.draws.samples);
    }

    /// Work for another thread: what reviews, closures and plans have changed since the index was built.
    pub fn measuring(&self) -> impl FnOnce() -> Result<Measures> + Send + use<> {
        let (request, queue, cut, known) = (self.request.clone(), self.queue.clone(), self.cut, self.draws.clone());
        move || {
            let draws = StoredDraws::renewed(known, &request, &queue)?;
            Ok(Measures {
                separation: Separation::of_cut(&queue, cut),
                samples: Samples::build(&queue, cut, &draws.samples),
                draws,
            })
        }
    }

    pub fn take_measures(&mut self, measures: Measures) {
        (self.separation, self.index.samples, self.draws) = (measures.separation, measures.samples, measures.draws);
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
    let (mut index, separation) = rayon::join(|| Index::build(queue, cut, calendar), || Separation::of_cut(queue, cut));
    index.samples = Samples::build(queue, cut, draws);
    let range = model.filter(|_| cut != Cut::Confidence).map(|model| model.card.range());
    let axis = Axis::fit(queue, &index, range).map(Arc::new);
    (index, axis, separation)
}
