//! Every sentence about a rule, a decision or a certificate, and the numbers in them.

pub mod backlog;
pub mod breakdown;
pub mod checks;
pub mod comparison;
pub mod dashboard;
pub mod decision;
pub mod exceptions;
pub(crate) mod fitted_rows;
pub mod format;
pub mod grounds;
pub mod headline;
pub mod reports;
pub(crate) mod repeats;
pub mod sample;
pub mod sentences;
pub mod terms;
pub mod verdict;
