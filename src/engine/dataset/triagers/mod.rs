//! Several triagers' answers about one queue's items, and the one answer that they give together.
//!
//! The queue's own file is the first triager. `file.rs` reads each other file and finds the queue's items in it, which
//! gives a [`Triager`]. `panel.rs` gathers them as [`Triagers`]. When they must agree, `joint.rs` puts their most
//! cautious answer into the queue, and the later stages go on as if there were one triager. Otherwise `comparison.rs`
//! makes an evaluation for each.

mod agreement;
mod answer;
pub mod comparison;
mod file;
mod joint;
pub mod overlap;
mod panel;
mod triager;

pub use self::answer::TriagerAnswer;
pub(super) use self::file::TriagerFile;
pub(super) use self::joint::unanswered;
pub(super) use self::panel::only_explains;
pub use self::panel::{Triagers, Unmatched};
pub use self::triager::Triager;

#[cfg(test)]
mod tests;
