//! The message model.

use std::sync::Arc;

use color_eyre::eyre::{Result, bail};

use super::{Context, Scorecard, Scorer};
use crate::queue::Queue;

pub fn prepare(_: &Scorecard, _: &Queue, _: &Context) -> Result<Arc<dyn Scorer>> {
    bail!("the message model is not built yet")
}
