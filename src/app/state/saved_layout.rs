//! How a queue was read and shown, kept in its store so that it opens the same way again, for anyone.

use std::path::PathBuf;

use cutline_core::mapping::Mapping;
use cutline_core::policy::Cut;
use cutline_core::queue::Role;
use cutline_engine::dataset::learning::FieldChoices;
use cutline_engine::dataset::{Request, load_model};
use cutline_score::Scorecard;
use serde::{Deserialize, Serialize};

use super::served::Served;

/// What the store remembers of a sitting. The bar, the floor and the exceptions belong to a policy and are never
/// assumed, so they are not here. Only a plan that is under way brings its setting.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedLayout {
    mapping: Mapping,
    model_path: Option<PathBuf>,
    model_text: Option<String>,
    field_choices: FieldChoices,
    /// The cut and `invert` are kept, because a score that runs the other way must not come back the usual way round.
    cut: Option<Cut>,
    invert: bool,
    pub is_blind: bool,
    pub served: Option<Served>,
    /// The screen's own description of its columns and saved views.
    pub screen: serde_json::Value,
    #[serde(skip)]
    pub saved_by: String,
}

impl SavedLayout {
    pub(super) fn of(
        request: &Request,
        is_blind: bool,
        served: Option<Served>,
        screen: serde_json::Value,
    ) -> SavedLayout {
        SavedLayout {
            mapping: request.read_options.mapping.clone(),
            model_path: request.model_path.as_ref().and_then(|path| std::path::absolute(path).ok()),
            model_text: request.model.as_ref().filter(|_| request.model_path.is_none()).map(|card| card.text.clone()),
            field_choices: request.field_choices.clone(),
            cut: request.cut,
            invert: request.invert,
            is_blind,
            served,
            screen,
            saved_by: String::new(),
        }
    }

    /// `None` on any failure. A store that cannot be opened is reported when the queue is read.
    pub fn read(request: &Request) -> Option<SavedLayout> {
        let (text, saved_by) = request.existing_store().ok()??.layout(&request.title()).ok()??;
        Some(SavedLayout { saved_by, ..serde_json::from_str(&text).ok()? })
    }

    /// Fills in what `request` leaves open, and says whether there was any. A request that reads the queue in
    /// another way is left alone, since a mixture of the two is what neither meant.
    pub fn restore(&self, request: &mut Request) -> bool {
        let model = self.model();
        let given = &request.read_options.mapping;
        if request.policy.is_some() || self.conflicts_with(given, model.is_some()) {
            return false;
        }
        let mapping = given.clone().over(self.mapping.clone());
        let mut is_changed = false;
        if request.model.is_none() {
            is_changed = model.is_some() || self.invert && !request.invert;
            request.model_path = self.model_path.clone().filter(|_| model.is_some());
            let has_same_number = model.is_some() || self.model_path.is_none() && self.model_text.is_none();
            request.invert |= self.invert && has_same_number;
            request.cut = request.cut.or(self.cut.filter(|_| has_same_number));
            request.model = model.map(Into::into);
            if request.field_choices.is_empty() {
                request.field_choices = self.field_choices.clone();
            }
        }
        is_changed |= mapping != request.read_options.mapping;
        request.read_options.mapping = mapping;
        is_changed
    }

    /// `None` when the layout has no model, or its model can no longer be read.
    fn model(&self) -> Option<Scorecard> {
        match &self.model_path {
            Some(path) => load_model(&path.to_string_lossy()).ok(),
            None => Scorecard::parse(self.model_text.as_ref()?, "the store's model").ok(),
        }
    }

    /// Whether the `given` mapping reads the queue in another way than this layout does.
    fn conflicts_with(&self, given: &Mapping, has_model: bool) -> bool {
        let own = &self.mapping;
        let has_other_preset = given.preset.is_some() && given.preset != own.preset;
        let has_other_field =
            given.fields.iter().any(|(role, field)| own.fields.get(role).is_some_and(|saved| saved != field));
        let adds_a_score = given.fields.contains_key(&Role::Score) && !own.fields.contains_key(&Role::Score);
        has_other_preset || has_other_field || adds_a_score && has_model
    }
}
