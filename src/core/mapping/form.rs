//! The mapping as presets and policy files hold it, and how one mapping is laid over another.

use std::collections::BTreeMap;

use eyre::{Result, eyre};
use serde::{Deserialize, Serialize};

use super::field_names::{differs_only_in_indices, is_severity_in_list, lies_inside};
use super::{FieldNames, GuessedGroup};
use crate::queue::condition::Condition;
use crate::queue::{DateOrder, DecimalMark, Role, same_name};

/// All that is said about how to read a file. Whatever is left empty is taken from a preset, or guessed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    /// The preset that this mapping started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    /// The preset's contents are here already, so no preset is looked up or recognised.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolved: bool,
    /// In a preset: the exports that the preset reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub about: Option<String>,
    /// In a preset: the preset is recognised in a file that has every field of one of these lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub recognise: Vec<Vec<String>>,
    /// The path of the array that holds the records in a JSON envelope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// Keys that a record's fields may be wrapped in, such as `_source`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<String>,
    /// A condition. Rows for which it holds are not items; a row that lacks its fields is kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip: Option<String>,
    /// Fields of times. Rows with one id are updates of one item, and the latest counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated: Option<FieldNames>,
    /// A field of times. Rows with one id and one time are copies of an item, and the copy that was edited last counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited: Option<FieldNames>,
    /// A second field that ranks an item. Where this field is higher than the severity, it counts instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raised_by: Option<FieldNames>,
    /// Fields within whose values an id is unique. An id that stands in several such scopes is qualified by them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub id_scope: Vec<String>,
    /// A condition. Where it holds, as for an automatic closure, a benign label is no label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfirmed: Option<String>,
    /// Severities, least severe first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// Verdicts that mean close, beside the usual words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub close: Vec<String>,
    /// Truth values that mean real. Here and in the next two lists, a final `*` stands for any ending.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub real: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub benign: Vec<String>,
    /// Truth values that are known to be no label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub neither: Vec<String>,
    /// What a certain confidence is written as: 1 or 100.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date_order: Option<DateOrder>,
    /// A format of times, as `strftime` writes it. The format is tried before the usual spellings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    /// Fields that give the truth away, and so never go to a triager.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withhold: Vec<String>,
    /// Fields that make items alike, broadest first, for the history model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    /// The fields that say what an item is about. Every one that the queue has is an entity, and an empty list is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entities: Option<FieldNames>,
    /// The fields that suit a list of items. Names with colons between them share a column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<String>,
    /// The field that plays each role.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<Role, FieldNames>,
    /// The group to take when `fields` names none and the queue has this field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guessed_group: Option<GuessedGroup>,
    /// For the severity or the truth, the fields to read in a row where the role's own field is blank.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fallback: BTreeMap<Role, FieldNames>,
    /// New fields, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub derive: BTreeMap<String, Derivation>,
    /// For each level, other values that mean it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub severity_values: BTreeMap<String, Vec<String>>,
    /// For each level, the number at which the level starts. A level runs up to the next start.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub severity_from: BTreeMap<String, f64>,
}

/// A part of another field's text: the first group of a regular expression that takes part, else its whole match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Derivation {
    pub from: String,
    pub pattern: String,
}

impl Mapping {
    /// This mapping, with `base` for whatever it leaves open.
    pub fn over(self, base: Mapping) -> Mapping {
        fn or<T: Default + PartialEq>(own: T, base: T) -> T {
            if own == T::default() { base } else { own }
        }
        let base = base.without_values_unfit_for(&self);
        Mapping {
            resolved: self.resolved || self.preset.is_none() && base.resolved,
            preset: self.preset.or(base.preset),
            about: None,
            recognise: Vec::new(),
            records: self.records.or(base.records),
            sheet: self.sheet.or(base.sheet),
            encoding: self.encoding.or(base.encoding),
            within: or(self.within, base.within),
            skip: self.skip.or(base.skip),
            updated: self.updated.or(base.updated),
            edited: self.edited.or(base.edited),
            raised_by: self.raised_by.or(base.raised_by),
            id_scope: or(self.id_scope, base.id_scope),
            unconfirmed: self.unconfirmed.or(base.unconfirmed),
            time_format: self.time_format.or(base.time_format),
            fallback: or(self.fallback, base.fallback),
            derive: base.derive.into_iter().chain(self.derive).collect(),
            levels: or(self.levels, base.levels),
            close: or(self.close, base.close),
            real: or(self.real, base.real),
            benign: or(self.benign, base.benign),
            neither: or(self.neither, base.neither),
            scale: self.scale.or(base.scale),
            date_order: self.date_order.or(base.date_order),
            decimal: self.decimal.or(base.decimal),
            withhold: or(self.withhold, base.withhold),
            keys: or(self.keys, base.keys),
            entities: self.entities.or(base.entities),
            columns: or(self.columns, base.columns),
            fields: base.fields.into_iter().chain(self.fields).collect(),
            guessed_group: self.guessed_group.or(base.guessed_group),
            severity_values: or(self.severity_values, base.severity_values),
            severity_from: or(self.severity_from, base.severity_from),
        }
    }

    /// Drops what this mapping says about a field that `upper` replaces. A preset's values speak of its own fields:
    /// OCSF's 1 means benign, which another field's 1 does not.
    pub fn without_values_unfit_for(mut self, upper: &Mapping) -> Mapping {
        let truth_moved = self.is_moved_by(upper, Role::Truth);
        let severity_moved = self.is_moved_by(upper, Role::Severity);
        if self.is_moved_by(upper, Role::Id) {
            self.id_scope.clear();
        }
        if severity_moved {
            self.fallback.remove(&Role::Severity);
            // Empty and not `None`, so that a saved policy does not take the field from its preset again.
            self.raised_by = self.raised_by.map(|_| FieldNames::Several(Vec::new()));
        }
        if truth_moved {
            self.real.clear();
            self.benign.clear();
            self.neither.clear();
            self.unconfirmed = None;
            self.fallback.remove(&Role::Truth);
        }
        let mut levels = self.severity_values.keys().chain(self.severity_from.keys());
        if severity_moved || !levels.all(|level| upper.allows_level(level)) {
            self.severity_values.clear();
            self.severity_from.clear();
        }
        self
    }

    /// Whether `upper` gives a role to another field than this mapping's preset does.
    fn is_moved_by(&self, upper: &Mapping, role: Role) -> bool {
        let (Some(new), Some(old)) = (upper.fields.get(&role), self.fields.get(&role)) else { return false };
        let mut spellings = new.names().iter().flat_map(|name| self.spellings(name));
        self.preset.is_some() && !spellings.any(|new| old.names().iter().any(|old| same_name(old, &new)))
    }

    /// Whether this mapping's scale has a level, or the mapping leaves its scale open.
    fn allows_level(&self, level: &str) -> bool {
        self.levels.is_empty() || self.levels.iter().any(|name| same_name(name.trim(), level))
    }

    pub fn rows_are_updates(&self) -> bool {
        self.updated.as_ref().is_some_and(|field| !field.names().is_empty())
    }

    /// The members of `fields` that stand in for a role's own field.
    pub fn fallbacks(&self, role: Role, fields: &[String]) -> Vec<String> {
        let names = self.fallback.get(&role).map_or(&[][..], FieldNames::names);
        names.iter().filter_map(|name| self.locate(name, fields)).cloned().collect()
    }

    /// The members of `fields` that could be a role's value as well as its `own` field: the same place in a list's
    /// other entries, and the fields that raise a severity. A preset names those fields, since some tools list severities
    /// that are not the item's. Without one, every severity in a list inside the item raises the item's own.
    pub fn rivals(&self, role: Role, own: &str, fields: &[String]) -> Vec<String> {
        let mut rivals: Vec<&String> = fields.iter().filter(|field| differs_only_in_indices(own, field)).collect();
        if role == Role::Severity && self.preset.is_none() && self.raised_by.is_none() {
            let listed = fields.iter().filter(|field| is_severity_in_list(field, own));
            rivals.extend(listed.filter(|field| !differs_only_in_indices(own, field)));
        }
        if let Some(raised_by) = self.raised_by.as_ref().filter(|_| role == Role::Severity) {
            let found: Vec<&String> = raised_by.names().iter().filter_map(|name| self.locate(name, fields)).collect();
            // An API gives a priority as an object, of which only the name is a level.
            rivals.extend(found.iter().filter(|field| !found.iter().any(|other| lies_inside(other, field))));
        }
        rivals.into_iter().filter(|rival| !same_name(rival, own)).cloned().collect()
    }

    /// A condition that is stated under `key`, with its fields as `fields` spell them.
    pub fn condition(
        &self,
        key: &str,
        text: &Option<String>,
        fields: &[String],
    ) -> Result<Option<(Condition, Vec<String>)>> {
        let Some(text) = text.as_deref().filter(|text| !text.is_empty()) else { return Ok(None) };
        let condition = Condition::parse_plain(text).map_err(|message| eyre!("the mapping's {key}: {message}"))?;
        let located = condition.fields().iter().map(|name| self.locate(name, fields).unwrap_or(name).clone()).collect();
        Ok(Some((condition, located)))
    }

    /// A name as it is, then inside each wrapper.
    fn spellings(&self, name: &str) -> impl Iterator<Item = String> {
        std::iter::once(name.to_owned()).chain(self.within.iter().map(move |wrapper| format!("{wrapper}.{name}")))
    }

    /// The member of `fields` that a name stands for. A preset's underscore may be a space, as in a report's header.
    pub fn locate<'f>(&self, name: &str, fields: &'f [String]) -> Option<&'f String> {
        let spaced =
            (self.preset.is_some() && name.trim_start_matches('_').contains('_')).then(|| name.replace('_', " "));
        self.spellings(name).chain(spaced).find_map(|name| {
            fields.iter().find(|field| **field == name).or_else(|| fields.iter().find(|field| same_name(field, &name)))
        })
    }
}
