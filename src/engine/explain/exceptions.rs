//! Exceptions in words.

use cutline_core::policy::suggest::Found;
use cutline_core::policy::{Exception, Outcome, Rule, Setting, Then};
use cutline_core::queue::Effect;
use cutline_core::sorting::Ordered;

use super::format::{capitalised, count, counted};
use crate::dataset::suggestions::Suggestions;
use crate::dataset::{Analysis, Evaluation, ExceptionFigures};

/// Such as `never close` or `bar 0.97`.
pub fn action(exception: &Exception) -> String {
    match exception.then {
        Then::Escalate => "never close".to_owned(),
        Then::Close => "always close".to_owned(),
        Then::Bar(bar) => format!("bar {bar}"),
    }
}

/// The exceptions in force, as a sentence that follows the rule. Empty when there are none.
pub fn in_rule(analysis: &Analysis) -> String {
    in_force(analysis).map(|list| format!(" Exceptions: {list}.")).unwrap_or_default()
}

/// The first few exceptions in force, with the never-close exceptions first. `None` when none is in force.
pub fn in_force(analysis: &Analysis) -> Option<String> {
    const SPELT_OUT: usize = 4;
    let exceptions = &analysis.exceptions;
    let mut active: Vec<_> = exceptions.list.iter().filter(|each| each.is_in_force(exceptions.today)).collect();
    if active.is_empty() {
        return None;
    }
    active.order_by_key(|each| each.then != Then::Escalate);
    let mut parts: Vec<String> = active.iter().take(SPELT_OUT).map(|each| in_short(each)).collect();
    if active.len() > SPELT_OUT {
        parts.push(format!("and {} more", active.len() - SPELT_OUT));
    }
    Some(parts.join("; "))
}

/// Such as `never close when host == "db"`. Stores hold this wording, as part of what a policy decides by.
pub(crate) fn in_short(exception: &Exception) -> String {
    format!("{} when {}", action(exception), exception.when.text())
}

/// What an exception did to one item, in two sentences.
pub(super) struct ExceptionSay {
    /// Why the item got its outcome.
    pub why: String,
    /// What would change the outcome.
    pub what_if: String,
}

/// Why an item got its outcome, and what would change it, when an exception has a say.
pub(super) fn decision(analysis: &Analysis, setting: Setting, row: usize) -> Option<ExceptionSay> {
    let decider = analysis.decider();
    let exception = analysis.exception_of(row, setting)?;
    let name = &exception.name;
    let when = exception.when.text();
    let rule = decider.rule(row, setting);
    let named =
        if name == when { format!("the exception '{name}'") } else { format!("the exception '{name}' ({when})") };
    let why = match (decider.excepted(row).effect, rule, exception.then) {
        (Effect::Open | Effect::MayFailOwnBar, ..) => {
            format!("a missing or unreadable value leaves it open whether {named} applies")
        }
        (_, Rule::Cleared, Then::Bar(bar)) => format!("it clears {bar}, the bar of {named}"),
        (_, Rule::Bar, Then::Bar(bar)) => format!("it falls short of {bar}, the bar of {named}"),
        (_, Rule::KeptByException | Rule::ClosedByException, _) => format!("{named} says so"),
        _ => return None,
    };
    let words = if rule.closes() { &analysis.words.closed } else { &analysis.words.escalated };
    let reason = exception.why.as_ref().map(|why| format!(": {}", why.trim_end_matches('.'))).unwrap_or_default();
    let outcome = format!("{}: {why}{reason}.", capitalised(words));
    let flip = match analysis.queue.scale.name(decider.level(row)).filter(|_| rule.closes()) {
        Some(severity) => format!("The bar does not move it, but a floor at {severity} would escalate it."),
        None => "The bar does not move it.".to_owned(),
    };
    Some(ExceptionSay { why: outcome, what_if: flip })
}

/// Why an exception decides no item.
#[derive(Clone, Copy)]
enum Idleness {
    Expired,
    Off,
    MatchesNothing,
    /// The floor or another exception decides every item that the exception matches.
    Shadowed,
}

impl Idleness {
    fn of(analysis: &Analysis, exception: &Exception, figures: &ExceptionFigures) -> Option<Idleness> {
        if exception.has_expired(analysis.exceptions.today) {
            Some(Idleness::Expired)
        } else if exception.is_off {
            Some(Idleness::Off)
        } else if figures.decided.total() > 0 {
            None
        } else if figures.matched == 0 {
            Some(Idleness::MatchesNothing)
        } else {
            Some(Idleness::Shadowed)
        }
    }

    fn name(self) -> &'static str {
        match self {
            Idleness::Expired => "expired",
            Idleness::Off => "off",
            Idleness::MatchesNothing => "matches nothing",
            Idleness::Shadowed => "shadowed",
        }
    }
}

/// Why an exception decides nothing, as JSON names it. `None` when the exception decides some items.
pub fn idleness(analysis: &Analysis, exception: &Exception, figures: &ExceptionFigures) -> Option<&'static str> {
    Idleness::of(analysis, exception, figures).map(Idleness::name)
}

/// Such as `closes 412, misses 1` or `keeps 30 open, catches 4`.
pub fn effect(analysis: &Analysis, exception: &Exception, figures: &ExceptionFigures) -> String {
    match Idleness::of(analysis, exception, figures) {
        Some(Idleness::Shadowed) => {
            format!("shadowed: the floor or another exception decides its {}", counted(figures.matched, "item"))
        }
        Some(Idleness::Off) => format!("off: matches {}, {} real", count(figures.matched), count(figures.matched_real)),
        Some(idle) => idle.name().to_owned(),
        None => effect_in_force(exception, figures),
    }
}

fn effect_in_force(exception: &Exception, figures: &ExceptionFigures) -> String {
    let never_closes = exception.then == Then::Escalate;
    let mut parts = Vec::new();
    if !never_closes {
        let missed = figures.decided.of(Outcome::Missed);
        parts.push(format!("closes {}, misses {}", count(figures.decided.closed()), count(missed)));
    }
    if never_closes || figures.kept_open > 0 {
        parts.push(format!("keeps {} open, catches {}", count(figures.kept_open), count(figures.saved)));
    }
    if figures.unreadable > 0 {
        parts.push(format!("{} lack a value", count(figures.unreadable)));
    }
    parts.join(", ")
}

/// One exception in a table.
#[derive(serde::Serialize)]
pub struct Row {
    pub name: String,
    pub when: String,
    pub action: String,
    pub effect: String,
    /// Why the exception exists, which labels it has seen, and when it expires.
    pub notes: String,
}

/// A row for each exception, with its effect at the setting in force.
pub fn rows(evaluation: &Evaluation) -> Vec<Row> {
    let measured = evaluation.exceptions.list.iter().zip(evaluation.exception_figures(evaluation.setting));
    let rows = measured.map(|(exception, figures)| Row {
        name: exception.name.clone(),
        when: exception.when.text().to_owned(),
        action: action(exception),
        effect: effect(evaluation, exception, &figures),
        notes: notes(exception),
    });
    rows.collect()
}

/// The exception's reason, the labels that it has seen and its last day, as far as it has them.
pub fn notes(exception: &Exception) -> String {
    let seen = exception.seen.as_ref().filter(|seen| !seen.is_empty()).map(|seen| match seen.last_day() {
        Some(day) => format!("It has seen the labels up to {day}."),
        None => "It was made with labels in view.".to_owned(),
    });
    let why = exception.why.as_ref().map(|why| format!("{}.", capitalised(why.trim_end_matches('.'))));
    let expiry = exception.expires.map(|day| format!("Its last day is {day}."));
    [why, seen, expiry].into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// Which items the suggestions were found in, and which items could certify them.
pub fn basis(suggestions: &Suggestions) -> String {
    let rows = counted(suggestions.rows as u64, "item");
    match suggestions.seen.last_day() {
        _ if suggestions.seen.is_empty() => format!(
            "None of the {rows} has a label, so these are only the loudest. Review some of each before you close any."
        ),
        Some(day) => format!("Found in the {rows} up to {day}. Only later items can certify them."),
        None => format!("Found in {rows}. Only other items can certify them."),
    }
}

/// Such as `0 real of 412 on 9 days`.
pub fn evidence(found: &Found) -> String {
    let [real, benign, unlabelled] = found.items;
    let days = if found.days > 0 { format!(" on {}", counted(found.days as u64, "day")) } else { String::new() };
    match real + benign {
        0 => format!("{}{days}", counted(unlabelled, "item")),
        labelled => format!("{} real of {}{days}", count(real), count(labelled)),
    }
}
