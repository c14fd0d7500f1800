//! How a file's fields and values become roles.
//!
//! A [`Mapping`] is plain data, which presets, policy files and the command line's flags all share. [`Mapping::over`]
//! lays one mapping over another, so that a flag wins over a policy and a policy over its preset. [`Words`] turns a
//! mapping's lists of values into the tables by which a cell is read as a severity, a verdict or a truth.
//!
//! Guessing a mapping from a file is not done here, but in `cutline-read`.

mod field_names;
mod form;
mod guessed_group;
mod words;

pub use self::field_names::{FieldNames, is_index};
pub use self::form::{Derivation, Mapping};
pub use self::guessed_group::GuessedGroup;
pub use self::words::{Words, plain};
