//! The ways to count incidents, and the bound over each. A setting must hold under all of them.
//!
//! The bound needs independent trials, and alerts come in bursts. A group joins the items of one incident. A guessed
//! group could be too coarse and hide misses, so the count of items must hold beside it. Each field with bursts adds
//! a count of its clusters. A further condition for passing costs none of the chance of error.

use std::sync::Arc;

use super::Evidence;
use super::rows::Rows;
use super::trials::MissCounts;
use crate::policy::certificate::alpha;
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run, same_item};
use crate::policy::decision::CountedRow;
use crate::policy::{Floor, Goals, bound};
use crate::queue::Truth;

/// What is taken for one incident.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    Item,
    Group,
    /// The real items that have one value of this field on one day.
    Cluster(Arc<str>),
}

#[derive(Clone)]
pub(super) struct Count {
    pub unit: Unit,
    /// It leaves out the incidents that the policy had nothing to go on for.
    pub only_judged: bool,
    pub trials: MissCounts,
    /// Incidents with no real item in which an unlabelled one closes. `None` when each row is one, as the index has it.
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
    /// Closures that someone was unsure of. They are counted in both too.
    pub unsure: u64,
    /// Real closures in the triager's own file that the compared file lacks. They are counted in both too.
    pub missed_elsewhere: u64,
    /// Those in `missed` that are caught, but only by an exception that was made with their labels in view.
    pub uncredited: u64,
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

    fn is_within(&self, max_miss: f64) -> bool {
        bound::is_within(self.missed, self.incidents, self.alpha, max_miss)
    }

    /// Whether it would hold if every unlabelled closure were benign.
    pub(in crate::policy) fn labelled_alone_are_within(&self, max_miss: f64) -> bool {
        bound::is_within(self.labelled_missed(), self.labelled_incidents(), self.alpha, max_miss)
    }

    /// About how many incidents it would take to certify, if misses went on at the same rate. `None` when no number would.
    pub fn incidents_to_settle(&self, max_miss: f64) -> Option<u64> {
        let rate = self.labelled_missed() as f64 / self.labelled_incidents().max(1) as f64;
        let sizes =
            std::iter::successors(Some(self.labelled_incidents().max(1)), |size| Some(size + size.div_ceil(20)));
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
        builder.add([incident.as_slice()].into_iter(), weight);
    }
}

impl Evidence {
    /// The bound of one count, without its `upper_bound` and `uncredited`, which are slow to find.
    fn trials_of(&self, count: &Count, floor: Floor, limit: f64, goals: &Goals) -> MissBound {
        let open = self.open(floor);
        let misses = count.trials.at(open, limit);
        let unknown = match &count.unlabelled {
            _ if goals.labels_random => 0,
            Some(unlabelled) => unlabelled.closed(open, limit),
            None => self.index.closed(Truth::Unlabelled, floor, limit),
        };
        let unlabelled_missed = unknown.saturating_sub(misses.unsure);
        let chosen_by_hand = if goals.labels_random { count.trials.caught_by_review(open, limit) } else { 0 };
        let missed_elsewhere = self.elsewhere.as_ref().map_or(0, |counts| counts.at(open, limit).missed);
        let missed = misses.missed + misses.unsure + unlabelled_missed + missed_elsewhere;
        MissBound {
            unit: count.unit.clone(),
            only_judged: count.only_judged,
            incidents: missed + misses.caught.saturating_sub(chosen_by_hand),
            missed,
            unlabelled_missed,
            unsure: misses.unsure,
            missed_elsewhere,
            uncredited: 0,
            alpha: alpha(self.levels(), goals),
            upper_bound: 1.0,
        }
    }

    pub(in crate::policy) fn labels_are_within(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        self.counts.iter().all(|count| self.trials_of(count, floor, limit, goals).is_within(goals.max_miss))
    }

    /// The count with the highest bound, the first of equals. One that would fail even if every unlabelled closure
    /// were benign comes before the others, since labelling those could not mend it.
    pub(in crate::policy) fn binding_bound(&self, floor: Floor, limit: f64, goals: &Goals) -> MissBound {
        let mut binding = self.bound_of(0, floor, limit, goals);
        for place in 1..self.counts.len() {
            let other = self.bound_of(place, floor, limit, goals);
            if rank(&other, goals) > rank(&binding, goals) {
                binding = other;
            }
        }
        binding
    }

    /// By group where there is one, and else by item.
    #[cfg(test)]
    pub(in crate::policy) fn trials_by_first_count(&self, setting: crate::policy::Setting) -> MissBound {
        self.bound_of(0, setting.floor, self.limit(setting), &Goals::default())
    }

    fn bound_of(&self, place: usize, floor: Floor, limit: f64, goals: &Goals) -> MissBound {
        let count = &self.counts[place];
        let trials = self.trials_of(count, floor, limit, goals);
        let as_decided =
            self.parts.first().filter(|part| self.discounts_exceptions && place == 0 && part.unit == count.unit);
        let really_missed = as_decided.map(|part| part.counts.at(self.open(floor), limit).missed);
        let counted_missed = count.trials.at(self.open(floor), limit).missed;
        MissBound {
            uncredited: really_missed.map_or(0, |missed| counted_missed.saturating_sub(missed)),
            upper_bound: bound::upper_bound(trials.missed, trials.incidents, trials.alpha),
            ..trials
        }
    }

    /// The incidents that are known to be caught, by the count that has the fewest.
    pub(super) fn least_caught(&self, floor: Floor, limit: f64) -> u64 {
        self.counts.iter().map(|count| count.trials.at(self.open(floor), limit).caught).min().unwrap_or(0)
    }

    /// Each way that incidents are counted, with how many real ones it finds.
    pub fn units(&self) -> impl Iterator<Item = (&Unit, u64)> {
        self.counts.iter().filter(|count| !count.only_judged).map(|count| (&count.unit, count.trials.incidents()))
    }
}

fn rank(bound: &MissBound, goals: &Goals) -> (bool, f64) {
    (!bound.labelled_alone_are_within(goals.max_miss), bound.upper_bound)
}
