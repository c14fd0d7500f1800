//! The sliders and the matrix together: in full for tuning, in one line for working, and in three over other views.

use cutline_core::policy::{Counts, Outcome};
use cutline_engine::explain::dashboard;
use cutline_engine::explain::exceptions;
use cutline_engine::explain::format::{count, counted, hours};
use cutline_engine::explain::sentences::{self, RuleWording};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::outcome::Comparison;
use super::{bar, floor, matrix, outcome, verdict};
use crate::action::Action;
use crate::component::{Controls, DrawContext};
use crate::panel::Panel;
use crate::screen::{Screen, Target};
use crate::text::wrapped;
use crate::words::outcome_name;

/// Heights in lines.
const COMPACT: u16 = 3;
/// With nothing to cut there is no matrix, only a panel that says so.
const NO_BAR: u16 = 4;
const FLOOR: u16 = 4;
const LEAST_BAR: u16 = 6;

/// How many lines the controls take of a screen this large.
pub(crate) fn height(cx: &DrawContext, controls: Controls, screen: Rect) -> u16 {
    let can_close = cx.evaluation.can_close();
    match controls {
        Controls::Full if !can_close => NO_BAR,
        Controls::Full if screen.width >= 76 && screen.height >= 22 => {
            let counts = cx.evaluation.index.counts(cx.setting());
            let width = matrix_width(cx, screen.width);
            let boxes = matrix::height(&counts, width, screen.height >= 34) + outcome::height(cx, &counts);
            let rule = rule(cx, screen.width - width).len() as u16;
            boxes.max(LEAST_BAR + rule + if cx.evaluation.queue.scale.is_empty() { 0 } else { FLOOR })
        }
        Controls::Full => COMPACT,
        Controls::Compact if can_close => COMPACT,
        Controls::Line if can_close => 1,
        _ => 0,
    }
}

fn matrix_width(cx: &DrawContext, screen: u16) -> u16 {
    // The usual five levels need this much for their names.
    let sliders = if cx.evaluation.queue.scale.len() > 4 { 41 } else { 39 };
    (screen / 2 + 1).min(84).min(screen - sliders)
}

/// The rule in words under the sliders, and a line for the exceptions if any is in force.
fn rule(cx: &DrawContext, width: u16) -> Vec<Line<'static>> {
    let wording = if width < 60 { RuleWording::Abridged } else { RuleWording::Full };
    let words = sentences::rule_without_exceptions(cx.evaluation, cx.setting(), wording);
    // Two lines whatever the setting, so that a drag moves nothing else.
    let mut lines = wrapped(&words, usize::from(width) - 2, cx.theme.quiet());
    lines.resize(2, Default::default());
    if let Some(how_many) = exception_count(cx)
        && let Some(list) = exceptions::in_force(cx.evaluation)
    {
        let list = Span::styled(format!(": {list}."), cx.theme.quiet());
        lines.push(vec![Span::styled(how_many, cx.theme.accent()), list].into());
    }
    lines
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
        1 => one_line(screen, cx, area.inner(Margin::new(1, 0))),
        2..=COMPACT => compact(screen, cx, area.inner(Margin::new(1, 0)), &Comparison::of(cx)),
        _ => full(screen, cx, area, &Comparison::of(cx)),
    }
}

/// The sliders and the rule at the left, and the matrix with what follows from it at the right.
fn full(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let [left, right] =
        Layout::horizontal([Constraint::Fill(1), Constraint::Length(matrix_width(cx, area.width))]).areas(area);
    let rule = rule(cx, left.width);
    let floor_height = if cx.evaluation.queue.scale.is_empty() { 0 } else { FLOOR };
    let heights = [Constraint::Fill(1), Constraint::Length(floor_height), Constraint::Length(rule.len() as u16)];
    let [upper, lower, rule_area] = Layout::vertical(heights).areas(left);
    bar::draw(screen, cx, upper);
    if floor_height > 0 {
        floor::draw(screen, cx, lower, comparison);
    }
    screen.lines(rule_area.inner(Margin::new(1, 0)), &rule);

    let counts: &Counts = &comparison.now.counts;
    let below = outcome::height(cx, counts);
    let large = matrix::height(counts, right.width, true);
    let boxes = if large + below <= right.height { large } else { matrix::height(counts, right.width, false) };
    let [boxes, below] = Layout::vertical([Constraint::Length(boxes), Constraint::Fill(1)]).areas(right);
    matrix::draw(screen, cx, boxes, comparison);
    outcome::draw(screen, cx, below.inner(Margin::new(1, 0)), comparison);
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

/// Short sliders, and then those of the main figures that fit.
fn one_line(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let evaluation = cx.evaluation;
    let figures = cx.evaluation.figures();
    let track = (area.width / 4).clamp(22, 60).min(area.width);
    bar_line(screen, cx, Rect { width: track, ..area });
    let mut pen = screen.pen(area, 0);
    pen.at(usize::from(track) + 2);
    if !evaluation.queue.scale.is_empty() {
        floor::short_slider(pen.put("floor ", theme.quiet()), cx);
    }
    let counts = figures.counts;
    let words = &evaluation.words;
    let missed = counts.of(Outcome::Missed);
    let gate = evaluation.gate_at(&figures);
    let is_judged = verdict::has_grounds(cx, &figures) && !cx.state.loading().is_partial();
    let verdict_style = if gate.passes() { theme.good() } else { theme.caution() };
    let mut facts = Vec::new();
    if counts.labelled() > 0 {
        let style = theme.counted(Outcome::Missed, missed);
        facts.push((format!("{} MISSED", count(missed)), style, Action::OpenCell(Outcome::Missed)));
    }
    if is_judged {
        facts.push((dashboard::brief(&gate, &figures).to_owned(), verdict_style, Action::Show(Panel::Trust)));
        if let Some(hint) = verdict::plan_hint(cx, &gate) {
            facts.push((hint, theme.accent(), Action::Plan));
        }
    }
    if let Some(how_many) = exception_count(cx) {
        facts.push((how_many, theme.accent(), Action::Show(Panel::Items)));
    }
    facts.push((format!("{} {}", count(counts.closed()), words.closed), theme.text(), Action::Show(Panel::Items)));
    facts.push((
        format!("{} {}", count(counts.escalated()), words.escalated),
        theme.text(),
        Action::Show(Panel::Items),
    ));
    for (text, style, action) in facts {
        if text.width() <= pen.room() {
            pen.button(&text, style, action).skip(2);
        }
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
    let saved = format!("· {} hours saved", hours(figures.minutes_saved));
    if figures.counts.labelled() > 0 && saved.width() <= pen.room() {
        pen.button(&saved, theme.text(), Action::EditMinutes);
    }
}
