//! Choosing one of a list of names. Typing narrows the choices.

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Rect;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;
use unicode_width::UnicodeWidthStr;

use super::line;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::{Cursor, Motion};
use crate::screen::Screen;
use crate::widgets::footer::{self, hint};

/// The most choices that show at once.
const PAGE: usize = 12;

type OnChoice = dyn FnOnce(usize, &mut Context);

/// Offers a list of choices, and calls `on_choice` with the choice that the user accepts.
pub(crate) struct Picker {
    title: &'static str,
    /// Each choice's name, with a quieter remark to stand beside it.
    choices: Vec<(String, String)>,
    input: Input,
    cursor: Cursor,
    on_choice: Option<Box<OnChoice>>,
}

impl Picker {
    /// A picker of plain names. `on_choice` gets the chosen name.
    pub(crate) fn new(
        title: &'static str,
        choices: Vec<String>,
        on_choice: impl FnOnce(String, &mut Context) + 'static,
    ) -> Picker {
        let plain = choices.iter().map(|choice| (choice.clone(), String::new())).collect();
        Picker::with_asides(title, plain, move |index, cx| on_choice(choices[index].clone(), cx))
    }

    /// `on_choice` gets the choice's place in `choices`.
    pub(crate) fn with_asides(
        title: &'static str,
        choices: Vec<(String, String)>,
        on_choice: impl FnOnce(usize, &mut Context) + 'static,
    ) -> Picker {
        Picker {
            title,
            choices,
            input: Input::default(),
            cursor: Cursor::default(),
            on_choice: Some(Box::new(on_choice)),
        }
    }

    /// Accepts the choice on a line of the narrowed list. The picker stays open when that list is empty.
    fn choose(&mut self, line: usize, cx: &mut Context) -> Flow {
        let Some(&index) = self.narrowed().get(line) else { return Flow::Stay };
        if let Some(on_choice) = self.on_choice.take() {
            on_choice(index, cx);
        }
        Flow::Close
    }

    /// The choices that hold every typed word, the closest first.
    fn narrowed(&self) -> Vec<usize> {
        let typed = self.input.value().trim().to_lowercase();
        let mut ranked = Vec::new();
        for (index, (name, aside)) in self.choices.iter().enumerate() {
            let name = name.trim_start_matches(['✓', ' ']).to_lowercase();
            let aside = aside.to_lowercase();
            if typed.split_whitespace().all(|word| name.contains(word) || aside.contains(word)) {
                // False sorts first.
                ranked.push((name != typed, !name.starts_with(&typed), !name.contains(&typed), index));
            }
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., index)| index).collect()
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
    let theme = screen.theme;
    let choices = picker.narrowed();
    let names = picker.choices.iter().map(|(name, _)| name.width()).max().unwrap_or(0) + 2;
    let asides = picker.choices.iter().map(|(_, aside)| aside.width()).max().unwrap_or(0).min(32);
    let width = (names + asides + 6).clamp(56, 120);
    let height = picker.choices.len().clamp(1, PAGE) + 3;
    let inner = screen.dialog(over, width, height, picker.title, "type to narrow");
    line::draw(screen, &picker.input, inner, theme.text());
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = picker.cursor.window(choices.len(), body.height.into());
    for (line, index) in window.clone().enumerate() {
        let (name, aside) = &picker.choices[choices[index]];
        let room = usize::from(body.width).saturating_sub(2);
        let name_width = names.min(room.saturating_sub(asides.min(room / 4)));
        let mut pen = screen.pen(body, line);
        pen.row_button(Action::Click(index)).at(2).left(name, name_width, theme.text());
        pen.put(aside, theme.quiet());
        if index == picker.cursor.at {
            screen.highlight(body, line);
        }
    }
    if choices.is_empty() {
        screen.message(body, "Nothing has that in its name.");
    }
    screen.scrollbar(body, window.start, body.height.into(), choices.len());
}
