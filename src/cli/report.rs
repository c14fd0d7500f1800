//! `cutline report`: one page for signing a policy off.

use std::path::{Path, PathBuf};

use eyre::Result;

use super::options::Queues;
use super::{Answer, console};
use crate::dataset::{Output, OutputKind, Request};
use crate::report::records::reading::ReadingLog;
use crate::report::{html, reading};
use crate::state::ReviewLog;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline report alerts.csv --policy policy.toml -o report.html
  cutline report alerts.csv --bar 0.85 --budget 200 --by rule --by week -o report.html
  cutline report papers.csv --reading -o reading.html")]
pub struct Args {
    /// The HTML page to write; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Show the matrix for each value of a field, or for each day, week, month or weekday; may be repeated
    /// [default: a field that sorts the items into kinds, and the severity]
    #[arg(long, value_name = "FIELD")]
    by: Vec<String>,
    /// Report on the reading of a backlog instead: what was read, in what order, by whom, and why it stopped.
    /// A name that ends in .csv or .jsonl gives a record for each item
    #[arg(long, conflicts_with = "by")]
    reading: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let request = args.queues.measuring()?;
    if args.reading {
        return report_reading(request, &args.output);
    }
    if args.output.as_os_str() == "-" {
        console::print(&html::page(&console::load(request)?, &args.by)?)?;
        return Ok(Answer::Done);
    }
    // Refused now rather than after a long read.
    Output::guard(&args.output, OutputKind::Page, &request)?;
    html::save(&console::load(request)?, &args.by, &args.output)?;
    console::say(&format!("Wrote {}.", args.output.display()));
    Ok(Answer::Done)
}

fn report_reading(request: Request, output: &Path) -> Result<Answer> {
    let is_printed = output.as_os_str() == "-";
    if !is_printed {
        Output::guard(output, OutputKind::Reading, &request)?;
    }
    let evaluation = console::load_backlog(request)?;
    let log = ReadingLog::of(&mut ReviewLog::open(&evaluation)?, &evaluation)?;
    if is_printed {
        console::print(&html::reading::page(&log)?)?;
    } else {
        reading::save(&log, output)?;
        console::say(&format!("Wrote {}.", output.display()));
    }
    Ok(Answer::Done)
}
