//! How a learned model reads text in any script, paths, codes and lists, and what it does with few labels.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{assert_adds_up, assert_says, each, lines};
use crate::support::Folder;

/// A model of 300 labelled items, every other one real, which `item` makes.
fn learned_from(mut item: impl FnMut(bool, &mut Rng) -> Value) -> Folder {
    let mut random = Rng::with_seed(1);
    let rows = (0..300).map(|row| super::with(item(row % 2 == 1, &mut random), json!({"truth": row % 2 == 1})));
    let folder = Folder::with("past.jsonl", lines(&rows.collect::<Vec<_>>()));
    folder.run("cutline learn past.jsonl --save m.toml").ok();
    folder
}

fn scored(folder: &Folder, items: &[Value]) -> Vec<Value> {
    folder.write("new.jsonl", lines(items));
    let items = folder.run("cutline score new.jsonl --model m.toml --bar 100 --floor off --json").json_lines();
    items.iter().for_each(assert_adds_up);
    items
}

fn lead(items: &[Value]) -> f64 {
    items[0]["score"].as_f64().unwrap() - items[1]["score"].as_f64().unwrap()
}

fn pick<'a>(words: &'a str, random: &mut Rng) -> &'a str {
    random.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

/// The truth, but for one item in eight, so that no field looks filled in after triage.
fn mostly(real: bool, random: &mut Rng) -> bool {
    real != (random.u8(..8) == 0)
}

#[test]
fn a_word_is_known_in_a_new_form_and_is_shown_whole() {
    for (others, gap, [bad, good], [new_bad, new_good]) in [
        (
            "heute wieder unser neuer bitte morgen schon",
            " ",
            ["Ausfall", "Einladung"],
            ["SERVERAUSFALLS", "Festeinladungen"],
        ),
        ("오늘 우리 다시 지금 여기 정말 조금", " ", ["장애", "행사"], ["장애에서", "행사에서"]),
        ("วันนี้ ระบบ ลูกค้า กรุณา ตอนเช้า หน้า อีก", "", ["ล้มเหลว", "ขอบคุณ"], ["ล้มเหลว", "ขอบคุณ"]),
        ("システム ページ ユーザー メール サイト データ アプリ", "", ["エラー", "ニュース"], ["ｴﾗｰ", "ﾆｭｰｽ"]),
    ] {
        let folder = learned_from(|real, random| {
            let mut words: Vec<&str> = (0..5).map(|_| pick(others, random)).collect();
            words.insert(random.usize(..5), if mostly(real, random) { bad } else { good });
            json!({"body": words.join(gap)})
        });
        let first = others.split(' ').next().unwrap();
        let items = scored(&folder, &[new_bad, new_good].map(|word| json!({"body": format!("{first}{gap}{word}")})));
        assert!(lead(&items) > 3.0, "{items:?}");
        let breakdown = items[0]["breakdown"].to_string();
        assert!(breakdown.contains(new_bad) && !breakdown.contains('*'), "{breakdown}");
    }
}

#[test]
fn a_file_without_a_reading_keeps_its_stems_and_its_capitals() {
    let model = "name = 'learned'\nderive = 'learned'\nrange = [0, 100]\ndecimals = 2\n[learned]\nstart = 50\n\
        [[learned.term]]\nkind = 'text'\nfields = ['body']\npoints = { 'deadl*' = 4, 'the' = 2 }\n\
        [[learned.term]]\nkind = 'category'\nfields = ['site']\npoints = { 'Überlingen' = 10 }\n";
    let folder = Folder::with("m.toml", model);
    let items =
        scored(&folder, &["Überlingen", "überlingen"].map(|site| json!({"body": "the deadlines", "site": site})));
    assert_eq!(each(&items, "score"), json!([64.24, 54.24]));
}

#[test]
fn a_category_is_one_in_any_case_and_its_labels_are_counted() {
    let folder = learned_from(|real, random| json!({"site": if mostly(real, random) { "Über" } else { "СКЛАД" }}));
    let items = scored(&folder, &["über", "склад"].map(|site| json!({"site": site})));
    assert!(lead(&items) > 10.0 && items.iter().all(|item| item["rule"] == "cleared"), "{items:?}");
    let past = folder.read("past.jsonl");
    let rows: Vec<&str> = past.lines().filter(|row| row.contains("Über")).collect();
    let real = rows.iter().filter(|row| row.contains("true")).count();
    assert!(folder.read("m.toml").contains(&format!(", {real}, {}]", rows.len())));
}

#[test]
fn a_new_file_is_placed_by_its_folder_and_not_by_its_indentation() {
    let folder = learned_from(|real, random| {
        let place = if mostly(real, random) { "billing" } else { "samples" };
        let column = if mostly(real, random) { 5 } else { 9 + random.u8(..3) * 4 };
        json!({"file": format!("src/{place}/f{}.rs", random.u8(..20)), "startColumn": column})
    });
    assert!(folder.read("m.toml").contains(r#"{ field = "startColumn", why = "it is a position in a file" }"#));
    assert!(
        lead(&scored(&folder, &["billing", "samples"].map(|place| json!({"file": format!("src/{place}/new.rs")}))))
            > 6.0
    );
}

#[test]
fn a_rule_with_two_values_is_no_hindsight_under_another_name() {
    let folder = learned_from(|real, random| {
        let is_sharp = real != (random.u8(..100) == 0);
        json!({"check": if is_sharp { "taint" } else { "style" }, "desk": if real { "response" } else { "archive" }})
    });
    let model = folder.run("cutline learn past.jsonl --json").json();
    assert_eq!(model["terms"][0]["fields"], json!(["check"]));
    assert_eq!(model["left_out"][0]["field"], "desk");
}

#[test]
fn json_that_is_pasted_into_one_body_does_not_hide_the_others() {
    let mut row = 0;
    let folder = learned_from(|real, random| {
        row += 1;
        let state = if mostly(real, random) { "purple" } else { "green" };
        json!({"body": if row == 5 { r#"It has {"tries": 3}"#.to_owned() } else { format!("Page {row} is {state} today") }})
    });
    assert!(
        lead(&scored(&folder, &["purple", "green"].map(|state| json!({"body": format!("Page 9 is {state}")})))) > 6.0
    );
}

#[test]
fn a_list_that_was_never_seen_escalates() {
    let folder = learned_from(|real, random| {
        let rule = if mostly(real, random) { "sharp" } else { "noisy" };
        let is_payments = real != (random.u8(..4) == 0);
        json!({"rule": rule, "zone": if is_payments { "payments" } else { "lab" }})
    });
    let zones = [json!("lab"), json!("office"), json!("lab, payments"), json!(["payments"])];
    let items = scored(&folder, &zones.map(|zone| json!({"rule": "noisy", "zone": zone})));
    assert_eq!(each(&items, "decision"), json!(["close", "close", "escalate", "escalate"]));
    assert_says(&items[2]["why"], "never seen zone");

    let folder = learned_from(
        |real, random| json!({"tags": [if mostly(real, random) { "exposed" } else { "lab" }, format!("team {}", random.u8(..9))]}),
    );
    let items = scored(&folder, &["lab, team 3, lab", "lab, payments"].map(|tags| json!({"tags": tags})));
    assert_eq!(each(&items, "decision"), json!(["close", "escalate"]));
}

#[test]
fn with_a_score_to_start_from_a_few_labels_give_an_order_and_close_nothing() {
    let rows: String = (0..12).map(|row| format!("{},d{},{}\n", row * 8, row % 2, row == 7)).collect();
    let folder = Folder::with("past.csv", format!("score,desk,truth\n{rows}"));
    let model = folder.run("cutline learn past.csv --save m.toml --json").json();
    assert_eq!(model["gate"], 0.0);
    assert_says(&model["left_out"], "too few labels to judge it");
    assert!(lead(&scored(&folder, &[json!({"score": 80}), json!({"score": 10})])) > 3.0);

    let posts = (0..6).map(|row| json!({"body": format!("Here are the notes of week {row}."), "truth": false}));
    folder.write("past.jsonl", lines(&posts.collect::<Vec<_>>()));
    folder.run("cutline learn past.jsonl --save m.toml").ok();
    let bodies = ["URGENT: the tills are down and I cannot log in.", "Thank you for the notes."];
    assert!(lead(&scored(&folder, &bodies.map(|body| json!({"body": body})))) > 6.0);
}

#[test]
fn a_queue_without_a_truth_is_not_called_unreadable() {
    let folder = Folder::with("q.csv", "rule,grade\na,up\nb,down\n");
    let ran = folder.run("cutline eval q.csv --model learned").ok();
    assert!(ran.out.contains("--map truth=FIELD") && !ran.out.contains("unreadable"), "{}", ran.out);
}
