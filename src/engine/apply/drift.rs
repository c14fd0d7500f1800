//! Watches a run for shares that have moved far from those that its policy was chosen on.

use cutline_core::policy::{Shares, has_moved};
use cutline_core::queue::{Warning, WarningKind};

use crate::explain::format::{counted, percent};

/// A stream is judged this many items at a time, so that months of agreement cannot hide a change.
const WINDOW: u64 = 1000;

#[derive(Default)]
pub struct DriftWatch {
    expected: Option<Shares>,
    items: u64,
    /// The closed, then the unscored.
    counts: [u64; 2],
    /// Each is reported when it starts, and again only after it has ended.
    has_moved: [bool; 2],
}

impl DriftWatch {
    pub fn new(expected: Option<Shares>) -> DriftWatch {
        DriftWatch { expected, ..DriftWatch::default() }
    }

    pub fn count(&mut self, closed: bool, unscored: bool, weight: u64) {
        self.items += weight;
        self.counts = [self.counts[0] + u64::from(closed) * weight, self.counts[1] + u64::from(unscored) * weight];
    }

    /// What is new since the last call. Until the run `has_ended`, it waits for enough items.
    pub fn warnings(&mut self, has_ended: bool) -> Vec<Warning> {
        let Some(expected) = self.expected.filter(|_| self.items >= if has_ended { 1 } else { WINDOW }) else {
            return Vec::new();
        };
        let items = std::mem::take(&mut self.items);
        let counts = std::mem::take(&mut self.counts);
        let shares = [
            (expected.closed, "closed"),
            (expected.unscored, "left unscored, for values that are missing or never seen,"),
        ];
        let mut warnings = Vec::new();
        for (((before, what), count), had_moved) in shares.into_iter().zip(counts).zip(&mut self.has_moved) {
            let now = count as f64 / items as f64;
            let moved = has_moved(before, now, items);
            if !std::mem::replace(had_moved, moved) && moved {
                warnings.push(WarningKind::Drift.says(format!(
                    "Drift: the policy {what} {} of {}, and {} where it was chosen. Check it on these items with `cutline eval --check`.",
                    percent(now),
                    counted(items, "item"),
                    percent(before)
                )));
            }
        }
        warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_is_warned_once_when_it_moves_and_not_for_chance() {
        let mut watch = DriftWatch::new(Some(Shares { closed: 0.23, unscored: 0.0 }));
        let mut warned = |closed: u64, items: u64, has_ended| {
            (0..items).for_each(|item| watch.count(item < closed, false, 1));
            watch.warnings(has_ended).len()
        };
        let windows = [(250, 1000), (590, 1000), (600, 1000), (220, 1000), (50, 1000)];
        assert_eq!(windows.map(|(closed, items)| warned(closed, items, false)), [0, 1, 0, 0, 1]);
        assert_eq!([warned(230, 1000, false), warned(3, 5, true)], [0, 0]);
    }
}
