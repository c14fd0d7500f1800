//! The command line: arguments and printing, with one small file for each command.
//!
//! [`run`] parses the arguments and calls the command's own `run`. As a rule, that turns the options into a `Request`
//! (`options.rs`), loads the request with a progress bar (`console.rs`), hands the result to a report of `cutline-app`,
//! and prints the report. `eval.rs` shows the whole way, so start reading there.
//!
//! A command returns an [`Answer`] or an error, and only [`run`] turns either into an exit status. Logic that the
//! dashboard could use belongs in a lower crate.
//!
//! clap makes help from the doc comments on arguments, so users read those comments.

mod answer;
mod apply;
mod ask;
mod audit;
mod commands;
mod compare;
mod console;
mod dashboard;
mod demo;
mod eval;
mod help;
mod inspect;
mod learn;
mod manual;
mod model;
mod named_store;
mod notation;
mod options;
mod plan;
mod preset;
mod pull;
mod push;
mod report;
mod running;
mod saving;
mod score;
mod simulate;
mod sql;
mod status;
mod stop;
mod suggest;
mod triager;
mod tune;

use self::answer::Answer;
pub use self::commands::run;
