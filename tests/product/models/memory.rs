use serde_json::{Value, json};

use super::{assert_says, each, level, scored, with};

pub const WORTHINESS: &str = "durability impact recurrence novelty future_use extraction_confidence project_relevance";
const PLACEMENT: &str =
    "semantic_match lexical_match shared_entities relationship temporal_consistency graph_proximity routing_history";
const RESONANCE: &str =
    "proximity relationship_meaning evidence_strength temporal_relevance graph_evidence usefulness complementarity";
const REENTRY: &str =
    "task_fit connection_strength urgency open_commitments recurrence impact affinity new_information";

fn page(name: &str, fit: f64) -> Value {
    with(level(PLACEMENT, fit), json!({"page": name}))
}

fn place(lists: &[Value], options: &str) -> Vec<Value> {
    let facts: Vec<Value> = lists.iter().map(|list| json!({"candidates": list})).collect();
    scored(&facts, &format!("--model placement {options}"))
}

#[test]
fn a_score_on_a_bands_edge_is_in_that_band_and_only_the_lowest_closes() {
    for (signals, edges, bands) in [
        (WORTHINESS, &[0.34, 0.35, 0.65][..], json!(["Source-only", "Provisional", "Durable"])),
        (RESONANCE, &[0.39, 0.4, 0.7], json!(["Weak", "Medium", "Strong"])),
        (REENTRY, &[0.34, 0.35, 0.6, 0.8], json!(["Quiet context", "Daily brief", "Notification", "Action-affecting"])),
    ] {
        let items = scored(&edges.iter().map(|edge| level(signals, *edge)).collect::<Vec<_>>(), "");
        assert_eq!((each(&items, "score"), each(&items, "band")), (json!(edges), bands));
        assert_eq!(each(&items[..2], "decision"), json!(["close", "escalate"]));
    }
}

#[test]
fn permission_comes_first_in_every_policy() {
    let placed = json!({"candidates": [with(page("a", 1.0), json!({"allowed": true}))]});
    for item in [level(WORTHINESS, 1.0), level(RESONANCE, 1.0), level(REENTRY, 1.0), placed] {
        let items =
            scored(&[json!(false), Value::Null].map(|allowed| with(item.clone(), json!({"allowed": allowed}))), "");
        assert_eq!(each(&items, "rule"), json!(["check", "unreadable"]));
        assert_eq!(
            json!(["score", "band", "components", "page"].map(|key| &items[0][key])),
            json!([null, null, {}, null])
        );
        assert_says(&items[0]["why"], "permission");
    }
}

#[test]
fn resonance_gives_its_reason_in_words() {
    let items =
        scored(&[with(level(RESONANCE, 0.8), json!({"usefulness": 0.1, "staleness": 0.6})), level(RESONANCE, 0.0)], "");
    let reason = "Medium: rests on relationship meaning (0.80) and evidence strength (0.80); lacks usefulness (0.10); \
                  lowered by staleness (0.60).";
    assert_eq!(items[0]["reason"], reason);
    assert_says(&items[1]["reason"], "Weak: no signal is strong");
}

#[test]
fn fatigue_comes_from_being_ignored_unless_it_is_given() {
    let rows = [
        json!({}),
        json!({"times_shown": 8, "times_ignored": 0}),
        json!({"times_shown": 8, "times_ignored": 8}),
        json!({"times_shown": 0, "times_ignored": 2}),
        json!({"times_shown": 8, "times_ignored": 8, "fatigue": 0.1}),
        json!({"times_shown": 8, "times_ignored": "often"}),
        json!({"times_shown": -2, "times_ignored": 1}),
    ];
    let items = scored(&rows.map(|more| with(level(REENTRY, 0.9), more)), "");
    let fatigue: Value = items.iter().map(|item| item["components"]["fatigue"].clone()).collect();
    assert_eq!(fatigue, json!([0, 0, 0.8, 0.5, 0.1, null, null]));
    assert_says(&items[0]["notes"], "no permission to act");
    assert_says(&items[5]["why"], "times_ignored");
}

#[test]
fn only_a_clear_lead_is_placed_and_the_bar_cuts_the_gap() {
    let lists = [
        json!([page("b", 0.8), page("c", 0.1), page("a", 0.9)]),
        json!([page("a", 0.9), page("b", 0.85)]),
        json!([page("a", 0.3)]),
        json!([]),
        json!([page("a", 0.88), page("b", 0.2), page("a", 0.9)]),
    ];
    let items = place(&lists, "");
    assert_eq!(each(&items, "band"), json!(["Place", "Review", "New location", "New location", "Place"]));
    assert_eq!(each(&items, "page"), json!(["a", "a", null, null, "a"]));
    assert_eq!(each(&items, "gap"), json!([0.1, 0.05, 0.3, 0.0, 0.7]));
    assert_eq!(each(&items, "rule"), json!(["cleared", "verdict", "verdict", "verdict", "cleared"]));
    assert_eq!(each(&place(&lists, "--bar 0"), "rule"), each(&items, "rule"));
    assert_eq!(each(&place(&lists, "--bar 0.5"), "rule"), json!(["bar", "verdict", "verdict", "verdict", "cleared"]));
}

#[test]
fn reading_alike_without_a_shared_entity_places_nothing() {
    let alike = with(page("alike", 1.0), json!({"shared_entities": 0}));
    let items = place(&[json!([alike]), json!([alike, page("home", 0.6)])], "");
    assert_eq!(each(&items, "page"), json!([null, "home"]));
}

#[test]
fn one_unreadable_candidate_holds_the_fact() {
    let rivals =
        [json!({"page": "b"}), level(PLACEMENT, 0.1), with(page("b", 0.1), json!({"relationship": "?"})), json!(7)];
    let lists: Vec<Value> = rivals.iter().map(|rival| json!([page("a", 0.9), rival])).chain([Value::Null]).collect();
    assert_eq!(each(&place(&lists, ""), "rule"), json!(vec!["unreadable"; 5]));
}
