//! The core of cutline: what a queue is, and what a policy does to it.
//!
//! Every other crate builds on this one, and this one depends on none of them. It opens no file, reads no clock and
//! knows no particular model. Its Rust interface is internal to cutline, and may change in any release.
//!
//! # The way through
//!
//! 1. A [`mapping::Mapping`] says which field of a file plays which role, and what the words in those fields mean.
//!    `cutline-read` follows the mapping to fill a queue.
//! 2. A [`queue::Queue`] holds the items as compact columns: severity, verdict, confidence, score, truth and the like.
//!    All other text stays in the source, which the queue reaches through [`queue::Records`].
//! 3. A [`policy::Decider`] applies a bar and a floor to one item. It is the only code that decides.
//! 4. A [`policy::Index`] counts that same decision for all settings at once, and [`policy::Evidence`] says which
//!    settings the labels certify.
//!
//! Start with `queue/items.rs`, and then read `policy/decision.rs`.
//!
//! Two parts stand beside that way. [`queue::condition`] is the language in which exceptions, filters and models ask
//! about fields. [`html`] turns markup into text, for both the readers and the models. [`parallel`] and [`sorting`] keep
//! the build short: every crate spreads work and sorts lists through them.

pub mod html;
pub mod mapping;
pub mod parallel;
pub mod policy;
pub mod queue;
pub mod sorting;
