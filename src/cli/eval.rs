//! `cutline eval`: what a setting does to a queue.

use color_eyre::eyre::{OptionExt, Result};

use super::options::Queues;
use super::{Answer, console};
use crate::policy::{Backtest, Bar};
use crate::report::{json, sentences, text};
use crate::workspace::Workspace;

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
    /// Add the matrix for each value of a field, or for each day, week, month or weekday
    #[arg(long, value_name = "FIELD")]
    by: Option<String>,
    /// Tune on the earlier two thirds of the days, and show what that bar did on the rest
    #[arg(long)]
    backtest: bool,
    /// Exit 1 unless the setting is certified and within budget
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    queues: Queues,
}

pub fn run(args: Args) -> Result<Answer> {
    let mut workspace = console::load(args.queues.measuring()?)?;
    args.bars.iter().try_for_each(|&bar| workspace.cut.check(bar))?;
    let slices = args.by.map(|field| workspace.slices(&field).map(|slices| (field, slices))).transpose()?;
    let backtest = args.backtest.then(|| split(&workspace)).transpose()?;
    let trial = backtest.as_ref().map(|backtest| {
        sentences::backtest(
            &backtest.trial(workspace.setting.floor, workspace.setting.bar, &workspace.goals),
            backtest.split,
        )
    });
    if let Some((_, Some(drift))) = &trial {
        console::warn(drift);
        workspace.warnings.push(drift.clone());
    }
    let output = if args.json {
        let mut report = json::evaluation(&workspace, &args.bars, false);
        if let Some((_, slices)) = &slices {
            report["slices"] = json::slices(slices);
        }
        if let Some(backtest) = &backtest {
            report["backtest"] = json::backtest(&workspace, backtest);
        }
        format!("{report:#}\n")
    } else {
        let mut report = text::evaluation(&workspace, &args.bars);
        report.extend(slices.map(|(field, slices)| text::slices(&field, &slices)));
        report.extend(trial.map(|(result, _)| format!("\n{}", text::paragraph("Backtest", &result))));
        report
    };
    console::print_before_answer(&output)?;
    let failures = if args.check { failures(&workspace) } else { Vec::new() };
    failures.iter().for_each(|failure| console::say(&format!("check failed: {failure}")));
    Ok(if failures.is_empty() { Answer::Done } else { Answer::No })
}

fn split(workspace: &Workspace) -> Result<Backtest> {
    let backtest =
        workspace.calendar.as_ref().and_then(|calendar| Backtest::split(&workspace.queue, workspace.cut, calendar));
    backtest.ok_or_eyre("a backtest needs times that span two days or more; name their field with --map time=FIELD")
}

fn failures(workspace: &Workspace) -> Vec<String> {
    let figures = workspace.figures();
    let uncertified = (!figures.certificate.certified()).then(|| sentences::certificate_in_full(&figures.certificate));
    let over_budget =
        sentences::budget(&figures, workspace.goals.budget).filter(|_| figures.load.over_budget != Some(false));
    uncertified.into_iter().chain(over_budget).collect()
}
