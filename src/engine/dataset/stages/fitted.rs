//! The stage that fits a model to the earlier part of the queue, when the request asks for a model to be learned.

use std::sync::Arc;

use cutline_core::policy::OutsidePlace;
use cutline_score::Scorecard;
use eyre::Result;

use super::draft::Draft;
use super::labelled::Labelled;
use crate::dataset::figures::left_out::LeftOut;
use crate::dataset::labels::header_truth;
use crate::dataset::learning::{FitProgress, OwnFit, left_out_warning};

/// A queue and the model that is to score it. If that model was learned here, the rows are the selected ones already.
pub(super) struct Fitted<'a> {
    pub draft: Draft<'a>,
    pub at_arrival: bool,
    /// Still unfitted only when there were too few labels.
    pub card: Option<Arc<Scorecard>>,
}

impl<'a> Fitted<'a> {
    pub(super) fn new(labelled: Labelled<'a>, progress: FitProgress) -> Result<Fitted<'a>> {
        let Labelled { mut draft, at_arrival } = labelled;
        let loader = draft.loader;
        let card = match loader.unfitted_card() {
            Some(unfitted) => Some(Arc::new(fit(&mut draft, unfitted, progress)?)),
            None => loader.card.clone(),
        };
        if loader.request.learns() {
            draft.warnings.extend(card.as_deref().and_then(left_out_warning));
        }
        Ok(Fitted { draft, at_arrival, card })
    }
}

/// The selection comes first here, since it also chooses the labels that are learned from. When measuring, only the
/// rows that the model has not seen stay in the queue.
fn fit(draft: &mut Draft, unfitted: &Scorecard, progress: FitProgress) -> Result<Scorecard> {
    let loader = draft.loader;
    let request = &loader.request;
    draft.unsplit = request.mode.is_measuring().then(|| draft.queue.clone());
    draft.left_out = LeftOut::by_days(&draft.queue, &request.selection, &request.zone)?;
    if let Some(rows) = loader.chosen_rows(&draft.queue, &mut draft.warnings)? {
        draft.queue = draft.queue.select(&rows);
    }
    let trusted = header_truth::to_learn_from(request, &draft.queue, &draft.mapping)?;
    let trained = loader.learner(unfitted, &trusted, &draft.mapping, &mut draft.warnings)?.on_earlier_part(progress)?;
    if request.mode.is_measuring() {
        let fitted = (0..draft.queue.len()).filter(|row| trained.unseen.binary_search(row).is_err());
        draft.left_out.extend(LeftOut::among(OutsidePlace::Fitted, &draft.queue, fitted));
        draft.queue = draft.queue.select(&trained.unseen);
    }
    draft.own_fit =
        if trained.is_fitted { OwnFit::OnEarlierPart } else { OwnFit::TooFewLabels(trained.summary.clone()) };
    draft.warnings.push(trained.summary);
    Ok(trained.card)
}
