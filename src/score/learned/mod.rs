//! The learned model: points for each field's value, for pairs of fields and for words, fitted to labels.
//!
//! The model is a logistic regression written as a table that a person can read: an item's score is a starting value
//! plus each term's points for the item's value, and three points double the odds that the item is real.
//!
//! - `term` is that table, and the place to start reading. `points` has one term's values. `file` writes the table as
//!   TOML and checks it when read back.
//! - `fit` chooses the terms and their points.
//! - `tally` gives one term's points for one item. `scorer` runs the terms over a queue, and `account` lists them as steps.
//!   `reasons` puts them into words.
//! - [`words`] does the same for a text, and gathers the points of its pieces under the item's whole words.
//! - [`crate::values`] turns a cell into the keys under which points are listed, for fitting, scoring and SQL alike.
//! - [`signals`] lends the message model's signals to the fit as further inputs.
//!
//! An item about which the model has learned nothing, such as one with a new rule, keeps its score and escalates.

mod account;
mod doubt;
mod file;
mod fit;
mod points;
mod reasons;
mod scorer;
mod signal_input;
pub mod signals;
mod tally;
mod term;
pub mod words;

pub use fit::{Examples, FieldInput, LEAST_LABELS, Values, fit};
pub use points::Labels;
pub(super) use scorer::prepare;
pub use term::{Learned, LeftOut, Term, TermKind};

/// The built-in model, and the code that its files name in `derive`.
pub const NAME: &str = "learned";
