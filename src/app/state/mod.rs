//! What a user changes: the setting, the goals, the edited model and the reviews. [`Command`]s go in and
//! [`Event`]s come out, with no screen. Slow work leaves as [`Job`]s, and returns data stamped with a revision.

mod blind;
mod command;
mod derived;
mod event;
mod exceptions;
mod jobs;
mod likeliest;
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
mod watching;

pub use blind::Content;
pub use command::{Command, FileWriter, LoadReason};
pub use derived::Derived;
pub use event::Event;
pub use exceptions::ExceptionChange;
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
