//! After several like decisions, the exception that would make the next one.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::{Exception, Then};
use cutline_core::queue::condition::Condition;
use cutline_engine::explain::format::{count, listed};
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::{Judgement, Past, Precedent, Tally};

/// So many items must have been judged alike, and none otherwise.
const LEAST_DECISIONS: u64 = 3;

/// An exception, and the decisions that speak for it.
pub(super) struct Offer {
    pub(super) exception: Exception,
    /// Such as `4 benign with this rule and host`.
    pub(super) summary: String,
    /// Sentences for the preview.
    pub(super) evidence: String,
}

impl Offer {
    /// The narrowest exception that the decisions about an item and its like all agree with. `None` when the policy
    /// has that exception already.
    pub(super) fn of(state: &TriageState, past: &Past) -> Option<Offer> {
        let evaluation = state.evaluation();
        let own = past.review.as_ref().and_then(|review| review.judgement);
        // Where items have entities, a whole rule is too much to offer for a few of them.
        let least_fields = if evaluation.queue.outline.entities.is_empty() { 1 } else { 2 };
        let mut narrow = past.precedents.iter().filter(|precedent| precedent.likeness.shared.len() >= least_fields);
        let (precedent, judgement, items) = narrow.find_map(|precedent| {
            let (judgement, items) = unanimous(&precedent.tally, own)?;
            Some((precedent, judgement, items))
        })?;
        let then = match judgement {
            Judgement::Benign => Then::Close,
            Judgement::Real if evaluation.can_close() => Then::Escalate,
            _ => return None,
        };
        let shared = precedent.likeness.shared.iter().map(|(field, value)| (field.as_str(), value.as_str()));
        let when = Condition::of_values(&shared.collect::<Vec<_>>())?;
        let is_known = state.exceptions().iter().any(|known| known.when.text() == when.text());
        if is_known || !state.may_show(Content::Conclusions) {
            return None;
        }
        let terms = Terms::of(evaluation);
        let summary = format!("{} {} with this {}", count(items), terms.judgement(judgement), precedent.likeness.name);
        let evidence = evidence(&summary, precedent, past, terms);
        let exception = Exception { why: Some(format!("reviewed: {summary}")), ..Exception::new(when, then) };
        Some(Offer { exception, summary, evidence })
    }

    /// What the key for an exception does, to follow that key.
    pub(super) fn invitation(&self) -> &'static str {
        match self.exception.then {
            Then::Close => "previews an exception that closes these",
            _ => "previews an exception that never closes these",
        }
    }
}

/// The one judgement that enough items have, counting the item's `own`, and how many have it.
fn unanimous(tally: &Tally, own: Option<Judgement>) -> Option<(Judgement, u64)> {
    let all = tally.judged() + u64::from(own.is_some());
    let (judgement, others) =
        if tally.real > 0 { (Judgement::Real, tally.real) } else { (Judgement::Benign, tally.benign) };
    let agreeing = others + u64::from(own == Some(judgement));
    (agreeing == all && all >= LEAST_DECISIONS).then_some((judgement, all))
}

/// What speaks for the exception, and any real item that is nearly like those it would close.
fn evidence(summary: &str, precedent: &Precedent, past: &Past, terms: Terms) -> String {
    let mut text = format!("In this store: {summary}, and none otherwise.");
    if let Some(noted) = &precedent.tally.last_note {
        text += &format!(" {} wrote “{}”.", noted.stamp.who, noted.note.as_deref().unwrap_or_default());
    }
    let against = past.precedents.iter().filter(|other| other.tally.real > 0 && precedent.tally.real == 0);
    let against: Vec<String> = against
        .map(|other| format!("{} {} with this {}", count(other.tally.real), terms.real, other.likeness.name))
        .collect();
    if !against.is_empty() {
        text += &format!(" Beyond those: {}.", listed(&against, "and"));
    }
    text
}
