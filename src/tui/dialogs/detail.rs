//! Everything about one closure.

use cutline_core::queue::{Place, Record};
use cutline_engine::dataset::plain_text::plain_fields;
use cutline_engine::explain::format::value;
use cutline_engine::store::Closure;
use cutline_score::{Explanation, Step};
use ratatui::text::Line;
use serde_json::Value;

use crate::component::DrawContext;
use crate::text::{facts, heading, wrapped};
use crate::widgets::expansion::breakdown;
use crate::words::{local_time, review_in_words};

/// A title, a subtitle and the lines under them.
pub(crate) type Text = (String, String, Vec<Line<'static>>);

pub(crate) fn of_closure(cx: &DrawContext, closure: &Closure, width: usize) -> Text {
    let theme = cx.theme;
    let entry = &closure.entry;
    let run = &closure.run;
    let rows = [
        (
            "closed",
            Some(format!("{} by {}, from {}", local_time(cx.evaluation, closure.at), run.stamp.who, entry.place)),
        ),
        ("rule", Some(format!("{} · {}", entry.rule, entry.why))),
        ("policy", Some(format!("{} · {}", run.policy_number, run.policy.in_words))),
        ("reason", entry.reason.clone()),
        ("confidence", entry.confidence.map(value)),
        ("severity", entry.severity.clone()),
        ("sample", closure.sampled.then(|| "marked for a person to check".to_owned())),
        ("review", closure.review.as_ref().map(|review| review_in_words(cx.evaluation, review))),
    ];
    let rows: Vec<(String, String)> =
        rows.into_iter().filter_map(|(name, text)| Some((name.to_owned(), text?))).collect();
    let mut lines = facts(&rows, width, theme);
    let step = |step: &Value| Step {
        name: Record::show(&step["name"]),
        points: step["points"].as_f64().unwrap_or_default(),
        factors: step["value"].as_f64().zip(step["weight"].as_f64()),
        note: Record::show(&step["note"]),
        guarded: false,
    };
    let steps: Vec<Step> = serde_json::from_str::<Vec<Value>>(&entry.breakdown).iter().flatten().map(step).collect();
    if !steps.is_empty() {
        lines.extend([Line::default(), heading("Score at the time", width, theme)]);
        lines.extend(breakdown(cx, &Explanation { score: entry.score, steps, ..Explanation::default() }, width));
    }
    let item = Record {
        place: Place::Record("".into(), 0),
        fields: serde_json::from_str(&entry.item).unwrap_or_default(),
        fault: None,
    };
    lines.extend([Line::default(), heading("Fields", width, theme)]);
    lines.extend(facts(&plain_fields(&item), width, theme));
    lines.extend([Line::default(), heading("Policy file", width, theme)]);
    lines.extend(wrapped(&run.policy.text, width, theme.quiet()));
    (entry.subject.id.clone(), entry.subject.title.clone().unwrap_or_default(), lines)
}
