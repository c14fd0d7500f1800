//! The model view: a slider for every weight and guard value, with what each earns, over the queue.

use cutline_app::state::{Command, Derived, Event, Lane, Topic};
use cutline_engine::dataset::history_keys::ranked_keys;
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::{count, percent, rounded};
use cutline_score::history::RankedKeys;
use cutline_score::message::{Grid, Mood, Tier};
use cutline_score::{CardPart, Knob, Model, Scorecard};
use cutline_score::{meaning, plain_name};
use ratatui::layout::{Constraint, Layout, Rect};
use unicode_width::UnicodeWidthStr;

use super::signals::{self, SignalValue};
use crate::action::Action;
use crate::actions::history;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion, Way};
use crate::panel::Panel;
use crate::screen::{Pen, Screen, Target};
use crate::widgets::footer::{self, hint};
use crate::widgets::table;
use crate::words::can_offer_history;

/// The cursor among the model's values, and what jobs have measured of the model.
pub(crate) struct ModelView {
    /// Runs over the priority matrix's cells, and then over the knobs.
    cursor: Cursor,
    /// What each signal earns, and the priority matrix that only mail has. Keyed by the model's name.
    measured: Derived<String, (Vec<SignalValue>, Option<Grid>)>,
    /// For a queue with no score: what the history model could go by.
    keys: Derived<(), Vec<RankedKeys>>,
}

impl Default for ModelView {
    fn default() -> ModelView {
        ModelView {
            cursor: Cursor::default(),
            measured: Derived::new("signals", Lane::Newest),
            keys: Derived::new("keys", Lane::Newest),
        }
    }
}

impl ModelView {
    /// The priority matrix, once it has been counted for a model that has such a matrix.
    fn grid(&self) -> Option<&Grid> {
        self.measured.get()?.1.as_ref()
    }

    /// How many places of the cursor come before the first knob.
    fn cells(&self) -> usize {
        self.grid().map_or(0, |grid| grid.rows.len() * Mood::ALL.len())
    }

    /// Changes what is under the cursor by one step.
    fn adjust(&mut self, way: Way, cx: &mut Context) {
        let Some(index) = self.cursor.at.checked_sub(self.cells()) else { return self.step_tier(way, cx) };
        let model = cx.state.model();
        if let Some(knob) = model.knobs().get(index) {
            cx.run(Command::TurnKnob(index, knob.snap(model.value_of(knob) + knob.step * way.sign() as f64)));
        }
    }

    /// Changes the tier of a cell. The grid on screen changes at once, so that a second key goes on from the new tier.
    fn step_tier(&mut self, way: Way, cx: &mut Context) {
        let row = self.cursor.at / Mood::ALL.len();
        let mood = Mood::ALL[self.cursor.at % Mood::ALL.len()];
        let Some((_, Some(grid))) = self.measured.get_mut() else { return };
        let Some(model) = &cx.state.evaluation().model else { return };
        let Some(card) = cx.state.model().card().cloned() else { return };
        let Some(tier) = grid.rows.get_mut(row).map(|row| &mut row.cells[mood as usize].tier) else { return };
        *tier = way.cycle(&Tier::ALL, tier).unwrap_or(*tier);
        let tier = *tier;
        match grid.with_tier(&Model { card, ..model.clone() }, row, mood, tier) {
            Ok(model) => cx.run(Command::EditModel(Scorecard::clone(&model.card).into())),
            Err(error) => cx.fail(&format!("{error:#}")),
        }
    }
}

impl View for ModelView {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let model = cx.state.model();
        let len = self.cells() + model.knobs().len();
        match action {
            Action::Move(Motion::Wheel(lines)) => self.cursor.go(Motion::Line(lines.signum()), len, len),
            Action::Move(motion) => self.cursor.go(motion, len, len),
            Action::Bar(way) if len > 0 => self.adjust(way, cx),
            Action::Adjust(way) if len > 0 => self.adjust(way, cx),
            Action::SetKnob(index, value) => {
                self.cursor.at = self.cells() + index;
                if model.knobs().get(index).is_some_and(|knob| model.value_of(knob) != value) {
                    cx.run(Command::TurnKnob(index, value));
                }
            }
            Action::NextTier(cell) if cell == self.cursor.at => self.step_tier(Way::Up, cx),
            Action::NextTier(cell) => self.cursor.at = cell,
            Action::ResetModel => cx.run(Command::ResetModel),
            Action::Open if can_offer_history(cx.state.evaluation()) => {
                history::offer(self.keys.get().map_or(&[], Vec::as_slice), cx)
            }
            // This view shows the list too, and these actions are clicks on the list.
            Action::Click(_) | Action::Heading(_) | Action::Detail => {
                cx.send(Action::Show(Panel::Items));
                cx.send(action);
            }
            _ => return false,
        }
        true
    }

    fn notice(&mut self, event: &Event, _: &mut Context) {
        if matches!(event, Event::RolesChanged) {
            *self = ModelView::default();
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        let evaluation = cx.state.evaluation();
        if can_offer_history(evaluation) {
            cx.derive(&mut self.keys, Topic::Rows, (), || {
                let queue = evaluation.queue.clone();
                let mapping = evaluation.mapping.clone();
                let delay = evaluation.request.label_delay;
                move || ranked_keys(&Scorecard::by_earlier_labels()?, &queue, &mapping, delay)
            });
        }
        // While a slider is held, the cores are better spent on rescoring.
        let Some(model) = evaluation.model.as_ref().filter(|_| !cx.is_dragging) else { return };
        cx.derive(&mut self.measured, Topic::Reviews, model.card.name.clone(), || {
            let model = model.clone();
            let queue = evaluation.queue.clone();
            move || Ok((signals::measure(&model, &queue), model.priority_matrix(&queue)))
        });
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        draw(screen, cx, self, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let own = [
            footer::upright("choose"),
            footer::sideways("change"),
            hint(Action::ResetModel, "reset"),
            hint(Action::SaveModel, "save"),
        ];
        if cx.evaluation.model.is_some() {
            [&own[..], &footer::next_panel(cx), &footer::floor(cx)].concat()
        } else {
            footer::sliders(cx)
        }
    }
}

fn draw(screen: &mut Screen, cx: &DrawContext, view: &ModelView, area: Rect) {
    let model = cx.state.model();
    let grid_height = view.grid().map_or(0, |grid| grid.rows.len() as u16 + 3);
    let knobs_height = (model.knobs().len().min(200) as u16 + 3).max(5);
    let [grid_area, knobs_area, list_area] = areas(area, grid_height, knobs_height);
    if let Some(grid) = view.grid() {
        priorities(screen, cx, view, grid, grid_area);
    }
    weights(screen, cx, view, knobs_area);
    if list_area.height >= 4 {
        table::draw(screen, cx, list_area);
    }
}

/// Places for the priority matrix, the knobs and the list. On a wide screen the first two stand side by side.
fn areas(area: Rect, grid_height: u16, knobs_height: u16) -> [Rect; 3] {
    if area.width >= 130 && grid_height > 0 {
        let height = knobs_height.max(grid_height);
        let [upper, list] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        let [grid, knobs] = Layout::horizontal([Constraint::Length(62), Constraint::Fill(1)]).areas(upper);
        return [grid, knobs, list];
    }
    let knobs_height = knobs_height.min(area.height.saturating_sub(grid_height));
    Layout::vertical([Constraint::Length(grid_height), Constraint::Length(knobs_height), Constraint::Fill(1)])
        .areas(area)
}

/// Draws a slider for each knob, or says how a queue with no model can get one.
fn weights(screen: &mut Screen, cx: &DrawContext, view: &ModelView, area: Rect) {
    let model = cx.state.model();
    let theme = cx.theme;
    let Some(card) = model.card() else {
        let inner = screen.panel(area, "Model", "");
        let offer = format!(
            "This queue has labels but no score. {} learns one from all of its fields. {} scores each item by how often \
             earlier ones like it turned out real.",
            cx.key(Action::Learn),
            cx.key(Action::Open)
        );
        let none = "No model scores this queue. --model NAME or --model FILE picks one; `cutline model list` shows the built-in ones.";
        return screen.message(inner, if can_offer_history(cx.evaluation) { &offer } else { none });
    };
    let inner = screen.panel(area, &card.name, if model.is_changed() { "what if" } else { &card.description });
    let bottom_border = Rect { y: area.bottom().saturating_sub(1), height: 1, ..inner }.intersection(area);
    if cx.evaluation.evidence.is_voided() {
        let warning = format!(" {} ", dashboard::VOID_BY_TUNING);
        screen.pen(bottom_border, 0).put(&warning, theme.bad());
    } else if let Some(knob) = view.cursor.at.checked_sub(view.cells()).and_then(|index| model.knobs().get(index)) {
        let text = meaning_of(card, knob).map(|text| format!(" {text} ")).unwrap_or_default();
        screen.pen(bottom_border, 0).put(&text, theme.text());
    }
    if model.knobs().is_empty() {
        return screen.message(inner, "This model has no weights to change.");
    }
    let label =
        model.knobs().iter().map(|knob| knob.label.width()).max().unwrap_or(0).min(usize::from(inner.width) * 2 / 5)
            + 1;
    let track = usize::from(inner.width).saturating_sub(label + 7 + 27).clamp(5, 60);
    let mut header = screen.pen(inner, 0);
    header
        .at(label + track + 1)
        .left("value", 7, theme.quiet())
        .right("has it", 6, theme.quiet())
        .put("  tells apart (AUC)", theme.quiet());
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let selected = view.cursor.at.checked_sub(view.cells());
    let top = (selected.unwrap_or(0) + 1).saturating_sub(body.height.into());
    for (index, knob) in model.knobs().iter().enumerate().skip(top).take(body.height.into()) {
        let now = model.value_of(knob);
        let mut pen = screen.pen(body, index - top);
        pen.row_button(Action::SetKnob(index, now));
        let style = if matches!(knob.part, CardPart::Guard(_)) { theme.caution() } else { theme.text() };
        pen.left(&plain_name(&knob.label), label - 1, style);
        slider(pen.skip(1), cx, index, knob, track);
        pen.skip(1).left(&rounded(now, 4), 7, if now == knob.value { theme.text() } else { theme.accent().bold() });
        // A part can have several knobs, and its figures stand beside the first.
        if index == 0 || model.knobs()[index - 1].part != knob.part {
            signal_value(&mut pen, cx, view, knob);
        }
        if selected == Some(index) {
            screen.highlight(body, index - top);
        }
    }
    screen.scrollbar(body, top, body.height.into(), model.knobs().len());
}

/// The signal or guard that a knob belongs to, and what it means, if the model says.
fn meaning_of(card: &Scorecard, knob: &Knob) -> Option<String> {
    let name = knob.label.split(':').next()?;
    Some(format!("{}: {}", plain_name(name), meaning(card, name)?))
}

/// A knob's slider, with a diamond at the model's own value. A press on the handle or the diamond gives that exact value.
fn slider(pen: &mut Pen, cx: &DrawContext, index: usize, knob: &Knob, width: usize) {
    let now = cx.state.model().value_of(knob);
    let theme = cx.theme;
    let from = pen.column();
    let handle = column_of(knob, now, width);
    let original = column_of(knob, knob.value, width);
    let mut columns = Vec::new();
    for column in 0..width {
        let value = if column == handle {
            pen.put("●", theme.accent().bold());
            now
        } else if column == original {
            pen.put("◇", theme.text());
            knob.value
        } else {
            // The heavy part starts at zero, which is the right end for a knob that only lowers the score.
            let is_heavy = (column < handle) == (knob.high > 0.0);
            let (line, style) = if is_heavy { ("━", theme.accent()) } else { ("─", theme.border()) };
            pen.put(line, style);
            knob.snap(knob.low + (knob.high - knob.low) * column as f64 / (width - 1) as f64)
        };
        columns.push(Action::SetKnob(index, value));
    }
    pen.target(from, Target::Track(columns, Action::SetKnob(index, now)));
}

/// Where a value stands on a knob's track.
fn column_of(knob: &Knob, value: f64, width: usize) -> usize {
    ((value - knob.low) / (knob.high - knob.low) * (width - 1) as f64).round() as usize
}

/// Writes how often a knob's part fires and how well it separates. A part that lowers the score earns its place when it
/// is higher on benign items.
fn signal_value(pen: &mut Pen, cx: &DrawContext, view: &ModelView, knob: &Knob) {
    let mut signals = view.measured.get().into_iter().flat_map(|(signals, _)| signals);
    let Some(signal) = signals.find(|signal| signal.part == knob.part) else { return };
    let theme = cx.theme;
    pen.right(&percent(signal.fires), 6, theme.text()).skip(2);
    let Some(separation) = signal.separation else {
        pen.put("needs labels", theme.quiet());
        return;
    };
    let lowers = matches!(knob.part, CardPart::Guard(_)) || knob.high <= 0.0;
    let (word, style) = match (separation.auc - 0.5) * if lowers { -1.0 } else { 1.0 } {
        gain if gain >= 0.2 => ("well", theme.good()),
        gain if gain >= 0.05 => ("a little", theme.text()),
        gain if gain > -0.05 => ("hardly", theme.quiet()),
        _ => ("backwards", theme.bad()),
    };
    pen.put(&format!("{:.2} {word}", separation.auc), style);
}

/// Draws mail's priority matrix: the tier and the number of messages for each band and mood.
fn priorities(screen: &mut Screen, cx: &DrawContext, view: &ModelView, grid: &Grid, area: Rect) {
    const LABEL: usize = 16;
    let theme = cx.theme;
    let inner = screen.panel(area, "Priority matrix", "");
    let width = (usize::from(inner.width).saturating_sub(LABEL) / 2).min(24);
    let mut header = screen.pen(inner, 0);
    header.left(&cx.evaluation.words.score, LABEL, theme.quiet());
    for mood in Mood::ALL {
        header.left(mood.name(), width, theme.quiet());
    }
    for (line, row) in grid.rows.iter().enumerate() {
        let mut pen = screen.pen(inner, line + 1);
        pen.left(&format!("{} from {}", row.band, row.from), LABEL, theme.text());
        for (column, cell) in row.cells.iter().enumerate() {
            let index = line * row.cells.len() + column;
            let from = pen.column();
            let style = theme.severity(Tier::ALL.len() - 1 - cell.tier as usize);
            let is_chosen = index == view.cursor.at;
            let text =
                if is_chosen { format!("‹{}›", cell.tier.name()) } else { format!(" {} ", cell.tier.name()) };
            pen.left(&text, 11, if is_chosen { style.patch(theme.selected()) } else { style });
            pen.right(&count(cell.messages), 6, theme.text());
            pen.at(from + width).target(from, Target::Button(Action::NextTier(index)));
        }
    }
}
