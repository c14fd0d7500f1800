//! The exceptions view: what each exception does, a switch for each, and suggestions.

use std::sync::Arc;

use cutline_app::state::{Command, Content, Derived, ExceptionChange, Lane, Topic};
use cutline_core::policy::{Exception, Outcome, Then};
use cutline_engine::dataset::ExceptionFigures;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::dataset::suggestions::{Suggestions, suggest};
use cutline_engine::explain::format::counted;
use cutline_engine::explain::{dashboard, exceptions};
use ratatui::layout::{Constraint, Layout, Rect};

use crate::action::Action;
use crate::actions::exceptions::{offer, type_condition};
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion};
use crate::dialogs::{Confirm, Picker, Prompt};
use crate::list::{Query, Sort};
use crate::screen::{Pen, Screen};
use crate::text::wrapped;
use crate::widgets::footer::{self, hint};
use crate::widgets::own_bar;

/// The most suggestions that one search offers.
const SUGGESTED: usize = 10;
/// The least number of lines about the exception under the cursor.
const DETAIL: u16 = 4;

/// The cursor and the results of jobs. The exceptions themselves belong to the state.
pub(crate) struct ExceptionsView {
    cursor: Cursor,
    /// What each exception decides, with the list that was counted, since the list may have changed meanwhile.
    figures: Derived<(), (Arc<Vec<Exception>>, Vec<ExceptionFigures>)>,
    /// Keyed by `asked`, so that asking again searches again.
    suggestions: Derived<usize, Suggestions>,
    /// How many times the user has asked for suggestions.
    asked: usize,
    is_searching: bool,
}

impl Default for ExceptionsView {
    fn default() -> ExceptionsView {
        let figures = Derived::new("exceptions", Lane::Newest);
        let suggestions = Derived::new("suggestions", Lane::Newest);
        ExceptionsView { cursor: Cursor::default(), figures, suggestions, asked: 0, is_searching: false }
    }
}

fn change(change: ExceptionChange, cx: &mut Context) {
    cx.run(Command::ChangeExceptions(change));
}

impl ExceptionsView {
    /// Acts on the exception under the cursor. Returns false for an action that is not about one exception.
    fn update_one(&self, action: Action, exception: &Exception, cx: &mut Context) -> bool {
        let place = self.cursor.at;
        match (action, exception.then) {
            (Action::SwitchException | Action::Select | Action::Click(_), _) => {
                change(ExceptionChange::Switch(place), cx)
            }
            (Action::RemoveException, _) => cx
                .open(Confirm::new("Remove", removal(place, cx), move |cx| change(ExceptionChange::Remove(place), cx))),
            (Action::Note, _) => {
                let help = "It is shown with each item that the exception decides.";
                let why = exception.why.clone().unwrap_or_default();
                cx.open(Prompt::editing("Why", help, &why, move |text, cx| {
                    change(ExceptionChange::SetWhy(place, text.to_owned()), cx);
                    Ok(())
                }));
            }
            (Action::Open, _) => cx.attempt(|cx| {
                let filter = Some(Filter::new(exception.when.text(), cx.state.evaluation())?);
                cx.change_query(|query| *query = Query { filter, sort: Sort::Outcome, ..Query::default() });
                Ok(())
            }),
            (_, Then::Bar(own)) => match own_bar::moved(action, own, cx.state.evaluation()) {
                Some(bar) if bar != own => change(ExceptionChange::SetBar(place, bar), cx),
                moved => return moved.is_some(),
            },
            _ => return false,
        }
        true
    }

    /// Draws an exception's switch, name, action and effect. An exception that is on but decides nothing stands out.
    fn draw_row(&self, pen: &mut Pen, cx: &DrawContext, exception: &Exception, name_width: usize) {
        let theme = cx.theme;
        let style = if exception.is_in_force(cx.evaluation.exceptions.today) { theme.text() } else { theme.quiet() };
        pen.put(if exception.is_off { "[ ] " } else { "[x] " }, theme.accent());
        pen.left(&exception.name, name_width - 1, style).skip(1).left(&exceptions::action(exception), 14, style);
        let Some((effect, figures)) = self.effect(exception, cx) else { return };
        let is_idle = !exception.is_off && figures.decided.total() == 0;
        let effect_style = if figures.decided.of(Outcome::Missed) > 0 {
            theme.outcome(Outcome::Missed)
        } else if is_idle {
            theme.caution()
        } else {
            style
        };
        pen.put(&effect, effect_style);
    }

    /// Draws the exception under the cursor in full, with the slider of its own bar if it has one.
    fn draw_detail(&self, screen: &mut Screen, cx: &DrawContext, current: &Exception, area: Rect) {
        let theme = cx.theme;
        let width = usize::from(area.width);
        screen.pen(area, 0).put(&"─".repeat(width), theme.border());
        let mut below = Rect { y: area.y + 1, ..area }.intersection(area);
        if let Then::Bar(own) = current.then {
            screen.pen(below, 0).put(&format!("its bar {own}"), theme.accent());
            let track = Rect { x: below.x + 16, width: below.width.saturating_sub(16).min(80), height: 1, ..below };
            own_bar::draw(screen, cx, track.intersection(below), own);
            below = Rect { y: below.y + 1, ..below }.intersection(below);
        }
        let effect = self.effect(current, cx).map(|(effect, _)| format!(": {effect}")).unwrap_or_default();
        let mut lines = wrapped(&format!("When {}{effect}.", current.when.text()), width, theme.text());
        lines.extend(wrapped(&exceptions::notes(current), width, theme.quiet()));
        screen.lines(below, &lines);
    }

    /// What an exception does to the matrix, once that has been counted.
    fn effect(&self, exception: &Exception, cx: &DrawContext) -> Option<(String, ExceptionFigures)> {
        let (list, figures) = self.figures.get()?;
        let place = list.iter().position(|known| known.name == exception.name)?;
        Some((exceptions::effect(cx.evaluation, &list[place], &figures[place]), figures[place]))
    }
}

/// The question before an exception is removed. Removing one of several exceptions that these labels have yet to judge
/// is a choice made with the labels in view, so the question then names that cost.
fn removal(place: usize, cx: &Context) -> String {
    let list = cx.state.exceptions();
    let after = ExceptionChange::Remove(place).applied_to(list, cx.state.evaluation());
    let refits = after.is_ok_and(|after| {
        after.iter().any(|each| each.seen.is_none() && cx.state.evaluation().exceptions.has_unseen_rows(&each.name))
    });
    let question = format!("Remove '{}'?", list[place].name);
    if refits { format!("{question} {}", dashboard::COST_OF_REMOVAL) } else { question }
}

/// Shows what the search for suggestions found. With labels, all suggestions join the policy switched off, so that the
/// certificate covers any choice among them.
fn present(found: &Suggestions, cx: &mut Context) {
    let list: Vec<Exception> =
        found.list.iter().map(|each| Exception { is_off: true, ..each.exception.clone() }).collect();
    if list.is_empty() {
        cx.fail("No value of one or two fields is both frequent and hardly ever real among the items that stay open.");
    } else if found.seen.is_empty() {
        let names =
            found.list.iter().map(|each| (each.exception.name.clone(), exceptions::evidence(&each.evidence))).collect();
        cx.open(Picker::with_asides("The loudest, with no labels to go on", names, move |index, cx| {
            cx.attempt(|cx| offer(list[index].when.clone(), cx))
        }));
    } else {
        let new: Vec<Exception> =
            list.into_iter().filter(|each| cx.state.exceptions().iter().all(|known| known.when != each.when)).collect();
        let how_many = counted(new.len() as u64, "new suggestion");
        let key = cx.key(Action::Select);
        cx.tell(&format!("{how_many}; {key} switches one on. {}", exceptions::basis(found)));
        change(ExceptionChange::Add(new), cx);
    }
}

impl View for ExceptionsView {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let list = cx.state.exceptions();
        match action {
            _ if !cx.state.may_show(Content::Conclusions) => return false,
            Action::Move(motion) => self.cursor.go(motion, list.len(), cx.drawn.page),
            Action::Click(index) if index != self.cursor.at => {
                self.cursor.go(Motion::To(index), list.len(), cx.drawn.page)
            }
            Action::AddException => type_condition("", cx),
            Action::Suggest => cx.attempt(|cx| {
                cx.state.settled()?;
                self.asked += 1;
                self.is_searching = true;
                Ok(())
            }),
            _ => return list.get(self.cursor.at).is_some_and(|exception| self.update_one(action, exception, cx)),
        }
        true
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        self.cursor.at = self.cursor.at.min(state.exceptions().len().saturating_sub(1));
        cx.derive(&mut self.figures, Topic::Setting, (), || {
            let evaluation = state.evaluation().clone();
            move || Ok((evaluation.exceptions.list.clone(), evaluation.exception_figures(evaluation.setting)))
        });
        if self.is_searching {
            cx.derive(&mut self.suggestions, Topic::Rows, self.asked, || {
                let evaluation = state.evaluation().clone();
                move || suggest(&evaluation, SUGGESTED)
            });
            self.is_searching = self.suggestions.is_pending();
            if let Some(found) = self.suggestions.get() {
                present(found, cx);
                self.cursor.at = state.exceptions().len();
            }
        }
    }

    fn scrolled_to(&mut self, top: usize) {
        self.cursor.top = top;
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let list = cx.state.exceptions();
        let in_force = list.iter().filter(|each| each.is_in_force(cx.evaluation.exceptions.today)).count();
        let subtitle = if self.is_searching {
            "looking for suggestions…".to_owned()
        } else if list.is_empty() {
            String::new()
        } else {
            format!("{in_force} of {} on", list.len())
        };
        let inner = screen.panel(area, "Exceptions", &subtitle);
        if !cx.state.may_show(Content::Conclusions) {
            return screen.message(
                inner,
                "What an exception catches and misses would give the truth away, so a blind review hides it.",
            );
        }
        let Some(current) = list.get(self.cursor.at) else {
            let add = cx.key(Action::AddException);
            let suggest = cx.key(Action::Suggest);
            return screen.message(inner, &format!(
                "An exception says never close, always close or use another bar when a condition holds. The floor comes first.\n \n\
                 {suggest} suggests some from this queue.\n{add} makes one: here, or on an item, a fold or a slice."
            ));
        };
        let [body, detail] =
            Layout::vertical([Constraint::Max(list.len() as u16), Constraint::Min(DETAIL)]).areas(inner);
        let longest = list.iter().map(|each| each.name.chars().count() + 2).max().unwrap_or(0);
        let name =
            usize::from(inner.width).saturating_sub(if inner.width < 100 { 32 } else { 46 }).min(longest).max(12);
        let window = self.cursor.window(list.len(), body.height.into());
        for (line, index) in window.clone().enumerate() {
            self.draw_row(screen.pen(body, line).row_button(Action::Click(index)), cx, &list[index], name);
            if index == self.cursor.at {
                screen.highlight(body, line);
            }
        }
        screen.list_scrollbar(body, window.start, list.len());

        self.draw_detail(screen, cx, current, detail);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let making = vec![hint(Action::Suggest, "suggest"), hint(Action::AddException, "add")];
        let Some(current) = cx.state.exceptions().get(self.cursor.at) else {
            return [making, footer::next_panel(cx), footer::sliders(cx)].concat();
        };
        let bar = footer::sideways(if matches!(current.then, Then::Bar(_)) { "its bar" } else { "bar" });
        let own =
            vec![hint(Action::RemoveException, "remove"), hint(Action::Open, "items"), bar, hint(Action::Note, "why")];
        [vec![hint(Action::Select, "on/off")], making, footer::next_panel(cx), own, footer::signing()].concat()
    }
}
