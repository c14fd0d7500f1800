//! Keeps the scores and the index in step with the edited model and with the queue's column of truth, which is
//! the only place that holds it.

use std::sync::Arc;

use cutline_core::policy::{Bar, Exception};
use cutline_core::queue::Truth;
use cutline_engine::dataset::{Analysis, Evaluation, Measures};
use cutline_score::{Model, Scorecard};
use eyre::Result;

use super::jobs::{Inbox, Lane};
use super::model_edit::ModelEdit;
use super::outbox::Outbox;
use super::revision::{Revision, Topic};

/// Past this many changes, building the index again is quicker than looking through its patches.
const MOST_PATCHES: usize = 200;

/// The rebuilds and measurings that are under way. A few reviews patch the index in place, and any other change
/// builds a new analysis on a thread.
#[derive(Default)]
pub(crate) struct Scoring {
    /// The revision that the analysis in use was made from. A rebuild that started earlier is of no use.
    basis: Revision,
    /// The last rebuild that was started.
    started: Revision,
    /// Changes of truth since the index was built. Past [`MOST_PATCHES`], the index lacks some until it is built again.
    patches: usize,
    inbox: Inbox<Result<Analysis>>,
    /// The last measuring that was started.
    measuring_started: Revision,
    /// The last measuring that was taken in.
    measuring_taken: Revision,
    measured: Inbox<Result<Measures>>,
    /// The exceptions and the bar that the user has asked for, until an analysis has them.
    wanted: Option<(Arc<Vec<Exception>>, Bar)>,
}

impl Scoring {
    /// The figures lag behind a change that the user has made.
    pub(crate) fn is_behind(&self) -> bool {
        self.started > self.basis
    }

    /// The exceptions that the user has asked for, which the analysis may not have yet.
    pub(crate) fn exceptions<'a>(&'a self, analysis: &'a Analysis) -> &'a Arc<Vec<Exception>> {
        self.wanted.as_ref().map_or(&analysis.exceptions.list, |(list, _)| list)
    }

    /// Resolves the exceptions again when the list has changed, or when the bar has passed an exception's own bar.
    pub(crate) fn want(
        &mut self,
        list: Arc<Vec<Exception>>,
        evaluation: &mut Evaluation,
        model: &ModelEdit,
        outbox: &mut Outbox,
    ) {
        let Evaluation { analysis, setting, .. } = evaluation;
        let resolved_at = self.wanted.as_ref().map_or(analysis.exceptions.bar, |(_, bar)| *bar);
        let cut = analysis.cut;
        let has_passed_a_bar =
            list.iter().any(|each| each.closes_more(cut, resolved_at) != each.closes_more(cut, setting.bar));
        if list != *self.exceptions(analysis) || has_passed_a_bar {
            self.wanted = Some((list, setting.bar));
            self.rebuild(analysis, model, outbox);
        }
    }

    /// The evidence lags behind the store.
    pub(crate) fn is_measuring(&self) -> bool {
        self.measuring_started > self.measuring_taken
    }

    /// Measures the AUC and the evidence again after each change of the store, since a patch of the index updates neither.
    pub(crate) fn measure(&mut self, analysis: &mut Analysis, model: &ModelEdit, outbox: &mut Outbox) {
        while let Some((stamp, result)) = self.measured.take() {
            if stamp > self.measuring_taken && stamp >= outbox.revisions.of(Topic::Scores) {
                self.measuring_taken = stamp;
                if let Some(measures) = outbox.report(result) {
                    let was_stopped = analysis.is_under_a_stop();
                    analysis.take_measures(measures);
                    // What a stop holds depends on the store, and the inbox follows this topic.
                    if was_stopped || analysis.is_under_a_stop() {
                        outbox.revisions.advance(Topic::Setting);
                    }
                }
                void_if_tuned(analysis, model);
            }
        }
        let changed = outbox.revisions.of(Topic::Store);
        if changed > self.measuring_started {
            self.measuring_started = changed;
            outbox.jobs.push(self.measured.job("measure", Lane::Newest, changed, analysis.measuring()));
        }
    }

    /// Starts afresh after a load has replaced the analysis.
    pub(crate) fn restart(&mut self, analysis: &mut Analysis, model: &ModelEdit, outbox: &mut Outbox) {
        self.basis = outbox.revisions.advance(Topic::Scores);
        self.patches = 0;
        self.wanted = None;
        if model.is_changed() {
            self.rebuild(analysis, model, outbox);
        }
    }

    /// Scores again if the model has changed, and indexes again.
    pub(crate) fn rebuild(&mut self, analysis: &mut Analysis, model: &ModelEdit, outbox: &mut Outbox) {
        void_if_tuned(analysis, model);
        let analysis = analysis.clone();
        let card = model.card().cloned();
        let (exceptions, bar) =
            self.wanted.clone().unwrap_or((analysis.exceptions.list.clone(), analysis.exceptions.bar));
        self.started = outbox.revisions.advance(Topic::Anything);
        outbox.jobs.push(
            self.inbox.job("rebuild", Lane::Newest, self.started, move || rebuilt(analysis, card, exceptions, bar)),
        );
    }

    /// Gives rows their reviewed truth, by patching the index or, after many changes, by building it again.
    pub(crate) fn relabel(
        &mut self,
        mut truths: Vec<(usize, Truth)>,
        analysis: &mut Analysis,
        model: &ModelEdit,
        outbox: &mut Outbox,
    ) {
        truths.retain(|&(row, truth)| analysis.queue.truth[row] != truth);
        let is_patchable = self.patches <= MOST_PATCHES && truths.len() <= MOST_PATCHES;
        self.patches += truths.len();
        for &(row, truth) in &truths {
            if is_patchable {
                analysis.index.relabel(&mut analysis.queue, row, truth);
            } else {
                analysis.queue.set_truth(row, truth);
            }
        }
        if self.patches > MOST_PATCHES && !truths.is_empty() {
            self.rebuild(analysis, model, outbox);
        }
    }

    /// A rebuilt analysis takes over, with the reviews that were made while it was built.
    pub(crate) fn receive(&mut self, analysis: &mut Analysis, model: &ModelEdit, outbox: &mut Outbox) {
        while let Some((stamp, result)) = self.inbox.take() {
            if stamp <= self.basis {
                continue;
            }
            self.basis = stamp;
            self.wanted.take_if(|_| stamp >= self.started);
            let Some(rebuilt) = outbox.report(result) else { continue };
            let truth = std::mem::replace(analysis, rebuilt).queue.truth;
            self.patches = 0;
            void_if_tuned(analysis, model);
            outbox.revisions.advance(Topic::Scores);
            if !Arc::ptr_eq(&truth, &analysis.queue.truth) {
                let later = truth.iter().copied().enumerate().filter(|&(row, own)| analysis.queue.truth[row] != own);
                self.relabel(later.collect(), analysis, model, outbox);
            }
        }
    }
}

/// The slow part of a rebuild, which runs on a thread.
fn rebuilt(
    mut analysis: Analysis,
    card: Option<Arc<Scorecard>>,
    exceptions: Arc<Vec<Exception>>,
    bar: Bar,
) -> Result<Analysis> {
    if let Some(card) = card
        && let Some(model) = analysis.model.clone()
        && card.text != model.card.text
    {
        analysis.rescore(Model { card, ..model })?;
    }
    analysis.reindex(exceptions, bar)?;
    Ok(analysis)
}

/// An edit of the model voids the certificate at once, and not only when the new scores are in.
fn void_if_tuned(analysis: &mut Analysis, model: &ModelEdit) {
    if model.is_changed() && !analysis.evidence.is_voided() {
        analysis.evidence = Arc::new(analysis.evidence.voided());
    }
}
