//! A policy in use: the running test, the stop, the scope, the sign-off and `status`.

use serde_json::{Value, json};

use super::{Running, column, wait_for};
use crate::support::{Folder, Ran, fixture};

const HEADER: &str = "id,time,rule,verdict,confidence,truth\n";
const APPLY: &str = "cutline apply day.csv --policy p.toml";

/// `count` rows with the ids `prefix` and a number, and then the `rest`.
fn rows(prefix: &str, count: usize, rest: &str) -> String {
    (0..count).map(|number| format!("{prefix}{number},{rest}\n")).collect()
}

/// A folder with a certified policy, chosen on twenty days that each had 20 incidents and 40 closures.
fn signed_off() -> (Folder, Ran) {
    let mut past = HEADER.to_owned();
    for day in 10..30 {
        past += &rows(&format!("R{day}-"), 20, &format!("2026-03-{day},login,escalate,0.9,real"));
        past += &rows(&format!("B{day}-"), 40, &format!("2026-03-{day},scan,close,0.95,benign"));
    }
    let folder = Folder::with("past.csv", past);
    let tuned = folder.run("CUTLINE_USER=ann cutline tune past.csv --store s --save p.toml").ok();
    (folder, tuned)
}

/// Writes a day in April with 20 escalations, and 40 items of `rule` that the triager closes and the file labels `truth`.
fn write_day(folder: &Folder, day: u32, rule: &str, truth: &str) {
    let escalated = rows(&format!("E{day}-"), 20, &format!("2026-04-{day:02},login,escalate,0.9,"));
    let closed = rows(&format!("C{day}-"), 40, &format!("2026-04-{day:02},{rule},close,0.95,{truth}"));
    folder.write("day.csv", format!("{HEADER}{escalated}{closed}"));
}

fn apply_day(folder: &Folder, day: u32, flags: &str) -> Ran {
    write_day(folder, day, "scan", "");
    folder.run(&format!("{APPLY} {flags}"))
}

/// Writes `labels.csv`, which calls the waiting sample `truth` and the day's escalations real.
fn write_labels(folder: &Folder, day: u32, truth: &str) {
    let waiting = folder.run("cutline audit --store s --unchecked --json").json_lines();
    let sample: String = waiting.iter().map(|line| format!("{},{truth}\n", line["id"].as_str().unwrap())).collect();
    folder.write("labels.csv", format!("id,truth\n{sample}{}", rows(&format!("E{day}-"), 20, "real")));
}

fn check(folder: &Folder, day: u32, truth: &str) {
    write_labels(folder, day, truth);
    let said = folder.run("cutline audit --store s --labels labels.csv").ok().err;
    assert!(!said.contains("warning"), "{said}");
}

fn status_with(folder: &Folder, flags: &str) -> Value {
    let ran = folder.run(&format!("cutline status --store s --json {flags}"));
    let status: Value = serde_json::from_str(&ran.out).expect(&ran.err);
    assert_eq!(ran.code, i32::from(status["state"] == "stopped" || status["state"] == "refuted"));
    status
}

fn status(folder: &Folder) -> Value {
    status_with(folder, "")
}

fn picked(status: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|key| status[key].clone()).collect()
}

/// The distinct rules in some lines of output, in order.
fn rules(out: &str, pointer: &str) -> String {
    let lines: Vec<Value> = out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let all = column(&lines, pointer);
    let mut rules: Vec<&str> = all.split(' ').collect();
    rules.dedup();
    rules.join(" ")
}

#[test]
fn the_price_is_told_at_sign_off_and_the_saved_share_is_the_one_that_is_drawn() {
    let (folder, tuned) = signed_off();
    let price =
        "14.3% of its closures are marked for a check. That is 6 checks a day; a miss rate of 20% would stop it";
    assert!(tuned.err.contains(price), "{}", tuned.err);
    assert!(folder.run("cutline report past.csv --policy p.toml -o r.html && cat r.html").ok().out.contains(price));
    folder.write("day.csv", HEADER.to_owned() + &rows("C", 2000, "2026-04-01,scan,close,0.95,"));
    folder.run(APPLY).ok();
    assert!((240..335).contains(&status(&folder)["unchecked"].as_u64().unwrap()));
}

#[test]
fn evidence_adds_up_across_runs_and_an_item_that_comes_again_counts_once() {
    let (folder, _) = signed_off();
    for day in 1..=12 {
        let ran = apply_day(&folder, day, "--sample 50%").ok();
        assert!(!ran.err.contains("warning"), "{}", ran.err);
        check(&folder, day, "benign");
        if day == 1 {
            folder.run(APPLY).ok();
            assert_eq!(
                picked(&status(&folder), &["state", "closed", "escalated", "caught"]),
                json!(["unproven", 40, 20, 20])
            );
        }
    }
    let status = status(&folder);
    assert_eq!(picked(&status, &["state", "closed", "unchecked", "hours_saved"]), json!(["certified", 480, 0, 80.0]));
    assert_eq!(picked(&status["policies"][0], &["certified", "saved_by", "runs"]), json!([true, "ann", 13]));
    folder.write("day.csv", HEADER.to_owned() + &rows("J", 3, "2026-07-01,scan,close,0.95,"));
    folder.run(APPLY).ok();
    let text = folder.run("cutline status --policy p.toml").ok().out;
    assert!(text.contains("Unproven: 2026 Q3") && text.contains("2026 Q2 ended certified"), "{text}");
}

#[test]
fn a_stop_holds_until_someone_resumes_it_and_the_misses_stay_on_record() {
    let (folder, _) = signed_off();
    apply_day(&folder, 1, "--sample 50%").ok();
    check(&folder, 1, "real");
    let misses = status(&folder)["known_misses"].clone();
    let stopped = apply_day(&folder, 2, "");
    stopped.fails(1, "cutline resume");
    assert_eq!((stopped.out.lines().count(), rules(&stopped.out, "/cutline/rule").as_str()), (60, "stopped"));
    assert_eq!(rules(&folder.run("cutline score day.csv --policy p.toml --json").ok().out, "/rule"), "stopped");
    let measured = folder.run("cutline eval past.csv --policy p.toml --json");
    assert!(measured.err.contains("Stopped on"), "{}", measured.err);
    assert_eq!(measured.cells(), [400, 0, 800, 0]);

    folder.run("cutline resume --store s").fails(2, "--note");
    folder.run("CUTLINE_USER=bob cutline resume --store s --note 'the prompt is mended'").ok();
    folder.run("cutline resume --store s --note again").fails(1, "not stopped");
    let resumed = folder.run(APPLY).ok();
    assert!(resumed.err.contains("40 closed") && resumed.err.contains("Refuted"), "{}", resumed.err);
    let status = status(&folder);
    assert_eq!(picked(&status, &["state", "closed", "escalated", "known_misses"]), json!(["refuted", 80, 40, misses]));
    let events = status["events"].as_array().unwrap();
    assert_eq!(column(events, "/event"), "policy stop resume");
    assert_eq!(picked(&events[2], &["who", "note"]), json!(["bob", "the prompt is mended"]));
}

#[test]
fn taking_the_labels_back_does_not_lift_a_stop() {
    let (folder, _) = signed_off();
    apply_day(&folder, 1, "--sample 100%").ok();
    for truth in ["real", "benign"] {
        folder.write("labels.csv", "id,truth\n".to_owned() + &rows("C1-", 40, truth));
        folder.run("cutline audit --store s --labels labels.csv").ok();
    }
    assert_eq!(picked(&status(&folder), &["state", "known_misses"]), json!(["stopped", 0]));
}

#[test]
fn labels_in_a_later_pull_are_checks_and_stop_the_policy_before_that_pull_closes_anything() {
    let (folder, _) = signed_off();
    apply_day(&folder, 1, "--sample 50%").ok();
    write_day(&folder, 1, "scan", "benign");
    folder.run(APPLY).ok();
    assert_eq!(status(&folder)["unchecked"], 0);
    assert_eq!(folder.run("cutline audit --store s --unchecked").code, 1);
    write_day(&folder, 1, "scan", "real");
    folder.write("day.csv", folder.read("day.csv") + &rows("N", 5, "2026-04-02,scan,close,0.95,"));
    folder.run(APPLY).fails(1, "40 of about 60 incidents were closed");
    assert_eq!(status(&folder)["closed"], 40);
}

#[test]
fn labels_that_come_with_their_closures_give_an_estimate_and_certify_nothing() {
    let (folder, _) = signed_off();
    folder.run("cutline apply past.csv --policy p.toml --sample 100%").ok();
    let status = status(&folder);
    assert_eq!(picked(&status, &["state", "unchecked"]), json!(["unproven", 800]));
    assert_eq!(status["miss_rate"]["estimate"], 0.0);
}

#[test]
fn the_alerts_of_one_incident_or_one_burst_are_one_miss() {
    let grouped = ("incident", "I-7", "--map group=incident");
    for (field, value, flags) in [grouped, ("title", "Odd login", ""), ("host", "web-3", "")] {
        let burst = rows("C", 30, &format!("2026-04-01T09:10:00Z,close,0.95,{value}"));
        let folder = Folder::with("q.csv", format!("id,time,verdict,confidence,{field}\n{burst}"));
        folder.write("labels.csv", "id,truth\n".to_owned() + &rows("C", 30, "real"));
        folder.run(&format!("cutline apply q.csv --store s --sample 100% {flags}")).ok();
        folder.run("cutline audit --store s --labels labels.csv").ok();
        assert_ne!(status(&folder)["state"], "stopped", "{field}");
    }
}

#[test]
fn an_incident_that_also_reached_a_person_is_no_miss() {
    let closed: String = (0..10).map(|number| format!("C{number},2026-04-01,close,0.95,real,I{number}\n")).collect();
    let folder = Folder::with(
        "q.csv",
        format!("id,time,verdict,confidence,truth,incident\n{}", &closed[..closed.find("C2").unwrap()]),
    );
    folder.run("cutline apply q.csv --store s --map group=incident").ok();
    assert_eq!(status(&folder)["known_misses"], 2);
    folder.write("q.csv", "id,time,verdict,confidence,truth,incident\nE,2026-04-02,escalate,0.9,real,I0\n");
    folder.run("cutline apply q.csv --store s --map group=incident").ok();
    assert_eq!(picked(&status(&folder), &["known_misses", "caught"]), json!([1, 1]));
}

#[test]
fn a_sample_that_nobody_checks_for_45_days_stops_a_policy_that_was_saved_with_a_share() {
    let (folder, _) = signed_off();
    apply_day(&folder, 1, "--now 2026-04-01T12:00:00Z").ok();
    let warned = apply_day(&folder, 2, "--now 2026-05-16T11:00:00Z").ok().err;
    assert!(warned.contains("the oldest for 44 days") && warned.contains("stops in 1 day"), "{warned}");
    assert_eq!(status_with(&folder, "--now 2026-05-16T12:00:00Z")["stop"]["cause"], "unchecked");
    apply_day(&folder, 3, "--now 2026-05-16T12:00:00Z").fails(1, "nobody has checked the sample for 45 days");
    folder.run("cutline resume --store s --note 'we are back' --now 2026-05-17T00:00:00Z").ok();
    apply_day(&folder, 3, "--now 2026-06-01T00:00:00Z").ok();
    let first = folder.run("cutline audit --store s --unchecked --json").json_lines()[0]["id"].clone();
    folder.run(&format!("cutline audit --store s --benign {first} --now 2026-06-30T00:00:00Z")).ok();
    apply_day(&folder, 4, "--now 2026-07-15T00:00:00Z").ok();

    for now in ["2026-04-01T12:00:00Z", "2026-09-01T12:00:00Z"] {
        folder.run(&format!("cutline apply day.csv --bar 0.9 --sample 50% --store flags --now {now}")).ok();
    }
}

#[test]
fn a_stop_by_hand_and_its_end_reach_a_followed_stream() {
    let folder = Folder::with("q.csv", "id,severity,verdict,confidence\na,low,close,0.99\nb,high,close,0.99\n");
    let mut apply = Running::start(&folder, "cutline apply q.csv --follow --store s");
    assert_eq!(apply.next()["id"], "b");
    wait_for(|| status(&folder)["closed"] == 1);
    folder.run("cutline stop --store s --note 'an incident is under way' && echo c,low,close,0.99 >>q.csv").ok();
    assert_eq!(apply.next()["cutline"]["rule"], "stopped");
    wait_for(|| folder.read("stderr").contains("an incident is under way"));
    folder.run("cutline resume --store s --note over && echo d,low,close,0.99 >>q.csv").ok();
    wait_for(|| status(&folder)["closed"] == 2);
    assert_eq!(apply.stop(), Some(0));
    folder.run("cutline stop --store mistyped").fails(2, "there is no store");
}

#[test]
fn a_kill_at_any_point_keeps_the_labels_and_their_stop_together() {
    let folder = Folder::with("q.csv", "id,verdict,confidence\n".to_owned() + &rows("C", 1000, "close,0.95"));
    folder.write("labels.csv", "id,truth\n".to_owned() + &rows("C", 1000, "real"));
    folder.run("cutline apply q.csv --store fresh").ok();
    let started = std::time::Instant::now();
    folder.run("cp fresh whole && cutline audit --store whole --labels labels.csv").ok();
    let whole = started.elapsed();
    for tenths in 1..=12 {
        folder.run("rm -f s s-wal s-shm && cp fresh s").ok();
        let labelling = Running::start(&folder, "cutline audit --store s --labels labels.csv");
        // The sleep chooses the moment of the kill, and no outcome waits on it.
        std::thread::sleep(whole * tenths / 10);
        drop(labelling);
        let reviews = folder.run("cutline audit --store s --reviews --json").out.lines().count();
        let status = status(&folder);
        let stops = status["events"].as_array().unwrap().iter().filter(|event| event["event"] == "stop").count();
        let outcome = (reviews, status["known_misses"].as_u64().unwrap(), stops);
        assert!(outcome == (0, 0, 0) || outcome == (1000, 1000, 1), "{outcome:?}");
    }
}

#[test]
fn a_stop_that_a_killed_run_did_not_record_still_holds() {
    let real = rows("C", 20, "close,0.95,real");
    let folder = Folder::new();
    let mut apply = Running::start(&folder, "cutline apply - --bar 0.9 --floor off --store s");
    let input = format!("id,verdict,confidence,truth\n{real}{}", rows("B", 2000, "close,0.95,"));
    std::io::Write::write_all(apply.child.stdin.as_mut().unwrap(), input.as_bytes()).unwrap();
    wait_for(|| folder.run("cutline audit --store s --id C19").code == 0);
    drop(apply);
    assert_eq!(status(&folder)["state"], "stopped");
    folder.run("printf 'id,verdict\\nx,close\\n' | cutline apply - --store s").fails(1, "0 closed");
}

#[test]
fn a_new_rule_stays_open_in_every_command_until_a_policy_covers_it() {
    let (folder, _) = signed_off();
    write_day(&folder, 1, "consent", "benign");
    let first = folder.run(APPLY).ok();
    assert_eq!(rules(&first.out, "/cutline/rule"), "verdict out_of_scope");
    assert!(first.err.contains("warning: The policy has never seen the rule 'consent'"), "{}", first.err);
    let second = folder.run(APPLY).ok().err;
    assert!(second.contains("40 out of scope") && !second.contains("warning"), "{second}");
    assert_eq!(rules(&folder.run("cutline score day.csv --policy p.toml --json").out, "/rule"), "verdict out_of_scope");
    assert_eq!(folder.run("cutline eval day.csv --policy p.toml --json").cells(), [0, 40, 0, 0]);
    assert!(
        folder.run("cutline sql --dialect duckdb --decide --rule --policy p.toml").ok().out.contains("'out_of_scope'")
    );
    assert_eq!(picked(&status(&folder)["new"][0], &["field", "value", "items"]), json!(["rule", "consent", 40]));

    for (condition, closed) in [("rule == consent", 40), ("confidence > 0.9", 0), ("rule == con*", 0)] {
        let cells =
            folder.run(&format!("cutline eval day.csv --policy p.toml --close-when '{condition}' --json")).cells();
        assert_eq!(cells[2], closed, "{condition}");
    }
    folder
        .run("sed s/,rule,/,kind,/ day.csv >renamed.csv && cutline apply renamed.csv --policy p.toml")
        .fails(2, "rule");
    folder.run("cutline tune past.csv day.csv --policy p.toml --save p.toml").ok();
    assert!(folder.run(APPLY).ok().err.contains("40 closed"));
    let status = status(&folder);
    assert_eq!((&status["new"], &status["policies"][1]["changes"]), (&json!([]), &json!("It changed the scope.")));
}

#[test]
fn a_rule_field_whose_values_are_mostly_new_is_no_scope() {
    let own_rule =
        |kind: &str, rest: &str| (0..200).map(|n| format!("{kind}{n},on {kind}{n},{rest}\n")).collect::<String>();
    let past = format!("id,rule,verdict,truth\n{}{}", own_rule("R", "escalate,real"), own_rule("B", "close,benign"));
    let folder = Folder::with("past.csv", past);
    assert!(!folder.run("cutline tune past.csv --save p.toml && cat p.toml").ok().out.contains("[scope]"));
}

#[test]
fn another_triager_closes_nothing() {
    let past = format!("id,kind,truth\n{}{}", rows("R", 100, "escalate,real"), rows("B", 100, "close,benign"));
    let folder = Folder::with("past.csv", past);
    let answer = r#"sed -E 's/.*"id":"(R[0-9]+)".*/{"id":"\1","verdict":"escalate","confidence":0.9}/
        t
        s/.*"id":"(B[0-9]+)".*/{"id":"\1","verdict":"close","confidence":0.9}/'"#;
    folder.write("triager.sh", answer);
    folder.write("rubric.md", "Close whatever looks harmless.");
    let ask = "cutline ask past.csv --with 'sh triager.sh' --batch 200";
    folder.run(&format!("{ask} >asked.jsonl && cutline tune asked.jsonl --save p.toml")).ok();
    for (flags, counts) in [("", "100 closed"), ("--rubric rubric.md", ": 0 closed")] {
        let said = folder.run(&format!("{ask} {flags} >now.jsonl && cutline apply now.jsonl --policy p.toml")).ok().err;
        assert!(said.contains(counts), "{said}");
    }
}

#[test]
fn each_closure_keeps_its_sign_off_and_an_edit_or_a_flag_voids_it() {
    let (folder, _) = signed_off();
    let runs = [
        ("true", "", "certified"),
        ("sed -i 's/^minutes = .*/minutes = 7 # measured/' p.toml", "--bar 0.95", "certified"),
        ("true", "--bar 0.5", "overridden"),
        ("true", "--close maybe", "overridden"),
        ("sed -i 's/^bar = .*/bar = 0.1/' p.toml", "", "edited"),
        ("sed -i '/^hash/d' p.toml", "", "edited"),
        ("sed -i '/^saved_by/d' p.toml", "", "unverified"),
        ("sed -i 's/^certified = true/certified = false/' p.toml", "", "uncertified"),
    ];
    for (day, (edit, flags, signature)) in (1..).zip(runs) {
        folder.run(edit).ok();
        let said = apply_day(&folder, day, flags).ok().err;
        assert_eq!(said.contains("warning: The policy says"), ["overridden", "edited"].contains(&signature), "{said}");
        let closure = folder.run(&format!("cutline audit --store s --id C{day}-0 --json")).json();
        assert_eq!(
            picked(&closure["sign_off"], &["signature", "certified"]),
            json!([signature, signature == "certified"])
        );
    }
}

#[test]
fn drift_is_told_once_across_small_runs_and_doubles_the_sample() {
    let (folder, _) = signed_off();
    let mut warnings = 0;
    for run in 0..8 {
        folder.write("day.csv", HEADER.to_owned() + &rows(&format!("C{run}-"), 20, "2026-04-01,scan,close,0.95,"));
        warnings += folder.run(APPLY).ok().err.matches("warning: Drift").count();
    }
    assert_eq!((warnings, &status(&folder)["drift"][0]["share"]), (1, &json!(1.0)));
    let store = rusqlite::Connection::open(folder.path("s")).unwrap();
    let shares = store.query_row("SELECT min(share), max(share) FROM runs", [], |row| row.try_into());
    assert_eq!(shares, Ok((0.143, 0.25)));
}

#[test]
fn a_released_store_has_a_status_before_and_after_its_upgrade() {
    for name in ["version-1", "version-3"] {
        let released = std::fs::read(fixture(&format!("store/{name}.cutline"))).unwrap();
        let folder = Folder::with("s", &released);
        let closures = folder.run("cutline audit --store s --json").json_lines();
        let before = status(&folder);
        assert!(std::fs::read(folder.path("s")).unwrap() == released, "{name} has changed");
        assert!((1..=closures.len() as u64).contains(&before["closed"].as_u64().unwrap()), "{before}");
        assert_eq!(before["policies"][0]["signature"], "unverified");
        folder.run("cutline stop --store s && cutline resume --store s --note upgraded").ok();
        let keys = ["closed", "escalated", "known_misses", "months", "policies"];
        assert_eq!(picked(&status(&folder), &keys), picked(&before, &keys));
    }
}

#[test]
fn items_that_were_reviewed_before_they_closed_certify_nothing() {
    let (folder, _) = signed_off();
    let benign = rows("C", 300, "2026-04-01,scan,close,0.95,");
    let real = rows("M", 300, "2026-04-01,scan,close,0.95,");
    let escalated = rows("E", 300, "2026-04-01,login,escalate,0.9,");
    apply_day(&folder, 2, "--sample 0").ok();
    folder.write("day.csv", format!("{HEADER}{benign}{real}{escalated}"));
    let labels = [rows("C", 300, "benign"), rows("M", 300, "real"), rows("E", 300, "real")].concat();
    folder.write("labels.csv", format!("id,truth\n{labels}"));
    folder.run("cutline stop --store s").ok();
    folder.run(APPLY).fails(1, "Stopped");
    folder.run("cutline audit --store s --labels labels.csv && cutline resume --store s --note over").ok();
    folder.run(&format!("{APPLY} --sample 50%")).ok();
    let keys = ["state", "closed", "caught", "checked", "unchecked"];
    assert_eq!(picked(&status(&folder), &keys), json!(["unproven", 340, 300, 0, 0]));
}

/// A folder whose store has had one day under `target`, with every item labelled afterwards: 30 of 230 incidents closed.
fn missing_13_percent(target: &str) -> Folder {
    let benign = rows("C", 400, "2026-04-01,scan,close,0.95,");
    let real = rows("M", 30, "2026-04-01,scan,close,0.95,");
    let escalated = rows("E", 200, "2026-04-01,login,escalate,0.9,");
    let folder = Folder::with("day.csv", format!("{HEADER}{benign}{real}{escalated}"));
    folder.run(&format!("cutline apply day.csv --store s --sample 100% --max-miss {target}")).ok();
    let labels = [rows("C", 400, "benign"), rows("M", 30, "real"), rows("E", 200, "real")].concat();
    folder.write("labels.csv", format!("id,truth\n{labels}"));
    folder.run("cutline audit --store s --labels labels.csv").ok();
    folder.write("day.csv", HEADER.to_owned() + &rows("N", 2, "2026-04-02,scan,close,0.95,"));
    folder
}

#[test]
fn a_stricter_target_neither_stops_nor_refutes_by_the_days_of_a_looser_one() {
    let folder = missing_13_percent("20%");
    folder.run("cutline apply day.csv --store s --max-miss 5%").ok();
    assert_eq!(picked(&status(&folder), &["state", "known_misses"]), json!(["unproven", 30]));
}

#[test]
fn a_target_that_is_loosened_afterwards_does_not_certify_the_days_before() {
    let folder = missing_13_percent("12%");
    folder.run("cutline apply day.csv --store s --max-miss 40%").ok();
    assert_eq!(status(&folder)["state"], "unproven");
    assert_eq!(status(&missing_13_percent("40%"))["state"], "certified");
}

#[test]
fn one_reported_miss_that_happens_to_be_in_the_sample_refutes_nothing() {
    let (folder, _) = signed_off();
    apply_day(&folder, 1, "--sample 100%").ok();
    folder.write("labels.csv", "id,truth\nC1-0,real\n");
    folder.run("cutline audit --store s --labels labels.csv").ok();
    assert_eq!(picked(&status(&folder), &["state", "known_misses"]), json!(["unproven", 1]));
}

#[test]
fn a_closure_that_is_reopened_has_saved_no_time() {
    let (folder, _) = signed_off();
    apply_day(&folder, 1, "").ok();
    folder.run("cutline audit --store s --id C1-0 --reopen-all --yes").ok();
    assert!((status(&folder)["hours_saved"].as_f64().unwrap() - 6.5).abs() < 1e-6);
}

#[test]
fn tuning_again_brings_in_only_the_new_rules_that_have_a_label() {
    let (folder, _) = signed_off();
    let unread = rows("U", 5, "2026-03-29,consent,close,0.99,");
    let read = rows("L", 5, "2026-03-29,backup,close,0.99,benign");
    folder.write("past.csv", folder.read("past.csv") + &unread + &read);
    let tuned = folder.run("cutline tune past.csv --policy p.toml --save p.toml").ok();
    assert!(tuned.err.contains("has never seen the rule 'consent', so"), "{}", tuned.err);
    folder.write("day.csv", format!("{HEADER}{unread}{read}"));
    assert!(folder.run(APPLY).ok().err.contains("5 escalated (5 out of scope)"));
    assert_eq!(picked(&status(&folder), &["closed", "withheld"]), json!([5, 5]));
}

#[test]
fn an_edit_that_weakens_the_stop_voids_the_sign_off() {
    let (folder, _) = signed_off();
    let edits = [
        ("s/^sample = .*/sample = 0.5/", "certified"),
        ("s/^sample = .*/sample = 0.001/", "edited"),
        ("/^sample/d", "edited"),
        ("/^least_sample/d", "edited"),
        ("s/^incidents_per_escalation = .*/incidents_per_escalation = 0.5/", "edited"),
        ("/^closed_share/d", "edited"),
        ("$a [bursts]\\nrule = []", "edited"),
    ];
    for (day, (edit, signature)) in (1..).zip(edits) {
        write_day(&folder, day, "scan", "");
        folder.run(&format!("sed '{edit}' p.toml >edited.toml && cutline apply day.csv --policy edited.toml")).ok();
        let closure = folder.run(&format!("cutline audit --store s --id C{day}-0 --json")).json();
        assert_eq!(closure["sign_off"]["signature"], signature, "{edit}");
    }
}

#[test]
fn a_pull_without_the_rules_field_closes_nothing_although_the_scope_has_blanks() {
    const BLANK: &str = r#"{"id":"n","verdict":"close","confidence":0.99}"#;
    let mut past = String::new();
    for number in 0..600 {
        let (verdict, truth) = if number % 2 == 0 { ("close", "benign") } else { ("escalate", "real") };
        let mut item = json!({"id": number, "verdict": verdict, "confidence": 0.95, "truth": truth});
        if number % 3 > 0 {
            item["rule"] = "scan".into();
        }
        past += &format!("{item}\n");
    }
    let folder = Folder::with("past.jsonl", past);
    folder.run("cutline tune past.jsonl --store s --save p.toml").ok();
    folder.write("renamed.jsonl", BLANK.replace('}', r#","detection":"ransomware"}"#) + "\n");
    for pull in ["renamed.jsonl", "- <renamed.jsonl"] {
        let escalated = folder.run(&format!("cutline apply --policy p.toml {pull}")).json_lines();
        assert_eq!(column(&escalated, "/cutline/rule"), "out_of_scope");
    }
    folder.write("mixed.jsonl", format!("{BLANK}\n{}\n", BLANK.replace(r#""n""#, r#""k","rule":"scan""#)));
    folder.write("blank.csv", "id,rule,verdict,confidence\nc,,close,0.99\n");
    folder.run("cutline apply mixed.jsonl --policy p.toml").fails(0, "2 closed");
    folder.run("cutline apply blank.csv --policy p.toml").fails(0, "1 closed");
}
