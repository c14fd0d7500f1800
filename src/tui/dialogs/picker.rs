//! Choosing one of a list of names. Typing narrows the choices.

use crossterm::event::{Event, KeyCode, KeyEvent};
use cutline_core::queue::shown_name;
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

/// A line of a picker.
#[derive(Default)]
pub(crate) struct Choice {
    pub name: String,
    /// A quieter remark that stands beside the name.
    pub aside: String,
    /// Typed in full, this puts the choice first.
    pub short_name: String,
    /// Further words that find the choice, and are not shown.
    pub synonyms: String,
}

/// Offers a list of choices, and calls `on_choice` with the choice that the user accepts.
pub(crate) struct Picker {
    title: &'static str,
    choices: Vec<Choice>,
    input: Input,
    cursor: Cursor,
    on_choice: Option<Box<OnChoice>>,
    is_about_rows: bool,
}

impl Picker {
    /// A picker of fields. `on_choice` gets the chosen name.
    pub(crate) fn new(
        title: &'static str,
        choices: Vec<String>,
        on_choice: impl FnOnce(String, &mut Context) + 'static,
    ) -> Picker {
        let plain = choices.iter().map(|choice| (shown_name(choice), String::new())).collect();
        Picker::with_asides(title, plain, move |index, cx| on_choice(choices[index].clone(), cx))
    }

    /// A picker of names, each with a remark. `on_choice` gets the choice's place in `choices`.
    pub(crate) fn with_asides(
        title: &'static str,
        choices: Vec<(String, String)>,
        on_choice: impl FnOnce(usize, &mut Context) + 'static,
    ) -> Picker {
        let choices = choices.into_iter().map(|(name, aside)| Choice { name, aside, ..Choice::default() });
        Picker::of_choices(title, choices.collect(), on_choice)
    }

    /// `on_choice` gets the choice's place in `choices`.
    pub(crate) fn of_choices(
        title: &'static str,
        choices: Vec<Choice>,
        on_choice: impl FnOnce(usize, &mut Context) + 'static,
    ) -> Picker {
        Picker {
            title,
            choices,
            input: Input::default(),
            cursor: Cursor::default(),
            on_choice: Some(Box::new(on_choice)),
            is_about_rows: false,
        }
    }

    /// Says that `on_choice` holds row numbers.
    pub(crate) fn about_rows(self) -> Picker {
        Picker { is_about_rows: true, ..self }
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
        for (index, choice) in self.choices.iter().enumerate() {
            let name = choice.name.trim_start_matches(['✓', ' ']).to_lowercase();
            let all = format!("{name} {} {}", choice.aside.to_lowercase(), choice.synonyms);
            if typed.split_whitespace().all(|word| all.contains(word)) {
                let is_exact = name == typed || choice.short_name == typed && !typed.is_empty();
                let is_opening = name.starts_with(&typed) || choice.short_name.starts_with(&typed);
                // False sorts first.
                ranked.push((!is_exact, !is_opening, !name.contains(&typed), index));
            }
        }
        ranked.sort_unstable();
        ranked.into_iter().map(|(.., index)| index).collect()
    }

    pub(super) fn title(&self) -> &'static str {
        self.title
    }

    fn names_width(&self) -> usize {
        self.choices.iter().map(|choice| choice.name.width()).max().unwrap_or(0) + 2
    }

    fn asides_width(&self) -> usize {
        self.choices.iter().map(|choice| choice.aside.width()).max().unwrap_or(0).min(32)
    }

    /// The size that the picker wants, with its border.
    pub(super) fn width(&self) -> usize {
        (self.names_width() + self.asides_width() + 6).clamp(56, 120)
    }

    pub(super) fn height(&self) -> usize {
        self.choices.len().clamp(1, PAGE) + 3
    }

    /// Draws the typed line and the choices that it leaves.
    pub(super) fn draw_inside(&self, screen: &mut Screen, inner: Rect) {
        let theme = screen.theme;
        let choices = self.narrowed();
        line::draw(screen, &self.input, inner, theme.text());
        if self.input.value().is_empty() {
            screen.pen(inner, 0).at(2).put("type to narrow", theme.border());
        }
        let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
        let room = usize::from(body.width).saturating_sub(2);
        let name_width = self.names_width().min(room.saturating_sub(self.asides_width().min(room / 4)));
        let window = self.cursor.window(choices.len(), body.height.into());
        for (line, index) in window.clone().enumerate() {
            let choice = &self.choices[choices[index]];
            let mut pen = screen.pen(body, line);
            pen.row_button(Action::Click(index)).at(2).left(&choice.name, name_width, theme.text());
            pen.put(&choice.aside, theme.quiet());
            if index == self.cursor.at {
                screen.highlight(body, line);
            }
        }
        if choices.is_empty() {
            screen.message(body, "Nothing has that in its name.");
        }
        screen.scrollbar(body, window.start, body.height.into(), choices.len());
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
        let inner = screen.dialog(over, self.width(), self.height(), self.title, "");
        self.draw_inside(screen, inner);
    }

    fn is_about_rows(&self) -> bool {
        self.is_about_rows
    }

    fn hints(&self) -> Vec<Hint> {
        vec![footer::upright("choose"), hint(Action::Open, "accept"), hint(Action::Back, "cancel")]
    }
}
