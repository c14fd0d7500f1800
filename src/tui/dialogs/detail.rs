//! Everything about one item, or one closure.

use std::ops::Range;

use ratatui::text::{Line, Span};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::dataset::filter::is_hidden;
use crate::explain::format::value;
use crate::queue::{Marks, Place, Record, Role};
use crate::score::{Body, Explanation, Section, Step};
use crate::state::Content;
use crate::store::Closure;
use crate::tui::component::DrawContext;
use crate::tui::text::{labelled, wrapped, wrapping};
use crate::tui::theme::Theme;
use crate::tui::widgets::expansion::{breakdown, reasoning};
use crate::tui::words::{local_time, review_in_words};

/// A title, a subtitle and the lines under them.
pub type Text = (String, String, Vec<Line<'static>>);

pub fn of_item(cx: &DrawContext, sections: &[Section], width: usize) -> Text {
    let (theme, queue) = (cx.theme, &cx.evaluation.queue);
    let Some((row, item)) = cx.list.current().and_then(|row| Some((row, cx.list.item(row)?))) else {
        return ("Item".to_owned(), String::new(), wrapped("…", width, theme.quiet()));
    };
    let id = queue.id_of(&item.record);
    if queue.marks[row as usize].has(Marks::EXCLUDED) {
        return (id, String::new(), reasoning(cx, row, item, width));
    }
    let is_withheld = !cx.state.may_show(Content::Item(row));
    let mut lines = if is_withheld {
        wrapped("Blind review: the score, verdict and truth show once you have decided.", width, theme.quiet())
    } else {
        [breakdown(cx, &item.explanation, width), reasoning(cx, row, item, width)].concat()
    };
    let sections = if is_withheld { &[] } else { sections };
    let section = |section: &Section| {
        let body = match &section.body {
            Body::Facts(rows) => facts(rows, width, theme),
            Body::Text(text, evidence) => highlighted(text, evidence, width, theme),
        };
        [heading(&section.title, width, theme).into(), body].concat()
    };
    let featured = sections.iter().flat_map(section);
    // An item with text of its own is opened to be read, so that comes before the sum.
    if sections.iter().any(|section| matches!(section.body, Body::Text(..))) {
        lines = featured.skip(1).chain(heading("Decision", width, theme)).chain(lines).collect();
    } else {
        lines.extend(featured);
    }
    // A model's hidden fields would sway a reviewer, so they too wait for the decision.
    let mut hidden = if is_withheld { cx.state.hidden_fields() } else { Vec::new() };
    let is_unreviewed = cx.state.reviews().of(row).is_none();
    hidden.extend(cx.evaluation.model.iter().filter(|_| is_unreviewed).flat_map(|model| model.card.hidden.clone()));
    lines.extend(heading(&format!("Fields · {}", item.record.place.short()), width, theme));
    lines.extend(fields(&item.record, &hidden, width, theme));
    let title = queue.role_text(&item.record, Role::Title);
    (id, title.unwrap_or_default(), lines)
}

pub fn of_closure(cx: &DrawContext, closure: &Closure, width: usize) -> Text {
    let (theme, entry, run) = (cx.theme, &closure.entry, &closure.run);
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
        lines.extend(heading("Score at the time", width, theme));
        lines.extend(breakdown(cx, &Explanation { score: entry.score, steps, ..Explanation::default() }, width));
    }
    let item = Record {
        place: Place::Record("".into(), 0),
        fields: serde_json::from_str(&entry.item).unwrap_or_default(),
        fault: None,
    };
    lines.extend(heading("Fields", width, theme));
    lines.extend(fields(&item, &[], width, theme));
    lines.extend(heading("Policy file", width, theme));
    lines.extend(wrapped(&run.policy.text, width, theme.quiet()));
    (entry.subject.id.clone(), entry.subject.title.clone().unwrap_or_default(), lines)
}

fn heading(title: &str, width: usize, theme: Theme) -> [Line<'static>; 2] {
    let rule = "─".repeat(width.saturating_sub(title.width() + 1));
    [
        Line::default(),
        vec![Span::styled(format!("{title} "), theme.strong()), Span::styled(rule, theme.border())].into(),
    ]
}

fn fields(record: &Record, hidden: &[String], width: usize, theme: Theme) -> Vec<Line<'static>> {
    let shown = record.leaves().into_iter().filter(|(path, _)| !is_hidden(path, hidden));
    facts(&shown.map(|(path, value)| (path, Record::show(value))).collect::<Vec<_>>(), width, theme)
}

/// A name too long for its column gets a line of its own, so that no part of a path is lost.
fn facts(rows: &[(String, String)], width: usize, theme: Theme) -> Vec<Line<'static>> {
    let indent = rows.iter().map(|(name, _)| name.width() + 2).max().unwrap_or(0).min(width * 2 / 5);
    let lines = |(name, text): &(String, String)| {
        let (above, beside) = if name.width() < indent { ("", name.as_str()) } else { (name.as_str(), "") };
        [
            wrapped(above, width, theme.quiet()),
            labelled(Span::styled(beside.to_owned(), theme.quiet()), indent, text, width, theme.text()),
        ]
        .concat()
    };
    rows.iter().flat_map(lines).collect()
}

fn highlighted(text: &str, evidence: &[Range<usize>], width: usize, theme: Theme) -> Vec<Line<'static>> {
    let (options, mut from) = (wrapping(width), 0);
    let pieces =
        text[..text.floor_char_boundary(100_000)].lines().flat_map(|paragraph| textwrap::wrap(paragraph, &options));
    let line = |piece: std::borrow::Cow<str>| {
        let start = from + text[from..].find(&*piece).unwrap_or(0);
        from = (start + piece.len()).min(text.len());
        let letters: Vec<(bool, char)> = piece
            .char_indices()
            .map(|(at, letter)| (evidence.iter().any(|span| span.contains(&(start + at))), letter))
            .collect();
        let span = |run: &[(bool, char)]| {
            Span::styled(
                run.iter().map(|(_, letter)| letter).collect::<String>(),
                if run[0].0 { theme.evidence() } else { theme.text() },
            )
        };
        letters.chunk_by(|a, b| a.0 == b.0).map(span).collect()
    };
    pieces.map(line).collect()
}
