//! Whether each of a model's signals and guards earns its weight.

use cutline_core::policy::Separation;
use cutline_core::queue::Queue;
use cutline_score::{CardPart, Model};

/// How one signal or guard behaves on this queue.
pub(crate) struct SignalValue {
    pub part: CardPart,
    /// How well the part tells real items from benign. `None` without labels.
    pub(crate) separation: Option<Separation>,
    /// The share of items on which the part is over zero.
    pub(crate) fires: f64,
}

/// Measures each part of the model. How often a part fires is taken from rows spread over the queue.
pub(crate) fn measure(model: &Model, queue: &Queue) -> Vec<SignalValue> {
    let probe = model.probe();
    let mut values = Vec::new();
    for (part, _) in probe.parts() {
        let mut fired = 0.0;
        let mut all = 0.0;
        for row in queue.spread_rows(50_000) {
            let Some(value) = probe.value(part, row) else { continue };
            let weight = queue.weight_of(row) as f64;
            fired += weight * f64::from(value > 0.0);
            all += weight;
        }
        let separation = Separation::of(queue, |row| probe.value(part, row));
        values.push(SignalValue { part, separation, fires: fired / f64::max(all, 1.0) });
    }
    values
}
