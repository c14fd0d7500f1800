//! `cutline eval`: what a setting does to a queue.

use cutline_app::report::{json, text};
use cutline_core::policy::{Backtest, Bar};
use cutline_core::queue::WarningKind;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::{sentences, verdict};
use eyre::{OptionExt, Result, bail};

use super::options::Queues;
use super::{Answer, console};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  cutline eval alerts.csv --bar 0.85 --floor high --budget 200
  cutline eval alerts.csv --by rule
  cutline eval april.csv --policy policy.toml --check")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The sweep's stops
    #[arg(long, value_name = "BAR,BAR", value_delimiter = ',', allow_negative_numbers = true)]
    bars: Vec<Bar>,
    /// Add the matrix for each value of a field, or for each day, week, month or weekday; several are crossed
    #[arg(long, value_name = "FIELD,FIELD")]
    by: Vec<String>,
    /// Tune on the earlier two thirds of the items, and show what that bar did on the rest
    #[arg(long)]
    backtest: bool,
    /// Exit 1 unless the setting is certified and within budget
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let is_store_typed = args.queues.options.store().is_some();
    let request = args.queues.measuring()?;
    let lacking_store = request.store_path().filter(|path| request.store.is_some() && !path.exists());
    // A policy's store is made at its first use, but a check against a mistyped store would pass without its reviews.
    if let Some(store) = lacking_store.as_ref().filter(|_| args.check && is_store_typed) {
        bail!("there is no store at {} to check against", store.display());
    }
    if args.check {
        request.selection.refuse_conditions("--check")?;
    }
    let mut evaluation = console::load(request)?;
    for &bar in &args.bars {
        evaluation.cut.check(bar)?;
    }
    let by = args.by.join(",");
    let slices = if args.by.is_empty() { None } else { Some(evaluation.slices(&by)?) };
    let backtest = if args.backtest { Some(split(&evaluation)?) } else { None };
    let backtest_result = backtest.as_ref().map(|backtest| try_out(backtest, &mut evaluation));
    if let Some(path) = lacking_store {
        console::warn(format!("There is no store at {}, so no review was read.", path.display()));
    }
    let output = if args.json {
        let mut report = json::evaluation(&evaluation, &args.bars, false);
        if let Some(slices) = &slices {
            report["slices"] = json::slices(slices);
        }
        if let Some(backtest) = &backtest {
            report["backtest"] = json::backtest(&evaluation, backtest);
        }
        console::pretty(&report)
    } else {
        let mut report = text::evaluation(&evaluation, &args.bars);
        if let Some(slices) = &slices {
            report += &text::slices(&by, slices);
        }
        if let Some(result) = &backtest_result {
            report += &format!("\n{}", text::paragraph("Backtest", result));
        }
        report
    };
    console::print_before_answer(&output)?;
    Ok(if args.check { check(&evaluation) } else { Answer::Done })
}

/// Prints each reason why the setting may not go live.
fn check(evaluation: &Evaluation) -> Answer {
    let failures = verdict::failures(evaluation, &evaluation.figures(), &evaluation.gate());
    for failure in &failures {
        console::say(&format!("check failed: {failure}"));
    }
    if failures.is_empty() { Answer::Done } else { Answer::No }
}

/// Returns the backtest's result in words. A drift is printed at once, and joins the evaluation's warnings.
fn try_out(backtest: &Backtest, evaluation: &mut Evaluation) -> String {
    let trial = backtest.trial(evaluation.setting.floor, evaluation.setting.bar, &evaluation.goals);
    let (result, drift) = sentences::backtest(&trial, backtest.split);
    if let Some(drift) = &drift {
        console::warn(drift);
        evaluation.analysis.warnings.push(WarningKind::Drift.says(drift));
    }
    result
}

fn split(evaluation: &Evaluation) -> Result<Backtest> {
    let backtest =
        evaluation.calendar.as_ref().and_then(|calendar| Backtest::split(&evaluation.queue, evaluation.cut, calendar));
    backtest.ok_or_eyre("a backtest needs times that span two days or more; name their field with --map time=FIELD")
}
