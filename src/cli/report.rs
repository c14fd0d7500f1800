//! `cutline report`: one page for signing a policy off.

use std::path::PathBuf;

use eyre::Result;

use super::options::Queues;
use super::{Answer, console};
use crate::report::html;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline report alerts.csv --policy policy.toml -o report.html
  cutline report alerts.csv --bar 0.85 --budget 200 --by rule --by week -o report.html")]
pub struct Args {
    /// The HTML page to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Show the matrix for each value of a field, or for each day, week, month or weekday; may be repeated
    /// [default: a field that sorts the items into kinds, and the severity]
    #[arg(long, value_name = "FIELD")]
    by: Vec<String>,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let request = args.queues.measuring()?;
    if args.output.as_os_str() == "-" {
        console::print(&html::page(&console::load(request)?, &args.by)?)?;
        return Ok(Answer::Done);
    }
    // Refused now rather than after a long read.
    html::check_destination(&request, &args.output)?;
    html::save(&console::load(request)?, &args.by, &args.output)?;
    console::say(&format!("Wrote {}.", args.output.display()));
    Ok(Answer::Done)
}
