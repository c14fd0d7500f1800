//! What the screen calls things, and which names it offers.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::Outcome;
use cutline_core::queue::{Role, Warning, WarningKind};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::capitalised;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::{Review, Stamp};
use jiff::Timestamp;

use super::action::Action;

/// In the model's words. Capitals mark the one outcome that must not be overlooked.
pub(crate) fn outcome_name(evaluation: &Evaluation, outcome: Outcome) -> String {
    match outcome {
        Outcome::Missed => "MISSED".to_owned(),
        Outcome::Escalated => evaluation.words.escalated.clone(),
        Outcome::Closed => evaluation.words.closed.clone(),
        other => other.name().to_owned(),
    }
}

pub(crate) fn local_time(evaluation: &Evaluation, time: Timestamp) -> String {
    evaluation.request.zone.to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The judgement and tags on one line, and then a line for each note.
pub(crate) fn review_in_words(evaluation: &Evaluation, review: &Review) -> String {
    let signed = |stamp: &Stamp| format!("{}, {}", stamp.who, local_time(evaluation, stamp.at));
    let judgement = review.judgement.map(|judgement| Terms::of(evaluation).judgement(judgement));
    let what: Vec<&str> = judgement.into_iter().chain(review.reopened.then_some("reopened")).collect();
    let decision =
        (!what.is_empty()).then(|| format!("{}, by {}", capitalised(&what.join(", ")), signed(&review.stamp)));
    let first: Vec<String> = decision.into_iter().chain(review.tags.iter().map(|tag| format!("#{tag}"))).collect();
    let notes = review.notes.iter().map(|(stamp, note)| format!("✎ {note} ({})", signed(stamp)));
    (!first.is_empty()).then(|| first.join("  ")).into_iter().chain(notes).collect::<Vec<_>>().join("\n")
}

/// Without those that the screen says in places of their own.
pub(crate) fn warnings(state: &TriageState) -> Vec<&Warning> {
    let is_listed = |warning: &&Warning| {
        warning.text != cutline_score::message::AS_OF_ARRIVAL
            && !matches!(warning.kind, WarningKind::NothingToCut | WarningKind::NoTruth | WarningKind::Split)
    };
    state.warnings().filter(is_listed).collect()
}

pub(crate) fn field_choices(state: &TriageState) -> Vec<String> {
    state.evaluation().key_names().into_iter().filter(|name| state.may_show(Content::Field(name))).collect()
}

/// Only the model for mail supplies a severity.
pub(crate) fn is_mail(evaluation: &Evaluation) -> bool {
    evaluation.model.as_ref().is_some_and(|model| model.card.supplies.contains(&Role::Severity))
}

pub(crate) fn can_offer_history(evaluation: &Evaluation) -> bool {
    let queue = &evaluation.queue;
    queue.score.is_none() && queue.time.is_some() && evaluation.index.counts(evaluation.setting).labelled() > 0
}

/// The key that mends what a warning is about, and what that key does.
fn remedy(warning: &Warning) -> Option<(Action, &'static str)> {
    match warning.kind {
        WarningKind::Backwards => Some((Action::Invert, "turns the score round")),
        WarningKind::BarUnits | WarningKind::GuessedBar | WarningKind::NoRule | WarningKind::OtherScale => {
            Some((Action::TypeBar, "sets the bar"))
        }
        WarningKind::NoSignal => Some((Action::Learn, "learns a score from labels")),
        WarningKind::UnusedField(Role::Severity) => Some((Action::Mapping, "can make it the severity")),
        WarningKind::UnusedField(Role::Group) | WarningKind::RepeatedIds => {
            Some((Action::Mapping, "can make a field the group, so that an incident counts once"))
        }
        WarningKind::Unreadable(Role::Severity | Role::Truth | Role::Verdict)
        | WarningKind::Missing(_)
        | WarningKind::RoleLost(_)
        | WarningKind::UnusedField(_)
        | WarningKind::NoCloseVerdict
        | WarningKind::UnknownDays => Some((Action::Mapping, "changes the mapping")),
        _ => None,
    }
}

/// Where a key does what a flag would, the key takes the place of the advice about the flag.
pub(crate) fn warning_in_words<'a>(warning: &Warning, key: &dyn Fn(Action) -> &'a str) -> String {
    let Some((action, effect)) = remedy(warning) else { return warning.text.clone() };
    let names_flag = |clause: &&str| clause.split(' ').any(|word| word.starts_with("--"));
    let finding = |(place, sentence): (usize, &str)| {
        // The opening says what is wrong, even if it quotes a value that looks like a flag.
        let mut clauses = sentence.trim_end_matches('.').split("; ");
        let first = clauses.next().filter(|first| place == 0 || !names_flag(first))?;
        Some([first].into_iter().chain(clauses.take_while(|clause| !names_flag(clause))).collect::<Vec<_>>().join("; "))
    };
    let findings: Vec<String> = warning.text.split(". ").enumerate().filter_map(finding).collect();
    format!("{}. Here, {} {effect}.", findings.join(". "), key(action))
}
