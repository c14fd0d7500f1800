//! The floor's slider, and what the floor costs.

use cutline_core::policy::{Figures, Floor};
use cutline_engine::explain::format::{amount, capitalised, count};
use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::comparison::Comparison;
use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Pen, Screen, Target};
use crate::text::fit;
use crate::theme::Theme;

/// Draws the floor's panel: its slider, and under that its cost.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let words = &cx.evaluation.words;
    let scale = &cx.evaluation.queue.scale;
    let effect = match cx.setting().floor {
        Floor::Off => "off".to_owned(),
        floor if area.width < 60 => format!("{} and up reach a person", floor.name(scale)),
        floor => format!("{} and above always reach a person", floor.name(scale)),
    };
    let name = format!("{} floor", capitalised(&words.severity));
    let fits = name.len() + effect.len() + 7 <= area.width.into();
    let inner = screen.panel(area, if fits { &name } else { "Floor" }, &effect);
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::TypeFloor));
    // The usual five levels need the padding too, on a narrow screen.
    let track = if area.width < 44 { area.inner(Margin::new(1, 1)) } else { inner };
    slider(screen, cx, Rect { height: track.height.min(1), ..track });
    cost(&mut screen.pen(inner, 1), cx, comparison);
}

/// What the floor adds to the bar: the items that the floor alone keeps open, and the real items among them.
fn cost(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let theme = cx.theme;
    let figures = &comparison.now;
    let sent = figures.floor_load.per_day.map_or(count(figures.floor_load.items), amount);
    if cx.setting().floor == Floor::Off {
        pen.put("even the most severe can be closed", theme.caution());
    } else if figures.floor_load.over_budget == Some(true) {
        pen.put(&format!("alone sends {sent} a day: over budget"), theme.bad());
    } else {
        let peak = figures.floor_load.peak_day.map(|peak| format!(", peak {}", count(peak))).unwrap_or_default();
        let in_all = format!(" · {sent}{} in all{peak}", unit(figures));
        let more_real = format!(" more {}", cx.terms.real);
        let long = Wording { and: "and ", tail: " that the bar would miss", aside: "", has_changes: false };
        let wordings = [
            Wording { aside: &in_all, has_changes: true, ..long },
            Wording { has_changes: true, ..long },
            long,
            Wording { and: "", tail: &more_real, ..long },
            Wording { and: "", tail: " more", ..long },
        ];
        pen.first_fitting(wordings.map(|wording| wording.spans(theme, comparison)));
    }
}

/// The items that the floor alone keeps open, in the measure that [`unit`] names.
fn added_load(figures: &Figures) -> f64 {
    figures.overridden as f64 / f64::from(figures.days.unwrap_or(1))
}

fn unit(figures: &Figures) -> &'static str {
    if figures.days.is_some() { " a day" } else { " to read" }
}

/// One length of the sentence "adds 12 a day, and catches 3 that the bar would miss".
#[derive(Clone, Copy)]
struct Wording<'a> {
    and: &'a str,
    /// What follows the number that the floor catches.
    tail: &'a str,
    /// What ends the line.
    aside: &'a str,
    /// Whether each figure is followed by how far it has moved.
    has_changes: bool,
}

impl<'a> Wording<'a> {
    fn spans(self, theme: Theme, comparison: &Comparison) -> Vec<Span<'a>> {
        let figures = &comparison.now;
        let mut spans = vec![
            Span::styled("adds ", theme.quiet()),
            Span::styled(amount(added_load(figures)), theme.strong()),
            Span::styled(unit(figures), theme.quiet()),
        ];
        if self.has_changes {
            spans.push(Span::styled(comparison.change(added_load), theme.accent()));
        }
        if figures.counts.labelled() > 0 {
            spans.push(Span::styled(format!(", {}catches ", self.and), theme.quiet()));
            spans.push(Span::styled(count(figures.incidents_saved), theme.real()));
            spans.push(Span::styled(self.tail, theme.quiet()));
            if self.has_changes {
                spans.push(Span::styled(comparison.change(|figures| figures.incidents_saved as f64), theme.accent()));
            }
        }
        spans.push(Span::styled(self.aside, theme.quiet()));
        spans
    }
}

/// The levels along a track that is heavy where items always escalate.
pub(crate) fn slider(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let theme = cx.theme;
    let scale = &cx.evaluation.queue.scale;
    let width = usize::from(area.width);
    let floors = Floor::all(scale);
    let here = cx.setting().floor.position(scale.len());
    let full: usize = floors.iter().map(|floor| floor.name(scale).width() + 2).sum();
    let longest = if full <= width + 1 { width } else { (width / floors.len()).saturating_sub(2) };
    let names: Vec<_> = floors.iter().map(|floor| fit(floor.name(scale), longest)).collect();
    let spare = (width + 1).saturating_sub(names.iter().map(|name| name.width() + 2).sum());
    let mut pen = screen.pen(area, 0);
    let mut columns = Vec::new();
    let gaps = floors.len().saturating_sub(1).max(1);
    // With no room between the names, the track takes the place of the spaces around them.
    let is_tight = spare < gaps;
    let space = (" ", theme.text());
    for (index, (floor, name)) in floors.iter().zip(&names).enumerate() {
        let is_last = *floor == Floor::Off;
        if index == here {
            pen.put("●", theme.accent().bold()).put(name, theme.accent().bold());
        } else if cx.state.pinned().is_some_and(|pinned| pinned.floor == *floor) {
            pen.put("◇", theme.text()).put(name, theme.text());
        } else {
            let (before, before_style) =
                if is_tight && index > 0 { track_after(index - 1, here, theme) } else { space };
            pen.put(before, before_style)
                .put(name, if index > here && !is_last { theme.text() } else { theme.quiet() });
        }
        let gap = if is_last { 0 } else { spare * (index + 1) / gaps - spare * index / gaps };
        columns.resize(pen.column() + gap.div_ceil(2) + 1, Action::SetFloor(*floor));
        let (line, line_style) = track_after(index, here, theme);
        let (after, after_style) = if is_tight && !is_last { (line, line_style) } else { space };
        pen.put(after, after_style).put(&line.repeat(gap), line_style);
    }
    pen.target(0, Target::Track(columns, Action::Set(cx.setting())));
}

/// The track that follows a level. It is heavy from the floor on, where items always escalate.
fn track_after(level: usize, floor: usize, theme: Theme) -> (&'static str, Style) {
    if level >= floor { ("━", theme.accent()) } else { ("─", theme.quiet()) }
}
