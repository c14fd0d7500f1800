//! What cutline asks of the operating system beyond reading and writing: rights to files, child processes, signals
//! and temporary files.
//!
//! Unix and Windows differ only in [`os`], which is the folder `unix` or the folder `windows`. The two have the same
//! files and the same functions, and the functions are described in `unix`.

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
pub mod os;
pub mod program;
mod readers;
mod rights;
mod temporary;

pub use os::signals;
pub use readers::Readers;
pub use temporary::Temporary;

/// What a signal, or the terminal's closing, asks of the dashboard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerminalSignal {
    Stop,
    Suspend,
}
