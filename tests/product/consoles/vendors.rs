//! The habits of single vendors, each of which could pass for an empty or a whole queue.

use serde_json::json;

use super::stand_ins::{Alert, Fault, Kind, Request, Response};
use super::{Bench, PUSH, garble};
use crate::support::Folder;

#[test]
fn an_index_that_may_not_be_read_is_neither_an_empty_queue_nor_a_reason_to_settle_a_closure() {
    let bench = Bench::decided(Kind::Elastic, 2);
    let blind = json!({"_shards": {"total": 0, "successful": 0}, "hits": {"total": {"value": 0}, "hits": []}});
    bench.console.on_request(move |_, _| Some(Fault::Answer(Response::ok(blind.clone()))));
    bench.run("cutline pull c.toml").fails(2, "reached no index");
    assert!(bench.run(PUSH).out.contains("reached no index"));
    bench.console.mend();
    bench.run(PUSH).ok();
    assert_eq!(bench.changes(), "close 1");
}

#[test]
fn a_full_page_without_a_link_is_not_the_last_even_where_skipping_runs_out() {
    for (kind, past_the_limit) in [
        (Kind::Defender, Response::ok(json!({"value": []}))),
        (Kind::Defender, Response::error(400, "$skip is too large")),
        (Kind::Sentinel, Response::error(400, "there is no $skip")),
    ] {
        let bench = Bench::new(kind);
        bench.console.state().alerts = (1..=24).map(|number| Alert { number, ..Alert::default() }).collect();
        bench.console.on_request(move |request, _| match request.query.get("$skip") {
            Some(skip) if skip != "3" => Some(Fault::Answer(past_the_limit.clone())),
            _ => garble(|page| page.body.as_object_mut().unwrap().retain(|name, _| !name.ends_with("nextLink"))),
        });
        assert_eq!(bench.states("").len(), 24);
        assert_eq!(bench.states("--since 2026-03-04").len(), 18);
    }
}

#[test]
fn an_empty_list_is_believed_only_once_the_account_has_shown_that_it_may_read() {
    for (kind, path, status, naming) in [
        (Kind::Issues, "/user", 401, "SECRET"),
        (Kind::Jira, "/rest/api/2/myself", 401, "SECRET"),
        (Kind::Jira, "/rest/api/2/project/HELP", 404, "may not browse"),
    ] {
        let bench = Bench::decided(kind, 2);
        bench.console.state().alerts.clear();
        assert_eq!(bench.run("cutline pull c.toml").ok().out, "");
        let refusal = Response::error(status, "no");
        bench.console.on_request(move |request, _| (request.path == path).then(|| Fault::Answer(refusal.clone())));
        bench.run("cutline pull c.toml").fails(2, naming);
        let pushed = bench.run(PUSH);
        assert!(pushed.code != 0 && !pushed.out.contains("gone"), "{}", pushed.out);
    }
}

#[test]
fn a_jira_token_that_runs_out_during_a_pull_does_not_shorten_the_list() {
    let bench = Bench::new(Kind::Jira);
    let visitor = Response::ok(json!({"issues": []})).with("X-Seraph-LoginReason", "AUTHENTICATED_FAILED");
    bench.once(Request::is_page, 2, |_| Some(Fault::Answer(visitor)));
    bench.run("cutline pull c.toml").fails(2, "as it answers a visitor");
}

#[test]
fn microsoft_365s_throttling_is_waited_out_in_a_pull_and_in_a_push() {
    let bench = Bench::decided(Kind::Exchange, 2);
    for (command, step) in [("cutline pull c.toml", "FETCH"), (PUSH, "MOVE")] {
        let mut throttle = Some("BAD Request is throttled. Suggested Backoff Time: 300 milliseconds");
        bench.console.on_request(move |request, _| {
            throttle.take_if(|_| request.method == step).map(|words| Fault::Answer(Response::ok(words.into())))
        });
        assert!(bench.run(command).ok().err.contains("trying again in 0.3 s"));
    }
    assert_eq!(bench.changes(), "close 1");
}

#[test]
fn a_server_without_keywords_names_the_folder_that_it_needs() {
    let bench = Bench::new(Kind::Exchange);
    bench.folder.write("c.toml", bench.console.source().replace("move_to = 'Done'", ""));
    bench.decide(2);
    assert!(bench.run(PUSH).out.contains("name it in move_to"));
    assert_eq!(bench.changes(), "");
}

/// A folder with a console whose program is `script`, in a folder beside the one that commands run in.
fn with_program(script: &str) -> Folder {
    let folder = Folder::with("own/c.toml", "kind = 'command'\nrun = ['./console', 'a b']\ntimeout = '2s'\n");
    folder.write("own/console", format!("#!/bin/sh\n{script}\n"));
    folder.run("chmod +x own/console").ok();
    folder
}

const ITEM: &str = r#"echo '{"key": "T-1", "open": true, "record": {"id": "T-1", "title": "Odd"}}'"#;
const END: &str = r#"echo '{"end": true}'"#;

#[test]
fn a_program_runs_beside_its_source_file_and_is_told_what_is_wanted() {
    let folder = with_program(&format!("cat >\"$1\"; {ITEM}; {ITEM}; {END}"));
    assert_eq!(folder.run("cutline pull own/c.toml --open --since 2026-03-01").json_lines().len(), 1);
    assert_eq!(folder.read("own/a b"), "{\"action\":\"list\",\"since\":\"2026-03-01T00:00:00Z\",\"open\":true}\n");
}

#[test]
fn a_programs_answer_counts_only_when_it_is_whole_and_sound() {
    for (script, naming) in [
        (ITEM.to_owned(), "did not end"),
        (format!("{ITEM}; {END}; echo \"no: $MY_TOKEN\" >&2; exit 3"), "exit status: 3 (no: [hidden])"),
        (format!("{END}; {ITEM}"), "line 2 after its end"),
        (format!("echo Loading; {END}"), "line 1 of console"),
        (format!("{}; {END}", ITEM.replace("true", "\"no\"")), "neither true nor false"),
        (format!("{ITEM}; sleep 30"), "printed nothing for 2s"),
    ] {
        let ran = with_program(&script).run("MY_TOKEN=made-up-token cutline pull own/c.toml");
        ran.fails(2, naming);
        assert_eq!(ran.out, "");
    }
}

#[test]
fn a_program_that_succeeds_without_closing_has_failed() {
    let folder = with_program(&format!("{ITEM}; {END}"));
    folder.run("cutline pull own/c.toml | cutline apply - --close-when 'title == Odd' --store s").ok();
    let ran = folder.run("cutline push own/c.toml --store s --yes");
    assert!(ran.code == 1 && ran.out.contains("left the item as it was"), "{}", ran.out);
}
