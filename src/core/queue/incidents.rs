//! What tells a queue's incidents apart: a group field, and clusters of items that came in one burst.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The group of an item that stands alone.
pub const NO_GROUP: u32 = u32::MAX;

/// How the group's field was chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GroupOrigin {
    /// The user named the field, with `--map` or in a policy.
    #[default]
    Declared,
    /// The preset names the field.
    Preset,
    /// The field is named like an incident or a case.
    Name,
    /// The field is the id, and some ids repeat with other times.
    RepeatedIds,
    /// The field has bursts, and its values pass as the ids of incidents do.
    Bursts,
}

impl GroupOrigin {
    /// Whether cutline chose the field. A guessed group may be too coarse, and a coarse group hides misses.
    pub fn is_guess(self) -> bool {
        self != GroupOrigin::Declared
    }
}

/// What the items of a burst have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BurstKind {
    /// An uncommon value of a field.
    Value,
    /// A body that may be a rule's stock text, so that its rows are not taken for copies.
    StockText,
    /// Only an hour that is crowded with real items.
    Hour,
}

/// A field in which real items with the same value come close together in time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bursts {
    pub field: String,
    pub kind: BurstKind,
    /// For each row, the number of its cluster: the items with the same uncommon value on the same day. Clusters are
    /// numbered from zero without gaps. A row that stands alone has `NO_GROUP`.
    pub clusters: Arc<Vec<u32>>,
}
