//! Pulls a console's items, and pushes closures and reopenings back. `kinds/` has one file for each console.

mod console;
mod kinds;
mod pending;
mod pull;
mod push;
mod second_look;
mod settings;
mod source;

pub use pull::{Scope, Since, Snapshot, Tally};
pub use push::{Event, Push, Report};
pub use source::Source;
