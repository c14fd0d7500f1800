//! The store: one SQLite file of reviews, closures and policies. Records are added, and never changed.
//!
//! Start at `database.rs`, where a [`Store`] is opened and each read or write gets its transaction. `access.rs` and
//! `files.rs` let several users and processes share the file, and `migrations/` holds the schema. Every other file owns
//! a few tables, and adds the methods for them to [`Store`].
//!
//! - `runs.rs` logs each `batch.rs` of what a policy did, as the records in `closures.rs`, and `search.rs` finds closures again.
//! - `reviews.rs` logs the `decisions.rs` of people. An undo is a record too, so a [`ReviewIndex`] works out what stands.
//! - `precedents.rs` indexes those decisions by each `likeness.rs` of their items, and `tallies.rs` reads that index.
//! - `shifts.rs` keeps claims, snoozes and saved views.
//! - `sample.rs` and `plans.rs` know which closures were drawn at random for a person to check.
//! - `live/` has sign-offs and stops, and the running totals of a policy in use. Only those totals ever change.
//! - `taking_over.rs` copies another store's decisions and its stop.
//! - `dismissals.rs` keeps the benign reviews that are also orders to close.
//! - `pushes.rs`, `standings.rs` and `push_marks.rs` tell a push what it has yet to write to a console, and
//!   `sightings.rs` tells a run which closed items it has read.
//!
//! Records name an item by its [`Subject`], so a review finds the item again in next month's export.

mod access;
mod answers;
mod batch;
mod bulk;
mod checkpoints;
mod closures;
mod database;
mod decided_item;
mod decisions;
mod dismissals;
mod files;
mod known;
mod layouts;
mod likeness;
mod live;
mod migrations;
mod plans;
mod policy;
mod policy_runs;
mod precedents;
mod push_marks;
mod pushes;
mod review_index;
mod reviews;
mod runs;
mod sample;
mod search;
mod shifts;
mod sightings;
mod stamp;
mod standings;
mod subject;
mod taking_over;
mod tallies;
mod texts;

pub(crate) use batch::{Batch, Decided, Handling};
pub use closures::{Closure, Run};
pub use database::Store;
pub use decided_item::DecidedItem;
pub(crate) use decided_item::ItemGrounds;
pub use decisions::{Action, Assignment, ChosenBy, Decision, Judgement};
pub use dismissals::{Dismissal, DismissedItem};
pub use likeness::Likeness;
pub(crate) use likeness::Traits;
pub use live::{Backlog, NoveltyCount, SignOff, Signature, Stop, StopCause, Switch};
pub(crate) use live::{Circumstances, Fate, SignedRuns};
pub use plans::Plan;
pub(crate) use policy::DecidingParts;
pub use policy::Policy;
pub use push_marks::{BareClosure, PushMark, Unpushed};
pub use pushes::{Change, Order, PushOutcome, Pushed};
pub(crate) use review_index::as_first_rounded;
pub use review_index::{Review, ReviewIndex};
pub(crate) use runs::{Hold, OpenRun};
pub(crate) use sample::LoggedDraw;
pub use search::{Search, SearchState};
pub use shifts::SavedView;
pub use sightings::Sighting;
pub use stamp::Stamp;
pub use standings::{Standing, StandingChange};
pub use subject::Subject;
pub(crate) use tallies::AllTallies;
pub use tallies::{Past, Precedent, Remark, Tally};

#[cfg(test)]
mod tests;
