//! The model as the user has changed it. The scores follow a moment later.

use std::sync::Arc;

use cutline_core::queue::Warning;
use cutline_engine::dataset::Analysis;
use cutline_score::{Knob, Scorecard};
use eyre::{OptionExt, Result};

/// The queue's model, with the user's changes and the means to take them back.
#[derive(Default)]
pub struct ModelEdit {
    /// The model as it was loaded.
    original: Option<Arc<Scorecard>>,
    /// The model with the user's changes. While there are none, this is the same `Arc` as `original`.
    card: Option<Arc<Scorecard>>,
    /// The model's knobs, with the values that they were loaded with.
    knobs: Vec<Knob>,
    /// Why the model file could not be read again.
    pub(super) file_warning: Option<Warning>,
}

impl ModelEdit {
    pub fn card(&self) -> Option<&Arc<Scorecard>> {
        self.card.as_ref()
    }

    pub fn knobs(&self) -> &[Knob] {
        &self.knobs
    }

    pub fn is_changed(&self) -> bool {
        self.card.as_ref().zip(self.original.as_ref()).is_some_and(|(card, original)| !Arc::ptr_eq(card, original))
    }

    pub fn value_of(&self, knob: &Knob) -> f64 {
        self.card.as_ref().and_then(|card| card.value_of(knob)).unwrap_or(knob.value)
    }

    /// Takes the model of a queue that has just been loaded. The user's changes stay when the model is the same.
    pub(super) fn adopt(&mut self, analysis: &Analysis) {
        let loaded = analysis.model.as_ref().map(|model| model.card.clone());
        if self.original.as_ref().map(|card| &card.text) != loaded.as_ref().map(|card| &card.text) {
            let knobs = loaded.iter().flat_map(|card| card.knobs()).collect();
            *self = ModelEdit { original: loaded.clone(), card: loaded, knobs, file_warning: None };
        }
    }

    pub(super) fn turn(&mut self, index: usize, value: f64, analysis: &Analysis) -> Result<()> {
        let (knob, card) = self.knobs.get(index).zip(self.card.as_ref()).ok_or_eyre("the model has no such weight")?;
        self.change(card.turned(knob, value)?, analysis)
    }

    /// The card notes which labels were in view, which voids their certificate.
    pub(super) fn change(&mut self, card: Scorecard, analysis: &Analysis) -> Result<()> {
        let card = card.tuned(&analysis.as_tuning_data())?;

        let is_as_loaded = self.original.as_deref().and_then(Scorecard::fitted_terms) == card.fitted_terms()
            && self.knobs.iter().all(|knob| card.value_of(knob) == Some(knob.value))
            && self.original.as_deref().map(settings) == Some(settings(&card));
        self.card = if is_as_loaded { self.original.clone() } else { Some(Arc::new(card)) };
        Ok(())
    }

    pub(super) fn reset(&mut self) {
        self.card = self.original.clone();
    }
}

fn settings(card: &Scorecard) -> Option<toml::Table> {
    card.settings().ok()
}
