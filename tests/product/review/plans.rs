//! Plans for labelling, and labels that come back in a file.

use serde_json::json;

use super::column;
use crate::support::Folder;

/// Every escalation has a label, and nothing that would close has one.
fn usual() -> Folder {
    let rows = |prefix: &str, count: usize, rest: &str| {
        (0..count).map(|n| format!("{prefix}{n},low,{rest}\n")).collect::<String>()
    };
    let real = rows("r", 400, "escalate,0.9,real");
    let closed = rows("c", 3000, "close,0.95,");
    Folder::with(
        "q.csv",
        format!("id,severity,verdict,confidence,truth\n{real}{closed}{}", rows("l", 500, "close,0.6,")),
    )
}

fn planned(folder: &Folder, flags: &str) -> Vec<String> {
    let lines = folder.run(&format!("cutline plan q.csv {flags}")).json_lines();
    assert!(lines.iter().all(|line| line.get("verdict").is_none() && line.get("confidence").is_none()));
    column(&lines, "/id").split_whitespace().map(String::from).collect()
}

/// The first `real` of them are real.
fn label(folder: &Folder, ids: &[String], real: usize) {
    let rows: String = ids.iter().enumerate().map(|(place, id)| format!("{id},{}\n", place < real)).collect();
    folder.write("labels.csv", format!("id,outcome\n{rows}"));
    folder.run("cutline audit q.csv --labels labels.csv --map truth=outcome").ok();
}

#[test]
fn a_plan_goes_on_to_the_next_stop_and_then_certifies_its_setting_and_stricter_ones() {
    let folder = usual();
    let first = planned(&folder, "");
    assert_eq!(first.len(), 527);
    label(&folder, &first[..524], 0);
    folder.run("cutline eval q.csv --check").fails(1, "if the next 3 are benign");
    let left = planned(&folder, "");
    assert!(left.len() == 3 && left.iter().all(|id| first[524..].contains(id)));
    label(&folder, &left, 1);
    let second = planned(&folder, "");
    assert!(second.len() == 869 - 527 && second.iter().all(|id| !first.contains(id)));
    label(&folder, &second, 0);
    let report = folder.run("cutline eval q.csv --check --json").json();
    let plan = &report["plan"];
    assert_eq!(json!([report["gate"]["evidence"], plan["checked"], plan["estimate"]["fn"]]), json!(["plan", 869, 3]));
    assert_eq!(report["certificate"]["upper_bound"], plan["upper_bound"]);
    folder.run("cutline eval q.csv --check --bar 0.93").ok();
    folder.run("cutline eval q.csv --check --bar 0.5").fails(1, "Unproven");
    assert_eq!(folder.run("cutline audit q.csv --reviews --json").json_lines()[0]["chosen_by"], "plan");
    assert!(planned(&folder, "").is_empty());
}

#[test]
fn a_plan_goes_on_where_the_audit_sample_ended() {
    let folder = usual();
    folder.run("cutline apply q.csv").ok();
    let marked = column(&folder.run("cutline audit q.csv --unchecked --json").json_lines(), "/id");
    let marked: Vec<String> = marked.split_whitespace().map(String::from).collect();
    label(&folder, &marked, 0);
    folder.run("cutline eval q.csv --check").fails(1, "cutline plan");
    let rest = planned(&folder, "");
    assert_eq!(marked.len() + rest.len(), 527);
    label(&folder, &rest, 0);
    folder.run("cutline eval q.csv --check").ok();
}

#[test]
fn a_sample_pays_for_any_floor_but_the_one_that_it_was_drawn_under() {
    let folder = usual();
    planned(&folder, "");
    let alphas =
        ["high", "critical"].map(|floor| folder.run(&format!("cutline eval q.csv --floor {floor} --json")).json());
    assert_eq!(alphas.map(|report| report["plan"]["alpha"].clone()), [0.05, 0.01]);
}

#[test]
fn a_sampled_month_is_headlined_by_its_estimate() {
    let folder = usual();
    let ids = planned(&folder, "");
    label(&folder, &ids, 12);
    let headline = &folder.run("cutline eval q.csv --json").json()["headline"];
    // 12 of 527 scale to 68 of 3,000, beside 400 caught.
    assert_eq!(headline["estimate"]["missed"]["middle"].as_f64().unwrap().round(), 68.0);
    assert!(folder.run("cutline eval q.csv").ok().out.contains("Missed       about 14.6% ("));
}

#[test]
fn reviews_that_someone_chose_are_no_random_sample() {
    let rows: String = (0..400).map(|n| format!("i{n},{}\n", if n < 100 { 0.99 } else { 0.95 })).collect();
    // Closures that were known to be real are no misses of a later setting.
    let folder =
        Folder::with("q.csv", format!("id,score,truth\n{}", rows.replace("9\n", "9,real\n").replace("5\n", "5,\n")));
    folder.run("cutline apply q.csv --bar 2 --accept scale").ok();
    folder.write("q.csv", format!("id,score\n{rows}"));
    label(&folder, &Vec::from_iter((0..130).chain(200..400).map(|n| format!("i{n}"))), 100);
    let report = folder.run("cutline eval q.csv --bar 0.97 --labels-random --json").json();
    assert_eq!(json!([report["confusion"]["tp"], report["certificate"]["incidents"]]), json!([100, 0]));
}

#[test]
fn a_label_that_matches_nothing_or_could_mean_two_items_is_left_out_and_named() {
    let folder = Folder::with("q.csv", "id,time,verdict\n1,2026-03-02,close\n1,2026-03-03,close\n2,2026-03-03,close\n");
    folder.write("labels.csv", "id,truth\n1,benign\n2.0,benign\n9,real\n");
    let said = folder.run("cutline apply q.csv && cutline audit q.csv --labels labels.csv").ok().err;
    assert!(
        ["such as '9', matched no", "such as '1', said benign", "1 as benign"].iter().all(|part| said.contains(part)),
        "{said}"
    );
    folder.run("cutline audit q.csv --real 1 && cutline audit q.csv --benign 1").ok();
    assert_eq!(column(&folder.run("cutline score q.csv --json").json_lines(), "/truth"), "benign real benign");
}

#[test]
fn a_plan_covers_what_an_exception_made_with_these_labels_keeps_open() {
    let folder = Folder::new();
    folder.run("awk '{print $0 \",\" (NR == 1 ? \"time,host\" : \"2026-03-01,h\" NR % 3)}' $FIXTURES/store/unlabelled.csv > q.csv").ok();
    let plan = "cutline plan q.csv --bar 0.9 --escalate-when 'host == h1' --csv";
    assert!(folder.run(plan).ok().err.contains("of the 400 unlabelled closures"));
}

#[test]
fn a_model_that_each_label_would_change_gets_no_plan() {
    let folder = Folder::new();
    folder.run("cutline demo learned --rows 600 --write q.csv").ok();
    folder.run("cutline plan q.csv --model learned --bar 60").fails(2, "save the policy");
}
