//! Which unread item of a backlog is likeliest to be real.
//!
//! The slow work needs no labels, so it is done once: `corpus` turns each item into a vector of its words and values,
//! `topics` adds the item's place among the queue's topics, and `neighbours` blends it with the items most like it. After
//! each review, `ranker` refits a linear model from where the last fit ended and orders the unread items by it. The order
//! only decides what a person reads next.

mod corpus;
mod neighbours;
mod ranker;
#[cfg(test)]
mod tests;
mod topics;

pub use corpus::{Corpus, Document};
pub use ranker::{Basis, FirstOrder, Order, Ranker};
