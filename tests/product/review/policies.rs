//! A policy holds everything that its decisions rested on.

use crate::support::Folder;

fn rows(prefix: &str, count: usize, rest: &str) -> String {
    (0..count).map(|n| format!("{prefix}{n},{rest}\n")).collect()
}

#[test]
fn a_joined_field_that_decides_is_needed_again_and_labels_are_not() {
    let folder = Folder::with("q.csv", format!("id,score\n{}{}", rows("r", 100, "9"), rows("b", 50, "1")));
    folder.write("labels.csv", format!("id,truth\n{}{}", rows("r", 100, "real"), rows("b", 50, "benign")));
    folder.write("levels.csv", format!("id,severity\n{}{}", rows("r", 100, "low"), rows("b", 50, "low")));
    folder.run("cutline tune q.csv --join labels.csv --save p.toml && cutline apply q.csv --policy p.toml").ok();
    folder.run("cutline tune q.csv --join labels.csv --join levels.csv --save p.toml").ok();
    folder.write("next.csv", "id,score,severity\nb1,1,low\n");
    folder.run("cutline apply next.csv --policy p.toml").fails(2, "'severity' from a joined file");
    folder.run("cutline apply next.csv --policy p.toml --join levels.csv").ok();
    folder.write("renamed.csv", "ref,score,severity\nb1,1,low\n");
    folder.run("cutline apply renamed.csv --policy p.toml --join levels.csv").fails(2, "id");
}

#[test]
fn the_history_comes_with_the_policy_or_is_asked_for() {
    let folder = folder_with_history();
    folder.run("cd site && cutline score ../may.csv --policy ../p.toml --id s0 --json | grep -q '\"close\"'").ok();
    folder.run("mv past.csv old.csv && cutline eval may.csv --policy p.toml").fails(2, "--history");
    assert_eq!(folder.run("cutline eval may.csv --policy p.toml --history old.csv --json").cells(), [70, 0, 30, 0]);
}

fn folder_with_history() -> Folder {
    let header = "id,time,rule,truth\n";
    let folder = Folder::with("past.csv", format!("{header}{}", rows("p", 60, "2026-05-01,scan,benign")));
    folder.write(
        "may.csv",
        format!("{header}{}{}", rows("s", 30, "2026-05-10,scan,benign"), rows("x", 70, "2026-05-10,exploit,real")),
    );
    folder.run("mkdir site && cutline tune may.csv --model history --keys rule --history past.csv --save p.toml").ok();
    folder
}

#[test]
fn a_run_that_closes_far_more_than_the_policy_did_says_so() {
    let folder =
        Folder::with("q.csv", format!("id,score,truth\n{}{}", rows("r", 770, "9,real"), rows("b", 230, "1,benign")));
    folder.write("next.csv", format!("id,score\n{}{}", rows("s", 410, "9"), rows("c", 590, "1")));
    folder.run("cutline tune q.csv --save p.toml").ok();
    assert!(!folder.run("cutline apply q.csv --policy p.toml").ok().err.contains("Drift"));
    for source in ["next.csv --store file", "- --store pipe <next.csv"] {
        let said = folder.run(&format!("cutline apply --policy p.toml {source}")).ok().err;
        assert!(said.contains("closed 59% of 1,000 items, and 23% where it was chosen"), "{said}");
    }
}

#[test]
fn nothing_closes_when_standard_output_is_closed() {
    let folder = super::queue();
    folder.run("cutline apply q.csv --store s >&-").fails(2, "standard output is closed");
    assert!(!folder.path("s").exists());
    folder.run("cutline apply q.csv --store s >/dev/null").ok();
}
