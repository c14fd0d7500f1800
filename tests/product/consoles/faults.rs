//! Whatever goes wrong during a push, nothing is lost, written twice or taken for done.

use std::sync::mpsc::channel;
use std::time::Duration;

use serde_json::json;

use super::stand_ins::{Fault, Kind, Request, Response};
use super::{ALL, Bench, HTTP, PUSH, busy, garble};

#[test]
fn a_kill_before_or_after_any_request_is_made_good_by_the_next_push() {
    for kind in ALL {
        let bench = Bench::decided(kind, 2);
        bench.run(&format!("{PUSH} && cutline audit --store s --reopen 1")).ok();
        bench.decide(3);
        bench.run("mkdir before && cp s* before").ok();
        let mut before = bench.console.state().clone();
        before.requests = 0;
        before.writes = Vec::new();
        *bench.console.state() = before.clone();
        bench.run(PUSH).ok();
        let whole = bench.console.state().clone();
        assert_eq!(whole.changes(), ["reopen 1", "close 2"]);

        for (nth, takes_effect) in (1..=whole.requests).flat_map(|nth| [(nth, false), (nth, true)]) {
            *bench.console.state() = before.clone();
            let (tell, reached) = channel();
            bench.once(|_| true, nth, move |_| Some(Fault::Silence { takes_effect, tell: Some(tell) }));
            let mut push = bench.command(&format!("rm s*; cp before/* .; exec {PUSH} >/dev/null")).spawn().unwrap();
            reached.recv_timeout(Duration::from_secs(60)).unwrap();
            push.kill().and_then(|()| push.wait()).unwrap();
            let log = bench.run(&format!("{PUSH} >&2 && cutline push c.toml --store s --log --json")).json_lines();
            let state = bench.console.state().clone();
            assert_eq!(state.writes, whole.writes, "request {nth}");
            assert!(state.alerts.iter().zip(&whole.alerts).all(|(own, right)| own.comments == right.comments));
            assert_eq!(log.iter().filter(|line| line["outcome"] == "written").count(), 3, "request {nth}: {log:?}");
        }
    }
}

#[test]
fn a_write_whose_answer_is_lost_is_not_sent_again() {
    for kind in ALL {
        let bench = Bench::decided(kind, 3);
        let failed = garble(|answer| *answer = Response::error(502, "bad gateway").with("Retry-After", "0"));
        bench.once(Request::is_change, 1, |_| failed);
        assert!(bench.run(PUSH).ok().err.contains("Closed 2,"));
        assert_eq!(bench.changes(), "close 1, close 2");
    }
}

#[test]
fn an_item_is_decided_again_after_a_rate_limit() {
    for kind in HTTP {
        let bench = Bench::decided(kind, 2);
        bench.once(Request::is_change, 1, |state| {
            state.edit(1, |alert| alert.is_severe = true);
            busy(429)
        });
        assert!(bench.run(PUSH).ok().out.contains("at the floor"));
        assert_eq!(bench.changes(), "");
    }
}

#[test]
fn a_change_between_the_read_and_the_write_is_a_conflict() {
    for kind in [Kind::Opensearch, Kind::Sentinel, Kind::Elastic, Kind::Imap] {
        let bench = Bench::decided(kind, 2);
        bench.once(Request::is_change, 1, |state| {
            state.edit(1, |alert| (alert.is_closed, alert.reason) = (true, Some("TruePositive".to_owned())));
            None
        });
        let ran = bench.run(PUSH).ok();
        assert!(
            ran.err.contains("changed between reading and writing") && ran.out.contains("no longer open"),
            "{}",
            ran.out
        );
        assert_eq!(bench.changes(), "");
    }
}

#[test]
fn a_200_that_changed_nothing_is_a_failure_and_is_tried_next_time() {
    let failure = json!({"updated": 0, "failures": [{"status": 403, "cause": {"reason": "index is read-only"}}]});
    for (kind, answer) in [
        (Kind::Elastic, failure),
        (Kind::Opensearch, json!({"result": "noop"})),
        (Kind::Github, json!({"state": "open"})),
        (Kind::Dependabot, json!({"state": "open"})),
        (Kind::Issues, json!({"state": "open"})),
        (Kind::Jira, json!({})),
        (Kind::Sentinel, json!({"properties": {"status": "New"}})),
        (Kind::Defender, json!({"status": "new"})),
    ] {
        let bench = Bench::decided(kind, 3);
        bench.once(Request::is_change, 1, |_| Some(Fault::Answer(Response::ok(answer))));
        let ran = bench.run(PUSH);
        ran.fails(1, "Closed 1, reopened 0 and skipped 0. 1 failed");
        assert!(ran.out.contains("answered 200, but"), "{}", ran.out);
        bench.run(PUSH).ok();
        assert_eq!(bench.changes(), "close 1, close 2");
    }
}

#[test]
fn an_incident_that_a_write_made_anew_is_reported() {
    let bench = Bench::decided(Kind::Sentinel, 2);
    bench.once(Request::is_change, 1, |_| garble(|answer| answer.status = 201));
    let ran = bench.run(PUSH);
    assert!(ran.code == 1 && ran.out.contains("made it anew"), "{}", ran.out);
}

#[test]
fn an_expired_token_or_a_console_that_is_down_stops_the_push_and_loses_nothing() {
    for (status, requests, naming) in
        [(401, 1, "token in SECRET"), (503, 9, "three items in a row"), (404, 6, "answered 404")]
    {
        let bench = Bench::decided(Kind::Github, 7);
        let working = bench.console.state().requests + 2;
        bench.console.on_request(move |_, state| busy(status).filter(|_| state.requests > working));
        bench.run(PUSH).fails(2, naming);
        assert_eq!((bench.changes().as_str(), bench.console.state().requests), ("close 6", working + requests));
        bench.console.mend();
        bench.run(PUSH).ok();
        assert_eq!(bench.console.state().changes().len(), 6);
    }
}

#[test]
fn a_second_push_at_the_same_time_is_refused() {
    let bench = Bench::decided(Kind::Github, 2);
    let (tell, reached) = channel();
    bench.once(Request::is_change, 1, |_| Some(Fault::Silence { takes_effect: false, tell: Some(tell) }));
    let mut first = bench.command(&format!("exec {PUSH}")).spawn().unwrap();
    reached.recv_timeout(Duration::from_secs(60)).unwrap();
    let second = bench.run(PUSH);
    first.kill().and_then(|()| first.wait()).unwrap();
    second.fails(2, "another push");
}
