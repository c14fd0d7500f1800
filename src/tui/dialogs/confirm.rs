//! A question that must be answered yes before something is written. Enter is not a yes.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::screen::Screen;
use crate::text::wrapped;
use crate::widgets::footer::hint;

type OnYes = dyn FnOnce(&mut Context);

/// Asks a question, and calls `on_yes` if the user presses y.
pub(crate) struct Confirm {
    title: &'static str,
    text: String,
    on_yes: Option<Box<OnYes>>,
}

impl Confirm {
    pub(crate) fn new(title: &'static str, text: String, on_yes: impl FnOnce(&mut Context) + 'static) -> Confirm {
        Confirm { title, text, on_yes: Some(Box::new(on_yes)) }
    }
}

impl Dialog for Confirm {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        Some(match key.code {
            KeyCode::Char('y' | 'Y') => Action::Confirm,
            KeyCode::Char('n' | 'N' | 'q') => Action::Back,
            _ => Action::Nothing,
        })
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back => {}
            Action::Confirm => {
                if let Some(on_yes) = self.on_yes.take() {
                    on_yes(cx);
                }
            }
            _ => return Flow::Stay,
        }
        Flow::Close
    }

    fn draw(&self, screen: &mut Screen, _: &DrawContext, over: Rect) {
        draw(screen, self, over);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![hint(Action::Confirm, "yes"), hint(Action::Back, "no")]
    }

    fn is_about_rows(&self) -> bool {
        true
    }
}

fn draw(screen: &mut Screen, confirm: &Confirm, over: Rect) {
    let theme = screen.theme;
    let width = usize::from(over.width).min(72);
    let lines = wrapped(&confirm.text, width - 4, theme.text());
    let inner = screen.dialog(over, width, lines.len() + 4, confirm.title, "");
    screen.lines(inner, &lines);
    let mut pen = screen.pen(inner, usize::from(inner.height).saturating_sub(1));
    pen.button(" y yes ", theme.accent().reversed(), Action::Confirm).skip(2);
    pen.button(" esc no ", theme.text().reversed(), Action::Back);
}
