//! What cutline asks of the operating system beyond reading and writing: permissions, signals and temporary files.

mod readers;
pub mod signals;
mod temporary;

pub use readers::Readers;
pub use temporary::Temporary;
