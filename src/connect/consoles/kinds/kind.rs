//! What a source file needs to know of a kind of console.

use std::time::Duration;

use eyre::Result;

use crate::consoles::console::Console;
use crate::consoles::settings::Settings;

#[derive(Clone, Copy)]
pub(crate) struct Kind {
    /// The first goes into the stamp.
    pub names: &'static [&'static str],
    /// Those of its source file, beside the ones that all kinds have.
    pub keys: &'static [&'static [&'static str]],
    /// Between writes, to stay within the vendor's limits.
    pub(crate) pause: Duration,
    pub open: fn(&Settings) -> Result<Box<dyn Console>>,
}
