//! The language of conditions, which exceptions, filters, models and mappings share.
//!
//! `parse` turns text into a [`Condition`]: comparisons, and the logic between them. `value` decides what each written
//! value means, such as a wildcard, an address range, a date or a version, and `mistakes` refuses a value that would be
//! misread. A [`Matcher`] then judges one cell, which may hold several values. [`Bound`] joins all that to a queue.
//!
//! A comparison does not come to true or false, but to a [`Match`]. A missing or doubtful value leaves the match open,
//! so that such a value can neither close an item nor slip past a never-close exception.
//!
//! Models and mappings take values as they are written, which `plain` does. `writing` goes the other way, from values
//! to the text of a condition.

pub mod address;
mod bound;
pub mod date;
mod findings;
pub mod fold;
pub mod list;
mod matcher;
mod mistakes;
pub mod number;
mod outcome;
mod parse;
pub mod pattern;
mod plain;
mod search;
mod selector;
mod subject;
mod syntax;
mod value;
pub mod version;
mod writing;

pub use self::bound::{Bound, FieldSource, field_named, repeats_of};
pub use self::findings::ConditionRows;
pub use self::matcher::{ERROR_VALUE, Matcher, is_error};
pub use self::outcome::Match;
pub use self::selector::Selector;
pub use self::subject::{FieldMeaning, Notation};
pub(crate) use self::syntax::Quoting;
pub use self::syntax::{Condition, Constant, FieldTest, Literal, Logic, Operator};
pub use self::value::{Test, period};
pub use self::writing::{written_name, written_value};

#[cfg(test)]
mod tests;
