//! Reads a source into a queue. When later records show that a column is written in another way than
//! the first ones suggested, the pass starts again with what was learnt.

use std::ops::ControlFlow;
use std::sync::Arc;

use color_eyre::eyre::Result;
use jiff::tz::TimeZone;

use super::decode::Decoder;
use super::sieve::{Sieve, Sifted};
use super::{Mapping, MappingQuestion, Progress, Source, role_names};
use crate::queue::{Queue, Records, Role, Roles, Warning, same_name};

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
    /// Reads everything. `watch` is called as the queue grows, and stops the read by failing.
    pub fn load(&self, mut watch: impl FnMut(&Progress) -> Result<()>) -> Result<Loaded> {
        let mut mapping = self.mapping.clone();
        loop {
            let roles = self.roles_under(&mapping);
            let decoder = Decoder::new(&mapping, &roles, &self.zone)?;
            let mut progress = Progress::new(self, mapping.clone(), roles.clone(), decoder.words.scale.clone(), 0);
            let mut fields_seen = self.source.field_count();
            let flow = self.pass(&decoder, &roles, |first_id, sifted| {
                progress.absorb(first_id, sifted)?;
                let new_fields = std::mem::replace(&mut fields_seen, self.source.field_count()) != fields_seen;
                if progress.learn()? || new_fields && self.roles_under(&mapping) != roles {
                    return Ok(ControlFlow::Break(()));
                }
                watch(&progress).map(ControlFlow::Continue)
            })?;
            if flow.is_continue() && self.roles_under(&mapping) == roles {
                return progress.into_whole();
            }
            mapping = progress.mapping;
        }
    }

    /// Hands on the items as they arrive, a queue at a time, and keeps none. It cannot start again, so
    /// the roles are fixed by the first records and the scales by the mapping.
    pub fn stream(&self, mut take: impl FnMut(Loaded) -> Result<()>) -> Result<()> {
        let mapping = Mapping { scale: self.mapping.scale.or(Some(1)), ..self.mapping.clone() };
        let roles = self.roles_under(&mapping);
        let decoder = Decoder::new(&mapping, &roles, &self.zone)?;
        let flow = self.pass(&decoder, &roles, |first_id, sifted| {
            let mut progress =
                Progress::new(self, mapping.clone(), roles.clone(), decoder.words.scale.clone(), first_id);
            progress.absorb(first_id, sifted)?;
            progress.refuse_unexpected_decimal_commas()?;
            take(progress.into_loaded()?).map(ControlFlow::Continue)
        });
        flow.map(drop)
    }

    fn pass(
        &self,
        decoder: &Decoder,
        roles: &Roles,
        take: impl FnMut(usize, Sifted) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        if !self.source.joins.is_empty() && !self.roles().contains_key(&Role::Id) {
            let message = "--join matches items by id, and the queue has none; name its field with --map id=FIELD";
            return Err(MappingQuestion::Field(Role::Id).ask(message.to_owned()));
        }
        self.source.joins.match_on(roles.get(&Role::Id));
        let sieve = Sieve::new(self)?;
        let fields = [decoder.fields.as_slice(), &sieve.fields].concat();
        self.source.read_through(&fields, |first_id, table| sieve.sift(first_id, table, decoder), take)
    }

    /// The field that would play each role, as far as the records read so far show.
    pub fn roles(&self) -> Roles {
        let (mut roles, fields) = (self.roles_under(&self.mapping), self.source.fields());
        roles.retain(|_, field| fields.iter().any(|known| same_name(known, field)));
        roles
    }

    fn roles_under(&self, mapping: &Mapping) -> Roles {
        role_names::resolve(mapping, &self.source.fields(), &self.reserved, |role| self.guessed.contains(&role))
    }
}
