//! What a verdict rests on: what was taken for an incident, and what was assumed or left out.

use cutline_core::policy::{Certificate, Unit};
use cutline_core::queue::{GroupOrigin, Role};

use super::format::{capitalised, count, counted, listed};
use super::misses::misses_in_full;
use crate::dataset::Evaluation;

/// The name of the field that tells which incident an item belongs to.
fn group_field(evaluation: &Evaluation) -> &str {
    evaluation.queue.roles.get(&Role::Group).map_or("group", String::as_str)
}

/// The fields in which real items come in bursts, each in quotes.
fn burst_fields(evaluation: &Evaluation) -> Vec<String> {
    evaluation.queue.bursts.iter().map(|bursts| format!("'{}'", bursts.field)).collect()
}

/// What was taken for an incident, in wordings for a line on screen, longest first. Empty when the user named the
/// group's field, or when items are not grouped.
pub fn incident_in_short(evaluation: &Evaluation) -> Vec<String> {
    let queue = &evaluation.queue;
    let group = (queue.group.is_some() && queue.group_origin.is_guess()).then(|| group_field(evaluation));
    let bursts: Vec<String> = queue.bursts.iter().map(|bursts| bursts.field.clone()).collect();
    match (group, bursts.as_slice()) {
        (None, []) => Vec::new(),
        (Some(group), []) => {
            vec![format!("an incident is the items with one {group}"), format!("incident: one {group}")]
        }
        (None, [first, ..]) => vec![
            format!("an incident is a day's burst of one {}", listed(&bursts, "or")),
            format!("incident: a day's burst of one {first}"),
        ],
        (Some(group), _) => vec![
            format!("an incident is one {group}, or a day's burst of one {}", listed(&bursts, "or")),
            format!("incident: one {group}, or a day's burst"),
            format!("incident: one {group}"),
        ],
    }
}

/// Why a field was taken for the group, as a clause. `None` for a group that the user declared.
pub fn why_guessed(origin: GroupOrigin) -> Option<&'static str> {
    match origin {
        GroupOrigin::Declared => None,
        GroupOrigin::Preset => Some("as the preset says"),
        GroupOrigin::Name => Some("going by that name"),
        GroupOrigin::RepeatedIds => Some("since ids repeat with other times"),
        GroupOrigin::Bursts => Some("since its values come in bursts and do not return"),
    }
}

/// What was taken for an incident, and why. `how_to_group` says how the user names another field.
fn incident_in_full(evaluation: &Evaluation, how_to_group: Option<&str>) -> Vec<String> {
    let queue = &evaluation.queue;
    let field = group_field(evaluation);
    let reason = why_guessed(queue.group_origin);
    let way = how_to_group.map(|way| format!("; {way}")).unwrap_or_default();
    let group = match (&queue.group, reason) {
        (Some(_), None) => Some(format!("It takes the items with one '{field}' for one incident.")),
        (Some(_), Some(reason)) => Some(format!(
            "It takes the items with one '{field}' for one incident, {reason}{way}. That is a guess, so the bound must \
             hold for single items too."
        )),
        (None, _) if queue.bursts.is_empty() && how_to_group.is_some() => {
            Some(format!("Nothing here tells which items belong together, so it counts each apart{way}."))
        }
        (None, _) => None,
    };
    group.into_iter().chain(bursts_in_full(evaluation)).collect()
}

/// How bursts tighten the bound. `None` when real items do not come in bursts.
fn bursts_in_full(evaluation: &Evaluation) -> Option<String> {
    let clusters = evaluation.evidence.units().filter(|(unit, _)| matches!(unit, Unit::Cluster(_)));
    let fewest = clusters.map(|(_, incidents)| incidents).min()?;
    Some(format!(
        "Real items come in bursts of one {}, so the bound must also hold with each day's burst as one incident. \
         The lowest such count is {}.",
        listed(&burst_fields(evaluation), "or"),
        count(fewest)
    ))
}

/// What the verdict rests on and leaves out.
pub fn assumptions(evaluation: &Evaluation, certificate: &Certificate) -> Vec<String> {
    assumptions_with(evaluation, certificate, Some("--map group=FIELD names the field that joins them"))
}

/// [`assumptions`] with the caller's own advice on naming the group's field. `how_to_group` is `None` for items that
/// never belong together.
pub(crate) fn assumptions_with(
    evaluation: &Evaluation,
    certificate: &Certificate,
    how_to_group: Option<&str>,
) -> Vec<String> {
    let goals = &evaluation.goals;
    let evidence = &evaluation.evidence;
    let span = evaluation.calendar.as_ref().map(|calendar| calendar.span());
    let data = span.map_or("this".to_owned(), |(first, last)| format!("that of {first} to {last}"));
    let mut notes = vec![format!("It speaks of the long-run rate on data like {data}.")];
    notes.extend(incident_in_full(evaluation, how_to_group));
    if let Some(known) = evidence.before_chosen_days(evaluation.setting) {
        notes.push(capitalised(&misses_in_full(evaluation, &known)) + ", and those days do not count.");
    }
    if goals.candidates > 1 {
        notes.push(format!(
            "The {} candidates that were compared share its 5% chance of being wrong.",
            goals.candidates
        ));
    }
    if goals.labels_random {
        notes.push("It takes the labelled items to be a random sample.".to_owned());
    }
    if goals.labels_random && evaluation.queue.labels.is_some() {
        notes.push("A review is no part of that sample, and counts only when it finds a miss.".to_owned());
    }
    if evidence.items_seen() > 0 && !evidence.is_voided() {
        notes.push(left_out(evaluation));
    }
    if evidence.items_lost() > 0 {
        let lost = counted(evidence.items_lost(), "item");
        notes.push(format!(
            "It counts as missed, at any setting, the {lost} that the store has closed and that proved real."
        ));
    }
    if certificate.real_excluded > 0 {
        notes.push(format!(
            "A check excluded {}, which it does not cover.",
            counted(certificate.real_excluded, "real item")
        ));
    }
    if evidence.discounts_exceptions() {
        notes.push(
            "It gives no credit to an exception on the items that it has seen, and counts what one that is off would close."
                .to_owned(),
        );
    }
    if goals.max_miss_edited {
        notes.push("The target was edited with the results in view.".to_owned());
    }
    notes
}

/// How many items the certificate leaves out, and why.
fn left_out(evaluation: &Evaluation) -> String {
    let why = match (evaluation.agreeing().is_empty(), evaluation.exceptions.list.is_empty()) {
        (true, _) => "the rule was fitted to",
        (false, true) => "a triager's file lacks",
        (false, false) => "a triager's file lacks or the rule was fitted to",
    };
    let seen = evaluation.evidence.items_seen();
    let left = evaluation.figures().counts.total().saturating_sub(seen);
    format!("It leaves out the {} that {why}; {} are left.", counted(seen, "item"), count(left))
}
