//! Watches a run for shares that have moved far from those that its policy was chosen on.

use cutline_core::policy::{Shares, has_moved};
use cutline_core::queue::{Warning, WarningKind};

use crate::explain::format::{counted, percent};

/// A stream is judged this many items at a time, so that months of agreement cannot hide a change.
const WINDOW: u64 = 1000;

/// Compares the shares of a run's items that are closed and unscored with the shares that the policy expects.
#[derive(Default)]
pub struct DriftWatch {
    /// `None` for a policy that does not record its shares.
    expected: Option<Shares>,
    /// The items in the current window.
    items: u64,
    closed: WatchedShare,
    unscored: WatchedShare,
}

#[derive(Default)]
struct WatchedShare {
    /// The items of this kind in the current window.
    count: u64,
    /// The share had moved in the last window. Drift is reported when it starts, and again only after it has ended.
    had_moved: bool,
}

impl WatchedShare {
    /// Ends a window of `items`, and warns if the share has newly moved. `what` is what the policy did to the items.
    fn end_window(&mut self, items: u64, expected: f64, what: &str) -> Option<Warning> {
        let share = std::mem::take(&mut self.count) as f64 / items as f64;
        let moved = has_moved(expected, share, items);
        let had_moved = std::mem::replace(&mut self.had_moved, moved);
        if !moved || had_moved {
            return None;
        }
        Some(WarningKind::Drift.says(format!(
            "Drift: the policy {what} {} of {}, and {} where it was chosen. Check it on these items with \
             `cutline eval --check`.",
            percent(share),
            counted(items, "item"),
            percent(expected)
        )))
    }
}

impl DriftWatch {
    pub fn new(expected: Option<Shares>) -> DriftWatch {
        DriftWatch { expected, ..DriftWatch::default() }
    }

    /// Counts a row that stands for `weight` items.
    pub fn count(&mut self, closed: bool, unscored: bool, weight: u64) {
        self.items += weight;
        self.closed.count += u64::from(closed) * weight;
        self.unscored.count += u64::from(unscored) * weight;
    }

    /// The drift that has started since the last call. Until the run `has_ended`, only a full window is judged.
    pub fn warnings(&mut self, has_ended: bool) -> Vec<Warning> {
        const UNSCORED: &str = "left unscored, for values that are missing or never seen,";
        let Some(expected) = self.expected else { return Vec::new() };
        let least_items = if has_ended { 1 } else { WINDOW };
        if self.items < least_items {
            return Vec::new();
        }
        let items = std::mem::take(&mut self.items);
        let mut warnings = Vec::new();
        warnings.extend(self.closed.end_window(items, expected.closed, "closed"));
        warnings.extend(self.unscored.end_window(items, expected.unscored, UNSCORED));
        warnings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many warnings a window brings in which `closed` of `items` are closed.
    fn warned(watch: &mut DriftWatch, closed: u64, items: u64, has_ended: bool) -> usize {
        for item in 0..items {
            watch.count(item < closed, false, 1);
        }
        watch.warnings(has_ended).len()
    }

    #[test]
    fn a_stream_is_warned_once_when_it_moves_and_not_for_chance() {
        let mut watch = DriftWatch::new(Some(Shares { closed: 0.23, unscored: 0.0 }));
        let windows = [(250, 1000), (590, 1000), (600, 1000), (220, 1000), (50, 1000)];
        assert_eq!(windows.map(|(closed, items)| warned(&mut watch, closed, items, false)), [0, 1, 0, 0, 1]);
        assert_eq!([warned(&mut watch, 230, 1000, false), warned(&mut watch, 3, 5, true)], [0, 0]);
    }
}
