//! A policy as a store keeps it.
//!
//! The `decides` column is a stored format that released versions wrote too. [`DecidingParts`] writes it and
//! [`Policy::floor`] reads it, and no other file knows its shape.

use std::fmt;
use std::sync::Arc;

use cutline_core::mapping::{Mapping, Words};
use cutline_core::policy::{Bar, Cut};
use cutline_core::queue::Scale;
use rusqlite::{OptionalExtension, Row, Transaction};

const BEFORE_FLOOR: &str = ", floor ";
const BEFORE_MODEL: &str = ", model ";

/// The parts of a policy that decide which items close.
pub(crate) struct DecidingParts {
    pub cut: Cut,
    pub bar: Bar,
    /// The floor's name, in lower case.
    pub floor: String,
    /// A hash of the model's text, or zero without a model.
    pub model: u64,
    /// Each exception in force, in words.
    pub exceptions: Vec<String>,
    /// How many triagers must agree, or zero when a single triager decides.
    pub agreeing: usize,
}

impl DecidingParts {
    pub(crate) fn hash_of_model(text: &str) -> u64 {
        xxhash_rust::xxh3::xxh3_64(text.as_bytes())
    }

    /// How the stored form names the model with this text, up to the comma that ends the part.
    pub(super) fn part_of_model(text: &str) -> String {
        format!("{BEFORE_MODEL}{:x},", DecidingParts::hash_of_model(text))
    }
}

impl fmt::Display for DecidingParts {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let DecidingParts { cut, bar, floor, model, exceptions, agreeing } = self;
        let cut = serde_json::json!(cut);
        write!(f, "cut {cut}, bar {bar}{BEFORE_FLOOR}{floor}{BEFORE_MODEL}{model:x}")?;
        for exception in exceptions {
            write!(f, ", {exception}")?;
        }
        if *agreeing > 0 {
            write!(f, ", {agreeing} triagers agree")?;
        }
        Ok(())
    }
}

/// The policy of a run or a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// The policy as a policy file.
    pub text: String,
    /// The policy's [`DecidingParts`], as text.
    pub(super) decides: String,
    /// The policy's rule, as a sentence.
    pub in_words: String,
}

/// A policy and its severities, which every run of the policy shares.
#[derive(Clone)]
pub(super) struct SharedPolicy {
    pub policy: Arc<Policy>,
    pub scale: Arc<Scale>,
}

impl SharedPolicy {
    pub(super) fn new(policy: Policy) -> SharedPolicy {
        SharedPolicy { scale: Arc::new(policy.scale()), policy: Arc::new(policy) }
    }
}

impl Policy {
    pub(crate) fn new(text: String, parts: &DecidingParts, in_words: String) -> Policy {
        Policy { text, decides: parts.to_string(), in_words }
    }

    /// From a row that has the columns `text`, `decides` and `in_words`.
    pub(super) fn read(row: &Row) -> rusqlite::Result<Policy> {
        Ok(Policy { text: row.get("text")?, decides: row.get("decides")?, in_words: row.get("in_words")? })
    }

    /// Whether the two have the same cut, bar, floor, model and exceptions.
    pub(crate) fn decides_as(&self, other: &Policy) -> bool {
        self.decides == other.decides
    }

    /// The name of the policy's floor, in lower case.
    pub fn floor(&self) -> Option<&str> {
        let (_, rest) = self.decides.split_once(BEFORE_FLOOR)?;
        let (floor, _) = rest.split_once(BEFORE_MODEL)?;
        Some(floor)
    }

    /// The severities that the policy declares, or else the standard scale.
    pub(super) fn scale(&self) -> Scale {
        self.declared_scale().unwrap_or_else(Scale::standard)
    }

    pub(crate) fn mapping(&self) -> Option<Mapping> {
        mapping_in(&self.text)
    }

    fn declared_scale(&self) -> Option<Scale> {
        Some(Words::new(&self.mapping()?).ok()?.scale)
    }

    /// The policy's number in the store. A new policy is added first.
    pub(super) fn number(&self, transaction: &Transaction) -> rusqlite::Result<i64> {
        const NUMBER: &str = "SELECT number FROM policies WHERE text = ?";
        // An old store may hold this very policy as version 1. Its runs and escalations must stay those of one policy.
        let as_version_1 = self.text.replacen("\nversion = 2\n", "\nversion = 1\n", 1);
        if let Some(number) = transaction.query_row(NUMBER, [&as_version_1], |row| row.get(0)).optional()? {
            return Ok(number);
        }
        let values = [&self.text, &self.decides, &self.in_words];
        transaction.execute("INSERT INTO policies VALUES (NULL, ?, ?, ?) ON CONFLICT DO NOTHING", values)?;
        transaction.query_row(NUMBER, [&self.text], |row| row.get(0))
    }
}

/// How the policy with this text reads its items.
pub(super) fn mapping_in(text: &str) -> Option<Mapping> {
    let mut policy: toml::Table = text.parse().ok()?;
    policy.remove("mapping")?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deciding_parts_keep_their_stored_form_and_give_back_the_floor() {
        let parts = DecidingParts {
            cut: Cut::Score,
            bar: Bar::None,
            floor: "very high".to_owned(),
            model: 255,
            exceptions: vec!["never close when a == 1".to_owned()],
            agreeing: 2,
        };
        let policy = Policy::new(String::new(), &parts, String::new());
        let stored = "cut \"score\", bar none, floor very high, model ff, never close when a == 1, 2 triagers agree";
        assert_eq!(policy.decides, stored);
        assert_eq!(policy.floor(), Some("very high"));
    }
}
