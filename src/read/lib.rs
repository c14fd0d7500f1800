//! Turns files into a queue. Each part uses only those after it: `load` runs the passes, `decode` reads values,
//! `source` numbers the records of all inputs, `formats` parses one input, and `mapping` gives fields their roles.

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

pub use formats::{TRUTH_HEADER, is_mail, parse_json_record, ris};
pub use input::{Input, Pace, ReadOptions};
pub use limits::WEIGHT as MOST_WEIGHT;
pub use load::{LoadInProgress, Loaded, Loader, StreamEvent, UnusedFields, fields_like_truth};
pub use mapping::MappingQuestion;
pub use mapping::presets::{self, with_preset};
pub use mapping::role_names::{names_rule, role_named};
pub use source::{Source, SparseField};
