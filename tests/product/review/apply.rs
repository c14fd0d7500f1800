//! A policy run over a file.

use serde_json::{Value, json};

use super::{HEADER, closed, column, many, queue};
use crate::support::Folder;

#[test]
fn a_closure_is_logged_with_its_grounds_and_an_escalation_is_printed_whole() {
    let folder = queue();
    let escalated = folder.run("cutline apply q.csv --summary run.json --now 2026-03-01T09:00:00Z").json_lines();
    assert_eq!([column(&escalated, "/rule"), column(&escalated, "/reason")], ["floor bar", "usual hour cannot tell"]);
    let closure = folder.run("cutline audit q.csv --json").json();
    let grounds = ["id", "reason", "confidence", "rule", "closed_at"].map(|key| closure[key].clone());
    assert_eq!(json!(grounds), json!(["n1", "weekly scan", 0.97, "cleared", "2026-03-01T09:00:00Z"]));
    assert_eq!(closure["item"]["title"], "Port sweep");
    folder.write("kept.toml", closure["policy"]["text"].as_str().unwrap());
    assert_eq!(folder.run("cutline eval q.csv --policy kept.toml --json").cells(), [2, 0, 1, 0]);
    let summary: Value = serde_json::from_str(&folder.read("run.json")).unwrap();
    assert_eq!((&summary["audit"]["closures_logged"], &summary["applied"]["closed"]), (&json!(true), &json!(1)));
}

#[test]
fn every_item_is_closed_escalated_or_excluded() {
    let model = "name = 'm'\nrange = [0, 100]\ngate = 50\n[[check]]\nname = 'consent'\nrequire = 'allowed == true'\n\
                 [[signal]]\nname = 'impact'\nweight = 100\n";
    let folder = Folder::with("m.toml", model);
    let items = [
        r#"{"id":"low","allowed":true,"impact":0.2}"#,
        r#"{"id":"private","allowed":false,"impact":0.2,"text":"a secret"}"#,
        r#"{"id":"torn","allo"#,
        r#"{"id":"high","allowed":true,"impact":0.9,"rule":"R-7"}"#,
    ];
    folder.write("q.jsonl", items.join("\n"));
    let escalated = folder.run("cutline apply q.jsonl --model m.toml --store s").json_lines();
    assert_eq!(
        [column(&escalated, "/cutline/rule"), column(&escalated, "/rule")],
        ["unreadable bar", "unreadable R-7"]
    );
    assert_eq!(escalated[0]["raw"], items[2]);
    assert_eq!(folder.run("cutline audit --store s --json").json()["breakdown"][0]["points"], 20);
    assert_eq!(folder.run("cutline audit --store s --excluded --json").json()["id"], "private");
    assert!(!String::from_utf8_lossy(&std::fs::read(folder.path("s")).unwrap()).contains("a secret"));
}

#[test]
fn every_version_of_an_item_is_logged_once_and_the_sample_counts_items() {
    let folder = queue();
    folder.run("cutline apply q.csv --store s").ok();
    folder.write("later.csv", "owner,id,title,severity,verdict,confidence\nops,n1,Port sweep,low,close,0.99\n");
    folder.run("cutline apply later.csv --store s").ok();
    assert!(folder.run("cutline apply later.csv --store s").ok().err.contains("1 logged before"));
    folder.write("reused.csv", format!("{HEADER}n1,Disk full,low,close,0.99,,\nn1,Disk full,low,close,0.98,,\n"));
    folder.run("cutline apply reused.csv --store s").ok();
    assert_eq!(closed(&folder), "n1 n1 n1 n1");
    assert_eq!(folder.run("cutline audit --store s --sample --json").json()["closures"], 2);
}

#[test]
fn no_copy_of_an_item_closes_when_another_copy_escalates() {
    let rows =
        "a,Sweep,low,close,0.99,,\na,Sweep,critical,close,0.99,,\nb,One,low,close,0.99,,\nb,Two,high,close,0.99,,\n";
    let folder = Folder::with("q.csv", format!("{HEADER}{rows}"));
    let escalated = folder.run("cutline apply q.csv --bar 0.9 --store s").json_lines();
    assert_eq!(column(&escalated, "/rule"), "copy floor floor");
    assert_eq!(closed(&folder), "b");
}

#[test]
fn a_reopened_item_escalates_even_when_its_id_comes_twice() {
    let folder = queue();
    folder.run("cutline apply q.csv --store s && cutline audit --store s --reopen n1").ok();
    folder.write("next.csv", format!("{HEADER}n1,Port sweep,low,close,0.91,,\nn1,Other,low,close,0.99,,\n"));
    for source in ["next.csv", "- <next.csv"] {
        let escalated = folder.run(&format!("cutline apply {source} --store s")).json_lines();
        assert_eq!(column(&escalated, "/rule"), "reopened reopened");
    }
    assert_eq!(closed(&folder), "n1");
}

#[test]
fn an_item_reviewed_as_real_escalates_and_counts_as_real() {
    let folder = queue();
    folder.run("cutline apply q.csv && cutline audit q.csv --real n1").ok();
    assert_eq!(column(&folder.run("cutline apply q.csv").json_lines(), "/rule"), "reviewed floor bar");
    assert_eq!(folder.run("cutline eval q.csv --json").cells(), [2, 0, 0, 1]);
}

#[test]
fn nothing_is_printed_or_closed_when_an_output_is_wrong() {
    let folder = queue();
    let wrong = [
        ("q.csv --store none/s", "no folder none"),
        ("q.csv --store .", "is a folder"),
        ("q.csv --store ./q.csv", "is an input"),
        ("q.csv --store s --summary q.csv", "is an input"),
        ("q.csv --store s --summary s", "belongs to the store"),
        ("q.csv --store s --summary none/run.json", "none/run.json"),
        ("q.csv --store s --sample 5", "5%"),
        ("- <q.csv", "--store"),
        ("q.csv q.csv", "--store"),
    ];
    for (arguments, message) in wrong {
        let ran = folder.run(&format!("cutline apply {arguments}"));
        ran.fails(2, message);
        assert!(ran.out.is_empty() && !folder.path("s").exists(), "{arguments}");
    }
}

#[test]
fn the_sample_is_its_share_and_the_same_in_any_order() {
    let folder = many(6000);
    let mut rows: Vec<String> = folder.read("q.csv").lines().map(|line| format!("{line}\n")).collect();
    rows[1..].reverse();
    folder.write("reversed.csv", rows.concat());
    let [first, second] = ["q.csv", "reversed.csv"].map(|file| {
        let lines =
            folder.run(&format!("cutline apply {file} >out && cutline audit {file} --sampled --json")).json_lines();
        lines.iter().map(|line| line["id"].to_string()).collect::<std::collections::BTreeSet<_>>()
    });
    assert!((150..250).contains(&first.len()), "{}", first.len());
    assert_eq!(first, second);
}
