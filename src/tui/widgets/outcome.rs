//! What follows from the matrix: incidents lost, the verdict on the setting, hours saved and the load.

use cutline_core::policy::{Counts, Figures, Floor, Outcome};
use cutline_core::queue::Truth;
use cutline_engine::explain::format::{amount, count, counted, hours};
use cutline_engine::explain::{grounds, headline};

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use super::comparison::Comparison;
use super::matrix::{self, BoxSize};
use super::verdict;
use crate::action::Action;
use crate::component::DrawContext;
use crate::panel::Panel;
use crate::screen::{Pen, Screen, Target};
use crate::words::outcome_name;

/// A line under the matrix. Which lines there are depends on the queue alone, so a drag moves none of them.
#[derive(Clone, Copy)]
enum Row {
    HowToLabel,
    Unlabelled,
    /// The share of what is closed that is real, with its sum.
    RealShare,
    Incidents,
    /// What was taken for an incident, where the user has not said.
    Unit,
    /// The estimate from a sample, or the figures on the items that the rule was not fitted to.
    Honest,
    Verdict,
    Saved,
    Load,
}

/// The lines that this queue has, from the top.
fn rows(cx: &DrawContext, counts: &Counts, size: BoxSize) -> Vec<Row> {
    if counts.labelled() == 0 {
        let has_sample = verdict::has_grounds(cx, &cx.evaluation.figures());
        return vec![if has_sample { Row::Verdict } else { Row::HowToLabel }, Row::Load];
    }
    let index = &cx.evaluation.index;
    let evidence = &cx.evaluation.evidence;
    let has_incidents = index.incidents(Floor::Off, f64::INFINITY).real != index.total(Truth::Real);
    let mut rows = Vec::new();
    if counts.unlabelled() > 0 {
        rows.push(Row::Unlabelled);
    }
    if size != BoxSize::Short {
        rows.push(Row::RealShare);
    }
    if has_incidents {
        rows.push(Row::Incidents);
    }
    if size != BoxSize::Short && !grounds::incident_in_short(cx.evaluation).is_empty() {
        rows.push(Row::Unit);
    }
    if evidence.has_sample() || evidence.items_seen() > 0 && !evidence.is_voided() {
        rows.push(Row::Honest);
    }
    rows.insert(0, Row::Verdict);
    rows.extend([Row::Saved, Row::Load]);
    rows
}

pub(crate) fn height(cx: &DrawContext, counts: &Counts, size: BoxSize) -> u16 {
    rows(cx, counts, size).len() as u16
}

pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison, size: BoxSize) {
    for (line, row) in rows(cx, &comparison.now.counts, size).into_iter().enumerate() {
        let pen = &mut screen.pen(area, line);
        match row {
            Row::HowToLabel => {
                let (real, benign) = cx.review_keys();
                let short = format!("No labels yet: review with {real} and {benign}");
                let long = format!("{short}, or use {}", cx.key(Action::Mapping));
                let style = cx.theme.caution();
                pen.first_fitting([vec![Span::styled(long, style)], vec![Span::styled(short, style)]]);
            }
            Row::Unlabelled => unlabelled(pen, cx, comparison),
            Row::RealShare => real_share(pen, cx, &comparison.now.counts),
            Row::Incidents => incidents(pen, cx, comparison),
            Row::Unit => aside(pen, grounds::incident_in_short(cx.evaluation), cx.theme.quiet()),
            Row::Honest => aside(pen, headline::beside_the_matrix(&cx.evaluation.headline()), cx.theme.text()),
            Row::Verdict => verdict::draw(pen, cx, &comparison.now),
            Row::Saved => saved(pen, cx, comparison),
            Row::Load => load(pen, cx, comparison),
        }
    }
}

/// The first wording that fits. The trust view says more.
fn aside(pen: &mut Pen, wordings: Vec<String>, style: Style) {
    let wordings = wordings.into_iter().map(|text| vec![Span::styled(text, style)]);
    pen.first_fitting(wordings).target(0, Target::Button(Action::Show(Panel::Trust)));
}

/// The counts of unlabelled items, which are in no box of the matrix.
fn unlabelled(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    pen.put("unlabelled: ", cx.theme.quiet());
    for cell in [Outcome::Closed, Outcome::Escalated] {
        let text = format!("{} {}", count(comparison.now.counts.of(cell)), outcome_name(cx.evaluation, cell));
        pen.button(&text, cx.theme.text(), Action::OpenCell(cell));
        pen.put(&comparison.change(|figures| figures.counts.of(cell) as f64), cx.theme.accent()).skip(2);
    }
}

/// What a person would find among the closed items, and how that share is made.
fn real_share(pen: &mut Pen, cx: &DrawContext, counts: &Counts) {
    let closed = &cx.evaluation.words.closed;
    let Some(share) = matrix::real_share(counts, [Outcome::Missed, Outcome::Cleared]) else {
        pen.put(&format!("no labelled item is {closed}"), cx.theme.quiet());
        return;
    };
    let missed = counts.of(Outcome::Missed);
    let figure = Span::styled(share, cx.theme.strong());
    let words = Span::raw(format!(" of what is {closed} is {}", cx.terms.real));
    let sum = format!(": {} of {}", count(missed), count(missed + counts.of(Outcome::Cleared)));
    let long = vec![figure.clone(), words.clone(), Span::styled(sum, cx.theme.quiet())];
    pen.first_fitting([long, vec![figure, words]]).target(0, Target::Button(Action::OpenCell(Outcome::Missed)));
}

/// The matrix counts items and the target counts incidents. An incident is missed only when all its items are closed.
fn incidents(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let incidents = &comparison.now.incidents;
    let theme = cx.theme;
    let style = if incidents.missed > 0 { theme.bad() } else { theme.strong() };
    pen.put(&count(incidents.missed), style);
    let change = Span::styled(comparison.change(|figures| figures.incidents.missed as f64), theme.accent());
    let all = counted(incidents.real, cx.terms.incident);
    let whole = Span::raw(format!(" of {all} missed entirely"));
    let short = Span::raw(format!(" of {all} missed"));
    let wordings = [vec![whole, change.clone()], vec![short, change]];
    pen.first_fitting(wordings).target(0, Target::Button(Action::OpenCell(Outcome::Missed)));
}

/// The hours saved, with as much of their sum as fits.
fn saved(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let figures = &comparison.now;
    let theme = cx.theme;
    pen.row_button(Action::EditMinutes).put(&hours(figures.minutes_saved), theme.strong());
    pen.put(" hours saved", theme.text())
        .put(&comparison.change(|figures| figures.minutes_saved / 60.0), theme.accent());
    let cleared = count(figures.counts.of(Outcome::Cleared));
    let each = cx.evaluation.goals.minutes;
    let sums = [
        format!(": {cleared} cleared × {each} min = {} min", amount(figures.minutes_saved)),
        format!(": {cleared} × {each} min"),
        String::new(),
    ];
    pen.first_fitting(sums.map(|sum| vec![Span::styled(sum, theme.quiet())]));
}

/// The reading budget's gauge. The floor's share comes first, in the colour of its slider.
pub(crate) fn load(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison) {
    let Figures { load, floor_load, .. } = &comparison.now;
    let theme = cx.theme;
    let from = pen.column();
    let over = load.over_budget == Some(true);
    pen.put(&load.per_day.map_or_else(|| count(load.items), amount), if over { theme.bad() } else { theme.strong() });
    let unit = match load.per_day {
        None => " to read",
        Some(_) if pen.room() > 36 => " a day to read",
        Some(_) => " a day",
    };
    pen.put(unit, theme.text());
    pen.put(&comparison.change(|figures| figures.load.per_day.unwrap_or(figures.load.items as f64)), theme.accent());
    let advice = format!(" · {} sets a budget", cx.key(Action::Settings));
    match (load.per_day, cx.evaluation.goals.budget) {
        (Some(per_day), Some(budget)) => {
            let limit = format!(" {} {}", if over { "OVER" } else { "of" }, amount(budget));
            let width = pen.room().saturating_sub(limit.len() + 1).min(30);
            let forced = filled(floor_load.per_day.unwrap_or(0.0), budget, width);
            let all = filled(per_day, budget, width);
            let style = if over { theme.bad() } else { theme.good() };
            pen.skip(1).put(&"━".repeat(forced), theme.accent()).put(&"━".repeat(all.saturating_sub(forced)), style);
            pen.put(&"─".repeat(width - all), theme.border())
                .put(&limit, if over { theme.bad() } else { theme.quiet() });
        }
        (Some(_), None) if advice.width() <= pen.room() => _ = pen.put(&advice, theme.quiet()),
        (None, Some(_)) => _ = pen.put(" · days unknown", theme.quiet()),
        _ => {}
    }
    pen.target(from, Target::Button(Action::EditBudget));
}

/// How many of a gauge's `width` columns a load fills, when the whole gauge is the budget.
fn filled(load: f64, budget: f64, width: usize) -> usize {
    ((load / budget.max(1e-9)).min(1.0) * width as f64).round() as usize
}
