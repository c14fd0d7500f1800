//! Choosing one of a list of names. Typing narrows the choices.

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Rect;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::line;
use crate::tui::action::Action;
use crate::tui::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::tui::cursor::{Cursor, Motion};
use crate::tui::screen::Screen;
use crate::tui::widgets::footer::{self, hint};

const PAGE: usize = 12;

type OnChoice = dyn FnOnce(String, &mut Context);

pub struct Picker {
    title: &'static str,
    choices: Vec<String>,
    input: Input,
    cursor: Cursor,
    on_choice: Option<Box<OnChoice>>,
}

impl Picker {
    pub fn new(
        title: &'static str,
        choices: Vec<String>,
        on_choice: impl FnOnce(String, &mut Context) + 'static,
    ) -> Picker {
        Picker {
            title,
            choices,
            input: Input::default(),
            cursor: Cursor::default(),
            on_choice: Some(Box::new(on_choice)),
        }
    }

    fn choose(&mut self, index: usize, cx: &mut Context) -> Flow {
        let Some(choice) = self.narrowed().get(index).map(|choice| choice.to_string()) else { return Flow::Stay };
        if let Some(on_choice) = self.on_choice.take() {
            on_choice(choice, cx);
        }
        Flow::Close
    }

    fn narrowed(&self) -> Vec<&String> {
        let typed = self.input.value().trim().to_lowercase();
        let mut choices: Vec<&String> =
            self.choices.iter().filter(|choice| choice.to_lowercase().contains(&typed)).collect();
        choices.sort_by_key(|choice| choice.to_lowercase() != typed);
        choices
    }
}

impl Dialog for Picker {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        Some(match key.code {
            KeyCode::Enter => Action::Open,
            KeyCode::Up => Action::Move(Motion::Line(-1)),
            KeyCode::Down => Action::Move(Motion::Line(1)),
            _ => {
                self.input.handle_event(&Event::Key(key));
                self.cursor = Cursor::default();
                Action::Nothing
            }
        })
    }

    fn paste(&mut self, text: &str) {
        line::paste(&mut self.input, text);
        self.cursor = Cursor::default();
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        let len = self.narrowed().len();
        match action {
            Action::Back => return Flow::Close,
            Action::Open => return self.choose(self.cursor.at, cx),
            Action::Click(index) => return self.choose(index, cx),
            Action::Move(Motion::Wheel(lines)) => self.cursor.go(Motion::Line(lines), len, PAGE),
            Action::Move(motion) => self.cursor.go(motion, len, PAGE),
            _ => {}
        }
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, _: &DrawContext, over: Rect) {
        draw(screen, self, over);
    }

    fn hints(&self) -> Vec<Hint> {
        vec![footer::upright("choose"), hint(Action::Open, "accept"), hint(Action::Back, "cancel")]
    }
}

fn draw(screen: &mut Screen, picker: &Picker, over: Rect) {
    let (theme, choices) = (screen.theme, picker.narrowed());
    let inner = screen.dialog(over, 56, picker.choices.len().clamp(1, PAGE) + 3, picker.title, "type to narrow");
    line::draw(screen, &picker.input, inner, theme.text());
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = picker.cursor.window(choices.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        screen.pen(body, line).row_button(Action::Click(index)).at(2).put(choices[index], theme.text());
        if index == picker.cursor.at {
            screen.highlight(body, line);
        }
    }
    if choices.is_empty() {
        screen.message(body, "No field has that in its name.");
    }
    screen.scrollbar(body, window.start, body.height.into(), choices.len());
}
