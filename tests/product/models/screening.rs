use serde_json::{Value, json};

use super::{assert_adds_up, assert_says, each, scored, with};
use crate::support::{Folder, Ran};

/// Scores a copy of the sample run after a change to one of its files.
fn run_changed(file: &str, change: impl FnOnce(&mut Value)) -> Ran {
    let folder = Folder::new();
    let path = format!("run/{file}");
    folder.run("cp -r \"$FIXTURES/models/run\" run").ok();
    let mut content: Value = serde_json::from_str(&folder.read(&path)).unwrap();
    change(&mut content);
    folder.write(&path, content.to_string());
    folder.run("cutline score run --json")
}

fn paper(more: Value) -> Value {
    let plan = json!({"sub_criteria": [{"id": "C1", "name": "hive sensing"}], "must_not": ["ant colony"]});
    with(with(plan, json!({"title": "Bees", "score": 3, "reason": "fits", "criteria_hit": ["C1"]})), more)
}

#[test]
fn a_run_folder_is_one_row_a_paper() {
    let ran = run_changed("screen.json", |_| {});
    assert!(!ran.err.contains("queries.json"), "{}", ran.err);
    let items = ran.json_lines();
    items.iter().for_each(assert_adds_up);
    assert_eq!(each(&items, "id"), json!(["hives", "sound", "robots", "pinned", "honey", "late", "classic"]));
    assert_eq!(each(&items, "rule"), json!(["bar", "bar", "check", "bar", "cleared", "unreadable", "bar"]));
    assert_eq!(each(&items[3..], "found_by"), json!(["retrieved", "gap round", "gap expansion", "expansion"]));
    let steps = each(items[0]["breakdown"].as_array().unwrap(), "name");
    assert_eq!(steps, json!(["screened", "hive sensing", "swarm timing"]));
    assert_eq!(items[0]["overall"], 3, "it is not the mean of 3, 1 and 0");
    assert_says(&items[0]["notes"], "Key finding: Weight falls");
    assert_says(&items[2]["why"], "particle swarm");
}

#[test]
fn a_repeated_candidate_keeps_all_its_origins() {
    let picks = Folder::new().run("cutline score \"$FIXTURES/models/run\" --select --json").json_lines();
    assert_eq!(each(&picks, "id"), json!(["sound", "hives", "classic"]));
}

#[test]
fn the_plan_is_checked() {
    let ran = run_changed("queries.json", |plan| {
        plan["queries"].as_array_mut().unwrap().pop();
        plan["sub_criteria"].as_array_mut().unwrap().pop();
        plan["queries"][0] = json!({"id": "Q1", "type": "direct", "text": "bees", "target_criterion": "C3"});
    });
    for fault in
        ["6 to 8 queries, and has 5", "3 to 6 criteria, and has 2", "a review query", "core terms, and has 1", "at C3"]
    {
        ran.fails(0, fault);
    }
}

#[test]
fn faults_in_a_run_are_named_and_close_nothing() {
    let ran = run_changed("screen.json", |file| {
        let more = [("honey", 2), ("hives", 0), ("stray", 3)].map(|(cid, score)| json!({"cid": cid, "score": score}));
        file["scores"].as_array_mut().unwrap().extend(more);
    });
    ran.fails(0, "the first 'stray'");
    assert!(ran.json_lines().iter().all(|item| item["decision"] != "close"));
    run_changed("ranked.json", |file| *file = json!({"cid": "hives"})).fails(2, "ranked.json must be a list");
    Folder::with("run/candidates.json", "{\n\"candidates\": [").run("cutline score run").fails(2, "line 2");
}

#[test]
fn each_lapse_in_a_grade_is_flagged() {
    for (more, flags) in [
        (json!({"reason": "word ".repeat(20)}), json!([])),
        (json!({"reason": "word ".repeat(21)}), json!(["long_reason"])),
        (json!({"score": 1, "criteria_hit": []}), json!([])),
        (json!({"score": 2, "criteria_hit": []}), json!(["no_criterion"])),
        (json!({"criteria_hit": "C1; C9"}), json!(["unknown_criterion"])),
        (json!({"is_retracted": true}), json!(["retracted"])),
        (json!({"score": null, "is_retracted": true}), json!(["retracted", "unscored"])),
        (json!({"score": -1}), json!(["unscored"])),
        (json!({"score": 1.5}), json!(["unscored"])),
        (json!({"overall": 4}), json!(["unreadable_overall"])),
    ] {
        assert_eq!(scored(&[paper(more.clone())], "")[0]["flags"], flags, "{more}");
    }
}

#[test]
fn a_phrase_excludes_at_word_boundaries_unless_the_paper_is_an_anchor() {
    let rows = [
        json!({"title": "ANT COLONY routing"}),
        json!({"abstract": "We use an ant\ncolony."}),
        json!({"title": "A giant colony"}),
        json!({"title": "Ant colony: lessons", "anchors": [{"title": "ant colony lessons"}]}),
        json!({"title": "Ant colony", "doi": "10.0000/a", "anchors": [{"doi": "10.0000/A", "title": null}]}),
        json!({"title": "Ant colony", "doi": "10.0000/ab", "anchors": [{"doi": "10.0000/a"}]}),
    ];
    assert_eq!(each(&scored(&rows.map(paper), ""), "rule"), json!(["check", "check", "bar", "bar", "bar", "check"]));
}

#[test]
fn the_off_domain_cap_falls_on_the_last_grade() {
    let rows = [
        json!({"overall": 3}),
        json!({"overall": 3, "method_transfer": false}),
        json!({"overall": 3, "method_transfer": "the same sensor works on hives"}),
        json!({"overall": 3, "anchors": ["Bees"]}),
        json!({}),
    ];
    let items = scored(&rows.map(|more| paper(with(more, json!({"off_domain": true})))), "");
    assert_eq!((each(&items, "overall"), each(&items, "score")), (json!([2, 2, 3, 3, null]), json!([3, 3, 3, 3, 2])));
}

#[test]
fn plain_rows_take_their_plan_from_the_model_file() {
    let folder = Folder::with("q.csv", "id,title,score,criteria_hit\na,Wasp nests,3,C1\nb,Bees,2,\"C1,C2\"\n");
    let plan = r#"s/^must_not = ../must_not = ["wasp"]/; s/^sub_criteria = ../sub_criteria = [{ id = "C1", name = "sensing" }]/"#;
    let script =
        format!("cutline model show screening | sed '{plan}' > m.toml; cutline score q.csv --model m.toml --json");
    assert_eq!(each(&folder.run(&script).json_lines(), "flags"), json!([["must_not"], ["unknown_criterion"]]));
}
