//! The rule, the budget and the backtest in words, the same on screen and in every report.

use cutline_core::policy::{BacktestPart, Bar, Cut, Figures, Floor, Setting, Trial};

use super::exceptions;
use super::format::{amount, capitalised, count, listed, percent};
use crate::dataset::{Analysis, Evaluation};

/// How fully the rule is worded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleWording {
    Full,
    /// Without "the" and "is", for a narrow screen.
    Abridged,
}

impl RuleWording {
    /// The article, with the space after it.
    fn the(self) -> &'static str {
        if self == RuleWording::Full { "the " } else { "" }
    }

    /// The verb, with the space after it.
    fn is(self) -> &'static str {
        if self == RuleWording::Full { "is " } else { "" }
    }

    /// Such as `the bar is none`, or `bar none`.
    fn clause(self, subject: &str, predicate: &str) -> String {
        [self.the(), subject, " ", self.is(), predicate].concat()
    }
}

/// Such as `the verdict is close`. `None` when the queue has no verdict.
pub(super) fn verdict_clause(evaluation: &Evaluation, wording: RuleWording) -> Option<String> {
    evaluation.queue.verdict.as_ref()?;
    Some(match evaluation.agreeing().iter().filter(|triager| triager.has_verdicts()).count() {
        0 | 1 => wording.clause("verdict", "close"),
        2 => "both triagers say close".to_owned(),
        triagers => format!("all {triagers} triagers say close"),
    })
}

/// Such as `the confidence is 0.85 or more`. `None` when the bar plays no part.
fn bar_clause(evaluation: &Evaluation, bar: Bar, wording: RuleWording) -> Option<String> {
    let words = &evaluation.words;
    match evaluation.cut {
        Cut::Confidence => Some(wording.clause(&words.confidence, &format!("{bar} or more"))),
        Cut::Score => Some(wording.clause(&words.score, &format!("under {bar}"))),
        Cut::InvertedScore => Some(wording.clause(&words.score, &format!("over {bar}"))),
        Cut::Verdict | Cut::Nothing => None,
    }
}

/// Such as `the severity is under high`. `None` when the floor is off.
fn floor_clause(evaluation: &Evaluation, floor: Floor, wording: RuleWording) -> Option<String> {
    if floor == Floor::Off {
        return None;
    }
    let under = format!("under {}", floor.name(&evaluation.queue.scale));
    Some(wording.clause(&evaluation.words.severity, &under))
}

/// The rule in force, with the roles that the queue lacks and the exceptions.
pub fn rule(evaluation: &Evaluation, setting: Setting) -> String {
    rule_without_exceptions(evaluation, setting, RuleWording::Full) + &exceptions::in_rule(evaluation)
}

/// The rule in force, and the roles that the queue lacks.
pub fn rule_without_exceptions(evaluation: &Evaluation, setting: Setting, wording: RuleWording) -> String {
    let cut = evaluation.cut;
    let closed = &evaluation.words.closed;
    let floor = floor_clause(evaluation, setting.floor, wording);
    if cut == Cut::Nothing || setting.bar == Bar::None {
        if evaluation.exceptions.close_more(cut, setting.bar) {
            let floor = floor.map(|floor| format!(", and when {floor}")).unwrap_or_default();
            return format!("{} only by an exception{floor}.", capitalised(closed));
        }
        let why = match cut {
            Cut::Nothing => format!("{}queue has no verdict and no score", wording.the()),
            _ => wording.clause("bar", "none"),
        };
        return format!("Nothing {}{closed}: {why}.", wording.is());
    }
    let mut clauses = Vec::new();
    clauses.extend(verdict_clause(evaluation, wording));
    clauses.extend(bar_clause(evaluation, setting.bar, wording));
    clauses.extend(floor);
    format!("{} when {}.{}", capitalised(closed), listed(&clauses, "and"), lacking_roles(evaluation, wording))
}

/// A sentence on the roles that drop out of the rule because the queue lacks them. Empty when it has them all.
fn lacking_roles(analysis: &Analysis, wording: RuleWording) -> String {
    let mut lacking = Vec::new();
    if analysis.queue.verdict.is_none() && analysis.model.is_none() {
        lacking.push("verdict".to_owned());
    }
    if !analysis.cut.has_number() {
        lacking.push("confidence".to_owned());
    }
    if analysis.queue.severity.is_none() {
        lacking.push("severity".to_owned());
    }
    if lacking.is_empty() {
        return String::new();
    }
    let start = if wording == RuleWording::Full { "The queue has no" } else { "No" };
    format!(" {start} {}.", listed(&lacking, "or"))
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
    let before = missed_in(earlier);
    let after = missed_in(later);
    (format!("{choice} It missed {before} there, and {after} afterwards."), backtest_drift(trial))
}

/// Such as `3 of 150 (2%)`.
fn missed_in(part: &BacktestPart) -> String {
    format!("{} of {} ({})", count(part.missed), count(part.incidents), percent(part.miss_rate()))
}

/// How the later days of a backtest differ from the earlier days. `None` when they show no drift.
pub(super) fn backtest_drift(trial: &Trial) -> Option<String> {
    let mut signs = Vec::new();
    if trial.misses_drifted {
        let strength =
            if trial.beyond_chance { "by more than chance explains" } else { "though chance could explain it" };
        signs.push(format!("the later days miss more than the target, {strength}"));
    }
    if trial.closures_drifted {
        let before = percent(trial.earlier.closed_share());
        let after = percent(trial.later.closed_share());
        signs.push(format!("the share closed went from {before} to {after}"));
    }
    (!signs.is_empty()).then(|| format!("Drift: {}.", signs.join("; ")))
}
