//! Why an item stands where it does: the reasons behind its score, and the reasoning behind its outcome.
//!
//! The words and figures come from [`reasons::rows`]. This file only fits them to the screen.

use cutline_app::state::Content;
use cutline_core::policy::{Outcome, Rule};
use cutline_core::queue::Role;
use cutline_engine::explain::reasons::{self, Extent, Kind, Row};
use cutline_engine::explain::{dashboard, decision};
use cutline_score::Explanation;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::reading::{Background, Reader};
use crate::action::Action;
use crate::component::DrawContext;
use crate::list::Item;
use crate::text::{fit, labelled, meter, padded, wrapped, wrapped_with};
use crate::theme::Theme;

/// The reasoning stands beside the reasons when this much room is left for each of the two.
const REASONS_BESIDE: usize = 112;
const REASONING_BESIDE: usize = 56;
/// Evidence with less room than this goes under its reason.
const LEAST_EVIDENCE: usize = 20;

/// What an expanded row shows under it: why, and then the opening of its text.
pub(crate) fn lines(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    const OPENING: usize = 4;
    let reader = Reader { cx, row, item, background: &Background::default(), telling: None, width, is_whole: false };
    let mut opening = [reader.head(true), reader.text()].concat();
    opening.retain(|line| line.width() > 0);
    opening.truncate(OPENING);
    if cx.state.may_show(Content::Item(row)) {
        return [reasons_and_reasoning(cx, row, item, width), opening].concat();
    }
    opening.extend(reader.fields(&[]).lines.into_iter().take(OPENING));
    opening
}

/// A short form for the reading pane: the top reasons, and the decision. `most_lines` is what the reasons may take,
/// although the top three always show.
pub(crate) fn summary(cx: &DrawContext, row: u32, item: &Item, width: usize, most_lines: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let evaluation = cx.evaluation;
    let mut reasons = breakdown(cx, &item.explanation, width, Extent::Folded);
    if reasons.len() > most_lines {
        let rows = reasons::rows(&item.explanation, &evaluation.words.score, Extent::Folded);
        let columns = Columns::of(&rows, width);
        // The pane's heading gives the total, and a flag is worth more than the small change.
        let has_flag = rows.iter().any(|row| row.kind == Kind::Flag);
        let parts = rows.iter().filter(|row| row.kind != Kind::Total && !(has_flag && row.kind == Kind::Folded));
        reasons = parts.map(|row| columns.on_one_line(row, theme)).collect();
    }
    let why = decision::why(evaluation, cx.setting(), row as usize, &item.explanation);
    let why = dashboard::unless_held(evaluation, row as usize, why);
    let outcome = evaluation.decider().outcome(row as usize, cx.setting());
    let style = if outcome == Outcome::Missed { theme.bad() } else { theme.quiet() };
    let why = if outcome == Outcome::Missed { format!("MISSED. {why}") } else { why };
    let why = if !evaluation.can_close() && outcome != Outcome::Excluded { "" } else { &why };
    let reason = evaluation.queue.role_text(&item.record, Role::Reason).filter(|_| outcome != Outcome::Excluded);
    let reason =
        reason.map(|reason| wrapped_with(&reason, width, theme.text(), &cx.matches(&reason))).unwrap_or_default();
    [reasons, wrapped(why, width, style), reason].concat()
}

/// The top reasons with the reasoning beside them, or under them when the screen is narrow.
fn reasons_and_reasoning(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    if item.explanation.reasons.is_empty() || width < REASONS_BESIDE + REASONING_BESIDE {
        return [with_offer(cx, &item.explanation, width), reasoning(cx, row, item, width)].concat();
    }
    let mut left = with_offer(cx, &item.explanation, REASONS_BESIDE - 3);
    let right = reasoning(cx, row, item, width - REASONS_BESIDE);
    left.resize(left.len().max(right.len()), Line::default());
    for (line, beside) in left.iter_mut().zip(right) {
        line.push_span(" ".repeat(REASONS_BESIDE.saturating_sub(line.width())));
        line.spans.extend(beside.spans);
    }
    left
}

/// The parts of a score, adding up to it.
pub(crate) fn breakdown(
    cx: &DrawContext,
    explanation: &Explanation,
    width: usize,
    extent: Extent,
) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let rows = reasons::rows(explanation, &cx.evaluation.words.score, extent);
    let columns = Columns::of(&rows, width);
    let mut lines = Vec::new();
    for row in &rows {
        let is_short =
            extent == Extent::Folded && row.evidence.width() <= columns.evidence && words(row).width() < columns.words;
        if is_short {
            lines.push(columns.on_one_line(row, theme));
        } else {
            let text = if extent == Extent::Whole { row.in_full() } else { columns.folded_evidence(row).to_owned() };
            lines.extend(columns.wrapping(row, &text, theme));
        }
    }
    lines
}

/// The top reasons. Their last line ends with the key that shows every part, if there is room for it.
fn with_offer(cx: &DrawContext, explanation: &Explanation, width: usize) -> Vec<Line<'static>> {
    let mut lines = breakdown(cx, explanation, width, Extent::Folded);
    let offer = format!("   {} shows every part", cx.key(Action::ScrollText(1)));
    if reasons::folds_any(explanation)
        && let Some(line) = lines.iter_mut().rev().take(2).find(|line| line.width() + offer.width() <= width)
    {
        line.push_span(Span::styled(offer, cx.theme.quiet()));
    }
    lines
}

/// The widths of a breakdown's columns, each with the space after it.
struct Columns {
    words: usize,
    meter: usize,
    points: usize,
    evidence: usize,
}

impl Columns {
    fn of(rows: &[Row], width: usize) -> Columns {
        let widest_words = rows.iter().map(|row| words(row).width()).max().unwrap_or(0);
        let widest_points = rows.iter().map(|row| row.points.width()).max().unwrap_or(0);
        let points = if widest_points == 0 { 0 } else { widest_points + 2 };
        let meter = match width {
            _ if rows.iter().all(|row| row.share == 0.0) => 0,
            ..60 => 0,
            60..96 => 6,
            _ => 11,
        };
        let room = width.saturating_sub(points + meter);
        let most = if room < 2 * LEAST_EVIDENCE { room } else { room * 11 / 20 };
        let words = (widest_words + 2).min(most);
        Columns { words, meter, points, evidence: room - words }
    }

    /// A flag that would take over two lines keeps only its finding, since a small screen would cut the rest off midway.
    fn folded_evidence<'a>(&self, row: &'a Row) -> &'a str {
        let is_long =
            row.kind == Kind::Flag && self.evidence >= LEAST_EVIDENCE && row.evidence.width() > 2 * self.evidence;
        row.evidence.split_once(" (").filter(|_| is_long).map_or(&row.evidence, |(finding, _)| finding)
    }

    /// The reason's words, its meter and its points.
    fn head(&self, row: &Row, words: &str, theme: Theme) -> Vec<Span<'static>> {
        let (words_style, meter_style) = match row.kind {
            Kind::Total => (theme.strong(), theme.strong()),
            Kind::Flag => (theme.caution(), theme.caution()),
            Kind::Folded => (theme.quiet(), theme.quiet()),
            Kind::Reason if row.share < 0.0 => (theme.text(), theme.benign()),
            Kind::Reason => (theme.text(), theme.real()),
        };
        let length = self.meter.saturating_sub(1);
        let points = " ".repeat(self.points.saturating_sub(row.points.width() + 2)) + &row.points;
        vec![
            Span::styled(padded(words, self.words), words_style),
            Span::styled(padded(&meter(row.share.abs(), length), self.meter), meter_style),
            Span::styled(padded(&points, self.points), words_style),
        ]
    }

    /// The evidence, and as much of what follows it as fits.
    fn on_one_line(&self, row: &Row, theme: Theme) -> Line<'static> {
        const LEAST_MORE: usize = 18;
        let whole = row.in_full();
        let has_room = whole.width() <= self.evidence || row.evidence.width() + LEAST_MORE <= self.evidence;
        let text = if has_room { &whole } else { &row.evidence };
        let mut spans = self.head(row, &without_its_middle(&words(row), self.words.saturating_sub(1)), theme);
        let text = fit(text, self.evidence);
        let (evidence, more) = text.split_at(text.floor_char_boundary(row.evidence.len()));
        spans.push(Span::styled(evidence.to_owned(), evidence_style(row, theme)));
        spans.push(Span::styled(more.to_owned(), theme.quiet()));
        spans.into()
    }

    /// The words and `text` each wrap in their own column. Where there is no room beside the words, `text` goes under them.
    fn wrapping(&self, row: &Row, text: &str, theme: Theme) -> Vec<Line<'static>> {
        let indent = self.words + self.meter + self.points;
        let style = evidence_style(row, theme);
        let mut lines: Vec<Line> = Vec::new();
        let without_points = Row { points: String::new(), share: 0.0, ..row.clone() };
        for piece in wrapped(&words(row), self.words.saturating_sub(2), style) {
            let own = if lines.is_empty() { row } else { &without_points };
            let hanging = if lines.is_empty() { "" } else { " " };
            lines.push(self.head(own, &format!("{hanging}{piece}"), theme).into());
        }
        if self.evidence < LEAST_EVIDENCE {
            let under = labelled(Span::raw(""), 2, text, indent + self.evidence, style);
            return if text.is_empty() { lines } else { [lines, under].concat() };
        }
        for (place, piece) in wrapped(text, self.evidence, style).into_iter().enumerate() {
            if place == lines.len() {
                lines.push(" ".repeat(indent).into());
            }
            lines[place].spans.extend(piece.spans);
        }
        lines
    }
}

/// Words that are too long keep their opening and their end, since the end has the value.
fn without_its_middle(words: &str, width: usize) -> String {
    if words.width() <= width {
        return words.to_owned();
    }
    let opening = fit(words, width / 3);
    let mut ends = words.char_indices().map(|(start, _)| &words[start..]);
    let end = ends.find(|end| opening.width() + end.width() <= width).unwrap_or_default();
    format!("{opening}{end}")
}

fn words(row: &Row) -> String {
    if row.kind == Kind::Flag { format!("⚑ {}", row.words) } else { row.words.clone() }
}

fn evidence_style(row: &Row, theme: Theme) -> Style {
    match row.kind {
        Kind::Reason => theme.text(),
        Kind::Flag => theme.caution(),
        Kind::Folded | Kind::Total => theme.quiet(),
    }
}

/// The rule that decided, what would flip it, the triager's reason, and the model's own notes.
pub(crate) fn reasoning(cx: &DrawContext, row: u32, item: &Item, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let evaluation = cx.evaluation;
    let explanation = &item.explanation;

    let [why, flip] = decision::in_full(evaluation, row as usize, explanation);
    let rule = evaluation.decider().rule(row as usize, cx.setting());
    let mut entries = Vec::new();
    if let Some(reason) = evaluation.queue.role_text(&item.record, Role::Reason)
        && !explanation.reasons.iter().any(|own| own.evidence.trim_matches('"') == reason)
    {
        entries.push(("reason", reason, theme.text()));
    }
    if let Some(fault) = &item.record.fault {
        entries.push(("problem", format!("{}: {fault}", item.record.place), theme.caution()));
    }
    if evaluation.can_close() || rule == Rule::Check {
        entries.push(("outcome", dashboard::unless_held(evaluation, row as usize, why), theme.text()));
        entries.push(("what if", flip, theme.quiet()));
    }
    for note in &explanation.notes {
        entries.push(("note", note.clone(), theme.text()));
    }
    let mut lines = Vec::new();
    for (label, text, style) in entries {
        lines.extend(labelled(Span::styled(label, theme.quiet()), 9, &text, width, style));
    }
    lines.extend(table(&explanation.table, width, theme));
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
