//! Each signal and guard on its own, item by item, to see which of them earn their weight.

use super::{CardPart, Engine, Model};

/// Reads single signals and guards of a prepared model, without summing them.
pub struct Probe<'a> {
    model: &'a Model,
    engine: Engine<'a>,
    /// Each item's row among the inputs, for a model whose inputs are not one row an item.
    input_rows: Option<Vec<Option<usize>>>,
}

impl Model {
    pub fn probe(&self) -> Probe<'_> {
        let engine = Engine::new(&self.card, self.scorer.inputs());
        Probe { model: self, engine, input_rows: self.scorer.input_rows(&self.card) }
    }
}

impl Probe<'_> {
    /// The signals and then the guards, with their names.
    pub fn parts(&self) -> Vec<(CardPart, &str)> {
        let card = &self.model.card;
        let signals = card.signals.iter().enumerate().map(|(index, signal)| (CardPart::Signal(index), signal.name()));
        let guards = card.guards.iter().enumerate().map(|(index, guard)| (CardPart::Guard(index), guard.name.as_str()));
        signals.chain(guards).collect()
    }

    /// A signal's value from 0 to 1, before any cap; for a guard, 1 when it fires and else 0.
    pub fn value(&self, part: CardPart, row: usize) -> Option<f64> {
        let row = self.input_rows.as_ref().map_or(Some(row), |rows| rows[row])?;
        match part {
            CardPart::Signal(index) => self.engine.signal_value(index, row),
            CardPart::Guard(index) => Some(self.engine.guard_fires(index, row).into()),
        }
    }
}
