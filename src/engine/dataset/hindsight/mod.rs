//! Which fields and words are hindsight: filled in after triage. Whatever reads them is perfect on the past and blind
//! on new items.
//!
//! Some fields are *known* to be hindsight, because they hold the truth or a preset names them. Nothing may decide by
//! those. Others are *suspects*, shown by their names or by the labels, and a user can vouch for one with `--use`.
//! The learner, the history model, the backlog, suggestions, exceptions and `ask` all ask here.

mod all;
pub mod history_keys;
mod judging;
mod names;
pub(super) mod seen_scores;
mod telling;
mod values;

pub use self::all::Hindsight;
pub use self::judging::{JudgedFields, Suspect, judge, suspects};
pub use self::names::is_named_so;
pub(crate) use self::names::{is_the_rule, known_fields};
pub use cutline_score::values::without_tags;
