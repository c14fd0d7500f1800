//! Pulls a console's items, and pushes closures, dismissals and reopenings back.
//!
//! A source file names a console. [`ConsoleSource::open`] reads it and picks one of the `kinds/`, each of which
//! implements the `Console` trait in `console.rs`: list, read one item, close and reopen.
//!
//! A pull (`pull.rs`) writes every item with stamps that give its source, key, state and version. `apply` logs the
//! stamps with each closure, and that is how a [`Push`] finds the item again. The push works out its tasks from the
//! store (`pending.rs`), reads each item as it is now (`vetting.rs`), asks the policy once more (`second_look.rs`), and
//! logs each write before sending it (`push.rs`). A person's dismissal takes the same way, but for the policy.
//!
//! A scheduled run pulls only the [`News`]: the open items, and what has closed or changed since the last run.

mod closing;
mod console;
mod history;
mod kinds;
mod lock;
mod news;
mod pending;
mod pull;
mod push;
mod second_look;
mod settings;
mod source;
mod vetting;

pub use lock::Lock;
pub use news::News;
pub use pull::{PullCounts, PullScope, Since, Snapshot};
pub use push::{Push, PushEvent, Report};
pub use source::ConsoleSource;
