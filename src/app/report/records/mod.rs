//! Records on their way out: closures, reviews and items, one JSON object for each.
//!
//! [`trail`] gives the audit trail's records their keys, [`export`] and [`reading`] choose which records go to a file,
//! and [`write()`] writes any of them as JSON Lines or as CSV. [`ItemList`] writes each item with its decision, and
//! [`ris`] an item for a reference manager.

mod closure_list;
pub mod export;
mod item_list;
pub mod reading;
pub mod ris;
pub mod trail;
mod writer;

pub use self::closure_list::ClosureList;
pub use self::item_list::{ItemForm, ItemList};
pub use self::writer::{Format, Put, write};
