//! A store's reviews as truth, over the file's own labels.

use color_eyre::eyre::Result;

use super::Request;
use crate::read::Loaded;

pub fn overlay(_: &Request, loaded: Loaded) -> Result<Loaded> {
    Ok(loaded)
}
