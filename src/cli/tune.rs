//! `cutline tune`: the best certified bar.

use std::path::{Path, PathBuf};

use cutline_app::report::tuning::{as_json, as_text};
use cutline_app::tuning::tune;
use cutline_core::queue::WarningKind;
use cutline_engine::apply::next_policy::Reach;
use cutline_engine::dataset::Request;
use cutline_engine::explain::{labelling, live, reports, sentences};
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
    let earlier_scope = request.scope.take();
    let policy_output = saving::policy_output(args.save.as_deref(), &mut request)?;
    if args.save.is_some() {
        request.selection.refuse_conditions("--save")?;
    }
    let mut evaluation = console::load_without(request, &[WarningKind::GuessedBar, WarningKind::NoRule])?;
    if let Some(earlier) = earlier_scope {
        let kept_out = evaluation.keep_out_unlabelled(&earlier)?;
        console::warn_of_each((!kept_out.is_empty()).then(|| live::out_of_scope(&kept_out)));
    }
    let tuning = tune(&mut evaluation)?;
    let reach = Reach::of(&evaluation)?;
    // A plan needs a saved score, so a policy that closes nothing yet is worth a new file, but never an old one's place.
    let saved = policy_output.filter(|output| tuning.best.is_some() || reach.is_some() && !output.path().exists());
    if let Some(output) = &saved {
        saving::write_policy(&evaluation, output)?;
        console::say(&format!("Saved {}.", output.path().display()));
        if tuning.best.is_some() {
            console::say(&saving::price(&evaluation));
        }
    }
    let report =
        if args.json { console::pretty(&as_json(&evaluation, &tuning)) } else { as_text(&evaluation, &tuning) };
    console::print_before_answer(&report)?;
    if let Some(Reach { plan, .. }) = &reach {
        console::say(&labelling::within_reach(plan.labels, plan.closures()));
        console::say(&match &saved {
            Some(output) => format!("  cutline plan {} --csv", arguments(&evaluation.request, output.path())),
            None => "Save the policy in a new file with --save, and `cutline plan` draws them.".to_owned(),
        });
    }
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

/// The arguments that name the same items to another command, under the saved `policy`. The policy names the store.
pub fn arguments(request: &Request, policy: &Path) -> String {
    let mut arguments: Vec<String> = request.inputs.iter().map(|input| input.name()).collect();
    arguments.extend(request.read_options.join.iter().map(|file| format!("--join {}", file.name())));
    arguments.extend(request.others.files.iter().map(|file| format!("--agree-with {}", file.name())));
    arguments.extend(request.selection.since.iter().map(|day| format!("--since {day}")));
    arguments.extend(request.selection.until.iter().map(|day| format!("--until {day}")));
    format!("{} --policy {}", arguments.join(" "), policy.display())
}
