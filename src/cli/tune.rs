//! `cutline tune`: the best certified bar.

use std::path::PathBuf;

use cutline_app::report::tuning::{as_json, as_text};
use cutline_app::tuning::tune;
use cutline_core::queue::WarningKind;
use cutline_engine::explain::{reports, sentences};
use eyre::Result;

use super::options::Queues;
use super::{Answer, console, saving};

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  cutline tune alerts.csv --floor high --max-miss 5% --budget 200 --save policy.toml"
)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Write the setting as a policy file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut request = args.queues.measuring()?;
    // A policy is chosen on every item, so that it covers the rules that are new since the last one.
    request.scope = None;
    let policy_output = saving::policy_output(args.save.as_deref(), &mut request)?;
    if args.save.is_some() {
        request.selection.refuse_conditions("--save")?;
    }
    let mut evaluation = console::load_without(request, &[WarningKind::GuessedBar, WarningKind::NoRule])?;
    let tuning = tune(&mut evaluation)?;
    if let Some(output) = policy_output
        && tuning.best.is_some()
    {
        saving::write_policy(&evaluation, &output)?;
        console::say(&format!("Saved {}. {}", output.path().display(), saving::price(&evaluation)));
    }
    let report =
        if args.json { console::pretty(&as_json(&evaluation, &tuning)) } else { as_text(&evaluation, &tuning) };
    console::print_before_answer(&report)?;
    let Some(best) = tuning.best else {
        console::say(&reports::nothing_to_close(&evaluation));
        return Ok(Answer::No);
    };
    if best.load.over_budget == Some(true)
        && let Some(budget) = sentences::budget(&evaluation.figures(), evaluation.goals.budget)
    {
        console::warn(budget);
    }
    Ok(Answer::Done)
}
