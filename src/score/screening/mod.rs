//! The screening model: a person or a model grades each paper from 0 to 3, and this checks the grades.
//!
//! No grade is computed here. `paper` reads a record's fields, and `plan` holds what the search was for. `scorer` turns
//! both into inputs for the card's checks and guards, and caps the grade of a paper from another field. `rerank` shows
//! the closer reading that a shortlisted paper gets, and `select` chooses the final list from those readings.

mod paper;
mod plan;
mod rerank;
mod scorer;
mod select;
mod settings;

pub(crate) use scorer::prepare;
pub use select::{Pick, select};
