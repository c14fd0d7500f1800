//! `cutline ask`.

use color_eyre::eyre::{Result, bail};

use super::Answer;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Answer> {
    bail!("this command is not built yet")
}
