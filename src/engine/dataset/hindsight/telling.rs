//! The fields that would sway a triager or a blind review: known hindsight, and what earlier triage said.

use cutline_core::queue::{Queue, Role};

use super::known_fields;
use crate::dataset::Analysis;

/// The names of the fields that give an answer away, by the kind of answer.
pub struct TellingFields {
    /// The truth, whatever else goes by a usual name for one, and what a tool fills in after triage.
    pub truth: Vec<String>,
    /// What an earlier triager said, and the incident that an item was put in.
    pub triage: Vec<String>,
    /// The score, and the fields in which a file states its model's results.
    pub score: Vec<String>,
}

impl TellingFields {
    pub fn all(self) -> Vec<String> {
        [self.truth, self.triage, self.score].concat()
    }
}

impl Analysis {
    pub fn telling_fields(&self) -> TellingFields {
        let stated = self.model.iter().flat_map(|model| model.card.stated.clone()).collect();
        TellingFields {
            truth: known_fields(&self.queue, &self.mapping),
            triage: with_origins(
                &self.queue,
                fields_of(&self.queue, &[Role::Verdict, Role::Confidence, Role::Reason, Role::Group]),
            ),
            score: [fields_of(&self.queue, &[Role::Score]), stated].concat(),
        }
    }
}

/// A text gives away whatever is taken out of it.
fn with_origins(queue: &Queue, fields: Vec<String>) -> Vec<String> {
    let origins = fields.iter().filter_map(|field| queue.source.origin_of(field)).collect();
    [fields, origins].concat()
}

fn fields_of(queue: &Queue, roles: &[Role]) -> Vec<String> {
    roles.iter().filter_map(|role| queue.roles.get(role)).cloned().collect()
}
