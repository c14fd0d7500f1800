//! The floor's slider, and what the floor costs.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::outcome::Comparison;
use crate::explain::format::{amount, count};
use crate::explain::sentences::capitalised;
use crate::policy::Floor;
use crate::tui::action::Action;
use crate::tui::component::DrawContext;
use crate::tui::screen::{Screen, Target};
use crate::tui::text::fit;

pub fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let (theme, words, scale) = (cx.theme, &cx.evaluation.words, &cx.evaluation.queue.scale);
    let effect = match cx.setting().floor {
        _ if scale.is_empty() => "none".to_owned(),
        Floor::Off => "off".to_owned(),
        floor if area.width < 60 => format!("{} and above {}", floor.name(scale), words.escalated),
        floor => format!("{} and above always reach a person", floor.name(scale)),
    };
    let name = format!("{} floor", capitalised(&words.severity));
    let fits = name.len() + effect.len() + 7 <= area.width.into();
    let inner = screen.panel(area, if fits { &name } else { "Floor" }, &effect);
    screen.target(Rect { height: 1, ..area }, Target::Button(Action::TypeFloor));
    if scale.is_empty() {
        let advice =
            format!("No severity. Name its field with --map severity=FIELD, or press {}.", cx.key(Action::Mapping));
        return screen.message(
            inner,
            if cx.evaluation.model.as_ref().is_some_and(|model| model.card.words.items != "items") {
                "These items have no severity, so the bar decides alone."
            } else if cx.evaluation.queue.is_empty() {
                ""
            } else {
                &advice
            },
        );
    }
    slider(screen, cx, Rect { height: inner.height.min(1), ..inner });
    let (figures, mut pen) = (&comparison.now, screen.pen(inner, 1));
    if cx.setting().floor == Floor::Off {
        pen.put("no severity is safe from the bar", theme.caution());
        return;
    }
    let load = figures.floor_load;
    let cost = load.per_day.map_or_else(|| count(load.items), |per_day| format!("{} a day", amount(per_day)));
    let over = load.over_budget == Some(true);
    pen.put("forces ", theme.quiet()).put(&cost, if over { theme.bad() } else { theme.strong() });
    pen.put(
        &comparison.change(|figures| figures.floor_load.per_day.unwrap_or(figures.floor_load.items as f64)),
        theme.accent(),
    );
    if let Some(peak) =
        load.peak_day.filter(|_| inner.width > 52 || inner.width > 43 && !over && comparison.pinned.is_none())
    {
        pen.put(&format!(" (peak {})", count(peak)), theme.quiet());
    }
    if over {
        pen.put(" · over budget alone", theme.bad());
    }
    if figures.counts.labelled() > 0 && pen.room() > 10 {
        pen.put(" · saves ", theme.quiet()).put(&count(figures.incidents_saved), theme.real());
        pen.put(&comparison.change(|figures| figures.incidents_saved as f64), theme.accent());
        pen.put(if pen.room() >= 5 { " real" } else { "" }, theme.quiet());
    }
    let overridden = format!(" of {} it kept open", count(figures.overridden));
    if figures.counts.labelled() > 0 && pen.room() >= overridden.len() {
        pen.put(&overridden, theme.quiet());
    }
}

/// The levels along a track that is heavy where items always escalate.
pub fn slider(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (theme, scale, width) = (cx.theme, &cx.evaluation.queue.scale, usize::from(area.width));
    let floors = Floor::all(scale);
    let here = cx.setting().floor.position(scale.len());
    let full: usize = floors.iter().map(|floor| floor.name(scale).width() + 2).sum();
    let longest = if full <= width + 1 { width } else { (width / floors.len()).saturating_sub(2) };
    let names: Vec<_> = floors.iter().map(|floor| fit(floor.name(scale), longest)).collect();
    let spare = (width + 1).saturating_sub(names.iter().map(|name| name.width() + 2).sum());
    let (mut pen, mut columns) = (screen.pen(area, 0), Vec::new());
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
        let ((space, space_style), (line, line_style)) = (margin((!is_last).then_some(index)), track(index));
        pen.put(space, space_style).put(&line.repeat(gap), line_style);
    }
    pen.target(0, Target::Track(columns, Action::Set(cx.setting())));
}
