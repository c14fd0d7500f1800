//! The policy in force, in the form that a store keeps with each run and plan.

use eyre::Result;
use xxhash_rust::xxh3::xxh3_64;

use crate::dataset::{Evaluation, PolicyFile};
use crate::explain::{exceptions, sentences};
use crate::store::{DecidingParts, Policy};

/// The evaluation's policy as a file, as the parts that decide, and in words.
pub(super) fn stored_policy(evaluation: &Evaluation) -> Result<Policy> {
    let Evaluation { analysis, setting, .. } = evaluation;
    let in_force = analysis.exceptions.list.iter().filter(|each| each.is_in_force(analysis.exceptions.today));
    let parts = DecidingParts {
        cut: analysis.cut,
        bar: setting.bar,
        floor: setting.floor.name(&analysis.queue.scale).to_lowercase(),
        model: analysis.model.as_ref().map_or(0, |model| xxh3_64(model.card.text.as_bytes())),
        exceptions: in_force.map(exceptions::in_short).collect(),
        agreeing: analysis.agreeing().len(),
    };
    let text = PolicyFile::of(evaluation).to_toml()?;
    Ok(Policy::new(text, &parts, sentences::rule(evaluation, *setting)))
}
