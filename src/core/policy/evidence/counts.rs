//! The ways to count incidents. A setting must hold under every count.
//!
//! The bound needs independent trials, and alerts come in bursts. A group joins the items of one incident. A guessed
//! group could be too coarse and hide misses, so the count of items must hold beside it. Each field with bursts adds
//! a count of its clusters. A further condition for passing costs none of the chance of error.

use std::sync::Arc;

use super::rows::Rows;
use super::trials::MissCounts;
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run, same_item};
use crate::policy::decision::CountedRow;
use crate::policy::{DELTA, Goals, bound};
use crate::queue::Truth;

/// The share of [`DELTA`] that one candidate's sequence at one floor may spend.
pub(super) fn alpha(levels: usize, goals: &Goals) -> f64 {
    DELTA / levels.max(1) as f64 / f64::from(goals.candidates)
}

/// The fewest real incidents that can certify anything on a scale of this many levels.
pub fn incidents_needed(levels: usize, goals: &Goals) -> u64 {
    bound::trials_needed(alpha(levels, goals), goals.max_miss)
}

/// What is taken for one incident.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    Item,
    Group,
    /// The real items that have one value of this field on one day.
    Cluster(Arc<str>),
}

/// The real incidents of a queue, counted in one unit.
#[derive(Clone)]
pub(super) struct Count {
    pub unit: Unit,
    /// The count leaves out the incidents that the policy had nothing to go on for.
    pub only_judged: bool,
    pub trials: MissCounts,
    /// Incidents with no real item in which an unlabelled item closes. `None` when each row is an incident, so that the
    /// index already has this count.
    pub unlabelled: Option<ClosedCounts>,
}

/// The labels' bound by one count.
#[derive(Clone, Debug, PartialEq)]
pub struct MissBound {
    pub unit: Unit,
    pub only_judged: bool,
    pub incidents: u64,
    pub missed: u64,
    /// Closures with no label that are counted in both `incidents` and `missed`.
    pub unlabelled_missed: u64,
    /// Closures that someone was unsure of. They too are counted in both `incidents` and `missed`.
    pub unsure: u64,
    /// Real closures in the triager's own file that the compared file lacks. They too are counted in both.
    pub missed_elsewhere: u64,
    /// The incidents in `missed` that are caught, but only by an exception that was made with their labels in view.
    pub uncredited: u64,
    /// The chance that `upper_bound` is too low.
    pub alpha: f64,
    pub upper_bound: f64,
}

impl MissBound {
    pub fn labelled_incidents(&self) -> u64 {
        self.incidents - self.unlabelled_missed
    }

    pub fn labelled_missed(&self) -> u64 {
        self.missed - self.unlabelled_missed
    }

    pub(super) fn is_within(&self, max_miss: f64) -> bool {
        bound::is_within(self.missed, self.incidents, self.alpha, max_miss)
    }

    /// Whether the bound would hold if every unlabelled closure were benign.
    pub(in crate::policy) fn labelled_alone_are_within(&self, max_miss: f64) -> bool {
        bound::is_within(self.labelled_missed(), self.labelled_incidents(), self.alpha, max_miss)
    }

    /// About how many incidents it would take to certify, if misses went on at the same rate. `None` when no number would.
    pub fn incidents_to_settle(&self, max_miss: f64) -> Option<u64> {
        let rate = self.labelled_missed() as f64 / self.labelled_incidents().max(1) as f64;
        let first_size = self.labelled_incidents().max(1);
        let sizes = std::iter::successors(Some(first_size), |size| Some(size + size.div_ceil(20)));
        sizes.take(150).find(|&size| bound::is_within((rate * size as f64).ceil() as u64, size, self.alpha, max_miss))
    }
}

/// Counts the incidents that have no real item, by what closes an unlabelled item of theirs.
pub(super) fn count_unlabelled(rows: &Rows, joining: Joining) -> ClosedCounts {
    let queue = rows.queue;
    let mut builder = ClosedCountsBuilder::new(queue);
    if queue.truth.contains(&Truth::Unlabelled) {
        let relevant =
            (0..queue.len()).filter(|&row| queue.truth[row] != Truth::Benign || queue.repeated(row).is_some());
        each_run(
            relevant.filter_map(|row| rows.as_evidence(row)),
            |row| joining.key(queue, row),
            |row| rows.as_evidence(row),
            |incident| add_unlabelled(incident, rows, joining, &mut builder),
        );
    }
    builder.finish()
}

/// Counts one incident by its unlabelled items, unless the incident has a real row. An item with a benign copy is
/// labelled.
fn add_unlabelled(incident: &mut Vec<CountedRow>, rows: &Rows, joining: Joining, builder: &mut ClosedCountsBuilder) {
    let queue = rows.queue;
    incident.retain(|row| row.weight > 0);
    if incident.iter().any(|row| queue.truth[row.row] == Truth::Real) {
        return;
    }
    if incident.iter().any(|row| queue.truth[row.row] == Truth::Benign) {
        incident.sort_unstable_by_key(|row| queue.repeated(row.row));
        let items = incident.chunk_by(same_item(queue));
        let unlabelled = items.filter(|copies| copies.iter().all(|copy| queue.truth[copy.row] == Truth::Unlabelled));
        *incident = unlabelled.flatten().copied().collect();
    }
    if let Some(weight) = joining.weight(queue, incident) {
        builder.add_item(incident, weight);
    }
}
