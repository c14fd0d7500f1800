//! What makes an item the same item in the next export. The hashes are part of the store's format.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::queue::{Cell, Queue, Record, Role};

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
        let content = crate::queue::identity::content_hash(record);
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
