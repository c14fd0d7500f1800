//! Every sentence about a rule, a decision or a certificate, and the numbers in those sentences.
//!
//! The dashboard, the commands and the report all take their wording from here, so they cannot disagree. The functions
//! only put into words what `cutline_core::policy` has worked out, and nothing reads their words back.
//!
//! - [`sentences`] gives the rule in force, and [`decision`] says why one item got its outcome. Start with those two.
//! - [`verdict`] says whether a setting is certified, [`grounds`] what that rests on, and [`checks`] lists both.
//! - [`terms`] knows what a queue calls its items, and [`mod@format`] how a number or a user's text is printed.
//!
//! Every other file words one feature, such as [`exceptions`] or a [`comparison`] of triagers.

pub mod backlog;
pub mod breakdown;
pub mod checks;
pub(crate) mod compared_files;
pub mod comparison;
pub mod dashboard;
pub mod decision;
pub mod exceptions;
pub(crate) mod fitted_rows;
pub mod format;
pub(crate) mod given;
pub mod grounds;
pub mod headline;
pub mod labelling;
pub mod live;
mod misses;
pub mod months;
pub mod reasons;
pub(crate) mod repeats;
pub mod reports;
pub mod sample;
pub mod sentences;
pub mod terms;
pub mod triager;
pub mod verdict;
