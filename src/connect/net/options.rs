//! The settings that a connection of any protocol has.

use std::path::PathBuf;
use std::time::Duration;

use super::Retry;

/// Whom to trust, how long to wait, and how often to try again.
#[derive(Clone)]
pub(crate) struct Options {
    /// A PEM file of the authorities to trust, in place of the machine's and Mozilla's.
    pub(crate) authority: Option<PathBuf>,
    /// The time allowed for one request, with all of its answer.
    pub timeout: Duration,
    pub(crate) retry: Retry,
}

impl Default for Options {
    fn default() -> Options {
        Options { authority: None, timeout: Duration::from_secs(60), retry: Retry::default() }
    }
}
