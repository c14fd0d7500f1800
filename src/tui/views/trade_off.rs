//! The trade-off view: a curve per floor, the sweep, a map of every setting, and the load day by day.

use std::iter::repeat_n;

use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::symbols::Marker;
use ratatui::widgets::Widget;
use ratatui::widgets::canvas::{Canvas, Line as Segment};
use unicode_width::UnicodeWidthStr;

use crate::explain::format::{amount, count, hours};
use crate::explain::sentences;
use crate::policy::{Bar, Floor, Setting, Stop};
use crate::state::Command;
use crate::tui::action::Action;
use crate::tui::component::{Context, DrawContext, Hint, View};
use crate::tui::cursor::Motion;
use crate::tui::screen::{Screen, Target};
use crate::tui::stops::{bar_stops, stop_of};
use crate::tui::text::{upright, wrapped};
use crate::tui::widgets::{bar, footer};

const CURVE_STOPS: usize = 41;

pub struct TradeOff;

impl View for TradeOff {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) = action else { return false };
        let stops = cx.state.evaluation().sweep(&[]);
        let here = stops.iter().position(|stop| stop.setting == cx.state.setting());
        if let Some(stop) = stops.get(here.map_or(0, |here| here.saturating_add_signed(lines.signum()))) {
            cx.run(Command::Set(stop.setting));
        }
        true
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        draw(screen, cx, area);
    }

    fn hints(&self, _: &DrawContext) -> Vec<Hint> {
        footer::tuning()
    }
}

fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let floors = cx.evaluation.queue.scale.len() as u16 + 1;
    let lower_height = (floors + 3).max(area.height / 3).max(7).min(area.height / 2);
    let [upper, lower] = Layout::vertical([Constraint::Fill(1), Constraint::Length(lower_height)]).areas(area);
    let halves = Layout::horizontal([
        Constraint::Fill(1),
        Constraint::Length((area.width * 2 / 5).clamp(37, 62).min(area.width / 2)),
    ]);
    let ([curves_area, sweep_area], [map_area, load_area]) = (halves.areas(upper), halves.areas(lower));
    curves(screen, cx, curves_area);
    sweep(screen, cx, sweep_area);
    map(screen, cx, map_area);
    load(screen, cx, load_area);
}

fn stops_at(cx: &DrawContext, floor: Floor, bars: &[Bar]) -> Vec<Stop> {
    let evaluation = cx.evaluation;
    let run =
        |same: &[Bar]| repeat_n(evaluation.index.stop(Setting { bar: same[0], floor }, &evaluation.goals), same.len());
    bars.chunk_by(|a, b| a == b).flat_map(run).collect()
}

fn curves(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (evaluation, theme) = (cx.evaluation, cx.theme);
    let inner = screen.panel(area, "Hours saved", "against incidents missed");
    let bars = bar_stops(evaluation, CURVE_STOPS);
    let curves: Vec<Vec<Stop>> =
        Floor::all(&evaluation.queue.scale).into_iter().map(|floor| stops_at(cx, floor, &bars)).collect();
    let most = |figure: fn(&Stop) -> f64| curves.iter().flatten().map(figure).fold(0.0, f64::max);
    let (most_missed, most_saved) =
        (most(|stop| stop.incidents_missed as f64).max(1.0), most(|stop| stop.minutes_saved));
    let margin = hours(most_saved).len() as u16 + 1;
    let plot = Rect {
        x: inner.x + margin,
        width: inner.width.saturating_sub(margin),
        height: inner.height.saturating_sub(1),
        ..inner
    };
    if most_saved == 0.0 || plot.width < 8 || plot.height < 2 {
        return screen.message(inner, "No setting clears a labelled benign item, so there is no trade to plot.");
    }
    // The square root gives room to the few misses among which the choice is made.
    let point = |stop: &Stop| ((stop.incidents_missed as f64 / most_missed).sqrt(), stop.minutes_saved / most_saved);
    let column = |x: f64| (x * f64::from(plot.width - 1)).round() as usize;
    let cell =
        |stop: &Stop| (column(point(stop).0), ((1.0 - point(stop).1) * f64::from(plot.height - 1)).round() as usize);
    let is_current = |curve: &&Vec<Stop>| curve[0].setting.floor == cx.setting().floor;
    let paint = |context: &mut ratatui::widgets::canvas::Context| {
        for curve in curves.iter().filter(|curve| !is_current(curve)).chain(curves.iter().filter(is_current)) {
            for pair in curve.windows(2) {
                let style = match is_current(&curve) {
                    true if pair[0].certified && pair[1].certified => theme.good(),
                    true => theme.accent(),
                    false => theme.quiet(),
                };
                let ((x1, y1), (x2, y2)) = (point(&pair[0]), point(&pair[1]));
                context.draw(&Segment::new(x1, y1, x2, y2, style.fg.unwrap_or_default()));
            }
        }
    };
    Canvas::default()
        .marker(Marker::Braille)
        .x_bounds([0.0, 1.0])
        .y_bounds([0.0, 1.0])
        .paint(paint)
        .render(plot, screen.buffer);
    screen.pen(inner, 0).right(&hours(most_saved), usize::from(margin) - 1, theme.quiet());
    screen.pen(inner, usize::from(plot.height) - 1).right("0", usize::from(margin) - 1, theme.quiet());
    let mut axis = screen.pen(Rect { height: inner.height, ..plot }, plot.height.into());
    for missed in
        [0.0, 0.25, 0.5, if plot.width > 56 { 0.75 } else { 0.5 }, 1.0].map(|x: f64| (x * x * most_missed).round())
    {
        let text =
            if missed == most_missed { format!("{} missed", count(missed as u64)) } else { count(missed as u64) };
        let start = column((missed / most_missed).sqrt()).min(usize::from(plot.width).saturating_sub(text.len()));
        if start > axis.column() || axis.column() == 0 {
            axis.at(start).put(&text, theme.quiet());
        }
    }
    let mut labels: Vec<(usize, std::ops::Range<usize>)> = Vec::new();
    for curve in curves.iter().filter(is_current).chain(curves.iter().rev().filter(|curve| !is_current(curve))) {
        let end = curve.iter().max_by(|a, b| (point(a).1 + point(a).0).total_cmp(&(point(b).1 + point(b).0)));
        let Some(end) = end.filter(|end| end.minutes_saved > 0.0 && curves.len() > 1) else { continue };
        let (name, (x, y)) = (end.setting.floor.name(&evaluation.queue.scale), cell(end));
        let start = (x + 1).min(usize::from(plot.width).saturating_sub(name.width()));
        let is_free = |line: &usize| {
            labels.iter().all(|(other, span)| other != line || start > span.end || start + name.width() < span.start)
        };
        if let Some(line) = (y + usize::from(start <= x)..y + 4).find(is_free) {
            screen
                .pen(plot, line)
                .at(start)
                .put(name, if is_current(&curve) { theme.accent().bold() } else { theme.quiet() });
            labels.push((line, start..start + name.width()));
        }
    }
    for (setting, mark) in cx.state.pinned().map(|pinned| (pinned, "◇")).into_iter().chain([(cx.setting(), "●")]) {
        let (x, y) = cell(&evaluation.index.stop(setting, &evaluation.goals));
        screen.pen(plot, y).at(x).put(mark, theme.strong());
    }
    let clickable = |stop: &Stop| {
        (Position::new(plot.x + cell(stop).0 as u16, plot.y + cell(stop).1 as u16), Action::Set(stop.setting))
    };
    let points = curves.iter().filter(is_current).chain(&curves).flatten().map(clickable);
    screen.target(plot, Target::Points(points.collect()));
}

fn sweep(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (evaluation, theme) = (cx.evaluation, cx.theme);
    let inner = screen.panel(area, "Sweep", &format!("floor {}", cx.setting().floor.name(&evaluation.queue.scale)));
    let (stops, page) = (evaluation.sweep(&[]), usize::from(inner.height).saturating_sub(1));
    let here = stops.iter().position(|stop| stop.setting == cx.setting());
    let top = here.unwrap_or(0).saturating_sub(page / 2).min(stops.len().saturating_sub(page));
    let wide = inner.width >= 48;
    let size = usize::from(inner.width).saturating_sub(if wide { 21 } else { 11 }) / 3;
    let mut header = screen.pen(inner, 0);
    header.left("bar", 8, theme.quiet());
    ["hours", "missed", "a day"].into_iter().for_each(|name| _ = header.right(name, size, theme.quiet()));
    for (line, (index, stop)) in stops.iter().enumerate().skip(top).take(page).enumerate() {
        let over = stop.load.over_budget == Some(true);
        let mut pen = screen.pen(inner, line + 1);
        let bar = if evaluation.cut.has_number() { stop.setting.bar.to_string() } else { "–".to_owned() };
        pen.row_button(Action::Set(stop.setting)).left(&bar, 8, theme.text()).right(
            &hours(stop.minutes_saved),
            size,
            theme.text(),
        );
        pen.right(&count(stop.incidents_missed), size, theme.text());
        pen.right(
            &stop.load.per_day.map_or("–".to_owned(), amount),
            size,
            if over { theme.bad() } else { theme.text() },
        );
        pen.left(if over { "!" } else { "" }, 2, theme.bad());
        pen.put(
            if !stop.certified {
                ""
            } else if wide {
                "✓ certified"
            } else {
                "✓"
            },
            theme.good(),
        );
        if here == Some(index) {
            screen.highlight(inner, line + 1);
        }
    }
}

fn map(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (evaluation, theme, scale) = (cx.evaluation, cx.theme, &cx.evaluation.queue.scale);
    let inner = screen.panel(area, "Every bar × floor", "");
    let has_budget = evaluation.goals.budget.is_some();
    let legend = [("■", "both", theme.good()), ("□", "certified", theme.caution()), ("~", "in budget", theme.quiet())];
    let mut pen = screen.pen(area, usize::from(area.height).saturating_sub(1));
    pen.at(1).put(" ", theme.text());
    for (mark, meaning, style) in if has_budget { legend.to_vec() } else { vec![("■", "certified", theme.good())] } {
        pen.put(mark, style).put(&format!(" {meaning} "), theme.quiet());
    }
    let label = scale.names().iter().map(|name| name.width()).max().unwrap_or(0).clamp(3, 12) as u16 + 1;
    let grid = Rect { x: inner.x + label, width: inner.width.saturating_sub(label), ..inner };
    let (floors, page) = (Floor::all(scale), usize::from(inner.height).saturating_sub(1));
    let here = cx.setting().floor.position(scale.len());
    let top = (here + 1).saturating_sub(page);
    let bars = bar_stops(evaluation, grid.width.into());
    let handle = stop_of(evaluation.cut, &bars, cx.setting().bar);
    for (line, &floor) in floors.iter().skip(top).take(page).enumerate() {
        let is_current = floor == cx.setting().floor;
        screen.pen(inner, line).left(
            floor.name(scale),
            usize::from(label) - 1,
            if is_current { theme.accent() } else { theme.quiet() },
        );
        let (stops, mut pen) = (stops_at(cx, floor, &bars), screen.pen(grid, line));
        for (column, stop) in stops.iter().enumerate() {
            match (stop.certified, stop.load.over_budget == Some(false)) {
                _ if is_current && column == handle => pen.put("●", theme.strong()),
                (true, within) if within || !has_budget => pen.put(legend[0].0, legend[0].2),
                (true, _) => pen.put(legend[1].0, legend[1].2),
                (false, true) => pen.put(legend[2].0, legend[2].2),
                (false, false) => pen.put("·", theme.border()),
            };
        }
        pen.target(
            0,
            Target::Track(stops.iter().map(|stop| Action::Set(stop.setting)).collect(), Action::Set(cx.setting())),
        );
    }
    if evaluation.cut.has_number() {
        bar::ticks(
            screen,
            cx,
            Rect { y: grid.y + floors.len().min(page) as u16, height: 1, ..grid }.intersection(inner),
            &bars,
        );
    }
}

fn load(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (evaluation, theme, figures) = (cx.evaluation, cx.theme, cx.evaluation.figures());
    let days = evaluation.index.load_by_day(cx.setting());
    let peak = days.iter().enumerate().max_by_key(|(_, day)| day.0).zip(evaluation.calendar.as_ref());
    let subtitle = peak.map(|((day, load), calendar)| {
        format!("peak {} on {}", count(load.0), calendar.dates()[day].strftime("%b %-d"))
    });
    let inner = screen.panel(area, "Load a day", &subtitle.unwrap_or_default());
    let budget = evaluation.goals.budget;
    let verdict = sentences::budget(&figures, budget).unwrap_or_else(|| "No budget is set.".to_owned());
    if days.is_empty() {
        return screen
            .message(inner, &format!("The items have no times; name their field with --map time=FIELD. {verdict}"));
    }
    let words = wrapped(
        &verdict,
        inner.width.into(),
        if figures.load.over_budget == Some(true) { theme.bad() } else { theme.quiet() },
    );
    let (tall, width) = (usize::from(inner.height).saturating_sub(words.len()), usize::from(inner.width));
    screen.lines(Rect { y: inner.y + tall as u16, height: inner.height - tall as u16, ..inner }, &words);
    let ceiling = days.iter().map(|day| day.0 as f64).fold(budget.unwrap_or(1.0).max(1.0), f64::max);
    for line in 0..tall {
        let (mut pen, from_bottom) = (screen.pen(inner, line), (tall - 1 - line) as f64);
        for column in 0..width {
            // A column that covers several days shows the busiest of them.
            let covered = &days
                [column * days.len() / width..((column + 1) * days.len() / width).max(column * days.len() / width + 1)];
            let (all, forced) = covered.iter().max().map_or((0.0, 0.0), |day| (day.0 as f64, day.1 as f64));
            let lines = |load: f64| load / ceiling * tall as f64;
            let at_budget = budget.is_some_and(|budget| (lines(budget).ceil() - 1.0).max(0.0) == from_bottom);
            match upright(all / ceiling, line, tall) {
                " " if at_budget => pen.put("┄", theme.text()),
                "█" if lines(forced) >= from_bottom + 0.5 => pen.put("▓", theme.real()),
                block if budget.is_some_and(|budget| all > budget && from_bottom + 1.0 > lines(budget)) => {
                    pen.put(block, theme.bad())
                }
                block => pen.put(block, theme.benign()),
            };
        }
    }
    let share = figures.floor_load.items as f64 / figures.load.items.max(1) as f64;
    let mut pen = screen.pen(area, usize::from(area.height).saturating_sub(1));
    pen.at(1).put(" ▓", theme.real()).put(&format!(" floor, {:.0}% ", share * 100.0), theme.quiet());
    pen.put(if budget.is_some() { "┄ budget " } else { "" }, theme.quiet());
}
