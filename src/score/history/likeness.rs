//! Which items are alike, and which belong to one group.

use color_eyre::eyre::{Result, bail, ensure};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::queue::{Cell, Queue, Role, lacks_field, same_name};

/// Stands for a set of items. It is a hash of their values, so it means the same in every queue.
pub type Class = u64;

/// The class of an item that lacks the value.
pub const NO_CLASS: Class = 0;
const EVERYTHING: Class = 1;

pub struct Likeness {
    /// For each prefix of the keys, each item's class.
    pub prefixes: Vec<Vec<Class>>,
    /// Empty without groups.
    pub groups: Vec<Class>,
}

/// The items of `class` that have this value.
pub fn narrowed(class: Class, value: Cell) -> Class {
    if class == NO_CLASS || value.is_absent() { NO_CLASS } else { xxh3_64_with_seed(value.text().as_bytes(), class) }
}

/// The field behind each key, which may name a role instead.
pub fn key_fields(queue: &Queue, keys: &[String]) -> Result<Vec<String>> {
    let field = |key: &String| {
        let key = key.trim();
        let Some(field) = queue.find_field(key).or_else(|| queue.roles.get(&key.parse().ok()?).cloned()) else {
            bail!("--keys names '{key}', and {}", lacks_field(key, &queue.source.fields()));
        };
        let is_truth = queue.roles.get(&Role::Truth).is_some_and(|truth| same_name(truth, &field));
        ensure!(!is_truth, "--keys names '{key}', which holds the truth and would give it away; leave it out");
        Ok(field)
    };
    keys.iter().map(field).collect()
}

impl Likeness {
    pub fn read(queue: &Queue, key_fields: &[String]) -> Result<Likeness> {
        let group = queue.group.as_ref().and(queue.roles.get(&Role::Group));
        let fields: Vec<String> = key_fields.iter().chain(group).cloned().collect();
        let parts = queue.scan(&fields, |_, table| {
            let (keys, groups) = table.columns.split_at(key_fields.len());
            let mut classes = vec![EVERYTHING; table.len];
            let prefixes = keys.iter().map(|cells| {
                classes.iter_mut().zip(cells).for_each(|(class, cell)| *class = narrowed(*class, *cell));
                classes.clone()
            });
            let groups = groups.iter().flatten().map(|cell| narrowed(EVERYTHING, *cell));
            Ok(Likeness { prefixes: prefixes.collect(), groups: groups.collect() })
        })?;
        let prefix = |depth: usize| parts.iter().flat_map(|part| &part.prefixes[depth]).copied().collect();
        Ok(Likeness {
            prefixes: (0..key_fields.len()).map(prefix).collect(),
            groups: parts.iter().flat_map(|part| &part.groups).copied().collect(),
        })
    }

    /// The number of classes that an item can be in: all items, then one for each prefix of the keys.
    pub fn depths(&self) -> usize {
        self.prefixes.len() + 1
    }

    #[inline]
    pub fn class(&self, depth: usize, row: usize) -> Class {
        depth.checked_sub(1).map_or(EVERYTHING, |prefix| self.prefixes[prefix][row])
    }

    /// The part of an item's class that is in its own group.
    #[inline]
    pub fn class_in_group(&self, depth: usize, row: usize) -> Class {
        match (self.class(depth, row), self.groups.get(row)) {
            (NO_CLASS, _) | (_, None | Some(&NO_CLASS)) => NO_CLASS,
            (class, Some(group)) => xxh3_64_with_seed(&group.to_le_bytes(), class),
        }
    }
}
