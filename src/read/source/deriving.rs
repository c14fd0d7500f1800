//! Tells a source which fields to derive.

use std::sync::{Arc, PoisonError};

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Record, lacks_field, same_name};
use eyre::{Result, ensure};

use super::derived::{DerivedFields, Rule};
use super::inputs::{NESTED_FIELDS_SAMPLED, Source};
use crate::formats::Distinct;

impl Source {
    pub(super) fn derived(&self) -> Arc<DerivedFields> {
        self.derived.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn change_derived(&self, change: impl FnOnce(&mut DerivedFields)) {
        change(Arc::make_mut(&mut self.derived.write().unwrap_or_else(PoisonError::into_inner)));
    }

    /// Notes the fields whose text is JSON in the sample, and adds the paths inside that JSON to the known fields.
    pub(super) fn find_embedded_json(&self) {
        let holders = Distinct::default();
        for (holder, leaves) in self.sample.iter().filter(|record| record.fault.is_none()).flat_map(Record::embedded) {
            holders.add([holder]);
            self.context.fields.add(leaves.iter().take(NESTED_FIELDS_SAMPLED).map(|(path, _)| path));
        }
        self.change_derived(|derived| derived.holding_json = holders.all());
    }

    pub(super) fn set_rules(&self, mapping: &Mapping) -> Result<()> {
        let rules = Rule::all(mapping)?;
        self.change_derived(|derived| derived.rules = rules);
        Ok(())
    }

    /// Adds a mapping's derived fields. A preset that was recognised brings its derived fields only after the source is
    /// open.
    pub fn derive(&self, mapping: &Mapping) -> Result<()> {
        self.context.fields.add(mapping.derive.keys());
        self.set_rules(mapping)
    }

    /// Fails when the field that a rule derives from is missing or joined. The derived field would otherwise be blank
    /// in every row, without a word.
    pub(crate) fn refuse_lacking_origin(&self) -> Result<()> {
        let fields = self.context.fields.all();
        let joined = self.joins.fields();
        for Rule { name, from, .. } in self.derived().rules.iter().filter(|_| !self.sample.is_empty()) {
            let is_known = fields.iter().any(|field| same_name(field, from));
            let is_joined = joined.iter().any(|field| same_name(field, from));
            let is_own = is_known && (!is_joined || self.sample.iter().any(|record| record.get(from).is_some()));
            ensure!(
                is_own || !is_joined,
                "'{name}' is derived from '{from}', which is joined; derive it from one of the queue's own fields"
            );
            ensure!(is_own, "'{name}' is derived from '{from}', but {}", lacks_field(from, &fields));
        }
        Ok(())
    }
}
