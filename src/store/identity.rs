//! What makes an item the same item in the next export. The hashes are part of the store's format.

use serde_json::Value;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::queue::{Cell, Queue, Record, Role};

/// Fields that are filled in later. The list is fixed, so that content does not depend on a command's flags.
const LABELS: [&str; 5] = ["truth", "ground_truth", "label", "analyst_label", "disposition"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Identity {
    /// The item's id, or its content when it has none.
    pub key: String,
    /// A hash of its fields, whatever their order and the format.
    pub content: i64,
    /// Other items of its queue had the same key.
    pub shared: bool,
}

/// An item, with enough to tell a person which one it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub identity: Identity,
    pub id: String,
    pub title: Option<String>,
}

impl Subject {
    pub fn of(queue: &Queue, record: &Record, shared: bool) -> Subject {
        let content = record.fields.iter().filter(|(name, _)| !LABELS.iter().any(|own| own.eq_ignore_ascii_case(name)));
        let content = sum_of_fields(content, 0) as i64;
        let id = queue.role_text(record, Role::Id).filter(|id| Identity::is_id(id));
        let key = id.clone().unwrap_or_else(|| format!("#{content:016x}"));
        Subject {
            identity: Identity { key, content, shared },
            id: id.unwrap_or_else(|| record.place.short()),
            title: queue.role_text(record, Role::Title),
        }
    }
}

impl Identity {
    /// A blank, or a word such as N/A, names no item.
    pub fn is_id(text: &str) -> bool {
        !Cell::Text(text).is_absent()
    }

    /// Whether the item falls in a sample of this share. It is the same answer in every run.
    pub fn is_drawn(&self, share: f64) -> bool {
        let draw = xxh3_64_with_seed(self.key.as_bytes(), self.content as u64);
        ((draw >> 11) as f64 / (1u64 << 53) as f64) < share
    }
}

fn sum_of_fields<'a>(fields: impl Iterator<Item = (&'a String, &'a Value)>, seed: u64) -> u64 {
    let hash = |(name, value): (&String, &Value)| hash_of(value, xxh3_64(name.as_bytes()) ^ seed.rotate_left(1));
    fields.map(hash).fold(0, u64::wrapping_add)
}

/// A blank counts as no field, and a number as its text, since formats differ in both.
fn hash_of(value: &Value, seed: u64) -> u64 {
    match value {
        Value::Null => 0,
        Value::String(text) if text.trim().is_empty() => 0,
        Value::String(text) => xxh3_64_with_seed(text.trim().as_bytes(), seed),
        Value::Object(fields) => sum_of_fields(fields.iter(), seed),
        Value::Array(entries) => {
            entries.iter().fold(seed, |hash, entry| xxh3_64_with_seed(&hash_of(entry, seed).to_le_bytes(), hash))
        }
        other => xxh3_64_with_seed(other.to_string().as_bytes(), seed),
    }
}
