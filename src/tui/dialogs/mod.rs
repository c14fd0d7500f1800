//! What opens over the dashboard. One dialog at a time, and it takes the keys.

pub mod completion;
mod confirm;
pub mod detail;
mod help;
mod line;
mod mapping;
mod new_exception;
mod pages;
mod palette;
mod picker;
mod prompt;
mod standing;
mod tour;

pub use confirm::Confirm;
pub use mapping::Mapper;
pub use new_exception::NewException;
pub use pages::Page;
pub use palette::palette;
pub use picker::Picker;
pub use prompt::Prompt;
pub use standing::Standing;
pub use tour::Tour;
