//! Reads screening input.

use std::path::Path;
use std::sync::Arc;

use color_eyre::eyre::{Result, bail};

use super::block::Feed;
use super::source::Shared;

pub fn recognise(_: &Path) -> bool {
    false
}

pub fn open(_: &Path, _: &Arc<Shared>) -> Result<Box<dyn Feed>> {
    bail!("this reader is not built yet")
}
