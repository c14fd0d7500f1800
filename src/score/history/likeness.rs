//! Which items are alike, and which belong to one group.

use cutline_core::queue::condition::field_named;
use cutline_core::queue::{Queue, Role, identity, lacks_field};
use eyre::{Result, bail};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Stands for a set of items. A class is a hash of their values, so it means the same in every queue.
pub(crate) type Class = u64;

/// The class of an item that lacks the value.
pub(crate) const NO_CLASS: Class = identity::NO_ID;
const EVERYTHING: Class = 1;
/// Keeps the item with the id 7 apart from the group 7.
const ALONE: Class = 2;

/// Each item's class at every depth, and its group.
pub(crate) struct Likeness {
    /// For each prefix of the keys, each item's class.
    prefixes: Vec<Vec<Class>>,
    /// Each item's group. Empty when the queue has no groups.
    groups: Vec<Class>,
}

/// The items of `class` that have this value.
fn narrowed(class: Class, value: Class) -> Class {
    if class == NO_CLASS || value == NO_CLASS { NO_CLASS } else { xxh3_64_with_seed(&value.to_le_bytes(), class) }
}

pub(crate) fn group_field(queue: &Queue) -> Option<&String> {
    queue.group.as_ref().and(queue.roles.get(&Role::Group))
}

/// The field behind each key, which may name a role instead.
pub fn key_fields(queue: &Queue, keys: &[String]) -> Result<Vec<String>> {
    let known = queue.source.fields();
    let mut fields = Vec::new();
    for key in keys.iter().map(|key| key.trim()) {
        let Some(field) = field_named(key, &known, &queue.roles) else {
            bail!("--keys names '{key}', and {}", lacks_field(key, &known));
        };
        fields.push(field);
    }
    Ok(fields)
}

impl Likeness {
    /// With `by_id`, an item without a group is a group of its own, which its copy in another file is in too.
    pub(crate) fn read(queue: &Queue, key_fields: &[String], by_id: bool) -> Result<Likeness> {
        let group = group_field(queue);
        let id = queue.roles.get(&Role::Id).filter(|_| by_id);
        let fields: Vec<String> = key_fields.iter().chain(group).chain(id).cloned().collect();
        let mut keys = queue.value_fingerprints(&fields)?;
        let ids = id.and_then(|_| keys.pop()).unwrap_or_default();
        let mut groups = group.and_then(|_| keys.pop()).unwrap_or_else(|| vec![NO_CLASS; ids.len()]);
        for (group, id) in groups.iter_mut().zip(ids).filter(|(group, _)| **group == NO_CLASS) {
            *group = narrowed(ALONE, id);
        }
        Ok(Likeness::of(keys, groups))
    }

    /// Makes the classes from each key's hashed values, broadest key first.
    pub(crate) fn of(mut prefixes: Vec<Vec<Class>>, groups: Vec<Class>) -> Likeness {
        for depth in 1..prefixes.len() {
            let (broader, rest) = prefixes.split_at_mut(depth);
            for (value, class) in rest[0].iter_mut().zip(&broader[depth - 1]) {
                *value = narrowed(*class, *value);
            }
        }
        Likeness { prefixes, groups }
    }

    /// The number of classes that an item can be in: all items, then one for each prefix of the keys.
    pub(crate) fn depths(&self) -> usize {
        self.prefixes.len() + 1
    }

    #[inline]
    pub(crate) fn class(&self, depth: usize, row: usize) -> Class {
        depth.checked_sub(1).map_or(EVERYTHING, |prefix| self.prefixes[prefix][row])
    }

    /// The part of an item's class that is in its own group.
    #[inline]
    pub(crate) fn class_in_group(&self, depth: usize, row: usize) -> Class {
        narrowed(self.class(depth, row), self.groups.get(row).copied().unwrap_or(NO_CLASS))
    }
}
