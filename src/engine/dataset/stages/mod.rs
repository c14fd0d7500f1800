//! The way from a request to an evaluation. Each stage is a type that the next one consumes.
//!
//! | stage | file | what is known after it |
//! |---|---|---|
//! | [`QueueLoader`] | `opened.rs` | the model, the mapping, the history and the other triagers' files |
//! | `Loaded` | the `read` crate | the items, as columns |
//! | `Labelled` | `labelled.rs` | the other triagers' answers, the store's reviews, and the incidents |
//! | `Fitted` | `fitted.rs` | the points of a model that is learned from this queue |
//! | `Scored` | `scored.rs` | every item's score |
//! | `Settled` | `settled.rs` | the cut, the bar, the floor and the selected rows |
//! | `Indexed` | `indexed.rs` | the exceptions' matches, the counts and the evidence |
//! | `Evaluation` | `advised.rs` | the advice and the doubts |
//!
//! `assembly.rs` runs them in this order, and is the place to start reading. The order of steps within a stage matters
//! too: it decides which of several errors a user sees, and the order of equally serious warnings. `streams.rs` runs
//! the same stages on each batch of a stream.

mod advised;
mod assembly;
pub(super) mod default_bar;
mod draft;
mod fitted;
mod indexed;
mod labelled;
mod opened;
mod reader;
mod scored;
mod settled;
mod streams;

pub use opened::QueueLoader;

#[cfg(test)]
mod tests;
