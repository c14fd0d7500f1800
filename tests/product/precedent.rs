//! What was decided about an item's like, in `score --json` and in an escalation.

use serde_json::{Value, json};

use crate::support::{Folder, fixture};

const HEADER: &str = "id,time,rule,title,host,severity,verdict,confidence\n";

fn export(day: u8, items: &[&str]) -> String {
    let mut text = HEADER.to_owned();
    for (hour, item) in items.iter().enumerate() {
        let (id, rest) = item.split_once(',').unwrap();
        text += &format!("{id},2026-03-{day:02}T{hour:02}:00:00Z,{rest},low,escalate,0.8\n");
    }
    text
}

fn two_days() -> Folder {
    let monday = ["a,shell,Shell spawned,db-1", "b,shell,Shell spawned,db-1", "c,shell,Shell spawned,web-1"];
    let tuesday = ["x,shell,Shell spawned,db-1", "y,shell,Shell spawned,pc-9", "z,token,Token reused,db-1"];
    let folder = Folder::with("mon.csv", export(2, &monday));
    folder.write("tue.csv", export(3, &tuesday));
    folder
}

fn label(folder: &Folder, file: &str, rows: &str) {
    folder.write("labels.csv", format!("id,truth\n{rows}"));
    folder.run(&format!("cutline apply {file} --store s")).ok();
    folder.run(&format!("CUTLINE_USER=ana cutline audit {file} --store s --labels labels.csv")).ok();
}

/// The real and benign counts of each item's precedent.
fn counts(folder: &Folder, arguments: &str) -> Value {
    let lines = folder.run(&format!("cutline score {arguments} --store s --json")).json_lines();
    let precedents = lines.iter().map(|line| &line["precedent"]);
    precedents.map(|past| if past.is_null() { Value::Null } else { json!([past["real"], past["benign"]]) }).collect()
}

#[test]
fn the_rule_and_entity_come_before_the_title() {
    let folder = two_days();
    assert_eq!(counts(&folder, "tue.csv"), json!([null, null, null]));
    label(&folder, "mon.csv", "a,benign\nb,benign\nc,real\n");
    assert_eq!(counts(&folder, "tue.csv"), json!([[0, 2], [1, 2], null]));
}

#[test]
fn an_item_is_not_its_own_precedent_and_counts_once_after_a_change_of_mind() {
    let folder = two_days();
    label(&folder, "mon.csv", "a,benign\n");
    assert_eq!(counts(&folder, "mon.csv"), json!([null, [0, 1], [0, 1]]));
    label(&folder, "mon.csv", "a,real\n");
    assert_eq!(counts(&folder, "tue.csv"), json!([[1, 0], [1, 0], null]));
}

#[test]
fn the_user_can_name_the_entities() {
    let folder = two_days();
    folder.run("sed -i 1s/host/box/ mon.csv tue.csv").ok();
    folder.write("p.toml", "[mapping]\nentities = ['box']\n");
    folder.run("cutline audit mon.csv --policy p.toml --store s --dismiss a").ok();
    let lines = folder.run("cutline score tue.csv --map entity=box --store s --json").json_lines();
    assert_eq!([&lines[0]["precedent"]["by"], &lines[1]["precedent"]["by"]], ["rule and box", "title"]);
    let misspelt = folder.run("cutline score tue.csv --map entity=bx").ok();
    assert!(misspelt.err.contains("'bx' is to be an entity"), "{}", misspelt.err);
}

#[test]
fn a_ticket_of_nearly_the_same_text_is_a_precedent() {
    let body = "the nightly export to the warehouse stopped halfway and the finance report is now empty for order";
    let folder = Folder::with("mon.csv", format!("id,title,body\nt1,Export stopped,{body} 1182\n"));
    let other = "please add a dark theme to the settings page since the white one hurts my eyes at night";
    folder.write("tue.csv", format!("id,title,body,score\nt2,Export stopped again,{body} 977,1\nt3,Theme,{other},1\n"));
    folder.run("cutline audit mon.csv --store s --dismiss t1").ok();
    assert_eq!(counts(&folder, "tue.csv"), json!([[0, 1], null]));
}

#[test]
fn an_escalation_tells_of_its_review_and_its_precedent_and_is_escalated_all_the_same() {
    let folder = two_days();
    folder.run("CUTLINE_USER=ana cutline audit mon.csv --store s --dismiss a --note 'the nightly job'").ok();
    let tuesday = folder.run("cutline apply tue.csv --store s").json_lines();
    let notes: Value = tuesday.iter().map(|item| item["cutline"]["precedent"]["last"]["note"].clone()).collect();
    assert_eq!(notes, json!(["the nightly job", "the nightly job", null]));
    let monday = folder.run("cutline apply mon.csv --store s").json_lines();
    let reviewers: Value = monday.iter().map(|item| item["cutline"]["review"]["who"].clone()).collect();
    assert_eq!(reviewers, json!(["ana", null, null]));
}

#[test]
fn the_reviews_of_a_released_store_become_precedents() {
    let folder = Folder::with("s", std::fs::read(fixture("store/version-1.cutline")).unwrap());
    folder.write("new.csv", "id,title,score\nn1,Password changed,1\nn2,Script from a share,1\n");
    let before = counts(&folder, "new.csv");
    assert_eq!(before, json!([[0, 1], [1, 0]]));
    folder.run("echo id | cutline apply - --store s").ok();
    assert_eq!(counts(&folder, "new.csv"), before);
}

#[test]
fn a_whole_queue_gets_the_precedents_that_each_item_gets_alone() {
    let folder = two_days();
    label(&folder, "mon.csv", "a,benign\nb,real\n");
    label(&folder, "tue.csv", "x,benign\nz,unsure\n");
    folder.run("cutline audit mon.csv --store s --dismiss c --note 'a test box'").ok();
    for file in ["mon.csv", "tue.csv"] {
        let together = folder.run(&format!("cutline score {file} --store s --json")).json_lines();
        assert!(together.iter().any(|item| !item["precedent"].is_null()));
        for item in together {
            let alone = folder.run(&format!("cutline score {file} --store s --json --id {}", item["id"])).json();
            assert_eq!(alone["precedent"], item["precedent"]);
        }
    }
}
