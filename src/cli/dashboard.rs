//! `cutline QUEUE…`: the dashboard.

use color_eyre::eyre::{Result, bail};

use super::Answer;
use super::options::Queues;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    queues: Queues,
}

pub fn run(_: Args) -> Result<Answer> {
    bail!("the dashboard is not built yet")
}
