//! Whether a live policy still does what it did on the export that it was chosen on.
//!
//! New items are gathered in a window, across runs. A share that moves is told once, and again only after it has come back.

use std::cmp::Ordering;

use super::Counts;
use crate::queue::{Marks, Queue};

/// A window ends at this many items, so that months of agreement cannot hide a change.
const FULL_WINDOW: u64 = 1000;
/// Fewer items than this may well be one burst.
const LEAST_ITEMS: u64 = 50;
/// A share has moved when it is this far from where it was, and has come back within half of that.
const FAR: f64 = 0.1;

/// What a policy does to a queue, as shares of all items.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shares {
    pub closed: f64,
    /// The items that the model could not score, as for a value that it has never seen.
    pub unscored: f64,
}

impl Shares {
    /// `None` for an empty queue.
    pub fn of(queue: &Queue, counts: &Counts) -> Option<Shares> {
        let unscored = (0..queue.len()).filter(|&row| queue.marks[row].has(Marks::UNSCORED));
        let unscored = unscored.map(|row| queue.weight_of(row)).sum::<u64>() as f64;
        let all = counts.total() as f64;
        (all > 0.0).then(|| Shares { closed: counts.closed() as f64 / all, unscored: unscored / all })
    }
}

/// Which of a policy's [`Shares`] is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShareKind {
    Closed,
    Unscored,
}

/// A share that is far from what the policy was chosen on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drift {
    pub kind: ShareKind,
    pub expected: f64,
    pub share: f64,
    /// The items that `share` is of.
    pub items: u64,
}

/// One share in the current window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriftWindow {
    pub items: u64,
    /// The items of the kind that is watched.
    pub count: u64,
    /// The share and the items of the latest window, while the share is away from where it was.
    pub moved: Option<(f64, u64)>,
}

impl DriftWindow {
    pub fn is_full(&self) -> bool {
        self.items >= FULL_WINDOW
    }

    /// Looks at the items so far, and returns whether the share has newly moved.
    pub fn judge(&mut self, expected: f64) -> bool {
        let share = self.count as f64 / self.items.max(1) as f64;
        let side = self.moved.map_or(Ordering::Equal, |(moved, _)| moved.total_cmp(&expected));
        let is_news =
            self.items >= LEAST_ITEMS && has_moved(expected, share, self.items) && share.total_cmp(&expected) != side;
        if is_news || self.is_full() {
            let is_away = is_news || self.moved.is_some() && (share - expected).abs() >= FAR / 2.0;
            *self = DriftWindow { items: 0, count: 0, moved: is_away.then_some((share, self.items)) };
        }
        is_news
    }

    /// The drift that has been told, and has not ended.
    pub fn drift(&self, kind: ShareKind, expected: f64) -> Option<Drift> {
        self.moved.map(|(share, items)| Drift { kind, expected, share, items })
    }
}

/// Whether a share has moved by ten points or more, and by more than three standard errors of a share of `items`.
fn has_moved(from: f64, to: f64, items: u64) -> bool {
    let middle = from.midpoint(to);
    (to - from).abs() >= FAR.max(3.0 * (middle * (1.0 - middle) / items as f64).sqrt())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_told(window: &mut DriftWindow, closed: u64, items: u64) -> bool {
        window.items += items;
        window.count += closed;
        window.judge(0.23)
    }

    #[test]
    fn a_share_is_told_once_when_it_moves_and_not_for_chance() {
        let mut window = DriftWindow::default();
        let runs = [(250, 1000), (590, 1000), (600, 1000), (220, 1000), (50, 1000), (230, 1000), (5, 5)];
        let told = runs.map(|(closed, items)| is_told(&mut window, closed, items));
        assert_eq!(told, [false, true, false, false, true, false, false]);
    }

    #[test]
    fn small_runs_add_up() {
        let mut window = DriftWindow::default();
        assert_eq!((0..300).filter(|_| is_told(&mut window, 3, 5)).count(), 1);
    }
}
