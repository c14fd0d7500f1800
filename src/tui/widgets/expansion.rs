//! What an expanded row shows: the sum behind the score, and the reasoning behind the outcome.

use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::dataset::filter::is_hidden;
use crate::explain::format::{rounded, value};
use crate::explain::sentences;
use crate::queue::{Record, Role};
use crate::score::{Explanation, Step};
use crate::state::Content;
use crate::tui::component::DrawContext;
use crate::tui::list::Item;
use crate::tui::text::{labelled, meter, padded, wrapped};
use crate::tui::theme::Theme;
use crate::tui::words::review_in_words;

const METER: usize = 8;
const PRODUCT: usize = 13;
/// The least width in which the reasoning reads well beside the sum.
const BESIDE: usize = 50;

pub fn lines(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    if !cx.state.may_show(Content::Item(row)) {
        let (hidden, leaves) = (cx.state.hidden_fields(), item.record.leaves());
        let shown = leaves.iter().filter(|(path, _)| !is_hidden(path, &hidden));
        let facts: Vec<String> = shown.map(|(path, value)| format!("{path}: {}", Record::show(value))).collect();
        return wrapped(&facts.join(" · "), width, cx.theme.text()).into_iter().take(8).collect();
    }
    let mut left = breakdown(cx, &item.explanation, width);
    let left_width = left.iter().map(Line::width).max().unwrap_or(0) + 3;
    if left.is_empty() || left_width + BESIDE > width {
        return [left, reasoning(cx, row, item, width)].concat();
    }
    let right = reasoning(cx, row, item, width - left_width);
    left.resize(left.len().max(right.len()), Line::default());
    for (line, beside) in left.iter_mut().zip(right) {
        line.push_span(" ".repeat(left_width.saturating_sub(line.width())));
        line.spans.extend(beside.spans);
    }
    left
}

/// Value × weight = points for each signal, then each guard, adding up to the score.
pub fn breakdown(cx: &DrawContext, explanation: &Explanation, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let Some(score) = explanation.score else { return Vec::new() };
    let steps = explanation.steps.iter().filter(|step| step.name != "rounding");
    let name_width = steps.clone().map(|step| step.name.width()).max().unwrap_or(0).clamp(10, 26) + 2;
    let largest =
        steps.clone().map(|step| step.factors.map_or(step.points, |(_, weight)| weight).abs()).fold(0.0, f64::max);
    let decimals = if largest <= 1.0 { 3 } else { 2 };
    let points = |points: f64| match points.abs() {
        size if size > 0.0 && size < 0.005 && explanation.steps.len() == 1 => format!("{:>9}", value(points)),
        _ => format!("{points:>+9.decimals$}").replace('-', "−"),
    };
    let product_width = if steps.clone().any(|step| step.factors.is_some()) { PRODUCT } else { 0 };
    let indent = name_width + product_width + METER + 11;
    let mut lines = Vec::new();
    for step in steps.clone() {
        let head = [
            Span::styled(
                padded(&step.name.replace('_', " "), name_width),
                if step.guarded { theme.caution() } else { theme.text() },
            ),
            Span::styled(padded(&product(step), product_width), theme.quiet()),
            Span::styled(padded(&meter(step.points.abs() / largest, METER), METER + 1), step_style(step, theme)),
            Span::raw(if step.factors.is_none() && step.points == 0.0 { " ".repeat(9) } else { points(step.points) }),
            Span::raw(" "),
        ];
        let note = if step.guarded { format!("⚑ {}", step.note) } else { step.note.clone() };
        lines.extend(with_note(
            head.into(),
            &note,
            indent,
            width,
            if step.guarded { theme.caution() } else { theme.quiet() },
        ));
    }
    let sum: f64 = steps.map(|step| step.points).sum();
    let rounding = ((sum - score).abs() > 1e-9).then(|| format!("rounds to {}", rounded(score, decimals)));
    let after: Vec<String> = rounding.into_iter().chain(explanation.band.clone()).collect();
    let total = Span::styled(
        format!(
            "{}{:>9}",
            padded(&cx.evaluation.words.score, indent - 10),
            format!("= {}", points(sum).trim().trim_start_matches('+'))
        ),
        theme.strong(),
    );
    if explanation.steps.len() > 1 || !after.is_empty() {
        lines.extend(with_note(vec![total, Span::raw(" ")], &after.join(" · "), indent, width, theme.strong()));
    }
    lines
}

fn product(step: &Step) -> String {
    let text = step.factors.map(|(signal, weight)| format!("{signal:.2} × {}", rounded(weight, 3).replace('-', "−")));
    text.unwrap_or_default()
}

fn step_style(step: &Step, theme: Theme) -> ratatui::style::Style {
    if step.points < 0.0 { theme.caution() } else { theme.accent() }
}

/// A note beside its step when there is room, and under it when there is not.
fn with_note(
    head: Vec<Span<'static>>,
    note: &str,
    indent: usize,
    width: usize,
    style: ratatui::style::Style,
) -> Vec<Line<'static>> {
    if note.width() <= width.saturating_sub(indent) || width >= indent + 28 {
        let mut lines = labelled(Span::raw(""), indent, note, width, style);
        lines[0].spans.splice(..1, head);
        return lines;
    }
    [vec![head.into()], labelled(Span::raw(""), 2, note, width, style)].concat()
}

/// The triager's reason, the rule that decided, what would flip it, and the model's own notes.
pub fn reasoning(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    let (theme, evaluation, explanation) = (cx.theme, cx.evaluation, &item.explanation);
    let entry =
        |label: &'static str, text: &str, style| labelled(Span::styled(label, theme.quiet()), 9, text, width, style);
    let [why, flip] = sentences::decision(evaluation, cx.setting(), row as usize, explanation);
    let rule = evaluation.decider().rule(row as usize, cx.setting());
    let mut lines = table(&explanation.table, width, theme);
    lines.extend(
        evaluation
            .queue
            .role_text(&item.record, Role::Reason)
            .iter()
            .flat_map(|reason| entry("reason", reason, theme.text())),
    );
    lines.extend(explanation.notes.iter().flat_map(|note| entry("note", note, theme.text())));
    lines.extend(
        item.record
            .fault
            .iter()
            .flat_map(|fault| entry("problem", &format!("{}: {fault}", item.record.place), theme.caution())),
    );
    lines.extend(entry("why", &format!("{why} (rule: {})", rule.name()), theme.text()));
    lines.extend(entry("flip", &flip, theme.text()));
    lines.extend(
        cx.state
            .reviews()
            .of(row)
            .map(|review| review_in_words(cx.evaluation, review))
            .iter()
            .flat_map(|review| entry("review", review, theme.good())),
    );
    lines
}

fn table(rows: &[Vec<String>], width: usize, theme: Theme) -> Vec<Line<'static>> {
    let columns = rows.first().map_or(0, Vec::len);
    let natural =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width() + 2).max().unwrap_or(0);
    let fits = (0..columns).map(natural).sum::<usize>() <= width;
    let widths: Vec<usize> =
        (0..columns).map(|column| if fits { natural(column) } else { natural(column).min(width / columns) }).collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let text: String = row.iter().zip(&widths).map(|(cell, &width)| padded(cell, width)).collect();
        Span::styled(text, if index == 0 { theme.quiet() } else { theme.text() }).into()
    };
    rows.iter().enumerate().map(line).collect()
}
