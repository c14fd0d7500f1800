//! `cutline suggest`: the conditions that would clear the most at the least risk.

use std::path::PathBuf;
use std::sync::Arc;

use cutline_app::report::suggestions::{as_json, as_text};
use cutline_core::queue::WarningKind;
use cutline_engine::dataset::suggestions::{Suggestions, suggest};
use cutline_engine::dataset::{Evaluation, Output};
use eyre::Result;

use super::options::Queues;
use super::{Answer, console, saving};

#[derive(clap::Args)]
#[command(
    after_help = "It searches the rows that you choose, or else the earlier two thirds. It exits 1 when it finds nothing.

Examples:
  cutline suggest alerts.csv --save policy.toml
  cutline eval alerts.csv --policy policy.toml --check"
)]
pub struct Args {
    /// How many to find at most
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=500))]
    limit: u16,
    /// Write a policy file that has them all as exceptions
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.queues.measuring()?;
    let output = saving::policy_output(args.save.as_deref(), &mut request)?;
    // Suggestions need no score, and take --use and --ignore.
    let evaluation = console::load_without(request, &[WarningKind::NothingToCut, WarningKind::UnusedOption])?;
    let found = suggest(&evaluation, args.limit.into())?;
    let report = if args.json { console::pretty(&as_json(&found)) } else { as_text(&found) };
    console::print_before_answer(&report)?;
    if found.list.is_empty() {
        console::say(
            "No value of one or two fields is both frequent and hardly ever real among the items that stay open.",
        );
        return Ok(Answer::No);
    }
    let Some(output) = output else { return Ok(Answer::Done) };
    if found.seen.is_empty() {
        console::say(
            "Nothing was saved, since no label says that these are benign. Review some, or name one with --close-when.",
        );
        return Ok(Answer::No);
    }
    save(evaluation, found, &output)?;
    Ok(Answer::Done)
}

/// Saves the policy with every suggestion added to its exceptions.
fn save(mut evaluation: Evaluation, found: Suggestions, output: &Output) -> Result<()> {
    let path = output.path();
    let mut list = Vec::clone(&evaluation.exceptions.list);
    for suggestion in found.list {
        suggestion.exception.add_to(&mut list);
    }
    evaluation.analysis.reindex(Arc::new(list), evaluation.setting.bar)?;
    saving::write_policy(&evaluation, output)?;
    console::say(&format!("Saved {0}. Check it with `cutline eval QUEUE --policy {0} --check`.", path.display()));
    Ok(())
}
