//! Ids that are unique only within a scope, such as a repository, and items that a store knows by another key.

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::findings::Findings;
use super::identity::{canonical, fingerprint};
use super::{Cell, Cells, Record};

/// What makes an item's key other than its bare id.
#[derive(Clone, Default)]
pub struct IdRules {
    /// The fields within whose values an id is unique.
    pub scope: Vec<String>,
    /// The fingerprints of the ids that stand in more than one scope. Only these ids are qualified.
    pub colliding: HashSet<u64>,
    /// By record id, the key that an item's reviews were stored under, when the item would get another key now.
    pub stored_keys: HashMap<usize, String>,
    pub findings: Findings,
}

impl IdRules {
    /// Stands between an id and its scope: `7@acme/shop`.
    pub const MARK: char = '@';

    /// A fingerprint of one row's id within its scope. `columns` are the id's, and then the scope's.
    pub fn scoped_fingerprint(columns: &[Cells], row: usize) -> Option<u64> {
        let mut hash = fingerprint(columns[0][row])?;
        for scope in &columns[1..] {
            hash = xxh3_64_with_seed(scope[row].inner_text().as_bytes(), hash);
        }
        Some(hash)
    }

    /// An id with its scope, such as `7@acme/shop`. `None` for a record that has none of the scope's fields.
    pub fn qualified(id: &str, scope: &[String], record: &Record) -> Option<String> {
        let values = scope.iter().filter_map(|field| record.text(field));
        let values: Vec<String> = values.map(|text| Cell::Text(&text).inner_text().into_owned()).collect();
        if values.is_empty() {
            return None;
        }
        let id = Cell::Text(id).inner_text();
        Some(format!("{}{}{}", canonical(&id)?, IdRules::MARK, values.join(":")))
    }

    /// Whether an id stands in more than one scope.
    pub(crate) fn collides(&self, id: Cell) -> bool {
        !self.colliding.is_empty() && fingerprint(id).is_some_and(|id| self.colliding.contains(&id))
    }
}
