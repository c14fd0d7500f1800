//! What refutes a setting, and what may not vouch for it. Every queue here is synthetic.

use serde_json::{Value, json};

use crate::support::Folder;

const HEADER: &str = "id,verdict,confidence,truth,time";

/// `count` rows, each with the fields of `rest`, on one day of March.
fn rows(prefix: &str, count: usize, rest: &str, day: u32) -> String {
    (0..count).map(|n| format!("{prefix}{day}-{n},{rest},2026-03-{day:02}\n")).collect()
}

/// Each day has 100 benign closures, and so many real items that are caught and missed.
fn days(days: std::ops::RangeInclusive<u32>, caught: usize, missed: usize) -> String {
    let each = days.map(|day| {
        rows("e", caught, "escalate,0.9,real", day)
            + &rows("m", missed, "close,0.99,real", day)
            + &rows("c", 100, "close,0.99,benign", day)
    });
    each.collect()
}

fn queue(rows: String) -> Folder {
    Folder::with("q.csv", format!("{HEADER}\n{rows}"))
}

fn certificate(folder: &Folder, flags: &str) -> Value {
    folder.run(&format!("cutline eval q.csv --json {flags}")).json()["certificate"].take()
}

fn refutation(folder: &Folder, flags: &str) -> Value {
    let certificate = certificate(folder, flags);
    let by = &certificate["refuted_by"];
    json!([certificate["verdict"], by["scope"], by["missed"], by["incidents"]])
}

#[test]
fn bad_last_days_refute_what_the_whole_month_would_certify() {
    let folder = queue(days(1..=30, 35, 0) + &days(31..=31, 45, 25));
    assert!(certificate(&folder, "")["upper_bound"].as_f64().unwrap() < 0.05);
    assert_eq!(refutation(&folder, ""), json!(["refuted", "latest", 25, 280]));
    folder.run("cutline tune q.csv").fails(1, "Refuted");
}

#[test]
fn days_after_the_chosen_ones_refute_and_days_before_them_are_only_reported() {
    let folder = queue(days(1..=5, 0, 10) + &days(6..=20, 20, 0) + &days(21..=25, 0, 4));
    assert_eq!(
        refutation(&folder, "--since 2026-03-06 --until 2026-03-20"),
        json!(["refuted", "after_chosen_days", 20, 20])
    );
    let folder = queue(days(1..=5, 0, 10) + &days(6..=20, 20, 0));
    let said = folder.run("cutline eval q.csv --since 2026-03-06 --check").ok().out;
    assert!(
        said.split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .contains("50 of the 50 real items before the chosen days")
    );
}

#[test]
fn incidents_with_no_verdict_neither_hide_a_triagers_misses_nor_vouch_for_it() {
    let unjudged: String = (1..=20).map(|day| rows("u", 50, ",,real", day)).collect();
    let bad = queue(unjudged.clone() + &days(1..=20, 1, 1));
    assert_eq!(refutation(&bad, ""), json!(["refuted", "judged", 20, 40]));
    let untested = certificate(&queue(unjudged + &days(1..=20, 1, 0)), "");
    assert_eq!(json!([untested["verdict"], untested["incidents"]]), json!(["unproven", 20]));
}

#[test]
fn a_closure_that_someone_was_unsure_of_counts_as_real() {
    let folder = queue(days(1..=10, 20, 0) + &rows("u", 40, "close,0.99,unsure", 1));
    assert_eq!(refutation(&folder, "--labels-random"), json!(["refuted", "all", 40, 240]));
}

#[test]
fn an_item_that_was_closed_and_later_found_real_stays_a_miss_under_a_stricter_bar() {
    let folder = queue(days(1..=10, 20, 0) + &rows("x", 30, "close,0.92,", 1));
    folder.run("cutline apply q.csv --bar 0.9 --store s").ok();
    folder.run("sed -i 's/0.92,,/0.92,real,/' q.csv").ok();
    assert_eq!(certificate(&folder, "--bar 0.95")["verdict"], "certified");
    assert_eq!(refutation(&folder, "--bar 0.95 --store s"), json!(["refuted", "all", 30, 230]));
    // So many known misses also stop the store.
    assert_eq!(folder.run("cutline apply q.csv --bar 0.95 --store s --summary s.json").code, 1);
    assert!(folder.read("s.json").contains(r#""verdict": "refuted""#));
}

#[test]
fn misses_beside_unlabelled_escalations_leave_a_setting_unproven() {
    let folder = queue(days(1..=1, 0, 4) + &rows("e", 300, "escalate,0.9,", 1));
    let certificate = certificate(&folder, "");
    assert_eq!(json!([certificate["verdict"], certificate["obstacle"]]), json!(["unproven", "unlabelled_escalations"]));
}

#[test]
fn the_export_size_that_an_unproven_verdict_advises_does_certify() {
    let folder = queue(days(1..=2, 49, 1));
    let words = certificate(&folder, "")["in_words"].as_str().unwrap().to_owned();
    let advised: u32 = words.split("with about ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert_eq!(certificate(&queue(days(1..=advised.div_ceil(50), 49, 1)), "")["verdict"], "certified");
}

#[test]
fn where_nothing_tells_an_incident_no_output_speaks_of_incidents() {
    let folder = queue(days(1..=10, 20, 0));
    let said = folder.run("cutline eval q.csv && cutline tune q.csv").ok().out;
    assert!(said.contains("0 of 200 real items") && !said.contains("incident"), "{said}");
}

/// A month with random sizes, groups, gaps in its labels and a bad end, so that all three verdicts come up.
fn random_month(random: &mut fastrand::Rng) -> String {
    let miss_rate = [0.0, 0.0, 0.04, 0.15][random.usize(..4)];
    let last_days_rate = if random.u8(..4) == 0 { 0.5 } else { miss_rate };
    let unlabelled = [0.0, 0.0, 0.1][random.usize(..3)];
    let items_per_incident = [1, 3][random.usize(..2)];
    let length = random.usize(200..1500);
    let mut text = format!("{HEADER},incident\n");
    for row in 0..length {
        let day = 1 + row * 28 / length;
        let is_real = random.bool();
        let closes = !is_real || random.f64() < if day > 26 { last_days_rate } else { miss_rate };
        let truth = if closes && random.f64() < unlabelled { "" } else { ["benign", "real"][usize::from(is_real)] };
        let verdict = if closes { "close" } else { "escalate" };
        let confidence = f64::from(random.u8(80..100)) / 100.0;
        text += &format!("i{row},{verdict},{confidence},{truth},2026-03-{day:02},g{}\n", row / items_per_incident);
    }
    text
}

fn saved_verdict(folder: &Folder) -> String {
    let policy: toml::Table = folder.read("p.toml").parse().unwrap();
    let verdict = policy["chosen_on"]["verdict"].as_str().unwrap();
    assert_eq!(policy["chosen_on"]["certified"].as_bool(), Some(verdict == "certified"));
    verdict.to_owned()
}

/// Holds `eval`, `--check` and the report to the verdict in the saved policy.
fn assert_all_agree_with_the_file(folder: &Folder) -> String {
    let verdict = saved_verdict(folder);
    assert_eq!(certificate(folder, "--policy p.toml")["verdict"], verdict);
    assert_eq!(folder.run("cutline eval q.csv --policy p.toml --check").code, i32::from(verdict != "certified"));
    folder.run("cutline report q.csv --policy p.toml -o r.html").ok();
    assert!(folder.read("r.html").to_lowercase().contains(&format!("<title>{verdict}")));
    verdict
}

#[test]
fn every_command_gives_the_same_verdict() {
    let mut random = fastrand::Rng::with_seed(24);
    let mut met = std::collections::BTreeSet::new();
    for _ in 0..16 {
        let folder = Folder::with("q.csv", random_month(&mut random));
        let compare =
            "cp q.csv other.csv && cutline compare q.csv other.csv --bar 0.9 --choose q.csv --save p.toml --json";
        let compared = folder.run(compare).json();
        let verdict = assert_all_agree_with_the_file(&folder);
        assert_eq!(compared["triagers"][0]["certificate"]["verdict"], verdict);
        met.insert(verdict);
        if folder.run("rm p.toml && cutline tune q.csv --save p.toml").code == 0 {
            assert_eq!(assert_all_agree_with_the_file(&folder), "certified");
        }
    }
    assert_eq!(Vec::from_iter(met), ["certified", "refuted", "unproven"]);
}

#[test]
fn one_burst_is_one_incident_in_a_pipes_summary_and_in_the_stores_own_sample() {
    let mut text = format!("{HEADER},title\n");
    for n in 0..300 {
        text += &format!("e{n},escalate,0.9,real,2026-03-02T09:{:02}:{:02}Z,Brute force\n", n / 60, n % 60);
    }
    for n in 0..600 {
        text += &format!("c{n},close,0.99,benign,2026-03-{:02}T{:02}:00:00Z,Scan {n}\n", 1 + n % 28, n % 23);
    }
    let folder = Folder::with("q.csv", text);
    folder.run("cat q.csv | cutline apply - --bar 0.9 --store s --summary s.json").ok();
    let summary: Value = serde_json::from_str(&folder.read("s.json")).unwrap();
    assert_eq!(json!([summary["certificate"]["verdict"], summary["certificate"]["incidents"]]), json!(["unproven", 1]));
    assert_eq!(folder.run("cutline audit --store s --sample --json").json()["real_escalated"], 1);
}
