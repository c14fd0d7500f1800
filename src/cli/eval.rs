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
    // A policy's store is made at its first use, but one that a check names must not be a slip of the pen.
    if let Some(store) = args.queues.options.store().filter(|store| args.check && !store.exists()) {
        bail!("there is no store at {} to check against", store.display());
    }
    let request = args.queues.measuring()?;
    if args.check {
        request.selection.refuse_conditions("--check")?;
    }
    let mut evaluation = console::load(request)?;
    args.bars.iter().try_for_each(|&bar| evaluation.cut.check(bar))?;
    let by = (!args.by.is_empty()).then(|| args.by.join(","));
    let slices = by.map(|field| evaluation.slices(&field).map(|slices| (field, slices))).transpose()?;
    let backtest = args.backtest.then(|| split(&evaluation)).transpose()?;
    let trial = backtest.as_ref().map(|backtest| {
        sentences::backtest(
            &backtest.trial(evaluation.setting.floor, evaluation.setting.bar, &evaluation.goals),
            backtest.split,
        )
    });
    if let Some((_, Some(drift))) = &trial {
        console::warn(drift);
        evaluation.analysis.warnings.push(WarningKind::Drift.says(drift));
    }
    if let Some(path) = evaluation.request.store.as_ref().filter(|path| !path.exists()) {
        console::warn(format!("There is no store at {}, so no review was read.", path.display()));
    }
    let output = if args.json {
        let mut report = json::evaluation(&evaluation, &args.bars, false);
        if let Some((_, slices)) = &slices {
            report["slices"] = json::slices(slices);
        }
        if let Some(backtest) = &backtest {
            report["backtest"] = json::backtest(&evaluation, backtest);
        }
        format!("{report:#}\n")
    } else {
        let mut report = text::evaluation(&evaluation, &args.bars);
        report.extend(slices.map(|(field, slices)| text::slices(&field, &slices)));
        report.extend(trial.map(|(result, _)| format!("\n{}", text::paragraph("Backtest", &result))));
        report
    };
    console::print_before_answer(&output)?;
    let failures =
        if args.check { verdict::failures(&evaluation, &evaluation.figures(), &evaluation.gate()) } else { Vec::new() };
    failures.iter().for_each(|failure| console::say(&format!("check failed: {failure}")));
    Ok(if failures.is_empty() { Answer::Done } else { Answer::No })
}

fn split(evaluation: &Evaluation) -> Result<Backtest> {
    let backtest =
        evaluation.calendar.as_ref().and_then(|calendar| Backtest::split(&evaluation.queue, evaluation.cut, calendar));
    backtest.ok_or_eyre("a backtest needs times that span two days or more; name their field with --map time=FIELD")
}
