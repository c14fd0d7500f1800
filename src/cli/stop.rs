//! `cutline stop` and `cutline resume`: a named person halts the closing, and starts it again.

use cutline_engine::explain::live;
use cutline_engine::store::{Stamp, Store};
use eyre::{Result, ensure};

use super::named_store::NamedStore;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "The stop is logged under $CUTLINE_USER, or else your login name.

Example:
  cutline stop --policy policy.toml --note 'an incident is under way'")]
pub struct StopArgs {
    #[command(flatten)]
    store: NamedStore,
    /// Why, for whoever finds it stopped
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "It exits 1 when the store is not stopped. Every miss stays on record.

Example:
  cutline resume --policy policy.toml --note 'the prompt is mended'")]
pub struct ResumeArgs {
    #[command(flatten)]
    store: NamedStore,
    /// Why it is safe to close items again
    #[arg(long, value_name = "TEXT")]
    note: String,
}

pub fn stop(args: StopArgs) -> Result<Answer> {
    let mut store = Store::create(&args.store.existing_path()?)?;
    store.stop(args.note.as_deref().filter(|note| !note.trim().is_empty()), &Stamp::new(args.store.now))?;
    console::say(&format!("Stopped. {}", live::HOW_TO_RESUME));
    Ok(Answer::Done)
}

pub fn resume(args: ResumeArgs) -> Result<Answer> {
    ensure!(!args.note.trim().is_empty(), "--note is empty; say why it is safe to close items again");
    let mut store = Store::create(&args.store.existing_path()?)?;
    let Some(stop) = store.resume(&args.note, &Stamp::new(args.store.now))? else {
        console::say("The store is not stopped, so nothing has changed.");
        return Ok(Answer::No);
    };
    console::say(&live::resumed(&stop));
    Ok(Answer::Done)
}
