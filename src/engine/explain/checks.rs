//! Whether a setting can be trusted, as one answer and a short list of what was checked.

use cutline_core::policy::{Backtest, BacktestPart, Certificate, Cut, Gate, Obstacle};

use super::format::{count, counted};
use super::misses::way_of_counting;
use super::terms::{ItemKind, Terms};
use super::{decision, grounds, sentences, verdict};
use crate::dataset::Evaluation;

/// How a check came out, which chooses its mark and colour on screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CheckResult {
    Good,
    Doubtful,
    Bad,
    Note,
}

/// One thing that was checked, and what was found.
pub struct TrustCheck {
    pub finding: CheckResult,
    pub text: String,
}

/// The dashboard's keys, as the advice in a check names them.
pub struct Remedies<'a> {
    /// Such as `with r and b`.
    pub review: String,
    pub map: &'a str,
    pub best_bar: &'a str,
    pub invert: &'a str,
    pub plan: &'a str,
}

impl CheckResult {
    fn says(self, text: String) -> TrustCheck {
        TrustCheck { finding: self, text }
    }
}

/// The one answer that stands above the list of `checks`.
pub fn answer(evaluation: &Evaluation, gate: &Gate, checks: &[TrustCheck]) -> TrustCheck {
    let headline = verdict::headline(gate, &evaluation.figures());
    let promise = verdict::meaning(evaluation, &gate.certificate);
    if !evaluation.can_close() {
        CheckResult::Note.says("There is no setting to judge: the queue has no verdict and no score.".to_owned())
    } else if !gate.passes() {
        CheckResult::Bad.says(format!("{headline}. {promise}"))
    } else if checks.iter().any(|check| matches!(check.finding, CheckResult::Doubtful | CheckResult::Bad)) {
        CheckResult::Doubtful.says(format!("{headline}, with a doubt below. {promise}"))
    } else {
        CheckResult::Good.says(format!("{headline}. {promise}"))
    }
}

/// Checks the misses, the later days, the ranking and the budget, and ends with a note of the assumptions.
pub fn of(evaluation: &Evaluation, gate: &Gate, backtest: Option<&Backtest>, keys: &Remedies) -> Vec<TrustCheck> {
    if !evaluation.can_close() {
        return vec![CheckResult::Note.says(format!("{} gives a field one of those roles.", keys.map))];
    }
    let figures = evaluation.figures();
    let terms = Terms::of(evaluation);
    let mut checks = vec![misses(evaluation, &gate.certificate, keys)];
    checks.extend(backtest.and_then(|backtest| later_days(evaluation, backtest)));
    checks.extend(ranking(evaluation, terms, keys));
    if let Some(text) = sentences::budget(&figures, evaluation.goals.budget) {
        let result = if gate.within_budget == Some(true) { CheckResult::Good } else { CheckResult::Bad };
        checks.push(result.says(text));
    }
    // Papers, messages, facts and links rarely form incidents, so advice on grouping them would only confuse.
    let map_group = (terms.kind == ItemKind::Other).then(|| format!("{} maps the field that joins them", keys.map));
    let assumptions = grounds::assumptions_with(evaluation, &gate.certificate, map_group.as_deref());
    checks.push(CheckResult::Note.says(assumptions.join(" ")));
    checks
}

/// The verdict's grounds, with keys in place of commands.
fn misses(evaluation: &Evaluation, certificate: &Certificate, keys: &Remedies) -> TrustCheck {
    let labels = &certificate.labels;
    let noun = Terms::of(evaluation).unit(&labels.unit);
    let counted_by = way_of_counting(evaluation, &labels.unit);
    let really_missed = labels.labelled_missed() - labels.uncredited;
    let seen = verdict::missed_of(evaluation, really_missed, labels.labelled_incidents(), labels);
    let seen = format!("It missed {seen}{counted_by}");
    let unlabelled = format!("{} with no label, and each counts as a miss", counted(labels.unlabelled_missed, "item"));
    let plan = verdict::plan_advice(certificate, keys.plan);
    let text = match certificate.obstacle() {
        _ if certificate.deciding_sample().is_some() => verdict::in_full(evaluation, certificate) + &plan,
        None if certificate.is_certified() => {
            let more = "\"At worst\" allows for luck, and for your having tried other bars and floors.";
            format!("{seen}.{} {more}", verdict::counted_as_missed(labels))
        }
        Some(Obstacle::TooFewIncidents) => format!(
            "That takes {} even with no miss, and the queue has {}{counted_by}. Review more {}, or open a longer export.{plan}",
            counted(certificate.incidents_needed, noun),
            count(labels.labelled_incidents()),
            keys.review
        ),
        Some(Obstacle::UnlabelledClosures) => format!("{seen}, but it closes {unlabelled}.{plan}"),
        Some(Obstacle::TooManyMisses) => {
            let also =
                if labels.unlabelled_missed > 0 { format!(" It also closes {unlabelled}.") } else { String::new() };
            let longer_export = format!(" {}", verdict::way_to_settle(labels, certificate.max_miss, noun));
            let way = way_to_best_bar(evaluation, keys).unwrap_or(longer_export);
            format!("{seen}, too many once luck is allowed for.{also}{way}{plan}")
        }
        None => verdict::in_full(evaluation, certificate) + &way_to_best_bar(evaluation, keys).unwrap_or_default(),
        Some(_) => verdict::in_full(evaluation, certificate) + &plan,
    };
    let result = if certificate.is_certified() { CheckResult::Good } else { CheckResult::Bad };
    result.says(text)
}

/// Advice to move to the best certified bar. `None` when no bar is certified at this floor.
fn way_to_best_bar(evaluation: &Evaluation, keys: &Remedies) -> Option<String> {
    let bar = evaluation.best_bar(evaluation.setting.floor)?;
    Some(format!(" {} moves the bar to {bar}, which passes.", keys.best_bar))
}

/// Whether a bar that did well on the earlier days held up on the later days. `None` when either part has no incident.
fn later_days(evaluation: &Evaluation, backtest: &Backtest) -> Option<TrustCheck> {
    let trial = backtest.trial(evaluation.setting.floor, evaluation.setting.bar, &evaluation.goals);
    if trial.earlier.incidents == 0 || trial.later.incidents == 0 {
        return None;
    }
    let day = backtest.split.strftime("%b %-d");
    let before = missed_in(trial.earlier);
    let after = missed_in(trial.later);
    let result = if trial.tuned {
        format!("A bar tuned before {day} ({}) missed {before} up to then, and {after} after.", trial.setting.bar)
    } else {
        format!("This bar missed {before} up to {day}, and {after} after.")
    };
    Some(match sentences::backtest_drift(&trial) {
        Some(drift) => CheckResult::Doubtful.says(format!("{drift} {result}")),
        None => CheckResult::Good.says(format!("No sign of drift. {result}")),
    })
}

/// Such as `3 of 150`.
fn missed_in(part: BacktestPart) -> String {
    format!("{} of {}", count(part.missed), count(part.incidents))
}

/// Whether the number that the bar cuts tells real items from benign items. `None` when that was not measured.
fn ranking(evaluation: &Evaluation, terms: Terms, keys: &Remedies) -> Option<TrustCheck> {
    let separation = evaluation.separation?;
    let number = decision::number_name(evaluation);
    let often = format!(
        "it ranks {} above {} in {:.0} pairs of 100{}, where a coin gets 50 (AUC {:.2})",
        terms.real,
        terms.benign,
        separation.auc * 100.0,
        if separation.sampled { " in a sample" } else { "" },
        separation.auc
    );
    Some(if separation.runs_backwards() {
        let remedy =
            if evaluation.cut == Cut::Confidence { String::new() } else { format!(" {} turns it round.", keys.invert) };
        CheckResult::Bad.says(format!("The {number} runs the wrong way: {often}.{remedy}"))
    } else if separation.auc < 0.6 {
        CheckResult::Doubtful.says(format!("The {number} says little: {often}."))
    } else {
        CheckResult::Good.says(format!("The {number} tells them apart: {often}."))
    })
}
