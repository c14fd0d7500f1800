//! The candidates side by side, and what follows from them.

use cutline_core::policy::Outcome;
use cutline_engine::dataset::triagers::comparison::{Candidate, Comparison};
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::comparison as words;
use cutline_engine::explain::format::{bound, count};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::component::DrawContext;
use crate::text::{labelled, meter, padded};
use crate::theme::Theme;
use crate::words::outcome_name;

/// What a candidate goes by in the chart and over a narrow column.
pub(crate) fn badge(theme: Theme, comparison: &Comparison, place: usize) -> (String, Style) {
    if place == comparison.triagers.len() {
        return ("&".to_owned(), theme.good());
    }
    let letter = char::from(b'A' + (place % 26) as u8);
    (letter.to_string(), [theme.accent(), theme.caution(), theme.benign(), theme.text()][place % 4])
}

pub(crate) fn lines(cx: &DrawContext, comparison: &Comparison, overlap: &Overlap, width: usize) -> Vec<Line<'static>> {
    const FIGURE: usize = 9;
    const STANDING: usize = 31;
    let theme = cx.theme;
    let winner = comparison.winner().map(|winner| &winner.name);
    let first = &comparison.triagers[0].evaluation;
    let is_labelled = first.index.counts(first.setting).labelled() > 0;
    let cells = if is_labelled { [Outcome::Missed, Outcome::Cleared] } else { [Outcome::Escalated, Outcome::Closed] };
    let room = width.saturating_sub(4 + 3 * FIGURE + 2 + STANDING).max(10);
    let name = comparison.candidates().map(|each| each.name.width()).max().unwrap_or(0).min(room.max(16)) + 1;
    let bar = room.saturating_sub(name + 1).min(40);
    let most = comparison.candidates().map(|each| each.count(cells[1])).max().unwrap_or(0).max(1);
    let figure = |text: &str, style| Span::styled(format!(" {text:>0$}", FIGURE - 1), style);
    let headings = cells.map(|cell| outcome_name(cx.evaluation, cell).to_lowercase());
    let mut header = vec![Span::raw(" ".repeat(4 + name)), figure("bar", theme.quiet())];
    header.extend(headings.iter().map(|heading| figure(heading, theme.quiet())));
    let row = |(place, candidate): (usize, &Candidate)| {
        let (letter, colour) = badge(theme, comparison, place);
        let wins = winner == Some(&candidate.name);
        let standing = match candidate.is_certified() {
            true => {
                let most = bound(candidate.evaluation.certificate().upper_bound());
                Span::styled(format!("  ✓ at most {most} missed"), theme.good())
            }
            false => Span::styled(format!("  ✗ {}", words::standing(comparison, candidate)), theme.caution()),
        };
        let share = candidate.count(cells[1]) as f64 / most as f64;
        let mut spans = vec![
            Span::styled(if wins { "▸ " } else { "  " }, theme.strong()),
            Span::styled(letter + " ", colour.bold()),
            Span::styled(padded(&candidate.name, name), if wins { theme.strong() } else { theme.text() }),
            figure(&words::bar(candidate), theme.text()),
        ];
        let counted = |cell: Outcome| match cell {
            Outcome::Missed => candidate.evaluation.figures().incidents.missed,
            _ => candidate.count(cell),
        };
        spans.extend(cells.map(|cell| figure(&count(counted(cell)), theme.counted(cell, counted(cell)))));
        spans.extend(
            (bar >= 4)
                .then(|| Span::styled(format!(" {}", padded(&meter(share, bar - 1), bar)), theme.outcome(cells[1]))),
        );
        spans.push(standing);
        Line::from(spans)
    };
    let said = |mark: &'static str, mark_style, text: &str| {
        labelled(Span::styled(mark, mark_style), 2, text, width, theme.text())
    };
    let mut lines: Vec<Line> =
        [Line::from(header)].into_iter().chain(comparison.candidates().enumerate().map(row)).collect();
    lines.extend(said(if winner.is_some() { "▸" } else { "·" }, theme.strong(), &words::choice(comparison)));
    lines.extend(words::shared_misses(comparison, overlap).iter().flat_map(|text| said("·", theme.quiet(), text)));
    lines.extend(words::cautions(comparison).iter().flat_map(|text| said("⚠", theme.caution(), text)));
    lines
}
