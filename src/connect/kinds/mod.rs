//! The kinds of console. A new one is a file that implements [`Console`], and a line here.

mod defender;
mod elastic;
mod github;
mod imap;
mod opensearch;
mod paging;
mod search_answer;
mod sentinel;

use std::time::Duration;

use eyre::Result;

use super::console::Console;
use super::settings::Settings;

#[derive(Clone, Copy)]
pub struct Kind {
    /// The first goes into the stamp.
    pub names: &'static [&'static str],
    /// Those of its source file, beside the ones that all kinds have.
    pub keys: &'static [&'static [&'static str]],
    /// Between writes, to stay within the vendor's limits.
    pub pause: Duration,
    pub open: fn(&Settings) -> Result<Box<dyn Console>>,
}

pub const KINDS: [Kind; 6] =
    [opensearch::KIND, imap::KIND, github::KIND, elastic::KIND, sentinel::KIND, defender::KIND];
