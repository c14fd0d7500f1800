//! `cutline status`: how a policy in use is going, from its store alone.

use std::path::PathBuf;

use cutline_app::report::{html, status};
use cutline_engine::dataset::{Output, OutputKind};
use cutline_engine::explain::live;
use cutline_engine::live::Status;
use cutline_engine::store::Store;
use eyre::{Result, eyre};
use jiff::Timestamp;

use super::named_store::NamedStore;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "It exits 1 when the policy is refuted or stopped.

Examples:
  cutline status --policy policy.toml
  cutline status --store live.cutline --json
  cutline status --policy policy.toml -o status.html")]
pub struct Args {
    #[command(flatten)]
    store: NamedStore,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write a two-page report for a manager or an auditor, as an HTML page; - is standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "json")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Answer> {
    let path = args.store.existing_path()?;
    let store = Store::open(&path)?.ok_or_else(|| eyre!("the store {} is empty", path.display()))?;
    let status = Status::of(&store, args.store.now.unwrap_or_else(Timestamp::now))?;
    match &args.output {
        Some(file) => {
            let output = Output::guard(file, OutputKind::Page, &args.store.to_request()?)?;
            output.write(html::status::page(&status, &path)?.as_bytes())?;
            if !output.is_stream() {
                console::say(&format!("Wrote {}. {}", file.display(), live::state(&status.health)));
            }
        }
        None if args.json => console::print_before_answer(&console::pretty(&status::as_json(&status)))?,
        None => console::print_before_answer(&status::as_text(&status))?,
    }
    Ok(if status.health.state.is_alarming() { Answer::No } else { Answer::Done })
}
