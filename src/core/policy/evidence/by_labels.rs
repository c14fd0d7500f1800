//! The bound that the labels put on a setting's miss rate, under each count of incidents.

use super::Evidence;
use super::counts::{Count, MissBound, Unit, alpha};
use crate::policy::{Floor, Goals, bound};
use crate::queue::Truth;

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

    /// Whether the labels bound the miss rate by the target under every count.
    pub(in crate::policy) fn labels_are_within(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        self.counts.iter().all(|count| self.trials_of(count, floor, limit, goals).is_within(goals.max_miss))
    }

    /// Whether they would if every unlabelled closure were benign.
    pub(super) fn labelled_alone_are_within(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        let mut bounds = self.counts.iter().map(|count| self.trials_of(count, floor, limit, goals));
        bounds.all(|bound| bound.labelled_alone_are_within(goals.max_miss))
    }

    /// The bound of the count that has the highest, and of the first among equals. A count that would fail even if
    /// every unlabelled closure were benign comes before the others, since labelling those closures could not mend it.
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

    /// The bound by group where the queue has groups, and else by item.
    #[cfg(test)]
    pub(in crate::policy) fn trials_by_first_count(&self, setting: crate::policy::Setting) -> MissBound {
        self.bound_of(0, setting.floor, self.limit(setting), &Goals::default())
    }

    /// The whole bound of the count at `place`.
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

/// Orders the counts' bounds for [`Evidence::binding_bound`]: the greatest binds.
fn rank(bound: &MissBound, goals: &Goals) -> (bool, f64) {
    (!bound.labelled_alone_are_within(goals.max_miss), bound.upper_bound)
}
