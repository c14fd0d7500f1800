//! The plan for a policy that is to succeed a live one.
//!
//! The old policy's closures have no labels but for its sample, and the certificate counts each of them as a miss. So
//! the labels at hand certify only a bar that closes next to nothing. One plan supplies the labels for a better bar.

use cutline_core::policy::{Bar, Setting};
use eyre::Result;

use super::plan::{NewPlan, Proposal};
use super::policy::stored_policy;
use crate::dataset::Evaluation;

/// A plan is not worth its labels unless the bar within reach closes this much more than the certified one.
const LEAST_GAIN: f64 = 1.1;

/// A looser bar that labels on the old policy's closures could certify.
pub struct Reach {
    /// The evaluation at that bar.
    pub evaluation: Evaluation,
    pub plan: NewPlan,
}

impl Reach {
    /// `None` unless a live policy has closed some of these items, the evaluation's own policy has never run, and more
    /// labels could let it close clearly more. A setting that is not certified has to be settled first.
    pub fn of(evaluation: &Evaluation) -> Result<Option<Reach>> {
        let Setting { bar, floor } = evaluation.setting;
        let is_after_go_live = evaluation.draws.recorded.draws.iter().any(|draw| draw.source.is_audited);
        if !is_after_go_live || bar != Bar::None && !evaluation.certifies(evaluation.setting) {
            return Ok(None);
        }
        let evidence = evaluation.evidence_with_plan_under(floor)?;
        let Some(bar) = evidence.bar_within_reach(floor, &evaluation.goals) else { return Ok(None) };
        let setting = Setting { bar, floor };
        let labels = evidence.labels_to_choose_a_bar(setting, &evaluation.goals);
        let closed = evaluation.index.counts(evaluation.setting).closed();
        let gains = evaluation.index.counts(setting).closed() as f64 > closed as f64 * LEAST_GAIN;
        if labels == 0 || !gains || has_run(evaluation)? {
            return Ok(None);
        }
        let mut evaluation = evaluation.clone();
        evaluation.set_bar(bar)?;
        Ok(Some(Reach { plan: NewPlan::new(evidence.unlabelled_closures(setting), labels), evaluation }))
    }

    /// The plan, or the recorded one that has drawn its items already.
    pub fn proposal(&self) -> Proposal {
        self.plan.clone().unless_drawn(&self.evaluation)
    }
}

fn has_run(evaluation: &Evaluation) -> Result<bool> {
    let Some(store) = evaluation.request.existing_store()? else { return Ok(false) };
    store.has_run(&stored_policy(evaluation)?)
}
