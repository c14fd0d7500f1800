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

/// It holds no bar, floor or exception, which are a policy's and never assumed, but for the setting of a plan under way.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedLayout {
    mapping: Mapping,
    model_path: Option<PathBuf>,
    model_text: Option<String>,
    field_choices: FieldChoices,
    /// A score that runs the other way must not come back without this.
    cut: Option<Cut>,
    invert: bool,
    pub is_blind: bool,
    pub served: Option<Served>,
    /// The screen's own description of its posture and columns.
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

    /// A store that cannot be opened is reported when the queue is read.
    pub fn read(request: &Request) -> Option<SavedLayout> {
        let (text, saved_by) = request.existing_store().ok()??.layout(&request.title()).ok()??;
        Some(SavedLayout { saved_by, ..serde_json::from_str(&text).ok()? })
    }

    /// Fills in what `request` leaves open, and says whether there was any. A request that reads the queue in
    /// another way is left alone, since a mixture of the two is what neither meant.
    pub fn restore(&self, request: &mut Request) -> bool {
        let given = &request.read_options.mapping;
        let model = match (&self.model_path, &self.model_text) {
            (Some(path), _) => load_model(&path.to_string_lossy()).ok(),
            (None, text) => text.as_ref().and_then(|text| Scorecard::parse(text, "the store's model").ok()),
        };
        let maps_score = given.fields.contains_key(&Role::Score) && !self.mapping.fields.contains_key(&Role::Score);
        let differs = request.policy.is_some()
            || given.preset.is_some() && given.preset != self.mapping.preset
            || given.fields.iter().any(|(role, field)| self.mapping.fields.get(role).is_some_and(|own| own != field))
            || maps_score && model.is_some();
        if differs {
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
}
