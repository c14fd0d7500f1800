//! `cutline tune`: the best certified bar.

use std::path::PathBuf;

use cutline_app::report::{json, text};
use cutline_core::policy::{Bar, Floor, Setting, Stop};
use cutline_core::queue::WarningKind;
use cutline_engine::dataset::{Evaluation, PolicyFile};
use cutline_engine::explain::{sentences, verdict};
use eyre::Result;
use jiff::Timestamp;
use serde_json::json;

use super::options::Queues;
use super::{Answer, console, saving};

const AT_THE_EDGE: &str = "This is the loosest bar that the evidence allows, so the next export may fail to certify it by \
    chance alone. A stricter bar that is still within budget leaves a margin.";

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
    let policy_output = saving::policy_output(args.save.as_deref(), &mut request)?;
    args.save.iter().try_for_each(|_| request.selection.refuse_conditions("--save"))?;
    let mut evaluation = console::load_without(request, &[WarningKind::GuessedBar, WarningKind::NoRule])?;
    let floors = Floor::all(&evaluation.queue.scale).into_iter();
    let floors: Vec<_> = floors.map(|floor| (floor, best_stop(&evaluation, floor))).collect();
    let found = best_stop(&evaluation, evaluation.setting.floor);
    evaluation.set_bar(found.map_or(Bar::None, |stop| stop.setting.bar))?;
    // The bar may have passed an exception's own, which changes what counts as evidence.
    let found = found.filter(|stop| evaluation.certifies(stop.setting));
    if let Some(output) = policy_output.filter(|_| found.is_some()) {
        let path = output.path();
        PolicyFile::signed(&evaluation, path, evaluation.request.now.unwrap_or_else(Timestamp::now))?.write(&output)?;
        console::say(&format!("Saved {}.", path.display()));
    }
    let output = if args.json {
        let mut report = json::evaluation(&evaluation, &[], false);
        let entry = |(floor, stop): &(Floor, Option<_>)| json!({"floor": floor.name(&evaluation.queue.scale), "best": stop.map(|stop| json::stop(&evaluation, &stop))});
        report["floors"] = floors.iter().map(entry).collect();
        format!("{report:#}\n")
    } else {
        let note = found.map(|_| format!("\n{}", text::paragraph("Note", AT_THE_EDGE))).unwrap_or_default();
        text::evaluation(&evaluation, &[]) + &text::floors(&evaluation, &floors) + &note
    };
    console::print_before_answer(&output)?;
    let Some(stop) = found else {
        console::say(&format!("Nothing can be closed: {}", verdict::why_no_bar(&evaluation)));
        return Ok(Answer::No);
    };
    if stop.load.over_budget == Some(true) {
        sentences::budget(&evaluation.figures(), evaluation.goals.budget).inspect(|budget| console::warn(budget));
    }
    Ok(Answer::Done)
}

fn best_stop(evaluation: &Evaluation, floor: Floor) -> Option<Stop> {
    evaluation.best_bar(floor).map(|bar| evaluation.stop(Setting { bar, floor }))
}
