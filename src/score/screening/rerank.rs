//! The second, closer reading that a shortlisted paper gets.

use cutline_core::queue::Reading;

use super::paper::{Paper, grade};
use super::plan::ScreeningPlan;
use super::{OFF_DOMAIN_CAP, capped};
use crate::Explanation;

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
    let overall = capped(given, paper, plan);
    if overall < given {
        explanation.flags.push("off_domain".to_owned());
        explanation.notes.push(format!("Overall is capped at {OFF_DOMAIN_CAP}: off domain, with no method_transfer."));
    }
    let flags: Vec<&str> =
        ["review", "contradicts", "methods_paper"].into_iter().filter(|flag| paper.has_flag(flag)).collect();
    let grades =
        paper.criteria().into_iter().map(|(id, grade)| (plan.criterion_name(&id).unwrap_or(&id).to_owned(), grade));
    let standing = [
        ("overall", overall.to_string()),
        ("relation", paper.text("relation")),
        ("evidence level", paper.text("evidence_level")),
        ("flags", flags.join(", ")),
    ];
    let lines = [("rerank".to_owned(), "0 to 3".to_owned())].into_iter().chain(grades);
    let lines = lines.chain(standing.map(|(name, value)| (name.to_owned(), value)));
    explanation.table = lines.filter(|(_, value)| !value.is_empty()).map(|(name, value)| vec![name, value]).collect();

    let limitations = ("Limitations", paper.texts("limitations", &[]).join("; "));
    let notes = NOTES.map(|(field, heading)| (heading, paper.text(field))).into_iter().chain([limitations]);
    let notes = notes.filter(|(_, text)| !text.is_empty());
    explanation.notes.extend(notes.map(|(heading, text)| format!("{heading}: {text}")));

    explanation.columns.push(("overall", overall.to_string()));
    explanation.extra.insert("overall".to_owned(), overall.into());
    for field in ["criteria", "relation", "evidence_level", "key_finding", "why_it_matters", "limitations"] {
        explanation.extra.extend(paper.value(field).map(|value| (field.to_owned(), value)));
    }
}
