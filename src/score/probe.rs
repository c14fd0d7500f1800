//! Each signal and guard on its own, item by item, to see which of them earn their weight.

use super::{Engine, Model, Part};

pub struct Probe<'a> {
    model: &'a Model,
    engine: Engine<'a>,
    /// Each item's row among the inputs, when the two differ.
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
    pub fn parts(&self) -> Vec<(Part, &str)> {
        let card = &self.model.card;
        let signals = card.signals.iter().enumerate().map(|(index, signal)| (Part::Signal(index), signal.name()));
        let guards = card.guards.iter().enumerate().map(|(index, guard)| (Part::Guard(index), guard.name.as_str()));
        signals.chain(guards).collect()
    }

    /// A signal's value from 0 to 1, before any cap; for a guard, 1 when it fires and else 0.
    pub fn value(&self, part: Part, row: usize) -> Option<f64> {
        let row = self.input_rows.as_ref().map_or(Some(row), |rows| rows[row])?;
        match part {
            Part::Signal(index) => self.engine.signal_value(index, row),
            Part::Guard(index) => Some(self.engine.guard_fires(index, row).into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::policy::Rule;
    use crate::read::Input;
    use crate::workspace::{Opened, Request, Workspace};

    fn placed_facts() -> Workspace {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/models/placement.jsonl");
        Opened::new(Request { inputs: vec![Input::Path(path)], ..Request::default() })
            .unwrap()
            .load(|_| Ok(()))
            .unwrap()
    }

    #[test]
    fn a_fact_is_probed_at_its_best_candidate() {
        let model = placed_facts().model.unwrap();
        let probe = model.probe();
        let values = |name| {
            let (part, _) = probe.parts().into_iter().find(|part| part.1 == name).unwrap();
            [0, 1, 2].map(|row| probe.value(part, row).unwrap())
        };
        assert_eq!(values("shared_entities"), [0.85, 0.8, 0.0]);
        assert_eq!(values("no_shared_entity"), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn a_turned_knob_changes_the_decision_and_voids_the_certificate() {
        let before = placed_facts();
        let model = before.model.as_ref().unwrap();
        let knob = model.card.knobs().into_iter().find(|knob| knob.label == "no_shared_entity: scale").unwrap();
        let card = model.card.turned(&knob, 1.0).unwrap().tuned(&before.as_tuning_data()).unwrap();
        let after = before.rescored(model.with_card(card)).unwrap();
        let state = |it: &Workspace| (it.queue.score_of(2), it.decider().rule(2, it.setting), it.goals.voided);
        assert_eq!(state(&before), (Some(0.375), Rule::Verdict, false));
        assert_eq!(state(&after), (Some(0.75), Rule::Cleared, true));
    }
}
