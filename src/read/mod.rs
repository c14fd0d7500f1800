//! Turns files into a queue: a file per format, and the mapping of fields to roles.

mod block;
mod decode;
mod follow;
mod format;
mod limits;
mod load;
mod mail;
mod mapping;
mod problems;
mod repeats;
mod role_names;
mod screening;
mod source;
mod survey;
mod text;
mod times;
mod unsettled;
mod words;

pub use format::Input;
pub use load::{Loaded, Loader, Progress};
pub use mapping::{DateOrder, FieldNames, Mapping};
pub use source::{Opening, Source};
pub use survey::{Survey, SurveyedValue};
pub use unsettled::Question;
