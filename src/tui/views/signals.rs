//! Whether each of a model's signals and guards earns its weight.

use cutline_core::policy::Separation;
use cutline_core::queue::Queue;
use cutline_score::{CardPart, Model};

pub(crate) struct SignalValue {
    pub part: CardPart,
    pub(crate) separation: Option<Separation>,
    /// The share of items on which it is over zero.
    pub(crate) fires: f64,
}

pub(crate) fn measure(model: &Model, queue: &Queue) -> Vec<SignalValue> {
    let probe = model.probe();
    let measure = |(part, _)| {
        let values =
            queue.spread_rows(50_000).filter_map(|row| Some((probe.value(part, row)?, queue.weight_of(row) as f64)));
        let (fired, all) = values
            .fold((0.0, 0.0), |(fired, all), (value, weight)| (fired + weight * f64::from(value > 0.0), all + weight));
        let separation = Separation::of(queue, |row| probe.value(part, row));
        SignalValue { part, separation, fires: fired / f64::max(all, 1.0) }
    };
    probe.parts().into_iter().map(measure).collect()
}
