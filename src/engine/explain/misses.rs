//! Counts of misses in words, with the days or items that they were counted on and what was taken for one incident.

use cutline_core::policy::{KnownMisses, Scope, Unit};
use cutline_core::queue::Time;
use jiff::civil::Date;

use super::format::{count, counted, percent};
use super::terms::Terms;
use crate::dataset::Evaluation;

/// The date of a time in the user's zone.
fn day_of(evaluation: &Evaluation, time: Time) -> Date {
    evaluation.request.zone.to_datetime(time.timestamp()).date()
}

/// A clause that ends a figure whose incidents are counted otherwise than under the matrix. Empty when they are counted
/// alike.
pub(super) fn way_of_counting(evaluation: &Evaluation, unit: &Unit) -> String {
    match unit {
        Unit::Cluster(field) => format!(", counting a day's items with the same '{field}' as one"),
        Unit::Item if evaluation.queue.group.is_some() => ", counting each item apart".to_owned(),
        Unit::Item | Unit::Group => String::new(),
    }
}

/// Such as `missed 9 of 40 since Mar 3`.
pub(super) fn misses_in_short(evaluation: &Evaluation, known: &KnownMisses) -> String {
    let place = match known.scope {
        Scope::All => String::new(),
        Scope::Latest(start) => format!(" since {}", day_of(evaluation, start).strftime("%b %-d")),
        Scope::Judged => " it could judge".to_owned(),
        Scope::Fitted => " it was fitted to".to_owned(),
        Scope::AfterChosenDays => " later on".to_owned(),
        Scope::BeforeChosenDays => " earlier on".to_owned(),
    };
    format!("missed {} of {}{place}", count(known.missed), count(known.incidents))
}

/// Such as `it misses 9 of the 40 incidents (22.5%)`.
pub(super) fn misses_in_full(evaluation: &Evaluation, known: &KnownMisses) -> String {
    let place = match known.scope {
        Scope::All => String::new(),
        Scope::Latest(start) => format!(" that came last, from {} on", day_of(evaluation, start)),
        Scope::Judged => " that it had a verdict or a score for".to_owned(),
        Scope::Fitted => " that the rule was fitted to".to_owned(),
        Scope::AfterChosenDays => " after the chosen days".to_owned(),
        Scope::BeforeChosenDays => " before the chosen days".to_owned(),
    };
    let unsure = match known.unsure {
        0 => String::new(),
        unsure => format!(", with {} that someone was unsure of", counted(unsure, "closure")),
    };
    format!(
        "it misses {} of the {}{place} ({}){}{unsure}",
        count(known.missed),
        counted(known.incidents, Terms::of(evaluation).unit(&known.unit)),
        percent(known.missed as f64 / known.incidents.max(1) as f64),
        way_of_counting(evaluation, &known.unit),
    )
}
