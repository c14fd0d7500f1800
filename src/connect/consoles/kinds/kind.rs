//! What a source file needs to know of a kind of console.

use std::time::Duration;

use eyre::Result;

use crate::consoles::console::Console;
use crate::consoles::settings::Settings;

/// One kind of console, and how to open it.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    /// What the `kind` key may call it. The first name goes into the stamp.
    pub names: &'static [&'static str],
    /// The keys of this kind's source file, beside the keys that all kinds have.
    pub keys: &'static [&'static [&'static str]],
    /// The default pause between writes, to stay within the vendor's limits.
    pub(crate) pause: Duration,
    pub open: fn(&Settings) -> Result<Box<dyn Console>>,
}
