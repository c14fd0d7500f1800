//! The rate of real items among those like each item, from the labels that were known when it came.

use std::sync::Arc;

use cutline_core::queue::{Column, Time};

use super::ledger::{LabelCounts, Ledger};
use super::likeness::{Likeness, NO_CLASS};

/// What was known when each item came.
pub(crate) struct Knowledge {
    pub likeness: Likeness,
    /// The labels of the past, of a stream's earlier batches, and of this queue.
    pub(crate) ledgers: Vec<Arc<Ledger>>,
    pub times: Column<Time>,
    /// How many seconds old a label must be to count. At least one, so that no item sees its own label.
    pub delay: i64,
    pub(crate) shrinkage: f64,
}

impl Knowledge {
    /// The earlier labels and the rate so far: of all items, then of each prefix of the keys that the item has.
    pub(crate) fn steps(&self, row: usize) -> impl Iterator<Item = (LabelCounts, f64)> {
        let until = self.times[row].seconds() - self.delay;
        let depths = (0..self.likeness.depths()).take_while(move |&depth| self.likeness.class(depth, row) != NO_CLASS);
        depths.scan(0.0, move |rate, depth| {
            let tallies = self.ledgers.iter().map(|ledger| ledger.tally(&self.likeness, depth, row, until));
            let tally = tallies.fold(LabelCounts::default(), |sum, tally| sum + tally);
            let prior = if depth == 0 { 0.0 } else { self.shrinkage };
            if tally.labelled > 0 {
                *rate = (tally.real as f64 + prior * *rate) / (tally.labelled as f64 + prior);
            }
            Some((tally, *rate))
        })
    }

    /// An item's rate, and how many earlier labels its first key has. The rate is NaN when that key has none.
    pub(crate) fn rate_and_support(&self, row: usize) -> (f64, f64) {
        let mut steps = self.steps(row).skip(1);
        match steps.next() {
            Some((first, rate)) if first.labelled > 0 => {
                (steps.last().map_or(rate, |last| last.1), first.labelled as f64)
            }
            _ => (f64::NAN, 0.0),
        }
    }
}
