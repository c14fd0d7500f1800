//! Reads a file as it grows.

use std::io::Read;
use std::path::Path;

use color_eyre::eyre::{Result, bail};

pub fn open(_: &Path) -> Result<Box<dyn Read + Send>> {
    bail!("--follow is not built yet")
}

impl super::Mapping {
    pub fn label_reader(&self) -> Result<Box<dyn Fn(crate::queue::Cell) -> Option<crate::queue::Truth> + Send + Sync>> {
        let words = super::words::Words::new(self)?;
        Ok(Box::new(move |cell| words.truth(cell).value()))
    }
}
