//! The model view of a learned model: what each field and value is worth, and what was left out.

use cutline_app::state::{Content, TriageState};
use cutline_engine::explain::format::{capitalised, count, counted};
use cutline_score::learned::value::shown;
use cutline_score::learned::{Learned, LeftOut, Term, TermKind};
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::actions::learning;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion};
use crate::dialogs::{Page, Picker};
use crate::screen::Screen;
use crate::text::{meter, padded, wrapped};
use crate::theme::Theme;
use crate::widgets::footer::{self, hint};

const PAGE: usize = 10;
/// On the page of a term's values. The model's file has them all.
const MOST_VALUES: usize = 400;

#[derive(Default)]
pub(crate) struct LearnedView {
    /// Among the terms, and then the fields that were left out.
    cursor: Cursor,
    /// The field that was last switched, for the cursor to follow once the model has changed.
    followed: Option<(String, bool)>,
}

enum Entry<'a> {
    Term(&'a Term),
    LeftOut(&'a LeftOut),
}

/// The fitted model that the user is looking at.
pub(crate) fn model_of(state: &TriageState) -> Option<&Learned> {
    state.model().card()?.learned.as_deref()
}

fn entries(learned: &Learned) -> Vec<Entry<'_>> {
    learned.terms.iter().map(Entry::Term).chain(learned.left_out.iter().map(Entry::LeftOut)).collect()
}

impl LearnedView {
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
            (Action::SwitchField, Some(Entry::LeftOut(left))) => self.switch(left.field.clone(), true, cx),
            (Action::SwitchField, Some(Entry::Term(term))) => match term.fields.as_slice() {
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
        let is_followed = |entry: &Entry| match (entry, &self.followed) {
            (Entry::Term(term), Some((field, true))) => term.fields.contains(field),
            (Entry::LeftOut(left), Some((field, false))) => left.field == *field,
            _ => false,
        };
        let found = entries.iter().position(is_followed);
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
        let [left, right] = Layout::horizontal([Constraint::Fill(1); 2]).areas(area);
        let entries = entries(learned);
        fields(screen, cx, learned, &entries, self.cursor, left);
        match entries.get(self.cursor.at) {
            Some(Entry::Term(term)) => {
                let inner = screen.panel(right, &term.name(), &subtitle(term));
                screen.lines(inner, &value_lines(term, inner.height.into(), inner.width.into(), cx.theme));
            }
            Some(Entry::LeftOut(left)) => {
                let inner = screen.panel(right, &left.field, "left out");
                let key = cx.key(Action::SwitchField);
                let remedy = if left.is_final() { String::new() } else { format!(" Press {key} to switch it on.") };
                screen.message(inner, &format!("{}.{remedy}", capitalised(&left.why)));
            }
            None => {}
        }
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let own = [
            (Action::Open, "values"),
            (Action::SwitchField, "on/off"),
            (Action::ResetModel, "reset"),
            (Action::SaveModel, "save"),
        ];
        [footer::upright("choose")]
            .into_iter()
            .chain(own.map(|(action, word)| hint(action, word)))
            .chain(footer::sliders(cx).into_iter().skip(1))
            .collect()
    }
}

fn summary(cx: &DrawContext, learned: &Learned, width: usize) -> Vec<Line<'static>> {
    let auc = cx.evaluation.separation.map(|separation| format!(" Its AUC here is {:.2}.", separation.auc));
    let scale = format!(
        "A score starts at {:.1}. 50 is an even chance, and 3 points double the odds.{}",
        learned.start,
        auc.unwrap_or_default()
    );
    let is_switched = cx.evaluation.request.field_choices.switched.is_some() || cx.state.model().is_changed();
    let void = format!(
        "Its fields were chosen with these results in view, so there is no certificate until it is tried on a later \
         export. {} undoes that.",
        cx.key(Action::ResetModel)
    );
    let void = if is_switched { wrapped(&void, width, cx.theme.caution()) } else { Vec::new() };
    [wrapped(&scale, width, cx.theme.quiet()), void].concat()
}

fn fields(screen: &mut Screen, cx: &DrawContext, learned: &Learned, entries: &[Entry], cursor: Cursor, area: Rect) {
    let theme = cx.theme;
    let inner = screen.panel(area, "Fields", "points on an average item");
    let name_width = (usize::from(inner.width) * 9 / 20).min(34);
    let meter_width = usize::from(inner.width).saturating_sub(name_width + 16).min(24);
    let most = learned.terms.iter().map(|term| term.worth).fold(f64::MIN_POSITIVE, f64::max);
    let window = cursor.window(entries.len(), inner.height.into());
    for (line, index) in window.clone().enumerate() {
        let mut pen = screen.pen(inner, line);
        pen.row_button(Action::Click(index));
        match entries[index] {
            Entry::Term(term) => {
                pen.put("✓ ", theme.good()).left(&term.name(), name_width, theme.text()).skip(1);
                pen.left(term.kind.name(), 8, theme.quiet())
                    .right(&format!("{:.1}", term.worth), 4, theme.text())
                    .skip(1);
                pen.put(&meter(term.worth / most, meter_width), theme.accent());
            }
            Entry::LeftOut(left) => {
                let style = if left.leak().is_some() { theme.caution() } else { theme.quiet() };
                pen.put("✗ ", style).left(&left.field, name_width, style).skip(1);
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
    Page::new(move |cx, width| (term.name(), subtitle(&term), value_lines(&term, MOST_VALUES, width, cx.theme)))
}

/// At most `most` lines. When the values do not fit, those at both ends are shown.
fn value_lines(term: &Term, most: usize, width: usize, theme: Theme) -> Vec<Line<'static>> {
    let mut values = term.values();
    let other = term.kind == TermKind::Category && !term.required;
    values.extend(other.then_some(("(any other)", term.other)));
    let largest = values.iter().map(|(_, points)| points.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let name_width = (width * 11 / 20).min(42);
    let line = |&(value, points): &(&str, f64)| {
        let style = if points > 0.0 { theme.real() } else { theme.benign() };
        Line::from(vec![
            Span::styled(padded(&shown(value), name_width), theme.text()),
            Span::styled(format!("{points:>+6.1} ").replace('-', "−"), style),
            Span::styled(meter(points.abs() / largest, width.saturating_sub(name_width + 7).min(24)), style),
        ])
    };
    if values.len() <= most {
        return values.iter().map(line).collect();
    }
    let first = most / 2;
    let last = most.saturating_sub(most / 2 + 1);
    let gap = Line::styled(format!("… {} more", count((values.len() - first - last) as u64)), theme.quiet());
    values[..first].iter().map(line).chain([gap]).chain(values[values.len() - last..].iter().map(line)).collect()
}
