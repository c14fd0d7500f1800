//! Replaying a labelled backlog, and the record of what was read.

use serde_json::{Value, json};

use crate::support::Folder;

/// Every tenth of 200 items is about otters, and real.
fn papers(label: impl Fn(usize) -> &'static str) -> Folder {
    let row = |row: usize| {
        let subject = if row.is_multiple_of(10) { "river otters".to_owned() } else { format!("topic{}", row % 7) };
        format!("p{row},On {subject},Notes {} from a site,{1},{1}\n", row % 13, label(row))
    };
    Folder::with(
        "q.csv",
        format!("id,title,abstract,label_first_stage,truth\n{}", (0..200).map(row).collect::<String>()),
    )
}

fn labelled() -> Folder {
    papers(|row| if row.is_multiple_of(10) { "1" } else { "0" })
}

fn order(replay: &Value) -> Vec<&str> {
    replay["order"].as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect()
}

#[test]
fn a_replay_starts_where_told_reads_everything_and_says_where_it_would_stop() {
    let replay = labelled().run("cutline simulate q.csv --start p1,p0 --json").json();
    assert_eq!((&order(&replay)[..2], order(&replay).len()), (&["p1", "p0"][..], 200));
    assert_eq!(replay["fields"], json!(["title", "abstract"]));
    assert_eq!(json!([replay["reads_to_find"][4]["reads"], replay["stop"]["found"]]), json!([21, 20]));
    // Two more would be a miss: with u of 179 unread, both hide with chance u (u - 1) / (179 × 178), under 5% / 3 at 23.
    // By then a replay reads two at a time.
    assert_eq!(replay["stop"]["reads"], 178);
    let text = labelled().run("cutline simulate q.csv --start p1,p0").ok().out.clone();
    assert!(text.contains("After 178 reads (89%)") && text.contains("no worse"), "{text}");
}

#[test]
fn no_unread_label_changes_the_order() {
    let first = |folder: Folder| {
        let replay = folder.run("cutline simulate q.csv --json").json();
        order(&replay)[..40].iter().map(|id| id[1..].parse().unwrap()).collect::<Vec<usize>>()
    };
    let read = first(labelled());
    assert_eq!(first(papers(|row| if read.contains(&row) == row.is_multiple_of(10) { "1" } else { "0" })), read);
}

#[test]
fn an_item_that_is_in_two_exports_is_read_once() {
    let folder = labelled();
    let replay = folder.run("head -51 q.csv >part.csv && cutline simulate q.csv part.csv --json").json();
    assert_eq!(json!([replay["items"], replay["real"]]), json!([200, 20]));
}

#[test]
fn a_field_that_gives_the_answer_away_is_left_out_and_named() {
    let folder = Folder::new();
    folder.run("cutline demo learned --write q.csv --rows 300").ok();
    let ran = folder.run("cutline simulate q.csv --json");
    ran.fails(0, "leaves out handled_by");
    assert_eq!(ran.json(), folder.run("cutline simulate q.csv --json --ignore handled_by").json());
    assert!(folder.run("cutline simulate q.csv --use +handled_by").ok().out.contains("handled_by"));
}

#[test]
fn typed_words_give_the_first_order() {
    let replay = labelled().run("cutline simulate q.csv --words Otters --json").json();
    assert!(order(&replay)[..20].iter().all(|id| id.ends_with('0')));
}

#[test]
fn a_score_made_from_the_labels_is_not_looked_at() {
    let rows: String = (1..=28).map(|day| format!("a{day},2026-02-{day:02},r{0},{0}\n", day % 2)).collect();
    let folder = Folder::with("q.csv", format!("id,time,rule,truth\n{rows}"));
    let replay = |model: &str| folder.run(&format!("cutline simulate q.csv --json {model}")).json()["order"].take();
    assert_eq!(replay("--model history --keys rule"), replay(""));
}

#[test]
fn what_a_replay_cannot_use_is_named() {
    labelled().run("cutline simulate q.csv --start p0,p999").fails(2, "'p999'");
    labelled().run("cutline simulate q.csv --start p0,p0").fails(2, "twice");
    labelled().run("cutline simulate q.csv --ignore title,abstract").fails(2, "no text");
    papers(|_| "").run("cutline simulate q.csv").fails(2, "--map truth=");
    papers(|row| ["1", "0", ""][row % 3]).run("cutline simulate q.csv").fails(0, "leaves out 66 rows");
}

#[test]
fn labels_that_came_with_the_file_are_reported_and_are_no_reason_to_stop() {
    let folder = papers(|row| {
        if row == 0 {
            "1"
        } else if row < 198 {
            "0"
        } else {
            ""
        }
    });
    folder.run("cutline report q.csv --reading -o read.html && cutline report q.csv --reading -o read.csv").ok();
    assert!(folder.read("read.html").contains("The stopping rule has not been met"));
    let table = folder.read("read.csv");
    assert_eq!(table.lines().nth(1), Some("1,p0,On river otters,real,1,file,,,,"));
    folder.run("cutline report q.csv --reading -o read.csv && cp q.csv other.csv").ok();
    folder.run("cutline report q.csv --reading -o other.csv").fails(2, "not a record of reading");
    assert!(table.lines().last().unwrap().contains("Not yet safe to stop"), "{table}");
}

#[test]
fn a_replay_lists_a_second_copy_of_a_paper_straight_after_the_first() {
    let rows: String = (0..40)
        .map(|row| {
            let topic = if row % 5 == 0 { "stimulants in children" } else { "soil in vineyards" };
            format!(
                "p{row},10.1000/{row},Trial number {row} of {topic},We studied {topic}.,{}\n",
                u8::from(row % 5 == 0)
            )
        })
        .collect();
    let copy = "twin,10.1000/10,Trial number 10 of stimulants in children,We studied stimulants in children.,1";
    let folder = Folder::with("q.csv", format!("id,doi,title,abstract,truth\n{rows}{copy}\n"));
    let replay = folder.run("cutline simulate q.csv --start p0,p1 --json").ok().json();
    let order: Vec<&str> = replay["order"].as_array().unwrap().iter().map(|id| id.as_str().unwrap()).collect();
    assert_eq!(replay["items"], 40);
    assert_eq!(order.len(), 41);
    assert!(order.windows(2).any(|pair| pair == ["p10", "twin"]), "{order:?}");
    let from_the_copy = folder.run("cutline simulate q.csv --start twin,p1 --json").ok().json();
    assert_eq!(from_the_copy["order"].as_array().unwrap()[..3], ["twin", "p1", "p10"]);
}
