//! The sliders and the matrix together: in full for tuning, and in three lines where a panel needs the room.

use cutline_core::policy::{Counts, Outcome};
use cutline_engine::explain::exceptions;
use cutline_engine::explain::format::{count, counted, hours};
use cutline_engine::explain::sentences::{self, RuleWording};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::comparison::Comparison;
use super::matrix::BoxSize;
pub(crate) use super::matrix::real_share;
use super::{bar, floor, matrix, outcome, verdict};
use crate::action::Action;
use crate::component::{Controls, DrawContext};
use crate::screen::{Screen, Target};
use crate::text::wrapped;
use crate::words::outcome_name;

/// Heights in lines.
const COMPACT: u16 = 3;
/// With nothing to cut there is no matrix, only a panel that says so.
const NO_BAR: u16 = 4;
const FLOOR: u16 = 4;
/// The bar's panel on a short screen, and on any other.
const SHORT_BAR: u16 = 7;
const BAR: u16 = 9;

/// The least screen that shows more than a short form of the boxes, and the least that has room for large digits.
const ROOMY_SCREEN: u16 = 30;
const TALL_SCREEN: u16 = 42;

/// How many lines the controls take of a screen this large.
pub(crate) fn height(cx: &DrawContext, controls: Controls, screen: Rect) -> u16 {
    let can_close = cx.evaluation.can_close();
    match controls {
        Controls::Full if !can_close => NO_BAR,
        Controls::Full if screen.width >= 76 && screen.height >= 22 => {
            let counts = cx.evaluation.index.counts(cx.setting());
            let size = box_size(cx, &counts, screen);
            let right = matrix::height(&counts, size) + outcome::height(cx, &counts, size);
            let bar = if size == BoxSize::Short { SHORT_BAR } else { BAR };
            let rule = rule(cx, screen.width - matrix_width(cx, screen.width), size).len() as u16;
            right.max(bar + rule + floor_height(cx))
        }
        Controls::Full => COMPACT,
        Controls::Compact if can_close => COMPACT,
        _ => 0,
    }
}

fn box_size(cx: &DrawContext, counts: &Counts, screen: Rect) -> BoxSize {
    if screen.height < ROOMY_SCREEN {
        BoxSize::Short
    } else if screen.height >= TALL_SCREEN && matrix::fits_large_digits(counts, matrix_width(cx, screen.width)) {
        BoxSize::Large
    } else {
        BoxSize::Plain
    }
}

fn floor_height(cx: &DrawContext) -> u16 {
    if cx.evaluation.queue.scale.is_empty() { 0 } else { FLOOR }
}

fn matrix_width(cx: &DrawContext, screen: u16) -> u16 {
    // The usual five levels need this much for their names.
    let sliders = if cx.evaluation.queue.scale.len() > 4 { 41 } else { 39 };
    (screen / 2 + 1).min(84).min(screen - sliders)
}

/// The rule in words under the sliders, and a line for the exceptions if any is in force. On a short screen with two
/// sliders, their titles have to say the rule.
fn rule(cx: &DrawContext, width: u16, size: BoxSize) -> Vec<Line<'static>> {
    let mut lines = rule_in(RuleWording::Full, cx, width);
    if lines.len() > 2 {
        lines = rule_in(RuleWording::Abridged, cx, width);
    }
    // As many lines whatever the setting, so that a drag moves nothing else.
    lines.resize(if size == BoxSize::Short && floor_height(cx) > 0 { 0 } else { 2 }, Default::default());
    if let Some(how_many) = exception_count(cx)
        && let Some(list) = exceptions::in_force(cx.evaluation)
    {
        let list = Span::styled(format!(": {list}."), cx.theme.quiet());
        lines.push(vec![Span::styled(how_many, cx.theme.accent()), list].into());
    }
    lines
}

fn rule_in(wording: RuleWording, cx: &DrawContext, width: u16) -> Vec<Line<'static>> {
    let words = sentences::rule_without_exceptions(cx.evaluation, cx.setting(), wording);
    wrapped(&words, usize::from(width) - 2, cx.theme.quiet())
}

/// Such as `2 exceptions`, when any is in force.
fn exception_count(cx: &DrawContext) -> Option<String> {
    let exceptions = &cx.evaluation.exceptions;
    let in_force = exceptions.list.iter().filter(|each| each.is_in_force(exceptions.today)).count();
    (in_force > 0).then(|| counted(in_force as u64, "exception"))
}

/// Draws the form of the controls that [`height`] has made room for.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    match area.height {
        0 => {}
        _ if !cx.evaluation.can_close() => bar::draw(screen, cx, area),
        1..=COMPACT => compact(screen, cx, area.inner(Margin::new(1, 0)), &Comparison::of(cx)),
        _ => full(screen, cx, area, &Comparison::of(cx)),
    }
}

/// The sliders and the rule at the left, and the matrix with what follows from it at the right.
fn full(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let [left, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(matrix_width(cx, area.width))]).areas(area);
    let counts = &comparison.now.counts;
    let size = box_size(cx, counts, screen.buffer.area);
    let rule = rule(cx, left.width, size);
    let floor_height = floor_height(cx);
    let heights = [Constraint::Fill(1), Constraint::Length(floor_height), Constraint::Length(rule.len() as u16)];
    let [upper, lower, rule_area] = Layout::vertical(heights).areas(left);
    bar::draw(screen, cx, upper);
    if floor_height > 0 {
        floor::draw(screen, cx, lower, comparison);
    }
    screen.lines(rule_area.inner(Margin::new(1, 0)), &rule);

    let boxes = Constraint::Length(matrix::height(counts, size));
    let [boxes, below] = Layout::vertical([boxes, Constraint::Fill(1)]).areas(right);
    matrix::draw(screen, cx, boxes, comparison);
    outcome::draw(screen, cx, below.inner(Margin::new(1, 0)), comparison, size);
}

/// The name and value of the bar, and then its track in what is left of `area`.
fn bar_line(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let bar = if cx.evaluation.cut.has_number() { cx.setting().bar.to_string() } else { String::new() };
    let indent = 6 + bar.len().max(5) as u16;
    screen.pen(area, 0).put("bar ", theme.quiet()).button(&bar, theme.strong(), Action::TypeBar);
    if cx.evaluation.axis.is_some() {
        bar::slider(
            screen,
            cx,
            Rect { x: area.x + indent, width: area.width.saturating_sub(indent), height: 1, ..area },
        );
    } else {
        screen.pen(area, 0).at(6).put(&bar::caption(cx).1, theme.quiet());
    }
}

/// A line for each slider with the verdict and the load beside them, and a line of counts.
fn compact(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let theme = cx.theme;
    let figures = &comparison.now;
    let evaluation = cx.evaluation;
    let side = if area.width < 74 { 0 } else { (area.width * 2 / 5).clamp(31, 56) };
    let [left, right] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).spacing(2).areas(area);
    bar_line(screen, cx, left);
    screen.pen(left, 1).put("floor", theme.quiet());
    if evaluation.queue.scale.is_empty() {
        screen.pen(left, 1).at(6).put("none: the queue has no severity", theme.quiet());
    } else {
        let track = Rect { x: left.x + 5, y: left.y + 1, width: left.width.saturating_sub(5), height: 1 };
        floor::slider(screen, cx, track.intersection(left));
    }
    if verdict::has_grounds(cx, figures) {
        verdict::draw(&mut screen.pen(right, 0), cx, figures);
    }
    outcome::load(&mut screen.pen(right, 1), cx, comparison);
    let mut pen = screen.pen(area, 2);
    let labelled = [Outcome::Caught, Outcome::Missed, Outcome::Noise, Outcome::Cleared];
    let unlabelled = [Outcome::Escalated, Outcome::Closed].into_iter().filter(|&cell| figures.counts.of(cell) > 0);
    for cell in labelled.into_iter().filter(|_| figures.counts.labelled() > 0).chain(unlabelled) {
        let from = pen.column();
        let style = theme.counted(cell, figures.counts.of(cell));
        pen.put(&count(figures.counts.of(cell)), style.bold());
        pen.put(&format!(" {}", outcome_name(evaluation, cell)), style);
        pen.put(&comparison.change(|figures| figures.counts.of(cell) as f64), theme.accent());
        pen.target(from, Target::Button(Action::OpenCell(cell))).skip(2);
    }
    if let Some(how_many) = exception_count(cx).filter(|text| text.width() <= pen.room()) {
        pen.put(&how_many, theme.accent()).skip(2);
    }
    if let Some(share) = real_share(&figures.counts, [Outcome::Missed, Outcome::Cleared]) {
        let share = format!("· {share} of closed is {}", cx.terms.real);
        if share.width() <= pen.room() {
            pen.button(&share, theme.text(), Action::OpenCell(Outcome::Missed)).skip(2);
        }
    }
    let saved = format!("· {} hours saved", hours(figures.minutes_saved));
    if figures.counts.labelled() > 0 && saved.width() <= pen.room() {
        pen.button(&saved, theme.text(), Action::EditMinutes);
    }
}
