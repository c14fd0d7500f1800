//! The stage that prepares the model for this queue and scores every item, those that are left out included.

use std::sync::Arc;

use cutline_core::queue::{Queue, WarningKind};
use cutline_score as score;
use cutline_score::{Context, EarlierBatches, Model, Scorecard};
use eyre::Result;
use jiff::Timestamp;

use super::draft::Draft;
use super::fitted::Fitted;
use crate::dataset::Mode;
use crate::dataset::figures::left_out::LeftOut;
use crate::dataset::hindsight::history_keys;
use crate::dataset::incidents::{guess_for_scoring, without_guess_unless};
use crate::dataset::labels::header_truth;

/// A queue with its model's scores, or with the file's own when there is no model.
pub(super) struct Scored<'a> {
    pub draft: Draft<'a>,
    pub model: Option<Model>,
    pub context: Context,
    /// The fields that a history model is keyed on. Empty for any other model.
    pub history_keys: Vec<String>,
}

impl<'a> Scored<'a> {
    pub(super) fn new(fitted: Fitted<'a>, earlier: Option<Arc<EarlierBatches>>) -> Result<Scored<'a>> {
        let Fitted { draft, at_arrival, card } = fitted;
        let loader = draft.loader;
        let context = context_of(&draft, at_arrival, earlier);
        let mut scored = Scored { draft, model: None, context, history_keys: Vec::new() };
        match card {
            Some(card) => scored.prepare(card)?,
            None => score::refuse_mixed_scores(&score::models_behind_scores(&scored.draft.queue)?)?,
        }
        if !loader.request.mode.is_partial() {
            loader.refuse_lacking_input()?;
        }
        scored.warn_of_header_truth();
        scored.score_queue()?;
        scored.score_left_out()?;
        scored.warn_of_misreadings();
        Ok(scored)
    }

    fn prepare(&mut self, card: Arc<Scorecard>) -> Result<()> {
        let trusted = queue_for_model(&self.draft)?;
        if card.reads_earlier_labels() {
            self.history_keys = history_keys::checked(&card, &trusted, &self.context)?;
        }
        self.model = Some(Model::prepare(card, &trusted, &self.context)?);
        Ok(())
    }

    /// One warning serves for the history and the queue.
    fn warn_of_header_truth(&mut self) {
        let Draft { loader, queue, warnings, .. } = &mut self.draft;
        let mut queues = loader.past.iter().chain([&*queue]);
        warnings.extend(queues.find_map(|queue| header_truth::warning(&loader.request, queue)));
    }

    fn score_queue(&mut self) -> Result<()> {
        let Some(model) = &self.model else { return Ok(()) };
        self.draft.queue = model.score(&self.draft.queue)?;
        for note in model.scorer.notes(&model.card) {
            self.draft.warnings.push(WarningKind::Model.says(note));
        }
        if model.scorer.scores_as_of_arrival() {
            self.draft.warnings.push(WarningKind::AsOfArrival.says("Each message was scored as of its own arrival."));
        }
        Ok(())
    }

    /// A fit has set its rows aside before they had scores. Without a fit, they are taken from the scored queue.
    fn score_left_out(&mut self) -> Result<()> {
        let Draft { loader, queue, left_out, .. } = &mut self.draft;
        if let Some(model) = &self.model {
            for LeftOut { rows, .. } in left_out.iter_mut() {
                rows.queue = Model::prepare(model.card.clone(), &rows.queue, &self.context)?.score(&rows.queue)?;
            }
        }
        if !loader.learns() {
            *left_out = LeftOut::by_days(queue, &loader.request.selection, &loader.request.zone)?;
        }
        for part in left_out {
            part.scored_by = self.model.as_ref().map(|model| model.card.text.clone());
        }
        Ok(())
    }

    fn warn_of_misreadings(&mut self) {
        let Some(model) = &self.model else { return };
        for text in model.scorer.misreadings(&model.card) {
            self.draft.warnings.push(WarningKind::ModelInput.says(text));
        }
    }
}

fn context_of(draft: &Draft, at_arrival: bool, earlier: Option<Arc<EarlierBatches>>) -> Context {
    let request = &draft.loader.request;
    let guess = guess_for_scoring(request, &draft.queue);
    Context {
        now: request.now.unwrap_or_else(Timestamp::now),
        at_arrival,
        zone: request.zone.clone(),
        keys: draft.mapping.keys.clone(),
        label_delay: request.label_delay,
        past: draft.loader.past.as_ref().map(|past| without_guess_unless(guess, past)),
        earlier,
        mapping: Arc::new(draft.mapping.clone()),
        explains_all: request.mode == Mode::List,
        skips_urgency: false,
    }
}

/// The queue with only the group and the labels that a model may go by.
fn queue_for_model(draft: &Draft) -> Result<Queue> {
    let request = &draft.loader.request;
    let guess = guess_for_scoring(request, &draft.queue);
    header_truth::to_learn_from(request, &without_guess_unless(guess, &draft.queue), &draft.mapping)
}
