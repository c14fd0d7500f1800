//! The confusion matrix and what follows from it. Each cell opens its items.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::explain::format::{amount, count, counted, hours, percent};
use crate::explain::sentences;
use crate::policy::{Cut, Figures, Outcome};
use crate::store::Judgement;
use crate::tui::action::{Action, Tab};
use crate::tui::component::DrawContext;
use crate::tui::screen::{Pen, Screen, Target};
use crate::tui::words::outcome_name;

/// The figures now, and at the pinned setting when that is another one.
pub struct Comparison {
    pub now: Figures,
    pub pinned: Option<Figures>,
}

impl Comparison {
    pub fn of(cx: &DrawContext) -> Comparison {
        let evaluation = cx.evaluation;
        let pinned = cx.state.pinned().filter(|&pinned| pinned != evaluation.setting);
        Comparison {
            now: evaluation.figures(),
            pinned: pinned.map(|pinned| evaluation.index.figures(pinned, &evaluation.goals)),
        }
    }

    /// Such as ` +311`, or nothing when the figure has not moved.
    pub fn change(&self, figure: impl Fn(&Figures) -> f64) -> String {
        match self.pinned.as_ref().map(|pinned| figure(&self.now) - figure(pinned)) {
            Some(change) if change.abs() >= 0.05 => {
                format!(" {}{}", if change > 0.0 { '+' } else { '−' }, amount(change.abs()))
            }
            _ => String::new(),
        }
    }
}

pub fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let subtitle = match cx.state.pinned() {
        _ if cx.state.loading().is_partial() => "so far",
        Some(_) if comparison.pinned.is_some() => "change since the pin",
        Some(_) => "pinned",
        None => "",
    };
    let inner = screen.panel(area, "Outcome", subtitle);
    let mut line = matrix(screen, cx, inner, comparison);
    let (figures, theme, height) = (&comparison.now, cx.theme, usize::from(inner.height));
    line += usize::from(line + 5 <= height);
    if figures.counts.labelled() == 0 {
        let advice = format!(
            "No truth, so nothing is measured. Review items with {} and {}, or use --map truth=FIELD.",
            cx.key(Action::Review(Judgement::Real)),
            cx.key(Action::Review(Judgement::Benign))
        );
        let rest = Rect { y: inner.y + line as u16, height: inner.height.saturating_sub(line as u16 + 1), ..inner };
        screen.message(rest, if cx.evaluation.queue.is_empty() { "" } else { &advice });
        return load(&mut screen.pen(inner, height.saturating_sub(1)), cx, comparison);
    }
    missed(&mut screen.pen(inner, line), cx, comparison);
    certificate(&mut screen.pen(inner, line + 1), cx, figures);
    line += 2 + usize::from(line + 6 <= height);
    let mut pen = screen.pen(inner, line);
    pen.row_button(Action::EditMinutes).put(&hours(figures.minutes_saved), theme.strong());
    pen.put(&comparison.change(|figures| figures.minutes_saved / 60.0), theme.accent())
        .put(" hours saved", theme.text());
    let minutes = [
        format!(" · {} min, at {} an item", amount(figures.minutes_saved), cx.evaluation.goals.minutes),
        format!(" · {} min", amount(figures.minutes_saved)),
    ];
    if let Some(minutes) = minutes.iter().find(|text| text.width() <= pen.room()) {
        pen.put(minutes, theme.quiet());
    }
    load(&mut screen.pen(inner, line + 1), cx, comparison);
}

/// Returns how many lines it took.
fn matrix(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) -> usize {
    let (counts, theme, width) = (&comparison.now.counts, cx.theme, usize::from(area.width));
    let rows = [
        ("real", theme.real(), [Outcome::Caught, Outcome::Missed], counts.labelled() > 0),
        ("benign", theme.benign(), [Outcome::Noise, Outcome::Cleared], counts.labelled() > 0),
        (
            "unlabelled",
            theme.quiet(),
            [Outcome::Escalated, Outcome::Closed],
            counts.unlabelled() > 0 || counts.labelled() == 0,
        ),
    ];
    let rows: Vec<_> = rows.into_iter().filter(|row| row.3).collect();
    let digits = count(counts.total()).len();
    let change = |cell: Outcome| comparison.change(|figures| figures.counts.of(cell) as f64);
    let change_width = rows.iter().flat_map(|row| row.2).map(|cell| change(cell).width()).max().unwrap_or(0);
    let full = digits + 9 + change_width;
    let label = if width >= 11 + 2 * full { 11 } else { 7 };
    let cell_width = (width.saturating_sub(label) / 2).min(full + 6);
    // In a narrow panel the changes take the place of the cells' names, which the headings also give.
    let named = cell_width + 1 >= full;
    let words = &cx.evaluation.words;
    let second = (label + cell_width).min(width.saturating_sub(words.closed.width()));
    screen.pen(area, 0).at(label).put(&words.escalated, theme.quiet()).at(second).put(&words.closed, theme.quiet());
    for (line, (name, style, cells, _)) in rows.iter().enumerate() {
        let mut pen = screen.pen(area, line + 1);
        pen.put(if name.len() < label { name } else { "unlab." }, *style);
        for (index, &cell) in cells.iter().enumerate() {
            let from = label + index * cell_width;
            let style = theme.counted(cell, counts.of(cell));
            let style =
                if cx.tab == Tab::Queue && cx.list.query().cell == Some(cell) { style.reversed() } else { style };
            pen.at(from).right(&count(counts.of(cell)), digits, style.bold());
            if named && *name != "unlabelled" {
                pen.put(&format!(" {}", outcome_name(cx.evaluation, cell)), style);
            }
            pen.put(&change(cell), theme.accent())
                .at(from + cell_width)
                .target(from, Target::Button(Action::OpenCell(cell)));
        }
    }
    rows.len() + 1
}

pub fn missed(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let (incidents, theme, from) = (comparison.now.incidents, cx.theme, pen.column());
    pen.put("missed ", theme.text())
        .put(&count(incidents.missed), if incidents.missed > 0 { theme.bad() } else { theme.strong() });
    pen.put(&comparison.change(|figures| figures.incidents.missed as f64), theme.accent());
    pen.put(&format!(" of {}", counted(incidents.real, "incident")), theme.text());
    let share = format!(" ({})", percent(incidents.missed as f64 / incidents.real as f64));
    if incidents.real > 0 && share.len() <= pen.room() {
        pen.put(&share, theme.quiet());
    }
    pen.target(from, Target::Button(Action::OpenCell(Outcome::Missed)));
}

pub fn certificate(pen: &mut Pen, cx: &DrawContext, figures: &Figures) {
    let (mark, style) =
        if figures.certificate.certified() { ('✓', cx.theme.good()) } else { ('✗', cx.theme.caution()) };
    let words = sentences::certificate(&figures.certificate);
    let prefix = if !figures.certificate.certified() && !words.contains(':') && pen.room() >= words.len() + 17 {
        "not certified: "
    } else {
        ""
    };
    let edited = if cx.evaluation.goals.max_miss_edited && pen.room() >= prefix.len() + words.len() + 18 {
        " (target edited)"
    } else {
        ""
    };
    if cx.state.loading().is_partial() {
        pen.put("no certificate until all is read", cx.theme.quiet());
    } else if cx.evaluation.cut == Cut::Nothing {
        pen.put("nothing to certify", cx.theme.quiet());
    } else {
        pen.button(&format!("{mark} {prefix}{words}{edited}"), style, Action::Show(Tab::Trust));
    }
}

/// The reading budget's gauge. The floor's share is solid and the rest is shaded.
pub fn load(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let (Figures { load, floor_load, .. }, theme, from) = (&comparison.now, cx.theme, pen.column());
    let over = load.over_budget == Some(true);
    pen.put(&load.per_day.map_or_else(|| count(load.items), amount), if over { theme.bad() } else { theme.strong() });
    pen.put(&comparison.change(|figures| figures.load.per_day.unwrap_or(figures.load.items as f64)), theme.accent());
    pen.put(
        if load.per_day.is_none() {
            " to read"
        } else if pen.room() > 36 {
            " a day to read"
        } else {
            " a day"
        },
        theme.text(),
    );
    match (load.per_day, cx.evaluation.goals.budget) {
        (Some(per_day), Some(budget)) => {
            let limit = format!(" {} {}", if over { "OVER" } else { "of" }, amount(budget));
            let width = pen.room().saturating_sub(limit.len() + 1).min(30);
            let cells = |load: f64| ((load / budget.max(1e-9)).min(1.0) * width as f64).round() as usize;
            let (forced, all) = (cells(floor_load.per_day.unwrap_or(0.0)), cells(per_day));
            let style = if over { theme.bad() } else { theme.good() };
            pen.skip(1).put(&"█".repeat(forced), style).put(&"▒".repeat(all.saturating_sub(forced)), style);
            pen.put(&"·".repeat(width - all), theme.border())
                .put(&limit, if over { theme.bad() } else { theme.quiet() });
        }
        (Some(_), None) => _ = pen.put(&format!(" · {} sets a budget", cx.key(Action::EditBudget)), theme.quiet()),
        (None, _) => _ = pen.put(" · days unknown", theme.quiet()),
    }
    pen.target(from, Target::Button(Action::EditBudget));
}
