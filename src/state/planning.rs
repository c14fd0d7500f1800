//! Working out and recording a plan for labelling. Both read the store, so they run after every earlier write.

use eyre::Result;

use super::event::Event;
use super::reviews::Written;
use super::served::Served;
use crate::apply::plan::{self, NewPlan, Proposal};
use crate::dataset::Evaluation;

/// For a new plan, there is a proposal for each number of misses that it could allow, the most forgiving first.
pub fn propose(mut evaluation: Evaluation) -> Result<Written> {
    let measures = evaluation.measuring()()?;
    evaluation.analysis.take_measures(measures);
    let mut proposals = vec![plan::propose(&evaluation, plan::MISSES)?];
    while let Some(&Proposal::New(NewPlan { misses: misses @ 1.., .. })) = proposals.last() {
        proposals.push(plan::propose(&evaluation, misses - 1)?);
    }
    Ok((Vec::new(), Some(Event::Proposed(evaluation.into(), proposals))))
}

pub fn record(plan: NewPlan, evaluation: &Evaluation) -> Result<Written> {
    let (number, _) = plan.record(evaluation, &mut fastrand::Rng::new())?;
    Ok((Vec::new(), Some(Event::Planned(Served::plan(number, evaluation)))))
}
