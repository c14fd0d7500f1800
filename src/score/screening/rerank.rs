//! The second, closer reading that a shortlisted paper gets.

use cutline_core::queue::Reading;

use super::paper::{Paper, grade};
use super::plan::{OFF_DOMAIN_CAP, ScreeningPlan};

use crate::Explanation;

/// The fields that become notes, with their headings.
const NOTES: [(&str, &str); 4] = [
    ("key_finding", "Key finding"),
    ("why_it_matters", "Why it matters"),
    ("methodology", "Method"),
    ("method_transfer", "Method transfer"),
];

/// Adds what the rerank says. `overall` is a judgement of the whole, so it is never recomputed.
pub(crate) fn describe(paper: Paper, plan: &ScreeningPlan, explanation: &mut Explanation) {
    let given = match grade(&paper.text("overall")) {
        Reading::Value(given) => given,
        Reading::Missing => return,
        Reading::Unreadable => return explanation.flags.push("unreadable_overall".to_owned()),
    };
    let overall = plan.capped(given, paper);
    if overall < given {
        explanation.flags.push("off_domain".to_owned());
        explanation.notes.push(format!("Overall is capped at {OFF_DOMAIN_CAP}: off domain, with no method_transfer."));
    }
    explanation.table = table(paper, plan, overall);
    explanation.notes.extend(notes(paper));
    explanation.columns.push(("overall", overall.to_string()));
    explanation.extra.insert("overall".to_owned(), overall.into());
    for field in ["criteria", "relation", "evidence_level", "key_finding", "why_it_matters", "limitations"] {
        explanation.extra.extend(paper.value(field).map(|value| (field.to_owned(), value)));
    }
}

/// The grade for each criterion, and then the paper's standing. A line without a value is left out.
fn table(paper: Paper, plan: &ScreeningPlan, overall: u8) -> Vec<Vec<String>> {
    let mut flags = vec!["review", "contradicts", "methods_paper"];
    flags.retain(|flag| paper.has_flag(flag));
    let mut lines = vec![vec!["rerank".to_owned(), "0 to 3".to_owned()]];
    for (id, grade) in paper.criteria() {
        lines.push(vec![plan.criterion_name(&id).unwrap_or(&id).to_owned(), grade]);
    }
    lines.push(vec!["overall".to_owned(), overall.to_string()]);
    lines.push(vec!["relation".to_owned(), paper.text("relation")]);
    lines.push(vec!["evidence level".to_owned(), paper.text("evidence_level")]);
    lines.push(vec!["flags".to_owned(), flags.join(", ")]);
    lines.retain(|line| !line[1].is_empty());
    lines
}

fn notes(paper: Paper) -> Vec<String> {
    let mut notes: Vec<_> = NOTES.iter().map(|&(field, heading)| (heading, paper.text(field))).collect();
    notes.push(("Limitations", paper.texts("limitations", &[]).join("; ")));
    notes.retain(|(_, text)| !text.is_empty());
    notes.iter().map(|(heading, text)| format!("{heading}: {text}")).collect()
}
