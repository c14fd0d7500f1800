//! A source with all that is needed to read it, and the queue that results.

use std::sync::Arc;

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Doubt, Queue, Records, Role, Roles, Warning, same_name};
use jiff::tz::TimeZone;

use super::{lookalikes, saved_scores};
use crate::mapping::role_names;
use crate::source::{Source, SparseField};

/// Reads a source by a mapping. The mapping can be changed between loads, without opening the source again.
pub struct Loader {
    pub source: Arc<Source>,
    /// What the user or a policy has said.
    pub mapping: Mapping,
    /// Roles that may be found by name when the mapping leaves them open.
    pub guessed: Vec<Role>,
    /// Mapped roles whose field must be there.
    pub required: Vec<Role>,
    /// Fields that a model reads as signals, which are never given a role by name.
    pub reserved: Vec<String>,
    /// Fields that a model reads as numbers. Their values show the file's decimal mark, as the roles' values do.
    pub numbers: Vec<String>,
    /// Fields that a small pull may lack without an error.
    pub sparse: Vec<SparseField>,
    /// A field that will probably be made the group once the queue is read. Its groups are taken in the same pass.
    pub likely_group: Option<String>,
    /// The zone of times that name none.
    pub zone: TimeZone,
}

/// A queue, with how it was read.
#[derive(Clone)]
pub struct Loaded {
    pub queue: Queue,
    /// The mapping with every role and scale as it was used, so that a policy can save it.
    pub mapping: Mapping,
    pub warnings: Vec<Warning>,
}

impl Loader {
    /// The field that would play each role, as far as the records read so far show.
    pub fn roles(&self) -> Roles {
        let mut roles = self.roles_under(&self.mapping);
        let fields = self.source.fields();
        roles.retain(|role, field| self.has(*role, field, &fields));
        roles
    }

    /// Whether `fields` have a role's field, or a fallback for that field.
    pub(super) fn has(&self, role: Role, field: &str, fields: &[String]) -> bool {
        fields.iter().any(|known| same_name(known, field)) || !self.mapping.fallbacks(role, fields).is_empty()
    }

    /// The fields that this pull may lack. A severity may be lacking only while no other field could be that severity
    /// under a new name.
    pub(super) fn sparse_fields(&self) -> Vec<SparseField> {
        let mut sparse = self.sparse.clone();
        let Some(severity) = self.mapping.fields.get(&Role::Severity).and_then(|field| field.names().first()) else {
            return sparse;
        };
        let fields = self.source.fields();
        if !sparse.iter().any(|field| field.name == *severity) || self.has(Role::Severity, severity, &fields) {
            return sparse;
        }
        if !fields.iter().any(|field| lookalikes::may_be_a_severity(field, self.source.sample())) {
            sparse.push(SparseField { name: severity.clone(), most_items: Doubt::LEAST_ITEMS - 1 });
        }
        sparse
    }

    /// [`Loader::likely_group`], unless `roles` have a group already.
    pub(super) fn likely_group_under(&self, roles: &Roles) -> Option<&String> {
        self.likely_group.as_ref().filter(|_| !roles.contains_key(&Role::Group))
    }

    /// Whether the severity is left to be found.
    pub(super) fn seeks_severity(&self) -> bool {
        self.guessed.contains(&Role::Severity) && !self.mapping.fields.contains_key(&Role::Severity)
    }

    /// Whether records that have yet to come could change which field is the severity.
    pub fn severity_rests_on_values(&self) -> bool {
        let roles = self.roles();
        let named = roles.get(&Role::Severity).filter(|field| role_names::role_named(field) == Some(Role::Severity));
        if !self.seeks_severity() {
            return false;
        }
        self.source.fields().iter().any(|field| Some(field) != named && role_names::severity_likeness(field).is_some())
    }

    /// Whether other tools' words for a severity are added to the mapping as they are met. A mapping that a policy
    /// saved stays as it is.
    pub(super) fn learns_levels(&self) -> bool {
        !self.source.options().mapping.resolved || self.guessed.contains(&Role::Severity)
    }

    /// The field for each role under `mapping`. A severity with no usual name may still be found by its values.
    pub(super) fn roles_under(&self, mapping: &Mapping) -> Roles {
        let fields = self.source.fields();
        let mut roles = role_names::resolve(mapping, &fields, &self.reserved, &|role| {
            self.guessed.contains(&role) && !saved_scores::lacked(role, self.source.sample())
        });
        if self.seeks_severity() && !roles.contains_key(&Role::Severity) {
            let taken: Vec<&String> = roles.values().chain(&self.reserved).chain(&mapping.withhold).collect();
            let free = fields.iter().filter(|field| !taken.iter().any(|other| same_name(other, field)));
            if let Some(field) = lookalikes::severity_among(free, self.source.sample()) {
                roles.insert(Role::Severity, field.clone());
            }
        }
        roles
    }
}
