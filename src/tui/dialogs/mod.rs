//! What opens over the dashboard. One dialog at a time, and it takes the keys.

mod confirm;
pub mod detail;
mod line;
mod mapping;
mod pages;
mod picker;
mod prompt;
mod tour;

pub use confirm::Confirm;
pub use mapping::Mapper;
pub use pages::{ItemPage, Page};
pub use picker::Picker;
pub use prompt::Prompt;
pub use tour::Tour;
