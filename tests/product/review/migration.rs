//! A released store opens whole, even after a kill in the middle of its upgrade.

use rusqlite::Connection;

use super::{Running, wait_for};
use crate::support::{Folder, fixture};

/// Opens the store `s` for writing, and adds no record.
const UPGRADE: &str = "cutline audit --store s --labels none.csv";

fn released() -> (Folder, Connection) {
    let folder = Folder::with("s", std::fs::read(fixture("store/version-1.cutline")).unwrap());
    folder.write("none.csv", "id,truth\nnone,real\n");
    let connection = Connection::open(folder.path("s")).unwrap();
    (folder, connection)
}

fn contents(folder: &Folder) -> String {
    folder.run("cutline audit --store s --json && cutline audit --store s --reviews --json").ok().out
}

fn number(connection: &Connection, query: &str) -> i64 {
    connection.query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn a_kill_in_the_middle_leaves_the_old_version_whole() {
    let (folder, connection) = released();
    // The upgrade changes the reviews half way through, and this keeps it there until it has filled the log.
    const STALL: &str = "CREATE TABLE filler (bytes); CREATE TRIGGER stall AFTER UPDATE ON reviews BEGIN
        INSERT INTO filler WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT zeroblob(1000000) FROM n WHERE i < 150; END";
    connection.execute_batch(STALL).unwrap();
    let before = number(&connection, "SELECT count(*) FROM sqlite_schema");
    drop(connection);
    let upgrading = Running::start(&folder, UPGRADE);
    wait_for(|| folder.path("s-wal").metadata().is_ok_and(|log| log.len() > 1_000_000));
    drop(upgrading);
    let connection = Connection::open(folder.path("s")).unwrap();
    assert_eq!(
        [number(&connection, "PRAGMA user_version"), number(&connection, "SELECT count(*) FROM sqlite_schema")],
        [1, before]
    );
    connection.execute_batch("DROP TRIGGER stall").unwrap();
    folder.run(UPGRADE);
    assert_eq!(contents(&folder), contents(&released().0));
    assert!(number(&connection, "PRAGMA user_version") > 1);
}

#[test]
fn an_upgraded_store_keeps_every_record_and_is_laid_out_like_a_new_one() {
    let (folder, old) = released();
    let tables =
        ["policies", "runs", "closures", "escalations", "exclusions", "decisions", "reviews", "bookmarks", "answers"];
    let counts = || tables.map(|table| number(&old, &format!("SELECT count(*) FROM {table}")));
    let before = counts();
    folder.run(&format!("{UPGRADE}; echo id | cutline apply - --store new")).ok();
    assert_eq!(counts(), before);
    let names = |connection: &Connection| -> String {
        connection
            .query_row("SELECT group_concat(name ORDER BY name) FROM sqlite_schema", [], |row| row.get(0))
            .unwrap()
    };
    assert_eq!(names(&old), names(&Connection::open(folder.path("new")).unwrap()));
    assert!(old.execute("DELETE FROM escalations", []).unwrap_err().to_string().contains("append-only"));
}

#[test]
fn a_reopening_under_a_released_spelling_of_an_id_still_holds() {
    let (folder, old) = released();
    let long = serde_json::json!(12345678901234567890124.0).to_string();
    old.execute_batch(&format!(
        "INSERT INTO decisions VALUES (900, 'reopen', NULL, NULL, 'owner', 0);
         INSERT INTO reviews VALUES (900, '7.0', 1, 0, '7.0', NULL), (900, '{long}', 2, 0, '{long}', NULL)"
    ))
    .unwrap();
    folder.write("q.csv", "id,verdict\n7,close\n70,close\n12345678901234567890124,close\n");
    let escalated = folder.run("cutline apply q.csv --store s").json_lines();
    assert_eq!(super::column(&escalated, "/id"), "7 12345678901234567890124");
}

#[test]
fn reading_a_released_store_leaves_it_as_it_was() {
    for (name, mode) in [("version-1", "644"), ("version-1", "444"), ("version-3", "644"), ("version-3", "444")] {
        let before = std::fs::read(fixture(&format!("store/{name}.cutline"))).unwrap();
        let folder = Folder::with("s", &before);
        folder.run(&format!("chmod {mode} s && cutline eval \"$FIXTURES\"/store/alerts.csv --store s")).ok();
        assert!(contents(&folder).contains("S-1"), "{name}");
        assert!(std::fs::read(folder.path("s")).unwrap() == before, "{name} has changed");
        assert_eq!(folder.run("ls").out, "s\n");
    }
}
