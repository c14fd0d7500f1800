//! A new exception, with its effect on the matrix shown before it is accepted.

use crossterm::event::{KeyCode, KeyEvent};
use cutline_app::state::{Command, Derived, ExceptionChange, Lane, Topic};
use cutline_core::policy::{Counts, Exception, Gate, Outcome, Then};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::count;
use cutline_engine::explain::{dashboard, exceptions};
use eyre::Result;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Motion, Way};
use crate::panel::Panel;
use crate::screen::Screen;
use crate::text::{labelled, wrapped};
use crate::widgets::footer::{self, hint};
use crate::widgets::own_bar;
use crate::words::{cells_in_use, outcome_name};

const WIDTH: usize = 76;

/// Lets the user choose what an exception does, and adds the exception on Enter.
pub(crate) struct NewException {
    exception: Exception,
    /// Opens the condition for typing. It is passed in because the action that does so opens this dialog.
    edit: fn(&str, &mut Context),
    preview: Derived<Then, Preview>,
    /// The decisions that suggested the exception, in words. Empty for an exception that the user thought of.
    evidence: String,
}

/// What the setting would come to with the exception.
struct Preview {
    counts: Counts,
    gate: Gate,
    effect: String,
}

impl NewException {
    pub(crate) fn new(exception: Exception, edit: fn(&str, &mut Context)) -> NewException {
        NewException { exception, edit, preview: Derived::new("preview", Lane::Newest), evidence: String::new() }
    }

    pub(crate) fn with_evidence(self, evidence: String) -> NewException {
        NewException { evidence, ..self }
    }

    /// What the exception could do. It can have its own bar only where there is a number to cut.
    fn choices(&self, evaluation: &Evaluation) -> Vec<Then> {
        let own = if let Then::Bar(own) = self.exception.then { own } else { evaluation.setting.bar };
        let mut choices = vec![Then::Escalate, Then::Close];
        if evaluation.cut.has_number() {
            choices.push(Then::Bar(own));
        }
        choices
    }

    /// Draws the choices under the condition, with a slider beside a chosen bar.
    fn draw_choices(&self, screen: &mut Screen, cx: &DrawContext, inner: Rect, choices: &[Then]) {
        let theme = cx.theme;
        for (index, &then) in choices.iter().enumerate() {
            let is_chosen = then == self.exception.then;
            let words = exceptions::action(&Exception { then, ..self.exception.clone() });
            let words = if matches!(then, Then::Bar(_)) { format!("use its own {words}") } else { words };
            let (mark, style) = if is_chosen { ("(•)", theme.accent().bold()) } else { ("( )", theme.text()) };
            let mut pen = screen.pen(inner, index + 1);
            pen.row_button(Action::Click(index));
            pen.at(2).put(mark, style).skip(1).put(&words, style);
            if is_chosen && let Then::Bar(own) = then {
                let track = Rect::new(inner.x + 30, inner.y + index as u16 + 1, inner.width.saturating_sub(30), 1);
                own_bar::draw(screen, cx, track.intersection(inner), own);
            }
        }
    }

    /// Draws each cell's count as it is and with the exception, from line `top` on.
    fn draw_counts(&self, screen: &mut Screen, cx: &DrawContext, inner: Rect, top: usize, cells: &[Outcome]) {
        let theme = cx.theme;
        let now = cx.evaluation.index.counts(cx.setting());
        screen.pen(inner, top).at(24).right("now", 11, theme.quiet()).right("with it", 11, theme.quiet());
        for (line, &cell) in (top + 1..).zip(cells) {
            let before = now.of(cell);
            let mut pen = screen.pen(inner, line);
            pen.at(2).left(&outcome_name(cx.evaluation, cell), 22, theme.outcome(cell));
            pen.right(&count(before), 11, theme.text());
            let Some(preview) = self.preview.latest() else { continue };
            let after = preview.counts.of(cell);
            pen.right(&count(after), 11, theme.strong());
            if after != before {
                let sign = if after > before { '+' } else { '−' };
                pen.right(&format!("{sign}{}", count(after.abs_diff(before))), 11, theme.outcome(cell));
            }
        }
    }
}

impl Dialog for NewException {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        match key.code {
            KeyCode::Left => Some(Action::Bar(Way::Down)),
            KeyCode::Right => Some(Action::Bar(Way::Up)),
            _ => None,
        }
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        let evaluation = cx.state.evaluation();
        let then = self.exception.then;
        let choices = self.choices(evaluation);
        self.exception.then = match (action, then) {
            (Action::Back | Action::Quit, _) => return Flow::Close,
            (Action::AddException, _) => {
                (self.edit)(self.exception.when.text(), cx);
                return Flow::Close;
            }
            (Action::Open, _) => {
                cx.run(Command::ChangeExceptions(ExceptionChange::Add(vec![self.exception.clone()])));
                let list = cx.key(Action::Show(Panel::Exceptions));
                let save = cx.key(Action::SavePolicy);
                cx.tell(&format!("Added. {list} lists the exceptions, and {save} saves them with the policy."));
                return Flow::Close;
            }
            (Action::Move(Motion::Line(steps)), _) => {
                if steps > 0 { Way::Up } else { Way::Down }.cycle(&choices, &then).unwrap_or(then)
            }
            (Action::Click(index), _) => choices.get(index).copied().unwrap_or(then),
            (_, Then::Bar(own)) => Then::Bar(own_bar::moved(action, own, evaluation).unwrap_or(own)),
            _ => then,
        };
        Flow::Stay
    }

    fn refresh(&mut self, cx: &mut Context) -> Flow {
        let state = cx.state;
        let exception = &self.exception;
        cx.derive(&mut self.preview, Topic::Setting, exception.then, || {
            let evaluation = state.evaluation().clone();
            let list = state.exceptions().clone();
            let exception = exception.clone();
            move || preview(evaluation, &list, exception)
        });
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let theme = cx.theme;
        let now = cx.evaluation.index.counts(cx.setting());
        let cells = &cells_in_use(&now, [Outcome::Caught, Outcome::Missed, Outcome::Noise, Outcome::Cleared]);
        let choices = self.choices(cx.evaluation);
        let text_width = WIDTH.min(over.width.into()) - 4;
        let mut opening =
            labelled(Span::styled("When", theme.quiet()), 5, self.exception.when.text(), text_width, theme.strong());
        opening.truncate(3);
        opening.extend(wrapped(&self.evidence, text_width, theme.text()).into_iter().take(4));
        let whole = screen.dialog(over, WIDTH, opening.len() + choices.len() + cells.len() + 11, "New exception", "");
        screen.lines(whole, &opening);
        // What follows is laid out from the last line of the opening.
        let inner = Rect { y: whole.y + opening.len() as u16 - 1, ..whole }.intersection(whole);
        self.draw_choices(screen, cx, inner, &choices);
        let top = choices.len() + 2;
        self.draw_counts(screen, cx, inner, top, cells);

        let Some(Preview { gate, effect, .. }) = self.preview.latest() else { return };
        let (mark, style) =
            if gate.certificate.is_certified() { ("✓", theme.good()) } else { ("✗", theme.caution()) };
        let verdict = dashboard::with_new_exception(cx.evaluation, &gate.certificate);
        let width = inner.width.into();
        let mut lines = wrapped(&format!("This exception: {effect}."), width, theme.text());
        lines.extend(wrapped(&format!("{mark} {verdict}"), width, style));
        let below = inner.y + (top + cells.len() + 2) as u16;
        screen.lines(Rect { y: below, ..inner }.intersection(inner), &lines);

        let mut pen = screen.pen(inner, usize::from(inner.height).saturating_sub(1));
        pen.button(" enter add ", theme.accent().reversed(), Action::Open).skip(2);
        pen.button(" esc cancel ", theme.text().reversed(), Action::Back);
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = vec![footer::upright("choose")];
        if matches!(self.exception.then, Then::Bar(_)) {
            hints.push(footer::sideways("its bar"));
        }
        hints.push(hint(Action::AddException, "edit the condition"));
        hints.push(hint(Action::Open, "add"));
        hints.push(hint(Action::Back, "cancel"));
        hints
    }
}

/// Counts a copy of the evaluation with the exception added. This is a pass over the queue, so it runs in a job.
fn preview(mut evaluation: Evaluation, list: &[Exception], exception: Exception) -> Result<Preview> {
    let with = ExceptionChange::Add(vec![exception]).applied_to(list, &evaluation)?;
    let is_new = with.len() > list.len();
    evaluation.analysis.reindex(with, evaluation.setting.bar)?;
    let effect = exceptions::rows(&evaluation)
        .pop()
        .filter(|_| is_new)
        .map_or("the policy has it already".to_owned(), |row| row.effect);
    Ok(Preview { counts: evaluation.index.counts(evaluation.setting), gate: evaluation.gate(), effect })
}
