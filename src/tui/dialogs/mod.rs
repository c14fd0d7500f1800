//! What opens over the dashboard. One dialog at a time, and it takes the keys.

mod confirm;
mod detail;
mod mapping;
mod pages;
mod picker;
mod prompt;
pub mod tour;

use crossterm::event::{Event, KeyCode, KeyEvent};
use ratatui::layout::Rect;
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

pub use confirm::Pending;
pub use tour::Tour;

use super::action::{Action, Motion, Way};
use super::app::App;
use super::panels::footer::{Hint, SCROLL};
use super::screen::Screen;
use crate::store::Judgement;

pub enum Dialog {
    Page(pages::Page),
    Prompt(prompt::Prompt),
    Picker(picker::Picker),
    Confirm(confirm::Confirm),
    Mapping(Box<mapping::Mapper>),
}

impl Dialog {
    /// It holds row numbers, which another reading of the queue may give to other items.
    pub fn is_about_rows(&self) -> bool {
        matches!(self, Dialog::Confirm(_) | Dialog::Page(_))
    }

    #[cfg(test)]
    pub fn asks(&self, question: super::action::Question) -> bool {
        matches!(self, Dialog::Prompt(prompt) if prompt.question == question)
    }

    fn input(&mut self) -> Option<&mut Input> {
        match self {
            Dialog::Prompt(prompt) => Some(&mut prompt.input),
            Dialog::Picker(picker) => Some(&mut picker.input),
            _ => None,
        }
    }
}

impl App {
    /// Typed text and the answer to a confirmation are not looked up in the key table.
    pub fn dialog_takes_key(&mut self, key: KeyEvent) -> bool {
        let Some(dialog) = &mut self.dialog else { return self.tour_takes_key(key) };
        let action = match (key.code, dialog) {
            (KeyCode::Esc, _) => Action::Back,
            (KeyCode::Char('y' | 'Y'), Dialog::Confirm(_)) => Action::Confirm,
            (KeyCode::Char('n' | 'N' | 'q'), Dialog::Confirm(_)) => Action::Back,
            (_, Dialog::Confirm(_)) => Action::Nothing,
            (KeyCode::Enter, Dialog::Prompt(_) | Dialog::Picker(_)) => Action::Open,
            (KeyCode::Up, Dialog::Picker(_)) => Action::Move(Motion::Line(-1)),
            (KeyCode::Down, Dialog::Picker(_)) => Action::Move(Motion::Line(1)),
            (_, Dialog::Prompt(prompt)) => {
                prompt.edit(key);
                Action::Nothing
            }
            (_, Dialog::Picker(picker)) => {
                picker.input.handle_event(&Event::Key(key));
                picker.cursor = Default::default();
                Action::Nothing
            }
            (_, Dialog::Page(_) | Dialog::Mapping(_)) => return false,
        };
        self.update(action);
        true
    }

    pub fn paste(&mut self, text: &str) {
        if let Some(input) = self.dialog.as_mut().and_then(Dialog::input) {
            let letters = text.trim().chars().map(|letter| if letter.is_control() { ' ' } else { letter });
            letters.for_each(|letter| _ = input.handle(InputRequest::InsertChar(letter)));
        }
    }

    /// False when there is no dialog, or it lets the action through to the dashboard.
    pub fn dialog_takes(&mut self, action: Action) -> bool {
        if matches!(action, Action::Suspend | Action::ToggleMouse) {
            return false;
        }
        match self.dialog.take() {
            None => return false,
            Some(Dialog::Page(page)) => return self.page_takes(page, action),
            Some(Dialog::Prompt(prompt)) => self.prompt_takes(prompt, action),
            Some(Dialog::Picker(picker)) => self.picker_takes(picker, action),
            Some(Dialog::Confirm(confirm)) => self.confirm_takes(confirm, action),
            Some(Dialog::Mapping(mapper)) => self.mapper_takes(mapper, action),
        }
        true
    }

    pub fn dialog_hints(&self) -> Option<Vec<Hint>> {
        let one = |action: Action, word| (vec![action], word);
        let sideways = |word| (vec![Action::Bar(Way::Down), Action::Bar(Way::Up)], word);
        Some(match &self.dialog {
            None => self
                .tour
                .as_ref()
                .map(|_| vec![one(Action::Open, "next"), sideways("step"), one(Action::Back, "end the tour")])?,
            Some(Dialog::Page(page)) if page.is_detail() => {
                let review = [Judgement::Real, Judgement::Benign, Judgement::Unsure]
                    .map(|judgement| one(Action::Review(judgement), judgement.name()));
                [
                    &[(SCROLL.into(), "scroll"), sideways("item")][..],
                    &review,
                    &[one(Action::Back, "close"), one(Action::CopyId, "copy id")],
                ]
                .concat()
            }
            Some(Dialog::Page(_)) => vec![(SCROLL.into(), "scroll"), one(Action::Back, "close")],
            Some(Dialog::Prompt(_)) => vec![one(Action::Open, "accept"), one(Action::Back, "cancel")],
            Some(Dialog::Picker(_)) => {
                vec![(SCROLL.into(), "choose"), one(Action::Open, "accept"), one(Action::Back, "cancel")]
            }
            Some(Dialog::Confirm(_)) => vec![one(Action::Confirm, "yes"), one(Action::Back, "no")],
            Some(Dialog::Mapping(_)) => {
                vec![
                    (SCROLL.into(), "choose"),
                    sideways("change"),
                    one(Action::Open, "next"),
                    one(Action::Back, "back"),
                    one(Action::Quit, "quit"),
                ]
            }
        })
    }
}

pub fn draw(screen: &mut Screen, app: &App, over: Rect) {
    match &app.dialog {
        None => {}
        Some(Dialog::Page(page)) => pages::draw(screen, app, page, over),
        Some(Dialog::Prompt(prompt)) => prompt::draw(screen, app, prompt, over),
        Some(Dialog::Picker(picker)) => picker::draw(screen, picker, over),
        Some(Dialog::Confirm(confirm)) => confirm::draw(screen, confirm, over),
        Some(Dialog::Mapping(mapper)) => mapping::draw(screen, mapper, over),
    }
}

/// A line being typed, scrolled to keep the cursor in view.
fn draw_input(screen: &mut Screen, input: &Input, area: Rect, style: ratatui::style::Style) {
    let (theme, room) = (screen.theme, usize::from(area.width).saturating_sub(3).max(1));
    let scroll = input.visual_scroll(room);
    let mut skipped = 0;
    let shown = input.value().chars().skip_while(|&letter| {
        skipped += unicode_width::UnicodeWidthChar::width(letter).unwrap_or(0);
        skipped <= scroll
    });
    screen.pen(area, 0).put("› ", theme.accent()).put(&shown.collect::<String>(), style);
    screen.drawn.cursor = Some((area.x + 2 + input.visual_cursor().saturating_sub(scroll) as u16, area.y).into());
}
