//! What is filled in after triage, copies of one item, and saved scores never flatter a certificate.
//! All queues here are synthetic.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::Folder;

const ROWS: usize = 900;

/// `count` made-up words, the same for the same seed.
fn words(count: usize, seed: usize) -> String {
    let mut random = Rng::with_seed(seed as u64);
    let words = (0..count).map(|_| {
        let mut letters = Rng::with_seed(random.u64(..80));
        (0..6).map(|_| letters.lowercase()).collect::<String>()
    });
    words.collect::<Vec<_>>().join(" ")
}

/// A month of items, a third of them real. `cells` gives a row's values of `fields` from its number and its truth.
fn month(fields: &str, cells: impl Fn(usize, bool) -> String) -> Folder {
    let mut random = Rng::with_seed(1);
    let mut text = format!("id,time,{fields},truth\n");
    for row in 0..ROWS {
        let is_real = random.u8(..3) == 0;
        text += &format!("a{row},2026-03-{:02},{},{is_real}\n", 1 + row * 28 / ROWS, cells(row, is_real));
    }
    Folder::with("q.csv", text)
}

/// The fields and tags that the learner leaves out as hindsight.
fn hindsight(folder: &Folder) -> Vec<String> {
    let model = folder.run("cutline learn q.csv --json").json();
    let left_out = model["left_out"].as_array().unwrap().iter();
    let later = left_out.filter(|left| left["why"].as_str().unwrap().contains("after triage"));
    later.map(|left| left["field"].as_str().unwrap().to_owned()).collect()
}

fn certificate(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("cutline eval {options} --json")).json()["certificate"].take()
}

fn closing_label(row: usize, is_real: bool) -> &'static str {
    if is_real { "" } else { ["stale", "noise", "expected"][row % 3] }
}

#[test]
fn labels_that_mark_every_benign_item_are_hindsight_and_one_that_marks_some_is_not() {
    let folder = month("labels,tags,site", |row, is_real| {
        let scanner = if !is_real && row % 4 > 0 { "scanner" } else { "" };
        format!("area{};{},area{};{scanner},s{}{scanner}", row % 5, closing_label(row, is_real), row % 7, row % 2)
    });
    assert_eq!(hindsight(&folder), ["labels"]);
}

#[test]
fn a_repeated_column_is_judged_as_one_field() {
    let folder = month("Labels,Labels,site", |row, is_real| {
        let label = if is_real { "ui" } else { closing_label(row, is_real) };
        let mut labels = [["ui", "api", "db"][row % 5 % 3], label];
        labels.rotate_left(row % 2);
        format!("{},s{}", labels.join(","), row % 4)
    });
    assert_eq!(hindsight(&folder), ["Labels", "Labels_2"]);
}

/// Half of the real items speak of an outage, and every item of one kind has the tag.
fn with_tag(tag: &str, marks_real: bool) -> Folder {
    month("title", |row, is_real| {
        let tag = if is_real == marks_real { tag } else { "" };
        let sign = if is_real && row % 2 == 0 { " outage" } else { "" };
        format!("{tag}{}{sign}", words(4, row))
    })
}

fn auc(folder: &Folder) -> f64 {
    folder.run("cutline eval q.csv --model learned --json").json()["separation"]["auc"].as_f64().unwrap()
}

#[test]
fn the_words_after_a_telling_outcome_go_with_it() {
    let folder = month("title", |row, is_real| words(4, row) + if is_real { " escalated to tier two" } else { "" });
    let auc = auc(&folder);
    assert!(auc < 0.6, "{auc}");
}

#[test]
fn a_tag_in_a_title_is_left_out_and_the_rest_of_the_title_is_learned() {
    let untagged = auc(&with_tag("", true));
    assert!(untagged > 0.6, "{untagged}");
    for (tag, marks_real, named) in [("[Paged] ", true, "'paged' in title"), ("NOISE: ", false, "'noise' in title")] {
        let folder = with_tag(tag, marks_real);
        assert_eq!(hindsight(&folder), [named]);
        assert_eq!(auc(&folder), untagged, "{tag}");
        folder.run("cutline simulate q.csv").fails(0, "in title as filled in after triage");
    }
}

#[test]
fn the_rule_and_an_items_own_words_are_never_hindsight() {
    let folder = month("DetectorId,kind,title,body", |row, is_real| {
        let title = if is_real { "Malware: trojan found" } else { "Scan: open port" };
        format!("d{0},k{0},{title},{1} {2}", u8::from(is_real), words(5, row), if is_real { "outage" } else { "" })
    });
    assert_eq!(hindsight(&folder), ["kind"]);
    assert_eq!(folder.run("cutline inspect q.csv --json").json()["roles"]["rule"], "DetectorId");
    let model = folder.run("cutline learn q.csv --map rule=kind --use kind --json").json();
    assert_eq!(model["terms"][0]["fields"], json!(["kind"]));
    assert!(!folder.run("cutline learn q.csv --map rule=kind").ok().err.contains("after triage"));
}

#[test]
fn the_rules_field_may_be_the_title_and_a_condition_still_names_fields() {
    let folder = Folder::with("q.csv", "id,rule_name,truth\na,scan,benign\n");
    let roles = folder.run("cutline inspect q.csv --json").json()["roles"].take();
    assert_eq!([&roles["title"], &roles["rule"]], ["rule_name"; 2]);
    let roles = folder.run("cutline inspect q.csv --map rule=rule_name --json").json()["roles"].take();
    assert_eq!(roles["title"], "rule_name");
    folder.run("cutline eval q.csv --close-when 'rule == scan'").fails(2, "rule_name");
}

fn with_desks() -> Folder {
    month("rule,desk,analyst_label", |row, is_real| {
        format!("r{},{},{}", row % 7, if is_real { "response" } else { "archive" }, is_real != (row % 20 == 0))
    })
}

#[test]
fn a_history_model_is_not_offered_hindsight_and_earns_nothing_by_it() {
    let folder = with_desks();
    let asked = folder.run("cutline eval q.csv --model history");
    asked.fails(2, "after triage: desk, analyst_label");
    assert!(!asked.err.contains("--keys desk") && !asked.err.contains("--keys analyst_label"), "{}", asked.err);
    folder.run("cutline eval q.csv --model history --keys rule,analyst_label").fails(2, "only known after triage");
    folder.run("cutline eval q.csv --model history --keys desk --bar 50 --check").fails(1, "--use +desk");
    folder.run("cutline eval q.csv --model history --keys desk --bar 50 --check --use +desk").ok();
}

#[test]
fn an_exception_on_hindsight_has_seen_every_label_whatever_its_date() {
    let folder = with_desks();
    let exception = "name = 'filed'\nwhen = 'desk == archive'\nthen = 'close'\nseen_until = 2026-01-01";
    folder.write("p.toml", format!("version = 2\n[[exception]]\n{exception}\n"));
    folder.run("cutline eval q.csv --policy p.toml --check").fails(1, "--use +desk");
    folder.run("cutline eval q.csv --policy p.toml --check --use +desk").ok();
}

#[test]
fn no_repeat_of_a_withheld_column_and_no_note_of_a_reviewer_is_sent_or_lost() {
    let folder =
        Folder::with("j.csv", "Summary,Issue key,Priority,Comment,Comment\nSlow page,S-1,Low,hello,harmless\n");
    folder.write("p.ris", "TY  - JOUR\nTI  - Slow otters\nN1  - asreview_note: harmless\nER  - \n");
    folder.write(
        "p.csv",
        "title,abstract,asreview_label,asreview_tag_why,exported_notes_2\nSlow otters,A,0,harmless,harmless\n",
    );
    for file in ["j.csv", "p.ris", "p.csv"] {
        folder.run(&format!("cutline ask {file} --with 'cat >sent'"));
        let sent = folder.read("sent");
        assert!(sent.contains("Slow") && !sent.contains("harmless"), "{file}: {sent}");
    }
    assert!(folder.run("cutline score p.ris --ris").ok().out.contains("N1  - asreview_note: harmless"));
}

#[test]
fn copies_of_a_body_count_once_but_titles_short_texts_and_stock_texts_do_not() {
    let incidents = |field: &str, length: usize, texts: usize| {
        let rows = (0..300).map(|row| format!("m{row},t{row},{},real,escalate\n", words(length, row % texts)));
        let other = if field == "title" { "other" } else { "title" };
        let folder = Folder::with("q.csv", format!("id,{other},{field},truth,verdict\n{}", rows.collect::<String>()));
        certificate(&folder, "q.csv --map score=")["incidents"].take()
    };
    assert_eq!(incidents("body", 12, 100), 100);
    assert_eq!(incidents("description", 12, 100), 100);
    assert_eq!(incidents("description", 12, 5), 300);
    assert_eq!(incidents("body", 3, 100), 300);
    assert_eq!(incidents("title", 12, 100), 300);
}

#[test]
fn a_stock_body_neither_hides_misses_nor_multiplies_catches() {
    // One body is on `shared` real items. The other real items have a body each, and the other verdict.
    let certified = |shared: usize, verdicts: [&str; 2], others: usize| {
        let rows = (0..shared + others).map(|row| {
            let body = words(12, if row < shared { 0 } else { row });
            format!("m{row},{body},real,{},0.99\n", verdicts[usize::from(row >= shared)])
        });
        let folder = Folder::with("q.csv", format!("id,body,truth,verdict,confidence\n{}", rows.collect::<String>()));
        certificate(&folder, "q.csv --bar 0.9")["certified"].take()
    };
    assert_eq!(certified(2, ["close", "escalate"], 300), true);
    assert_eq!(certified(150, ["close", "escalate"], 300), false);
    assert_eq!(certified(500, ["escalate", "close"], 3), false);
}

#[test]
fn a_later_copy_of_a_text_that_a_model_learned_from_is_no_evidence() {
    // From the second half on, every other body is a copy of one from the first days.
    let is_copy = |row: usize| row >= ROWS / 2 && row.is_multiple_of(2);
    let folder = month("body", |row, _| words(12, if is_copy(row) { row % 100 } else { row }));
    let items = folder.run("cutline score q.csv --model learned --json").json_lines();
    assert!((0..ROWS).filter(|&row| is_copy(row)).all(|row| items[row]["seen_by_model"] == true));
    assert_eq!(items[ROWS - 1].get("seen_by_model"), None);

    folder
        .write("new.csv", format!("id,time,body\nn1,2026-05-01,{}\nn2,2026-05-01,{}\n", words(12, 1), words(12, 5000)));
    let new =
        folder.run("cutline learn q.csv --save m.toml >&2 && cutline score new.csv --model m.toml --json").json_lines();
    assert_eq!(json!([new[0]["seen_by_model"], new[1]["seen_by_model"]]), json!([true, null]));
}

#[test]
fn a_paper_is_read_once_whether_its_doi_or_its_title_repeats() {
    let folder = Folder::with(
        "q.csv",
        "id,title,doi,truth\n\
         a,Otters of the northern rivers,10.5555/x1,0\n\
         b,Otters in rivers,https://doi.org/10.5555/X1,0\n\
         c,OTTERS OF THE NORTHERN RIVERS.,,1\n\
         d,Editorial,,0\n\
         e,Editorial,,0\n",
    );
    let replay = folder.run("cutline simulate q.csv --json").json();
    assert_eq!(json!([replay["items"], replay["real"]]), json!([3, 1]));
}

#[test]
fn saved_scores_lack_a_severity_only_if_their_queue_did() {
    let folder = Folder::with("without.csv", "id,score\na,10\n");
    folder.write("blank.csv", "id,score,severity\na,10,\n");
    let read_back = |file: &str| {
        let script = format!(
            "cutline score {file} --bar 50 --json >s.jsonl && cutline score s.jsonl --map verdict= --bar 50 --json"
        );
        folder.run(&script).json()["rule"].take()
    };
    assert_eq!(read_back("without.csv"), "cleared");
    assert_eq!(read_back("blank.csv"), "unreadable");
}

#[test]
fn saved_scores_are_evidence_only_where_their_model_had_not_seen_the_label() {
    let folder = month("rule", |row, is_real| format!("r{}{}", u8::from(is_real), row % 2));
    folder.run("cutline score q.csv --model learned --json >part.jsonl").ok();
    let unseen = certificate(&folder, "q.csv --model learned")["incidents"].take();
    assert_eq!(certificate(&folder, "part.jsonl --bar 50")["incidents"], unseen);

    folder.run("cutline learn q.csv --save m.toml && cutline score q.csv --model m.toml --json >all.jsonl").ok();
    folder.run("cutline eval all.jsonl --bar 50 --check").fails(1, "had seen 900 of the 900");
    assert_eq!(folder.run("cutline tune all.jsonl").code, 1);
    folder.run("cutline score all.jsonl --json >again.jsonl").ok();
    for files in ["all.jsonl part.jsonl", "part.jsonl all.jsonl", "part.jsonl again.jsonl"] {
        folder.run(&format!("cutline compare {files} --save p.toml")).ok();
        let policy = folder.read("p.toml");
        assert!(policy.contains(r#"files = ["part.jsonl"]"#), "{files}: {policy}");
    }
    assert_eq!(folder.run("cutline eval part.jsonl --agree-with all.jsonl --bar 50 --check").code, 1);
}

#[test]
fn a_last_verdict_and_the_actions_of_a_response_are_hindsight_by_name_and_a_sensors_action_is_not() {
    let cells = |row: usize, _| format!("v{},g{},n{},a{}", row % 2, row % 3, row % 5, row % 7);
    let folder = month("LastVerdict,ActionGrouped,ActionGranular,action", cells);
    assert_eq!(hindsight(&folder), ["LastVerdict", "ActionGrouped", "ActionGranular"]);
}
