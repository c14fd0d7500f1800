//! Suggested exceptions, each with the evidence for it.

use cutline_engine::dataset::suggestions::{Suggestion, Suggestions};
use cutline_engine::explain::format::{bound, count};
use cutline_engine::explain::{exceptions, reports};
use serde_json::{Value, json};

use super::text::{cells, paragraph, table};

pub fn as_json(found: &Suggestions) -> Value {
    let last_day = found.seen.last_day().map(|day| day.to_string());
    let list: Value = found.list.iter().map(suggestion_as_json).collect();
    json!({"rows": found.rows, "seen_until": last_day, "suggestions": list})
}

fn suggestion_as_json(Suggestion { exception, evidence }: &Suggestion) -> Value {
    let [real, benign, unlabelled] = evidence.items;
    json!({
        "when": exception.when,
        "items": real + benign + unlabelled,
        "real": real,
        "benign": benign,
        "unlabelled": unlabelled,
        "adds": evidence.added,
        "days": evidence.days,
        "most_real_share": (real + benign > 0).then(|| evidence.most_real_share()),
    })
}

/// Empty when nothing was found.
pub fn as_text(found: &Suggestions) -> String {
    if found.list.is_empty() {
        return String::new();
    }
    let body = if found.seen.is_empty() { without_labels(&found.list) } else { with_labels(&found.list) };
    format!("{}\n\n{body}", exceptions::basis(found))
}

/// Without labels there is no bound to give, only how often each condition holds.
fn without_labels(list: &[Suggestion]) -> String {
    let mut rows = Vec::new();
    for Suggestion { exception, evidence } in list {
        rows.push(vec![exceptions::evidence(evidence), exception.when.text().to_owned()]);
    }
    table("><", &rows)
}

fn with_labels(list: &[Suggestion]) -> String {
    let mut rows = vec![cells(&["adds", "evidence", "real at most", "close when"])];
    for Suggestion { exception, evidence } in list {
        rows.push(vec![
            count(evidence.added),
            exceptions::evidence(evidence),
            bound(evidence.most_real_share()),
            exception.when.text().to_owned(),
        ]);
    }
    format!("{}\n{}", table(">>><", &rows), paragraph("Note", reports::SUGGESTIONS_LEGEND))
}
