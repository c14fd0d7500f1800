//! A place in a list that scrolls.

use super::action::Motion;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub at: usize,
    pub top: usize,
}

impl Cursor {
    pub fn go(&mut self, motion: Motion, len: usize, page: usize) {
        let (last, page) = (len.saturating_sub(1), page.max(1));
        let shift = match motion {
            Motion::Page(pages) => pages * page as isize,
            Motion::Wheel(lines) => lines,
            _ => 0,
        };
        self.top = self.top.saturating_add_signed(shift).min(len.saturating_sub(page));
        self.at = match motion {
            Motion::Line(lines) => self.at.saturating_add_signed(lines),
            Motion::Page(_) | Motion::Wheel(_) => self.at.saturating_add_signed(shift),
            Motion::First => 0,
            Motion::Last => last,
            Motion::To(index) => index,
        }
        .min(last);
    }

    /// The entries to show on `page` lines, so that the cursor is among them.
    pub fn window(&self, len: usize, page: usize) -> std::ops::Range<usize> {
        let top = self.top.max((self.at + 1).saturating_sub(page)).min(self.at).min(len.saturating_sub(page));
        top..(top + page).min(len)
    }
}
