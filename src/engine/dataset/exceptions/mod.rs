//! A policy's exceptions on a queue: which items each matches, and which new ones the labels suggest.
//!
//! What an exception means for the decision is in `cutline-core`, and how one is written is in `policy_file/`.

pub(super) mod kept_open;
mod matching;
pub mod suggestions;

pub use matching::{ExceptionFigures, refuse_hindsight};
pub(super) use matching::{Exceptions, Target};

#[cfg(test)]
mod tests;
