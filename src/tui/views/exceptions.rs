//! The exceptions view: what each exception does, a switch for each, and suggestions.

use std::sync::Arc;

use cutline_app::state::{Command, Content, Derived, ExceptionChange, Lane, Topic};
use cutline_core::policy::{Exception, Outcome, Then};
use cutline_core::queue::condition::Condition;
use cutline_engine::dataset::ExceptionFigures;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::dataset::suggestions::{Suggestions, suggest};
use cutline_engine::explain::format::capitalised;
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
    /// The conditions that the searches have suggested, for taking them out again.
    suggested: Vec<Condition>,
}

impl Default for ExceptionsView {
    fn default() -> ExceptionsView {
        let figures = Derived::new("exceptions", Lane::Newest);
        let suggestions = Derived::new("suggestions", Lane::Newest);
        ExceptionsView {
            cursor: Cursor::default(),
            figures,
            suggestions,
            asked: 0,
            is_searching: false,
            suggested: Vec::new(),
        }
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
            let name = format!("its bar {own}");
            screen.pen(below, 0).put(&name, theme.accent());
            let indent = (name.len() as u16 + 2).max(20);
            let width = below.width.saturating_sub(indent).min(80);
            let track = Rect { x: below.x + indent, width, height: 1, ..below };
            own_bar::draw(screen, cx, track.intersection(below), own);
            below = Rect { y: below.y + 1, ..below }.intersection(below);
        }
        let effect =
            self.effect(current, cx).map(|(effect, _)| format!(" {}.", capitalised(&effect))).unwrap_or_default();
        let mut lines = wrapped(&format!("When {}.{effect}", current.when.text()), width, theme.text());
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

/// Lists what the search for suggestions found. Each is shown with the labels that the search saw and no others, so
/// looking leaves the policy and its certificate as they are.
fn present(found: &Suggestions, cx: &mut Context) {
    let known = cx.state.exceptions();
    let mut new = found.list.clone();
    new.retain(|each| known.iter().all(|known| known.when != each.exception.when));
    if new.is_empty() && !found.list.is_empty() {
        return cx.tell("Every suggestion is in the list already.");
    } else if new.is_empty() {
        return cx
            .fail("Nothing to suggest: among the items that stay open, no kind is both common and hardly ever real.");
    }
    let names = new.iter().map(|each| (each.exception.name.clone(), exceptions::evidence(&each.evidence))).collect();
    let list: Vec<Exception> = new.into_iter().map(|each| each.exception).collect();
    cx.tell(&exceptions::basis(found));
    if found.seen.is_empty() {
        cx.open(Picker::with_asides("The loudest, with no labels to go on", names, move |index, cx| {
            cx.attempt(|cx| offer(list[index].when.clone(), cx))
        }));
    } else {
        cx.open(Picker::with_asides("Suggestions: choose one to always close", names, move |index, cx| {
            take_suggestion(list, index, cx)
        }));
    }
}

/// Switches one suggestion on. The rest join the policy switched off, so that the certificate covers any choice among
/// them.
fn take_suggestion(mut list: Vec<Exception>, chosen: usize, cx: &mut Context) {
    list[..=chosen].rotate_right(1);
    for other in &mut list[1..] {
        other.is_off = true;
    }
    change(ExceptionChange::Add(list), cx);
    let undo = cx.key(Action::Undo);
    cx.tell(&format!("Only later items can certify a suggestion. {undo} takes them all out again."));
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
            Action::Undo if list.iter().any(|each| self.suggested.contains(&each.when)) => {
                change(ExceptionChange::Withdraw(std::mem::take(&mut self.suggested)), cx);
                cx.tell("The suggestions are out, and the policy is as it was without them.");
            }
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
                let conditions = found.list.iter().map(|each| each.exception.when.clone());
                self.suggested.extend(conditions.filter(|when| state.exceptions().iter().all(|own| own.when != *when)));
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
                "An exception is a rule for one kind of item: never close it, always close it, or give it a bar of its own. \
                 The floor still comes first.\n \n\
                 {suggest} finds kinds that are common and hardly ever real. Looking changes nothing.\n \n\
                 {add} makes one: here, or on an item or a slice."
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
