//! Ways of looking at a field's values that belong to no one model.
//!
//! [`Shape`] tells whether a field holds categories, numbers, lists or text. `keys` gives the spelling under which a
//! value is counted, and `words` splits a text into terms. The learner and the backlog's order are built on these, and
//! so are the searches for incidents, exceptions and hindsight in other crates. Saved models list their points under
//! these keys and terms, so a change here changes their scores.

mod coded;
mod keys;
mod shape;
mod words;

pub use coded::Coded;
pub use keys::{LIST_MARKS, MISSING_MARKS, PAIR_JOINER, category, entries, shown};
pub(crate) use keys::{is_blank, is_lost, range_names, range_of};
pub use shape::{Shape, names_incident};
pub use words::{CountedWords, each_term};
pub(crate) use words::{each_term_and_stem, shares};
