//! The message model: urgency from evidence, sentiment apart from urgency, and a tier from a matrix of the two.
//!
//! # One message
//!
//! Start at `assessment`, which reads one message. `fields` finds the message's parts in a record, `own_text` sets
//! quotes and signatures aside, and `tokens` splits what is left into words. Each kind of evidence then has a module:
//! `markers` ("urgent"), `deadline`, `needs` (problems and questions), `sentiment`, and `genre` (bulk mail). These
//! modules ask `stance` and `voice` whether a phrase is meant, and whose matter it is. Most of their word lists are in
//! the model file, and reach them through `settings`. `openings` lets them pass over the words that start no phrase.
//!
//! # A queue
//!
//! `mailbox` assesses every message once and keeps only the strength of each signal. It adds what depends on other
//! messages: `threads`, `pace` and `answers`. `weighing` holds tone to its share under the current weights, and `scorer`
//! runs the engine and looks up each tier in the matrix of `priority`.
//!
//! # Showing it
//!
//! `explain` and `detail` assess the one message again, to quote its evidence. `conversation` gives the thread around a
//! message, and `grid` the matrix with its counts.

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
mod mailbox;
mod markers;
mod needs;
mod openings;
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
