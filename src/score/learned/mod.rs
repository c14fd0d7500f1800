//! The learned model: points for each field's value, for pairs of fields and for words, fitted to labels.

mod file;
mod fit;
mod scorer;
mod shape;
pub mod signals;
mod tally;
mod term;
pub mod value;
pub mod words;

pub use fit::{Coded, Examples, FieldInput, Values, fit};
pub(super) use scorer::prepare;
pub use shape::{Shape, names_incident};
pub use term::{Learned, LeftOut, Term, TermKind};

/// The built-in model, and the code that its files name in `derive`.
pub const NAME: &str = "learned";
