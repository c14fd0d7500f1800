//! Queues made of several files: folders and joins.

use serde_json::json;

use super::{assert_warns, each, gzip, inspect};
use crate::support::Folder;

#[test]
fn a_folder_is_its_exports_in_order_and_says_what_it_skipped() {
    let folder = Folder::with("days/02.csv", "score,id\n2,b\n");
    folder.write("days/01.jsonl", "{\"id\": \"a\", \"score\": 1}\n");
    folder.write("days/late/03.csv.1.gz", gzip(b"id,score\nc,3\n"));
    for quiet in ["days/.hidden.csv", "days/02.csv.cutline", "days/02.csv.cutline-wal", "days/closures.db"] {
        folder.write(quiet, "SQLite format 3\0");
    }
    folder.write("days/notes.txt", "id,score\nz,9\n");
    assert_eq!(each(&folder, "days", "id"), json!(["a", "b", "c"]));
    assert_warns(&inspect(&folder, "days"), "skipped notes.txt.");
    folder.run("mkdir empty && cutline eval empty").fails(2, "holds no file");
}

#[test]
fn a_field_that_one_file_lacks_is_reported_and_its_items_escalate() {
    let folder = Folder::with("a.csv", "id,severity,score,truth\na,low,1,fp\n");
    folder.write("b.csv", "id,urgency,score,outcome\nb,low,1,tp\n");
    let report = inspect(&folder, "a.csv b.csv");
    assert_warns(&report, "b.csv: no truth in 'truth'");
    assert_warns(&report, "b.csv: no severity in 'severity'");
    assert_eq!(each(&folder, "a.csv b.csv --bar 5", "rule"), json!(["cleared", "unreadable"]));
}

#[test]
fn a_join_reports_what_did_not_match_and_never_picks_between_two_values() {
    let folder = Folder::with("q.csv", "ticket,title\n1,a\n2,b\n3,c\n4,d\n");
    folder.write("scores.csv", "ticket,score\n1.0,10\n2,20\n2,90\n3,30\n3,30\n9,5\n,7\n");
    let joined = "q.csv --map id=ticket --join scores.csv";
    assert_eq!(each(&folder, joined, "score"), json!([10, null, 30, null]));
    let report = inspect(&folder, joined);
    for naming in [
        "no row for 1 of 4 items, such as '4'",
        "matched no item, such as '9'",
        "2 rows repeated",
        "disagree (1)",
        "without a readable id",
    ] {
        assert_warns(&report, naming);
    }
    folder.run("cutline eval q.csv --join scores.csv").fails(2, "--map id=FIELD");
}

#[test]
fn joined_labels_replace_the_queue_s_own_and_can_be_sliced_by() {
    let folder = Folder::new();
    let report =
        folder.run("cutline eval $FIXTURES/files/alerts.parquet --join $FIXTURES/files/labels.csv --by truth --json");
    let report = report.json();
    assert_eq!(report["confusion"], json!({"tp": 2, "fp": 1, "tn": 1, "fn": 2}));
    assert_warns(&report, "replace the queue's own");
}

#[test]
fn a_joined_value_that_is_broken_or_contradicted_is_unreadable() {
    let folder = Folder::with("q.csv", "id,severity,score\na,low,1\nb,medium,1\nc,low,1\n");
    folder.write("same.csv", "id,severity,score\na,LOW,1.0\nb,med,\n");
    assert_eq!(each(&folder, "q.csv --bar 5 --join same.csv", "rule"), json!(["cleared", "cleared", "cleared"]));
    for (joined, third) in [
        ("id,severity\na,low\nb,low\n", "cleared"),
        ("id,score\na,1\nb,0\n", "cleared"),
        ("id,severity,severity\na,low,low\nb,medium,critical\n", "cleared"),
        ("id,severity\na,low\nb,medium\nb,critical,more\n", "unreadable"),
        ("{\"id\":\"a\",\"score\":1}\n{\"id\":\"b\",\"score\":1}\n{\"id\":\"b\",\"sco\n", "unreadable"),
    ] {
        folder.write("other", joined);
        for files in ["other", "same.csv --join other", "other --join same.csv"] {
            let rules = each(&folder, &format!("q.csv --bar 5 --join {files}"), "rule");
            assert_eq!(rules, json!(["cleared", "unreadable", third]), "{joined}");
        }
    }
}

#[test]
fn faulty_labels_change_no_decision_and_hide_no_miss() {
    let folder = Folder::with("q.csv", "id,score,truth\na,1,tp\nb,1,\nc,1,tp\nd,1,fp\n");
    folder.write("labels.csv", "id,truth\na,fp\nb,fp,torn\nc,pending\nd,tp\n");
    let joined = "q.csv --bar 5 --join labels.csv";
    assert_eq!(each(&folder, joined, "truth"), json!(["unlabelled", "unlabelled", "real", "real"]));
    assert_eq!(each(&folder, joined, "decision"), json!(["close", "close", "close", "close"]));
}

#[test]
fn a_long_numeric_id_keeps_its_digits() {
    let ids = ["12345678901234567890124", "12345678901234567890125"];
    let folder =
        Folder::with("q.json", format!("[{{\"id\": {}, \"score\": 9}}, {{\"id\": {}, \"score\": 1}}]", ids[0], ids[1]));
    folder.write("labels.jsonl", format!("{{\"id\": {}.0, \"truth\": \"tp\"}}\n", ids[1]));
    assert_eq!(each(&folder, "q.json", "id"), json!(ids));
    assert_eq!(each(&folder, "q.json --join labels.jsonl", "truth"), json!(["unlabelled", "real"]));
    assert_eq!(folder.run("cutline apply q.json --bar 5").json()["id"], ids[0]);
    assert_eq!(folder.run("cutline audit q.json --json").json()["id"], ids[1]);
}
