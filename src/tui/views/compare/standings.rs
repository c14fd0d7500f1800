//! The candidates side by side, and what follows from them.

use cutline_core::policy::Outcome;
use cutline_engine::dataset::triagers::comparison::{Candidate, Comparison};
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::comparison as words;
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::count;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::component::DrawContext;
use crate::text::{labelled, meter, padded};
use crate::theme::Theme;
use crate::widgets::controls::real_share;
use crate::words::{has_labels, outcome_name};

/// What a candidate goes by in the chart and over a narrow column.
pub(crate) fn badge(theme: Theme, comparison: &Comparison, place: usize) -> (String, Style) {
    if place == comparison.triagers.len() {
        return ("&".to_owned(), theme.good());
    }
    let letter = char::from(b'A' + (place % 26) as u8);
    (letter.to_string(), [theme.accent(), theme.caution(), theme.benign(), theme.text()][place % 4])
}

/// The width of a column of figures, and of a candidate's standing.
const FIGURE: usize = 9;
const STANDING: usize = 22;

/// The table of candidates, and under it as many of these as fit whole in `height` lines: the best choice, what the
/// chosen one closes, any cautions, and the misses that the triagers share.
pub(crate) fn lines(
    cx: &DrawContext,
    comparison: &Comparison,
    overlap: &Overlap,
    width: usize,
    height: usize,
) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let table = Table::fitting(comparison, theme, width);
    let deciding = cx.state.deciding_triager();
    let mut lines = vec![table.header(cx)];
    for (place, candidate) in comparison.candidates().enumerate() {
        lines.push(table.row(place, candidate, place == deciding));
    }
    let mark = if comparison.winner().is_some() { "▸" } else { "·" };
    let mut remarks = vec![(Span::styled(mark, theme.strong()), words::choice(comparison))];
    let chosen = comparison.candidates().nth(deciding).and_then(|candidate| real_among_closed(cx, candidate));
    remarks.extend(chosen.map(|text| (Span::styled("◉", theme.accent()), text)));
    remarks.extend(words::cautions(comparison).into_iter().map(|text| (Span::styled("⚠", theme.caution()), text)));
    remarks.extend(words::shared_misses(comparison, overlap).map(|text| (Span::styled("·", theme.quiet()), text)));
    for (mark, text) in remarks {
        let remark = labelled(mark, 2, &text, width, theme.text());
        if lines.len() + remark.len() <= height {
            lines.extend(remark);
        }
    }
    lines
}

/// Says how much of what the deciding candidate closes is real. A low miss rate can hide a high share.
fn real_among_closed(cx: &DrawContext, candidate: &Candidate) -> Option<String> {
    let counts = candidate.evaluation.index.counts(candidate.setting());
    let share = real_share(&counts, [Outcome::Missed, Outcome::Cleared])?;
    Some(format!("Chosen, in every view: {}. Of what it closes, {share} is {}.", candidate.name, cx.terms.real))
}

/// The columns that the candidates' rows share.
struct Table<'a> {
    comparison: &'a Comparison,
    theme: Theme,
    /// What a candidate costs and what it gains: missed and cleared, or without labels escalated and closed.
    cost: Outcome,
    gain: Outcome,
    name_width: usize,
    bar_width: usize,
    meter_width: usize,
    /// The gain that fills a meter.
    most: u64,
}

impl<'a> Table<'a> {
    fn fitting(comparison: &'a Comparison, theme: Theme, width: usize) -> Table<'a> {
        let is_labelled = has_labels(&comparison.triagers[0].evaluation);
        let cost = if is_labelled { Outcome::Missed } else { Outcome::Escalated };
        let gain = if is_labelled { Outcome::Cleared } else { Outcome::Closed };
        let bar_width = comparison.candidates().map(|each| words::bar(each).len()).max().unwrap_or(0).max(3) + 1;
        let room = width.saturating_sub(4 + bar_width + 3 * FIGURE + 2 + STANDING).max(10);
        let longest_name = comparison.candidates().map(|each| each.name.width()).max().unwrap_or(0);
        let name_width = longest_name.min(room.max(16)) + 1;
        let meter_width = room.saturating_sub(name_width + 1).saturating_sub(12).min(40);
        let most = comparison.candidates().map(|each| each.count(gain)).max().unwrap_or(0).max(1);
        Table { comparison, theme, cost, gain, name_width, bar_width, meter_width, most }
    }

    fn header(&self, cx: &DrawContext) -> Line<'static> {
        let mut spans = vec![
            Span::raw(" ".repeat(4 + self.name_width)),
            Span::styled(format!("{:>1$}", "bar", self.bar_width), self.theme.quiet()),
        ];
        for cell in [self.cost, self.gain] {
            spans.push(figure(&outcome_name(cx.evaluation, cell).to_lowercase(), self.theme.quiet()));
        }
        if self.cost == Outcome::Missed {
            spans.push(figure(&format!("% {}", cx.terms.real), self.theme.quiet()));
        }
        spans.into()
    }

    /// A candidate's line: a dot if it decides, its letter and name, its figures, and whether it is certified.
    fn row(&self, place: usize, candidate: &Candidate, decides: bool) -> Line<'static> {
        let theme = self.theme;
        let (letter, colour) = badge(theme, self.comparison, place);
        let wins = self.comparison.winner().is_some_and(|winner| winner.name == candidate.name);
        let mut spans = vec![
            Span::styled(if decides { "◉ " } else { "○ " }, theme.accent()),
            Span::styled(letter + " ", colour.bold()),
            Span::styled(padded(&candidate.name, self.name_width), if wins { theme.strong() } else { theme.text() }),
            Span::raw(format!("{:>1$}", words::bar(candidate), self.bar_width)),
        ];
        for cell in [self.cost, self.gain] {
            let number = candidate.count(cell);
            spans.push(figure(&count(number), theme.counted(cell, number)));
        }
        if self.cost == Outcome::Missed {
            let counts = candidate.evaluation.index.counts(candidate.setting());
            let share = real_share(&counts, [Outcome::Missed, Outcome::Cleared]);
            spans.push(figure(share.as_deref().unwrap_or("-"), theme.text()));
        }
        if self.meter_width >= 4 {
            let share = candidate.count(self.gain) as f64 / self.most as f64;
            let bar = padded(&meter(share, self.meter_width - 1), self.meter_width);
            spans.push(Span::styled(format!(" {bar}"), theme.outcome(self.gain)));
        }
        if candidate.is_certified() {
            let most_missed = dashboard::at_most_missed(&candidate.evaluation.certificate());
            spans.push(Span::styled(format!("  ✓ {most_missed}"), theme.good()));
        } else {
            spans.push(Span::styled(format!("  ✗ {}", words::standing(self.comparison, candidate)), theme.caution()));
        }
        spans.into()
    }
}

/// Text at the right of a column of figures.
fn figure(text: &str, style: Style) -> Span<'static> {
    Span::styled(format!(" {text:>0$}", FIGURE - 1), style)
}
