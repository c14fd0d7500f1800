//! The built-in models and the user's own, through the command line.

mod history;
mod insight;
mod learned;
mod learned_guarantee;
mod learned_reading;
mod memory;
mod reasons;
mod scorecard;
mod screening;
mod selection;

use serde_json::{Value, json};

use crate::support::Folder;

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn scored(rows: &[Value], options: &str) -> Vec<Value> {
    let items =
        Folder::with("q.jsonl", lines(rows)).run(&format!("cutline score q.jsonl --json {options}")).json_lines();
    items.iter().for_each(assert_adds_up);
    items
}

/// One key of every item.
fn each(items: &[Value], key: &str) -> Value {
    items.iter().map(|item| item[key].clone()).collect()
}

/// An object with each of the space-separated names at one value.
fn level(names: &str, value: f64) -> Value {
    Value::Object(names.split(' ').map(|name| (name.to_owned(), value.into())).collect())
}

fn with(mut row: Value, more: Value) -> Value {
    row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    row
}

fn assert_adds_up(item: &Value) {
    let steps = item["breakdown"].as_array().unwrap();
    let sum: f64 = steps.iter().map(|step| step["points"].as_f64().unwrap()).sum();
    match item["score"].as_f64() {
        Some(score) => assert!((sum - score).abs() < 1e-8 && !steps.is_empty(), "{item}"),
        None => assert!(steps.is_empty() && item["decision"] != "close", "{item}"),
    }
}

#[track_caller]
fn assert_says(text: &Value, words: &str) {
    assert!(text.to_string().contains(words), "{text} lacks '{words}'");
}

#[test]
fn every_demo_shows_a_trade_and_a_copy_of_its_model_scores_alike() {
    let memory = ["worthiness", "placement", "resonance", "reentry"].map(|model| ("memory", model));
    for (demo, model) in [("history", "history"), ("screening", "screening")].into_iter().chain(memory) {
        let folder = Folder::new();
        let write = format!("cutline demo {demo} --model {model} --rows 1500 --write");
        folder.run(&format!("{write} q.jsonl && {write} q.csv && cutline model show {model} > copy.toml")).ok();
        let run = |command: &str| folder.run(&format!("cutline {command} --keys rule,host --json"));
        let [caught, noise, cleared, missed] = run(&format!("eval q.jsonl --model {model}")).cells();
        assert!(missed > 0 && caught > missed * 4 && noise > 0 && cleared > noise, "{model}");
        let items = run(&format!("score q.jsonl --model {model}")).json_lines();
        items.iter().for_each(assert_adds_up);
        assert_eq!(run("score q.csv --model copy.toml").json_lines(), items, "{model}");
    }
}

#[test]
fn the_list_names_every_model() {
    let models = Folder::new().run("cutline model list --json").json_lines();
    let names =
        ["insight", "history", "message", "worthiness", "placement", "resonance", "reentry", "screening", "learned"];
    assert_eq!(each(&models, "name"), json!(names));
    Folder::new().run("cutline model show insigth").fails(2, "insight, history");
}

#[test]
fn a_queue_that_mixes_models_is_refused_wherever_the_second_starts() {
    let finding = level(insight::SIGNALS, 0.1);
    let fact = level(memory::WORTHINESS, 0.1);
    let folder = Folder::with("findings.jsonl", lines(&vec![finding.clone(); 300]));
    folder.write("both.jsonl", lines(&[finding, fact.clone()]));
    folder.write("facts.jsonl", lines(&[fact]));
    for queue in ["both.jsonl", "findings.jsonl facts.jsonl"] {
        folder.run(&format!("cutline score {queue}")).fails(2, "insight and worthiness");
    }
    folder.run("cutline score findings.jsonl \"$FIXTURES/models/placement.jsonl\"").fails(2, "insight and placement");
    let chosen = folder.run("cutline score both.jsonl --model worthiness --json").json_lines();
    assert_eq!(each(&chosen, "rule"), json!(["unreadable", "cleared"]));
}
