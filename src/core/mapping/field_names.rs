//! How a mapping names fields, and how the paths of two fields relate.

use serde::{Deserialize, Serialize};

use crate::queue::{name_words, names_a_severity_abroad, same_name};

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

/// Whether two paths are like `alerts.0.level` and `alerts.1.level`, or `alerts[0].level` and `alerts[1].level`.
pub(super) fn differs_only_in_indices(one: &str, other: &str) -> bool {
    const MARKS: [char; 4] = ['.', '[', ']', '/'];
    one.split(MARKS).count() == other.split(MARKS).count()
        && one.split(MARKS).zip(other.split(MARKS)).all(|(a, b)| same_name(a, b) || is_index(a) && is_index(b))
}

/// Whether `field` is a severity that an entry of a list has, such as `detections.2.severity`. Its name says so, or is
/// the name of the item's `own` severity.
pub(super) fn is_severity_in_list(field: &str, own: &str) -> bool {
    const NAMES: [&str; 4] = ["priority", "criticality", "urgency", "risk_level"];
    let Some((path, name)) = field.rsplit_once('.') else { return false };
    if !path.split('.').skip(1).any(is_index) {
        return false;
    }
    let own = own.rsplit('.').next().unwrap_or(own);
    let is_named_as_own =
        same_name(name, own) && (NAMES.iter().any(|usual| same_name(usual, own)) || names_a_severity_abroad(own));
    let is_named = matches!(name_words(name).last().map(String::as_str), Some("severity" | "sev"));
    is_named_as_own || is_named
}

/// Whether `field` is nested in `outer`.
pub(super) fn lies_inside(field: &str, outer: &str) -> bool {
    field.strip_prefix(outer).is_some_and(|rest| rest.starts_with('.'))
}

/// Whether a step of a field's path is a place in a list.
pub fn is_index(step: &str) -> bool {
    step.parse::<usize>().is_ok()
}
