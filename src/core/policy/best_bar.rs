//! Finds the certified bar that clears the most.

use super::{Bar, Cut, Evidence, Floor, Goals, Index, Setting};
use crate::queue::Truth;

impl Evidence {
    /// The certified bar that clears the most benign items, the strictest of equals.
    /// `None` when no certified bar clears any.
    pub fn best_bar(&self, floor: Floor, goals: &Goals) -> Option<Bar> {
        let index = self.index();
        let bar = index.best_bar_where(floor, |limit| self.is_within_target(floor, limit, goals))?;
        let bar = self.looser_than_own_bars(bar);
        if self.certifies(Setting { bar, floor }, goals) {
            return Some(bar);
        }
        // Uneven labels need not grow with the limit, so they are searched for only when they are in the way.
        let bar = index.best_bar_where(floor, |limit| {
            self.is_within_target(floor, limit, goals)
                && self.certifies(Setting { bar: index.bar_for(limit), floor }, goals)
        })?;
        self.certifies(Setting { bar, floor }, goals).then_some(bar)
    }

    /// Loosens a bar until every own bar that has seen these labels is the stricter.
    fn looser_than_own_bars(&self, bar: Bar) -> Bar {
        let cut = self.index().cut;
        let least = self.least_limit();
        if cut.limit(bar) >= least || !cut.has_number() {
            return bar;
        }
        Bar::At(cut.risk(if cut == Cut::Confidence { least.next_down() } else { least }))
    }
}

impl Index {
    /// The bar that clears the most benign items, by any test of a limit that fails for good once it has failed.
    pub(super) fn best_bar_where(&self, floor: Floor, accepts: impl Fn(f64) -> bool) -> Option<Bar> {
        let most = self.closed(Truth::Benign, floor, greatest(accepts)?);
        self.strictest_clearing(floor, most)
    }

    /// The strictest bar that clears any benign item.
    pub fn strictest_useful_bar(&self, floor: Floor) -> Option<Bar> {
        self.strictest_clearing(floor, self.closed(Truth::Benign, floor, f64::INFINITY).min(1))
    }

    /// The strictest bar that clears so many benign items.
    fn strictest_clearing(&self, floor: Floor, benign: u64) -> Option<Bar> {
        let too_strict = greatest(|limit| self.closed(Truth::Benign, floor, limit) < benign)?;
        // Exceptions may clear that many with no bar at all.
        Some(self.bar_for(too_strict.next_up()))
    }
}

/// The greatest float that `accepts` takes, by halving the floats themselves in their order.
fn greatest(accepts: impl Fn(f64) -> bool) -> Option<f64> {
    if !accepts(f64::NEG_INFINITY) {
        return None;
    }
    let mut low = rank_of(f64::NEG_INFINITY);
    let mut high = rank_of(f64::INFINITY);
    while low < high {
        let middle = low.midpoint(high).max(low + 1);
        if accepts(float_at(middle)) { low = middle } else { high = middle - 1 }
    }
    Some(float_at(low))
}

/// A float's place in the order of all floats.
fn rank_of(float: f64) -> i64 {
    with_negatives_reversed(float.to_bits() as i64)
}

fn float_at(rank: i64) -> f64 {
    f64::from_bits(with_negatives_reversed(rank) as u64)
}

/// The bits of negative floats run backwards. Doing this twice changes nothing.
fn with_negatives_reversed(bits: i64) -> i64 {
    bits ^ (((bits >> 63) as u64) >> 1) as i64
}
