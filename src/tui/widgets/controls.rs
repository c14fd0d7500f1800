//! The sliders and the matrix together: three panels when there is room, and three lines when there is not.

use ratatui::layout::{Constraint, Layout, Margin, Rect};
use unicode_width::UnicodeWidthStr;

use super::outcome::Comparison;
use super::{bar, floor, outcome};
use crate::explain::format::{count, hours};
use crate::explain::sentences;
use crate::policy::Outcome;
use crate::tui::action::{Action, Tab};
use crate::tui::component::DrawContext;
use crate::tui::screen::{Screen, Target};
use crate::tui::words::outcome_name;

const COMPACT: u16 = 3;

/// How many lines the controls take of a screen this large.
pub fn height(cx: &DrawContext, screen: Rect) -> u16 {
    let is_expanded = cx.list.current().is_some_and(|row| cx.list.is_expanded(row));
    let body_needs_room = cx.tab != Tab::Queue || is_expanded;
    match screen.height {
        _ if screen.width < 76 => COMPACT,
        44.. => 15,
        34.. => 13,
        _ if body_needs_room => COMPACT,
        20.. => 11,
        _ => COMPACT,
    }
}

pub fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let comparison = Comparison::of(cx);
    if area.height <= COMPACT {
        return compact(screen, cx, area.inner(Margin::new(1, 0)), &comparison);
    }
    let [panels, rule] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
    let digits = count(comparison.now.counts.total()).len() as u16;
    let outcome_width = (area.width * 2 / 5).min(62).max((27 + 2 * digits.max(4)).min(area.width / 2));
    let [sliders, matrix] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(outcome_width)]).areas(panels);
    let [upper, lower] = Layout::vertical([Constraint::Fill(1), Constraint::Length(4)]).areas(sliders);
    bar::draw(screen, cx, upper);
    floor::draw(screen, cx, lower, &comparison);
    outcome::draw(screen, cx, matrix, &comparison);
    let words = sentences::rule(cx.evaluation, cx.setting());
    let words = if words.width() + 2 > area.width.into() { sentences::abridged(&words) } else { words };
    screen.pen(rule, 0).at(1).put(&words, cx.theme.quiet());
}

fn compact(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let (theme, figures, evaluation) = (cx.theme, &comparison.now, cx.evaluation);
    let side = if area.width < 74 { 0 } else { (area.width * 2 / 5).clamp(31, 56) };
    let [left, right] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(side)]).spacing(2).areas(area);
    let bar = if !evaluation.cut.has_number() { String::new() } else { cx.setting().bar.to_string() };
    let indent = 6 + bar.len().max(5) as u16;
    screen.pen(left, 0).put("bar ", theme.quiet()).button(&bar, theme.strong(), Action::TypeBar);
    if evaluation.axis.is_some() {
        bar::slider(
            screen,
            cx,
            Rect { x: left.x + indent, width: left.width.saturating_sub(indent), height: 1, ..left },
        );
    } else {
        screen.pen(left, 0).at(6).put(&bar::caption(cx).1, theme.quiet());
    }
    screen.pen(left, 1).put("floor", theme.quiet());
    if evaluation.queue.scale.is_empty() {
        screen.pen(left, 1).at(6).put("none: no severity", theme.quiet());
    } else {
        let track = Rect { x: left.x + 5, y: left.y + 1, width: left.width.saturating_sub(5), height: 1 };
        floor::slider(screen, cx, track.intersection(left));
    }
    if figures.counts.labelled() > 0 {
        outcome::certificate(&mut screen.pen(right, 0), cx, figures);
    }
    outcome::load(&mut screen.pen(right, 1), cx, comparison);
    let mut pen = screen.pen(area, 2);
    let labelled = [Outcome::Caught, Outcome::Noise, Outcome::Cleared, Outcome::Missed]
        .into_iter()
        .filter(|_| figures.counts.labelled() > 0);
    for cell in
        labelled.chain([Outcome::Escalated, Outcome::Closed].into_iter().filter(|&cell| figures.counts.of(cell) > 0))
    {
        let (from, style) = (pen.column(), theme.counted(cell, figures.counts.of(cell)));
        pen.put(&count(figures.counts.of(cell)), style.bold());
        pen.put(&comparison.change(|figures| figures.counts.of(cell) as f64), theme.accent());
        pen.put(&format!(" {}", outcome_name(cx.evaluation, cell)), style)
            .target(from, Target::Button(Action::OpenCell(cell)))
            .skip(2);
    }
    let saved = format!("· {} hours saved", hours(figures.minutes_saved));
    if figures.counts.labelled() > 0 && saved.width() <= pen.room() {
        pen.button(&saved, theme.text(), Action::EditMinutes);
    }
}
