//! Whether a live policy still does what it did on the export that it was chosen on.

use super::Counts;
use crate::queue::{Marks, Queue};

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

/// Whether a share has moved by ten points or more, and by more than three standard errors of a share of `items`.
pub fn has_moved(from: f64, to: f64, items: u64) -> bool {
    let middle = from.midpoint(to);
    (to - from).abs() >= 0.1_f64.max(3.0 * (middle * (1.0 - middle) / items as f64).sqrt())
}
