//! A place in a list that scrolls, and the ways to move.

/// Left or right along a slider, or back and on through a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Way {
    Down,
    Up,
}

impl Way {
    pub(crate) fn sign(self) -> isize {
        if self == Way::Up { 1 } else { -1 }
    }

    /// The place beside `place` in a ring of `len` places.
    pub(crate) fn step(self, place: usize, len: usize) -> usize {
        (place as isize + self.sign()).rem_euclid(len as isize) as usize
    }

    /// The neighbour of `current` in a ring. A value that is not in the ring leads to the ring's first or last entry.
    pub(crate) fn cycle<T: Clone + PartialEq>(self, ring: &[T], current: &T) -> Option<T> {
        let next = match ring.iter().position(|other| other == current) {
            Some(index) => self.step(index, ring.len()),
            None if self == Way::Up => 0,
            None => ring.len().checked_sub(1)?,
        };
        ring.get(next).cloned()
    }
}

/// A move of the cursor. Negative steps go up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motion {
    Line(isize),
    Page(isize),
    /// Moves the window and the cursor together.
    Wheel(isize),
    First,
    Last,
    To(usize),
}

/// The chosen entry of a list, and the first entry on screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cursor {
    pub at: usize,
    pub(crate) top: usize,
}

impl Cursor {
    /// Moves within a list of `len` entries, of which `page` fit on screen.
    pub(crate) fn go(&mut self, motion: Motion, len: usize, page: usize) {
        let last = len.saturating_sub(1);
        let page = page.max(1);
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
        // A margin of two lines lets someone who steps through the list see what comes next.
        if let Motion::Line(_) = motion {
            let margin = ((page - 1) / 2).min(2);
            self.top = self.top.max((self.at + margin + 1).saturating_sub(page)).min(self.at.saturating_sub(margin));
        }
    }

    /// The entries to show on `page` lines. The window moves as little as it can to hold the cursor.
    pub(crate) fn window(&self, len: usize, page: usize) -> std::ops::Range<usize> {
        let top = self.top.max((self.at + 1).saturating_sub(page)).min(self.at).min(len.saturating_sub(page));
        top..(top + page).min(len)
    }
}
