//! A request becomes a queue with its mapping, and an analysis is derived from that. Every command starts here.

mod advice;
mod analysis;
pub mod backlog;
mod doubts;
mod draws;
mod evaluation;
mod exception_file;
mod exceptions;
pub mod filter;
pub mod finder;
mod header_truth;
pub mod hindsight;
pub mod history_keys;
pub mod incidents;
mod keys;
pub mod learning;
mod left_out;
mod loader;
mod mode;
mod output;
pub mod plain_text;
mod policy_file;
pub mod profile;
mod replaced_policy;
mod request;
mod reviews;
mod score_span;
mod seen_scores;
mod selection;
mod sparse_fields;
mod stored_keys;
mod streams;
pub mod suggestions;
mod telling;
pub mod text_search;
pub mod triagers;

pub use analysis::{Analysis, Measures};
pub use evaluation::Evaluation;
pub use exceptions::{ExceptionFigures, refuse_hindsight};
pub use loader::QueueLoader;
pub use mode::{Inference, Mode};
pub use output::{Output, OutputKind};
pub use policy_file::PolicyFile;
pub use replaced_policy::ReplacedPolicy;
pub use request::{OtherTriagers, Request, load_model};
pub use selection::Selection;

#[cfg(test)]
mod exception_tests;
#[cfg(test)]
mod tests;
