//! A person's dismissal, from `audit --dismiss` to the console and back.

use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::Value;

use super::stand_ins::{Fault, Kind};
use super::{ALL, Bench, HTTP, PUSH};

const AUDIT: &str = "CUTLINE_USER=marisol cutline audit q --store s";

/// The id that cutline prints for an alert of a fresh pull, which is left in `q`.
fn id_of(bench: &Bench, number: u64) -> String {
    let scored = bench.run(&format!("cutline pull c.toml -o q && cutline score q {} --json", bench.scoring()));
    let line = scored.json_lines().into_iter().find(|line| line["score"] == number).unwrap();
    line["id"].as_str().unwrap().to_owned()
}

/// A console whose alert 5 has been dismissed in the store, and that alert's id.
fn dismissed(kind: Kind, flags: &str) -> (Bench, String) {
    let bench = Bench::new(kind);
    let id = id_of(&bench, 5);
    bench.run(&format!("{AUDIT} --dismiss '{id}' {flags}")).ok();
    (bench, id)
}

/// How many items a fresh pull labels benign, with no store to tell.
fn benign_in_a_pull(bench: &Bench) -> u64 {
    let [_, noise, cleared, _] = bench.run("cutline pull c.toml | cutline eval - --json").cells();
    noise + cleared
}

fn reviews(bench: &Bench) -> Vec<Value> {
    bench.run("cutline audit --store s --reviews --json").json_lines()
}

#[test]
fn a_dismissal_is_written_once_as_the_persons_own_returns_as_a_label_and_can_be_undone() {
    for kind in ALL {
        let (bench, id) = dismissed(kind, "--note 'it was closed by cutline before'");
        assert!(bench.run("cutline push c.toml --store s").ok().out.starts_with("would dismiss"));
        assert_eq!(bench.changes(), "");
        assert!(bench.run(PUSH).ok().err.contains("dismissed 1"));
        assert_eq!(bench.run(PUSH).ok().out, "");
        let comments: &[&str] = match kind {
            Kind::Imap => &["DismissedInCutline-false-positive"],
            Kind::Exchange => &[],
            _ => &["Dismissed in cutline by marisol as a false positive: it was closed-by-cutline before"],
        };
        assert_eq!(bench.console.state().alert(5).comments, comments);
        assert_eq!(benign_in_a_pull(&bench), 1);

        bench.run(&format!("{AUDIT} --undo '{id}' && {PUSH} && {PUSH}")).ok();
        assert_eq!(bench.changes(), "close 5, reopen 5");
        assert_eq!(bench.states(""), ["open"; 7]);
        assert_eq!(benign_in_a_pull(&bench), 0);
        bench.run(&format!("{AUDIT} --undo '{id}'")).fails(2, "no dismissal of");
        let log = bench.run("cutline push c.toml --store s --log --json").json_lines();
        assert_eq!(log.iter().filter(|line| line["outcome"] == "written" && line["dismissal"] == true).count(), 2);
    }
}

#[test]
fn each_reason_is_written_in_the_consoles_own_words_and_is_a_benign_label() {
    for (kind, words) in [
        (Kind::Github, ["false positive", "won't fix", "used in tests"]),
        (Kind::Elastic, ["false_positive", "benign_positive", "benign_positive"]),
        (Kind::Sentinel, ["FalsePositive", "BenignPositive", "BenignPositive"]),
        (Kind::Defender, ["falsePositive", "informationalExpectedActivity", "informationalExpectedActivity"]),
    ] {
        for (reason, word) in ["false-positive", "expected", "test"].into_iter().zip(words) {
            let (bench, _) = dismissed(kind, &format!("--reason {reason} --note {}", "long".repeat(100)));
            bench.run(PUSH).ok();
            assert_eq!(bench.console.state().alert(5).reason.as_deref(), Some(word));
            assert_eq!(benign_in_a_pull(&bench), 1);
            assert_eq!(reviews(&bench)[0]["dismissal"], reason);
        }
    }
}

#[test]
fn a_dismissal_of_an_item_that_has_changed_is_skipped_and_the_item_needs_a_person_again() {
    for kind in HTTP {
        let (bench, id) = dismissed(kind, "");
        bench.console.state().edit(5, |alert| alert.is_severe = true);
        assert!(bench.run(PUSH).ok().out.contains("has changed since it was dismissed"));
        assert_eq!(bench.run(PUSH).ok().out, "");
        assert_eq!(bench.changes(), "");
        assert_eq!(reviews(&bench)[1]["review"], "reopen");

        // A person who has seen the item as it is may dismiss it, even above the floor.
        bench.run(&format!("cutline pull c.toml -o q && {AUDIT} --dismiss '{id}' && {PUSH}")).ok();
        assert_eq!(bench.changes(), "close 5");
    }
}

#[test]
fn a_review_is_never_pushed_and_one_that_opposes_a_dismissal_takes_it_back() {
    let bench = Bench::decided(Kind::Github, 2);
    bench.run(&format!("{AUDIT} --reopen 1 && {AUDIT} --benign 1")).ok();
    bench.run(&format!("{AUDIT} --dismiss 4 --dismiss 5 --dismiss 6 --dismiss 7 && {AUDIT} --real 4 && {PUSH}")).ok();
    assert_eq!(bench.changes(), "close 5, close 6, close 7");
    bench.run(&format!("{AUDIT} --real 5 && {AUDIT} --reopen 6 && {PUSH}")).ok();
    assert_eq!(bench.changes(), "close 5, close 6, close 7, reopen 5, reopen 6");
}

#[test]
fn a_dismissal_takes_the_place_of_a_policys_closure_and_counts_against_the_cap() {
    let bench = Bench::decided(Kind::Github, 3);
    bench.run(&format!("{AUDIT} --dismiss 1 && {PUSH} --max 1")).fails(1, "1 more wait");
    assert_eq!(bench.console.state().alert(1).reason.as_deref(), Some("false positive"));
    bench.run(PUSH).ok();
    assert_eq!(bench.changes(), "close 1, close 2");
}

#[test]
fn an_undo_leaves_what_a_person_has_decided_in_the_console_since() {
    let (bench, id) = dismissed(Kind::Sentinel, "");
    bench.run(PUSH).ok();
    bench.console.state().edit(5, |alert| alert.reason = Some("TruePositive".to_owned()));
    assert!(bench.run(&format!("{AUDIT} --undo '{id}' && {PUSH}")).ok().out.contains("a person has dealt with it"));
    assert_eq!(bench.changes(), "close 5");
}

#[test]
fn no_policy_closes_a_dismissed_item_that_someone_has_reopened_in_the_console() {
    for by_run in [false, true] {
        let (bench, _) = dismissed(Kind::Github, "");
        bench.console.state().alerts.retain(|alert| alert.number == 5);
        bench.run(PUSH).ok();
        bench.console.state().edit(5, |alert| {
            alert.is_closed = false;
            alert.reason = None;
        });
        if by_run {
            let ran = bench.run("cutline run c.toml --map score=number --bar 9 --store s --yes").ok();
            assert!(ran.out.contains("reopened"), "{}", ran.out);
        } else {
            bench.decide(9);
            assert!(bench.run(PUSH).ok().out.contains("someone reopened it in the console"));
        }
        assert_eq!(bench.changes(), "close 5");
    }
}

#[test]
fn a_dismissal_goes_only_to_its_own_source_and_a_mistyped_id_changes_nothing() {
    let (bench, _) = dismissed(Kind::Github, "");
    let other = Bench::new(Kind::Github);
    bench.folder.write("other.toml", other.console.source());
    bench.run("cutline push other.toml --store s --yes").ok();
    assert_eq!(other.console.state().requests, 0);
    bench.run(&format!("{AUDIT} --dismiss 6 --dismiss 66")).fails(2, "no item of q has the id '66'");
    bench.run("cutline audit --store s --dismiss 6").fails(2, "name the queue");
    bench.run(&format!("{AUDIT} --dismiss 6 --reason bored")).fails(2, "false-positive, expected, test");
    bench.folder.write("twice.csv", "id,time\na,2026-03-01\na,2026-03-02\n");
    bench.run("cutline audit twice.csv --store s --dismiss a").fails(2, "several items");
    assert_eq!(reviews(&bench).len(), 1);
}

#[test]
fn a_kill_at_any_request_loses_no_dismissal_and_no_undo_and_repeats_neither() {
    for kind in ALL {
        let (bench, id) = dismissed(kind, "");
        bench.run(&format!("{PUSH} && {AUDIT} --undo '{id}'")).ok();
        bench.run(&format!("{AUDIT} --dismiss '{}' && mkdir before && cp s* before", id_of(&bench, 2))).ok();
        let mut before = bench.console.state().clone();
        before.requests = 0;
        before.writes = Vec::new();
        *bench.console.state() = before.clone();
        bench.run(PUSH).ok();
        let whole = bench.console.state().clone();
        assert_eq!(whole.changes(), ["reopen 5", "close 2"]);

        for (nth, takes_effect) in (1..=whole.requests).flat_map(|nth| [(nth, false), (nth, true)]) {
            *bench.console.state() = before.clone();
            let (tell, reached) = channel();
            bench.once(|_| true, nth, move |_| Some(Fault::Silence { takes_effect, tell: Some(tell) }));
            let mut push = bench.command(&format!("rm s*; cp before/* .; exec {PUSH} >/dev/null")).spawn().unwrap();
            reached.recv_timeout(Duration::from_secs(60)).unwrap();
            push.kill().and_then(|()| push.wait()).unwrap();
            bench.run(PUSH).ok();
            assert_eq!(bench.console.state().writes, whole.writes, "request {nth}");
        }
    }
}
