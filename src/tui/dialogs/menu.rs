//! Several pickers under one row of tabs, such as the menu for columns: sort by, show or hide, fold by.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::picker::Picker;
use crate::action::Action;
use crate::component::{Context, Dialog, DrawContext, Flow, Hint};
use crate::cursor::Way;
use crate::screen::{Screen, TabLabel};
use crate::widgets::footer::hint;

/// Shows one of its pickers at a time. Tab goes to the next.
pub(crate) struct Menu {
    pickers: Vec<Picker>,
    shown: usize,
}

impl Menu {
    /// `shown` is the place of the picker to open with.
    pub(crate) fn new(pickers: Vec<Picker>, shown: usize) -> Menu {
        Menu { pickers, shown }
    }
}

impl Dialog for Menu {
    fn key(&mut self, key: KeyEvent) -> Option<Action> {
        match key.code {
            KeyCode::Tab => Some(Action::NextTab(Way::Up)),
            KeyCode::BackTab => Some(Action::NextTab(Way::Down)),
            _ => self.pickers[self.shown].key(key),
        }
    }

    fn paste(&mut self, text: &str) {
        self.pickers[self.shown].paste(text);
    }

    fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::NextTab(way) => self.shown = way.step(self.shown, self.pickers.len()),
            Action::Heading(place) if place < self.pickers.len() => self.shown = place,
            _ => return self.pickers[self.shown].update(action, cx),
        }
        Flow::Stay
    }

    fn draw(&self, screen: &mut Screen, _: &DrawContext, over: Rect) {
        for (place, picker) in self.pickers.iter().enumerate() {
            let action = Action::Heading(place);
            screen.tabs.push(TabLabel { name: picker.title(), action, is_shown: place == self.shown });
        }
        let width = self.pickers.iter().map(Picker::width).max().unwrap_or(0);
        let height = self.pickers.iter().map(Picker::height).max().unwrap_or(0);
        let inner = screen.dialog(over, width, height, "", "");
        self.pickers[self.shown].draw_inside(screen, inner);
    }

    fn hints(&self) -> Vec<Hint> {
        let next = self.pickers[Way::Up.step(self.shown, self.pickers.len())].title();
        [self.pickers[self.shown].hints(), vec![hint(Action::NextTab(Way::Up), next)]].concat()
    }
}
