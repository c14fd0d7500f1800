//! Why one item got its outcome, and what would change it, in the model's words.

use cutline_core::policy::{Bar, Cut, Eligibility, Floor, Rule, Setting};
use cutline_core::queue::{Effect, Level, Marks, Verdict};
use cutline_score::Explanation;

use super::format::{capitalised, value};
use super::sentences::listed;
use super::{comparison, exceptions};
use crate::dataset::Evaluation;

pub fn why(evaluation: &Evaluation, setting: Setting, row: usize, explanation: &Explanation) -> String {
    if let Some([why, _]) = exceptions::decision(evaluation, setting, row) {
        return why;
    }
    let queue = &evaluation.queue;
    let words = &evaluation.words;
    let rule = evaluation.decider().rule(row, setting);
    let severity = |side: &str| {
        let own = queue.scale.name(queue.level(row)).unwrap_or("unknown");
        let floor = setting.floor.name(&queue.scale);
        let place = if own == floor { "at the floor".to_owned() } else { format!("{side} the floor of {floor}") };
        format!("its {}, {own}, is {place}", words.severity)
    };
    let against_bar = number(evaluation, row).zip(setting.bar.value()).map(|(own, bar)| {
        let side = if own == bar {
            "at"
        } else if own < bar {
            "under"
        } else {
            "over"
        };
        // Rounding must not make two numbers that differ look alike.
        let own = Some(value(own)).filter(|text| own == bar || *text != value(bar)).unwrap_or_else(|| own.to_string());
        let bar = if side == "at" { String::new() } else { format!(" of {}", setting.bar) };
        format!("its {}, {own}, is {side} the bar{bar}", number_name(evaluation))
    });
    let why = match rule {
        Rule::Check => return format!("Excluded: {}.", explanation.unscored.as_deref().unwrap_or("it fails a check")),
        Rule::Floor => severity("over"),
        Rule::Unreadable => unreadable(evaluation, row, explanation),
        Rule::KeptByException | Rule::ClosedByException => "an exception says so".to_owned(),
        Rule::Verdict if !evaluation.agreeing().is_empty() => "not every triager says close".to_owned(),
        Rule::Verdict => "the verdict is not to close it".to_owned(),
        Rule::Bar if evaluation.cut == Cut::Nothing => "the queue has no verdict and no score".to_owned(),
        Rule::Bar => against_bar.unwrap_or("the bar is none".to_owned()),
        Rule::Cleared => {
            let verdict = comparison::verdict_clause(evaluation);
            let clauses = [verdict, against_bar, (setting.floor != Floor::Off).then(|| severity("under"))];
            clauses.into_iter().flatten().collect::<Vec<_>>().join("; ")
        }
    };
    let side = capitalised(if rule.closes() { &words.closed } else { &words.escalated });
    format!("{side}: {why}.{}", comparison::answers(evaluation, row))
}

/// The nearest setting that would put it on the other side.
pub(crate) fn what_if(evaluation: &Evaluation, setting: Setting, row: usize) -> String {
    if let Some([_, what_if]) = exceptions::decision(evaluation, setting, row) {
        return what_if;
    }
    let queue = &evaluation.queue;
    let words = &evaluation.words;
    let decider = evaluation.decider();
    let cut = evaluation.cut;
    let level = queue.level(row);
    let number = number(evaluation, row);
    let bar = |form: &str| {
        let exact = |number: f64| {
            Some(Bar::At(number).to_string())
                .filter(|text| text.len() <= 9)
                .unwrap_or(format!("about {}", value(number)))
        };
        number.map(|number| form.replace('#', &exact(number)))
    };
    let [opens, closes] = match cut {
        Cut::Confidence => ["a bar over #", "a bar of # or less"],
        Cut::InvertedScore => ["a bar of # or more", "a bar under #"],
        _ => ["a bar of # or less", "a bar over #"],
    };
    if decider.rule(row, setting).closes() {
        let by_bar = bar(opens).filter(|_| !(cut == Cut::Confidence && number == Some(1.0)));
        let floor = queue.scale.name(level).map_or("any floor".to_owned(), |name| format!("a floor at {name}"));
        let ways =
            [by_bar.unwrap_or("a bar of none".to_owned())].into_iter().chain(queue.severity.as_ref().map(|_| floor));
        return format!("It would be {} with {}.", words.escalated, listed(&ways.collect::<Vec<_>>(), "or"));
    }
    let closes_past_floor = decider.rule(row, Setting { floor: Floor::Off, ..setting }).closes();
    let is_candidate = cut != Cut::Nothing && matches!(decider.eligibility(row), Eligibility::Candidate(_));
    if !(closes_past_floor || is_candidate && decider.excepted(row).effect == Effect::None) {
        return "No bar or floor changes that.".to_owned();
    }
    let riskiest = evaluation.index.value_range().map(|(low, high)| if cut == Cut::Score { high } else { low });
    let needs_bar = !closes_past_floor;
    if needs_bar
        && setting.floor.lets_through(level)
        && cut != Cut::Confidence
        && number.is_some()
        && number == riskiest
    {
        let end = if cut == Cut::Score { "higher" } else { "lower" };
        return format!("No {} is {end}, so it is the last that a bar would let be {}.", words.score, words.closed);
    }
    let by_bar = needs_bar.then(|| bar(closes).unwrap_or("an open bar".to_owned()));
    let next = queue.scale.name(Level(level.0.saturating_add(1)));
    let by_floor = (!setting.floor.lets_through(level))
        .then(|| next.map_or("no floor".to_owned(), |next| format!("a floor at {next}")));
    format!(
        "It would be {} with {}.",
        words.closed,
        listed(&by_bar.into_iter().chain(by_floor).collect::<Vec<_>>(), "and")
    )
}

pub fn in_full(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> [String; 2] {
    [why(evaluation, evaluation.setting, row, explanation), what_if(evaluation, evaluation.setting, row)]
}

/// What the bar cuts, for an item that it can close.
fn number(evaluation: &Evaluation, row: usize) -> Option<f64> {
    match evaluation.decider().eligibility(row) {
        Eligibility::Candidate(risk) if evaluation.cut.has_number() => Some(evaluation.cut.risk(risk)),
        _ => None,
    }
}

pub fn number_name(evaluation: &Evaluation) -> &str {
    if evaluation.cut == Cut::Confidence { &evaluation.words.confidence } else { &evaluation.words.score }
}

fn unreadable(evaluation: &Evaluation, row: usize, explanation: &Explanation) -> String {
    let queue = &evaluation.queue;
    let marks = evaluation.queue.marks[row];
    let role = if !evaluation.agreeing().is_empty() && evaluation.decider().eligibility(row) == Eligibility::Unreadable
    {
        return "a triager's answer is missing or unreadable".to_owned();
    } else if marks.has(Marks::BROKEN) {
        return "the record could not be read".to_owned();
    } else if let Some(why) = &explanation.unscored {
        return if explanation.score.is_some() { why.clone() } else { format!("it has no score, since {why}") };
    } else if queue.verdict.as_ref().is_some_and(|verdicts| verdicts[row] == Verdict::Missing) {
        "verdict"
    } else if evaluation.decider().eligibility(row) != Eligibility::Unreadable {
        &evaluation.words.severity
    } else {
        number_name(evaluation)
    };
    format!("its {role} is missing or unreadable")
}
