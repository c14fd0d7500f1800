//! A score as a person reads it: reasons in words, each with its points and its evidence.
//!
//! The steps of an [`Explanation`] are the arithmetic, under names that programs rely on. The reasons are the same
//! points, gathered and worded for a reader, and they add up to the same score. They are made only for an item that
//! someone looks at, so they may take longer than the steps.

use cutline_core::queue::{Kind, count};

use crate::meanings::{self, plain_name};
use crate::{Explanation, Scorecard, Step};

/// The flag of an item that its model cannot judge.
const UNSCORED: &str = "unscored";

/// The part that a reason plays in the sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Part {
    /// Something about the item, which competes for a place among the top reasons.
    #[default]
    Reason,
    /// A reason that narrows the one before it, and so keeps its place whatever its size.
    Narrowing,
    /// The points that every item has before anything is known of it.
    Start,
    /// This many reasons that are too small to list one by one.
    Rest(usize),
    /// A signal that gave the item no points.
    Silent,
    /// A flag, with all the points that it cost, if any.
    Flag,
    /// What keeping the sum inside the model's range did.
    Limit,
}

/// One line of a breakdown for a person.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reason {
    pub part: Part,
    /// What is so about the item, such as `detector is 217`.
    pub words: String,
    /// A shorter name for it, for a list of several.
    pub name: Option<String>,
    pub points: f64,
    /// What shows that it counts, such as `61 real of 64 before`.
    pub evidence: String,
    /// What is worth adding where there is room, such as what a signal means.
    pub more: String,
    /// How the points divide, when the reason gathers several terms. Only the whole breakdown gives it.
    pub split: String,
}

impl Reason {
    /// The points that every item starts with, and the labels that they come from.
    pub(crate) fn start(points: f64, real: u64, labelled: u64) -> Reason {
        let start = Reason { part: Part::Start, ..Reason::new("start", points, "") };
        if labelled == 0 {
            return start;
        }
        let evidence = format!("as {} of earlier items were real", share(real, labelled));
        Reason { evidence, more: format!("{} in all", real_of(real, labelled)), ..start }
    }

    pub fn new(words: impl Into<String>, points: f64, evidence: impl Into<String>) -> Reason {
        Reason { words: words.into(), points, evidence: evidence.into(), ..Reason::default() }
    }
}

/// The reasons for the steps that the model does not word itself, and then one for each flag. A stored closure has its
/// steps and no card.
pub fn of_steps(card: Option<&Scorecard>, explanation: &Explanation) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for step in &explanation.steps {
        let is_all_cost = step.guarded && step.factors.is_none();
        if !step.is_worded_by_model && !step.is_rounding() && !is_all_cost {
            reasons.push(of_step(card, step));
        }
    }
    for (place, flag) in explanation.flags.iter().enumerate() {
        // An item that is unscored for a named cause needs no second line to say so.
        let is_said = flag == UNSCORED && explanation.flags.iter().any(|other| meanings::keeps_open(other));
        if !is_said && !explanation.flags[..place].contains(flag) {
            reasons.push(of_flag(card, flag, explanation));
        }
    }
    reasons
}

fn of_step(card: Option<&Scorecard>, step: &Step) -> Reason {
    let Some((value, weight)) = step.factors else {
        let part = match step.name.as_str() {
            Step::RANGE => {
                return Reason { part: Part::Limit, ..Reason::new("end of the scale", step.points, &step.note) };
            }
            Step::START => Part::Start,
            _ => Part::Reason,
        };
        return Reason { part, ..Reason::new(plain_name(&step.name), step.points, &step.note) };
    };
    // A capped signal is shown whole, since what the cap took is part of its flag's cost.
    let value = step.cap.as_ref().map_or(value, |cap| cap.from);
    let points = value * weight + 0.0;
    // A deadline's step has its date after a colon.
    let signal = step.name.split(':').next().unwrap_or_default();
    let meaning = card.and_then(|card| meanings::meaning(card, signal)).unwrap_or_default();
    let product = format!("{} × {}", short(value), short(weight)).replace('-', "−");
    let note = if step.cap.is_some() { step.note.split("capped from").next().unwrap_or_default() } else { &step.note };
    let note = note.trim_end_matches([';', ' ']);
    let part = if points == 0.0 { Part::Silent } else { Part::Reason };
    match card.and_then(|card| meanings::title(card, signal)) {
        Some(title) if part == Part::Reason && !note.is_empty() => {
            Reason { more: joined(&[meaning, &product]), ..Reason::new(title, points, note) }
        }
        _ => {
            let evidence = joined(&[&product, note]);
            Reason { part, more: meaning.to_owned(), ..Reason::new(plain_name(signal), points, evidence) }
        }
    }
}

/// What a flag cost in all, why it was raised, and what it did.
fn of_flag(card: Option<&Scorecard>, flag: &str, explanation: &Explanation) -> Reason {
    let mut points = 0.0;
    let mut effects = Vec::new();
    for step in &explanation.steps {
        match (&step.cap, step.factors) {
            (Some(cap), factors) if cap.guard == flag => {
                let lost = factors.map_or(step.points, |(value, weight)| (value - cap.from) * weight);
                points += lost;
                effects.push(format!("{} is capped at {} ({})", plain_name(&step.name), short(cap.at), signed(lost)));
            }
            (None, None) if step.guarded && step.name == flag => points += step.points,
            _ => {}
        }
    }
    let guard = card.and_then(|card| card.guards.iter().find(|guard| guard.name == flag));
    if let Some(scale) = guard.and_then(|guard| guard.scale) {
        effects.push(format!("the sum is multiplied by {}", short(scale)));
    }
    match guard.and_then(|guard| guard.subtract) {
        Some(taken) if taken < 0.0 => effects.push(format!("{} is added", short(-taken))),
        Some(taken) => effects.push(format!("{} is taken off", short(taken))),
        None => {}
    }
    // The model's own words for a doubt name the field and the value.
    let doubt = explanation.unscored.as_deref().filter(|_| meanings::keeps_open(flag) || flag == UNSCORED);
    let meaning =
        doubt.or_else(|| card.and_then(|card| meanings::meaning(card, flag))).or_else(|| meanings::of_flag(flag));
    let condition = explanation.conditions.iter().find(|(guard, _)| guard == flag).map(|(_, held)| held.as_str());
    // The condition of a flag that the item simply carries would only repeat the flag's name.
    let is_carried = guard.is_some_and(|guard| guard.when.fields() == [flag] && guard.when.kind_of(0) == Kind::Flag);
    let mut evidence = match (meaning, condition) {
        (Some(meaning), Some(condition)) if !is_carried => format!("{meaning} ({condition})"),
        (meaning, condition) => meaning.or(condition).unwrap_or_default().to_owned(),
    };
    if let Some(last) = effects.pop() {
        let others = if effects.is_empty() { String::new() } else { effects.join(", ") + " and " };
        evidence += &format!(", so {others}{last}");
    } else if meanings::keeps_open(flag) || flag == UNSCORED {
        evidence += ", so no bar closes it";
    }
    Reason { part: Part::Flag, ..Reason::new(plain_name(flag), points + 0.0, evidence) }
}

/// Such as `61 real of 64 before`. The share is added where the counts are too large to take in at a glance.
pub(crate) fn real_before(real: u64, labelled: u64) -> String {
    format!("{} before{}", real_of(real, labelled), share_in_brackets(real, labelled))
}

/// Such as `61 real of 64`.
pub fn real_of(real: u64, labelled: u64) -> String {
    format!("{} real of {}", count(real), count(labelled))
}

/// Such as ` (1.2%)`, or nothing for counts that need no help.
pub fn share_in_brackets(real: u64, labelled: u64) -> String {
    if labelled <= 100 || real == 0 || real == labelled {
        String::new()
    } else {
        format!(" ({})", share(real, labelled))
    }
}

fn share(real: u64, labelled: u64) -> String {
    let percent = 100.0 * real as f64 / labelled as f64;
    match percent {
        _ if real == 0 || real == labelled => format!("{percent}%"),
        ..0.1 => "under 0.1%".to_owned(),
        ..9.95 => format!("{percent:.1}%"),
        _ => format!("{:.0}%", percent.min(99.0)),
    }
}

/// The parts that say something, with a dot between them.
pub(crate) fn joined(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// A number with at most three decimals.
fn short(number: f64) -> String {
    ((number * 1e3).round() / 1e3 + 0.0).to_string()
}

pub(crate) fn signed(points: f64) -> String {
    format!("{}{}", if points < 0.0 { '−' } else { '+' }, short(points.abs()))
}
