//! No acknowledged record is lost to a kill, a full disk, a second writer or an upgrade.

use std::collections::BTreeSet;

use super::{Running, closed, column, many, wait_for};
use crate::support::Folder;

/// More than one transaction holds.
const ITEMS: usize = 45_000;

fn closures(folder: &Folder) -> usize {
    let store = rusqlite::Connection::open(folder.path("s")).unwrap();
    assert_eq!(store.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    let count = "SELECT count(*), count(DISTINCT id), (SELECT coalesce(sum(closures), 0) FROM tallies) FROM closures";
    let (all, distinct, tallied): (i64, i64, i64) = store.query_row(count, [], |row| row.try_into()).unwrap();
    assert_eq!((distinct, tallied), (all, all));
    all as usize
}

#[track_caller]
fn finish(folder: &Folder) {
    let escalated = folder.run("cutline apply q.csv --store s").ok().out;
    assert_eq!((escalated.lines().collect::<BTreeSet<_>>().len(), closures(folder)), (ITEMS / 3, ITEMS / 3 * 2));
}

#[test]
fn a_run_that_is_killed_as_it_writes_is_finished_by_the_next() {
    let folder = many(ITEMS);
    let apply = Running::start(&folder, "cutline apply q.csv --store s >out");
    wait_for(|| folder.path("s-wal").metadata().is_ok_and(|log| log.len() > 1 << 20));
    drop(apply);
    assert!(closures(&folder) < ITEMS / 3 * 2 || folder.read("out").lines().count() == ITEMS / 3);
    finish(&folder);
}

#[test]
fn a_kill_keeps_what_was_committed_before_it() {
    let folder = many(ITEMS);
    let apply = Running::start(&folder, "cutline apply q.csv --store s");
    while apply.next()["id"] != "m33000" {}
    drop(apply);
    assert_eq!(closures(&folder), 21_845);
    finish(&folder);
}

#[test]
fn a_full_disk_is_exit_2_and_keeps_the_earlier_closures() {
    let folder = many(ITEMS);
    folder.run("head -n 4 q.csv | cutline apply - --store s").ok();
    folder.run("trap '' XFSZ; ulimit -f 1000; cutline apply q.csv --store s").fails(2, "free some space");
    assert_eq!(closed(&folder), "m1 m2");
    finish(&folder);
}

#[test]
fn two_runs_at_once_log_each_closure_once() {
    let folder = many(ITEMS);
    let runs = ["one", "two"].map(|name| Running::start(&folder, &format!("cutline apply q.csv --store s >{name}")));
    for mut run in runs {
        assert!(run.child.wait().unwrap().success(), "{}", folder.read("stderr"));
    }
    assert_eq!((closures(&folder), folder.read("one")), (ITEMS / 3 * 2, folder.read("two")));
}

#[test]
fn nothing_closes_once_escalations_cannot_be_delivered() {
    let folder = many(6000);
    let ran = folder.run("{ cutline apply q.csv --store s; echo $? >status; } | head -n 1");
    assert!(ran.err.contains("escalations could not be written"), "{}", ran.err);
    assert_eq!((folder.read("status").trim(), closures(&folder)), ("2", 0));
}

#[test]
fn a_version_1_store_is_still_read_and_added_to() {
    let folder = Folder::new();
    folder.run("cp \"$FIXTURES\"/store/version-1.cutline s && cp \"$FIXTURES\"/store/alerts.csv q.csv").ok();
    assert_eq!(closed(&folder), "S-1 S-2 S-2 alerts.csv:5 S-6");
    let reviews = folder.run("cutline audit --store s --reviews --json").json_lines();
    assert_eq!(column(&reviews, "/review"), "reopen benign real");
    let ran = folder.run("cutline apply q.csv --store s");
    assert!(ran.err.contains("3 closed (3 logged before)"), "{}", ran.err);
    assert_eq!(column(&ran.json_lines(), "/cutline/rule"), "reopened reviewed floor bar");
    assert_eq!(folder.run("cutline eval q.csv --store s --json").cells(), [0, 0, 1, 1]);
}
