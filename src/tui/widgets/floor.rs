//! The floor's slider, and what the floor costs.

use cutline_core::policy::{Figures, Floor};
use cutline_engine::explain::format::{amount, capitalised, count};
use ratatui::layout::{Margin, Rect};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::outcome::Comparison;
use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Pen, Screen, Target};
use crate::text::fit;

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

/// What the floor adds to the bar: the items that it alone keeps open, and the real ones among them.
fn cost(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let theme = cx.theme;
    let figures = &comparison.now;
    let rate = |figures: &Figures| figures.overridden as f64 / f64::from(figures.days.unwrap_or(1));
    let unit = if figures.days.is_some() { " a day" } else { " to read" };
    let sent = figures.floor_load.per_day.map_or(count(figures.floor_load.items), amount);
    if cx.setting().floor == Floor::Off {
        pen.put("even the most severe can be closed", theme.caution());
    } else if figures.floor_load.over_budget == Some(true) {
        pen.put(&format!("alone sends {sent} a day: over budget"), theme.bad());
    } else {
        let wording = |[and, tail]: [&str; 2], aside: String, has_changes: bool| {
            let change = |text: String| Span::styled(if has_changes { text } else { String::new() }, theme.accent());
            let adds = [
                Span::styled("adds ", theme.quiet()),
                Span::styled(amount(rate(figures)), theme.strong()),
                Span::styled(unit, theme.quiet()),
                change(comparison.change(rate)),
            ];
            let catches = [
                Span::styled(format!(", {and}catches "), theme.quiet()),
                Span::styled(count(figures.incidents_saved), theme.real()),
                Span::styled(tail.to_owned(), theme.quiet()),
                change(comparison.change(|figures| figures.incidents_saved as f64)),
            ];
            let catches = catches.into_iter().filter(|_| figures.counts.labelled() > 0);
            adds.into_iter().chain(catches).chain([Span::styled(aside, theme.quiet())]).collect()
        };
        let peak = figures.floor_load.peak_day.map(|peak| format!(", peak {}", count(peak))).unwrap_or_default();
        let long = ["and ", " that the bar would miss"];
        pen.first_fitting([
            wording(long, format!(" · {sent}{unit} in all{peak}"), true),
            wording(long, String::new(), true),
            wording(long, String::new(), false),
            wording(["", &format!(" more {}", cx.terms.real)], String::new(), false),
            wording(["", " more"], String::new(), false),
        ]);
    }
}

/// A cell for each level, and then the name of the one that it stands at.
pub(crate) fn short_slider(pen: &mut Pen, cx: &DrawContext) {
    let theme = cx.theme;
    let scale = &cx.evaluation.queue.scale;
    let from = pen.column();
    let floors = Floor::all(scale);
    let here = cx.setting().floor.position(scale.len());
    pen.put(&"─".repeat(here), theme.quiet())
        .put("●", theme.accent().bold())
        .put(&"━".repeat(scale.len() - here), theme.accent());
    pen.target(from, Target::Track(floors.into_iter().map(Action::SetFloor).collect(), Action::Set(cx.setting())));
    pen.skip(1).button(cx.setting().floor.name(scale), theme.strong(), Action::TypeFloor).skip(2);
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
    let track = |after: usize| if after >= here { ("━", theme.accent()) } else { ("─", theme.quiet()) };
    let margin = |after: Option<usize>| after.filter(|_| is_tight).map_or((" ", theme.text()), track);
    for (index, (floor, name)) in floors.iter().zip(&names).enumerate() {
        let is_last = *floor == Floor::Off;
        let ((mark, mark_style), style) = match cx.state.pinned() {
            _ if index == here => (("●", theme.accent().bold()), theme.accent().bold()),
            Some(pinned) if pinned.floor == *floor => (("◇", theme.text()), theme.text()),
            _ => (margin(index.checked_sub(1)), if index > here && !is_last { theme.text() } else { theme.quiet() }),
        };
        pen.put(mark, mark_style).put(name, style);
        let gap = if is_last { 0 } else { spare * (index + 1) / gaps - spare * index / gaps };
        columns.resize(pen.column() + gap.div_ceil(2) + 1, Action::SetFloor(*floor));
        let (space, space_style) = margin((!is_last).then_some(index));
        let (line, line_style) = track(index);
        pen.put(space, space_style).put(&line.repeat(gap), line_style);
    }
    pen.target(0, Target::Track(columns, Action::Set(cx.setting())));
}
