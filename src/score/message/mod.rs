//! The message model: urgency from evidence, sentiment apart from it, and a tier from a matrix of the two.
//!
//! `assessment` reads one message, `scorer` runs it over a queue, `explain` and `detail` show the result.

mod assessment;
mod deadline;
mod detail;
mod evidence;
mod explain;
mod fields;
mod grid;
mod markers;
mod own_text;
mod pace;
mod phrases;
mod priority;
mod relationship;
mod scorer;
mod sentiment;
mod settings;
mod stance;
#[cfg(test)]
mod tests;
mod threads;
mod tokens;
mod weighing;

pub use grid::Grid;
pub use priority::{Mood, Tier};
pub use scorer::prepare;

/// The note that a queue gets when it is not scored against the present.
pub const AS_OF_ARRIVAL: &str = "The messages are labelled, so each was scored as of its own arrival.";
