//! A changed model, followed through to the decision.

use std::path::Path;

use cutline_core::policy::Rule;
use cutline_read::Input;
use cutline_score::Model;

use crate::dataset::{Evaluation, QueueLoader, Request};

fn placed_facts() -> Evaluation {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/models/placement.jsonl");
    QueueLoader::new(Request { inputs: vec![Input::Path(path)], ..Request::default() })
        .unwrap()
        .load(|_| Ok(()))
        .unwrap()
}

#[test]
fn a_fact_is_probed_at_its_best_candidate() {
    let model = placed_facts().analysis.model.unwrap();
    let probe = model.probe();
    for (name, expected) in [("shared_entities", [0.85, 0.8, 0.0]), ("no_shared_entity", [0.0, 0.0, 1.0])] {
        let (part, _) = probe.parts().into_iter().find(|part| part.1 == name).unwrap();
        assert_eq!([0, 1, 2].map(|row| probe.value(part, row).unwrap()), expected);
    }
}

/// The third fact's score and rule, and whether the certificate is void.
fn state(evaluation: &Evaluation) -> (Option<f64>, Rule, bool) {
    let rule = evaluation.decider().rule(2, evaluation.setting);
    (evaluation.queue.score_of(2), rule, evaluation.evidence.is_voided())
}

#[test]
fn a_turned_knob_changes_the_decision_and_voids_the_certificate() {
    let before = placed_facts();
    let model = before.model.as_ref().unwrap();
    let knob = model.card.knobs().into_iter().find(|knob| knob.label == "no_shared_entity: scale").unwrap();
    let card = model.card.turned(&knob, 1.0).unwrap().tuned(&before.as_tuning_data()).unwrap();
    let mut after = before.clone();
    after.analysis.rescore(Model { card: card.into(), ..model.clone() }).unwrap();
    after.analysis.reindex(Default::default(), after.setting.bar).unwrap();
    assert_eq!(state(&before), (Some(0.375), Rule::Verdict, false));
    assert_eq!(state(&after), (Some(0.75), Rule::Cleared, true));
}
