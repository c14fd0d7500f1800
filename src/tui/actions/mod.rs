//! What actions do, when they need no state of their own.
//!
//! Each file holds the functions for one subject. A function reads the state through its `Context`, and then runs a
//! command, or opens a dialog whose answer runs the command. Start at [`global::update`], which sends the actions that
//! work in every view to these functions. A view calls the rest from its own `update`.

pub(crate) mod exceptions;
pub(crate) mod global;
pub(crate) mod history;
pub(crate) mod item;
pub(crate) mod layout;
pub(crate) mod learning;
pub(crate) mod listing;
pub(crate) mod on_list;
pub(crate) mod reviewing;
pub(crate) mod saving;
pub(crate) mod serving;
mod thresholds;
mod triagers;
