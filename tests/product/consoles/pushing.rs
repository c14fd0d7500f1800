//! What a push writes, and what it leaves alone.

use super::stand_ins::Kind;
use super::{ALL, Bench, HTTP, PUSH};

/// Adds a verdict to each record, as a triager does.
const JUDGED: &str = r#"cutline pull c.toml | sed 's/}$/,"verdict":"close","confidence":0.99}/' > q"#;

#[test]
fn closures_are_written_only_with_yes_and_only_once_and_a_reopening_undoes_one() {
    for kind in ALL {
        let bench = Bench::decided(kind, 4);
        let dry = bench.run("cutline push c.toml --store s").ok();
        assert_eq!(dry.out.matches("would close").count(), 3, "{}", dry.out);
        assert!(bench.console.state().writes.is_empty());
        assert_eq!(bench.run("cutline push c.toml --store s --log").ok().out, "");

        bench.run(PUSH).ok();
        let comments: &[&str] = match kind {
            Kind::Imap => &["ClosedByCutline"],
            Kind::Exchange => &[],
            _ => &["Closed by cutline: policy 1, rule cleared"],
        };
        assert_eq!(bench.console.state().alert(1).comments, comments);
        assert_eq!(bench.states(""), [vec!["closed_by_cutline"; 3], vec!["open"; 4]].concat());
        bench.decide(4);
        let requests = bench.console.state().requests;
        bench.run(PUSH).ok();
        assert_eq!(bench.console.state().requests, requests, "nothing is left to ask about");

        bench.run(&format!("cutline audit --store s --reopen 2 && {PUSH} && {PUSH}")).ok();
        assert!(bench.decide(4).out.contains("reopened"));
        bench.run(PUSH).ok();
        assert_eq!(bench.changes(), "close 1, close 2, close 3, reopen 2");
        assert_eq!(bench.states("--open").len(), 5);
        let log = bench.run("cutline push c.toml --store s --log --json").json_lines();
        assert_eq!(log.iter().filter(|line| line["outcome"] == "written").count(), 4);
    }
}

#[test]
fn an_item_that_is_worse_closed_gone_or_held_by_now_is_left_alone() {
    for kind in HTTP {
        let bench = Bench::decided(kind, 6);
        let mut state = bench.console.state();
        state.edit(1, |alert| alert.is_severe = true);
        state.edit(2, |alert| alert.is_closed = true);
        state.alerts.retain(|alert| alert.number != 3);
        drop(state);
        let said = bench.run(&format!("cutline audit --store s --real 4 && {PUSH}")).ok().out;
        for why in ["at the floor", "no longer open", "gone"] {
            assert!(said.contains(why), "{why}: {said}");
        }
        assert_eq!(bench.changes(), "close 5");
        assert_eq!(bench.run(PUSH).ok().out, "");
    }
}

#[test]
fn a_policy_that_is_in_doubt_stops_a_push_and_loses_no_closure() {
    let bench = Bench::new(HTTP[0]);
    bench.console.state().alerts.truncate(2);
    bench.run(&format!("{JUDGED} && cutline apply q --floor off --store s && : > p.toml")).ok();
    bench.run(&format!("{PUSH} --policy p.toml")).fails(2, "sets no rule");
    assert_eq!(bench.changes(), "");
    bench.run(PUSH).ok();
    assert_eq!(bench.changes(), "close 1, close 2");
}

#[test]
fn a_verdict_holds_only_for_the_content_that_it_was_about() {
    for kind in HTTP {
        let bench = Bench::new(kind);
        bench.console.state().alerts.truncate(2);
        let apply = format!("{JUDGED} && cutline apply q --floor off --store s");
        bench.run(&apply).ok();
        bench.console.state().edit(1, |alert| alert.is_severe = true);
        bench.console.state().edit(2, |_| {});
        assert!(bench.run(PUSH).ok().out.contains("a new verdict"));
        assert_eq!(bench.changes(), "close 2");
        bench.run(&format!("{apply} && {PUSH}")).ok();
        assert_eq!(bench.changes(), "close 1, close 2");
    }
}

#[test]
fn a_model_that_looks_at_other_items_is_asked_among_them() {
    let bench = Bench::new(Kind::Imap);
    let applied = bench.run("cutline pull c.toml -o q && cutline apply q --bar 100 --floor off --store s").ok();
    assert_eq!(applied.out, "");
    let narrow = bench.run(&format!("{PUSH} --since 2026-03-04"));
    assert!(narrow.code == 1 && narrow.out.contains("older than --since"), "{}", narrow.out);
    bench.run(PUSH).ok();
    assert_eq!(bench.states(""), ["closed_by_cutline"; 7]);
}

#[test]
fn closures_go_only_to_the_source_that_they_came_from() {
    let bench = Bench::decided(Kind::Github, 4);
    let other = Bench::new(Kind::Github);
    bench.folder.write("other.toml", other.console.source());
    let said = bench.run("cutline push other.toml --store s --yes").ok().err;
    assert!(said.contains(&format!("They are from 'github {}/acme/shop'", bench.console.url())), "{said}");
    assert_eq!(other.console.state().requests, 0);
    bench.run("cutline push c.toml --yes").fails(2, "no store at c.toml.cutline");
}

#[test]
fn the_cap_holds_until_it_is_raised_and_reopenings_go_first() {
    let bench = Bench::decided(Kind::Github, 6);
    bench.run(&format!("{PUSH} --max 2")).fails(1, "3 more wait behind the cap of 2");
    assert_eq!(bench.changes(), "close 4, close 5");
    bench.run(&format!("cutline audit --store s --reopen 4 && {PUSH} --max 1")).fails(1, "3 more");
    assert_eq!(bench.changes(), "close 4, close 5, reopen 4");
    bench.run(PUSH).ok();
    assert_eq!(bench.console.state().changes().len(), 6);
}

#[test]
fn what_a_person_reopens_in_the_console_stays_open_and_escalates() {
    for kind in ALL.into_iter().filter(|kind| !kind.is_mail()) {
        let bench = Bench::decided(kind, 2);
        bench.run(PUSH).ok();
        bench.console.state().edit(1, |alert| (alert.is_closed, alert.reason) = (false, None));
        bench.decide(2);
        assert!(bench.run(PUSH).ok().out.contains("someone reopened it in the console"));
        assert!(bench.decide(2).out.contains("reopened"));
        assert_eq!(bench.run(PUSH).ok().out, "");
        assert_eq!(bench.changes(), "close 1");
    }
}

#[test]
fn a_reopening_does_not_undo_what_a_person_has_decided_since() {
    let bench = Bench::decided(Kind::Sentinel, 2);
    bench.run(PUSH).ok();
    bench.console.state().edit(1, |alert| alert.reason = Some("TruePositive".to_owned()));
    assert!(
        bench
            .run(&format!("cutline audit --store s --reopen 1 && {PUSH}"))
            .ok()
            .out
            .contains("a person has dealt with it")
    );
    assert_eq!(bench.changes(), "close 1");
}

#[test]
fn a_closure_that_a_later_policy_escalated_is_not_written() {
    let bench = Bench::decided(Kind::Github, 5);
    bench.decide(3);
    assert!(bench.run(PUSH).ok().err.contains("2 closures that a later run escalated"));
    assert_eq!(bench.changes(), "close 1, close 2");
    bench.decide(5);
    bench.run(PUSH).ok();
    assert_eq!(bench.changes(), "close 1, close 2, close 3, close 4");
}

#[test]
fn the_logged_exceptions_are_asked_again_on_the_day_of_the_push() {
    let bench = Bench::new(Kind::Github);
    let exception = "[[exception]]\nname = 'lint'\nwhen = 'rule.id == js/noise and number < 4'\nthen = 'close'\nexpires = 2026-06-30\n";
    bench.folder.write("policy.toml", format!("version = 2\nstore = 's'\n{exception}"));
    bench.run("cutline pull c.toml | cutline apply - --policy policy.toml --now 2026-06-01T00:00:00Z").ok();
    bench.console.state().edit(3, |alert| alert.is_severe = true);
    let push = "cutline push c.toml --policy policy.toml --yes";
    bench.run(&format!("{push} --now 2026-06-02T00:00:00Z --max 1")).fails(1, "Closed 1, reopened 0 and skipped 1");
    assert_eq!(bench.console.state().alert(2).comments, ["Closed by cutline: policy 1, rule exception (lint)"]);
    bench.run(&format!("{push} --now 2026-07-02T00:00:00Z")).ok();
    assert_eq!(bench.changes(), "close 2");
}

#[test]
fn what_a_joined_file_added_holds_while_the_item_is_unchanged() {
    let bench = Bench::new(Kind::Github);
    bench.folder.write("verdicts.csv", "number,verdict,confidence\n1,close,0.99\n2,close,0.99\n3,escalate,0.9\n");
    bench.run("cutline pull c.toml -o q && cutline apply q --join verdicts.csv --floor off --store s").ok();
    bench.console.state().edit(1, |alert| alert.is_severe = true);
    assert!(bench.run(PUSH).ok().out.contains("a second file spoke of it"));
    assert_eq!(bench.changes(), "close 2");
}

#[test]
fn an_exception_may_read_a_field_that_only_other_items_have() {
    let bench = Bench::new(Kind::Github);
    let only_on_7 = r#"sed '/"number":7/s/}$/,"user":{"name":"root"}}/'"#;
    let policy = "--map score=number --bar 3 --escalate-when 'number > 5 and user.name == root'";
    bench.run(&format!("cutline pull c.toml | {only_on_7} > q && cutline apply q {policy} --store s && {PUSH}")).ok();
    assert_eq!(bench.changes(), "close 1, close 2");
}

/// Pulls, gives every item this verdict, and applies one policy.
fn judged_as(verdict: &str) -> String {
    format!("{} && cutline apply q --floor off --store s", JUDGED.replace("\"close\"", &format!("\"{verdict}\"")))
}

#[test]
fn the_latest_verdict_holds_under_one_policy() {
    let bench = Bench::new(Kind::Github);
    bench.console.state().alerts.truncate(1);
    bench.run(&format!("{} && {}", judged_as("close"), judged_as("escalate"))).ok();
    assert!(bench.run(PUSH).ok().err.contains("1 closure that a later run escalated"));
    assert_eq!(bench.changes(), "");
    bench.run(&format!("{} && {PUSH}", judged_as("close"))).ok();
    assert_eq!(bench.changes(), "close 1");
}

#[test]
fn an_escalation_in_an_export_without_stamps_holds_a_closure_back() {
    let bench = Bench::decided(Kind::Github, 3);
    let plain = r#"sed 's/,"cutline_source".*/}/' q > plain"#;
    bench.run(&format!("{plain} && cutline apply plain --map score=number --bar 2 --store s && {PUSH}")).ok();
    assert_eq!(bench.changes(), "close 1");
}

#[test]
fn the_given_policy_must_close_an_item_too() {
    let bench = Bench::decided(Kind::Github, 4);
    let policy =
        "cut = 'score'\nbar = 3\n[mapping.fields]\nscore = 'number'\nseverity = 'rule.security_severity_level'\n";
    bench
        .folder
        .write("p.toml", format!("version = 2\n{policy}[[exception]]\nwhen = 'number == 1'\nthen = 'escalate'\n"));
    let said = bench.run(&format!("{PUSH} --policy p.toml")).ok().out;
    assert_eq!(said.matches("the given policy does not close it").count(), 2, "{said}");
    assert_eq!(bench.changes(), "close 2");
    // A skipped closure is due again once a run has closed its item again.
    assert_eq!(bench.run(PUSH).ok().out, "");
    bench.decide(4);
    bench.run(PUSH).ok();
    assert_eq!(bench.changes(), "close 1, close 2, close 3");
}

#[test]
fn a_pushed_closure_is_reopened_when_a_pull_shows_that_its_item_got_worse() {
    for kind in HTTP {
        let bench = Bench::decided(kind, 3);
        bench.run(PUSH).ok();
        bench.console.state().edit(1, |alert| alert.is_severe = true);
        bench.decide(3);
        let said = bench.run(PUSH).ok().out;
        assert!(said.starts_with("reopened") && said.contains("at the floor"), "{said}");
        bench.decide(3);
        assert_eq!(bench.run(PUSH).ok().out, "");
        assert_eq!(bench.changes(), "close 1, close 2, reopen 1");
    }
}

#[test]
fn a_closed_item_that_nobody_asked_the_triager_about_again_stays_closed() {
    let bench = Bench::new(Kind::Github);
    bench.console.state().alerts.truncate(2);
    bench.run(&format!("{} && {PUSH}", judged_as("close"))).ok();
    let only_2 = JUDGED.replace("sed 's", "sed '/\"number\":2/s");
    assert!(bench.run(&format!("{only_2} && cutline apply q --floor off --store s")).ok().out.contains("unreadable"));
    bench.run(PUSH).ok();
    assert_eq!(bench.changes(), "close 1, close 2");
}

#[test]
fn a_push_decides_an_item_without_a_temporary_file() {
    // A user's program prints to a temporary file.
    for kind in ALL.into_iter().filter(|kind| *kind != Kind::Command) {
        let bench = Bench::decided(kind, 3);
        bench.run(&format!("TMPDIR=/no/such/folder {PUSH}")).ok();
        assert_eq!(bench.changes(), "close 1, close 2");
    }
}
