//! `cutline pull`: prints a console's items.

use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use cutline_connect::consoles::{ConsoleSource, PullCounts, PullScope, Since};
use cutline_engine::dataset::{Output, OutputKind, Request};
use cutline_engine::explain::format::{count, counted};
use cutline_engine::store::Search;
use eyre::{Result, WrapErr};
use jiff::tz::TimeZone;
use jiff::{Span, SpanRelativeTo};

use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Alerts are printed as JSON Lines and mail as an mbox, and only once all have come.
A source is a few lines of TOML. docs/consoles.md lists the kinds and their keys.
  kind = \"github\"
  repository = \"acme/shop\"
  token_env = \"GITHUB_TOKEN\"

Examples:
  cutline pull github.toml --since 90d -o alerts.jsonl
  cutline pull github.toml --open | cutline apply - --policy policy.toml --store github.toml.cutline")]
pub struct Args {
    /// The file that describes the console
    #[arg(value_name = "SOURCE.toml")]
    source: PathBuf,
    /// Only items from this far back, or from this day on: 30d, 12h, 2026-03-01
    #[arg(long, value_name = "WHEN", value_parser = since)]
    since: Option<Since>,
    /// Only open items. Closed ones bring their labels
    #[arg(long)]
    open: bool,
    /// Write this file, which stays as it was if the pull fails
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

/// Parses `--since`, which takes a span back from now or a day.
pub fn since(text: &str) -> Result<Since, String> {
    let span = text.parse::<Span>().and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()));
    if let Ok(span) = span
        && span.is_positive()
    {
        return Ok(Since::Ago(span));
    }
    match Search::span(text, &TimeZone::UTC) {
        Ok((start, _)) => Ok(Since::Moment(start)),
        Err(_) => Err("write a span such as 30d or 12h, or a day such as 2026-03-01".to_owned()),
    }
}

/// Opens a console's description. Each wait that the console asks for is printed as a warning.
pub fn open(path: &Path) -> Result<ConsoleSource> {
    ConsoleSource::open(path, |wait| console::warn(format!("{wait}.")))
}

/// Shows how far a pull has come.
pub fn progress() -> impl FnMut(PullCounts) {
    let mut progress = console::ProgressMeter::start();
    move |tally| progress.show(tally.share(), || format!("{} pulled", count(tally.listed())))
}

pub fn run(args: Args) -> Result<Answer> {
    let mut source = open(&args.source)?;
    let scope = PullScope { since: args.since, open_only: args.open };
    let output = args.output.map(|path| Output::guard(&path, OutputKind::Pull, &Request::default())).transpose()?;
    let mut pulled = tempfile::tempfile().wrap_err("cannot make a temporary file; check TMPDIR")?;
    let tally = source.pull_into(&mut pulled, scope, &mut progress())?;
    pulled.rewind()?;
    match &output {
        Some(output) => output.write_with(|file| Ok(io::copy(&mut pulled, file)?))?,
        None => io::copy(&mut pulled, &mut io::stdout().lock())?,
    };
    let PullCounts { open, closed, closed_by_cutline, .. } = tally;
    console::say(&match args.open {
        true => format!("Pulled {}.", counted(open, "open item")),
        false => format!(
            "Pulled {}: {} open, {} closed by cutline and {} by others.",
            counted(tally.listed(), "item"),
            count(open),
            count(closed_by_cutline),
            count(closed)
        ),
    });
    Ok(Answer::Done)
}
