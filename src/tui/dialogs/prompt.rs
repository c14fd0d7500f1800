//! A typed line: a threshold, a goal, a search, a note or a file name. A mistake keeps it open and says why.

use color_eyre::eyre::Result;
use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::widgets::{Clear, Widget};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::line;
use crate::tui::action::Action;
use crate::tui::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::tui::screen::{Screen, Target};
use crate::tui::text::wrapped;
use crate::tui::widgets::footer::hint;

type OnAnswer = dyn Fn(&str, &mut Context) -> Result<()>;

pub struct Prompt {
    title: &'static str,
    help: String,
    input: Input,
    /// The text is only an offer, and the first letter typed replaces it.
    is_offer: bool,
    error: Option<String>,
    on_answer: Box<OnAnswer>,
}

impl Prompt {
    /// The first letter typed replaces `offer`.
    pub fn new(
        title: &'static str,
        help: &str,
        offer: &str,
        on_answer: impl Fn(&str, &mut Context) -> Result<()> + 'static,
    ) -> Prompt {
        let (help, input, on_answer) = (help.to_owned(), Input::new(offer.to_owned()), Box::new(on_answer));
        Prompt { title, help, input, is_offer: true, error: None, on_answer }
    }

    /// What is typed is added to `text`.
    pub fn editing(
        title: &'static str,
        help: &str,
        text: &str,
        on_answer: impl Fn(&str, &mut Context) -> Result<()> + 'static,
    ) -> Prompt {
        Prompt { is_offer: false, ..Prompt::new(title, help, text, on_answer) }
    }
}

impl Dialog for Prompt {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        if key.code == KeyCode::Enter {
            return Some(Action::Open);
        }
        if std::mem::take(&mut self.is_offer) && matches!(key.code, KeyCode::Char(_)) {
            self.input.reset();
        }
        self.input.handle_event(&Event::Key(key));
        self.error = None;
        Some(Action::Nothing)
    }

    fn paste(&mut self, text: &str) {
        if std::mem::take(&mut self.is_offer) {
            self.input.reset();
        }
        line::paste(&mut self.input, text);
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Back => return Flow::Close,
            Action::Open => match (self.on_answer)(self.input.value().trim(), cx) {
                Ok(()) => return Flow::Close,
                Err(error) => self.error = Some(format!("{error:#}")),
            },
            _ => {}
        }
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, _: &DrawContext, over: Rect) {
        draw(screen, self, over);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![hint(Action::Open, "accept"), hint(Action::Back, "cancel")]
    }
}

/// At the bottom and undimmed, so that what it is about stays in view.
fn draw(screen: &mut Screen, prompt: &Prompt, over: Rect) {
    let theme = screen.theme;
    let width = usize::from(over.width) - 4;
    let below = prompt
        .error
        .as_ref()
        .map_or_else(|| wrapped(&prompt.help, width, theme.quiet()), |error| wrapped(error, width, theme.bad()));
    let height = (below.len() as u16).min(over.height / 2) + 3;
    let area = Rect { y: over.bottom() - height, height, ..over };
    Clear.render(area, screen.buffer);
    screen.target(over, Target::Button(Action::Back));
    screen.target(area, Target::Button(Action::Nothing));
    let inner = screen.panel(area, prompt.title, "");
    line::draw(screen, &prompt.input, inner, if prompt.is_offer { theme.selected() } else { theme.text() });
    screen.lines(Rect { y: inner.y + 1, height: inner.height - 1, ..inner }, &below);
}
