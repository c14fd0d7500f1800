//! The rule, the budget and the backtest in words, the same on screen and in every report.

use cutline_core::policy::{Bar, Cut, Figures, Floor, Setting, Trial};

use super::format::{amount, capitalised, count, percent};
use super::{comparison, exceptions};
use crate::dataset::{Analysis, Evaluation};

/// Such as `confidence is 0.85 or more`. `None` when the bar plays no part.
fn bar_clause(evaluation: &Evaluation, bar: f64) -> Option<String> {
    let words = &evaluation.words;
    let bar = Bar::At(bar);
    match evaluation.cut {
        Cut::Confidence => Some(format!("the {} is {bar} or more", words.confidence)),
        Cut::Score => Some(format!("the {} is under {bar}", words.score)),
        Cut::InvertedScore => Some(format!("the {} is over {bar}", words.score)),
        Cut::Verdict | Cut::Nothing => None,
    }
}

pub(super) fn listed(parts: &[String], joiner: &str) -> String {
    match parts {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} {joiner} {last}", others.join(", ")),
    }
}

/// The rule in force, with the roles that the queue lacks and the exceptions.
pub fn rule(evaluation: &Evaluation, setting: Setting) -> String {
    rule_without_exceptions(evaluation, setting) + &exceptions::in_rule(evaluation)
}

fn rule_without_exceptions(evaluation: &Evaluation, setting: Setting) -> String {
    let Analysis { queue, words, cut, .. } = &evaluation.analysis;
    let floor = (setting.floor != Floor::Off)
        .then(|| format!("the {} is under {}", words.severity, setting.floor.name(&queue.scale)));
    let bar = match (cut, setting.bar) {
        (Cut::Nothing, _) | (_, Bar::None) if evaluation.exceptions.close_more(*cut, setting.bar) => {
            let floor = floor.map(|floor| format!(", and when {floor}")).unwrap_or_default();
            return format!("{} only by an exception{floor}.", capitalised(&words.closed));
        }
        (Cut::Nothing, _) => return format!("Nothing is {}: the queue has no verdict and no score.", words.closed),
        (_, Bar::None) => return format!("Nothing is {}: the bar is none.", words.closed),
        (_, Bar::At(bar)) => bar,
    };
    let verdict = comparison::verdict_clause(evaluation);
    let clauses: Vec<String> = [verdict, bar_clause(evaluation, bar), floor].into_iter().flatten().collect();
    let lacking = [
        (queue.verdict.is_none() && evaluation.model.is_none(), "verdict"),
        (!cut.has_number(), "confidence"),
        (queue.severity.is_none(), "severity"),
    ];
    let lacking: Vec<String> =
        lacking.into_iter().filter(|(lacks, _)| *lacks).map(|(_, role)| role.to_owned()).collect();
    let aside =
        if lacking.is_empty() { String::new() } else { format!(" The queue has no {}.", listed(&lacking, "or")) };
    format!("{} when {}.{aside}", capitalised(&words.closed), listed(&clauses, "and"))
}

/// The rule without its articles, for a narrow screen.
pub fn abridged(rule: &str) -> String {
    rule.replace(" the ", " ").replace(" The queue has no ", " No ").replace(" is ", " ")
}

/// Whether the load fits the budget. `None` without a budget.
pub fn budget(figures: &Figures, budget: Option<f64>) -> Option<String> {
    let budget = amount(budget?);
    let Some((load, forced)) = figures.load.per_day.zip(figures.floor_load.per_day) else {
        return Some(format!("The budget of {budget} a day cannot be checked, since the days are unknown."));
    };
    Some(if figures.floor_load.over_budget == Some(true) {
        format!("The floor alone forces {} a day, over the budget of {budget}: no bar can fix that.", amount(forced))
    } else if figures.load.over_budget == Some(true) {
        format!("{} a day is over the budget of {budget}.", amount(load))
    } else {
        format!("{} a day is within the budget of {budget}.", amount(load))
    })
}

/// How a bar chosen on the earlier days did on the later ones, and then any warning of drift.
pub fn backtest(trial: &Trial, split: jiff::civil::Date) -> (String, Option<String>) {
    let Trial { earlier, later, setting, .. } = trial;
    let choice = if trial.tuned {
        format!("Tuned on the days before {split}, the bar is {}.", setting.bar)
    } else {
        format!("The days before {split} certify no bar, so the current one stands in.")
    };
    let [before, after] = [earlier, later]
        .map(|part| format!("{} of {} ({})", count(part.missed), count(part.incidents), percent(part.miss_rate())));
    let misses = trial.misses_drifted.then(|| {
        let strength =
            if trial.beyond_chance { "by more than chance explains" } else { "though chance could explain it" };
        format!("the later days miss more than the target, {strength}")
    });
    let closures = trial.closures_drifted.then(|| {
        format!("the share closed went from {} to {}", percent(earlier.closed_share()), percent(later.closed_share()))
    });
    let drift: Vec<String> = misses.into_iter().chain(closures).collect();
    (
        format!("{choice} It missed {before} there, and {after} afterwards."),
        (!drift.is_empty()).then(|| format!("Drift: {}.", drift.join("; "))),
    )
}
