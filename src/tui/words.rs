//! What the screen calls things, and which names it offers.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::{Counts, Outcome};
use cutline_core::queue::{Role, Warning, WarningKind};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::dashboard::WOULD_CLOSE;
use cutline_engine::explain::format::capitalised;
use cutline_engine::explain::terms::{ItemKind, Terms};
use cutline_engine::store::{Review, Stamp};
use jiff::Timestamp;

/// What an outcome is called, in the model's words. Capitals mark the one outcome that must not be overlooked.
pub(crate) fn outcome_name(evaluation: &Evaluation, outcome: Outcome) -> String {
    match outcome {
        Outcome::Missed => "MISSED".to_owned(),
        Outcome::Escalated => evaluation.words.escalated.clone(),
        Outcome::Closed if evaluation.is_under_a_stop() => WOULD_CLOSE.to_owned(),
        Outcome::Closed => evaluation.words.closed.clone(),
        other => other.name().to_owned(),
    }
}

/// The cells that a table of these counts needs: `labelled` if any item has a label, and the two cells for unlabelled
/// items if any item lacks a label.
pub(crate) fn cells_in_use(counts: &Counts, labelled: [Outcome; 4]) -> Vec<Outcome> {
    let mut cells = Vec::new();
    if counts.labelled() > 0 {
        cells.extend(labelled);
    }
    if counts.unlabelled() > 0 {
        cells.extend([Outcome::Escalated, Outcome::Closed]);
    }
    cells
}

/// The date and the minute, in the time zone that the user asked for.
pub(crate) fn local_time(evaluation: &Evaluation, time: Timestamp) -> String {
    evaluation.request.zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The judgement and tags on one line, and then a line for each note.
pub(crate) fn review_in_words(evaluation: &Evaluation, review: &Review) -> String {
    let mut decisions = Vec::new();
    if let Some(reason) = review.dismissal {
        decisions.extend(["dismissed", reason.in_words()]);
    } else if let Some(judgement) = review.judgement {
        decisions.push(Terms::of(evaluation).judgement(judgement));
    }
    if review.reopened {
        decisions.push("reopened");
    }
    let mut first_line = Vec::new();
    if !decisions.is_empty() {
        first_line.push(format!("{}, by {}", capitalised(&decisions.join(", ")), signature(evaluation, &review.stamp)));
    }
    if !review.is_settled() {
        first_line.extend(review.claim.as_ref().map(|claim| format!("Claimed by {}", signature(evaluation, claim))));
        let until = review.snoozed_until.filter(|until| *until > evaluation.request.now.unwrap_or_else(Timestamp::now));
        first_line.extend(until.map(|until| format!("Snoozed until {}", local_time(evaluation, until))));
    }
    first_line.extend(review.tags.iter().map(|tag| format!("#{tag}")));
    let mut lines = Vec::new();
    if !first_line.is_empty() {
        lines.push(first_line.join("  "));
    }
    for (stamp, note) in &review.notes {
        lines.push(format!("✎ {note} ({})", signature(evaluation, stamp)));
    }
    lines.join("\n")
}

/// Who did something, and when.
fn signature(evaluation: &Evaluation, stamp: &Stamp) -> String {
    format!("{}, {}", stamp.who, local_time(evaluation, stamp.at))
}

/// The warnings to list, most serious first.
pub(crate) fn warnings(state: &TriageState) -> Vec<&Warning> {
    state.warnings().filter(|warning| !is_said_elsewhere(warning)).collect()
}

/// Whether the screen has a place of its own for what this warning says.
fn is_said_elsewhere(warning: &Warning) -> bool {
    matches!(
        warning.kind,
        WarningKind::AsOfArrival | WarningKind::NothingToCut | WarningKind::NoTruth | WarningKind::Split
    )
}

/// The fields to slice or fold by, without the fields that a blind review hides.
pub(crate) fn field_choices(state: &TriageState) -> Vec<String> {
    state.evaluation().key_names().into_iter().filter(|name| state.may_show(Content::Field(name))).collect()
}

/// Whether some field could sort the items into kinds. Papers that have only an id, a title and an abstract have none.
pub(crate) fn has_kinds(state: &TriageState) -> bool {
    let evaluation = state.evaluation();
    let is_paper = Terms::of(evaluation).kind == ItemKind::Papers;
    field_choices(state).iter().any(|name| match evaluation.queue.role_of(name) {
        Some(Role::Id | Role::Score | Role::Confidence | Role::Truth | Role::Reason) => false,
        Some(Role::Title) => !is_paper,
        _ => !(is_paper && name.eq_ignore_ascii_case("abstract")),
    })
}

/// Only the model for mail supplies a severity.
pub(crate) fn is_mail(evaluation: &Evaluation) -> bool {
    evaluation.model.as_ref().is_some_and(|model| model.card.supplies.contains(&Role::Severity))
}

/// Whether any item is known to be real or benign.
pub(crate) fn has_labels(evaluation: &Evaluation) -> bool {
    evaluation.index.counts(evaluation.setting).labelled() > 0
}

/// The history model needs labels and times, and is offered only to a queue that has no score.
pub(crate) fn can_offer_history(evaluation: &Evaluation) -> bool {
    let queue = &evaluation.queue;
    queue.score.is_none() && queue.time.is_some() && has_labels(evaluation)
}
