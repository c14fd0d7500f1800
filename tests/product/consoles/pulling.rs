//! A pull is whole, or it is an error.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;

use super::stand_ins::{Alert, Fault, Kind, Request, Response, SECRET, StandIn};
use super::{ALL, Bench, HTTP, busy, garble};
use crate::pty::Pty;

#[track_caller]
fn pulls_nothing(bench: &Bench, naming: &str) {
    let ran = bench.run("cutline pull c.toml");
    ran.fails(2, naming);
    assert_eq!(ran.out, "");
}

#[test]
fn every_page_comes_with_open_and_closed_items_and_is_read_as_a_queue() {
    for bench in ALL.map(Bench::new) {
        bench.console.state().edit(2, |alert| alert.is_closed = true);
        // Without keywords, the folder that a message is in is all that says who closed it.
        let closed = if bench.kind == Kind::Exchange { "closed_by_cutline" } else { "closed" };
        assert_eq!(bench.states(""), [vec![closed], vec!["open"; 6]].concat(), "{:?}", bench.kind);
        assert_eq!(bench.states("--open"), ["open"; 6]);
        assert_eq!(bench.states("--since 2026-03-03"), ["open"; 3]);
        assert_eq!(bench.run("cutline pull c.toml | cutline inspect - --json").json()["items"], 7);
        assert_eq!(bench.changes(), "");
    }
}

#[test]
fn a_rate_limit_a_servers_fault_and_a_lost_connection_are_waited_out() {
    for kind in ALL {
        let bench = Bench::new(kind);
        for fault in [busy(429), busy(503), Some(Fault::Silence { takes_effect: false, tell: None })] {
            bench.once(Request::is_page, 2, |_| fault);
            assert_eq!(bench.states("").len(), 7);
        }
    }
}

#[test]
fn the_wait_that_a_server_names_is_kept_unless_it_is_too_long() {
    let bench = Bench::new(Kind::Github);
    let times = Arc::new(Mutex::new(Vec::new()));
    let limit = |seconds: &str| Some(Fault::Answer(Response::error(403, "limit").with("Retry-After", seconds)));
    let noted = times.clone();
    bench.console.on_request(move |_, state| {
        noted.lock().unwrap().push(std::time::Instant::now());
        limit("1").filter(|_| state.requests == 1)
    });
    assert!(bench.run("cutline pull c.toml").ok().err.contains("trying again in 1.0 s"));
    let times = times.lock().unwrap().clone();
    assert!((times[1] - times[0]).as_secs() >= 1);
    bench.console.on_request(move |_, _| limit("7200"));
    pulls_nothing(&bench, "120 minutes");
}

#[test]
fn a_page_that_keeps_failing_prints_nothing_and_keeps_the_last_file() {
    for kind in HTTP {
        let bench = Bench::new(kind);
        let mut pages = 0;
        let old = "{\"id\":\"old\",\"cutline_version\":\"v1\"}\n";
        bench.folder.write("q", old);
        bench.console.on_request(move |request, _| {
            pages += usize::from(request.is_page());
            busy(500).filter(|_| request.is_page() && pages % 4 != 1)
        });
        pulls_nothing(&bench, "tried 3 times");
        bench.run("cutline pull c.toml -o q").fails(2, "answered 500");
        assert_eq!(bench.folder.read("q"), old);
    }
}

#[test]
fn a_pull_is_private_and_replaces_only_an_earlier_pull() {
    for kind in [Kind::Opensearch, Kind::Imap] {
        let bench = Bench::new(kind);
        let listed = bench.run("umask 022; cutline pull c.toml -o q && cutline pull c.toml -o q && ls -l q").ok().out;
        assert!(listed.starts_with("-rw-------"), "{listed}");
        bench.run("cutline apply q --bar none --store s >escalated").ok();
        bench.run("cutline pull c.toml -o escalated").fails(2, "not an earlier pull");
        bench.run("cutline pull c.toml -o s").fails(2, "belongs to the store");
    }
}

#[test]
fn a_page_that_comes_again_or_cut_short_is_an_error() {
    for kind in HTTP {
        let bench = Bench::new(kind);
        let first = Arc::new(Mutex::new(None));
        let mut pages = 0;
        bench.console.on_request(move |request, _| {
            pages += usize::from(request.is_page());
            let first = first.clone();
            garble(move |page| page.body = first.lock().unwrap().get_or_insert(page.body.clone()).clone())
                .filter(|_| request.is_page() && pages <= 2)
        });
        pulls_nothing(&bench, "a page again");
        bench.once(Request::is_page, 2, |_| garble(|page| page.body = page.body.to_string()[..50].into()));
        pulls_nothing(&bench, "whole JSON");
    }
}

#[test]
fn pages_that_overlap_because_an_alert_arrived_give_each_item_once() {
    for bench in [Kind::Github, Kind::Sentinel, Kind::Defender].map(Bench::new) {
        bench.once(Request::is_page, 2, |state| {
            state.alerts.push(Alert { number: 8, ..Alert::default() });
            None
        });
        assert_eq!(bench.states("").len(), 7);
    }
}

#[test]
fn a_page_that_is_lost_on_the_way_is_noticed() {
    let bench = Bench::new(Kind::Opensearch);
    bench.once(Request::is_page, 2, |_| Some(Fault::Silence { takes_effect: true, tell: None }));
    pulls_nothing(&bench, "counted 7 items and sent 4");
    let bench = Bench::new(Kind::Imap);
    bench.once(Request::is_page, 2, |_| Some(Fault::Answer(Response::ok("OK done".into()))));
    pulls_nothing(&bench, "left out a message");
}

#[test]
fn a_200_that_reports_failures_is_an_error() {
    for bench in [Kind::Opensearch, Kind::Elastic].map(Bench::new) {
        bench.once(Request::is_page, 2, |_| garble(|page| page.body["timed_out"] = true.into()));
        pulls_nothing(&bench, "timed out");
        let shards =
            json!({"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": {"reason": "disk full"}}]});
        bench.once(Request::is_page, 1, |_| garble(|page| page.body["_shards"] = shards));
        pulls_nothing(&bench, "1 of 2 shards answered (disk full)");
    }
    let bench = Bench::new(Kind::Defender);
    bench.once(Request::is_page, 1, |_| garble(|page| page.status = 206));
    pulls_nothing(&bench, "a part of a page");
}

#[test]
fn a_token_follows_no_link_or_redirect_to_another_server() {
    let other = StandIn::start(Kind::Github);
    let there = format!("{}/repos/acme/shop/code-scanning/alerts", other.url());
    let github = Bench::new(Kind::Github);
    let defender = Bench::new(Kind::Defender);
    let link = format!("<{there}>; rel=\"next\"");
    github.once(Request::is_page, 1, |_| garble(|page| page.headers = vec![("Link", link)]));
    pulls_nothing(&github, other.url());
    let redirect = Response::error(307, "moved").with("Location", &there);
    github.once(Request::is_page, 1, |_| Some(Fault::Answer(redirect)));
    pulls_nothing(&github, other.url());
    defender.once(Request::is_page, 1, |_| garble(|page| page.body["@odata.nextLink"] = there.into()));
    pulls_nothing(&defender, other.url());
    assert_eq!(other.state().requests, 0);

    let renamed = Response::error(301, "moved").with("Location", "/repos/acme/shop/code-scanning/alerts");
    github.once(Request::is_page, 1, |_| Some(Fault::Answer(renamed)));
    assert_eq!(github.states("").len(), 7);
}

#[test]
fn a_server_that_says_nothing_or_too_much_is_given_up() {
    for bench in [Kind::Github, Kind::Imap].map(Bench::new) {
        bench.folder.write("c.toml", bench.console.source().replace("retries = 2", "retries = 0\ntimeout = '300ms'"));
        bench
            .console
            .on_request(|_, _| Some(Fault::Silence { takes_effect: false, tell: Some(std::sync::mpsc::channel().0) }));
        pulls_nothing(&bench, if bench.kind == Kind::Imap { "timed out" } else { "no whole answer in 300ms" });
    }
    let bench = Bench::new(Kind::Github);
    bench.once(Request::is_page, 1, |_| garble(|page| page.body = " ".repeat(65 << 20).into()));
    pulls_nothing(&bench, "limit of 64 MiB");
}

#[test]
fn the_dashboard_opens_a_pull_and_keeps_its_reviews_through_the_next_and_through_one_that_fails() {
    let bench = Bench::new(Kind::Github);
    let script =
        format!("mkdir t; SECRET='{SECRET}' TMPDIR=t cutline --from c.toml --open --map score=number; echo ended");
    let mut pty = Pty::start(&bench.folder.path(""), &script, (160, 40));
    pty.wait_for("c.jsonl · 7 ");
    // The store is attached a moment after the rows are drawn, and a review is refused until then.
    let is_reviewed = |_| {
        pty.send("gr");
        while !pty.text().contains("6 left") && pty.listen(Duration::from_secs(3)).is_some() {}
        pty.text().contains("6 left")
    };
    assert!((0..20).any(is_reviewed), "{}", pty.text());
    bench.console.state().edit(5, |alert| alert.is_closed = true);
    pty.send(":pull\r").wait_for("The new pull is in.").wait_for("c.jsonl · 6 ").wait_for("5 left");
    assert_eq!(bench.run("find t -name c.jsonl | wc -l").ok().out.trim(), "1");

    bench.console.on_request(|_, _| Some(Fault::Answer(Response::error(404, "gone"))));
    pty.send(":pull\r").wait_for("othing was pulled").wait_for("c.jsonl · 6 ");
    pty.send("q").wait_until("the end", |pty| pty.text().contains("ended"));
    assert_eq!(bench.run("ls t").ok().out, "");
}
