//! Items as columns. Only what the decision needs is held here; other text stays in the source.
//!
//! Start at `items`, which has the [`Queue`] and all of its columns. The queue's other methods are grouped by the
//! question that they answer:
//!
//! | question | files |
//! |---|---|
//! | What is in a field that the queue does not hold? | `scan`, `column_reading`; `source` has the trait behind them, and `table` what it hands on |
//! | Which item is this row? | `identify`, by the rules in `identity`, `id_rules` and [`findings`] |
//! | Which rows are one item? | [`repeats`], `copies` |
//! | Which items are one incident? | `grouping`, `bursts` |
//!
//! The remaining files have the values that items carry ([`Cell`], [`Record`], [`Level`], [`Time`]), the language of
//! [`condition`]s, and the [`Warning`]s that any crate may raise about a queue.
//!
//! A *row* is a place in the queue's columns. An *item* is usually one row, but a row with a weight stands for many
//! items, and the copies of one item are several rows. An *incident* is one or more real items with one cause.

mod bursts;
mod cell;
mod column;
mod column_reading;
pub mod condition;
mod copies;
mod counting;
mod doubt;
mod embedded;
mod equal_hashes;
pub mod findings;
mod grouping;
mod id_rules;
mod identify;
pub mod identity;
mod incidents;
mod item_map;
mod items;
pub mod json;
mod order;
mod other_languages;
mod outline;
mod prefault;
pub mod pulled;
mod record;
pub mod repeats;
mod roles;
mod scale;
mod scan;
pub mod seen;
pub mod sheet_key;
mod source;
mod table;
mod time;
pub mod times;
mod usual_levels;
mod values;
mod warning;

pub use bursts::{BurstTest, COMMON_SHARE, COUNTED_BURSTS};
pub use cell::{Cell, DecimalMark, Reading};
pub use column::{FieldColumn, Kind};
pub use counting::{count, counted};
pub use doubt::Doubt;
pub use id_rules::IdRules;
pub use incidents::{BurstKind, Bursts, GroupOrigin, NO_GROUP};
pub use item_map::ItemMap;
pub use items::{Column, Queue};
pub use order::sorted_rows;
pub use other_languages::names_a_severity_abroad;
pub use outline::{Entity, Outline, shown_name};
pub use prefault::prefault;
pub use record::{Place, Record, is_hidden, lacks_field, name_words, same_name, text_in_json, value_at};
pub use roles::{Role, Roles};
pub use scale::{Level, Scale};
pub use seen::Seen;
pub use source::{RecordIds, Records};
pub use table::{Cells, Table};
pub use time::{Calendar, Time};
pub use times::DateOrder;
pub(crate) use usual_levels::usual_family;
pub use usual_levels::{means_high, usual_level, usual_words};
pub use values::{Effect, Excepted, Marks, Truth, Verdict};
pub use warning::{Warning, WarningKind};

#[cfg(any(test, feature = "testing"))]
pub mod testing;
