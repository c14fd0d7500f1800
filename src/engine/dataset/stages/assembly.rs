//! Runs the stages in their order, for a whole queue, a snapshot or one batch of a stream.

use std::sync::Arc;

use cutline_core::queue::Warning;
use cutline_read::{LoadInProgress, Loaded};
use cutline_score::{EarlierBatches, Scorecard};
use eyre::{OptionExt, Result};

use super::advised::advise;
use super::fitted::Fitted;
use super::indexed::Indexed;
use super::labelled::Labelled;
use super::opened::QueueLoader;
use super::scored::Scored;
use super::settled::Settled;
use crate::dataset::labels::{header_truth, reviews};
use crate::dataset::learning::FitProgress;
use crate::dataset::{Evaluation, Mode, Request, incidents};

impl QueueLoader {
    /// Reads everything. `watch` is called as the queue grows, and stops the read by failing.
    pub fn load(&self, watch: impl FnMut(&LoadInProgress) -> Result<()>) -> Result<Evaluation> {
        self.assemble(self.reader.load(watch)?)
    }

    /// Makes an evaluation of the whole queue, or of a snapshot of what has been read so far.
    pub fn assemble(&self, loaded: Loaded) -> Result<Evaluation> {
        self.assemble_watched(loaded, &mut |_| Ok(()))
    }

    /// [`QueueLoader::assemble`], with word of how far the fit is when a model is learned.
    pub fn assemble_watched(&self, loaded: Loaded, progress: FitProgress) -> Result<Evaluation> {
        self.assemble_after(None, loaded, progress)
    }

    /// `earlier` is what the model remembers of a stream's previous batches.
    pub(super) fn assemble_after(
        &self,
        earlier: Option<Arc<EarlierBatches>>,
        loaded: Loaded,
        progress: FitProgress,
    ) -> Result<Evaluation> {
        let labelled = Labelled::new(self, loaded, earlier.is_some())?;
        let fitted = Fitted::new(labelled, progress)?;
        let scored = Scored::new(fitted, earlier)?;
        let settled = Settled::new(scored)?;
        let indexed = Indexed::new(settled)?;
        advise(indexed)
    }

    /// Fits the request's model to every label. Nothing is measured, so the later stages do not run.
    pub fn learn(&self, loaded: Loaded, progress: FitProgress) -> Result<(Scorecard, Vec<Warning>)> {
        let card = self.unfitted_card().ok_or_eyre("there is no model to fit")?;
        let mut loaded = reviews::overlay(&self.request, loaded)?;
        incidents::find(&self.request, Some(card), &mut loaded, true)?;
        let Loaded { mut queue, mapping, mut warnings } = loaded;
        warnings.extend(header_truth::warning(&self.request, &queue));
        if let Some(rows) = self.chosen_rows(&queue, &mut warnings)? {
            queue = queue.select(&rows);
        }
        let trusted = header_truth::to_learn_from(&self.request, &queue, &mapping)?;
        let fitted = self.learner(card, &trusted, &mapping, &mut warnings)?.on_every_label(progress)?;
        Ok((fitted, warnings))
    }

    /// What `apply` would make of the whole queue under the rule on screen. When the model was learned from the queue
    /// itself, the screen holds only the later items, which measure the model.
    pub fn for_acting(&self, on_screen: Evaluation) -> Result<Evaluation> {
        if on_screen.labels_set_aside().is_none() {
            return Ok(on_screen);
        }
        let request = Request {
            mode: Mode::Decide(on_screen.request.mode.pace()),
            model: on_screen.model.as_ref().map(|model| model.card.clone()),
            field_choices: Default::default(),
            bar: Some(on_screen.setting.bar),
            floor: Some(on_screen.setting.floor.name(&on_screen.queue.scale).to_owned()),
            exceptions: on_screen.exceptions.list.clone(),
            ..Request::clone(&on_screen.request)
        };
        QueueLoader::on(self.reader.source.clone(), request)?.load(|_| Ok(()))
    }
}
