//! The fields that give the answer away, which a triager, a blind review and the learner may not see.

use super::Analysis;
use crate::queue::{Queue, Role, pulled, same_name};
use crate::read::{Mapping, role_named};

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
        let roles = &self.queue.roles;
        let of =
            |wanted: &[Role]| -> Vec<String> { wanted.iter().filter_map(|role| roles.get(role)).cloned().collect() };
        let stated = self.model.iter().flat_map(|model| model.card.stated.clone()).collect();
        TellingFields {
            truth: truth_fields(&self.queue, &self.mapping),
            triage: with_origins(&self.queue, of(&[Role::Verdict, Role::Confidence, Role::Reason, Role::Group])),
            score: [of(&[Role::Score]), stated].concat(),
        }
    }
}

pub(super) fn truth_fields(queue: &Queue, mapping: &Mapping) -> Vec<String> {
    let is_named_truth =
        |field: &String| role_named(field) == Some(Role::Truth) && !queue.roles.values().any(|own| own == field);
    let named = queue.source.fields().into_iter().filter(is_named_truth);
    let given = queue.roles.get(&Role::Truth).into_iter().chain(&mapping.withhold).cloned();
    let fallbacks = mapping.fallbacks(Role::Truth, &queue.source.fields());
    // `apply` adds `cutline` to an item that it escalates, and `pull` says whether an item was closed.
    let own = ["cutline", pulled::CLOSURE].into_iter().chain(pulled::STAMPS).map(String::from);
    let fields = given.chain(named).chain(fallbacks).chain(own).collect();
    let mut fields = with_origins(queue, fields);
    let is_telling = |origin: &str| fields.iter().any(|field| same_name(field, origin));
    let derived: Vec<String> =
        mapping.derive.iter().filter(|(_, rule)| is_telling(&rule.from)).map(|(name, _)| name.clone()).collect();
    fields.extend(derived);
    fields
}

/// A text gives away whatever is taken out of it.
fn with_origins(queue: &Queue, fields: Vec<String>) -> Vec<String> {
    let origins = fields.iter().filter_map(|field| queue.source.origin_of(field)).collect();
    [fields, origins].concat()
}
