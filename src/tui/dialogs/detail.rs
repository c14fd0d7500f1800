//! Everything about one closure.

use cutline_core::queue::Record;
use cutline_engine::dataset::plain_text::plain_fields;
use cutline_engine::explain::format::value;
use cutline_engine::explain::reasons::Extent;
use cutline_engine::store::Closure;
use cutline_score::{Explanation, Step};
use ratatui::text::Line;
use serde_json::Value;

use super::pages::PageText;
use crate::component::DrawContext;
use crate::text::{facts, heading, wrapped};
use crate::widgets::expansion::breakdown;
use crate::words::{local_time, review_in_words};

/// The page for a closure: who closed it and why, its score and its fields at the time, and the policy.
pub(crate) fn of_closure(cx: &DrawContext, closure: &Closure, width: usize) -> PageText {
    let theme = cx.theme;
    let entry = &closure.entry;
    let mut lines = facts(&closure_facts(cx, closure), width, theme);
    let steps: Vec<Value> = serde_json::from_str(entry.breakdown()).unwrap_or_default();
    if !steps.is_empty() {
        let steps = steps.iter().map(stored_step).collect();
        lines.extend([Line::default(), heading("Score at the time", width, theme)]);
        let mut explanation = Explanation { score: entry.score, steps, ..Explanation::default() };
        explanation.reasons = cutline_score::reasons::of_steps(None, &explanation);
        lines.extend(breakdown(cx, &explanation, width, Extent::Whole));
    }
    lines.extend([Line::default(), heading("Fields", width, theme)]);
    lines.extend(facts(&plain_fields(&entry.record()), width, theme));
    lines.extend([Line::default(), heading("Policy file", width, theme)]);
    lines.extend(wrapped(&closure.run.policy.text, width, theme.quiet()));
    PageText { title: entry.subject.id.clone(), subtitle: entry.subject.title.clone().unwrap_or_default(), lines }
}

/// What the store says of a closure, without the facts that this closure lacks.
fn closure_facts(cx: &DrawContext, closure: &Closure) -> Vec<(String, String)> {
    let entry = &closure.entry;
    let run = &closure.run;
    let when = local_time(cx.evaluation, closure.at);
    let rows = [
        ("closed", Some(format!("{when} by {}, from {}", run.stamp.who, entry.place()))),
        ("rule", Some(format!("{} · {}", entry.rule(), entry.why()))),
        ("policy", Some(format!("{} · {}", run.policy_number, run.policy.in_words))),
        ("reason", entry.reason().map(String::from)),
        ("confidence", entry.confidence.map(value)),
        ("severity", entry.severity().map(String::from)),
        ("sample", closure.sampled.then(|| "marked for a person to check".to_owned())),
        ("review", closure.review.as_ref().map(|review| review_in_words(cx.evaluation, review))),
    ];
    rows.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))).collect()
}

/// A step of a score, from the JSON that the store keeps.
fn stored_step(step: &Value) -> Step {
    Step {
        name: Record::show(&step["name"]),
        points: step["points"].as_f64().unwrap_or_default(),
        factors: step["value"].as_f64().zip(step["weight"].as_f64()),
        note: Record::show(&step["note"]),
        ..Step::default()
    }
}
