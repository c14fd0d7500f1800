//! `cutline report`: two printed pages for signing a policy off.

use std::path::PathBuf;

use cutline_app::report::records::reading::ReadingLog;
use cutline_app::report::{html, reading};
use cutline_app::state::ReviewLog;
use cutline_engine::dataset::{Output, OutputKind};
use eyre::Result;

use super::options::Queues;
use super::{Answer, console};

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
    /// [default: the rule, a field that sorts the items into kinds, the host and the severity]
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
    let kind = if args.reading { OutputKind::Reading } else { OutputKind::Page };
    // An output that may not be written is refused now, rather than after a long read.
    let output = Output::guard(&args.output, kind, &request)?;
    if args.reading {
        let evaluation = console::load_backlog(request)?;
        let log = ReadingLog::of(&mut ReviewLog::open(&evaluation)?, &evaluation)?;
        reading::save(&log, &output)?;
    } else {
        output.write(html::page(&console::load(request)?, &args.by)?.as_bytes())?;
    }
    if !output.is_stream() {
        console::say(&format!("Wrote {}.", args.output.display()));
    }
    Ok(Answer::Done)
}
