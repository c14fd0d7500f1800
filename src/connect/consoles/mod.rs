//! Pulls a console's items, and pushes closures and reopenings back.
//!
//! A source file names a console. [`ConsoleSource::open`] reads it and picks one of the `kinds/`, each of which
//! implements the `Console` trait in `console.rs`: list, read one item, close and reopen.
//!
//! A pull (`pull.rs`) writes every item with stamps that give its source, key, state and version. `apply` logs the
//! stamps with each closure, and that is how a [`Push`] finds the item again. The push works out its tasks from the
//! store (`pending.rs`), reads each item as it is now, asks the policy once more (`second_look.rs`), and logs each write
//! before sending it (`push.rs`).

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
