//! Turns files into a queue.
//!
//! This crate is a part of the `cutline` program. Its Rust interface is internal to cutline, and may change in any
//! release.
//!
//! # The way through
//!
//! 1. [`Source::open`] takes the user's [`Input`]s and reads only as far as the first records, which show the fields.
//! 2. [`presets`] recognises another tool's export by those fields, and fits that tool's mapping to the file.
//! 3. A [`Loader`] pairs the source with a mapping. [`Loader::load`] reads every record on every core, and returns a
//!    [`Loaded`] queue with its warnings. [`Loader::stream`] hands items on as they arrive instead.
//! 4. Where the values allow two readings, such as `01/02/2026`, the load fails with a [`MappingQuestion`]. The caller
//!    can answer the question in the mapping, and load the same source again.
//!
//! The queue holds only the columns that decide. All other text stays in the source, which reads a block again when a
//! record is shown. A record that cannot be parsed is never dropped: it becomes a flagged item.
//!
//! # The modules
//!
//! Each module uses only the modules under it in this table. Start reading at `load/mod.rs`, or at `formats/block.rs`
//! to add a format.
//!
//! | module | job |
//! |---|---|
//! | `load` | runs the passes, and gathers the items and the warnings |
//! | `decode` | reads cells as severities, verdicts, numbers and times |
//! | `source` | numbers the records of all inputs, and adds joined and derived fields |
//! | `formats` | parses one input into blocks of records |
//! | `mapping` | gives fields their roles, by a preset or by name |
//! | [`system`] | permissions, signals and temporary files |

mod decode;
mod formats;
mod input;
mod limits;
mod load;
mod mapping;
mod source;
pub mod system;
#[cfg(test)]
mod tests;

pub use formats::{TRUTH_HEADER, is_mail, paper, parse_json_record};
pub use input::{Input, Pace, ReadOptions};
pub use limits::WEIGHT as MOST_WEIGHT;
pub use load::{
    Envelope, LoadInProgress, Loaded, Loader, StreamEvent, UnusedFields, fields_like_truth, flags_for_answers,
};
pub use mapping::MappingQuestion;
pub use mapping::outlines::find as find_outline;
pub use mapping::presets::{self, with_preset};
pub use mapping::role_names::{names_rule, role_named};
pub use source::{Source, SparseField};
