//! SQL for a warehouse: a query that counts a table into weighted rows, and the decision as an expression.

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
mod scorecard;
mod steps;
mod typed;

use self::comment::comment;
pub use counting::Counting;
pub use decision::{Naming, decision};
pub use dialect::Dialect;
pub use plan::SqlPlan;
