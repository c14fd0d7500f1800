//! A policy that is saved without `--store` has one store for all its queues.

use super::column;
use crate::support::Folder;

const HEADER: &str = "id,verdict,confidence,truth\n";
const TUNE: &str = "cutline tune past.csv --save p.toml";

/// A labelled export, and two daily files in which the triager closes both items.
fn folder() -> Folder {
    let past: String = (0..100).map(|n| format!("r{n},escalate,0.9,real\nb{n},close,0.95,benign\n")).collect();
    let folder = Folder::with("past.csv", format!("{HEADER}{past}"));
    for (name, id) in [("in/feb.csv", 'f'), ("in/mar.csv", 'm')] {
        folder.write(name, format!("{HEADER}{id}1,close,0.99,\n{id}2,close,0.99,\n"));
    }
    folder
}

fn ids(folder: &Folder, command: &str) -> String {
    column(&folder.run(command).json_lines(), "/id")
}

#[test]
fn evidence_adds_up_and_a_stop_holds_the_next_file() {
    let folder = folder();
    folder.run(TUNE).ok();
    assert_eq!(folder.run("cutline eval in/feb.csv --policy p.toml").ok().err.matches("no store").count(), 0);
    folder.run("cutline apply in/feb.csv --policy p.toml && cutline apply - --policy p.toml <in/mar.csv").ok();
    for named in ["in/feb.csv", "--store in/feb.csv.cutline", "--policy p.toml", "past.csv"] {
        assert_eq!(ids(&folder, &format!("cutline audit {named} --json")), "f1 f2 m1 m2", "{named}");
        assert_eq!(folder.run(&format!("cutline status {named} --json")).json()["closed"], 4);
    }
    folder.run("cutline stop in/feb.csv").ok();
    folder.run("cutline apply in/mar.csv --policy p.toml").fails(1, "0 closed");
    folder.run("mkdir moved && mv in p.toml past.csv.cutline moved && cutline status moved/in/feb.csv").fails(1, "");
}

#[test]
fn a_named_store_links_nothing_and_a_queue_elsewhere_gives_no_store() {
    let folder = folder();
    folder.run(&format!("{TUNE} --store s && {TUNE} && cutline apply in/feb.csv --policy p.toml")).ok();
    folder.run("mkdir etc && cutline tune past.csv --save etc/p.toml").ok();
    assert!(folder.read("etc/p.toml").contains("store = \"p.toml.cutline\""));
    folder.run("cutline apply in/mar.csv --policy etc/p.toml --store t").ok();
    assert_eq!(folder.run("ls in").out, "feb.csv\nmar.csv\n");
}

#[test]
fn what_a_file_had_in_its_own_store_still_keeps_its_items_open() {
    const APPLY: &str = "cutline apply in/feb.csv --policy p.toml";
    let folder = folder();
    folder.run(&format!("{TUNE} && cutline apply in/mar.csv --policy p.toml")).ok();
    folder
        .run("cutline apply in/feb.csv --bar 0.9 && cutline audit in/feb.csv --real f1 && cutline stop in/feb.csv")
        .ok();
    assert_eq!(folder.run("cutline eval in/feb.csv --policy p.toml --json").cells(), [0, 0, 0, 1]);

    folder.run(APPLY).fails(1, "0 closed");
    folder.run("cutline resume --policy p.toml --note mended").ok();
    assert_eq!(ids(&folder, APPLY), "f1");
    assert_eq!(ids(&folder, "cutline audit in/feb.csv --reviews --json"), "f1");
    assert_eq!(ids(&folder, "cutline audit in/feb.csv --json"), "m1 m2 f2");

    // The old store can still be read and reviewed by its name.
    folder.run("cutline audit --store in/feb.csv.cutline --reopen f2").ok();
    assert_eq!(ids(&folder, APPLY), "f1 f2");
}

#[test]
fn an_old_benign_review_does_not_overrule_a_later_real_one() {
    let folder = folder();
    folder.run("cutline apply in/feb.csv --bar 0.9 && cutline audit in/feb.csv --benign f1").ok();
    folder.run(&format!("{TUNE} && cutline apply - --policy p.toml <in/feb.csv")).ok();
    folder.run("cutline audit --policy p.toml --real f1").ok();
    assert_eq!(ids(&folder, "cutline apply in/feb.csv --policy p.toml"), "f1");
}

#[test]
fn a_store_that_was_live_goes_on_as_the_new_policys() {
    let folder = folder();
    folder.run(&format!("cutline apply in/feb.csv --bar 0.9 && {TUNE}")).ok();
    folder.run("cutline apply in/feb.csv --policy p.toml && cutline apply in/mar.csv --policy p.toml").ok();
    assert_eq!(ids(&folder, "cutline audit --store in/feb.csv.cutline --json"), "f1 f2 m1 m2");
    assert_eq!(ids(&folder, "cutline audit --policy p.toml --json"), "f1 f2 m1 m2");
}

#[test]
fn a_link_that_cannot_be_written_fails_no_run() {
    let folder = folder();
    folder.run(&format!("{TUNE} && cutline apply in/mar.csv --policy p.toml")).ok();
    // A folder in the link's place stops even root, who may write in a read-only folder.
    folder.run("cutline apply in/feb.csv --bar 0.9 && cutline audit in/feb.csv --reopen f1").ok();
    folder.run("mkdir in/feb.csv.cutline.link").ok();
    assert_eq!(ids(&folder, "cutline apply in/feb.csv --policy p.toml"), "f1");
    assert_eq!(ids(&folder, "cutline audit --policy p.toml --json"), "m1 m2 f2");
}
