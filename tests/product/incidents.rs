//! What is taken for an incident when no flag says so. All queues here are synthetic.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Folder;

/// The columns after the id, time, verdict, confidence and truth, for a row's number and its incident.
type Rest = fn(usize, usize) -> String;

/// A month in which every tenth incident is real. An incident has four alerts, a minute apart.
fn month(names: &str, incidents: usize, rest: Rest) -> String {
    let mut csv = format!("id,time,verdict,confidence,truth,{names}\n");
    for row in 0..incidents * 4 {
        let incident = row / 4;
        let second = 1_772_323_200 + incident * 30 * 86_400 / incidents + row % 4 * 60;
        let answers = if incident % 10 == 0 { "escalate,0.9,real" } else { "close,0.99,benign" };
        writeln!(csv, "a{row},{second},{answers},{}", rest(row, incident)).unwrap();
    }
    csv
}

fn own_number(_: usize, incident: usize) -> String {
    format!("n{incident}")
}

fn inspected(folder: &Folder, options: &str) -> Value {
    let found = folder.run(&format!("cutline inspect q.csv --json {options}")).json();
    json!([found["roles"]["group"], found["group_origin"], found["bursts"]])
}

#[test]
fn a_field_named_like_an_incident_is_the_group_until_a_flag_overrules_it() {
    let folder = Folder::with("q.csv", month("IncidentId,other", 1000, |row, incident| format!("{incident},{row}")));
    assert_eq!(inspected(&folder, ""), json!(["IncidentId", "name", ["IncidentId"]]));
    assert!(folder.run("cutline inspect q.csv").ok().out.contains("'IncidentId' tells the incidents apart"));
    assert_eq!(inspected(&folder, "--map group=IncidentId"), json!(["IncidentId", "declared", []]));
    assert_eq!(inspected(&folder, "--map group=other"), json!(["other", "declared", ["IncidentId"]]));
    assert_eq!(inspected(&folder, "--map group="), json!([null, null, ["IncidentId"]]));
    assert_eq!(folder.run("cutline eval q.csv --json").json()["certificate"]["incidents"], 100);
}

#[test]
fn a_flag_or_a_blank_field_is_no_group_whatever_its_name() {
    let rest: Rest = |row, _| format!("{},", ["yes", "no"][row % 2]);
    assert_eq!(inspected(&Folder::with("q.csv", month("incident,case_id", 100, rest)), ""), json!([null, null, []]));
}

#[test]
fn ids_that_repeat_with_other_times_are_the_group_and_plain_copies_are_not() {
    let folder = Folder::with("q.csv", "id,time,truth\n7,2026-03-01,real\n7,2026-03-01,real\n8,2026-03-02,real\n");
    assert_eq!(inspected(&folder, "")[0], Value::Null);
    folder.write("q.csv", folder.read("q.csv") + "8,2026-03-03,real\n");
    assert_eq!(inspected(&folder, ""), json!(["id", "repeated_ids", []]));
    assert_eq!(folder.run("cutline eval q.csv --json").json()["certificate"]["incidents"], 2);
}

#[test]
fn a_preset_names_the_group() {
    let alert = |id| json!({"id": id, "incidentId": "1", "severity": "low", "createdDateTime": "2026-03-01T09:00:00Z"});
    let folder = Folder::with("q.json", json!({"value": [alert("a"), alert("b")]}).to_string());
    let found = folder.run("cutline inspect q.json --json").json();
    assert_eq!(json!([found["roles"]["group"], found["group_origin"]]), json!(["incidentId", "preset"]));
}

#[test]
fn a_policy_keeps_a_guess_as_a_guess_and_does_not_need_it() {
    let folder = Folder::with("q.csv", month("case_number", 1000, own_number));
    let tuned = folder.run("cutline tune q.csv --save p.toml --json").json();
    assert!(folder.read("p.toml").contains("[mapping.guessed_group]\nfield = \"case_number\"\nby = \"name\""));
    assert_eq!(folder.run("cutline eval q.csv --policy p.toml --json").json()["certificate"], tuned["certificate"]);
    assert_eq!(inspected(&folder, "--policy p.toml")[1], "name");
    assert_eq!(inspected(&folder, "--policy p.toml --map group=")[0], Value::Null);
    let applied = folder.run("cut -d, -f1-4 q.csv >later.csv; cutline apply later.csv --policy p.toml").json_lines();
    assert_eq!(applied.len(), 400);
}

#[test]
fn a_guess_keeps_an_incidents_labels_from_the_history_model_but_never_changes_a_saved_policy() {
    let mut csv = "id,time,rule,incident_id,truth\n".to_owned();
    (1..=28).for_each(|day| writeln!(csv, "a{day},2026-03-{day:02},r,{},{}", day / 15, day < 15).unwrap());
    let folder = Folder::with("q.csv", csv);
    folder
        .write("p.toml", "version = 1\nmodel = \"history\"\ncut = \"score\"\nbar = 50\n[mapping]\nkeys = [\"rule\"]\n");
    let scores = |options: &str| {
        let items = folder.run(&format!("cutline score q.csv --json {options}")).json_lines();
        Vec::from_iter(items.iter().map(|item| item["score"].clone()))
    };
    let grouped = scores("--model history --keys rule --map group=incident_id");
    let ungrouped = scores("--policy p.toml --map group=");
    assert_ne!(grouped, ungrouped);
    assert_eq!(scores("--model history --keys rule"), grouped);
    assert_eq!(scores("--policy p.toml"), ungrouped);
}

#[test]
fn bursts_are_found_under_any_name_but_not_in_a_second_time() {
    let rest: Rest =
        |row, incident| format!("n{incident},2026-04-01T{:02}:{:02}:00Z,u{}", incident / 60, incident % 60, row % 701);
    let folder = Folder::with("q.csv", month("n1,ingested,user", 1000, rest));
    assert_eq!(inspected(&folder, ""), json!([null, null, ["n1"]]));
}

#[test]
fn a_sample_of_a_large_queue_finds_its_bursts_in_any_order_of_the_rows() {
    const FIELDS: usize = 100;
    let names = Vec::from_iter((0..FIELDS).map(|field| format!("f{field}"))).join(",");
    let rest: Rest = |row, incident| format!("n{incident},u{}{}", row % 701, ",".repeat(FIELDS - 2));
    let csv = month(&names, 10_100, rest);
    let folder = Folder::with("q.csv", &csv);
    assert_eq!(inspected(&folder, "")[2], json!(["f0"]));
    let mut lines = Vec::from_iter(csv.lines());
    fastrand::Rng::with_seed(3).shuffle(&mut lines[1..]);
    folder.write("q.csv", lines.join("\n"));
    assert_eq!(inspected(&folder, "")[2], json!(["f0"]));
}

#[test]
fn the_learner_forgets_incidents_under_any_name_and_keeps_the_rules_that_come_in_bursts() {
    let rest: Rest = |_, incident| format!("n{incident},r{}", if incident % 30 == 10 { 1 } else { incident % 70 });
    let folder = Folder::with("q.csv", month("n1,detector", 3000, rest));
    let learning = "q.csv --map verdict= --map confidence= --ignore verdict --ignore confidence";
    assert_eq!(inspected(&folder, "")[2], json!(["n1"]));
    let tuned =
        folder.run(&format!("cutline tune {learning} --model learned --max-miss 50% --save p.toml --json")).json();
    let policy = folder.read("p.toml");
    assert!(policy.contains("field = \"n1\"\nby = \"bursts\""), "{policy}");
    let again = folder.run("cutline eval q.csv --policy p.toml --json").json();
    assert_eq!(again["certificate"]["incidents"], tuned["certificate"]["incidents"]);
    let model = folder.run(&format!("cutline learn {learning} --map group= --json")).json();
    assert_eq!(model["terms"][0]["fields"], json!(["detector"]));
    assert!(model["left_out"].to_string().contains("come in bursts"), "{model}");
}

#[test]
fn the_counting_query_keeps_the_group_and_the_fields_with_bursts() {
    let folder =
        Folder::with("q.csv", month("incident_id,host", 1000, |_, incident| format!("{incident},h{incident}")));
    let sampled = folder.run("cutline sql --table t --dialect duckdb --sample q.csv").ok().out;
    assert!(sampled.contains(r#"CASE WHEN cutline_benign = 0 THEN "incident_id" END"#), "{sampled}");
    assert!(sampled.contains(r#"AS "cutline_burst_host""#) && !sampled.contains("--map group="), "{sampled}");
    let saved = folder
        .run("cutline tune q.csv --save p.toml >/dev/null; cutline sql --table t --dialect spark --policy p.toml");
    assert!(saved.ok().out.contains("CASE WHEN cutline_benign = 0 THEN `incident_id` END"));
}
