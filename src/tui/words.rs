//! What the screen calls things, and which names it offers.

use jiff::Timestamp;

use crate::dataset::Evaluation;
use crate::policy::Outcome;
use crate::queue::{Role, Warning, WarningKind};
use crate::state::{Content, TriageState};
use crate::store::{Judgement, Review};

/// In the model's words. Capitals mark the one outcome that must not be overlooked.
pub fn outcome_name(evaluation: &Evaluation, outcome: Outcome) -> String {
    match outcome {
        Outcome::Missed => "MISSED".to_owned(),
        Outcome::Escalated => evaluation.words.escalated.clone(),
        Outcome::Closed => evaluation.words.closed.clone(),
        other => other.name().to_owned(),
    }
}

pub fn local_time(evaluation: &Evaluation, time: Timestamp) -> String {
    evaluation.request.zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

pub fn review_in_words(evaluation: &Evaluation, review: &Review) -> String {
    let what: Vec<&str> =
        review.judgement.map(Judgement::name).into_iter().chain(review.reopened.then_some("reopened")).collect();
    let what = if what.is_empty() { "noted".to_owned() } else { what.join(", ") };
    let note = review.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    format!("{what} by {}, {}{note}", review.stamp.who, local_time(evaluation, review.stamp.at))
}

/// Without those that the screen says in places of their own.
pub fn warnings(state: &TriageState) -> Vec<&str> {
    let is_listed = |warning: &&Warning| {
        warning.text != crate::score::message::AS_OF_ARRIVAL
            && !matches!(warning.kind, WarningKind::NothingToCut | WarningKind::NoTruth)
    };
    state.warnings().filter(is_listed).map(|warning| warning.text.as_str()).collect()
}

pub fn field_choices(state: &TriageState) -> Vec<String> {
    state.evaluation().key_names().into_iter().filter(|name| state.may_show(Content::Field(name))).collect()
}

/// Only the model for mail supplies a severity.
pub fn is_mail(evaluation: &Evaluation) -> bool {
    evaluation.model.as_ref().is_some_and(|model| model.card.supplies.contains(&Role::Severity))
}

pub fn can_offer_history(evaluation: &Evaluation) -> bool {
    let queue = &evaluation.queue;
    queue.score.is_none() && queue.time.is_some() && evaluation.index.counts(evaluation.setting).labelled() > 0
}
