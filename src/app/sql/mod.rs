//! SQL for a warehouse: a query that counts a table into weighted rows, and the decision as an expression.
//!
//! Both start from a [`SqlPlan`], which says which column plays which role. [`Counting::query`] writes the query and
//! [`decision()`] writes the expression; start reading at the latter.
//!
//! The SQL must decide as cutline does on every engine, so it relies on no engine's own casts, case mapping or locale.
//! Each column becomes text, and is read as cutline reads a cell (`reading.rs`). Every function here returns SQL as a
//! string. A value that is used twice is given a name with `Steps::define`, and `dialect.rs` has what the engines spell
//! differently. Where SQL cannot read a value as cutline does, the item escalates.
//!
//! Names are numbered in the order in which they are defined, so the order of the calls shows in the printed SQL.

mod comment;
mod condition;
mod counting;
mod day;
mod decision;
mod dialect;
mod exceptions;
mod folding;
mod learned;
mod matching;
mod plan;
mod reading;
mod scope;
mod scorecard;
mod steps;
mod typed;

use self::comment::comment;
pub use counting::Counting;
pub use decision::{Naming, decision};
pub use dialect::Dialect;
pub use plan::SqlPlan;
