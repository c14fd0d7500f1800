//! The load day by day, against the budget.

use cutline_engine::explain::format::{count, percent};
use cutline_engine::explain::sentences;
use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::Screen;
use crate::text::{upright, wrapped};

/// Draws an upright bar for each day, with the floor's share shaded and the budget as a dotted line.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let evaluation = cx.evaluation;
    let theme = cx.theme;
    let figures = cx.evaluation.figures();
    let days = evaluation.index.load_by_day(cx.setting());
    let peak = days.iter().enumerate().max_by_key(|(_, day)| day.0).zip(evaluation.calendar.as_ref());
    let Some(((day, load), calendar)) = peak else { return };
    let subtitle = format!("peak {} on {}", count(load.0), calendar.dates()[day].strftime("%b %-d"));
    let inner = screen.panel(area, "Can people keep up?", &subtitle);
    let budget = evaluation.goals.budget;
    let answer = sentences::budget(&figures, budget)
        .unwrap_or_else(|| format!("{} sets a budget to check it against.", cx.key(Action::Settings)));
    let style = if figures.load.over_budget == Some(true) { theme.bad() } else { theme.strong() };
    let words = wrapped(&answer, inner.width.into(), style);
    screen.lines(inner, &words);
    let tall = usize::from(inner.height).saturating_sub(words.len());
    let width = usize::from(inner.width);
    // Days that have room stand apart.
    let pitch = (width / days.len()).clamp(1, 6);
    let width = width.min(days.len() * pitch);
    let ceiling = days.iter().map(|day| day.0 as f64).fold(budget.unwrap_or(1.0).max(1.0), f64::max);
    let budget_line = budget.map(|budget| ((budget / ceiling * tall as f64).ceil() - 1.0).max(0.0));
    for line in 0..tall {
        let mut pen = screen.pen(inner, words.len() + line);
        let from_bottom = (tall - 1 - line) as f64;
        for column in 0..width {
            // A column that covers several days shows the busiest of them.
            let first = column * days.len() / width;
            let covered = &days[first..((column + 1) * days.len() / width).max(first + 1)];
            let (all, forced) = covered.iter().max().map_or((0.0, 0.0), |day| (day.0 as f64, day.1 as f64));
            let at_budget = budget_line == Some(from_bottom);
            let is_over = budget.is_some_and(|budget| all > budget);
            let is_gap = pitch > 1 && column % pitch == pitch - 1;
            match if is_gap { " " } else { upright(all / ceiling, line, tall) } {
                " " if at_budget => pen.put("┄", theme.text()),
                "█" if forced / ceiling * tall as f64 >= from_bottom + 0.5 => pen.put("▓", theme.accent()),
                block => pen.put(block, if is_over { theme.caution() } else { theme.quiet() }),
            };
        }
    }
    let mut pen = screen.pen(area, usize::from(area.height).saturating_sub(1));
    pen.at(1).put(" a bar a day ", theme.quiet());
    if figures.floor_load.items > 0 {
        let share = percent(figures.floor_load.items as f64 / figures.load.items.max(1) as f64);
        pen.put(" ▓", theme.accent()).put(&format!(" the floor sends {share} "), theme.quiet());
    }
    pen.put(if budget.is_some() { " ┄ budget " } else { "" }, theme.quiet());
}
