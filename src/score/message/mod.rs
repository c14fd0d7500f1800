//! The message model: urgency from evidence, sentiment apart from it, and a tier from a matrix of the two.
//!
//! `assessment` reads one message, `scorer` runs it over a queue, `explain` and `detail` show the result.

mod answers;
mod assessment;
mod conversation;
mod deadline;
mod detail;
mod evidence;
mod explain;
mod fields;
mod genre;
mod grid;
mod identifiers;
mod markers;
mod needs;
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
mod ticket_priority;
mod tokens;
mod version;
mod voice;
mod weighing;

pub use conversation::{Conversation, Turn};
pub use fields::{NAMED_PARTS, reading_from};
pub use grid::Grid;
pub use priority::{Mood, Tier};
pub(crate) use scorer::prepare;

/// The note that a queue gets when it is not scored against the present.
pub const AS_OF_ARRIVAL: &str = "Each message was scored as of its own arrival.";
