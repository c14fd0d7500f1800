//! The months as a chart: each one's estimated miss rate with its interval, against the target, over its counts.

use cutline_core::policy::Interval;
use cutline_core::policy::live::Totals;
use cutline_engine::explain::format::{amount, count, percent};
use cutline_engine::explain::months::{self, Standing};
use cutline_engine::live::{Month, Status};
use ratatui::layout::Rect;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use crate::screen::{Pen, Screen};
use crate::theme::Theme;

/// The width of the labels at the left.
const LABELS: usize = 13;
const NARROWEST_MONTH: usize = 10;
const WIDEST_MONTH: usize = 20;
/// With fewer lines than this the plot says nothing that its figures do not.
const LEAST_PLOT: usize = 4;
const MOST_PLOT: usize = 33;

type Figure = (&'static str, fn(&Totals) -> String);

/// The lines under the plot, the most needed first.
const FIGURES: [Figure; 7] = [
    ("missed", months::rate),
    ("95% between", months::rate_interval),
    ("sample found", found),
    ("closed", |totals| count(totals.closed)),
    ("hours saved", |totals| amount(totals.hours_saved)),
    ("escalated", |totals| count(totals.escalated)),
    ("unchecked", |totals| count(totals.unchecked)),
];
/// This many of the [`FIGURES`] are worth more than the plot's height.
const MAIN_FIGURES: usize = 5;

/// The height beyond which the chart gains nothing.
pub(super) const TALLEST: usize = MOST_PLOT + 1 + FIGURES.len();

fn found(totals: &Totals) -> String {
    format!("{} in {}", count(totals.found), count(totals.checked))
}

/// Draws as many of the latest months as fit.
pub(super) fn draw(screen: &mut Screen, status: &Status, area: Rect) {
    let theme = screen.theme;
    let room = usize::from(area.width).saturating_sub(LABELS);
    let months = &status.months[status.months.len().saturating_sub(room / NARROWEST_MONTH)..];
    let month_width = (room / months.len().max(1)).min(WIDEST_MONTH);
    let height = usize::from(area.height).saturating_sub(1);
    let figures = if height >= 3 * FIGURES.len() { FIGURES.len() } else { MAIN_FIGURES };
    let plot = Some(height.saturating_sub(figures).min(MOST_PLOT)).filter(|plot| *plot >= LEAST_PLOT).unwrap_or(0);
    let scale = Scale::of(months, status.health.max_miss, plot);
    for line in 0..plot {
        draw_plot_line(&mut screen.pen(area, line), months, month_width, &scale, plot - 1 - line, theme);
    }
    let mut pen = screen.pen(area, plot);
    if months.len() < status.months.len() {
        pen.put(&format!("{} earlier", status.months.len() - months.len()), theme.quiet());
    }
    for (place, month) in months.iter().enumerate() {
        centred(&mut pen, place, month_width, &months::name(month.first_day), theme.strong());
    }
    for (line, (label, figure)) in FIGURES.iter().take(figures).enumerate() {
        let mut pen = screen.pen(area, plot + 1 + line);
        pen.put(label, theme.quiet());
        for (place, month) in months.iter().enumerate() {
            let style = if line == 0 { style(&month.totals, status.health.max_miss, theme) } else { theme.text() };
            centred(&mut pen, place, month_width, &figure(&month.totals), style);
        }
    }
}

fn centred(pen: &mut Pen, place: usize, month_width: usize, text: &str, style: Style) {
    let margin = (month_width / 2).saturating_sub(text.width() / 2);
    pen.at(LABELS + place * month_width + margin).left(text, month_width - margin, style);
}

/// The plot's upright axis. It is a square root, since a few lines must tell 1% from 5% and still hold 40%. The target lies
/// in the middle of a line, so that its rule is drawn where it belongs.
struct Scale {
    target: f64,
    /// The line of the target, counted from the bottom.
    target_line: usize,
    top_line: usize,
}

impl Scale {
    fn of(months: &[Month], target: f64, lines: usize) -> Scale {
        let top_line = lines.saturating_sub(1);
        let target_line =
            ((top_line as f64 * (target / months::chart_top(months, target)).sqrt()).round() as usize).max(1);
        Scale { target, target_line, top_line }
    }

    /// A rate's height in lines, which may be over the top.
    fn height(&self, rate: f64) -> f64 {
        (rate / self.target).sqrt() * self.target_line as f64
    }

    fn rate_at(&self, line: usize) -> f64 {
        self.target * (line as f64 / self.target_line as f64).powi(2)
    }

    /// The top has a label, and so has the middle on each side of the target.
    fn is_labelled(&self, line: usize) -> bool {
        let middles = [self.target_line / 2, self.top_line.midpoint(self.target_line)];
        (line == self.top_line || self.top_line > 6 && middles.contains(&line)) && self.rate_at(line) <= 1.0
    }

    /// What a line shows of an interval. An arrow says that the interval or the estimate lies above the plot.
    fn mark(&self, rate: Interval, line: usize) -> Option<&'static str> {
        let level = line as f64;
        let middle = self.height(rate.middle).round();
        let low = self.height(rate.low);
        let high = self.height(rate.high);
        if middle == level {
            return Some("●");
        }
        if line == self.top_line && high > level + 0.5 {
            return Some("▲");
        }
        match (low < level - 0.25 && high > level - 0.25, low < level + 0.25 && high > level + 0.25) {
            (true, true) => Some("┃"),
            (true, false) => Some("╻"),
            (false, true) => Some("╹"),
            (false, false) => None,
        }
    }
}

/// `line` is counted from the bottom.
fn draw_plot_line(pen: &mut Pen, months: &[Month], month_width: usize, scale: &Scale, line: usize, theme: Theme) {
    let width = months.len() * month_width;
    if line == scale.target_line {
        pen.right(&format!("target {}", percent(scale.target)), LABELS - 2, theme.caution()).put(" ┤", theme.border());
        pen.put(&"╌".repeat(width), theme.caution());
    } else if line == 0 {
        pen.right("0%", LABELS - 2, theme.quiet()).put(" └", theme.border()).put(&"─".repeat(width), theme.border());
    } else if scale.is_labelled(line) {
        pen.right(&percent(scale.rate_at(line)), LABELS - 2, theme.quiet()).put(" ┤", theme.border());
    } else {
        pen.at(LABELS - 1).put("│", theme.border());
    }
    for (place, month) in months.iter().enumerate() {
        let Some(mark) = month.totals.miss_rate.and_then(|rate| scale.mark(rate, line)) else { continue };
        pen.at(LABELS + place * month_width + month_width / 2).put(mark, style(&month.totals, scale.target, theme));
    }
}

fn style(totals: &Totals, target: f64, theme: Theme) -> Style {
    match Standing::of(totals, target) {
        Standing::Over => theme.bad(),
        Standing::Within => theme.good(),
        Standing::Open => theme.benign(),
        Standing::Unknown => theme.quiet(),
    }
}
