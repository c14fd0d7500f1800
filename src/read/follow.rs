//! Reads a file as it grows.

use std::io::Read;
use std::path::Path;

use color_eyre::eyre::{Result, bail};

pub fn open(_: &Path) -> Result<Box<dyn Read + Send>> {
    bail!("--follow is not built yet")
}
