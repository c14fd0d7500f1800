//! `cutline eval`: what a setting does to a queue.

use color_eyre::eyre::{OptionExt, Result, bail};

use super::options::Queues;
use super::{Answer, console};
use crate::dataset::Evaluation;
use crate::explain::sentences;
use crate::policy::{Backtest, Bar};
use crate::queue::WarningKind;
use crate::report::records::trail;
use crate::report::{json, text};
use crate::store::Sample;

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
    /// Exit 1 unless the setting is certified and within budget; a live policy is checked by its audit sample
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
    let mut evaluation = console::load(args.queues.measuring()?)?;
    args.bars.iter().try_for_each(|&bar| evaluation.cut.check(bar))?;
    let slices = args.by.map(|field| evaluation.slices(&field).map(|slices| (field, slices))).transpose()?;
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
    let (sample, max_miss) = (live_sample(&evaluation)?, evaluation.goals.max_miss);
    let output = if args.json {
        let mut report = json::evaluation(&evaluation, &args.bars, false);
        if let Some((_, slices)) = &slices {
            report["slices"] = json::slices(slices);
        }
        if let Some(backtest) = &backtest {
            report["backtest"] = json::backtest(&evaluation, backtest);
        }
        if let Some(sample) = &sample {
            report["audit"]["sample"] = trail::sample(sample, max_miss);
        }
        format!("{report:#}\n")
    } else {
        let mut report = text::evaluation(&evaluation, &args.bars);
        let audit = sample.as_ref().map(|sample| text::paragraph("Audit", &trail::sample_in_words(sample, max_miss)));
        report.extend(audit.map(|audit| format!("\n{audit}")));
        report.extend(slices.map(|(field, slices)| text::slices(&field, &slices)));
        report.extend(trial.map(|(result, _)| format!("\n{}", text::paragraph("Backtest", &result))));
        report
    };
    console::print_before_answer(&output)?;
    let failures = if args.check { failures(&evaluation, sample.as_ref()) } else { Vec::new() };
    failures.iter().for_each(|failure| console::say(&format!("check failed: {failure}")));
    Ok(if failures.is_empty() { Answer::Done } else { Answer::No })
}

fn split(evaluation: &Evaluation) -> Result<Backtest> {
    let backtest =
        evaluation.calendar.as_ref().and_then(|calendar| Backtest::split(&evaluation.queue, evaluation.cut, calendar));
    backtest.ok_or_eyre("a backtest needs times that span two days or more; name their field with --map time=FIELD")
}

/// The sample that the setting is checked by, in place of the certificate, once it has closed items for real.
fn live_sample(evaluation: &Evaluation) -> Result<Option<Sample>> {
    let named = evaluation.request.store.as_ref();
    if let Some(path) = named.filter(|path| !path.exists()) {
        console::warn(format!("There is no store at {}, so no review was read.", path.display()));
    }
    // The sample is one of rows, and says nothing of rows that stand for many items each.
    let sample = if evaluation.queue.weight.is_none() { evaluation.live_sample()? } else { None };
    // A store that merely lies beside the file does not overrule the file's labels until someone has used it.
    Ok(sample.filter(|sample| named.is_some() || sample.checked > 0))
}

fn failures(evaluation: &Evaluation, sample: Option<&Sample>) -> Vec<String> {
    let (figures, max_miss) = (evaluation.figures(), evaluation.goals.max_miss);
    let uncertified = match sample {
        Some(sample) => (!sample.meets(max_miss)).then(|| trail::sample_in_words(sample, max_miss)),
        None => (!figures.certificate.certified()).then(|| {
            let best = evaluation.index.best_bar(evaluation.setting.floor, &evaluation.goals);
            let hint = best.map(|bar| format!(" The best certified bar here is {bar}.")).unwrap_or_default();
            sentences::certificate_in_full(&figures.certificate) + &hint
        }),
    };
    // Such items all escalate, so nothing is missed; but then the setting has not been tried at all.
    let (unreadable, items) = (evaluation.index.unreadable, figures.counts.total());
    let untried = (unreadable * 2 > items && figures.counts.closed() == 0).then(|| {
        format!(
            "{unreadable} of {items} items are unreadable and none closes, so this is no evidence about the setting."
        )
    });
    let over_budget =
        sentences::budget(&figures, evaluation.goals.budget).filter(|_| figures.load.over_budget != Some(false));
    uncertified.into_iter().chain(untried).chain(over_budget).collect()
}
