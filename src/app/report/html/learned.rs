//! What a learned model goes by, for whoever signs for it.

use cutline_engine::dataset::Evaluation;
use cutline_score::inputs_in_words;
use cutline_score::learned::{Learned, Term};
use serde_json::{Value, json};

pub(crate) fn section(evaluation: &Evaluation) -> Option<Value> {
    let learned = evaluation.model.as_ref()?.card.learned.as_ref()?;
    let reasons =
        learned.left_out_by_reason().into_iter().map(|(why, fields)| json!([why, inputs_in_words(&fields.join(", "))]));
    Some(json!({
        "real": learned.real,
        "benign": learned.benign,
        "is_split": evaluation.labels_set_aside().is_some(),
        "fields": fields(learned),
        "start": format!("{:.1}", learned.start),
        "required": learned.terms.iter().find(|term| term.required).map(Term::name),
        "terms": learned.terms.iter().map(term).collect::<Value>(),
        "left_out": reasons.collect::<Value>(),
    }))
}

fn term(term: &Term) -> Value {
    let [most, fewest] = term.extremes();
    json!({
        "name": inputs_in_words(&term.name()),
        "kind": term.kind.name(),
        "worth": format!("{:.1}", term.worth),
        "most": most,
        "fewest": fewest,
    })
}

/// Each field once, in the order of the terms.
fn fields(learned: &Learned) -> Vec<String> {
    let mut listed = foldhash::HashSet::default();
    let distinct = learned.terms.iter().flat_map(|term| &term.fields).filter(|field| listed.insert(*field));
    distinct.map(|field| inputs_in_words(field)).collect()
}
