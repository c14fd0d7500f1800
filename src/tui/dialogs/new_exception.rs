//! A new exception, with its effect on the matrix shown before it is accepted.

use crossterm::event::{KeyCode, KeyEvent};
use cutline_app::state::{Command, Derived, ExceptionChange, Lane, Topic};
use cutline_core::policy::{Counts, Exception, Gate, Obstacle, Outcome, Then};
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::count;
use cutline_engine::explain::{exceptions, verdict};
use eyre::Result;
use ratatui::layout::Rect;

use crate::action::{Action, Tab};
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Motion, Way};
use crate::screen::Screen;
use crate::text::wrapped;
use crate::widgets::footer::{self, hint};
use crate::widgets::own_bar;
use crate::words::outcome_name;

const WIDTH: usize = 76;

pub(crate) struct NewException {
    exception: Exception,
    /// Opens its condition for typing.
    edit: fn(&str, &mut Context),
    preview: Derived<Then, Preview>,
}

struct Preview {
    counts: Counts,
    gate: Gate,
    effect: String,
}

impl NewException {
    pub(crate) fn new(exception: Exception, edit: fn(&str, &mut Context)) -> NewException {
        NewException { exception, edit, preview: Derived::new("preview", Lane::Newest) }
    }

    fn choices(&self, evaluation: &Evaluation) -> Vec<Then> {
        let own = if let Then::Bar(own) = self.exception.then { own } else { evaluation.setting.bar };
        [Then::Escalate, Then::Close].into_iter().chain(evaluation.cut.has_number().then_some(Then::Bar(own))).collect()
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
                let keys = [Action::Show(Tab::Exceptions), Action::SavePolicy].map(|action| cx.key(action));
                cx.tell(&format!(
                    "Added. {} lists the exceptions, and {} saves them with the policy.",
                    keys[0], keys[1]
                ));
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
        let cells =
            [Outcome::Caught, Outcome::Missed, Outcome::Noise, Outcome::Cleared, Outcome::Escalated, Outcome::Closed];
        let cells = &cells[if now.labelled() > 0 { 0 } else { 4 }..if now.unlabelled() > 0 { 6 } else { 4 }];
        let choices = self.choices(cx.evaluation);
        let inner = screen.dialog(over, WIDTH, choices.len() + cells.len() + 12, "New exception", "");
        screen.pen(inner, 0).put("When ", theme.quiet()).put(self.exception.when.text(), theme.strong());
        for (index, &then) in choices.iter().enumerate() {
            let is_chosen = then == self.exception.then;
            let words = exceptions::action(&Exception { then, ..self.exception.clone() });
            let words = if matches!(then, Then::Bar(_)) { format!("use its own {words}") } else { words };
            let (mark, style) = if is_chosen { ("(•)", theme.accent().bold()) } else { ("( )", theme.text()) };
            screen
                .pen(inner, index + 1)
                .row_button(Action::Click(index))
                .at(2)
                .put(mark, style)
                .skip(1)
                .put(&words, style);
            if let (Then::Bar(own), true) = (then, is_chosen) {
                let track = Rect {
                    x: inner.x + 30,
                    y: inner.y + index as u16 + 1,
                    width: inner.width.saturating_sub(30),
                    height: 1,
                };
                own_bar::draw(screen, cx, track.intersection(inner), own);
            }
        }
        let top = choices.len() + 2;
        let preview = self.preview.latest();
        screen.pen(inner, top).at(24).right("now", 11, theme.quiet()).right("with it", 11, theme.quiet());
        for (line, &cell) in (top + 1..).zip(cells) {
            let mut pen = screen.pen(inner, line);
            pen.at(2).left(&outcome_name(cx.evaluation, cell), 22, theme.outcome(cell)).right(
                &count(now.of(cell)),
                11,
                theme.text(),
            );
            let Some((before, after)) = preview.map(|preview| (now.of(cell), preview.counts.of(cell))) else {
                continue;
            };
            pen.right(&count(after), 11, theme.strong());
            if after != before {
                pen.right(
                    &format!("{}{}", if after > before { '+' } else { '−' }, count(after.abs_diff(before))),
                    11,
                    theme.outcome(cell),
                );
            }
        }
        let below = inner.y + (top + cells.len() + 2) as u16;
        let Some(Preview { gate, effect, .. }) = preview else { return };
        let (mark, style) =
            if gate.certificate.is_certified() { ("✓", theme.good()) } else { ("✗", theme.caution()) };
        let verdict = match gate.certificate.obstacle() {
            Some(Obstacle::Voided) => {
                "Unproven: it was made with these labels in view, so only a later export can certify it.".to_owned()
            }
            _ => format!("Then: {}.", verdict::short(cx.evaluation, &gate.certificate)),
        };
        let width = inner.width.into();
        let lines = [
            wrapped(&format!("This exception: {effect}."), width, theme.text()),
            wrapped(&format!("{mark} {verdict}"), width, style),
        ]
        .concat();
        screen.lines(Rect { y: below, ..inner }.intersection(inner), &lines);
        screen
            .pen(inner, usize::from(inner.height).saturating_sub(1))
            .button(" enter add ", theme.accent().reversed(), Action::Open)
            .skip(2)
            .button(" esc cancel ", theme.text().reversed(), Action::Back);
    }

    fn hints(&self) -> Vec<Hint> {
        let bar = matches!(self.exception.then, Then::Bar(_)).then(|| footer::sideways("its bar"));
        let others =
            [hint(Action::AddException, "edit the condition"), hint(Action::Open, "add"), hint(Action::Back, "cancel")];
        [footer::upright("choose")].into_iter().chain(bar).chain(others).collect()
    }
}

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
