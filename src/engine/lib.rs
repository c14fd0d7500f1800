//! The engine of cutline: a request becomes an evaluation, and an evaluation becomes closures and sentences.
//!
//! Every command and the dashboard take the same way through this crate.
//!
//! 1. Flags and a [`PolicyFile`](dataset::PolicyFile) make a [`Request`](dataset::Request).
//! 2. A [`QueueLoader`](dataset::QueueLoader) opens the request's inputs, and a few typed stages read, label, score and
//!    index them into an [`Evaluation`](dataset::Evaluation). All of that is in [`dataset`].
//! 3. [`explain`] says in words what the evaluation's rule does, why an item was decided as it was, and whether the
//!    setting is certified.
//! 4. [`apply`] runs the rule for real, and [`store`] keeps the closures, the reviews and the policies in SQLite. The
//!    next load lays those reviews over the queue's own labels.
//! 5. [`live`] reads from the store how a policy in use is going.
//!
//! The decision and the certificate themselves are in `cutline-core`, parsing is in `cutline-read`, and models are in
//! `cutline-score`. This crate joins them, and prints nothing.
//!
//! Start reading at `dataset/stages/assembly.rs`. The Rust interface is internal to cutline, and may change in any
//! release.

pub mod apply;
pub mod dataset;
pub mod explain;
pub mod live;
pub mod store;
