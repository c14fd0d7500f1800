//! A push works beside people: it leaves alone what they have in hand, and writes their dismissals as theirs.

use super::stand_ins::{Kind, Request};
use super::{ALL, Bench, PUSH};

#[test]
fn an_item_that_a_person_is_assigned_to_stays_open_whether_that_was_before_the_pull_or_after() {
    for bench in ALL.map(Bench::new) {
        bench.console.state().edit(1, |alert| alert.assignee = Some("ann".to_owned()));
        bench.decide(4);
        bench.console.state().edit(2, |alert| alert.assignee = Some("ann".to_owned()));
        let said = bench.run(PUSH).ok().out;
        let why = if bench.kind.is_mail() { "a person has flagged it" } else { "it is assigned to" };
        assert_eq!(said.matches(why).count(), 2, "{said}");
        assert_eq!(bench.changes(), "close 3");
    }
}

#[test]
fn an_assignment_between_the_read_and_the_write_is_a_conflict() {
    for kind in [Kind::Opensearch, Kind::Sentinel, Kind::Elastic, Kind::Imap] {
        let bench = Bench::decided(kind, 2);
        bench.once(Request::is_change, 1, |state| {
            state.edit(1, |alert| alert.assignee = Some("ann".to_owned()));
            None
        });
        bench.run(PUSH).ok();
        assert_eq!(bench.changes(), "");
    }
}

#[test]
fn a_finding_on_an_open_item_is_erased_neither_by_a_policy_nor_by_a_dismissal() {
    for (kind, finding) in [(Kind::Defender, "falsePositive"), (Kind::Sentinel, "BenignPositive"), (Kind::Jira, "Done")]
    {
        let bench = Bench::new(kind);
        bench.console.state().edit(1, |alert| alert.reason = Some(finding.to_owned()));
        bench.console.state().edit(7, |alert| alert.reason = Some(finding.to_owned()));
        bench.decide(2);
        let said = bench.run(&format!("cutline audit q --store s --dismiss 7 >&2 && {PUSH}")).ok().out;
        assert_eq!(said.matches(&format!("classified it as {finding}")).count(), 2, "{said}");
        assert_eq!(bench.changes(), "");
    }
    let bench = Bench::decided(Kind::Elastic, 2);
    bench.console.state().edit(1, |alert| alert.comments.push("Further investigation required".to_owned()));
    assert!(bench.run(PUSH).ok().out.contains("classified it as Further"));
}

#[test]
fn an_assignees_dismissal_has_the_consoles_own_reason_and_comes_back_as_a_label() {
    for (kind, reason) in [
        (Kind::Dependabot, Some("inaccurate")),
        (Kind::Issues, Some("not_planned")),
        (Kind::Jira, Some("Not a Bug")),
        (Kind::JiraDataCenter, Some("Not a Bug")),
        (Kind::Command, Some("false-positive")),
        (Kind::Exchange, Some("Dismissed")),
    ] {
        let bench = Bench::new(kind);
        bench.console.state().edit(7, |alert| alert.assignee = Some("ann".to_owned()));
        bench.decide(2);
        bench.run(&format!("cutline audit q --store s --dismiss 7 && {PUSH}")).ok();
        assert_eq!(bench.console.state().alert(7).reason.as_deref(), reason);
        assert_eq!(bench.states("")[..3], ["closed_by_cutline", "dismissed", "open"]);
        let eval = format!("cutline pull c.toml | cutline eval - {} --bar 2 --json", bench.scoring());
        assert_eq!(bench.run(&eval).cells(), [0, 1, 0, 0]);
    }
}

#[test]
fn a_dismissal_that_stopped_after_its_comment_goes_on_but_a_persons_comment_is_a_change() {
    for kind in [Kind::Issues, Kind::Jira] {
        let bench = Bench::decided(kind, 1);
        bench.console.state().edit(6, |alert| alert.comments.push("It is worse now.".to_owned()));
        bench.once(Request::is_change, 1, |_| super::busy(503));
        let said = bench.run(&format!("cutline audit q --store s --dismiss 6 --dismiss 7 && {PUSH}")).ok().out;
        assert!(said.contains("changed since it was dismissed"), "{said}");
        assert_eq!(bench.console.state().writes, ["comment 7", "close 7"]);
    }
}

#[test]
fn the_log_says_which_closure_a_push_skipped_and_why() {
    let bench = Bench::decided(Kind::Issues, 3);
    bench.console.state().edit(2, |alert| alert.assignee = Some("ann".to_owned()));
    bench.run(PUSH).ok();
    let closures = bench.run("cutline audit --store s --json").json_lines();
    let skipped: Vec<&str> = closures.iter().filter_map(|line| line["push_skipped"].as_str()).collect();
    assert!(closures.len() == 2 && matches!(skipped[..], [why] if why.contains("assigned to")), "{skipped:?}");
    assert_eq!(bench.run("cutline audit --store s").ok().out.matches("not pushed").count(), 1);
}

#[test]
fn a_run_and_the_commands_about_its_policy_agree_on_the_store() {
    let bench = Bench::new(Kind::Issues);
    let rule = "cut = 'score'\nbar = 3\nfloor = 'off'\n[mapping.fields]\nid = 'number'\nscore = 'number'\n";
    bench.folder.write("old.toml", rule);
    bench.folder.write("p.toml", format!("store = 'p.cutline'\nlink_queues = true\n{rule}"));
    bench.run("cutline run c.toml --policy old.toml --yes && cutline run c.toml --policy p.toml --yes").ok();
    assert_eq!(bench.changes(), "close 1, close 2");
    assert_eq!(bench.run("cutline status --policy p.toml --json").json()["closed"], 2);
    bench.run("cutline stop --policy p.toml").ok();
    assert_eq!(bench.run("cutline run c.toml --policy p.toml").code, 1);
    assert_eq!(bench.run("cutline status c.toml").code, 1);
}
