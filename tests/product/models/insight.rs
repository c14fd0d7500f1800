use serde_json::{Value, json};

use super::{each, level, scored, with};
use crate::support::{Folder, fixture};

pub const SIGNALS: &str = "provenance recency surprise motif_density controllability";

fn finding(value: f64, more: Value) -> Value {
    with(level(SIGNALS, value), more)
}

#[test]
fn guards_cap_then_scale_then_subtract() {
    let guards = [
        json!({}),
        json!({"label_coverage": 0.8}),
        json!({"label_coverage": 0.79}),
        json!({"low_support": true}),
        json!({"label_coverage": 0.79, "low_support": true}),
    ];
    let items = scored(&guards.map(|guard| finding(1.0, guard)), "");
    // Capped, the sum is 89.5. Less 15 it is 74.5, which rounds to even; scaled first, it is 38.7.
    assert_eq!(each(&items, "score"), json!([100, 100, 74, 60, 39]));
    let echo = ["motif_density", "penalty", "low_support", "label_coverage"].map(|key| &items[4]["components"][key]);
    assert_eq!(json!(echo), json!([0.3, 15, true, 0.79]));
}

#[test]
fn ties_round_to_even_and_the_score_stays_in_range() {
    let rows = [
        json!({"provenance": 0.5}),
        json!({"controllability": 0.75}),
        json!({"label_coverage": 0}),
        json!({"recency": 9}),
    ];
    assert_eq!(each(&scored(&rows.map(|more| finding(0.0, more)), ""), "score"), json!([12, 8, 0, 25]));
}

#[test]
fn an_unreadable_input_escalates() {
    let rows = [
        json!({"surprise": "NaN"}),
        json!({"surprise": null}),
        json!({"label_coverage": "NaN"}),
        json!({"low_support": "?"}),
    ];
    let items = scored(&rows.map(|more| finding(0.1, more)), "");
    assert!(items.iter().all(|item| item["rule"] == "unreadable"), "{items:?}");
}

#[test]
fn a_whole_result_is_recomputed() {
    let whole: Value = serde_json::from_slice(&std::fs::read(fixture("models/finding.json")).unwrap()).unwrap();
    let mut misstated = whole.clone();
    let mut empty = whole.clone();
    misstated["triage"]["score"] = json!(90);
    empty["triage"]["components"] = json!({});
    let items = scored(&[whole, misstated, empty, json!({"components": level(SIGNALS, 0.5)})], "");
    assert_eq!(each(&items, "score"), json!([44, 44, null, 50]));
    assert_eq!(each(&items[..2], "flags"), json!([["label_coverage"], ["label_coverage", "score_mismatch"]]));
    assert_eq!([&items[0]["title"], &items[0]["breakdown"][3]["note"]], ["feeds", "capped from 0.9"]);

    let shown = Folder::new().run("cutline score \"$FIXTURES/models/finding.json\" --id finding.json:1").ok().out;
    assert!(["insight_score", "reach", "pump-1 → valve-2"].iter().all(|words| shown.contains(words)), "{shown}");
}
