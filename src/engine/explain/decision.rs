//! Why one item got its outcome, and what would change it, in the model's words.

use cutline_core::policy::{Bar, Cut, Eligibility, Floor, Rule, Setting};
use cutline_core::queue::{Effect, Level, Marks, Verdict};
use cutline_score::Explanation;

use super::format::{capitalised, listed, value};
use super::sentences::{RuleWording, verdict_clause};
use super::{comparison, exceptions, live};
use crate::dataset::Evaluation;

/// Why every item is escalated while its queue is in doubt.
pub(crate) const IN_DOUBT: &str = "Escalated: nothing closes while the queue is in doubt.";
/// Why an item is escalated whatever the policy says, after a person has reopened its closure.
pub(crate) const REOPENED: &str = "Escalated: its closure was reopened.";
/// Why an item is escalated whatever the policy says, after a person has judged it real.
pub(crate) const REVIEWED: &str = "Escalated: it was reviewed as real.";
/// Why every item is escalated while its store is stopped.
pub(crate) const STOPPED: &str = "Escalated: nothing closes while the policy is stopped.";
/// Why a row is escalated whatever the policy says, when another row of the same item escalates.
pub(crate) const COPY_ESCALATED: &str = "Escalated: another copy of it escalates.";

/// An item's outcome and the rule that decided it, such as `Escalated: the verdict is not to close it.`
pub fn why(evaluation: &Evaluation, setting: Setting, row: usize, explanation: &Explanation) -> String {
    if let Some(say) = exceptions::decision(evaluation, setting, row) {
        return say.why;
    }
    let words = &evaluation.words;
    let rule = evaluation.decider().rule(row, setting);
    let why = match rule {
        Rule::Check => return format!("Excluded: {}.", explanation.unscored.as_deref().unwrap_or("it fails a check")),
        Rule::Floor => severity_against_floor(evaluation, setting.floor, row, "over"),
        Rule::Stopped => return STOPPED.to_owned(),
        Rule::OutOfScope => {
            format!("the policy has never seen {}", evaluation.novelty_of(row).map(live::novelty).unwrap_or_default())
        }
        Rule::Unreadable => unreadable(evaluation, row, explanation),
        Rule::KeptByException | Rule::ClosedByException => "an exception says so".to_owned(),
        Rule::Verdict if !evaluation.agreeing().is_empty() => "not every triager says close".to_owned(),
        Rule::Verdict => "the verdict is not to close it".to_owned(),
        Rule::Bar if evaluation.cut == Cut::Nothing => "the queue has no verdict and no score".to_owned(),
        Rule::Bar => number_against_bar(evaluation, setting.bar, row).unwrap_or("the bar is none".to_owned()),
        Rule::Cleared => why_cleared(evaluation, setting, row),
    };
    let side = capitalised(if rule.closes() { &words.closed } else { &words.escalated });
    format!("{side}: {why}.{}", comparison::answers(evaluation, row))
}

/// The tests that a cleared item passed, one clause for each.
fn why_cleared(evaluation: &Evaluation, setting: Setting, row: usize) -> String {
    let mut clauses = Vec::new();
    clauses.extend(verdict_clause(evaluation, RuleWording::Full));
    clauses.extend(number_against_bar(evaluation, setting.bar, row));
    if setting.floor != Floor::Off {
        clauses.push(severity_against_floor(evaluation, setting.floor, row, "under"));
    }
    clauses.join("; ")
}

/// Such as `its severity, low, is under the floor of high`. `side` is used unless the item is at the floor.
fn severity_against_floor(evaluation: &Evaluation, floor: Floor, row: usize, side: &str) -> String {
    let queue = &evaluation.queue;
    let own = queue.scale.name(queue.level(row)).unwrap_or("unknown");
    let floor = floor.name(&queue.scale);
    let place = if own == floor { "at the floor".to_owned() } else { format!("{side} the floor of {floor}") };
    format!("its {}, {own}, is {place}", evaluation.words.severity)
}

/// Such as `its score, 12, is under the bar of 40`. `None` when the item has no number or the bar is none.
fn number_against_bar(evaluation: &Evaluation, bar: Bar, row: usize) -> Option<String> {
    let own = number(evaluation, row)?;
    let limit = bar.value()?;
    let name = number_name(evaluation);
    let rounded = value(own);
    if own == limit {
        return Some(format!("its {name}, {rounded}, is at the bar"));
    }
    let side = if own < limit { "under" } else { "over" };
    // Rounding must not make two numbers that differ look alike.
    let shown = if rounded == value(limit) { own.to_string() } else { rounded };
    Some(format!("its {name}, {shown}, is {side} the bar of {bar}"))
}

/// The nearest setting that would give the item the other outcome.
fn what_if(evaluation: &Evaluation, setting: Setting, row: usize) -> String {
    if let Some(say) = exceptions::decision(evaluation, setting, row) {
        say.what_if
    } else if evaluation.decider().rule(row, setting).closes() {
        what_would_escalate(evaluation, row)
    } else {
        what_would_close(evaluation, setting, row)
    }
}

/// For a closed item: the bar, or else the floor, that would keep it open.
fn what_would_escalate(evaluation: &Evaluation, row: usize) -> String {
    let queue = &evaluation.queue;
    let by_bar = match (evaluation.cut, number(evaluation, row)) {
        // No bar lies over a confidence of 1.
        (_, None) | (Cut::Confidence, Some(1.0)) => "a bar of none".to_owned(),
        (Cut::Confidence, Some(own)) => format!("a bar over {}", as_bar(own)),
        (Cut::InvertedScore, Some(own)) => format!("a bar of {} or more", as_bar(own)),
        (_, Some(own)) => format!("a bar of {} or less", as_bar(own)),
    };
    let mut ways = vec![by_bar];
    if queue.severity.is_some() {
        let severity = queue.scale.name(queue.level(row));
        ways.push(severity.map_or("any floor".to_owned(), |name| format!("a floor at {name}")));
    }
    format!("It would be {} with {}.", evaluation.words.escalated, listed(&ways, "or"))
}

/// For an item that is not closed: the bar and the floor that together would close it, if any would.
fn what_would_close(evaluation: &Evaluation, setting: Setting, row: usize) -> String {
    let queue = &evaluation.queue;
    let words = &evaluation.words;
    let decider = evaluation.decider();
    let cut = evaluation.cut;
    let level = queue.level(row);
    let own = number(evaluation, row);
    let needs_bar = !decider.rule(row, Setting { floor: Floor::Off, ..setting }).closes();
    let needs_floor = !setting.floor.lets_through(level);
    let is_candidate = cut != Cut::Nothing && matches!(decider.eligibility(row), Eligibility::Candidate(_));
    let follows_bar = is_candidate && decider.excepted(row).effect == Effect::None;
    if needs_bar && !follows_bar {
        return "No bar or floor changes that.".to_owned();
    }
    let riskiest = evaluation.index.value_range().map(|(low, high)| if cut == Cut::Score { high } else { low });
    let has_riskiest_score = cut != Cut::Confidence && own.is_some() && own == riskiest;
    if needs_bar && !needs_floor && has_riskiest_score {
        let end = if cut == Cut::Score { "higher" } else { "lower" };
        return format!("No {} is {end}, so it is the last that a bar would let be {}.", words.score, words.closed);
    }
    let mut changes = Vec::new();
    if needs_bar {
        changes.push(bar_that_closes(cut, own));
    }
    if needs_floor {
        let next = queue.scale.name(Level(level.0.saturating_add(1)));
        changes.push(next.map_or("no floor".to_owned(), |next| format!("a floor at {next}")));
    }
    format!("It would be {} with {}.", words.closed, listed(&changes, "and"))
}

/// The bars that an item with this number clears.
fn bar_that_closes(cut: Cut, number: Option<f64>) -> String {
    let Some(bar) = number.map(as_bar) else { return "an open bar".to_owned() };
    match cut {
        Cut::Confidence => format!("a bar of {bar} or less"),
        Cut::InvertedScore => format!("a bar under {bar}"),
        _ => format!("a bar over {bar}"),
    }
}

/// An item's number as a user would type it for a bar, or rounded when that would be too long to read.
fn as_bar(number: f64) -> String {
    let exact = Bar::At(number).to_string();
    if exact.len() <= 9 { exact } else { format!("about {}", value(number)) }
}

/// Two sentences: why the item got its outcome at the setting in force, and what would change that.
pub fn in_full(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> [String; 2] {
    [why(evaluation, evaluation.setting, row, explanation), what_if(evaluation, evaluation.setting, row)]
}

/// The number that the bar cuts, for an item that some bar can close.
fn number(evaluation: &Evaluation, row: usize) -> Option<f64> {
    match evaluation.decider().eligibility(row) {
        Eligibility::Candidate(risk) if evaluation.cut.has_number() => Some(evaluation.cut.risk(risk)),
        _ => None,
    }
}

/// What the model calls the number that the bar cuts.
pub fn number_name(evaluation: &Evaluation) -> &str {
    if evaluation.cut == Cut::Confidence { &evaluation.words.confidence } else { &evaluation.words.score }
}

/// Which of the values that the decision needs is missing or unreadable.
fn unreadable(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> String {
    let queue = &evaluation.queue;
    let marks = evaluation.queue.marks[row];
    let is_unreadable = evaluation.decider().eligibility(row) == Eligibility::Unreadable;
    if is_unreadable && !evaluation.agreeing().is_empty() {
        return "a triager's answer is missing or unreadable".to_owned();
    }
    if marks.has(Marks::BROKEN) {
        return "the record could not be read".to_owned();
    }
    if let Some(why) = &explanation.unscored {
        return if explanation.score.is_some() { why.clone() } else { format!("it has no score, since {why}") };
    }
    let role = if queue.verdict.as_ref().is_some_and(|verdicts| verdicts[row] == Verdict::Missing) {
        "verdict"
    } else if is_unreadable {
        number_name(evaluation)
    } else {
        &evaluation.words.severity
    };
    format!("its {role} is missing or unreadable")
}
