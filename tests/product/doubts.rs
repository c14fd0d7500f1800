//! A doubt about a queue closes nothing and saves nothing, until a flag settles it. All queues here are synthetic.

use crate::support::{Folder, Ran};

/// `count` rows whose ids start with `prefix`, and whose other cells are `cells`.
fn rows(prefix: &str, count: usize, cells: &str) -> String {
    (0..count).map(|row| format!("{prefix}{row},{cells}\n")).collect()
}

fn closures(folder: &Folder, store: &str) -> usize {
    folder.run(&format!("cutline audit --store {store} --json")).out.lines().count()
}

#[track_caller]
fn assert_all_escalated(ran: &Ran, items: usize, flags: &[&str]) {
    assert_eq!(ran.code, 2, "{}", ran.err);
    assert_eq!(ran.out.lines().filter(|line| line.contains(r#""rule":"doubt""#)).count(), items, "{}", ran.err);
    for flag in flags {
        assert!(ran.err.contains(flag), "{flag}: {}", ran.err);
    }
}

/// Applies `queue` as a file and as a pipe, and then with each answer. An answer comes with the items that it closes.
#[track_caller]
fn assert_doubted(queue: &str, flags: &str, answers: &[(&str, usize)]) {
    let folder = Folder::with("q.csv", queue);
    folder.write("empty.toml", "# nothing\nversion = 1\n");
    let named: Vec<&str> = answers.iter().filter_map(|(answer, _)| answer.split(' ').next()).collect();
    for input in ["cutline apply q.csv", "cat q.csv | cutline apply -"] {
        assert_all_escalated(&folder.run(&format!("{input} {flags} --store s")), queue.lines().count() - 1, &named);
        assert_eq!(closures(&folder, "s"), 0);
    }
    folder.run(&format!("cutline eval q.csv {flags}")).ok();
    for (number, (answer, closed)) in answers.iter().enumerate() {
        let ran = folder.run(&format!("cutline apply q.csv {flags} {answer} --store s{number}")).ok();
        assert!(ran.err.contains("Rule: "), "{}", ran.err);
        assert_eq!(closures(&folder, &format!("s{number}")), *closed, "{answer}");
    }
}

#[test]
fn the_middle_of_the_scores_is_no_bar() {
    let queue = format!("id,score\n{}{}typo,999\n", rows("a", 4, "20"), rows("b", 2, "80"));
    assert_doubted(&queue, "", &[("--bar 50", 4), ("--bar none", 0)]);
}

#[test]
fn a_field_like_a_severity_a_verdict_or_a_confidence_needs_a_role_or_a_no() {
    let queue = format!("id,band,verdict,confidence\n{}b,Critical,close,0.99\n", rows("a", 3, "Low,close,0.99"));
    assert_doubted(&queue, "", &[("--map severity=band", 3), ("--map severity=", 4)]);
    let queue = format!("id,verdict,llm_prob\n{}b,close,0.4\n", rows("a", 3, "close,0.97"));
    assert_doubted(&queue, "", &[("--map confidence=llm_prob", 3), ("--map confidence=", 4)]);
    let queue = format!("id,score,advice\n{}b,5,escalate\n", rows("a", 3, "5,close"));
    assert_doubted(&queue, "--bar 50", &[("--map verdict=advice", 3), ("--map verdict=", 4)]);
}

#[test]
fn a_score_that_runs_backwards_or_in_other_units_is_doubted() {
    let queue = format!("id,score,truth\n{}{}", rows("a", 30, "90,benign"), rows("b", 10, "10,real"));
    assert_doubted(&queue, "--bar 50", &[("--invert", 30), ("--accept direction", 10)]);
    let queue = format!("id,score\n{}{}", rows("a", 30, "0.1"), rows("b", 10, "0.9"));
    assert_doubted(&queue, "--bar 50", &[("--accept scale", 40)]);
}

#[test]
fn a_policy_without_a_rule_closes_nothing() {
    let queue = format!("id,verdict,confidence\n{}", rows("a", 3, "close,0.92"));
    assert_doubted(&queue, "--policy empty.toml", &[("--bar 0.95", 0), ("--accept rule", 3)]);
}

fn with_policy_on_scores() -> Folder {
    let mut queue = "id,score,truth\n".to_owned();
    for row in 0..300 {
        queue += &format!("a{row},{},benign\nb{row},{},real\n", 5 + row % 30, 60 + row % 40);
    }
    let folder = Folder::with("march.csv", queue);
    folder.run("cutline tune march.csv --save p.toml").ok();
    folder
}

#[test]
fn a_policy_notices_another_scale_and_lets_a_quiet_pull_through() {
    let folder = with_policy_on_scores();
    folder.write("tenths.csv", format!("id,score\n{}{}", rows("c", 30, "2"), rows("d", 10, "9")));
    assert_all_escalated(&folder.run("cutline apply tenths.csv --policy p.toml --store s"), 40, &["--accept scale"]);
    folder.write("quiet.csv", format!("id,score\n{}d,0\n", rows("c", 5, "1")));
    folder.run("cutline apply quiet.csv --policy p.toml --store s").ok();
    assert_eq!(closures(&folder, "s"), 6);
}

#[test]
fn a_stream_stays_in_doubt_after_the_batch_that_showed_it() {
    let folder = with_policy_on_scores();
    let feed = "echo id,score; echo a,0.9; until [ -s out ]; do sleep 0.05; done; echo b,20";
    folder.run(&format!("({feed}) | cutline apply - --policy p.toml --store s >out")).fails(2, "--accept scale");
    assert_eq!(folder.read("out").lines().count(), 2);
    assert_eq!(closures(&folder, "s"), 0);
}

#[test]
fn a_policy_is_saved_only_with_its_answers_and_then_meets_only_new_doubts() {
    let queue = format!("id,band,score,truth\n{}{}", rows("a", 200, "low,10,benign"), rows("b", 200, "high,90,real"));
    let folder = Folder::with("q.csv", queue);
    folder.run("cutline tune q.csv --save p.toml").fails(2, "--map severity=band");
    folder
        .run("cp q.csv r.csv; cutline compare q.csv r.csv --choose q.csv --save p.toml")
        .fails(2, "--map severity=band");
    assert!(!folder.path("p.toml").exists());
    for (number, answer) in ["--map severity=", "--floor off", "--accept severity"].iter().enumerate() {
        folder.run(&format!("cutline tune q.csv {answer} --save p{number}.toml")).ok();
        folder.run(&format!("cutline apply q.csv --policy p{number}.toml --store s")).ok();
    }

    let folder = with_policy_on_scores();
    folder.write("april.csv", "id,score,severity\na,10,low\nb,10,critical\n");
    assert_all_escalated(&folder.run("cutline apply april.csv --policy p.toml --store s"), 2, &["--map severity="]);
    folder.run("cutline apply april.csv --policy p.toml --map severity=severity --floor high --store s").ok();
    assert_eq!(closures(&folder, "s"), 1);
}

#[test]
fn an_empty_pull_stops_no_run() {
    let folder = with_policy_on_scores();
    folder.write("empty.jsonl", "");
    for rule in ["--policy p.toml", "--bar 0.9 --floor high", "--cut score --bar 9", "--close-when 'host == a'"] {
        for input in ["empty.jsonl", "-"] {
            assert!(folder.run(&format!("cutline apply {input} {rule} --store s")).ok().err.contains("0 items"));
        }
    }
}

/// Alerts as JSON Lines, of which one in `with_owner` has an owner.
fn alerts(count: usize, with_owner: usize) -> String {
    let mut lines = String::new();
    for row in 1..=count {
        let owner = if row % with_owner == 0 { r#","owner":"lab""# } else { "" };
        let rest = if row % 2 == 0 { r#""score":10,"truth":"benign""# } else { r#""score":90,"truth":"real""# };
        lines += &format!("{{\"id\":{row},{rest}{owner}}}\n");
    }
    lines
}

#[test]
fn a_small_pull_may_lack_a_sparse_field_and_a_whole_export_may_not() {
    let folder = Folder::with("march.jsonl", alerts(600, 20));
    folder.run("cutline tune march.jsonl --escalate-when 'owner is present' --save p.toml").ok();
    for (items, closed) in [(2, 1), (100, 50)] {
        folder.write("pull.jsonl", alerts(items, 1000));
        folder.run("cutline apply pull.jsonl --policy p.toml --store s").ok();
        folder.run("cat pull.jsonl | cutline apply - --policy p.toml --store s").ok();
        assert_eq!(closures(&folder, "s"), closed);
    }
    folder.write("lost.jsonl", alerts(600, 1000));
    folder.run("cutline apply lost.jsonl --policy p.toml --store s").fails(2, "'owner'");
    folder.write("lost.csv", "id,score\n900,10\n");
    folder.run("cutline apply lost.csv --policy p.toml --store s").fails(2, "'owner'");
    folder.write("renamed.jsonl", "{\"id\":901,\"risk\":10}\n");
    folder.run("cutline apply renamed.jsonl --policy p.toml --store s").fails(2, "'score'");
    assert_eq!(closures(&folder, "s"), 50);
}

#[test]
fn a_verdict_that_a_score_policy_does_not_read_is_doubted() {
    let queue = format!("id,score,verdict\n{}b,5,escalate\n", rows("a", 3, "5,close"));
    let folder = Folder::with("q.csv", queue);
    folder.write("p.toml", "version = 2\ncut = 'score'\nbar = 50\n[mapping.fields]\nid = 'id'\nscore = 'score'\n");
    assert_all_escalated(&folder.run("cutline apply q.csv --policy p.toml --store s"), 4, &["--map verdict=verdict"]);
    assert_eq!(closures(&folder, "s"), 0);
    for (store, answer, closed) in [("yes", "verdict=verdict", 3), ("no", "verdict=", 4)] {
        folder.run(&format!("cutline apply q.csv --policy p.toml --map {answer} --store {store}")).ok();
        assert_eq!(closures(&folder, store), closed, "{answer}");
    }
}

#[test]
fn a_cvss_score_without_a_role_is_doubted_as_a_severity() {
    let queue = "id,cvss,verdict,confidence\na,2.1,close,0.99\nb,9.8,close,0.99\n";
    let folder = Folder::with("q.csv", queue);
    assert_all_escalated(&folder.run("cutline apply q.csv --bar 0.9 --store s"), 2, &["--map severity=cvss"]);
    folder.run("cutline apply q.csv --bar 0.9 --map severity= --store s").ok();
    assert_eq!(closures(&folder, "s"), 2);
}
