//! The model view of a learned model: what each field and value is worth, and what was left out.

use cutline_app::state::{Content, TriageState};
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::{capitalised, count, counted};
use cutline_score::learned::{Learned, LeftOut, Term, TermKind};
use cutline_score::plain_name;
use cutline_score::values::shown;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::actions::learning;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion};
use crate::dialogs::{Page, PageText, Picker};
use crate::screen::Screen;
use crate::text::{meter, padded, wrapped};
use crate::theme::Theme;
use crate::widgets::footer;

/// How many entries the page keys move by.
const PAGE: usize = 10;
/// The most values on a term's page. The model's file has them all.
const MOST_VALUES: usize = 400;

/// The user's place among a learned model's fields.
#[derive(Default)]
pub(crate) struct LearnedView {
    /// Runs over the terms, and then over the fields that were left out.
    cursor: Cursor,
    /// The field that was last switched, for the cursor to follow once the model has changed.
    followed: Option<(String, bool)>,
}

/// A line of the list of fields.
enum Entry<'a> {
    Term(&'a Term),
    LeftOut(&'a LeftOut),
}

impl Entry<'_> {
    /// Whether this is where a field stands once it has been switched on, or off.
    fn shows(&self, field: &String, is_on: bool) -> bool {
        match self {
            Entry::Term(term) => is_on && term.fields.contains(field),
            Entry::LeftOut(left) => !is_on && left.field == *field,
        }
    }
}

/// The fitted model that the user is looking at.
pub(crate) fn model_of(state: &TriageState) -> Option<&Learned> {
    state.model().card()?.learned.as_deref()
}

/// The model's terms, and then the fields that it left out.
fn entries(learned: &Learned) -> Vec<Entry<'_>> {
    learned.terms.iter().map(Entry::Term).chain(learned.left_out.iter().map(Entry::LeftOut)).collect()
}

impl LearnedView {
    /// Switching moves a field between the terms and the fields left out, so the cursor is told to follow.
    fn switch(&mut self, field: String, on: bool, cx: &mut Context) {
        cx.attempt(|cx| learning::switch_field(&field, on, cx));
        self.followed = Some((field, on));
    }
}

impl View for LearnedView {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let entries =
            model_of(cx.state).filter(|_| cx.state.may_show(Content::Conclusions)).map(entries).unwrap_or_default();
        match (action, entries.get(self.cursor.at)) {
            (Action::Move(Motion::Wheel(lines)), _) => {
                self.cursor.go(Motion::Line(lines.signum()), entries.len(), PAGE)
            }
            (Action::Move(motion), _) => self.cursor.go(motion, entries.len(), PAGE),
            (Action::Click(index), _) if index != self.cursor.at => {
                self.cursor.go(Motion::To(index), entries.len(), PAGE)
            }
            (Action::Open | Action::Click(_), Some(Entry::Term(term))) => cx.open(page_of(Term::clone(term))),
            (Action::SwitchField | Action::Select, Some(Entry::LeftOut(left))) => {
                self.switch(left.field.clone(), true, cx)
            }
            (Action::SwitchField | Action::Select, Some(Entry::Term(term))) => match term.fields.as_slice() {
                [field] => self.switch(field.clone(), false, cx),
                fields => cx
                    .open(Picker::new("Switch off", fields.to_vec(), |field, cx| cx.reply(Action::SwitchField, field))),
            },
            (Action::Adjust(way), _) => cx.send(Action::Bar(way)),
            (Action::ResetModel, _) => learning::reset(cx),
            _ => return false,
        }
        true
    }

    fn reply(&mut self, _: Action, field: String, cx: &mut Context) {
        self.switch(field, false, cx);
    }

    fn refresh(&mut self, cx: &mut Context) {
        let entries = model_of(cx.state).map(entries).unwrap_or_default();
        let followed = self.followed.as_ref();
        let found = followed.and_then(|(field, is_on)| entries.iter().position(|entry| entry.shows(field, *is_on)));
        self.followed.take_if(|_| found.is_some());
        self.cursor.go(Motion::To(found.unwrap_or(self.cursor.at)), entries.len(), PAGE);
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let Some(learned) = model_of(cx.state) else { return };
        if !cx.state.may_show(Content::Conclusions) {
            let inner = screen.panel(area, "Model", "learned");
            return screen.message(inner, "A blind review hides what the model has learned from the labels.");
        }
        let summary = summary(cx, learned, usize::from(area.width) - 2);
        let [above, area] =
            Layout::vertical([Constraint::Length(summary.len() as u16), Constraint::Fill(1)]).areas(area);
        screen.lines(above.inner(Margin::new(1, 0)), &summary);
        let [left, right] = Layout::horizontal([Constraint::Fill(3), Constraint::Fill(2)]).areas(area);
        let entries = entries(learned);
        fields(screen, cx, learned, &entries, self.cursor, left);
        match entries.get(self.cursor.at) {
            Some(Entry::Term(term)) => {
                let inner = screen.panel(right, &plain_name(&term.name()), &subtitle(term));
                screen.lines(inner, &value_lines(term, inner.height.into(), inner.width.into(), cx.theme));
            }
            Some(Entry::LeftOut(left)) => {
                let inner = screen.panel(right, &plain_name(&left.field), "left out");
                let key = cx.key(Action::Select);
                let remedy = if left.is_final() { String::new() } else { format!(" Press {key} to switch it on.") };
                screen.message(inner, &format!("{}.{remedy}", capitalised(&left.why)));
            }
            None => {}
        }
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let own = footer::hints(&[
            (Action::Open, "values"),
            (Action::Select, "on/off"),
            (Action::ResetModel, "reset"),
            (Action::SaveModel, "save"),
        ]);
        [vec![footer::upright("choose")], own, footer::next_panel(cx), footer::floor(cx)].concat()
    }
}

/// How to read the score, and a warning if switching fields has voided the certificate.
fn summary(cx: &DrawContext, learned: &Learned, width: usize) -> Vec<Line<'static>> {
    let auc = cx.evaluation.separation.map(|separation| format!(" Its AUC here is {:.2}.", separation.auc));
    let scale = format!(
        "A score starts at {:.1}. 50 is an even chance, and 3 points double the odds.{}",
        learned.start,
        auc.unwrap_or_default()
    );
    let is_switched = cx.evaluation.request.field_choices.switched.is_some() || cx.state.model().is_changed();
    let void = dashboard::void_by_switched_fields(cx.key(Action::ResetModel));
    let void = if is_switched { wrapped(&void, width, cx.theme.caution()) } else { Vec::new() };
    [wrapped(&scale, width, cx.theme.quiet()), void].concat()
}

/// Draws the list of fields, each with what it is worth or why it was left out.
fn fields(screen: &mut Screen, cx: &DrawContext, learned: &Learned, entries: &[Entry], cursor: Cursor, area: Rect) {
    let theme = cx.theme;
    let inner = screen.panel(area, "", if area.width < 64 { "points" } else { "points on an average item" });
    let name_width = (usize::from(inner.width) * 9 / 20).min(34);
    let meter_width = usize::from(inner.width).saturating_sub(name_width + 16).min(24);
    let most = learned.terms.iter().map(|term| term.worth).fold(f64::MIN_POSITIVE, f64::max);
    let window = cursor.window(entries.len(), inner.height.into());
    for (line, index) in window.clone().enumerate() {
        let mut pen = screen.pen(inner, line);
        pen.row_button(Action::Click(index));
        match entries[index] {
            Entry::Term(term) => {
                pen.put("✓ ", theme.good()).left(&plain_name(&term.name()), name_width, theme.text()).skip(1);
                pen.left(term.kind.name(), 8, theme.quiet())
                    .right(&format!("{:.1}", term.worth), 4, theme.text())
                    .skip(1);
                pen.put(&meter(term.worth / most, meter_width), theme.accent());
            }
            Entry::LeftOut(left) => {
                let style = if left.leak().is_some() { theme.caution() } else { theme.quiet() };
                pen.put("✗ ", style).left(&plain_name(&left.field), name_width, style).skip(1);
                let room = pen.room();
                pen.left(left.leak().map_or(&left.why, |_| "filled in after triage"), room, style);
            }
        }
        if index == cursor.at {
            screen.highlight(inner, line);
        }
    }
    screen.scrollbar(inner, window.start, inner.height.into(), entries.len());
}

/// How many values a term has points for, and whether an item with any other value escalates.
fn subtitle(term: &Term) -> String {
    let noun = match term.kind {
        TermKind::Text => "word",
        TermKind::Number => "range",
        _ => "value",
    };
    let required = if term.required && term.kind != TermKind::Text { " · a new one escalates" } else { "" };
    format!("{}{required}", counted(term.points.listed().len() as u64, noun))
}

fn page_of(term: Term) -> Page {
    Page::new(move |cx, width| {
        PageText::new(&plain_name(&term.name()), &subtitle(&term), value_lines(&term, MOST_VALUES, width, cx.theme))
    })
}

/// A term's values with their points, in at most `most` lines. When the values do not fit, the values at both ends are
/// shown.
fn value_lines(term: &Term, most: usize, width: usize, theme: Theme) -> Vec<Line<'static>> {
    let mut values = term.values();
    if term.kind == TermKind::Category && !term.required {
        values.push(("(any other)", term.other));
    }
    let largest = values.iter().map(|(_, points)| points.abs()).fold(f64::MIN_POSITIVE, f64::max);
    if values.len() <= most {
        return points_lines(&values, largest, width, theme);
    }
    let first = most / 2;
    let last = most.saturating_sub(most / 2 + 1);
    let mut lines = points_lines(&values[..first], largest, width, theme);
    lines.push(Line::styled(format!("… {} more", count((values.len() - first - last) as u64)), theme.quiet()));
    lines.extend(points_lines(&values[values.len() - last..], largest, width, theme));
    lines
}

/// A line for each value, with a meter that is full at `largest` points.
fn points_lines(values: &[(&str, f64)], largest: f64, width: usize, theme: Theme) -> Vec<Line<'static>> {
    let name_width = (width * 11 / 20).min(42);
    let meter_width = width.saturating_sub(name_width + 7).min(24);
    let mut lines = Vec::new();
    for &(value, points) in values {
        let style = if points > 0.0 { theme.real() } else { theme.benign() };
        lines.push(Line::from(vec![
            Span::styled(padded(&shown(value), name_width), theme.text()),
            Span::styled(format!("{points:>+6.1} ").replace('-', "−"), style),
            Span::styled(meter(points.abs() / largest, meter_width), style),
        ]));
    }
    lines
}
