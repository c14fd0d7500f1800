//! A policy run over a pipe, or a file that grows.

use std::io::Write;

use serde_json::{Value, json};

use super::{HEADER, ROWS, Running, closed, column, queue, wait_for};
use crate::support::Folder;

fn item(id: &str, severity: &str) -> String {
    format!("{{\"id\":\"{id}\",\"severity\":\"{severity}\",\"verdict\":\"close\",\"confidence\":0.95}}\n")
}

fn append(folder: &Folder, text: &str) {
    let mut log = std::fs::File::options().append(true).open(folder.path("log")).unwrap();
    log.write_all(text.as_bytes()).unwrap();
}

#[test]
fn a_slow_producer_is_answered_before_it_ends() {
    let folder = Folder::new();
    let mut apply = Running::start(&folder, "cutline apply - --store s --summary run.json");
    let mut input = apply.child.stdin.take().unwrap();
    input.write_all(format!("{HEADER}{ROWS}").as_bytes()).unwrap();
    assert_eq!(column(&[apply.next(), apply.next()], "/id"), "n2 n3");
    wait_for(|| closed(&folder) == "n1");
    input.write_all(b"n4,Late,low,close,1,,\n").unwrap();
    drop(input);
    assert!(apply.child.wait().unwrap().success());
    assert_eq!(closed(&folder), "n1 n4");
    assert_eq!(serde_json::from_str::<Value>(&folder.read("run.json")).unwrap()["items"], 4);
}

#[test]
fn a_pipe_whose_first_items_settle_nothing_is_decided_as_a_whole() {
    let lacks_severity = "{\"id\":\"a\",\"verdict\":\"close\",\"confidence\":0.95}\n";
    let pipes = [
        (lacks_severity, item("b", "high") + &item("c", "low"), "a b"),
        ("id,verdict,confidence\na,close,1\n", "b,close,40\nc,close,95\n".to_owned(), "a b"),
    ];
    for (first, rest, escalated) in pipes {
        let folder = Folder::with("stderr", "");
        let mut apply = Running::start(&folder, "cutline apply - --store s");
        let mut input = apply.child.stdin.take().unwrap();
        input.write_all(first.as_bytes()).unwrap();
        wait_for(|| folder.read("stderr").contains("Waiting for the input to end"));
        input.write_all(rest.as_bytes()).unwrap();
        drop(input);
        assert_eq!(column(&[apply.next(), apply.next()], "/id"), escalated);
        assert!(apply.child.wait().unwrap().success());
        assert_eq!(closed(&folder), "c");
    }
}

#[test]
fn a_pipe_that_lacks_a_field_of_its_policy_closes_nothing() {
    let folder = queue();
    let closure = folder.run("cutline apply q.csv >out && cutline audit q.csv --json").json();
    folder.write("policy.toml", closure["policy"]["text"].as_str().unwrap());
    folder.write("renamed.csv", folder.read("q.csv").replace("severity", "sev"));
    for source in ["- <renamed.csv", "renamed.csv --follow"] {
        folder.run(&format!("cutline apply {source} --policy policy.toml --store s")).fails(2, "--map severity=");
    }
    assert_eq!(closed(&folder), "");
}

#[test]
fn a_file_is_followed_through_half_lines_rotation_and_truncation() {
    let folder = Folder::with("log", item("a", "high"));
    let mut apply = Running::start(&folder, "cutline apply log --follow --store s --summary run.json");
    assert_eq!(apply.next()["id"], "a");
    let halved = item("c", "high");
    append(&folder, &(item("b", "low") + &halved[..20]));
    wait_for(|| closed(&folder) == "b");
    append(&folder, &(halved[20..].to_owned() + "{\"id\":\"torn"));
    assert_eq!(apply.next()["id"], "c");
    std::fs::rename(folder.path("log"), folder.path("log.1")).unwrap();
    folder.write("log", item("d", "high"));
    assert_eq!(column(&[apply.next(), apply.next()], "/rule"), "unreadable floor");
    folder.run("cutline audit --store s --reopen b").ok();
    folder.write("log", item("e", "low") + &item("b", "low"));
    assert_eq!(apply.next()["rule"], "reopened");
    assert_eq!(apply.stop(), Some(0));
    assert_eq!(closed(&folder), "b e");
    assert_eq!(serde_json::from_str::<Value>(&folder.read("run.json")).unwrap()["items"], 7);
}

#[test]
fn a_followed_stream_takes_no_role_cut_or_scale_from_its_first_item() {
    let folder = Folder::with("log", "{\"id\":\"a\",\"verdict\":\"close\"}\n");
    let mut apply = Running::start(&folder, "cutline apply log --follow --store s");
    assert_eq!(apply.next()["rule"], "unreadable");
    append(&folder, &(item("b", "critical") + &item("c", "low").replace("0.95", "95") + &item("d", "low")));
    assert_eq!(column(&[apply.next(), apply.next()], "/rule"), "floor unreadable");
    wait_for(|| closed(&folder) == "d");
    assert_eq!(apply.stop(), Some(0));
}

#[test]
fn a_followed_score_needs_its_bar_and_ignores_no_verdict() {
    let folder = Folder::with("log", "id,score,prediction\na,1,escalate\n");
    folder.run("cutline apply log --follow --store s --cut score --floor off").fails(2, "--bar");
    folder
        .run("cutline apply log --follow --store s --cut score --floor off --bar 5")
        .fails(2, "--map verdict=prediction");
    assert_eq!(closed(&folder), "");
}

#[test]
fn a_pipe_holds_an_item_until_its_number_can_be_read_one_way() {
    for (rest, escalated, closes) in [("b;2,5\n", "a", "b"), ("b;60.5\n", "b", "a")] {
        let folder = Folder::with("stderr", "");
        let mut apply = Running::start(&folder, "cutline apply - --store s --bar 50");
        let mut input = apply.child.stdin.take().unwrap();
        input.write_all(b"id;score\na;1.500\n").unwrap();
        wait_for(|| folder.read("stderr").contains("--decimal point"));
        input.write_all(rest.as_bytes()).unwrap();
        assert_eq!(apply.next()["id"], escalated);
        wait_for(|| closed(&folder) == closes);
    }
}

#[test]
fn a_pipe_that_is_cut_off_or_has_two_severities_closes_nothing() {
    let folder = Folder::with("list", format!("[{}", item("a", "low").replace('\n', ",\n").repeat(9000)));
    folder.run("cat list | cutline apply - --store s").fails(2, "cut off");
    folder.write("twice", "id,severity,verdict,confidence,severity\na,low,close,0.99,low\nb,low,close,0.99,high\n");
    folder.run("cat twice | cutline apply - --store s").fails(2, "--map severity=");
    let mut apply = Running::start(&folder, "cutline apply twice --follow --store s");
    assert_eq!(column(&[apply.next(), apply.next()], "/rule"), "unreadable unreadable");
    assert_eq!((apply.stop(), closed(&folder)), (Some(0), String::new()));
}

#[test]
fn a_quote_that_stays_open_costs_a_followed_file_one_line() {
    let folder = Folder::with("log", format!("{HEADER}a,\"Two\nlines\",high,close,0.99,,\n"));
    let apply = Running::start(&folder, "cutline apply log --follow --store s");
    assert_eq!(apply.next()["title"], "Two\nlines");
    append(&folder, "b,\"Cut off,low,close,0.99,,\nc,Next,high,close,0.99,,\n");
    assert_eq!(column(&[apply.next(), apply.next()], "/rule"), "unreadable floor");
}

#[test]
fn a_followed_update_that_is_older_than_one_before_it_does_not_close() {
    let row = |id: u8, severity: &str, day: u8| format!("{id},t,{severity},close,0.99,2026-03-0{day}\n");
    let folder = Folder::with(
        "log",
        format!("IncidentNumber,Title,Severity,verdict,confidence,LastModifiedTime\n{}", row(1, "High", 2)),
    );
    let apply = Running::start(&folder, "cutline apply log --follow --preset sentinel --store s");
    assert_eq!(apply.next()["rule"], "floor");
    append(&folder, &(row(1, "Low", 1) + &row(2, "Low", 1)));
    wait_for(|| closed(&folder) == "2");
}

#[test]
fn a_copy_of_an_item_that_an_earlier_batch_escalated_stays_open() {
    let folder = Folder::with("log", format!("{HEADER}a,Login,high,close,0.99,,\n"));
    let apply = Running::start(&folder, "cutline apply log --follow --store s");
    assert_eq!(apply.next()["cutline"]["rule"], "floor");
    append(&folder, "a,Login,low,close,0.99,,\nb,Login,low,close,0.99,,\n");
    assert_eq!(apply.next()["cutline"]["rule"], "copy");
    wait_for(|| closed(&folder) == "b");
}

/// Each item's score when it comes in a batch of its own, and when the file is read whole.
fn scores_followed_and_whole(items: &[Value], options: &str) -> [Vec<Value>; 2] {
    let folder = Folder::with("log", format!("{}\n", items[0]));
    let apply = Running::start(&folder, &format!("cutline apply log --follow --store s --bar none {options}"));
    let mut followed = vec![apply.next()["cutline"]["score"].clone()];
    for item in &items[1..] {
        append(&folder, &format!("{item}\n"));
        followed.push(apply.next()["cutline"]["score"].clone());
    }
    let whole = folder.run(&format!("cutline score log --json {options}")).json_lines();
    [followed, whole.iter().map(|item| item["score"].clone()).collect()]
}

#[test]
fn history_and_threads_see_a_followed_file_s_earlier_batches() {
    let alert = |day: usize| {
        let rule = ["a", "b"][day % 2];
        let truth = ["tp", "fp", "fp"][day % 3];
        json!({"id": day, "time": format!("2026-03-{day:02}T09:00:00Z"), "rule": rule, "truth": truth})
    };
    let [followed, whole] =
        scores_followed_and_whole(&Vec::from_iter((1..14).map(alert)), "--model history --keys rule --floor off");
    assert!(followed == whole && whole[12].is_number(), "{followed:?} {whole:?}");

    let message = |time: &str| json!({"id": time, "time": format!("2026-03-{time}:00Z"), "thread": "t", "subject": "Notes", "body": "More notes."});
    let thread = ["01T09:00", "02T09:00", "03T09:00", "03T09:10", "03T09:20"].map(message);
    let [followed, whole] = scores_followed_and_whole(&thread, "--model message --as-of arrival");
    assert!(followed == whole && whole[4].as_f64() > whole[0].as_f64(), "{followed:?} {whole:?}");
}
