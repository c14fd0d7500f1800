//! Exceptions, suggestions and choices of rows, through every command. The queues are synthetic.

use serde_json::json;

use crate::support::Folder;

const QUEUE: &str = "\
id,time,rule,host,severity,verdict,confidence,truth
1,2026-05-01,probe,shop,low,escalate,0.6,benign
2,2026-05-01,probe,vault,low,close,0.99,real
3,2026-05-02,probe,shop,high,close,0.99,real
4,2026-05-02,probe,,low,close,0.99,benign
5,2026-05-03,sign-in,shop,low,close,0.93,real
6,2026-05-03,sign-in,shop,low,close,0.97,benign
";

const POLICY: &str = r#"version = 2
bar = 0.9
[[exception]]
name = "probes"
when = "rule == probe"
then = "close"
expires = 2026-06-30
[[exception]]
name = "sign-ins"
when = "rule == sign-in"
bar = 0.95
[[exception]]
name = "<the vault>"
when = "host == vault"
then = "escalate"
why = "it holds the keys"
"#;

const RULED: &str = "q.csv --policy p.toml --now 2026-06-01T00:00:00Z";

fn folder() -> Folder {
    let folder = Folder::with("q.csv", QUEUE);
    folder.write("p.toml", POLICY);
    folder
}

/// Thirty days in which `backup` is never real, and `malware` often.
fn month(number: u32) -> String {
    let row = |row: u32| {
        let (rule, truth) = [("backup", "benign"), ("malware", "real"), ("malware", "benign")][row as usize % 3];
        format!("{number}-{row},2026-{number:02}-{:02},{rule},{truth}\n", 1 + row / 30)
    };
    "id,time,rule,truth\n".to_owned() + &(0..900).map(row).collect::<String>()
}

#[test]
fn every_output_names_the_exception_that_decided() {
    let folder = folder();
    let items = folder.run(&format!("cutline score {RULED} --json")).json_lines();
    let said: Vec<_> = items.iter().map(|item| json!([item["decision"], item["rule"], item["exception"]])).collect();
    assert_eq!(
        json!(said),
        json!([
            ["close", "exception", "probes"],
            ["escalate", "exception", "<the vault>"],
            ["escalate", "floor", null],
            ["escalate", "unreadable", "<the vault>"],
            ["escalate", "bar", "sign-ins"],
            ["close", "cleared", "sign-ins"],
        ])
    );
    assert!(items[1]["why"].as_str().unwrap().contains("it holds the keys"));
    assert_eq!(items[3]["flags"], json!(["unreadable_for_exception"]));

    let report = folder.run(&format!("cutline eval {RULED} --json")).json();
    assert_eq!(
        json!([report["exceptions"][2]["real_kept_open"], report["exceptions"][2]["unreadable"]]),
        json!([1, 1])
    );
    assert!(report["setting"]["in_words"].as_str().unwrap().contains("never close when host == vault"));
    folder.run(&format!("cutline report {RULED} -o r.html")).ok();
    assert!(folder.read("r.html").contains("&lt;the vault&gt;"));
    assert_eq!(folder.run(&format!("cutline apply {RULED}")).json_lines()[0]["cutline"]["exception"], "<the vault>");
    assert_eq!(folder.run("cutline audit --store q.csv.cutline --id 1 --json").json_lines()[0]["exception"], "probes");
}

#[test]
fn a_pipe_decides_as_the_file_does_and_a_reopened_item_stays_open() {
    let folder = folder();
    let escalated =
        |command: &str| Vec::from_iter(folder.run(command).json_lines().iter().map(|line| line["id"].clone()));
    let piped = format!("cat q.csv | cutline apply {} --store s", RULED.replacen("q.csv", "-", 1));
    assert_eq!(escalated(&piped), ["2", "3", "4", "5"]);
    folder.run("cutline audit --store s --reopen 1").ok();
    assert_eq!(escalated(&piped), ["1", "2", "3", "4", "5"]);
    folder.run("cut -d, -f1-3,5- q.csv | cutline apply - --policy p.toml --store t").fails(2, "host");
}

#[test]
fn a_faulty_exception_is_refused_and_an_expired_one_is_named() {
    let folder = folder();
    folder.run("cutline eval q.csv --close-when 'truth == benign'").fails(2, "only known after triage");
    folder.run("cutline eval q.csv --escalate-when 'severity >= huge'").fails(2, "huge");
    folder.write("bad.toml", POLICY.replace("why =", "expires = 2027-01-01\nwhy ="));
    folder.run("cutline eval q.csv --policy bad.toml").fails(2, "may expire");
    folder
        .run("cutline eval q.csv --policy p.toml --now 2026-07-01T00:00:00Z")
        .fails(0, "'probes' expired on 2026-06-30");
}

#[test]
fn suggestions_are_certified_on_later_items_only_and_need_no_score() {
    let folder = Folder::with("march.csv", month(3));
    folder.write("april.csv", month(4));
    let found = folder.run("cutline suggest march.csv --json --save p.toml").json();
    assert_eq!(
        json!([found["seen_until"], found["suggestions"][0]["when"], found["suggestions"][1]]),
        json!(["2026-03-20", "rule == backup", null])
    );
    let checked = folder.run("cutline eval march.csv --policy p.toml --check --json").json();
    assert_eq!(json!([checked["certificate"]["incidents"], checked["confusion"]["tn"]]), json!([100, 300]));
    assert_eq!(
        folder.run("cutline tune april.csv --policy p.toml --save again.toml --json").cells(),
        [300, 300, 300, 0]
    );
    assert!(
        folder.read("again.toml").contains("version = 2")
            && folder.read("again.toml").contains("seen_until = 2026-03-20")
    );
    // Written with all of March in view, the same condition has nothing left to be judged on.
    folder.run("cutline eval march.csv --close-when 'rule == backup' --check").fails(1, "fitted to these labels");
    folder
        .run("cut -d, -f1-3 march.csv > raw.csv; cutline suggest raw.csv --save q.toml")
        .fails(1, "Nothing was saved");
    assert_eq!(folder.run("cutline suggest raw.csv --json").json()["suggestions"][0]["items"], 600);
}

#[test]
fn days_may_be_chosen_for_a_certificate_and_conditions_may_not() {
    let folder = folder();
    assert_eq!(folder.run("cutline eval q.csv --since 2026-05-02 --until 2026-05-02 --json").cells(), [1, 0, 1, 0]);
    let chosen = folder.run("cutline eval q.csv --where 'rule == sign-in' --json").json();
    assert_eq!(json!([chosen["items"], chosen["certificate"]["obstacle"]]), json!([2, "rows_selected"]));
    for command in ["eval --check", "tune --save t.toml", "plan"] {
        folder.run(&format!("cutline {command} q.csv --where 'host == shop'")).fails(2, "could leave the misses out");
    }
    folder.run("cutline apply q.csv --since 2026-05-02").fails(2, "every item");
    folder.run("cutline eval q.csv --since 2027-01-01").fails(2, "none of the 6 rows");
}

#[test]
fn chosen_days_cannot_hide_a_miss_that_has_no_time() {
    let caught: String = (0..100).map(|number| format!("r{number},2026-03-01,escalate,0.9,real\n")).collect();
    let queue = format!("id,time,verdict,confidence,truth\nb,2026-03-01,close,0.99,benign\n{caught}");
    let check = "cutline eval q.csv --since 2026-03-01 --check";
    Folder::with("q.csv", format!("{queue}u,,escalate,0.99,real\n")).run(check).ok();
    Folder::with("q.csv", format!("{queue}u,,close,0.99,real\n")).run(check).fails(1, "no time");
}
