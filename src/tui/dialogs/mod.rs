//! What opens over the dashboard. One dialog at a time, and it takes the keys.

pub(crate) mod completion;
mod confirm;
pub(crate) mod detail;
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

pub(crate) use confirm::Confirm;
pub(crate) use mapping::Mapper;
pub(crate) use new_exception::NewException;
pub(crate) use pages::Page;
pub(crate) use palette::palette;
pub(crate) use picker::Picker;
pub(crate) use prompt::Prompt;
pub(crate) use standing::Standing;
pub(crate) use tour::Tour;
