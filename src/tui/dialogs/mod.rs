//! What opens over the dashboard. One dialog is open at a time, and it takes the keys.
//!
//! Four dialogs are general, and most actions need no other: [`Prompt`] takes a typed line, [`Picker`] a choice,
//! [`Confirm`] a yes, and [`Page`] shows text. The first three are given a function to call with the answer.
//! `confirm.rs` is the shortest whole dialog.
//!
//! The [`Tour`] is not a `Dialog`: it has a panel of its own under the view, and lets other keys pass.

pub(crate) mod completion;
mod confirm;
pub(crate) mod detail;
mod help;
pub(crate) mod line;
mod mapping;
mod menu;
mod new_exception;
mod pages;
mod palette;
mod picker;
mod prompt;
mod settings;
mod standing;
mod tour;

pub(crate) use confirm::Confirm;
pub(crate) use mapping::Mapper;
pub(crate) use menu::Menu;
pub(crate) use new_exception::NewException;
pub(crate) use pages::{Page, PageText};
pub(crate) use palette::palette;
pub(crate) use picker::Picker;
pub(crate) use prompt::Prompt;
pub(crate) use settings::{SettingName, Settings};
pub(crate) use standing::Standing;
pub(crate) use tour::{Tour, open_a_flagged_row};
