//! What a user changes in the dashboard: the setting, the goals, the exceptions, the edited model and the reviews.
//!
//! [`TriageState`] owns all of that, and knows no screen. Start reading at its `execute` and `receive`. One turn of the
//! dashboard's loop goes like this:
//!
//! 1. The screen passes a [`Command`] to `execute`, which changes at once whatever is cheap to change.
//! 2. Slow work, such as reading, scoring or writing to the store, leaves through `take_jobs` as [`Job`]s, which
//!    [`Workers`] run on threads.
//! 3. A job posts its result to an [`Inbox`], stamped with the [`Revision`] that the job started from. `receive` takes
//!    in the results, and drops any that a later change has made stale.
//! 4. What the user must be told leaves through `take_events` as [`Event`]s.
//!
//! Each part of the state has a file of its own: `loading`, `scoring`, `reviews`, `serving` and `pulls`. A view that
//! needs a slow result of its own keeps a [`Derived`].

mod blind;
mod command;
mod derived;
mod event;
mod exceptions;
mod inbox;
mod jobs;
mod likeliest;
pub mod live;
mod loading;
mod model_edit;
mod outbox;
mod planning;
mod pulls;
mod review_log;
mod reviews;
mod revision;
mod saved_layout;
mod scoring;
mod served;
mod serving;
mod triage;
mod triager_choice;
mod unsaved;
mod watching;

pub use blind::Content;
pub use command::{Command, FileWriter, LoadReason};
pub use derived::Derived;
pub use event::Event;
pub use exceptions::ExceptionChange;
pub use inbox::{Pile, PileCounts, Piles, settled_in_file};
pub use jobs::{Inbox, Job, Lane, Workers};
pub use likeliest::Ranking;
pub use loading::LoadProgress;
pub use pulls::Pulls;
pub use review_log::{Bookmark, ReviewLog};
pub use revision::{Revision, Topic};
pub use saved_layout::SavedLayout;
pub use served::Served;
pub use triage::TriageState;

#[cfg(test)]
mod exception_tests;
#[cfg(test)]
mod review_log_tests;
#[cfg(test)]
mod tests;
