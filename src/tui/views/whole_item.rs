//! The item under the cursor with the whole screen to itself. Any panel that lists items can open it.

use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::{Context, DrawContext, Hint};
use crate::cursor::Motion;
use crate::screen::Screen;
use crate::widgets::footer::{self, hint, hints};
use crate::widgets::pane::{Additions, ReadingPane};

/// Whether the item is open, and how far it is scrolled.
#[derive(Default)]
pub(crate) struct WholeItem {
    pane: ReadingPane,
    pub(crate) is_open: bool,
}

impl WholeItem {
    /// While the item is open, up and down move through its text, and left and right to its neighbours. Returns false
    /// for an action that is left to the panel.
    pub(crate) fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        if !self.is_open {
            return false;
        }
        let page = cx.drawn.pane_page as isize;
        match action {
            Action::Back | Action::Open | Action::Detail | Action::Quit => self.is_open = false,
            Action::Bar(way) => cx.list.go(Motion::Line(way.sign())),
            Action::ScrollText(steps) => self.pane.scroll(steps * (page / 2).max(1), cx),
            Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) => self.pane.scroll(lines, cx),
            Action::Move(Motion::Page(pages)) => self.pane.scroll(pages * page, cx),
            Action::Move(Motion::Last) => self.pane.scroll(isize::MAX, cx),
            Action::Move(_) => self.pane.scroll(isize::MIN, cx),
            // These actions work in every view, but their result would be hidden behind the item.
            Action::Go(_) | Action::Show(_) | Action::TuneOrWork | Action::OpenCell(_) | Action::NextCell(_) => {
                self.is_open = false;
                return false;
            }
            _ => return false,
        }
        true
    }

    pub(crate) fn refresh(&mut self, cx: &mut Context) {
        self.is_open &= cx.list.current().is_some();
        if self.is_open {
            self.pane.refresh(cx);
        }
    }

    pub(crate) fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        // The list still fetches the items around the open item.
        let window = cx.list.cursor().window(cx.list.listing().rows.len(), cx.list.page());
        screen.drawn.list_window = Some((window.start, cx.list.page()));
        screen.tabs.clear();
        self.pane.draw(screen, cx, area, true, Additions::default());
    }

    pub(crate) fn hints(cx: &DrawContext) -> Vec<Hint> {
        let mut all = vec![hint(Action::Back, "back"), footer::sideways("item")];
        all.extend(footer::reviewing(cx));
        all.push(hint(Action::Note, "note"));
        all.push(footer::upright("scroll"));
        all.extend(hints(&[(Action::Tag, "tag"), (Action::OpenLink, "link"), (Action::CopyId, "copy")]));
        all
    }
}
