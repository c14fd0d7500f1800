//! `cutline run`, and what a stop and a bulk reopening do to it.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::channel;
use std::time::Duration;

use super::stand_ins::{Fault, Kind, Request};
use super::{ALL, Bench, HTTP, PUSH, busy};

/// Closes alerts 1 to 3 unless they are severe, and notes each item that it is asked about.
const TRIAGER: &str = r#"tee -a asked | sed -E 's/.*"id":"?([0-9]+)"?[,}].*/\1/' | while read -r id; do
    [ "$id" -le "${CLOSES:-3}" ] && verdict=close || verdict=escalate
    echo "{\"id\":\"$id\",\"verdict\":\"$verdict\",\"confidence\":0.99}"
done"#;
const ASKING_POLICY: &str = "version = 2\nstore = 's'\ncut = 'confidence'\nbar = 0.9\nfloor = 'high'\n\
    [mapping]\npreset = 'github'\n[mapping.fields]\nverdict = 'verdict'\nconfidence = 'confidence'\n";
const ASKING: &str =
    "cutline run c.toml --policy p.toml --with 'sh triager' --send created_at,rule.security_severity_level --yes";

/// The command that closes the alerts under `bar`.
fn run(bench: &Bench, bar: u32) -> String {
    format!("cutline run c.toml {} --bar {bar} --store s", bench.scoring())
}

fn with_triager() -> Bench {
    let bench = Bench::new(Kind::Github);
    bench.folder.write("triager", TRIAGER);
    bench.folder.write("p.toml", ASKING_POLICY);
    bench
}

fn closures(bench: &Bench) -> usize {
    bench.run("cutline audit --store s --json").ok().out.lines().count()
}

#[test]
fn a_healthy_run_prints_its_escalations_and_one_line_and_writes_only_with_yes() {
    for kind in ALL {
        let bench = Bench::new(kind);
        let command = format!("{} --sample 0", run(&bench, 4));
        let trial = bench.run(&command).ok();
        assert_eq!(
            trial.err,
            "7 items: 3 closed, 4 escalated. Console: 3 to close; nothing is written without --yes.\n"
        );
        assert_eq!(bench.changes(), "");
        if kind != Kind::Imap {
            bench.once(|_| true, 1, |_| busy(429));
        }
        let real = bench.run(&format!("{command} --yes")).ok();
        // A Jira issue's clocks tick, so each pull of it is another version.
        let has_clocks = matches!(kind, Kind::Jira | Kind::JiraDataCenter);
        let known = if has_clocks { "" } else { " (3 logged before)" };
        assert_eq!(real.err, format!("7 items: 3 closed{known}, 4 escalated. Console: 3 closed.\n"));
        assert_eq!(real.out.lines().count(), 4);
        for _ in 0..2 {
            assert_eq!(bench.run(&format!("{command} --yes")).ok().err, "4 items: 0 closed, 4 escalated.\n");
        }
        assert_eq!(bench.changes(), "close 1, close 2, close 3");
        assert_eq!(closures(&bench), if has_clocks { 6 } else { 3 });
    }
}

#[test]
fn an_empty_console_is_a_healthy_run() {
    let bench = with_triager();
    bench.console.state().alerts.clear();
    assert_eq!(bench.run(ASKING).ok().err, "0 items: 0 closed, 0 escalated.\n");
}

#[test]
fn a_closed_item_is_reopened_when_it_gets_worse_and_not_when_the_policy_changes() {
    for kind in HTTP {
        let bench = Bench::new(kind);
        bench.run(&format!("{0} --yes && {0} --yes", run(&bench, 4))).ok();
        bench.console.state().edit(2, |alert| alert.is_severe = true);
        let ran = bench.run(&format!("{} --yes", run(&bench, 1))).ok();
        assert!(ran.err.contains("1 reopened"), "{}", ran.err);
        assert_eq!(ran.out.lines().count(), 5);
        assert_eq!(bench.changes(), "close 1, close 2, close 3, reopen 2");
    }
}

#[test]
fn a_triager_is_asked_once_about_each_version_and_a_changed_item_is_judged_again() {
    let bench = with_triager();
    for _ in 0..3 {
        assert_eq!(bench.run(ASKING).ok().err.lines().count(), 1);
    }
    assert_eq!(bench.folder.read("asked").lines().count(), 7);
    assert_eq!(bench.changes(), "close 1, close 2, close 3");

    bench.console.state().edit(3, |alert| alert.is_severe = true);
    bench.run(&format!("CLOSES=2 {ASKING} --floor off")).ok();
    assert_eq!(bench.folder.read("asked").lines().count(), 8);
    assert_eq!(bench.changes(), "close 1, close 2, close 3, reopen 3");
}

#[test]
fn without_its_triager_a_run_escalates_what_is_open_and_reopens_only_by_the_floor() {
    for (command, naming) in [
        ("cutline run c.toml --policy p.toml --yes", "--with or --endpoint"),
        ("cutline run c.toml --policy p.toml --yes --with false", "answered no item"),
    ] {
        let bench = with_triager();
        bench.run(ASKING).ok();
        bench.console.state().edit(1, |alert| alert.is_severe = true);
        let ran = bench.run(command);
        ran.fails(2, naming);
        assert_eq!(ran.out.lines().count(), 5, "{}", ran.err);
        assert_eq!(bench.changes(), "close 1, close 2, close 3, reopen 1");
    }
}

#[test]
fn what_people_close_in_the_console_is_a_label_once_and_is_never_decided() {
    let bench = Bench::new(Kind::Sentinel);
    let command = format!("{} --yes", run(&bench, 3));
    bench.run(&command).ok();
    for (number, classification) in [(1, "TruePositive"), (6, "TruePositive"), (7, "FalsePositive")] {
        bench.console.state().edit(number, |alert| {
            alert.is_closed = true;
            alert.reason = Some(classification.to_owned());
        });
    }
    let ran = bench.run(&command).ok();
    assert!(ran.err.contains("3 items: 0 closed, 3 escalated.") && ran.err.contains("Read 3 labels."), "{}", ran.err);
    assert!(!bench.run(&command).ok().err.contains("label"));
    assert_eq!(bench.changes(), "close 1, close 2");
    assert_eq!(closures(&bench), 2);
}

#[test]
fn an_item_that_someone_has_taken_may_escalate_but_is_never_logged_as_closed() {
    let bench = Bench::new(Kind::Sentinel);
    for number in [1, 7] {
        bench.console.state().edit(number, |alert| alert.assignee = Some("ann".into()));
    }
    let ran = bench.run(&format!("{} --yes --sample 0", run(&bench, 3))).ok();
    assert_eq!(ran.err, "6 items: 1 closed, 5 escalated. Console: 1 closed.\n");
    assert_eq!(bench.changes(), "close 2");
}

#[test]
fn a_closure_that_is_labelled_real_in_the_console_is_reopened_for_good() {
    let bench = Bench::new(Kind::Opensearch);
    // The alert's severity stands in for a field in which analysts write what they find.
    let labelled = "--floor off --map severity= --map truth=severity --real high --neither low --yes";
    let command = format!("{} {labelled}", run(&bench, 3));
    bench.run(&command).ok();
    bench.console.state().edit(1, |alert| alert.is_severe = true);
    for _ in 0..2 {
        assert!(bench.run(&command).ok().out.contains("reopened"));
    }
    assert_eq!(bench.changes(), "close 1, close 2, reopen 1");
}

#[test]
fn under_a_stop_only_reopenings_and_dismissals_are_written_until_someone_resumes() {
    let bench = Bench::new(Kind::Github);
    bench.run(&format!("{} --yes && {}", run(&bench, 3), run(&bench, 5))).ok();
    bench.run("cutline stop --store s --note 'an incident' && cutline pull c.toml -o q").ok();
    bench.run("cutline audit q --store s --dismiss 7 && cutline audit --store s --reopen 1").ok();
    bench.run(PUSH).fails(1, "an incident");
    assert_eq!(bench.changes(), "close 1, close 2, close 7, reopen 1");

    let command = format!("{} --yes", run(&bench, 5));
    let stopped = bench.run(&command);
    stopped.fails(1, "an incident");
    assert_eq!(stopped.out.lines().count(), 5);
    assert_eq!(bench.changes(), "close 1, close 2, close 7, reopen 1");

    bench.run(&format!("cutline resume --store s --note 'it is over' && {command}")).ok();
    assert_eq!(bench.changes(), "close 1, close 2, close 3, close 4, close 7, reopen 1");
}

#[test]
fn a_stop_that_comes_during_a_push_holds_back_the_next_closure() {
    let bench = Bench::decided(Kind::Github, 5);
    let mut stop = bench.command("cutline stop --store s --note now");
    bench.once(Request::is_change, 1, move |_| {
        assert!(stop.output().unwrap().status.success());
        None
    });
    bench.run(PUSH).fails(1, "3 closures");
    assert_eq!(bench.console.state().changes().len(), 1);
}

#[test]
fn a_bulk_reopening_takes_back_one_policys_closures_and_no_others() {
    let bench = Bench::new(Kind::Github);
    bench.run(&format!("{} --yes && {} --yes", run(&bench, 3), run(&bench, 6))).ok();
    let reopen = "cutline audit --store s --closed-by 2 --reopen-all";
    assert!(bench.run(&format!("{reopen} && {PUSH}")).ok().err.contains("Would reopen 3 items"));
    assert_eq!(bench.console.state().changes().len(), 5);
    bench.run(&format!("{reopen} --yes --note 'a bad bar' && {0} --yes && {0} --yes", run(&bench, 6))).ok();
    assert!(bench.changes().ends_with("close 5, reopen 3, reopen 4, reopen 5"), "{}", bench.changes());
    assert_eq!(bench.console.state().changes().len(), 8);
    bench.run("cutline audit --store s --search nothing --reopen-all --yes").fails(1, "finds no closure");
}

#[test]
fn a_queue_in_doubt_closes_nothing_but_a_reopening_is_still_written() {
    let bench = Bench::new(Kind::Github);
    bench.run(&format!("{} --yes && {} && cutline audit --store s --reopen 1", run(&bench, 2), run(&bench, 4))).ok();
    let ran = bench.run("cutline run c.toml --map score=number --store s --yes");
    ran.fails(2, "none was closed");
    assert_eq!(ran.out.lines().count(), 6);
    assert_eq!(bench.changes(), "close 1, reopen 1");
}

#[test]
fn a_run_holds_the_lock_from_its_pull_on() {
    let bench = Bench::decided(Kind::Github, 2);
    let (tell, reached) = channel();
    bench.once(|_| true, 1, |_| Some(Fault::Silence { takes_effect: false, tell: Some(tell) }));
    let mut first = bench.command(&format!("exec {}", run(&bench, 2))).spawn().unwrap();
    reached.recv_timeout(Duration::from_secs(60)).unwrap();
    let others = [bench.run(&run(&bench, 2)), bench.run(PUSH)];
    first.kill().and_then(|()| first.wait()).unwrap();
    for other in others {
        other.fails(2, "another push");
    }
}

#[test]
fn every_round_reads_the_policy_anew_and_outlasts_a_console_that_is_down() {
    let bench = with_triager();
    let mut command = bench.command(&format!("exec {ASKING} --every 0.05"));
    let mut running = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(running.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("Console: 3 closed.")));
    bench.console.on_request(|_, _| busy(503));
    assert!(said.any(|line| line.contains("nothing was pulled")));
    let wider = format!("{ASKING_POLICY}[[exception]]\nwhen = 'number == 7'\nthen = 'close'\n");
    bench.folder.write("next.toml", wider);
    bench.run("mv next.toml p.toml").ok();
    bench.console.mend();
    assert!(said.any(|line| line.contains("Console: 1 closed.")));
    // The triager has been asked in each round, and must not keep a signal from ending the run.
    bench.run(&format!("kill -TERM {}", running.id())).ok();
    said.for_each(drop);
    assert!(!running.wait().unwrap().success());
}

#[test]
fn a_kill_at_any_request_of_a_run_loses_no_label_closure_or_reopening() {
    let bench = Bench::new(Kind::Sentinel);
    bench.run(&format!("{} --yes && mkdir before && cp s* before", run(&bench, 3))).ok();
    bench.console.state().edit(1, |alert| alert.is_severe = true);
    bench.console.state().edit(7, |alert| {
        alert.is_closed = true;
        alert.reason = Some("TruePositive".to_owned());
    });
    let mut before = bench.console.state().clone();
    before.requests = 0;
    before.writes = Vec::new();
    *bench.console.state() = before.clone();
    let command = format!("{} --yes", run(&bench, 4));
    bench.run(&command).ok();
    let whole = bench.console.state().clone();
    assert_eq!(whole.changes(), ["reopen 1", "close 3"]);
    let labels = "cutline audit --store s --reviews --json";
    let labelled = bench.run(labels).json_lines().len();

    for (nth, takes_effect) in (1..=whole.requests).flat_map(|nth| [(nth, false), (nth, true)]) {
        *bench.console.state() = before.clone();
        let (tell, reached) = channel();
        bench.once(|_| true, nth, move |_| Some(Fault::Silence { takes_effect, tell: Some(tell) }));
        let mut killed = bench.command(&format!("rm s*; cp before/* .; exec {command} >/dev/null")).spawn().unwrap();
        reached.recv_timeout(Duration::from_secs(60)).unwrap();
        killed.kill().and_then(|()| killed.wait()).unwrap();
        bench.run(&command).ok();
        assert_eq!(bench.console.state().writes, whole.writes, "request {nth}");
        assert_eq!(bench.run(labels).json_lines().len(), labelled, "request {nth}");
    }
}
