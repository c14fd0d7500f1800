//! A source with all that is needed to read it, and the queue that comes of that.

use std::sync::Arc;

use jiff::tz::TimeZone;

use crate::queue::{Queue, Records, Role, Roles, Warning, same_name};
use crate::read::mapping::{Mapping, role_names};
use crate::read::source::Source;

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
    /// Fields that a model reads as numbers. They show the decimal mark, as the roles do.
    pub numbers: Vec<String>,
    pub zone: TimeZone,
}

#[derive(Clone)]
pub struct Loaded {
    pub queue: Queue,
    /// With every role and scale as it was used, so that it can be saved in a policy.
    pub mapping: Mapping,
    pub warnings: Vec<Warning>,
}

impl Loader {
    /// The field that would play each role, as far as the records read so far show.
    pub fn roles(&self) -> Roles {
        let (mut roles, fields) = (self.roles_under(&self.mapping), self.source.fields());
        roles.retain(|_, field| fields.iter().any(|known| same_name(known, field)));
        roles
    }

    pub(super) fn roles_under(&self, mapping: &Mapping) -> Roles {
        role_names::resolve(mapping, &self.source.fields(), &self.reserved, |role| self.guessed.contains(&role))
    }
}
