//! What `apply` does with a queue that is in doubt: it hands every item on to a person, and logs nothing.

use cutline_core::policy::Rule;
use eyre::Result;

use super::decisions::{Decisions, Escalate};
use crate::dataset::Evaluation;
use crate::explain::decision;
use crate::store::DecidedItem;

impl Decisions {
    /// Every item as escalated. An item that a check excludes stays out, since the check may limit who reads it.
    pub fn escalated_for_doubt(&mut self) -> Vec<&DecidedItem> {
        self.items.retain(|decided| decided.rule != Rule::Check);
        for decided in &mut self.items {
            decided.entry.overrule("doubt", decision::IN_DOUBT);
        }
        self.items.iter().map(|decided| &decided.entry).collect()
    }
}

/// Does nothing unless the queue is in doubt. Then it escalates every item that `keep` picks, and fails with the doubts.
pub(crate) fn escalate_all_if_in_doubt(
    evaluation: &Evaluation,
    keep: &dyn Fn(usize, Rule) -> bool,
    escalate: Escalate,
) -> Result<()> {
    let Err(doubts) = evaluation.refuse_doubts() else { return Ok(()) };
    for decisions in Decisions::of(evaluation) {
        let mut decisions = decisions?;
        decisions.items.retain(|decided| keep(decided.row, decided.rule));
        escalate(&decisions.escalated_for_doubt())?;
    }
    Err(doubts.wrap_err("every item was escalated, and none was closed"))
}
