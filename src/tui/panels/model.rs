//! The model view: a slider for every weight and guard value, with what each earns, over the queue.

use ratatui::layout::{Constraint, Layout, Rect};
use unicode_width::UnicodeWidthStr;

use crate::explain::format::{count, percent, rounded};
use crate::score::message::{Grid, Mood, Tier};
use crate::score::{Knob, Part};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::list;
use crate::tui::screen::{Pen, Screen, Target};

pub fn draw(screen: &mut Screen, app: &App, area: Rect) {
    let what_if = &app.what_if;
    let grid_height = what_if.grid.as_ref().map_or(0, |grid| grid.rows.len() as u16 + 3);
    let knobs_height = (what_if.knobs.len().min(200) as u16 + 3).max(5);
    let (grid_area, knobs_area, list_area);
    if area.width >= 130 && grid_height > 0 {
        let upper;
        [upper, list_area] =
            Layout::vertical([Constraint::Length(knobs_height.max(grid_height)), Constraint::Fill(1)]).areas(area);
        [grid_area, knobs_area] = Layout::horizontal([Constraint::Length(62), Constraint::Fill(1)]).areas(upper);
    } else {
        let knobs_height = knobs_height.min(area.height.saturating_sub(grid_height));
        [grid_area, knobs_area, list_area] =
            Layout::vertical([Constraint::Length(grid_height), Constraint::Length(knobs_height), Constraint::Fill(1)])
                .areas(area);
    }
    if let Some(grid) = &what_if.grid {
        priorities(screen, app, grid, grid_area);
    }
    weights(screen, app, knobs_area);
    if list_area.height >= 4 {
        list::draw(screen, app, list_area);
    }
}

fn weights(screen: &mut Screen, app: &App, area: Rect) {
    let (what_if, theme) = (&app.what_if, app.theme);
    let Some(card) = &what_if.card else {
        let inner = screen.panel(area, "Model", "none");
        let offer = format!(
            "This queue has labels and times but no score. Press {} to score each item by how often ones like it turned out real.",
            app.key(Action::Open)
        );
        let none = "No model scores this queue. --model NAME or --model FILE picks one; `cutline model list` shows the built-in ones.";
        return screen.message(inner, if app.can_offer_history() { &offer } else { none });
    };
    let inner = screen.panel(
        area,
        &format!("Model {}", card.name),
        if what_if.is_changed() { "what if" } else { &card.description },
    );
    if app.evaluation.index.voided {
        let warning = " tuned on these labels: the certificate is void ";
        screen.pen(area, usize::from(area.height).saturating_sub(1)).at(2).put(warning, theme.bad());
    }
    if what_if.knobs.is_empty() {
        return screen.message(inner, "This model has no weights to change.");
    }
    let label =
        what_if.knobs.iter().map(|knob| knob.label.width()).max().unwrap_or(0).min(usize::from(inner.width) * 2 / 5)
            + 1;
    let track = usize::from(inner.width).saturating_sub(label + 7 + 27).clamp(5, 60);
    let mut header = screen.pen(inner, 0);
    header
        .at(label + track + 1)
        .left("value", 7, theme.quiet())
        .right("fires", 6, theme.quiet())
        .put("  separates (AUC)", theme.quiet());
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let selected = what_if.cursor.at.checked_sub(what_if.cells());
    let top = (selected.unwrap_or(0) + 1).saturating_sub(body.height.into());
    for (index, knob) in what_if.knobs.iter().enumerate().skip(top).take(body.height.into()) {
        let (now, mut pen) = (what_if.value_of(knob), screen.pen(body, index - top));
        pen.row_button(Action::SetKnob(index, now));
        pen.left(
            &knob.label.replace('_', " "),
            label - 1,
            if matches!(knob.part, Part::Guard(_)) { theme.caution() } else { theme.text() },
        );
        slider(pen.skip(1), app, index, knob, track);
        pen.skip(1).left(&rounded(now, 4), 7, if now == knob.value { theme.text() } else { theme.accent().bold() });
        if index == 0 || what_if.knobs[index - 1].part != knob.part {
            merit(&mut pen, app, knob);
        }
        if selected == Some(index) {
            screen.highlight(body, index - top);
        }
    }
    screen.scrollbar(body, top, body.height.into(), what_if.knobs.len());
}

fn slider(pen: &mut Pen, app: &App, index: usize, knob: &Knob, width: usize) {
    let (now, theme, from) = (app.what_if.value_of(knob), app.theme, pen.column());
    let column_of = |value: f64| ((value - knob.low) / (knob.high - knob.low) * (width - 1) as f64).round() as usize;
    let value_at = |column: usize| match column {
        _ if column == column_of(now) => now,
        _ if column == column_of(knob.value) => knob.value,
        _ => knob.snap(knob.low + (knob.high - knob.low) * column as f64 / (width - 1) as f64),
    };
    for column in 0..width {
        match column {
            _ if column == column_of(now) => pen.put("●", theme.accent().bold()),
            _ if column == column_of(knob.value) => pen.put("◇", theme.text()),
            _ if (column < column_of(now)) == (knob.high > 0.0) => pen.put("━", theme.accent()),
            _ => pen.put("─", theme.border()),
        };
    }
    pen.target(from, Target::Track((0..width).map(|column| Action::SetKnob(index, value_at(column))).collect()));
}

/// A part that lowers the score earns its place when it is higher on benign items.
fn merit(pen: &mut Pen, app: &App, knob: &Knob) {
    let (theme, Some(merit)) = (app.theme, app.what_if.merits.iter().find(|merit| merit.part == knob.part)) else {
        return;
    };
    pen.right(&percent(merit.fires), 6, theme.text()).skip(2);
    let Some(separation) = merit.separation else {
        pen.put("needs truth", theme.quiet());
        return;
    };
    let lowers = matches!(knob.part, Part::Guard(_)) || knob.high <= 0.0;
    let (word, style) = match (separation.auc - 0.5) * if lowers { -1.0 } else { 1.0 } {
        gain if gain >= 0.2 => ("well", theme.good()),
        gain if gain >= 0.05 => ("a little", theme.text()),
        gain if gain > -0.05 => ("hardly", theme.quiet()),
        _ => ("backwards", theme.bad()),
    };
    pen.put(&format!("{:.2} {word}", separation.auc), style);
}

fn priorities(screen: &mut Screen, app: &App, grid: &Grid, area: Rect) {
    const LABEL: usize = 16;
    let (theme, inner) = (app.theme, screen.panel(area, "Priority matrix", "the tier is a look-up"));
    let width = (usize::from(inner.width).saturating_sub(LABEL) / 2).min(24);
    let mut header = screen.pen(inner, 0);
    header.left(&app.evaluation.words.score, LABEL, theme.quiet());
    Mood::ALL.into_iter().for_each(|mood| _ = header.left(mood.name(), width, theme.quiet()));
    for (line, row) in grid.rows.iter().enumerate() {
        let mut pen = screen.pen(inner, line + 1);
        pen.left(&format!("{} from {}", row.band, row.from), LABEL, theme.text());
        for (column, cell) in row.cells.iter().enumerate() {
            let (index, from) = (line * row.cells.len() + column, pen.column());
            let style = theme.severity(Tier::ALL.len() - 1 - cell.tier as usize);
            let is_chosen = index == app.what_if.cursor.at;
            let text =
                if is_chosen { format!("‹{}›", cell.tier.name()) } else { format!(" {} ", cell.tier.name()) };
            pen.left(&text, 11, if is_chosen { style.patch(theme.selected()) } else { style }).right(
                &count(cell.messages),
                6,
                theme.text(),
            );
            pen.at(from + width).target(from, Target::Button(Action::NextTier(index)));
        }
    }
}
