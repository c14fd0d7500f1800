//! Working out and recording a plan for labelling. Both read the store, so they run after every earlier write.

use cutline_engine::apply::plan::{self, NewPlan};
use cutline_engine::dataset::Evaluation;
use eyre::Result;

use super::event::Event;
use super::reviews::Written;
use super::served::Served;

pub(crate) fn propose(evaluation: Evaluation) -> Result<Written> {
    let evaluation = evaluation.measured()?;
    let proposal = plan::propose(&evaluation)?;
    Ok(Written::only(Event::Proposed(evaluation.into(), proposal)))
}

pub(crate) fn record(plan: NewPlan, evaluation: &Evaluation) -> Result<Written> {
    let (number, _) = plan.record(evaluation)?;
    Ok(Written::only(Event::Planned(Served::plan(number, evaluation))))
}
