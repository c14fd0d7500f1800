use fastrand::Rng;
use serde_json::{Value, json};

use super::{assert_adds_up, assert_says, each, lines};
use crate::support::Folder;

/// Two weeks of alerts from `first_day` on. The rule decides most, and the size a little.
fn alerts(seed: u64, rows: usize, first_day: usize, more: impl Fn(bool, &mut Rng) -> Value) -> Vec<Value> {
    let mut random = Rng::with_seed(seed);
    let alert = |row: usize| {
        let rule = random.u8(..6);
        let size = random.f64() * 100.0;
        let real = random.f64() < if rule == 0 { 0.75 } else { 0.01 } + if size > 85.0 { 0.25 } else { 0.0 };
        let alert = json!({
            "id": format!("a{seed}-{row}"),
            "time": format!("2026-03-{:02}T09:00:00Z", first_day + row * 14 / rows),
            "rule": format!("Rule {rule}"),
            "size": (size * 100.0).round() / 100.0,
            "truth": if real { "real" } else { "benign" },
        });
        super::with(alert, more(real, &mut random))
    };
    (0..rows).map(alert).collect()
}

fn plain(seed: u64, rows: usize, first_day: usize) -> String {
    lines(&alerts(seed, rows, first_day, |_, _| json!({})))
}

fn with_model() -> Folder {
    let folder = Folder::with("past.jsonl", plain(1, 1200, 1));
    folder.run("cutline learn past.jsonl --save m.toml").ok();
    folder
}

fn auc(folder: &Folder, options: &str) -> f64 {
    folder.run(&format!("cutline eval {options} --json")).json()["separation"]["auc"].as_f64().unwrap()
}

#[test]
fn the_same_labels_give_the_same_file_and_its_steps_add_up() {
    let folder = with_model();
    folder.run("RAYON_NUM_THREADS=3 cutline learn past.jsonl --save again.toml").ok();
    assert_eq!(folder.read("m.toml"), folder.read("again.toml"));
    folder.write("new.jsonl", plain(2, 400, 15));
    let items = folder.run("cutline score new.jsonl --model m.toml --json").json_lines();
    items.iter().for_each(assert_adds_up);
    let expected = each(&items, "chance");
    let real = items.iter().filter(|item| item["truth"] == "real").count();
    let expected: f64 = expected.as_array().unwrap().iter().map(|chance| chance.as_f64().unwrap()).sum();
    assert!((expected / real as f64 - 1.0).abs() < 0.2, "{expected} expected, {real} real");
    assert!(auc(&folder, "new.jsonl --model m.toml") > 0.92);
}

#[test]
fn what_it_has_never_met_keeps_its_score_and_escalates() {
    let folder = with_model();
    folder.write("q.csv", "rule,size\nRule 3,5\n RULE 3,5.0\nRule 3,\nRule 9,5\nn/a,5\nRule 3,large\n");
    let items = folder.run("cutline score q.csv --model m.toml --bar 100 --json").json_lines();
    assert_eq!(
        each(&items, "rule"),
        json!(["cleared", "cleared", "unreadable", "unreadable", "unreadable", "unreadable"])
    );
    assert_eq!(items[0]["score"], items[1]["score"]);
    assert!(items.iter().all(|item| item["score"].is_number()));
    assert_says(&items[2]["why"], "its size is missing");
    assert_says(&items[3]["why"], "never seen rule 'Rule 9'");
    assert_says(&items[4]["flags"], "missing_value");
    folder.write("less.csv", "rule,host\nRule 3,web\n");
    folder.run("cutline apply less.csv --model m.toml --store s").fails(2, "'size'");
    folder.run("cat less.csv | cutline apply - --model m.toml --store s").fails(2, "'size'");
}

#[test]
fn a_new_code_is_new_although_it_is_a_number() {
    let code = |_, random: &mut Rng| {
        let code = random.u8(..8);
        json!({"rule": code, "truth": random.f64() < if code == 0 { 0.8 } else { 0.01 }})
    };
    let folder = Folder::with("past.jsonl", lines(&alerts(1, 900, 1, code)));
    folder.write("q.csv", "rule,size\n5.0,1\n9,1\n");
    let items =
        folder.run("cutline learn past.jsonl --save m.toml >&2 && cutline score q.csv --model m.toml --bar 100 --json");
    assert_eq!(each(&items.json_lines(), "decision"), json!(["close", "escalate"]));
}

#[test]
fn every_kind_of_field_that_is_filled_in_later_is_left_out_and_named() {
    let later = |real: bool, random: &mut Rng| {
        let is_labelled = random.u8(..10) > 0;
        let number = random.u32(..100_000);
        let said = if real {
            ["Confirmed by the owner", "Host was isolated at once"][random.usize(..2)]
        } else {
            "Nothing found on the host"
        };
        let fields = json!({
            "queue": if real { "response" } else { "archive" },
            "minutes": random.f64() * 10.0 + if real { 20.0 } else { 0.0 },
            "comment": format!("{said}, see case {number}"),
            "dossier": real.then(|| format!("C{number}")),
            "paged": real && random.u8(..10) < 7,
            "analyst": is_labelled.then(|| format!("desk {}", number % 4)),
            "closedBy": format!("shift {}", number % 3),
            "seen": format!("03/{:02}/2026 10:00", 1 + number % 28),
            "sha": format!("{:x}f", random.u64(..)),
        });
        if is_labelled { fields } else { super::with(fields, json!({"truth": null})) }
    };
    let folder = Folder::with("q.jsonl", lines(&alerts(1, 1200, 1, later)));
    let model = folder.run("cutline learn q.jsonl --json").json();
    let left_out = model["left_out"].as_array().unwrap();
    let why = |field: &str| &left_out.iter().find(|left| left["field"] == field).expect(field)["why"];
    for field in ["queue", "minutes", "comment", "dossier", "paged", "analyst", "closedBy"] {
        assert_says(why(field), "after triage");
    }
    [("seen", "a time"), ("sha", "an id"), ("id", "an id"), ("truth", "truth")]
        .into_iter()
        .for_each(|(field, words)| assert_says(why(field), words));
    assert_eq!(model["terms"][0]["fields"], json!(["rule"]));

    let terms =
        |options: &str| folder.run(&format!("cutline learn q.jsonl --json {options}")).json()["terms"].to_string();
    assert!(terms("--use +paged").contains("paged") && terms("--use +paged").contains("rule"));
    assert!(!terms("--use size").contains("rule") && !terms("--ignore rule").contains("rule"));
    folder.run("cutline learn q.jsonl --use truth").fails(2, "gives the answer away");
    folder.run("cutline learn q.jsonl --ignore rlue").fails(2, "rule");
}

#[test]
fn a_pair_is_found_where_neither_field_says_anything_alone() {
    let crossed = |_, random: &mut Rng| {
        let site = random.u8(..4);
        let shift = random.u8(..4);
        let real = random.f64() < if (site + shift).is_multiple_of(2) { 0.85 } else { 0.1 };
        json!({"site": format!("s{site}"), "shift": format!("t{shift}"), "truth": real})
    };
    let folder = Folder::with("q.jsonl", lines(&alerts(1, 900, 1, crossed)));
    assert!(auc(&folder, "q.jsonl --model learned") > 0.8);
    folder.write("new.csv", "rule,size,site,shift\nRule 1,1,s9,t9\n");
    let new =
        folder.run("cutline learn q.jsonl --save m.toml >&2 && cutline score new.csv --model m.toml --bar 100 --json");
    assert_eq!(new.json()["decision"], "escalate");
}

#[test]
fn two_fields_that_say_the_same_do_not_push_each_other_out() {
    for seed in 1..=4 {
        let twice = |real: bool, random: &mut Rng| {
            let zone = if random.f64() < if real { 0.6 } else { 0.15 } { "dmz" } else { "office" };
            json!({"zone": zone, "network": format!("{zone} net"), "noise": format!("n{}", random.u8(..5))})
        };
        let folder = Folder::with("q.jsonl", lines(&alerts(seed, 1500, 1, twice)));
        let model = folder.run("cutline learn q.jsonl --save m.toml >&2 && cat m.toml").ok().out;
        assert!(["zone", "network"].iter().any(|field| model.contains(&format!("fields = [\"{field}\"]"))), "{model}");
    }
}

#[test]
fn words_and_lists_count_and_text_with_no_known_word_escalates() {
    let folder = Folder::new();
    folder.run("cutline demo learned --rows 900 --write q.csv && cutline learn q.csv --use title,description --save m.toml").ok();
    folder.write(
        "new.csv",
        "title,description\nLogin times out,We cannot ship\nDocs feedback,No hurry\nЗдравствуйте?,Всё пропало!\n-,\n",
    );
    let items = folder.run("cutline score new.csv --model m.toml --bar 45 --json").json_lines();
    items.iter().for_each(assert_adds_up);
    assert_eq!(each(&items, "rule"), json!(["bar", "cleared", "unreadable", "unreadable"]));
    assert_says(&items[0]["breakdown"], "cannot");
    folder.run("cutline sql --dialect duckdb --decide --model m.toml").fails(2, "--ignore description");

    let tagged = |real: bool, random: &mut Rng| {
        let first = if random.f64() < if real { 0.8 } else { 0.1 } { "Exposed" } else { "inner" };
        json!({"tags": [first, format!("team {}", random.u8(..30))]})
    };
    folder.write("tagged.jsonl", lines(&alerts(1, 600, 1, tagged)));
    folder.write("new.csv", "id,tags\na,team 3; exposed\nb,team 3\n");
    let items = folder
        .run("cutline learn tagged.jsonl --use tags --save m.toml >&2 && cutline score new.csv --model m.toml --json")
        .json_lines();
    assert!(items[0]["score"].as_f64().unwrap() > items[1]["score"].as_f64().unwrap() + 4.0);
}

#[test]
fn only_unseen_items_measure_it_and_a_policy_runs_that_very_model() {
    let folder = Folder::with("past.jsonl", plain(1, 1200, 1));
    folder.write("new.jsonl", plain(2, 600, 15));
    let tuned = folder.run("cutline tune past.jsonl --model learned --max-miss 20% --save p.toml --json").json();
    assert!((350..450).contains(&tuned["items"].as_u64().unwrap()), "{tuned}");
    let again = folder.run("cutline eval past.jsonl --policy p.toml --json").json();
    assert_eq!(again["items"], 1200);
    ["incidents", "missed"].iter().for_each(|key| assert_eq!(again["certificate"][key], tuned["certificate"][key]));
    let whole = folder.run("cutline apply new.jsonl --policy p.toml --store a").ok().out;
    assert!((60..500).contains(&whole.lines().count()));
    let piped = folder.run("cat new.jsonl | cutline apply - --policy p.toml --store b").ok();
    assert!(piped.out.lines().count() == whole.lines().count() && !piped.err.contains("warning"), "{}", piped.err);
    folder.run("cutline report past.jsonl --model learned -o r.html").ok();
    let report = folder.read("r.html");
    assert!(report.contains("when its <bdi>rule</bdi> is missing or new") && report.contains("rule 0</bdi>"));
    assert_says(&again["warnings"], "flatter");
    assert!(!tuned["warnings"].to_string().contains("flatter") && folder.read("p.toml").contains("\nversion = 2\n"));

    folder.run("cutline learn past.jsonl --save m.toml").ok();
    folder.run("cutline eval past.jsonl --model m.toml --bar none --check").fails(1, "check failed");
    folder.run("cutline eval new.jsonl --model m.toml --bar none --check").ok();
    let scores =
        |options: &str| each(&folder.run(&format!("cutline score new.jsonl {options} --json")).json_lines(), "score");
    assert_eq!(scores("--model learned --history past.jsonl"), scores("--model m.toml"));
    folder.run("cutline apply new.jsonl --follow --model learned --floor off").fails(2, "cutline learn");
}

#[test]
fn a_later_label_never_changes_a_score() {
    let rows = alerts(1, 600, 1, |_, _| json!({}));
    let flipped = rows.iter().enumerate().map(|(row, alert)| match row {
        ..450 => alert.clone(),
        _ => super::with(alert.clone(), json!({"truth": alert["truth"] == "benign"})),
    });
    let scores = |rows: &[Value]| each(&super::scored(rows, "--model learned --max-miss 50%"), "score");
    assert_eq!(scores(&rows), scores(&flipped.collect::<Vec<_>>()));
}

#[test]
fn the_later_part_grows_when_the_certificate_needs_its_incidents() {
    let folder = Folder::with("q.jsonl", plain(1, 700, 1));
    let measured =
        |target: &str| folder.run(&format!("cutline eval q.jsonl --model learned --max-miss {target} --json")).json();
    let loose = measured("30%");
    let strict = measured("5%");
    assert!(loose["certificate"]["incidents"].as_u64().unwrap() < 59, "{loose}");
    assert!(strict["certificate"]["incidents"].as_u64().unwrap() >= 59, "{strict}");
}

#[test]
fn a_queue_with_no_times_or_one_day_is_split_by_group() {
    for time in [json!(null), json!("2026-03-01T09:00:00Z")] {
        let mut random = Rng::with_seed(3);
        let case = |case: usize| {
            let real = random.u8(..3) == 0;
            let user = random.u16(..);
            vec![json!({"time": time, "case": case, "user": format!("u{user}"), "truth": real}); 4]
        };
        let folder = Folder::with("q.jsonl", lines(&(0..300).flat_map(case).collect::<Vec<_>>()));
        let report =
            folder.run("cutline eval q.jsonl --model learned --use user --map group=case --max-miss 30% --json").json();
        assert_eq!((report["items"].as_u64(), report["confusion"]["tn"].as_u64()), (Some(400), Some(0)), "{report}");
    }
}

#[test]
fn too_few_labels_give_no_score_and_say_how_many_more() {
    let rows: String = (0..40).map(|row| format!("r{},{}\n", row % 4, row % 8 == 0)).collect();
    let folder = Folder::with("q.csv", format!("rule,truth\n{rows}"));
    folder.run("cutline learn q.csv --save m.toml").fails(2, "3 more real labels");
    let ran = folder.run("cutline score q.csv --model learned --json");
    assert!(ran.err.contains("more real labels") && !folder.path("m.toml").exists());
    assert!(ran.json_lines().iter().all(|item| item["score"].is_null() && item["decision"] == "escalate"));
    folder.run("cutline learn q.csv --save q.csv").fails(2, "q.csv");
}

#[test]
fn a_model_file_takes_guards_and_its_faults_are_shown_at_their_line() {
    let folder = with_model();
    let text = folder.read("m.toml");
    folder.write("q.csv", "rule,size,host\nRule 3,5,web\nRule 3,5,dc\n");
    folder.write("guarded.toml", format!("{text}\n[[guard]]\nname = \"dc\"\nwhen = \"host == dc\"\nsubtract = -20\n"));
    let items = folder.run("cutline score q.csv --model guarded.toml --json").json_lines();
    items.iter().for_each(assert_adds_up);
    assert!((items[1]["score"].as_f64().unwrap() - items[0]["score"].as_f64().unwrap() - 20.0).abs() < 1e-9);
    for (old, new, named) in [
        ("edges = [[", "edges = [[1e9, ", "ascend"),
        ("\"under ", "\"below ", "named after its edges"),
        ("[\"rule\"]", "[]", "one field"),
    ] {
        folder.write("bad.toml", text.replacen(old, new, 1));
        folder.run("cutline score q.csv --model bad.toml").fails(2, named);
    }
}

#[test]
fn on_messages_the_signals_of_the_message_model_are_inputs_too() {
    let troubles = ["is broken", "is down", "crashes", "fails", "does not work", "times out"];
    let mut random = Rng::with_seed(1);
    let mut post = |troubles: &[&str], is_real: bool| {
        let state = if is_real { troubles[random.usize(..troubles.len())] } else { "is green" };
        json!({"subject": "Hello", "body": format!("Our page number {} {state} today.", random.u16(..)), "truth": is_real})
    };
    let past: Vec<Value> = (0..120).map(|row| post(&troubles[..5], row % 3 == 0)).collect();
    let folder = Folder::with("past.jsonl", lines(&past));
    folder.write("new.jsonl", lines(&[post(&troubles[5..], true)]));
    folder.run("cutline learn past.jsonl --save m.toml").ok();
    let item = folder.run("cutline score new.jsonl --model m.toml --json").json();
    assert_adds_up(&item);
    let steps = item["breakdown"].as_array().unwrap().iter();
    let signals = steps.filter(|step| step["name"].as_str().unwrap().starts_with("message@3 "));
    assert!(signals.map(|step| step["points"].as_f64().unwrap()).sum::<f64>() > 3.0, "{item}");
}

#[test]
fn the_signals_do_not_bring_back_a_field_that_is_left_out() {
    let post = |row: usize| {
        let priority = if row.is_multiple_of(3) { "high" } else { "low" };
        json!({"body": format!("Our page number {row} is green today."), "priority": priority, "truth": priority == "high"})
    };
    let folder = Folder::with("q.jsonl", lines(&(0..120).map(post).collect::<Vec<_>>()));
    let terms = folder.run("cutline learn q.jsonl --ignore priority --json").json()["terms"].to_string();
    assert!(terms.contains("body") && !terms.contains("message@"), "{terms}");
}

#[test]
fn a_field_that_names_the_incident_is_pointed_out_and_does_not_hold_up_every_new_item() {
    let mut random = Rng::with_seed(1);
    let incident = |incident: usize| {
        let rule = random.u8(..4);
        let real = random.f64() < if rule == 0 { 0.6 } else { 0.25 };
        let alert = |alert: usize| {
            let time = 1_772_000_000 + incident * 1000 + alert * 60_000 * usize::from(incident.is_multiple_of(2));
            json!({"time": time, "case_id": format!("c{incident}"), "rule": format!("r{rule}"), "truth": real})
        };
        (0..3).map(alert).collect::<Vec<_>>()
    };
    let folder = Folder::with("q.jsonl", lines(&(0..800).flat_map(incident).collect::<Vec<_>>()));
    let ran = folder.run("cutline learn q.jsonl --use case_id,rule --json");
    assert!(ran.err.contains("--map group=case_id"), "{}", ran.err);
    let model = ran.json();
    let required = model["terms"].as_array().unwrap().iter().find(|term| term["required"] == true);
    assert_eq!(required.unwrap()["fields"], json!(["rule"]));
    assert!(!folder.run("cutline learn q.jsonl --map group=case_id").ok().err.contains("--map group"));
}

#[test]
fn a_field_that_grades_the_verdict_is_left_out() {
    let graded = |real: bool, random: &mut Rng| {
        let is_right = random.u8(..10) < 7;
        json!({"llm_classification": if real == is_right { "bad" } else { "fine" }, "agreed": is_right})
    };
    let folder = Folder::with("q.jsonl", lines(&alerts(1, 600, 1, graded)));
    let model = folder.run("cutline learn q.jsonl --json").json();
    assert_eq!(model["left_out"][0]["field"], "agreed");
    assert_says(&model["left_out"][0]["why"], "whether the verdict was right");
    assert_says(&model["terms"], "llm_classification");
}

#[test]
fn the_audit_trail_gives_a_learned_policy_once() {
    let folder = with_model();
    folder.run("cutline apply past.jsonl --model m.toml --store s").ok();
    let closures = folder.run("cutline audit --store s --json").json_lines();
    assert_says(&closures[0]["policy"]["text"], "[[learned.term]]");
    assert!(closures.len() > 100 && closures[1..].iter().all(|closure| closure["policy"]["text"].is_null()));
}

#[test]
fn on_mail_a_priority_header_is_an_input_and_no_floor() {
    let folder = Folder::new();
    folder.run("cutline demo messages --rows 400 --write m.jsonl").ok();
    let report = folder.run("cutline eval m.jsonl --model learned --max-miss 20% --json").json();
    assert!(report["confusion"]["tn"].as_u64() > report["confusion"]["fp"].as_u64(), "{report}");
}

/// Forty fields that say nothing. `left` and `right` say nothing alone either, but agree on most real items.
fn wide(is_real: bool, random: &mut Rng) -> Value {
    let noise = (0..40).map(|field| (format!("noise{field}"), json!(format!("v{}", random.u8(..5 + field * 3)))));
    let mut fields: serde_json::Map<String, Value> = noise.collect();
    let left = random.bool();
    let agrees = random.f64() < if is_real { 0.9 } else { 0.4 };
    fields.insert("left".into(), json!(if left { "up" } else { "down" }));
    fields.insert("right".into(), json!(if left == agrees { "up" } else { "down" }));
    fields.into()
}

#[test]
fn a_wide_table_keeps_few_idle_fields_and_a_pair_of_fields_that_are_idle_alone() {
    let folder = Folder::with("past.jsonl", lines(&alerts(1, 5000, 1, wide)));
    folder.run("cutline learn past.jsonl --save m.toml").ok();
    let item = &folder.run("cutline score past.jsonl --model m.toml --id a1-0 --json").json();
    let names = each(item["breakdown"].as_array().unwrap(), "name");
    let names: Vec<&str> = names.as_array().unwrap().iter().map(|name| name.as_str().unwrap()).collect();
    assert!(names.iter().filter(|name| name.starts_with("noise")).count() <= 3, "{names:?}");
    assert!(names.contains(&"rule") && names.contains(&"size"), "{names:?}");
    assert!(names.contains(&"left & right") || names.contains(&"right & left"), "{names:?}");
}
