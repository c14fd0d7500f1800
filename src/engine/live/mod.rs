//! How a policy in use is going, from its store alone.
//!
//! [`Status`] is the one record that `cutline status`, its report and the dashboard show. The statistics are in
//! `cutline_core::policy::live`, the tables in the store's `live` folder, and the sentences in [`crate::explain::live`].

mod blind;
mod history;
mod status;

pub use history::{Event, EventKind, PolicyUse, SettingChange};
pub use status::{Health, Month, Status};
