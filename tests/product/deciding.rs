//! The decision, its figures, the certificate and policy files, from the command line.

use serde_json::json;

use crate::support::Folder;

const QUEUE: &str = "\
id,time,rule,severity,verdict,confidence,truth
on-bar,2026-05-01T23:30:00Z,scan,low,close,0.85,benign
under-bar,2026-05-01T10:00:00Z,scan,low,close,0.84,benign
on-floor,2026-05-02T10:00:00Z,dump,high,close,0.99,real
lost,2026-05-02T11:00:00Z,login,medium,close,0.9,real
kept,2026-05-04T10:00:00Z,login,low,escalate,0.99,real
hole,2026-05-04T11:00:00Z,scan,low,close,NaN,benign
odd,2026-05-04T12:00:00Z,scan,sev9,close,0.99,benign
open,2026-05-04T13:00:00Z,scan,info,close,0.99,
";

/// Real items score from 100 up and benign ones under 100, but for two real ones at 40 and 60.
fn scored(real: usize) -> String {
    let rows = (0..real).map(|n| format!("{},real\n", 100 + n)).chain((0..100).map(|n| format!("{n},benign\n")));
    format!("score,truth\n40,real\n60,real\n{}", rows.collect::<String>())
}

#[test]
fn each_rule_names_its_items() {
    let lines = Folder::with("q.csv", QUEUE).run("cutline score q.csv --bar 85% --json").json_lines();
    let rules: Vec<_> = lines.iter().map(|line| line["rule"].as_str().unwrap()).collect();
    assert_eq!(rules, ["cleared", "bar", "floor", "cleared", "verdict", "unreadable", "unreadable", "cleared"]);
}

#[test]
fn the_figures_add_up() {
    let ran = Folder::with("q.csv", QUEUE).run("cutline eval q.csv --bar 0.85 --minutes 7 --budget 1 --by rule --json");
    assert!(ran.err.contains("line 7") && ran.err.contains("'sev9'"), "{}", ran.err);
    let report = ran.json();
    assert_eq!(report["confusion"], json!({"tp": 2, "fp": 3, "tn": 1, "fn": 1}));
    assert_eq!([&report["days"], &report["unreadable"], &report["analyst_minutes_saved"]], [4, 2, 7]);
    assert_eq!(report["load"], json!({"per_day": 1.25, "peak_day": 3, "over_budget": true}));
    assert_eq!([&report["floor"]["per_day"], &report["floor"]["incidents_saved"]], [0.25, 1.0]);
    assert_eq!([&report["slices"][0]["value"], &report["slices"][1]["value"]], ["login", "scan"]);
}

#[test]
fn days_are_those_of_the_zone() {
    let report = Folder::with("q.csv", QUEUE).run("cutline eval q.csv --tz Pacific/Honolulu --by day --json").json();
    assert_eq!((&report["days"], &report["slices"][0]["items"]), (&json!(4), &json!(2)));
    let report = Folder::with("q.csv", QUEUE).run("cutline eval q.csv --tz Asia/Tokyo --by day --json").json();
    assert_eq!(report["slices"][0]["items"], 1);
}

#[test]
fn an_unknown_severity_closes_only_without_a_floor() {
    let folder = Folder::with("q.csv", QUEUE);
    assert_eq!(folder.run("cutline eval q.csv --bar 0.99 --floor critical --json").cells(), [2, 4, 0, 1]);
    assert_eq!(folder.run("cutline eval q.csv --bar 0.99 --floor off --json").cells(), [2, 3, 1, 1]);
}

#[test]
fn a_score_that_runs_backwards_is_reported_and_never_flipped() {
    let folder =
        Folder::with("q.csv", scored(100).replace("real", "x").replace("benign", "real").replace(",x", ",benign"));
    let ran = folder.run("cutline eval q.csv --bar 99.5 --json");
    assert!(ran.err.contains("--invert"), "{}", ran.err);
    assert_eq!(ran.cells(), [0, 100, 2, 100]);
    let ran = folder.run("cutline eval q.csv --bar 99.5 --invert --json");
    assert_eq!(ran.err, "");
    assert_eq!(ran.cells(), [100, 2, 100, 0]);
}

#[test]
fn tune_spends_only_the_misses_that_the_evidence_allows() {
    // One miss needs 93 incidents at 5%, and two need 124.
    for (real, bar) in [(90, 40), (91, 60), (122, 100)] {
        assert_eq!(Folder::with("q.csv", scored(real)).run("cutline tune q.csv --json").json()["setting"]["bar"], bar);
    }
    let folder = Folder::with("q.csv", scored(20));
    folder.run("cutline tune q.csv --save p.toml").fails(1, "59 real items");
    assert!(!folder.path("p.toml").exists());
}

#[test]
fn a_bar_between_computed_scores_is_a_short_number() {
    let queue = "score,n,truth\n0.1234567890123,500,benign\n0.1278901234567,100,real\n";
    for (sign, flag, bar) in [("", "", 0.126), ("-", "--invert", -0.126)] {
        let folder = Folder::with("q.csv", queue.replace("0.", &format!("{sign}0.")));
        let tuned = folder.run(&format!("cutline tune q.csv --map weight=n {flag} --save p.toml --json")).json();
        assert_eq!(tuned["setting"]["bar"], bar);
        assert_eq!(folder.run("cutline eval q.csv --policy p.toml --json").cells(), [100, 0, 500, 0]);
    }
}

#[test]
fn a_policy_pins_what_decides_and_flags_win_over_it() {
    let folder = Folder::with("q.csv", scored(122).replace("score,", "risk,"));
    folder.run("cutline tune q.csv --map score=risk --save p.toml").ok();
    assert_eq!(folder.run("cutline eval q.csv --policy p.toml --check --json").cells(), [122, 0, 100, 2]);
    assert_eq!(folder.run("cutline eval q.csv --policy p.toml --bar 50 --json").cells(), [123, 50, 50, 1]);
    folder.run("cutline eval q.csv --policy p.toml --budget 5 --check").fails(1, "days are unknown");
    folder.write("next.csv", scored(122));
    folder.run("cutline eval next.csv --policy p.toml").fails(2, "'risk'");
}

#[test]
fn a_version_1_policy_opens_and_a_newer_one_is_refused() {
    let folder = Folder::with("q.csv", QUEUE);
    assert_eq!(folder.run("cutline eval q.csv --policy $FIXTURES/policy-v1.toml --json").cells(), [2, 3, 1, 1]);
    folder.write("new.toml", "version = 3\nshiny = true\n");
    folder.run("cutline eval q.csv --policy new.toml").fails(2, "upgrade");
    folder.write("typo.toml", "bar = 0.9\nflor = \"high\"\n");
    folder.run("cutline eval q.csv --policy typo.toml").fails(2, "line 2");
}

#[test]
fn text_output_cannot_act_on_the_terminal() {
    let folder = Folder::with("q.csv", "id,title,score,truth\na,\x1B[2J\u{202E}x,1,\x1B]0;y\x07\n");
    let ran = folder.run("cutline score q.csv && cutline score q.csv --id a && cutline eval q.csv --by title").ok();
    assert!(!(ran.out + &ran.err).contains(['\x1B', '\u{202E}', '\x07']));
}

#[test]
fn the_demo_shows_the_trade() {
    let folder = Folder::new();
    let lines =
        folder.run("cutline demo --write d.csv && cutline score d.csv --bar 0.97 --floor off --json").json_lines();
    let fired =
        |guard: &str| lines.iter().filter(|line| line["flags"].as_array().unwrap().contains(&json!(guard))).count();
    assert!(fired("label_coverage") > 100 && fired("low_support") > 100);
    assert!(
        lines
            .iter()
            .any(|line| line["severity"] == "critical" && line["truth"] == "real" && line["decision"] == "close")
    );
    let missed = |flags: &str| folder.run(&format!("cutline eval d.csv {flags} --json")).cells()[3];
    assert!(missed("--bar 0.5") > 20 && missed("--bar 0.97") == 0);
}

#[test]
fn a_check_does_not_pass_on_what_it_could_not_read() {
    let rows = "escalate,0.9,real\nclose,0.95,benign\n".repeat(100);
    let folder = Folder::with("q.csv", format!("verdict,confidence,truth\n{rows}"));
    folder
        .run("cutline tune q.csv --days 2 --budget 60 --save p.toml && cutline eval q.csv --policy p.toml --check")
        .ok();
    folder.run("cutline eval q.csv --policy p.toml --check --store typo.db").fails(2, "typo.db");
    folder.write("next.csv", folder.read("q.csv").replace("0.95", "95").replace("0.9", "90"));
    let ran = folder.run("cutline eval next.csv --policy p.toml --budget 500 --check");
    ran.fails(1, "no evidence");
    ran.fails(1, "--scale 100");
}

#[test]
fn nothing_closes_on_a_value_that_may_mean_two_things() {
    let folder = Folder::with("mixed.csv", "id,score\na,10\nb,90%\n");
    folder.run("cutline eval mixed.csv --bar 50").fails(2, "percent sign");
    folder.write("percent.csv", "id,score\na,10%\nb,90%\n");
    folder.run("cutline eval percent.csv --bar 50").fails(0, "own units");
    for twin in ["Severity", "severity"] {
        folder.write("twins.csv", format!("{twin},severity,verdict\nlow,low,close\nlow,critical,close\n"));
        folder.run("cutline eval twins.csv").fails(2, "line 3");
        folder.run(&format!("head -2 twins.csv | cutline eval - && cutline eval twins.csv --map severity={twin}")).ok();
    }
}

#[test]
fn an_item_called_total_is_kept_and_nan_is_no_incident() {
    let folder = Folder::with("q.csv", "title,score\nx,10\nTotal,99\ny,3\n");
    assert_eq!(folder.run("cutline eval q.csv --json").json()["items"], 3);
    folder.write("q.csv", "score,truth,case\n1,real,NaN\n9,real,NaN\n");
    assert_eq!(folder.run("cutline eval q.csv --map group=case --json").json()["incidents_missed"], 1);
}

#[test]
fn a_misspelt_command_is_named() {
    Folder::new().run("cutline evl q.csv").fails(2, "cutline eval");
}

#[test]
fn no_output_replaces_an_export() {
    let folder = Folder::with("a.csv", QUEUE);
    folder.write("b.csv", QUEUE);
    folder.run("cutline tune a.csv --save ./a.csv").fails(2, "is an input");
    folder.run("cutline tune --save *.csv").fails(2, "not a policy file");
    assert_eq!([folder.read("a.csv"), folder.read("b.csv")], [QUEUE; 2]);
}

#[test]
fn a_stray_date_does_not_thin_the_load() {
    let march: String = (0..60).map(|row| format!("2026-03-{:02}T09:00:00Z,1\n", 1 + row % 10)).collect();
    let warnings = |more: &str, flags: &str| {
        Folder::with("q.csv", format!("time,score\n{march}{more}")).run(&format!("cutline eval q.csv {flags}")).ok().err
    };
    for stray in ["2062-03-05T09:00:00Z,1\n", "2016-03-05T09:00:00Z,1\n"] {
        assert!(warnings(stray, "").contains("over the 10 days from 2026-03-01 to 2026-03-10"));
    }
    for (more, flags) in [("", ""), ("2062-03-05T09:00:00Z,1\n", "--days 10"), (&march.replace("-03-", "-09-"), "")] {
        assert!(!warnings(more, flags).contains("stray"), "{more}");
    }
}
