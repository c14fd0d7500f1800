//! Keeps hindsight out of the history model's keys: those that are suggested, and those that are chosen.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Queue, is_hidden};
use cutline_score::history::{self, RankedKeys};
use cutline_score::{Context, Scorecard};
use eyre::{Result, bail, ensure};
use jiff::SignedDuration;

use super::{Hindsight, known_fields};

/// The fields that could be the model's keys, as the queue's own labels rank them.
pub fn ranked_keys(
    card: &Scorecard,
    queue: &Queue,
    mapping: &Mapping,
    delay: Option<SignedDuration>,
) -> Result<Vec<RankedKeys>> {
    history::ranked_keys(card, queue, delay, &Hindsight::of(queue, mapping)?.fields())
}

/// The fields that a history model is keyed on. It is an error if there are none, or if one is known to be hindsight.
pub fn checked(card: &Scorecard, queue: &Queue, context: &Context) -> Result<Vec<String>> {
    let keys = history::keys(card, context)?;
    if keys.is_empty() {
        let labelled = context.past.as_ref().unwrap_or(queue);
        bail!(history::request_for_keys(&ranked_keys(card, labelled, &context.mapping, context.label_delay)?));
    }
    if queue.is_empty() {
        return Ok(keys);
    }
    let fields = history::key_fields(queue, &keys)?;
    let known = known_fields(queue, &context.mapping);
    for field in &fields {
        ensure!(
            !is_hidden(field, &known),
            "--keys names '{field}', which is only known after triage, when the truth is in, and would give it away; leave it out"
        );
    }
    Ok(fields)
}
