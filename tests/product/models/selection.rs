use serde_json::{Value, json};

use super::{lines, scored, with};
use crate::support::Folder;

/// Selects among twelve equal papers, `a` to `l`, after `changes`. A reason other than `score` follows its id.
fn selected(changes: Value) -> String {
    let papers = ('a'..='l').map(|id| {
        let paper = json!({
            "cid": id, "title": format!("Paper {id}"), "score": 3, "reason": "fits", "criteria_hit": ["C1"], "overall": 3,
            "criteria": {"C1": 2}, "authors": [{"name": format!("Synthetic Author-{id}")}], "publication_date": "2025-01-01",
        });
        let own = changes.as_object().unwrap().iter().filter(|(ids, _)| ids.contains(id));
        own.fold(paper, |paper, (_, change)| with(paper, change.clone()))
    });
    let picks = scored(&papers.collect::<Vec<_>>(), "--select");
    let shown = picks.iter().map(|pick| format!("{}:{}", pick["id"], pick["selection_reason"]).replace('"', ""));
    shown.collect::<Vec<_>>().join(" ").replace(":score", "")
}

#[test]
fn merit_is_overall_then_criteria_origins_date_and_file_order() {
    let changes = json!({
        "a": {"overall": 2, "criteria": {"C1": 3, "C2": 3}},
        "l": {"criteria": {"C1": 2, "C2": 1}},
        "k": {"origins": [{}, {}]},
        "j": {"publication_date": "2025-06-01"},
        "b": {"publication_date": null},
    });
    assert_eq!(selected(changes), "l k j c d e f g h:backfill i:backfill");
}

#[test]
fn retracted_excluded_and_unranked_papers_are_left_out() {
    let changes = json!({
        "a": {"is_retracted": true},
        "b": {"verification": {"mismatches": ["retracted"]}},
        "c": {"must_not": ["paper c"]},
        "d": {"overall": null},
        "f": {"cid": "e"},
    });
    assert_eq!(selected(changes), "e g h i j k l");
}

#[test]
fn a_first_author_gets_two_places_unless_the_third_is_an_anchor() {
    let changes =
        json!({"ab": {"authors": [{"name": "One Placeholder"}]}, "c": {"authors": "PLACEHOLDER, Two; Other"}});
    assert_eq!(selected(changes.clone()), "a b d:diversity e f g h i j:backfill k:backfill");
    let pinned = with(changes, json!({"abc": {"anchors": [{"title": "Paper c"}]}}));
    assert_eq!(selected(pinned), "a b c d e f g h i:backfill j:backfill");
}

#[test]
fn a_central_review_displaces_the_weakest_pick() {
    let reviews = |more: Value| with(json!({"kl": {"overall": 2, "flags": {"review": true}}}), more);
    assert_eq!(selected(reviews(json!({}))), "a b c d e f g h i:backfill j:backfill");
    let central = json!({"l": {"relation": "closely-related"}});
    assert_eq!(selected(reviews(central.clone())), "a b c d e f g h:backfill i:backfill l:review");
    let present = with(central, json!({"c": {"flags": {"review": true}}}));
    assert_eq!(selected(reviews(present)), "a b c d e f g h i:backfill j:backfill");
}

#[test]
fn a_contradicting_paper_needs_the_relation_and_the_flag_and_displaces_no_reserve() {
    let changes = json!({
        "aijk": {"flags": {"contradicts": true}},
        "hjk": {"relation": "contradicting"},
        "h": {"overall": 2},
        "j": {"overall": 1},
        "k": {"overall": 2},
        "l": {"flags": {"review": true}},
    });
    assert_eq!(selected(changes), "a b c d e f g:backfill i:backfill l:review k:contradicting");
}

#[test]
fn classics_come_last_and_a_weak_one_gives_its_place_back() {
    let changes = json!({"abc": {"outside_window": true}});
    assert_eq!(selected(changes.clone()), "d e f g h i j k a:foundational b:foundational");
    assert_eq!(selected(with(changes, json!({"ab": {"overall": 1}}))), "d e f g h i j k l:backfill c:foundational");
}

#[test]
fn a_paper_from_another_field_ranks_as_a_two() {
    let changes = json!({"ab": {"off_domain": true}, "b": {"method_transfer": "the protocol carries over"}});
    assert_eq!(selected(changes), "b c d e f g h i j:backfill k:backfill");
}

#[test]
fn selecting_needs_reranked_papers() {
    let folder = Folder::with("q.jsonl", lines(&[json!({"score": 3, "criteria_hit": ["C1"]})]));
    folder.run("cutline score q.jsonl --select").fails(2, "ranked.json");
    folder.run("cutline score \"$FIXTURES/models/placement.jsonl\" --select").fails(2, "--model screening");
}
