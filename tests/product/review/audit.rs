//! Searching closures, and checking a live policy by its sample.

use serde_json::json;

use super::{column, many};
use crate::support::Folder;

fn applied() -> Folder {
    let rows = "id,time,title,rule,host,change,verdict,confidence\n\
                a,2026-02-01T10:00:00Z,=cmd(),Scan,web-3,-5,close,0.95\n\
                b,2026-02-02T23:30:00Z,\u{1B}[2JBackup,Copy,db-1,-x,close,0.99\n";
    let folder = Folder::with("q.csv", rows);
    folder.run("cutline apply q.csv --now 2026-03-01T09:00:00Z").ok();
    folder
}

#[test]
fn closures_are_found_by_id_rule_field_date_and_words() {
    let folder = applied();
    let searches = [
        ("--id b", "b"),
        ("--rule scan", "a"),
        ("--rule cleared", "a b"),
        ("--where 'host == db-1'", "b"),
        ("--where host=web-3", "a"),
        ("--where 'confidence > 0.96'", "b"),
        ("--date 2026-02-02", "b"),
        ("--date 2026-02-03 --tz Asia/Tokyo", "b"),
        ("--until 2026-02-01", "a"),
        ("--since 2026-03-01", "a b"),
        ("--search BACKUP", "b"),
    ];
    for (search, ids) in searches {
        assert_eq!(column(&folder.run(&format!("cutline audit q.csv --json {search}")).json_lines(), "/id"), ids);
    }
    assert_eq!(folder.run("cutline audit q.csv --since 2026-03-02").code, 1);
    folder.run("cutline audit q.csv --since soon").fails(2, "'soon' is not a date");
    folder.run("cutline audit --store other").fails(2, "no store at other");
    assert!(!folder.path("other").exists());
}

#[test]
fn an_items_text_acts_on_neither_a_spreadsheet_nor_a_terminal() {
    let folder = applied();
    let table = folder.run("cutline audit q.csv --csv").ok().out;
    assert!([",'=cmd(),", ",-5,", ",'-x,"].iter().all(|cell| table.contains(cell)), "{table}");
    let text = folder.run("cutline audit q.csv && cutline audit q.csv --id b").ok().out;
    assert!(text.contains("0.99, is over the bar") && !text.contains('\u{1B}'), "{text}");
}

#[test]
fn a_reopening_is_recorded_with_who_and_why_unless_an_id_is_mistyped() {
    let folder = applied();
    folder.run("cutline audit q.csv --reopen b --reopen z").fails(2, "no closure has the id 'z'");
    folder.run("CUTLINE_USER=night-shift cutline audit q.csv --reopen a --note 'seen again'").ok();
    let review = folder.run("cutline audit q.csv --reviews --json").json();
    assert_eq!(json!([review["id"], review["who"], review["note"]]), json!(["a", "night-shift", "seen again"]));
    assert_eq!(folder.run("cutline audit q.csv --reopened --json").json()["id"], "a");
}

fn check_sample(folder: &Folder) -> usize {
    let waiting = folder.run("cutline audit --store s --unchecked --json").json_lines();
    folder
        .run(&format!("cutline audit --store s --benign {}", column(&waiting, "/id").replace(' ', " --benign ")))
        .ok();
    waiting.len()
}

#[test]
fn a_live_policy_passes_only_on_its_checked_sample() {
    let folder = many(1500);
    folder.run("cutline apply q.csv --store s --sample 20%").ok();
    folder.run("cutline eval q.csv --store s --check").fails(1, "has not begun");
    let checked = check_sample(&folder);
    let sample = &folder.run("cutline eval q.csv --store s --check --json").json()["audit"]["sample"];
    let figures = ["sampled", "checked", "next_stop", "real_escalated"].map(|key| &sample[key]);
    assert_eq!(figures, [checked, checked, 139, 500]);
    assert!((0.03..0.05).contains(&sample["upper_bound"].as_f64().unwrap()));
    assert_eq!(&folder.run("cutline audit --store s --sample --json").json(), sample);
    folder.run("cutline eval q.csv --store s --check --max-miss 1%").fails(1, "cutline plan");
    folder.run("cutline eval q.csv --store s --check --floor off").fails(1, "not certified");
    folder.write("unsampled.csv", folder.read("q.csv").replace("\nm", "\nx"));
    folder.run("cutline eval unsampled.csv --store s --check").fails(1, "unlabelled closures");
    folder.run("cutline apply unsampled.csv --store s --sample 0").ok();
    folder.run("cutline eval q.csv --store s --check").ok();
    folder.run("cutline eval q.csv unsampled.csv --store s --check").fails(1, "cutline plan");
    let page = folder.run("cutline report q.csv --store s -o -").ok().out;
    assert!(page.contains("Certified by its sample") && page.contains(&format!("{checked} of the 1,000")));
}

#[test]
fn a_checked_sample_of_a_few_closures_says_nothing_of_those_that_were_never_applied() {
    let folder = many(1500);
    folder.run("head -n 4 q.csv | grep -v high | cutline apply - --store s --sample 100%").ok();
    assert_eq!(check_sample(&folder), 2);
    folder.run("cutline eval q.csv --store s --check").fails(1, "if the next 139 are benign");
}
