//! Which unread item of a backlog is likeliest to be real.
//!
//! `corpus` and `topics` turn items into vectors once, and `ranker` fits and orders after each review.

mod corpus;
mod ranker;
#[cfg(test)]
mod tests;
mod topics;

pub use corpus::{Corpus, Document};
pub use ranker::{Basis, FirstOrder, Order, Ranker};
