//! A curve of real items found against items read, drawn in blocks. The curve levels off when few are left.

use cutline_app::state::Ranking;
use cutline_engine::explain::format::count;
use ratatui::text::{Line, Span};

use crate::text::upright;
use crate::theme::Theme;

/// How many reads the width stands for: the whole queue, once that leaves the curve a quarter of it.
fn span(ranking: &Ranking) -> usize {
    let progress = &ranking.outlook.progress;
    let mut spans = (0..).map(|step| 100_usize << step);
    spans.find(|&span| span >= 2 * progress.read()).filter(|&span| 2 * span < progress.items).unwrap_or(progress.items)
}

/// One line of a curve that is `height` lines tall, counted from the top. The unread part is a dotted baseline.
fn blocks(ranking: &Ranking, width: usize, line: usize, height: usize, theme: Theme) -> Vec<Span<'static>> {
    let progress = &ranking.outlook.progress;
    let span = span(ranking).max(1);
    let read = (progress.read() * width).div_ceil(span);
    let is_last = line + 1 == height;
    let mut curve = String::new();
    for column in 0..read {
        let found = ranking.finds.partition_point(|&reads| reads <= ((column + 1) * span).div_ceil(width));
        curve += match upright(found as f64 / progress.found.max(1) as f64, line, height) {
            " " if is_last => "_",
            block => block,
        };
    }
    vec![
        Span::styled(curve, theme.real()),
        Span::styled(if is_last { "·" } else { " " }.repeat(width - read), theme.border()),
    ]
}

/// The whole curve on one line.
pub(crate) fn spark(ranking: &Ranking, width: usize, theme: Theme) -> Line<'static> {
    blocks(ranking, width, 0, 1, theme).into()
}

/// The curve on `height` lines, with its labels and a further line for the axis.
pub(crate) fn plot(ranking: &Ranking, width: usize, height: usize, theme: Theme) -> Vec<Line<'static>> {
    let top = format!("{} found", count(ranking.outlook.progress.found.max(1) as u64));
    let margin = top.len().max(8);
    let end = format!("{} read", count(span(ranking) as u64));
    let width = width.saturating_sub(margin + 2);
    let mut lines = Vec::new();
    for line in 0..height {
        let label = if line == 0 { format!("{top:>margin$} ┤") } else { format!("{:>margin$} │", "") };
        let mut spans = vec![Span::styled(label, theme.quiet())];
        spans.extend(blocks(ranking, width, line, height, theme));
        lines.push(spans.into());
    }
    let axis = format!("{:>margin$} 0{end:>width$}", "");
    lines.push(Span::styled(axis, theme.quiet()).into());
    lines
}
