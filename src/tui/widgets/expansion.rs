//! Why an item stands where it does: the sum behind its score, and the reasoning behind its outcome.

use cutline_app::state::Content;
use cutline_core::policy::{Outcome, Rule};
use cutline_core::queue::Role;
use cutline_engine::explain::decision;
use cutline_engine::explain::format::{rounded, value};
use cutline_score::{Explanation, Step};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::reading::{Background, Reader};
use crate::component::DrawContext;
use crate::list::Item;
use crate::text::{labelled, meter, padded, wrapped, wrapped_with};
use crate::theme::Theme;

/// The widths of a step's meter, and of its value times its weight.
const METER: usize = 8;
const PRODUCT: usize = 13;
/// The least width in which the reasoning reads well beside the sum.
const BESIDE: usize = 50;

/// What an expanded row shows under it: the opening of its text, and then why.
pub(crate) fn lines(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    const OPENING: usize = 4;
    let reader = Reader { cx, row, item, background: &Background::default(), telling: None, width, is_whole: false };
    let mut lines = reader.text();
    lines.retain(|line| line.width() > 0 && !(item.reading.has_title && line.to_string() == item.reading.title));
    lines.truncate(OPENING);
    if cx.state.may_show(Content::Item(row)) {
        lines.extend(sum_and_reasoning(cx, row, item, width));
    } else {
        lines.extend(reader.fields().into_iter().take(OPENING));
    }
    lines
}

/// A few lines for the reading pane: the steps that gave points, the largest first, and the decision.
pub(crate) fn summary(cx: &DrawContext, row: u32, item: &Item, width: usize, most_lines: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let evaluation = cx.evaluation;
    let explanation = &item.explanation;
    let mut steps: Vec<&Step> =
        explanation.steps.iter().filter(|step| step.points != 0.0 && !step.is_rounding()).collect();
    steps.sort_by(|a, b| b.points.abs().total_cmp(&a.points.abs()));
    let decimals = if steps.iter().all(|step| step.points.abs() < 2.0) { 2 } else { 1 };

    let steps: Vec<String> =
        steps.iter().filter(|_| evaluation.model.is_some()).map(|step| step_in_short(step, decimals)).collect();
    let mut sum = wrapped(&steps.join("\u{A0}· "), width.saturating_sub(2), theme.text());
    if sum.len() > most_lines {
        sum.truncate(most_lines);
        sum[most_lines - 1].push_span(" …");
    }
    let why = decision::why(evaluation, cx.setting(), row as usize, explanation);
    let outcome = evaluation.decider().outcome(row as usize, cx.setting());
    let style = if outcome == Outcome::Missed { theme.bad() } else { theme.quiet() };
    let why = if outcome == Outcome::Missed { format!("MISSED. {why}") } else { why };
    let why = if !evaluation.can_close() && outcome != Outcome::Excluded { "" } else { &why };
    let reason = evaluation.queue.role_text(&item.record, Role::Reason).filter(|_| outcome != Outcome::Excluded);
    let reason =
        reason.map(|reason| wrapped_with(&reason, width, theme.text(), &cx.matches(&reason))).unwrap_or_default();
    [sum, wrapped(why, width, style), reason, wrapped(&item.flags(), width, theme.caution())].concat()
}

/// A step's name and points, joined by spaces at which no line breaks.
fn step_in_short(step: &Step, decimals: usize) -> String {
    let name = step.name.replace(['_', ' '], "\u{A0}");
    let sign = if step.points < 0.0 { '−' } else { '+' };
    format!("{name}\u{A0}{sign}{}", rounded(step.points.abs(), decimals))
}

/// The sum with the reasoning beside it, or under it when the screen is narrow.
fn sum_and_reasoning(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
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
pub(crate) fn breakdown(cx: &DrawContext, explanation: &Explanation, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let Some(score) = explanation.score else { return Vec::new() };
    let steps = explanation.steps.iter().filter(|step| !step.is_rounding());
    let name_width = steps.clone().map(|step| step.name.width()).max().unwrap_or(0).clamp(10, 26) + 2;
    let largest =
        steps.clone().map(|step| step.factors.map_or(step.points, |(_, weight)| weight).abs()).fold(0.0, f64::max);
    let decimals = if largest <= 1.0 { 3 } else { 2 };
    let is_only_step = explanation.steps.len() == 1;
    let product_width = if steps.clone().any(|step| step.factors.is_some()) { PRODUCT } else { 0 };
    let indent = name_width + product_width + METER + 11;
    let mut lines = Vec::new();
    for step in steps.clone() {
        let name_style = if step.guarded { theme.caution() } else { theme.text() };
        let has_points = step.factors.is_some() || step.points != 0.0;
        let points = if has_points { signed_points(step.points, decimals, is_only_step) } else { " ".repeat(9) };
        let head = vec![
            Span::styled(padded(&step.name.replace('_', " "), name_width), name_style),
            Span::styled(padded(&product(step), product_width), theme.quiet()),
            Span::styled(padded(&meter(step.points.abs() / largest, METER), METER + 1), step_style(step, theme)),
            Span::raw(points),
            Span::raw(" "),
        ];
        let note = if step.guarded { format!("⚑ {}", step.note) } else { step.note.clone() };
        let note_style = if step.guarded { theme.caution() } else { theme.quiet() };
        lines.extend(with_note(head, &note, indent, width, note_style));
    }
    let sum: f64 = steps.map(|step| step.points).sum();
    let rounding = ((sum - score).abs() > 1e-9).then(|| format!("rounds to {}", rounded(score, decimals)));
    let after: Vec<String> = rounding.into_iter().chain(explanation.band.clone()).collect();
    let name = padded(&cx.evaluation.words.score, indent - 10);
    let result = format!("= {}", signed_points(sum, decimals, is_only_step).trim().trim_start_matches('+'));
    let total = Span::styled(format!("{name}{result:>9}"), theme.strong());
    if explanation.steps.len() > 1 || !after.is_empty() {
        lines.extend(with_note(vec![total, Span::raw(" ")], &after.join(" · "), indent, width, theme.strong()));
    }
    lines
}

/// Points in a column nine wide. A tiny score of one step is shown in full, since it would round to nothing.
fn signed_points(points: f64, decimals: usize, is_only_step: bool) -> String {
    let size = points.abs();
    if is_only_step && size > 0.0 && size < 0.005 {
        format!("{:>9}", value(points))
    } else {
        format!("{points:>+9.decimals$}").replace('-', "−")
    }
}

/// The value times the weight, for a step that has both.
fn product(step: &Step) -> String {
    let text = step.factors.map(|(signal, weight)| format!("{signal:.2} × {}", rounded(weight, 3).replace('-', "−")));
    text.unwrap_or_default()
}

fn step_style(step: &Step, theme: Theme) -> Style {
    if step.points < 0.0 { theme.caution() } else { theme.accent() }
}

/// A note beside its step when there is room, and under it when there is not.
fn with_note(head: Vec<Span<'static>>, note: &str, indent: usize, width: usize, style: Style) -> Vec<Line<'static>> {
    if note.width() <= width.saturating_sub(indent) || width >= indent + 28 {
        let mut lines = labelled(Span::raw(""), indent, note, width, style);
        lines[0].spans.splice(..1, head);
        return lines;
    }
    [vec![head.into()], labelled(Span::raw(""), 2, note, width, style)].concat()
}

/// The triager's reason, the rule that decided, what would flip it, and the model's own notes.
pub(crate) fn reasoning(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let evaluation = cx.evaluation;
    let explanation = &item.explanation;

    let [why, flip] = decision::in_full(evaluation, row as usize, explanation);
    let rule = evaluation.decider().rule(row as usize, cx.setting());
    let mut lines = table(&explanation.table, width, theme);
    let mut entries = Vec::new();
    if let Some(reason) = evaluation.queue.role_text(&item.record, Role::Reason) {
        entries.push(("reason", reason, theme.text()));
    }
    for note in &explanation.notes {
        entries.push(("note", note.clone(), theme.text()));
    }
    if let Some(fault) = &item.record.fault {
        entries.push(("problem", format!("{}: {fault}", item.record.place), theme.caution()));
    }
    if evaluation.can_close() || rule == Rule::Check {
        entries.push(("why", why, theme.text()));
        entries.push(("what if", flip, theme.text()));
    }
    for (label, text, style) in entries {
        lines.extend(labelled(Span::styled(label, theme.quiet()), 9, &text, width, style));
    }
    lines
}

/// A model's small table, whose first row is its header. When it is too wide, no column gets more than an even share.
fn table(rows: &[Vec<String>], width: usize, theme: Theme) -> Vec<Line<'static>> {
    let columns = rows.first().map_or(0, Vec::len);
    let mut widths = vec![0; columns];
    for row in rows {
        for (widest, cell) in widths.iter_mut().zip(row) {
            *widest = usize::max(*widest, cell.width() + 2);
        }
    }
    if widths.iter().sum::<usize>() > width {
        for own in &mut widths {
            *own = usize::min(*own, width / columns);
        }
    }
    let mut lines = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let text: String = row.iter().zip(&widths).map(|(cell, &width)| padded(cell, width)).collect();
        lines.push(Span::styled(text, if index == 0 { theme.quiet() } else { theme.text() }).into());
    }
    lines
}
