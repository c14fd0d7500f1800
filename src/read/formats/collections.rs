//! Finds the places in a JSON object that could each hold a queue's records.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Role, usual_level};
use serde_json::{Map, Value};

use super::envelope::is_judged;
use crate::mapping::role_names;

type Fields = Map<String, Value>;

/// How many of a list's first entries are looked into.
const ENTRIES_EXAMINED: usize = 200;
/// An object that has more places than this has keys that are data, and no path to offer.
const MOST_PLACES: usize = 100;

/// A list of objects, or an object of records by their names.
pub(crate) struct Collection {
    /// As `--records` takes it.
    pub path: String,
    /// How many entries were seen.
    pub len: usize,
    /// Whether the entries have a severity, a score or the like.
    pub is_judged: bool,
    /// Whether the entries have an id or a title.
    pub is_named: bool,
    /// Whether the path leads through another list, whose entries may be the records instead.
    pub is_in_list: bool,
}

/// What the search of some objects has found.
pub(crate) struct Collections<'m> {
    mapping: &'m Mapping,
    found: Vec<Collection>,
}

impl<'m> Collections<'m> {
    pub(crate) fn new(mapping: &'m Mapping) -> Collections<'m> {
        Collections { mapping, found: Vec::new() }
    }

    pub(crate) fn search(&mut self, object: &Fields) {
        self.search_under(object, "", false);
    }

    /// The collections of entries that can be judged. If there is none, the outermost lists. The longest comes first.
    pub(crate) fn likeliest(mut self) -> Vec<Collection> {
        let has_judged = self.found.iter().any(|found| found.is_judged);
        self.found.retain(|found| if has_judged { found.is_judged } else { !found.is_in_list });
        let longest = self.found.iter().map(|found| found.len).max();
        if let Some(place) = self.found.iter().position(|found| Some(found.len) == longest) {
            self.found[..=place].rotate_right(1);
        }
        self.found
    }

    fn search_under(&mut self, object: &Fields, prefix: &str, is_in_list: bool) {
        for (key, value) in object {
            let entries: Vec<&Fields> = match value {
                Value::Array(entries) => entries.iter().filter_map(Value::as_object).collect(),
                Value::Object(inner) if inner.len() > 1 && holds_records_by_name(inner, self.mapping) => {
                    inner.values().filter_map(Value::as_object).collect()
                }
                Value::Object(inner) => {
                    self.search_under(inner, &format!("{prefix}{key}."), is_in_list);
                    continue;
                }
                _ => continue,
            };
            self.add(format!("{prefix}{key}"), &entries, is_in_list);
        }
    }

    /// Forgets the judged collections under `prefix`, if there are some and their entries have no names. Such entries
    /// are the ratings of the record that lists them.
    fn take_ratings_under(&mut self, prefix: &str) -> bool {
        let mut inner = self.found.iter().filter(|found| found.is_judged && found.path.starts_with(prefix)).peekable();
        let are_ratings = inner.peek().is_some() && inner.all(|found| !found.is_named);
        if are_ratings {
            self.found.retain(|found| !found.path.starts_with(prefix));
        }
        are_ratings
    }

    fn add(&mut self, path: String, entries: &[&Fields], is_in_list: bool) {
        if entries.is_empty() {
            return;
        }
        let examined = &entries[..entries.len().min(ENTRIES_EXAMINED)];
        let mut is_judged = examined.iter().any(|entry| can_be_judged(entry, self.mapping));
        let is_named = has_name(entries[0], self.mapping);
        if !is_judged {
            let prefix = format!("{path}.");
            for entry in examined {
                self.search_under(entry, &prefix, true);
            }
            is_judged = has_id(entries[0], self.mapping) && self.take_ratings_under(&prefix);
        }
        let has_room = self.found.len() < MOST_PLACES;
        match self.found.iter_mut().find(|known| known.path == path) {
            Some(known) => {
                known.len += entries.len();
                known.is_judged |= is_judged;
            }
            None if has_room => {
                self.found.push(Collection { path, len: entries.len(), is_judged, is_named, is_in_list })
            }
            None => {}
        }
    }
}

/// Whether each of an object's values is a record, as in `{"lodash": {"name": "lodash", "severity": "high"}}`.
pub(crate) fn holds_records_by_name(object: &Fields, mapping: &Mapping) -> bool {
    object.values().all(|value| {
        value.as_object().is_some_and(|entry| {
            has_name(entry, mapping) && plain_fields(entry).any(|(key, value)| judges(key, value, mapping))
        })
    })
}

/// Whether an object, or an object in it, has a value to judge an item by. The records in a collection do not count.
pub(crate) fn can_be_judged(object: &Fields, mapping: &Mapping) -> bool {
    object.iter().any(|(key, value)| match value {
        Value::Object(inner) if inner.len() > 1 && holds_records_by_name(inner, mapping) => false,
        Value::Object(inner) => can_be_judged(inner, mapping),
        Value::Array(_) | Value::Null => false,
        _ => judges(key, value, mapping),
    })
}

fn judges(key: &str, value: &Value, mapping: &Mapping) -> bool {
    let key = key.rsplit('.').next().unwrap_or(key);
    role_names::role_of(key, mapping).is_some_and(is_judged)
        || value.as_str().is_some_and(|text| usual_level(text).is_some())
            && role_names::severity_likeness(key).is_some()
}

fn has_name(object: &Fields, mapping: &Mapping) -> bool {
    plain_fields(object).any(|(key, _)| matches!(role_names::role_of(key, mapping), Some(Role::Id | Role::Title)))
}

fn has_id(object: &Fields, mapping: &Mapping) -> bool {
    plain_fields(object).any(|(key, _)| role_names::role_of(key, mapping) == Some(Role::Id))
}

fn plain_fields(object: &Fields) -> impl Iterator<Item = (&String, &Value)> {
    object.iter().filter(|(_, value)| !value.is_array() && !value.is_object())
}
