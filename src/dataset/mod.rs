//! A request becomes a queue with its mapping, and an analysis is derived from that. Every command starts here.

mod advice;
mod analysis;
mod draws;
mod evaluation;
pub mod filter;
pub mod finder;
mod header_truth;
mod keys;
pub mod learning;
mod loader;
mod output;
pub mod plain_text;
mod policy_file;
pub mod profile;
mod request;
mod reviews;
mod stored_keys;
mod streams;
mod telling;
pub mod text_search;

pub use analysis::{Analysis, Measures};
pub use evaluation::Evaluation;
pub use loader::QueueLoader;
pub use output::{check_writable, replace_file, write_atomically};
pub use policy_file::PolicyFile;
pub use request::{Request, load_model};

#[cfg(test)]
mod tests;
