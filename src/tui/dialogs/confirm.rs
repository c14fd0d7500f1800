//! A question that must be answered yes before something is written. Enter is not a yes.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::screen::Screen;
use crate::text::{as_key, wrapped};
use crate::widgets::footer::hint;

type OnAnswer = dyn FnOnce(&mut Context);

/// Asks a question, and calls `on_yes` if the user presses y.
pub(crate) struct Confirm {
    title: &'static str,
    text: String,
    on_yes: Option<Box<OnAnswer>>,
    /// Without this, a no only closes the dialog.
    on_no: Option<Box<OnAnswer>>,
    /// A third way out: an action on its own key, and a word for it.
    instead: Option<(Action, &'static str)>,
}

impl Confirm {
    pub(crate) fn new(title: &'static str, text: String, on_yes: impl FnOnce(&mut Context) + 'static) -> Confirm {
        Confirm { title, text, on_yes: Some(Box::new(on_yes)), on_no: None, instead: None }
    }

    /// Makes no an answer too. Esc then leaves the question open.
    pub(crate) fn on_no(self, on_no: impl FnOnce(&mut Context) + 'static) -> Confirm {
        Confirm { on_no: Some(Box::new(on_no)), ..self }
    }

    /// Lets the key of `action` close the question and do that instead.
    pub(crate) fn or_instead(self, action: Action, word: &'static str) -> Confirm {
        Confirm { instead: Some((action, word)), ..self }
    }
}

impl Dialog for Confirm {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        match key.code {
            KeyCode::Char('y' | 'Y') => Some(Action::Confirm),
            KeyCode::Char('n' | 'N') => Some(Action::Answer(false)),
            KeyCode::Char('q') => Some(Action::Back),
            _ if self.instead.is_some() => None,
            _ => Some(Action::Nothing),
        }
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back => {}
            Action::Confirm => {
                if let Some(on_yes) = self.on_yes.take() {
                    on_yes(cx);
                }
            }
            Action::Answer(false) => {
                if let Some(on_no) = self.on_no.take() {
                    on_no(cx);
                }
            }
            _ if self.instead.is_some_and(|(instead, _)| instead == action) => cx.send(action),
            _ => return Flow::Stay,
        }
        Flow::Close
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect) {
        let theme = screen.theme;
        let width = usize::from(over.width).min(72);
        let lines = wrapped(&self.text, width - 4, theme.text());
        let inner = screen.dialog(over, width, lines.len() + 4, self.title, "");
        screen.lines(inner, &lines);
        let mut pen = screen.pen(inner, usize::from(inner.height).saturating_sub(1));
        pen.button(&format!("{} yes", as_key("y")), theme.text(), Action::Confirm).skip(3);
        if let Some((action, word)) = self.instead {
            pen.button(&format!("{} {word}", cx.key(action)), theme.text(), action).skip(3);
        }
        pen.button(&format!("{} no", as_key("n")), theme.text(), Action::Answer(false));
    }

    fn hints(&self) -> Vec<Hint> {
        vec![hint(Action::Confirm, "yes"), hint(Action::Back, "cancel")]
    }

    fn is_about_rows(&self) -> bool {
        true
    }
}
