//! From a live policy to the next: learning from live labels, one plan, and a comparison. The alerts are synthetic.

use std::collections::HashSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::support::Folder;

const ALERTS: u64 = 6000;
const TUNE: &str = "cutline tune live.csv --model learned --store s --json";

/// A number from 0 to 99 that looks random.
fn chance(number: u64, salt: u64) -> u64 {
    let mixed = (number + salt * 1_000_003).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 33) % 100
}

/// Half of the alerts are noise that is hardly ever real. The old policy also closes `token`, which is often real.
fn kind_of(number: u64) -> &'static str {
    ["noise", "noise", "noise", "noise", "noise", "token", "login", "login", "login", "login"]
        [chance(number, 1) as usize / 10]
}

fn is_real(number: u64) -> bool {
    match kind_of(number) {
        "noise" => chance(number, 2) == 0 && chance(number, 3) < 30,
        _ => chance(number, 2) < 50,
    }
}

fn export(is_labelled: impl Fn(u64) -> bool) -> String {
    let mut text = "id,time,kind,truth\n".to_owned();
    for number in 0..ALERTS {
        let truth = if is_real(number) { "real" } else { "benign" };
        let truth = if is_labelled(number) { truth } else { "" };
        writeln!(text, "a{number},2026-03-{:02},{},{truth}", 1 + number * 30 / ALERTS, kind_of(number)).unwrap();
    }
    text
}

fn numbers(lines: &[Value]) -> HashSet<u64> {
    lines.iter().map(|line| line["id"].as_str().unwrap()[1..].parse().unwrap()).collect()
}

/// A folder in which `old.toml` has been live, and `live.csv` has labels on its escalations and its sample.
fn after_go_live() -> (Folder, HashSet<u64>) {
    let folder = Folder::with("unlabelled.csv", export(|_| false));
    folder.write("old.toml", "version = 2\n[[exception]]\nwhen = 'kind in [noise, token]'\nthen = 'close'\n");
    folder.run("cutline apply unlabelled.csv --policy old.toml --store s --sample 10%").ok();
    let mut labelled = numbers(&folder.run("cutline audit --store s --sampled --json").json_lines());
    labelled.extend((0..ALERTS).filter(|&number| kind_of(number) == "login"));
    folder.write("live.csv", export(|number| labelled.contains(&number)));
    (folder, labelled)
}

#[test]
fn a_sampled_closure_weighs_as_many_as_it_stands_for_until_those_have_labels() {
    let (folder, _) = after_go_live();
    let learn = "cutline learn live.csv --save m.toml";
    assert!(folder.run(&format!("{learn} --store s")).ok().err.contains("weighs about 10 in the fit"));
    let weighed = folder.read("m.toml");
    assert!(!folder.run(learn).ok().err.contains("weighs"));
    assert_ne!(folder.read("m.toml"), weighed);
    folder.write("live.csv", export(|_| true));
    assert!(!folder.run(&format!("{learn} --store s")).ok().err.contains("weighs"));
}

#[test]
fn one_plan_certifies_a_next_policy_that_does_not_answer_for_the_old_ones_misses() {
    let (folder, mut labelled) = after_go_live();
    let first = folder.run(&format!("{TUNE} --save new.toml"));
    assert!(first.err.contains("cutline plan live.csv --policy new.toml"), "{}", first.err);
    let plan = "cutline plan live.csv --policy new.toml";
    let drawn = numbers(&folder.run(plan).json_lines());
    assert!(folder.run(plan).ok().err.contains("left to label"));
    assert!(drawn.is_disjoint(&labelled) && drawn.len() < 1000, "{}", drawn.len());

    labelled.extend(drawn);
    folder.write("live.csv", export(|number| labelled.contains(&number)));
    let second = folder.run("cutline tune live.csv --policy new.toml --save new.toml --json").json();
    assert_eq!(second["certificate"]["certified"], true);
    assert!(folder.run(plan).ok().err.contains("No plan is needed"));

    folder.write("full.csv", export(|_| true));
    let compared = folder.run("cutline compare full.csv --policy old.toml --against new.toml --json").json();
    let tokens: Vec<u64> = (0..ALERTS).filter(|&number| kind_of(number) == "token").collect();
    assert_eq!(numbers(compared["changed"].as_array().unwrap()), tokens.iter().copied().collect());
    let real = tokens.iter().filter(|&&number| is_real(number)).count();
    let only_old = json!({"real": real, "benign": tokens.len() - real, "unlabelled": 0});
    assert_eq!(compared["policies"][0]["only_closed"], only_old);
}

#[test]
fn two_policies_are_compared_item_by_item_from_a_file_or_a_pipe() {
    let queue = "id,severity,verdict,confidence,truth\n\
        a,low,close,0.99,benign\nb,low,close,0.85,real\nb,high,close,0.99,benign\nd,low,escalate,0.9,\n";
    let folder = Folder::with("q.csv", queue);
    folder.write("a.toml", "version = 2\nbar = 0.8\n");
    folder.write("b.toml", "version = 2\nbar = 0.9\nfloor = 'off'\n");
    for queue in ["q.csv", "- < q.csv"] {
        let report = folder.run(&format!("cutline compare --policy a.toml --against b.toml --json {queue}")).json();
        assert_eq!(report["policies"][0]["confusion"], json!({"tp": 0, "fp": 1, "tn": 1, "fn": 1}));
        assert_eq!(report["policies"][1]["confusion"], json!({"tp": 1, "fp": 0, "tn": 2, "fn": 0}));
        let changed = report["changed"].as_array().unwrap().iter();
        let rules: Vec<Value> = changed.map(|item| json!([item["policy"]["rule"], item["against"]["rule"]])).collect();
        assert_eq!(rules, [json!(["cleared", "bar"]), json!(["floor", "cleared"])]);
    }
    let text = folder.run("cutline compare q.csv --policy a.toml --against b.toml").ok().out;
    assert!(text.contains("Only a.toml closes 1 item: 1 real. Only b.toml closes 1 item: 1 benign."), "{text}");
    folder.run("cutline compare q.csv --against b.toml").fails(2, "--policy");
    folder.run("cutline compare q.csv").fails(2, "--against");
}
