//! What the dashboard and the command line share above the engine.
//!
//! The engine turns a request into an `Evaluation`. This crate lets a user change that evaluation, and writes it out.
//! Nothing here draws a screen or parses arguments.
//!
//! - [`state`] has `TriageState`, the one owner of what a user changes in the dashboard. Start reading there: a
//!   `Command` goes in, slow work leaves as a `Job`, and an `Event` comes out.
//! - [`report`] writes an evaluation as text, JSON, HTML and exported records.
//! - [`sql`] writes the counting query and the policy for a warehouse.
//! - [`tuning`] finds the best certified bar of each floor.
//! - [`inspection`] reads as much of a queue as it can, to show how the queue is understood.
//! - [`own_action`] runs a command that the user has put on a key.
//! - [`demo`] makes seeded synthetic queues.
//!
//! The Rust interface of this crate is internal to cutline, and may change in any release.

pub mod demo;
pub mod inspection;
pub mod own_action;
pub mod policies;
pub mod report;
pub mod sql;
pub mod state;
pub mod tuning;

/// Whole records are many small allocations, freed on other threads, which the system allocator is slow at. It is set
/// here because the command's own crate is built without optimisation.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
