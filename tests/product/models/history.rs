use serde_json::{Value, json};

use super::{assert_adds_up, assert_says, each};
use crate::support::Folder;

const PAST: &str = "\
time,rule,host,case,n,truth
2026-05-01T08:00:00Z,scan,web,,6,benign
2026-05-01T09:00:00Z,scan,db,C1,2,real
2026-05-01T10:00:00Z,dump,db,,2,real
";
const NEW: &str = "\
time,rule,host,case,n,truth
2026-05-03T08:00:00Z,scan,web,,1,
2026-05-03T08:00:00Z,scan,,C1,1,
2026-05-03T08:00:00Z,novel,web,,1,
2026-05-03T08:00:00Z,,web,,1,
someday,scan,web,,1,
";

fn folder() -> Folder {
    let folder = Folder::with("past.csv", PAST);
    folder.write("new.csv", NEW);
    folder
}

fn score(arguments: &str) -> Vec<Value> {
    let command =
        format!("cutline score {arguments} --model history --keys rule,host --map weight=n --min-labels 1 --json");
    let items = folder().run(&command).json_lines();
    items.iter().for_each(assert_adds_up);
    items
}

#[track_caller]
fn assert_scores(item: &Value, expected: f64) {
    assert!((item["score"].as_f64().unwrap() - expected).abs() < 1e-9, "{item}");
}

#[test]
fn apply_closes_new_items_only_on_a_labelled_past() {
    let escalated = |past: &str| {
        let command = format!("cutline apply new.csv {past} --model history --keys rule,host --map weight=n --bar 10");
        folder().run(&format!("{command} --min-labels 8")).json_lines().len()
    };
    assert_eq!((escalated("--history past.csv"), escalated("")), (4, 5));
}

#[test]
fn each_key_shrinks_toward_the_one_before() {
    let items = score("new.csv --history past.csv --map group=");
    // All: 4 of 10. The rule: (2 + 2 × 0.4) / 10 = 0.28. On the host: (0 + 2 × 0.28) / 8.
    assert_scores(&items[0], 7.0);
    assert_scores(&items[1], 28.0);
    let notes = each(items[0]["breakdown"].as_array().unwrap(), "note");
    assert_eq!(notes, json!(["4 real of 10", "2 real of 8: scan", "0 real of 6: scan, web"]));
    assert_eq!(items[0]["flags"], json!(["low_support"]));
    let gaps = ["rule 'novel' has no earlier label", "its rule is missing", "its time is missing"];
    items[2..].iter().zip(gaps).for_each(|(item, gap)| assert_says(&item["why"], gap));
    assert_eq!(each(&score("past.csv new.csv --map group=")[3..], "score"), each(&items, "score"));
}

#[test]
fn an_items_own_group_is_no_history_even_in_another_file() {
    // All: 2 of 8. The rule: (0 + 2 × 0.25) / 8.
    assert_scores(&score("new.csv --history past.csv --map group=case")[1], 6.25);
}

#[test]
fn a_label_counts_once_it_is_as_old_as_the_delay() {
    assert_eq!(score("new.csv --history past.csv --label-delay 49h")[0]["score"], Value::Null);
    assert_eq!(score("new.csv --history past.csv --label-delay 48h")[0]["score"], 0);
    assert_eq!(each(&score("past.csv --label-delay 0"), "score"), json!([null, 0, null]));
}

#[test]
fn what_the_model_lacks_is_named() {
    let run = |options: &str| folder().run(&format!("cutline score past.csv --model history {options}"));
    run("").fails(2, "--keys rule,host");
    run("--keys rul").fails(2, "'rul'");
    run("--keys rule,truth").fails(2, "give it away");
    folder().run("cut -d, -f2- past.csv | cutline score - --model history --keys rule").fails(2, "--map time=");
    folder().run("cutline score new.csv --model history --keys rule").fails(0, "no labels to learn from");
}

#[test]
fn an_item_keeps_its_score_and_escalates_until_its_key_has_enough_labels() {
    let first = |options: &str| {
        let command = "cutline score new.csv --history past.csv --keys rule,host --map weight=n --bar 10 --json";
        folder().run(&format!("{command} {options}")).json_lines().remove(0)
    };
    let held = first("--model history");
    assert_scores(&held, 7.0);
    assert_says(&held["why"], "rule 'scan' has 8 earlier labels, and closing needs 10");
    let decisions = ["history", "history --min-labels 9", "history --min-labels 8", "history@1"]
        .map(|model| first(&format!("--model {model}"))["decision"].take());
    assert_eq!(decisions, ["escalate", "escalate", "close", "close"]);
}

#[test]
fn a_number_that_one_export_writes_with_a_point_is_the_same_item_group_or_key() {
    let score = |new: &str| {
        let folder =
            Folder::with("past.csv", "id,time,rule,case,truth\n1,2026-03-01,5,7,benign\n2,2026-03-01,5,,real\n");
        folder.write("new.csv", new);
        let command = "cutline score new.csv --model history --keys rule --map group=case --history past.csv --json";
        folder.run(command).json()["score"].take()
    };
    assert_eq!(score("id,time,rule,case\n3,2026-03-05,5.0,8\n"), 50);
    assert_eq!(score("id,time,rule,case\n3,2026-03-05,5,7.0\n"), 100);
    assert_eq!(score("id,rule,case\n2.0,5,\n"), 0);
}

#[test]
fn without_keys_the_best_are_suggested_and_a_closing_note_is_not() {
    let mut random = fastrand::Rng::with_seed(1);
    let row = |row: usize| {
        let rule = random.usize(..4);
        let host = random.usize(..4);
        let is_real = random.f64() < if rule == 0 { 0.7 } else { 0.05 };
        let (note, truth) = if is_real { ("confirmed", "real") } else { ("nothing", "benign") };
        format!("2026-03-{:02},h{host},r{rule},{note},{truth}\n", 1 + row / 50)
    };
    let folder =
        Folder::with("q.csv", format!("time,host,rule,note,truth\n{}", (0..1000).map(row).collect::<String>()));
    let ran = folder.run("cutline eval q.csv --model history");
    let suggested: Vec<&str> = ran.err.lines().filter_map(|line| line.trim().strip_prefix("--keys ")).collect();
    assert!(suggested[0].starts_with("rule") && suggested.iter().all(|keys| !keys.contains("note")), "{}", ran.err);
    ran.fails(2, "after triage: note");
}
