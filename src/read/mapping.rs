//! How a file's fields and values become roles. Presets and policy files hold this same form.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::queue::Role;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    /// The preset that this started from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    /// The path of the array that holds the records in a JSON envelope.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub records: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// Severities, least severe first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// Verdicts that mean close, beside the usual words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub close: Vec<String>,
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
    /// Fields that give the truth away, and so never go to a triager.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub withhold: Vec<String>,
    /// Fields that make items alike, broadest first, for the history model.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<Role, FieldNames>,
}

/// How 01/02/2026 is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
}

/// One field, or several of which the first that the queue has is taken. An empty name is no field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a field name or a list of them")]
pub enum FieldNames {
    One(String),
    Several(Vec<String>),
}

impl FieldNames {
    pub fn names(&self) -> &[String] {
        match self {
            FieldNames::One(name) if name.is_empty() => &[],
            FieldNames::One(name) => std::slice::from_ref(name),
            FieldNames::Several(names) => names,
        }
    }
}

impl Mapping {
    /// This mapping, with `base` for whatever it leaves open.
    pub fn over(self, base: Mapping) -> Mapping {
        let list = |own: Vec<String>, base: Vec<String>| if own.is_empty() { base } else { own };
        Mapping {
            preset: self.preset.or(base.preset),
            records: self.records.or(base.records),
            encoding: self.encoding.or(base.encoding),
            levels: list(self.levels, base.levels),
            close: list(self.close, base.close),
            real: list(self.real, base.real),
            benign: list(self.benign, base.benign),
            neither: list(self.neither, base.neither),
            scale: self.scale.or(base.scale),
            date_order: self.date_order.or(base.date_order),
            withhold: list(self.withhold, base.withhold),
            keys: list(self.keys, base.keys),
            fields: base.fields.into_iter().chain(self.fields).collect(),
        }
    }
}
