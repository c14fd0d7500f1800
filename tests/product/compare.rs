//! Choosing between triagers, and closing only when all agree. Every queue here is synthetic.

use serde_json::{Value, json};

use crate::support::Folder;

/// `count` rows with ids such as `r-0`, each followed by `rest`.
fn rows(prefix: &str, count: usize, rest: &str) -> String {
    (0..count).map(|number| format!("{prefix}-{number},{rest}\n")).collect()
}

/// Each misses 30 of 300 attacks at any bar that clears anything, and they share 2 of them. Only a.csv has the truth.
fn two_triagers() -> Folder {
    let a = [
        rows("both", 2, "close,0.9,real"),
        rows("a", 28, "close,0.9,real"),
        rows("b", 28, "escalate,0.9,real"),
        rows("r", 242, "escalate,0.9,real"),
        rows("n", 100, "close,0.9,benign"),
        rows("m", 10, "close,0.9,benign"),
    ];
    let b = [
        rows("m", 10, "escalate,80"),
        rows("n", 100, "close,80"),
        rows("r", 242, "escalate,80"),
        rows("b", 28, "close,80"),
        rows("a", 28, "escalate,80"),
        rows("both", 2, "close,80"),
    ];
    let folder = Folder::with("a.csv", format!("id,verdict,confidence,truth\n{}", a.concat()));
    folder.write("b.csv", format!("id,verdict,confidence\n{}", b.concat()));
    folder
}

fn cells(candidate: &Value) -> [u64; 4] {
    ["tp", "fp", "tn", "fn"].map(|cell| candidate["confusion"][cell].as_u64().unwrap())
}

fn closed(folder: &Folder, arguments: &str) -> Vec<String> {
    let lines = folder.run(&format!("cutline score {arguments} --json")).json_lines();
    let closed = lines.iter().filter(|line| line["decision"] == "close");
    closed.map(|line| line["id"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn items_are_matched_by_id_and_counted_alone_and_together() {
    let report = two_triagers().run("cutline compare a.csv b.csv --bar 0.8 --json").json();
    let all = [&report["triagers"][0], &report["triagers"][1], &report["together"]];
    assert_eq!(all.map(cells), [[270, 0, 110, 30], [270, 10, 100, 30], [298, 10, 100, 2]]);
    assert_eq!([&report["missed_by_all"], &report["missed_by_any"]], [2, 58]);
    let disagreements = report["disagreements"].as_array().unwrap();
    assert_eq!(
        (disagreements.len(), &disagreements[0]["id"], &disagreements[65]["truth"]),
        (66, &json!("a-0"), &json!("benign"))
    );
    assert_eq!([0, 1].map(|place| &disagreements[0]["answers"][place]["decision"]), ["close", "escalate"]);
}

#[test]
fn a_candidate_that_misses_what_the_first_file_lacks_is_saved_as_not_certified() {
    let shared = "id,verdict,confidence,truth\n".to_owned()
        + &rows("r", 200, "escalate,0.9,real")
        + &rows("n", 100, "close,0.9,benign");
    let folder = Folder::with("a.csv", &shared);
    for (more, certified) in [(0, true), (40, false)] {
        folder.write("b.csv", shared.clone() + &rows("x", more, "close,0.9,real"));
        let ran = folder.run("cutline compare a.csv b.csv --bar 0.8 --choose b --save p.toml").ok();
        assert_eq!(ran.out.contains("misses 40 more that only its own file has"), !certified, "{}", ran.out);
        assert!(folder.read("p.toml").contains(&format!("certified = {certified}")));
    }
}

#[test]
fn the_winner_is_saved_checked_reported_and_applied() {
    let folder = two_triagers();
    let ran = folder.run("cutline compare a.csv b.csv --save p.toml").ok();
    assert!(
        ran.out.contains("▸  together") && ran.err.contains("apply a.csv --agree-with b.csv --policy p.toml"),
        "{}",
        ran.err
    );
    assert!(folder.read("p.toml").contains("version = 2"));
    let both = "a.csv --agree-with b.csv --policy p.toml";
    let checked = folder.run(&format!("cutline eval {both} --check --json")).json();
    let compared = folder.run("cutline compare a.csv b.csv --json").json();
    assert_eq!((cells(&checked), &checked["certificate"]), ([298, 10, 100, 2], &compared["together"]["certificate"]));
    let page = folder.run(&format!("cutline report {both} -o -")).ok().out;
    assert!(page.contains("both triagers") && page.contains("b.csv") && page.contains("3 candidates"));
    assert_eq!(folder.run(&format!("cutline apply {both}")).json_lines().len(), 308);
    let closures = folder.run("cutline audit --store a.csv.cutline --json").json_lines();
    assert_eq!(closures.len(), 102);
    assert!(closures[0].to_string().contains("a.csv: close 0.9. b.csv: close 0.8."), "{}", closures[0]);
}

#[test]
fn a_policy_of_agreement_never_runs_on_one_triager() {
    let folder = two_triagers();
    folder.run("cutline compare a.csv b.csv --save p.toml").ok();
    for command in ["apply a.csv", "apply a.csv b.csv", "eval b.csv", "apply a.csv --follow"] {
        folder.run(&format!("cutline {command} --policy p.toml --store s")).fails(2, "--agree-with");
    }
    folder.run("cutline apply a.csv --agree-with ./a.csv --policy p.toml").fails(2, "named twice");
    folder.run("cutline sql --policy p.toml --dialect duckdb --decide").fails(2, "triagers");
    folder.write("renamed.csv", folder.read("b.csv").replace("confidence", "sureness"));
    folder.run("cutline apply a.csv --agree-with renamed.csv --policy p.toml").fails(2, "renamed.csv");
    let piped = folder.run("cat a.csv | cutline apply - --agree-with b.csv --policy p.toml --store s");
    assert_eq!(piped.json_lines().len(), 308);
}

#[test]
fn nothing_closes_that_one_triager_would_not_close() {
    let ids = ["fine", "absent", "blank", "junk", "torn", "twice", "severe", "unsure", "later"];
    let a: String = ids.iter().map(|id| format!("{id},2026-03-01,low,close,0.99\n")).collect();
    let folder = Folder::with("a.csv", format!("id,time,severity,verdict,confidence\n{a}"));
    let b = "fine,,low,close,0.95\nblank,,low,,0.95\njunk,,low,close,very\ntorn,,low,close,0.95,x,y\ntwice,,low,close,0.95\n\
             twice,,low,escalate,0.95\nsevere,,high,close,0.95\nunsure,,low,close,0.6\nlater,2026-03-02,low,close,0.95\n";
    folder.write("b.csv", format!("id,time,severity,verdict,confidence\n{b}"));
    assert_eq!(closed(&folder, "a.csv --agree-with b.csv"), ["fine"]);
    folder.write("veto.csv", "id,verdict\nfine,close\nabsent,escalate\n");
    assert_eq!(closed(&folder, "a.csv --agree-with veto.csv"), ["fine"]);
    assert_eq!(closed(&folder, "veto.csv --agree-with a.csv"), ["fine"]);
}

#[test]
fn scores_must_all_be_under_the_bar_and_do_not_mix_with_confidences() {
    let folder = Folder::with("a.csv", "id,score,truth\n1,1,benign\n2,9,real\n3,1,real\n4,1,benign\n");
    folder.write("b.csv", "id,score\n1,2\n2,1\n3,9\n");
    assert_eq!(closed(&folder, "a.csv --agree-with b.csv --bar 5"), ["1"]);
    folder.write("c.csv", "id,verdict,confidence\n1,close,0.9\n2,close,0.9\n");
    folder.run("cutline score a.csv --agree-with c.csv").fails(2, "no one bar");
    assert_eq!(folder.run("cutline compare a.csv c.csv --json").json()["together"], Value::Null);
}

#[test]
fn a_triager_that_skips_items_is_not_flattered_by_them() {
    let folder = two_triagers();
    folder.run("grep -v '^r-' b.csv > part.csv; echo stray,close,80 >> part.csv").ok();
    let report = folder.run("cutline compare a.csv part.csv --bar 0.8 --json").json();
    assert_eq!((cells(&report["together"]), &report["winner"]), ([56, 10, 100, 2], &Value::Null));
    let unmatched = &report["unmatched"][0];
    assert_eq!((unmatched["lacks"].as_array().unwrap().len(), &unmatched["has_extra"]), (242, &json!(["stray"])));
    let checked = folder.run("cutline eval a.csv --agree-with part.csv --bar 0.8 --json").json();
    assert_eq!((cells(&checked), &checked["certificate"]["incidents"]), ([298, 10, 100, 2], &json!(58)));
    folder.write("none.csv", "id,verdict\nother,close\n");
    folder.run("cutline compare a.csv none.csv").fails(2, "no item in common");
}

#[test]
fn the_candidates_share_the_chance_of_error_on_the_days_that_chose_among_them() {
    let month = |day: &str| {
        let items =
            rows("r", 80, &format!("{day},escalate,0.9,real")) + &rows("n", 9, &format!("{day},close,0.9,benign"));
        format!("id,time,verdict,confidence,truth\n{items}")
    };
    let folder = Folder::with("a.csv", month("2026-03-01"));
    folder.run("cp a.csv b.csv; grep -v '^r-1.,' a.csv > fewer.csv").ok();
    // With no miss, 59 incidents certify one candidate and 80 certify three.
    folder.run("cutline tune fewer.csv").ok();
    folder.run("cutline compare fewer.csv b.csv --save p.toml").fails(1, "Nothing was saved");
    folder.run("cutline compare a.csv b.csv --choose b --save p.toml").ok();
    folder.run("cutline eval fewer.csv --policy p.toml --check").fails(1, "80 real items");
    folder.run("sed s/2026-03/2026-04/ fewer.csv > april.csv; cutline eval april.csv --policy p.toml --check").ok();
}

#[test]
fn a_triager_without_severities_is_held_to_the_first_ones_floor() {
    let folder = Folder::with(
        "a.csv",
        "id,severity,verdict,confidence,truth\n1,high,escalate,0.9,real\n2,low,close,0.9,benign\n",
    );
    folder.write("b.csv", "id,verdict,confidence\n1,close,0.9\n2,close,0.9\n");
    let report =
        folder.run("cutline compare a.csv b.csv --bar 0.9 --floor high --choose b.csv --save p.toml --json").json();
    assert_eq!(cells(&report["triagers"][1]), [1, 0, 1, 0]);
    folder.run("cutline apply b.csv --policy p.toml").fails(2, "severity");
}

#[test]
fn a_selection_narrows_every_candidate_and_certifies_none() {
    let folder = two_triagers();
    let report = folder.run("cutline compare a.csv b.csv --bar 0.8 --where 'truth == real' --json").json();
    assert_eq!([&report["triagers"][1], &report["together"]].map(cells), [[270, 0, 0, 30], [298, 0, 0, 2]]);
    assert_eq!(
        (&report["together"]["certificate"]["certified"], &report["unmatched"][0]["has_extra"]),
        (&json!(false), &json!([]))
    );
    folder.run("cutline compare a.csv b.csv --where 'truth == real' --save p.toml").fails(2, "--where");
}

#[test]
fn a_plan_certifies_agreement_when_only_escalations_are_labelled() {
    let folder = two_triagers();
    folder.run("sed -i -E 's/^((n|both)-.*,)[a-z]+$/\\1/' a.csv").ok();
    let saved = folder.run("cutline compare a.csv b.csv --bar 0.8 --choose together --save p.toml").ok();
    assert!(
        saved.err.contains("NOT certified") && saved.err.contains("cutline plan a.csv --agree-with b.csv"),
        "{}",
        saved.err
    );
    let both = "a.csv --agree-with b.csv --policy p.toml";
    let planned = folder.run(&format!("cutline plan {both}")).json_lines();
    assert!((10..102).contains(&planned.len()));
    let label = |item: &Value| {
        let id = item["id"].as_str().unwrap();
        format!("{id},{}\n", if id.starts_with("n-") { "benign" } else { "real" })
    };
    folder.write("labels.csv", format!("id,truth\n{}", planned.iter().map(label).collect::<String>()));
    folder.run(&format!("cutline eval {both} --check")).fails(1, "are benign. `cutline plan` lists them");
    folder.run(&format!("cutline eval {both} --join labels.csv --check")).ok();
}

#[test]
fn a_triager_that_is_surest_when_wrong_is_told_so_and_not_to_turn_its_confidence_round() {
    let queue = |real: &str, benign: &str| {
        let items = rows("r", 30, &format!("close,{real},real")) + &rows("n", 30, &format!("close,{benign},benign"));
        format!("id,verdict,confidence,truth\n{items}")
    };
    let folder = Folder::with("sure.csv", queue("0.95", "0.7"));
    let warning = folder.run("cutline eval sure.csv").ok().err;
    assert!(warning.contains("surest when it is wrong") && !warning.contains("--map"), "{warning}");
    assert!(folder.run("cutline eval sure.csv --map score=confidence --cut score").ok().err.contains("least sure"));
    // Close verdicts that all have a confidence under a half are sure of something else.
    folder.write("risk.csv", queue("0.4", "0.1"));
    assert!(folder.run("cutline eval risk.csv").ok().err.contains("--map score=confidence"));
    assert!(folder.run("cutline compare risk.csv sure.csv").ok().out.contains("sure.csv is surest when it is wrong"));
}

#[test]
fn slices_cross_several_fields_and_lead_with_the_largest_when_nothing_is_labelled() {
    let items = [rows("a", 1, "dns,web,x"), rows("b", 3, "login,db,x"), rows("c", 2, "login,,x")].concat();
    let folder = Folder::with("q.csv", format!("id,rule,host,\"a,b\"\n{items}"));
    for by in ["--by rule,host", "--by rule --by host", "--by 'rule, host'"] {
        let slices = &folder.run(&format!("cutline eval q.csv {by} --json")).json()["slices"];
        let values: Value = slices.as_array().unwrap().iter().map(|slice| slice["values"].clone()).collect();
        assert_eq!(values, json!([["login", "db"], ["login", ""], ["dns", "web"]]));
    }
    assert_eq!(folder.run("cutline eval q.csv --by a,b --json").json()["slices"][0]["value"], "x");
    folder.run("cutline eval q.csv --by rule,hots").fails(2, "'hots'");
}

#[test]
fn a_triager_whose_alerts_a_model_explains_can_decide_together_with_another() {
    let folder = Folder::new();
    folder.run("cutline demo --write a.csv --rows 600 && cutline demo compare --write b.csv --rows 600").ok();
    let together = folder.run("cutline compare a.csv b.csv --bar 0.7 --json").json()["together"]["confusion"].clone();
    let [alone, agreed] = ["", "--agree-with b.csv"]
        .map(|flag| folder.run(&format!("cutline eval a.csv --bar 0.7 --json {flag}")).json());
    assert!(together == agreed["confusion"] && together != alone["confusion"], "{together}");
    folder.run("cutline eval a.csv --agree-with b.csv --cut score").fails(2, "a model scores this queue");
}

#[test]
fn no_exception_closes_an_item_whose_other_answer_is_absent_or_may_be_broken() {
    let folder = Folder::with("a.csv", format!("id,verdict,confidence,host\n{}", rows("n", 4, "close,0.99,web")));
    let other =
        "n-0,low,close,0.99\nn-1,critical,escalate,0.99,oops\nn-2,low,close,0.99\nn-2,critical,close,0.99,oops\n";
    folder.write("b.csv", format!("id,severity,verdict,confidence\n{other}"));
    for flags in ["", "--close-when 'host == web'", "--close-when 'host == web' --floor off"] {
        assert_eq!(closed(&folder, &format!("a.csv --agree-with b.csv {flags}")), ["n-0"], "{flags}");
    }
}

#[test]
fn a_triager_is_not_certified_by_leaving_out_what_it_misses() {
    let shared = [rows("r", 200, "escalate,0.9,real"), rows("n", 100, "close,0.9,benign")].concat();
    let folder =
        Folder::with("all.csv", format!("id,verdict,confidence,truth\n{shared}{}", rows("m", 50, "close,0.9,real")));
    folder.write("part.csv", format!("id,verdict,confidence,truth\n{shared}"));
    for files in ["all.csv part.csv", "part.csv all.csv"] {
        let ran = folder.run(&format!("cutline compare {files} --bar 0.9 --choose all.csv --save p.toml")).ok();
        assert!(ran.err.contains("NOT certified"), "{files}: {}", ran.err);
    }
    assert_eq!(folder.run("cutline compare all.csv part.csv --json").json()["winner"], "part.csv");
}

#[test]
fn a_triager_whose_confidence_is_not_found_is_named() {
    let folder = Folder::with("a.csv", "id,verdict,confidence\n1,close,0.99\n");
    folder.write("b.csv", "id,verdict,how_sure\n1,close,0.1\n");
    assert!(folder.run("cutline score a.csv --agree-with b.csv").ok().err.contains("b.csv gives no confidence"));
}
