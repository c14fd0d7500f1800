//! What the stages make, and what every figure, sentence and report is made from.
//!
//! An [`Analysis`] is a scored and indexed queue. An [`Evaluation`] adds a setting and goals, so moving a slider changes
//! only the evaluation. The certificate also rests on rows that the analysis leaves out (`left_out.rs`) and on the
//! store's samples (`draws.rs`).

mod analysis;
pub(super) mod draws;
mod evaluation;
mod in_words;
pub(super) mod left_out;
mod slices;

pub use analysis::{Analysis, Measures};
pub use evaluation::Evaluation;
