//! Fits a mapping to a file: by a preset, by the names of the file's fields, or by asking.
//!
//! The `Mapping` type itself belongs to `cutline_core`. What the user has said always wins. A preset in `presets` fills
//! what the user left open, and `role_names` finds the remaining roles by their usual names. What neither can settle
//! becomes a [`MappingQuestion`].

pub(crate) mod outlines;
pub mod presets;
mod question;
pub(crate) mod role_names;
pub(crate) mod write_backs;
pub use self::question::MappingQuestion;
