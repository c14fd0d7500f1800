//! The key that names an item in a sheet for labelling.
//!
//! A spreadsheet drops an id's leading zeros, rounds a long one, rewrites times, and may keep the apostrophe before a
//! formula. It leaves a word of letters and digits alone, so that word brings the label back to its item.

use std::fmt;

use xxhash_rust::xxh3::xxh3_64;

use super::identity::{Occasion, fingerprint};
use super::{Cell, Record};

/// An item's key in a sheet. Sheets outlive a release, so what goes into a key must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SheetKey {
    /// A fingerprint of the id that cutline prints, which is what a joined file is matched on.
    pub id: u64,
    pub item: ItemHash,
}

/// Stands for an item's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ItemHash {
    /// A hash of the item's key alone, so that a store can be searched by its index of keys.
    pub key: u32,
    occasion: u32,
}

impl ItemHash {
    pub fn of_key(key: &str) -> u32 {
        xxh3_64(key.as_bytes()) as u32
    }
}

impl SheetKey {
    /// The column of keys lies within `cutline`, which no model or triager reads when a sheet is used as a queue.
    pub(crate) const FIELD: &str = "cutline.key";
    /// Keeps a key that has only digits, or one `e`, from being read as a number.
    const START: char = 'k';

    pub fn new(id: &str, key: &str, occasion: Occasion) -> SheetKey {
        let item = ItemHash { key: ItemHash::of_key(key), occasion: xxh3_64(&occasion.seed().to_le_bytes()) as u32 };
        SheetKey { id: fingerprint(Cell::Text(id)).unwrap_or(0), item }
    }

    /// A sheet's column of keys. Data tools may have changed the dot in its name.
    pub fn field_among(fields: &[String]) -> Option<&String> {
        fields.iter().find(|field| field.trim().replace(['_', ' '], ".").eq_ignore_ascii_case(SheetKey::FIELD))
    }

    /// `None` when the cell is blank or holds something else.
    pub fn in_record(record: &Record, field: &str) -> Option<SheetKey> {
        let text = record.text(field)?.to_ascii_lowercase();
        let digits = text.trim_start_matches('\'').strip_prefix(SheetKey::START).filter(|digits| digits.len() == 32)?;
        let bits = u128::from_str_radix(digits, 16).ok()?;
        Some(SheetKey { id: (bits >> 64) as u64, item: ItemHash { key: (bits >> 32) as u32, occasion: bits as u32 } })
    }
}

impl fmt::Display for SheetKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:016x}{:08x}{:08x}", SheetKey::START, self.id, self.item.key, self.item.occasion)
    }
}
