//! What `apply` does with a queue that is in doubt: it hands every item on to a person, and logs nothing.

use cutline_core::policy::Rule;
use eyre::Result;

use super::{Decisions, Escalate};
use crate::dataset::Evaluation;
use crate::store::DecidedItem;

impl Decisions {
    /// Every item as escalated. One that a check excludes stays out, since the check may be about who may read it.
    pub fn escalated_for_doubt(self) -> Vec<DecidedItem> {
        let items = self.items.into_iter().filter(|decided| decided.rule != Rule::Check);
        items.map(|decided| doubted(decided.entry)).collect()
    }
}

fn doubted(entry: DecidedItem) -> DecidedItem {
    let why = "Escalated: nothing closes while the queue is in doubt.".to_owned();
    DecidedItem { rule: "doubt".to_owned(), why, exception: None, ..entry }
}

/// Does nothing unless the queue is in doubt. Then it escalates every item, and fails with the doubts.
pub(crate) fn escalate_all_if_in_doubt(evaluation: &Evaluation, escalate: Escalate) -> Result<()> {
    let Err(doubts) = evaluation.refuse_doubts() else { return Ok(()) };
    for decisions in Decisions::of(evaluation) {
        escalate(&decisions?.escalated_for_doubt())?;
    }
    Err(doubts.wrap_err("every item was escalated, and none was closed"))
}
