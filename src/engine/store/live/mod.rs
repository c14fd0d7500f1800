//! What a store keeps of a policy in use.
//!
//! Closures, reviews and runs are records of what happened, and only grow. Beside them the `ledger` has each item once, and
//! adds the items up by day in the transaction that changes one. So the running test reads a row for each day, however
//! many items and runs the store has had.
//!
//! - `entering.rs` takes a run's items. `ledger.rs` enters them and their labels,
//!   `lines.rs` has its rows, and `days.rs` its sums.
//! - `stops.rs` runs the test, and records stops and resumptions. `labelling.rs` does so whenever labels arrive.
//! - `sign_offs.rs` has the terms on which each run ran.
//! - `drift.rs` and `novelties.rs` watch the new items for what the policy did not see when it was chosen.
//! - `earlier.rs` enters what a store held before it had a ledger.

mod days;
mod drift;
mod earlier;
pub(super) mod entering;
mod labelling;
mod ledger;
mod lines;
mod novelties;
mod sign_offs;
pub(super) mod stops;

pub(crate) use ledger::Circumstances;
pub(crate) use lines::Fate;
pub use novelties::NoveltyCount;
pub(crate) use sign_offs::SignedRuns;
pub use sign_offs::{SignOff, Signature};
pub use stops::{Backlog, Stop, StopCause, Switch};
