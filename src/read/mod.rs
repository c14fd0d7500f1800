//! Turns files into a queue: a file per format, and the mapping of fields to roles.

mod block;
mod clues;
mod decode;
mod envelope;
mod folder;
mod follow;
mod format;
mod join;
mod limits;
mod load;
mod mail;
mod mapping;
mod parquet;
mod pass;
pub mod presets;
mod problems;
mod progress;
mod repeats;
mod role_names;
mod screening;
mod shared;
mod sieve;
mod source;
mod survey;
#[cfg(test)]
mod tests;
mod text;
mod times;
mod unpack;
mod unsettled;
mod updates;
mod words;
mod workbook;

pub use format::Input;
pub use limits::WEIGHT as MOST_WEIGHT;
pub use load::{Loaded, Loader};
pub use mapping::{DateOrder, FieldNames, Mapping};
pub use presets::with_preset;
pub use progress::Progress;
pub use role_names::role_named;
pub use shared::Opening;
pub use source::Source;
pub use survey::{Survey, SurveyedValue};
pub use unsettled::Question;
pub use words::Words;
