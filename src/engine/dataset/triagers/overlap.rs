//! Where triagers err together, and where they part.

use cutline_core::queue::Truth;
use cutline_core::sorting::Ordered;

use super::comparison::Comparison;

/// In items, with each triager at its own bar.
#[derive(Default)]
pub struct Overlap {
    /// Real items that every triager closes.
    pub missed_by_all: u64,
    pub missed_by_any: u64,
    /// The rows that some close and others do not: the real, then the unlabelled, then the benign.
    pub disagreements: Vec<usize>,
    /// The items in `disagreements`, by truth in the order of [`Truth::ALL`].
    pub(crate) disagreeing: [u64; 3],
}

impl Comparison {
    pub fn overlap(&self) -> Overlap {
        let deciders: Vec<_> = self.triagers.iter().map(|each| (each.evaluation.decider(), each.setting())).collect();
        let queue = &self.triagers[0].evaluation.queue;
        let mut overlap = Overlap::default();
        for row in (0..queue.len()).filter(|&row| queue.weight_of(row) > 0) {
            let closing = deciders.iter().filter(|(decider, setting)| decider.rule(row, *setting).closes()).count();
            let truth = queue.truth[row];
            let weight = queue.weight_of(row);
            if truth == Truth::Real {
                overlap.missed_by_any += weight * u64::from(closing > 0);
                overlap.missed_by_all += weight * u64::from(closing == deciders.len());
            }
            if (1..deciders.len()).contains(&closing) {
                overlap.disagreements.push(row);
                overlap.disagreeing[truth as usize] += weight;
            }
        }
        overlap.disagreements.order_by_key(|&row| (queue.truth[row] != Truth::Real, queue.truth[row] == Truth::Benign));
        overlap
    }
}
