//! A sheet of labels comes back whatever a spreadsheet has done to it, or the cause is named.

use super::column;
use crate::support::{Folder, Ran};

const QUEUE: &str = "\
id,time,title,verdict,confidence
-Xk3,2026-03-01T09:15:42Z,@ops disk is full,close,0.99
0042,2026-03-02T10:26:17Z,Café network,close,0.99
12345678901234567,2026-03-03T11:00:05Z,Odd login,close,0.99
12345678901234568,2026-03-03T11:00:06Z,Odd login,close,0.99
,2026-03-04T12:00:09Z,No id,close,0.99
";

fn applied() -> Folder {
    let folder = Folder::with("q.csv", QUEUE);
    folder.run("cutline apply q.csv --sample 100%").ok();
    folder
}

fn truths(folder: &Folder, flags: &str) -> String {
    column(&folder.run(&format!("cutline score q.csv --json {flags}")).json_lines(), "/truth")
}

fn take(folder: &Folder, sheet: impl AsRef<[u8]>, flags: &str) -> Ran {
    folder.write("labels.csv", sheet);
    folder.run(&format!("cutline audit q.csv --labels labels.csv {flags}"))
}

/// A sheet with these labels, and with one useless value in every id, time and title.
fn ruined(sheet: &str, labels: &[&str]) -> Vec<u8> {
    let mut rows = csv::Reader::from_reader(sheet.as_bytes());
    let header = rows.headers().unwrap().clone();
    let mut saved = csv::WriterBuilder::new().delimiter(b';').from_writer(Vec::new());
    saved.write_record(header.iter().chain(["truth"])).unwrap();
    for (row, label) in rows.records().map(Result::unwrap).zip(labels.iter().cycle()) {
        let cells = header.iter().zip(&row).map(|(name, cell)| match name {
            "id" => "1,23457E+16",
            "time" => "3/1/26 9:15",
            "title" => "#NAME?",
            _ => cell,
        });
        saved.write_record(cells.chain([*label])).unwrap();
    }
    saved.into_inner().unwrap()
}

#[test]
fn the_key_brings_back_every_label_by_audit_and_by_join() {
    let folder = applied();
    let sheet = ruined(&folder.run("cutline audit q.csv --unchecked --csv").ok().out, &["real", "benign"]);
    folder.write("joined.csv", &sheet);
    assert_eq!(truths(&folder, "--join joined.csv"), "real benign real benign real");
    assert_eq!(take(&folder, sheet, "").ok().err, "Reviewed 3 as real and 2 as benign; 0 were so already.\n");
    assert_eq!(truths(&folder, ""), "real benign real benign real");
    assert_eq!(folder.run("cutline audit q.csv --unchecked").code, 1);
}

#[test]
fn a_plan_of_a_queue_without_ids_comes_back() {
    let rows =
        (0..300).map(|row| format!("Disk {row},{}\n", if row % 3 == 0 { "close,0.99," } else { "escalate,0.9,real" }));
    let folder = Folder::with("q.csv", "title,verdict,confidence,truth\n".to_owned() + &rows.collect::<String>());
    let sheet = folder.run("cutline plan q.csv --bar 0.9 --csv").ok().out;
    folder.run("cutline eval q.csv --bar 0.9 --check").fails(1, "check failed");
    take(&folder, ruined(&sheet, &["benign"]), "").ok();
    folder.run("cutline eval q.csv --bar 0.9 --check").ok();
}

#[test]
fn a_key_that_the_store_lacks_is_looked_for_in_the_queue() {
    let folder = applied();
    let sheet = ruined(&folder.run("cutline audit q.csv --csv").ok().out, &["real"]);
    folder.run("rm q.csv.cutline && echo id | cutline apply - --store other").ok();
    take(&folder, sheet, "").ok();
    assert_eq!(truths(&folder, ""), "real real real real real");
    folder.run("cutline audit --store other --labels labels.csv").fails(1, "5 labels had a key that no closure");
}

#[test]
fn a_sheet_without_the_key_matches_where_that_is_safe() {
    let sheets = [
        ("id,title,truth\n'-Xk3,'@ops disk is full,benign\n", "benign unlabelled"),
        ("id,time,truth\n-Xk3,2026-03-01 09:15,benign\n42,2026-03-02 10:26,benign\n", "benign benign"),
        ("id,time,truth\n0042,2026-03-02,benign\n", "unlabelled benign"),
        ("id,truth\n42,real\n", "unlabelled real"),
        ("id,title,truth\nq.csv:6,No id,real\n", "unlabelled unlabelled unlabelled unlabelled real"),
    ];
    for (sheet, expected) in sheets {
        let folder = applied();
        take(&folder, sheet, "").ok();
        assert!(truths(&folder, "").starts_with(expected), "{sheet}");
    }
}

#[test]
fn a_sheet_without_the_key_names_the_cause_otherwise() {
    let folder = applied();
    let sheets = [
        ("id,truth\n42,benign\n", "leading zeros"),
        (
            "id,truth\n1.23457E+16,real\n12345678901234500,real\n",
            "2 labels, such as '1.23457E+16', had an id that a spreadsheet has rounded",
        ),
        ("id,time,truth\n0042,2026-03-02 11:26:17,benign\n", "another time"),
        ("id,time,truth\n0042,2026-03-02 10:26:00,benign\nx,2026-03-02 10:26:01,benign\n", "another time"),
        ("id,title,truth\n0042,Guest network,benign\n", "another title"),
        ("id,truth\n0042,\n", "No row of labels.csv is labelled"),
        ("title,truth\nNo id,benign\n", "no id and no key"),
    ];
    for (sheet, cause) in sheets {
        take(&folder, sheet, "").fails(1, cause);
    }
    assert_eq!(folder.run("cutline audit q.csv --reviews --json").ok().out, "");
}

#[test]
fn audit_takes_every_flag_that_its_messages_advise() {
    let sheets: [(&[u8], &str, &str); 6] = [
        (b"id,title,truth\n0042,Caf\xE9 network,real\n", "--encoding", "--encoding windows-1252"),
        (b"id,truth\n0042,WAHR\n-Xk3,FALSCH\nx,OFFEN\n", "--neither", "--real WAHR,ja --benign FALSCH --neither OFFEN"),
        (b"id,truth\n0042,-1\n", "--real -1", "--real -1 --benign 1"),
        (b"id,time,truth\n0042,02/03/2026 10:26:17,real\n", "--date-order", "--date-order dmy"),
        (b"id,time,truth\n0042,2026-03-02 11:26:17,real\n", "--tz", "--tz Europe/Berlin"),
        (b"id,outcome\n0042,real\n", "--map truth=", "--map truth=outcome"),
    ];
    for (sheet, advice, flags) in sheets {
        let folder = applied();
        let refused = take(&folder, sheet, "");
        assert!(refused.code != 0 && refused.err.contains(advice), "{advice}: {}", refused.err);
        take(&folder, sheet, flags).ok();
        assert_eq!(truths(&folder, "").split(' ').nth(1), Some("real"), "{flags}");
    }
}

#[test]
fn an_id_may_start_with_a_hyphen() {
    let folder = applied();
    folder.run("cutline audit q.csv --id -Xk3 && cutline audit q.csv --real -Xk3 --reopen -Xk3").ok();
    assert!(truths(&folder, "").starts_with("real unlabelled"));
}

#[test]
fn the_sheet_of_the_sample_is_blind() {
    let folder = Folder::with("q.csv", "id,host,call,sure,reason\na,web-3,close,0.97,looks routine\n");
    folder.run("cutline apply q.csv --map verdict=call --map confidence=sure --sample 100%").ok();
    let sheet = folder.run("cutline audit q.csv --unchecked --csv").ok().out;
    assert_eq!(sheet.lines().next(), Some("id,title,closed_at,time,item.host,cutline.key"));
    let table = folder.run("cutline audit q.csv --unchecked").ok().out;
    assert!(table.contains("to check") && !table.contains("0.97") && !table.contains("routine"), "{table}");
}
