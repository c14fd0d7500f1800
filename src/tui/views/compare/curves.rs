//! What each candidate misses as it clears more. The lower a curve runs, the better.

use cutline_core::policy::{Bar, Outcome, Setting};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::triagers::comparison::{Candidate, Comparison};
use cutline_engine::explain::format::{count, percent};
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Line};

use super::standings::badge;
use crate::component::DrawContext;
use crate::screen::Screen;

/// How many bars a curve is counted at.
const STOPS: usize = 80;
/// The chart ends at this many times the target, since nobody would choose a bar that misses more.
const TARGETS_SHOWN: f64 = 2.0;

/// Benign items cleared, and incidents missed.
type Point = (f64, f64);

/// One candidate's line on the chart.
pub(crate) struct Curve {
    /// From closing nothing to the loosest bar.
    points: Vec<Point>,
    /// Where the candidate's own bar stands.
    at: Point,
}

impl Curve {
    pub(crate) fn of(candidate: &Candidate) -> Curve {
        let evaluation = &candidate.evaluation;

        let stops = evaluation
            .axis
            .as_ref()
            .map_or(vec![Bar::OPEN], |axis| axis.stops(STOPS).into_iter().map(Bar::At).collect());
        let bars = stops.into_iter().chain([Bar::None, evaluation.setting.bar]);
        let mut points: Vec<Point> = bars.map(|bar| point(evaluation, bar)).collect();
        points.order_by(|a, b| (a.0 + a.1).total_cmp(&(b.0 + b.1)));
        points.dedup();
        Curve { points, at: point(evaluation, evaluation.setting.bar) }
    }

    /// A candidate that clears nothing at any bar has no curve to show.
    pub(crate) fn is_drawable(&self) -> bool {
        self.points.iter().any(|point| point.0 > 0.0)
    }
}

fn point(evaluation: &Evaluation, bar: Bar) -> Point {
    let stop = evaluation.stop(Setting { bar, ..evaluation.setting });
    (stop.counts.of(Outcome::Cleared) as f64, stop.incidents_missed as f64)
}

/// The line of `plot` on which a number of misses lies, when the top line stands for `top` misses.
fn line_of(missed: f64, top: f64, plot: Rect) -> usize {
    (((1.0 - missed / top) * f64::from(plot.height)) as usize).min(usize::from(plot.height) - 1)
}

/// Draws the curves, the target as a dashed line, and each candidate's letter where its bar stands.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, comparison: &Comparison, curves: &[Curve], area: Rect) {
    let theme = cx.theme;
    let first = &comparison.triagers[0].evaluation;
    let inner = screen.panel(area, "Missed", "by cleared");
    let target = first.figures().incidents.real as f64 * first.goals.max_miss;
    let top = curves.iter().map(|curve| curve.at.1).fold(target * TARGETS_SHOWN, f64::max).ceil().max(1.0);
    let right = curves.iter().flat_map(|curve| &curve.points).map(|point| point.0).fold(1.0, f64::max);
    let margin = count(top as u64).len().max(percent(first.goals.max_miss).len());
    if inner.height < 3 || usize::from(inner.width) < margin + 8 {
        return;
    }
    let shift = margin as u16 + 1;
    let plot = Rect::new(inner.x + shift, inner.y, inner.width - shift, inner.height - 1);
    let target_line = line_of(target, top, plot);
    screen.pen(plot, target_line).put(&"╌".repeat(plot.width.into()), theme.border());
    let canvas = Canvas::default().x_bounds([0.0, right]).y_bounds([0.0, top]).paint(|canvas| {
        for (place, curve) in curves.iter().enumerate() {
            let color = badge(theme, comparison, place).1.fg.unwrap_or(Color::Reset);
            for pair in curve.points.windows(2) {
                canvas.draw(&Line::new(pair[0].0, pair[0].1, pair[1].0, pair[1].1, color));
            }
        }
    });
    canvas.render(plot, screen.buffer);
    let mut taken = Vec::new();
    for (place, curve) in curves.iter().enumerate() {
        let line = line_of(curve.at.1, top, plot);
        let mut column = (curve.at.0 / right * f64::from(plot.width - 1)) as usize;
        while taken.contains(&(line, column)) {
            column += 1;
        }
        taken.push((line, column));
        let (letter, style) = badge(theme, comparison, place);
        screen.pen(plot, line).at(column).put(&letter, style.bold().reversed());
    }
    screen.pen(inner, 0).right(&count(top as u64), margin, theme.quiet());
    screen.pen(inner, target_line).right(&percent(first.goals.max_miss), margin, theme.quiet());
    let mut axis = screen.pen(inner, plot.height.into());
    axis.right("0", margin, theme.quiet()).right(&count(right as u64), usize::from(plot.width) + 1, theme.quiet());
}
