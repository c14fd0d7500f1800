//! The history model: an item scores by how often earlier items like it turned out real.
//!
//! The user names keys, broadest first, such as `rule,host`. The rate starts as that of all earlier items, and each
//! longer prefix of the keys pulls the rate toward its own, the further the more labels it has. Only labels that were
//! known when the item came count, and never those of the item's own group, so no item is scored by its own answer.
//!
//! `likeness` hashes each item's keys into classes, `ledger` counts labels by class and time, and `knowledge` turns
//! those counts into a rate. Start at `scorer`, which joins them. `suggestion` ranks the fields that could be keys.

mod knowledge;
mod ledger;
mod likeness;
mod scorer;
mod suggestion;
#[cfg(test)]
mod tests;

pub use likeness::key_fields;
pub(crate) use scorer::prepare;
pub use scorer::{keys, ranked_keys, with_min_labels};
pub use suggestion::{RankedKeys, request_for_keys};
