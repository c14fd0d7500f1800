//! Parts of the data in which known misses can refute a setting, though the bound over all of it would hide them.

use super::counts::Unit;
use super::trials::{MissCounts, Trials};
use crate::parallel;
use crate::policy::{Counts, DELTA, Outcome, bound};
use crate::queue::Time;

/// The latest shares of the incidents that are each tested.
const LATEST_SHARES: [f64; 4] = [1.0 / 2.0, 1.0 / 4.0, 1.0 / 8.0, 1.0 / 16.0];

/// The chance at which misses are too many to be luck.
const ALPHA: f64 = DELTA / 4.0;

/// Which incidents a part of the data holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    /// The incidents from this time on.
    Latest(Time),
    /// The incidents with a verdict or a score that could be read.
    Judged,
    /// The incidents that a model or an exception was fitted to.
    Fitted,
    AfterChosenDays,
    /// Misses before the chosen days refute nothing, and are only reported.
    BeforeChosenDays,
}

/// What a setting does in one part of the data. An unsure closure counts in both `incidents` and `missed`.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownMisses {
    pub scope: Scope,
    pub unit: Unit,
    pub incidents: u64,
    pub missed: u64,
    pub unsure: u64,
}

impl KnownMisses {
    /// Whether so many misses would be unlikely at the target.
    pub(super) fn are_too_many(&self, max_miss: f64) -> bool {
        are_too_many(self.missed, self.incidents, max_miss)
    }

    /// Whether the misses are still too many if the unlabelled escalations are real as often as the labelled ones.
    pub(in crate::policy) fn holds_beside(&self, counts: &Counts, max_miss: f64) -> bool {
        let caught = self.incidents - self.missed;
        let share = counts.labelled_share_of_escalations();
        let likely_caught =
            if share > 0.0 { (caught as f64 / share) as u64 } else { caught + counts.of(Outcome::Escalated) };
        are_too_many(self.missed, self.missed.saturating_add(likely_caught), max_miss)
    }
}

fn are_too_many(missed: u64, incidents: u64, max_miss: f64) -> bool {
    bound::is_within(incidents - missed, incidents, ALPHA, 1.0 - max_miss)
}

/// The incidents of one scope, counted in one unit.
#[derive(Clone)]
pub(super) struct Part {
    pub scope: Scope,
    pub unit: Unit,
    pub counts: MissCounts,
}

impl Part {
    /// A part for each of the latest shares that has a start of its own. Trials with one time stay together, since the
    /// order of a file's rows within a day tells nothing.
    pub(crate) fn latest(unit: &Unit, trials: &Trials) -> Vec<Part> {
        let mut starts: Vec<Time> = trials.starts_of_latest(LATEST_SHARES).into_iter().flatten().collect();
        starts.dedup();
        parallel::map_items(starts, |start| Part {
            scope: Scope::Latest(start),
            unit: unit.clone(),
            counts: trials.count_from(start),
        })
    }

    /// The misses with `open` buckets let through and risks under `limit` closed.
    pub(crate) fn at(&self, open: usize, limit: f64) -> KnownMisses {
        let misses = self.counts.at(open, limit);
        let missed = misses.missed + misses.unsure;
        KnownMisses {
            scope: self.scope,
            unit: self.unit.clone(),
            incidents: missed + misses.caught,
            missed,
            unsure: misses.unsure,
        }
    }
}
