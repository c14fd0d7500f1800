//! A model that has just been fitted: its terms, and the fields that were left out.

use cutline_engine::explain::format::count;
use cutline_score::inputs_in_words;
use cutline_score::learned::{Learned, Term};
use serde_json::{Value, json};

use super::text::{cells, paragraph, table};

pub fn as_json(learned: &Learned, gate: f64) -> Value {
    json!({
        "real": learned.real,
        "benign": learned.benign,
        "start": learned.start,
        "gate": gate,
        "terms": learned.terms.iter().map(term_as_json).collect::<Value>(),
        "left_out": learned.left_out,
    })
}

fn term_as_json(term: &Term) -> Value {
    json!({
        "kind": term.kind.name(),
        "fields": term.fields,
        "worth": term.worth,
        "required": term.required,
        "values": term.points.listed().len(),
    })
}

pub fn as_text(learned: &Learned) -> String {
    let mut rows = vec![cells(&["term", "kind", "worth", "most points", "fewest points"])];
    rows.extend(learned.terms.iter().map(term_as_row));
    let mut report = format!(
        "Learned from {} real and {} benign items. A score starts at {:.1}, and every 3 points double the odds.\n\n{}\n",
        count(learned.real),
        count(learned.benign),
        learned.start,
        table("<<><<", &rows),
    );
    for (why, fields) in learned.left_out_by_reason() {
        report += &paragraph("Left out", &format!("{}: {why}.", inputs_in_words(&fields.join(", "))));
    }
    report
}

fn term_as_row(term: &Term) -> Vec<String> {
    let required = if term.required { ", required" } else { "" };
    let [most, fewest] = term.extremes();
    vec![
        inputs_in_words(&term.name()),
        format!("{}{required}", term.kind.name()),
        format!("{:.1}", term.worth),
        most,
        fewest,
    ]
}
