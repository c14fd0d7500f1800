//! Fits a mapping to a file: by a preset, by the names of its fields, or by asking.

pub mod presets;
mod question;
pub(crate) mod role_names;
pub(crate) mod write_backs;
pub use self::question::MappingQuestion;
