//! `cutline inspect`: how a file is read, and what is wrong with it.

use cutline_app::inspection::Inspection;
use cutline_app::report::inspection::{as_json, as_text};
use eyre::Result;

use super::options::Queues;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline inspect alerts.csv
  cutline inspect export.json --map severity=alert.level --levels 1,2,3")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let inspection = Inspection::of(args.queues.measuring()?, console::read)?;
    let report = if args.json { console::pretty(&as_json(&inspection)) } else { as_text(&inspection) };
    console::print(&report)?;
    Ok(Answer::Done)
}
