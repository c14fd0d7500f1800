//! `cutline status`: how a policy in use is going, from its store alone.

use cutline_app::report::status;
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
  cutline status --store live.cutline --json")]
pub struct Args {
    #[command(flatten)]
    store: NamedStore,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Answer> {
    let path = args.store.existing_path()?;
    let store = Store::open(&path)?.ok_or_else(|| eyre!("the store {} is empty", path.display()))?;
    let status = Status::of(&store, args.store.now.unwrap_or_else(Timestamp::now))?;
    let report = if args.json { console::pretty(&status::as_json(&status)) } else { status::as_text(&status) };
    console::print_before_answer(&report)?;
    Ok(if status.health.state.is_alarming() { Answer::No } else { Answer::Done })
}
