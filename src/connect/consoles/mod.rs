//! Pulls a console's items, and pushes closures and reopenings back. `kinds/` has one file for each console.

mod console;
mod kinds;
mod pending;
mod pull;
mod push;
mod second_look;
mod settings;
mod source;

pub use pull::{PullCounts, PullScope, Since, Snapshot};
pub use push::{Push, PushEvent, Report};
pub use source::ConsoleSource;
