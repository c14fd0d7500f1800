use serde_json::json;

use super::{assert_adds_up, assert_says, each};
use crate::support::{Folder, Ran, fixture};

const SCORE: &str = "cutline score \"$FIXTURES/models/leads.csv\" --model m.toml --json";

fn run_changed(from: &str, to: &str) -> Ran {
    let card = std::fs::read_to_string(fixture("models/leads.toml")).unwrap();
    assert!(card.contains(from), "{from}");
    Folder::with("m.toml", card.replacen(from, to, 1)).run(SCORE)
}

#[test]
fn steps_run_in_order_and_no_gap_in_the_evidence_closes() {
    let items = run_changed("", "").json_lines();
    items.iter().for_each(assert_adds_up);
    // The second is (0.8 × 60 + 0.25 × 40 − 0.2 × 30) × 0.5 − 4.
    assert_eq!(each(&items, "score"), json!([84, 22, null, null, null, null, null, 30]));
    let rules = ["bar", "cleared", "check", "unreadable", "unreadable", "unreadable", "unreadable", "cleared"];
    assert_eq!(each(&items, "rule"), json!(rules));
    assert_eq!([&items[1]["flags"], &items[2]["flags"]], [&json!(["few_visits"]), &json!(["consent"])]);
    let gaps = ["fit is missing", "may_contact is missing", "dormancy is unreadable", "visits is unreadable"];
    items[3..].iter().zip(gaps).for_each(|(item, gap)| assert_says(&item["why"], gap));
}

#[test]
fn a_fault_in_a_model_file_points_at_its_line() {
    for (from, to, message) in [
        ("weight = 60", "wieght = 60", "line 12: 'wieght' is not a key here; did you mean 'weight'?"),
        ("weight = 60", "", "line 10: the key 'weight' is missing"),
        ("weight = 60", "weight = \"lots\"", "line 12: invalid type"),
        ("weight = 60", "weight = nan", "line 12: this must be a finite number"),
        ("visits < 3", "visits <", "line 26: expected a value"),
        ("{ interest", "{ intrest", "line 27: 'intrest' is not a signal; did you mean 'interest'?"),
        ("0.25", "25", "line 27: a cap runs from 0 to 1"),
        ("scale = 0.5", "scale = -1", "line 28: a scale"),
        ("default = 0", "default = 5", "line 22: a default"),
        ("\"dormancy\"", "\"fit\"", "line 20: there are two signals named 'fit'"),
        ("[0, 100]", "[100, 0]", "line 2: the range"),
        ("gate = 50", "gate = 500", "line 4: the gate"),
        ("from = 50", "from = 500", "line 33: a band's start"),
        ("half-even", "up", "line 3: unknown variant"),
        ("gate = 50", "decimals = 2", "line 4: `round`"),
        ("gate = 50", "derive = \"histroy\"", "line 4: 'histroy' is not built-in code; did you mean 'history'?"),
        ("gate = 50", "supplies = [\"verdict\"]", "line 4: only a model with `derive`"),
        ("gate = 50", "fields = { fitt = \"x\" }", "line 4: 'fitt' is not read by this model"),
        ("[[band]]", "[band]", "line 31: this is a list"),
        ("[[band]]", "[[band]", "line 31:"),
    ] {
        run_changed(from, to).fails(2, &format!("m.toml {message}"));
    }
}

#[test]
fn a_field_that_no_item_has_is_reported() {
    let err = run_changed("visits < 3", "vists < 3").ok().err;
    assert!(err.contains("No item has vists, which the guard 'few_visits' reads"), "{err}");
    let required = run_changed("may_contact", "opted_in").json_lines();
    assert!(required.iter().all(|item| item["rule"] == "unreadable"));
    let optional = run_changed("may_contact == true\"", "opted_in\"\noptional = true");
    assert!(optional.err.contains("skipped"));
    assert_eq!(optional.json_lines()[2]["score"], 100);
}

#[test]
fn a_signal_on_another_scale_is_reported() {
    let err = run_changed("\"opened_share\"", "\"visits\"").ok().err;
    assert!(err.contains("Most values of visits are over 1"), "{err}");
}

#[test]
fn decimal_commas_reach_the_signals() {
    let card = "name = 'm'\nrange = [0, 100]\n[[signal]]\nname = 'fit'\nweight = 100\n";
    let scores = |cells: &str, flags: &str| {
        let folder = Folder::with("m.toml", card);
        folder.write("q.csv", format!("id;fit\na;{}\n", cells.replace(' ', "\nb;")));
        each(&folder.run(&format!("cutline score q.csv --model m.toml --json {flags}")).json_lines(), "score")
    };
    assert_eq!(scores("1,000 0,250", ""), json!([100, 25]));
    assert_eq!(scores("1,000 0", "--decimal comma"), json!([100, 0]));
    assert_eq!(scores("1,000 0", ""), json!([null, 0]));
}

#[test]
fn an_excluded_item_shows_its_id_and_the_check_alone() {
    let folder = Folder::with("q.csv", "id,title,allowed,durability\nf1,Salary of the treasurer,false,1\n");
    for flags in ["", "--json", "--id f1"] {
        let out = folder.run(&format!("cutline score q.csv --model worthiness {flags}")).ok().out;
        assert!(out.contains("f1") && out.contains("permission") && !out.contains("Salary"), "{out}");
    }
}
