//! Which settings provably meet the miss target: Learn-then-Test with one fixed sequence per floor.

use super::incidents::Incidents;
use super::sample::DELTA;
use super::{Bar, Cut, Floor, Goals, Index, Outcome, Setting, bound};
use crate::queue::Truth;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Certificate {
    pub max_miss: f64,
    pub incidents: u64,
    pub missed: u64,
    /// Unlabelled closures that are counted in both `incidents` and `missed`.
    pub unlabelled_missed: u64,
    /// Those in `missed` that are caught, but only by an exception that was made with their labels in view.
    pub uncredited: u64,
    pub upper_bound: f64,
    pub incidents_needed: u64,
    /// Real items that a check excluded, which the bound does not cover.
    pub real_excluded: u64,
    /// Why it is not certified.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The model or an exception was fitted to all of these labels.
    Voided,
    /// A condition chose the rows.
    Selected,
    /// The labels were declared a random sample, yet closed items have clearly fewer.
    LabelsNotRandom,
    TooFewIncidents,
    /// The labelled items alone would certify it.
    UnlabelledClosures,
    TooManyMisses,
}

/// The incidents that the bound counts.
struct Trials {
    missed: u64,
    total: u64,
    unlabelled_missed: u64,
}

impl Trials {
    fn labelled(&self) -> Trials {
        Trials {
            missed: self.missed - self.unlabelled_missed,
            total: self.total - self.unlabelled_missed,
            unlabelled_missed: 0,
        }
    }

    fn are_within(&self, alpha: f64, max_miss: f64) -> bool {
        bound::is_within(self.missed, self.total, alpha, max_miss)
    }
}

impl Certificate {
    pub fn certified(&self) -> bool {
        self.obstacle.is_none()
    }
}

/// The share of [`DELTA`] that one candidate's sequence at one floor may spend.
fn alpha(levels: usize, goals: &Goals) -> f64 {
    DELTA / levels.max(1) as f64 / f64::from(goals.candidates)
}

/// The fewest real incidents that can certify anything on a scale of this many levels.
pub fn incidents_needed(levels: usize, goals: &Goals) -> u64 {
    bound::trials_needed(alpha(levels, goals), goals.max_miss)
}

impl Index {
    pub fn certificate(&self, setting: Setting, goals: &Goals) -> Certificate {
        let limit = self.cut.limit(setting.bar);
        let Trials { missed, total, unlabelled_missed } = self.trials(setting.floor, limit, goals);
        Certificate {
            max_miss: goals.max_miss,
            incidents: total,
            missed,
            unlabelled_missed,
            uncredited: match self.discounts_exceptions && self.seen == 0 {
                true => (missed - unlabelled_missed).saturating_sub(self.incidents(setting.floor, limit).missed),
                false => 0,
            },
            upper_bound: bound::upper_bound(missed, total, alpha(self.levels, goals)),
            incidents_needed: bound::trials_needed(alpha(self.levels, goals), goals.max_miss),
            real_excluded: self.excluded(Truth::Real),
            obstacle: self.obstacle(setting, goals),
        }
    }

    /// Much quicker than the whole certificate.
    pub fn certifies(&self, setting: Setting, goals: &Goals) -> bool {
        self.has_evidence_for(setting).is_ok()
            && self.meets_target(setting.floor, self.cut.limit(setting.bar), goals)
            && !(goals.labels_random && self.closed_are_labelled_less(setting))
    }

    /// Whether these labels can speak for the setting at all.
    pub(super) fn has_evidence_for(&self, setting: Setting) -> Result<(), Obstacle> {
        match self.voided || self.cut.limit(setting.bar) < self.least_limit {
            _ if self.selected => Err(Obstacle::Selected),
            true => Err(Obstacle::Voided),
            false => Ok(()),
        }
    }

    fn obstacle(&self, setting: Setting, goals: &Goals) -> Option<Obstacle> {
        let limit = self.cut.limit(setting.bar);
        if self.certifies(setting, goals) {
            return None;
        }
        if let Err(obstacle) = self.has_evidence_for(setting) {
            return Some(obstacle);
        }
        if goals.labels_random && self.closed_are_labelled_less(setting) {
            return Some(Obstacle::LabelsNotRandom);
        }
        let trials = self.trials(setting.floor, limit, goals);
        Some(
            if trials.total - trials.unlabelled_missed < bound::trials_needed(alpha(self.levels, goals), goals.max_miss)
            {
                Obstacle::TooFewIncidents
            } else if trials.labelled().are_within(alpha(self.levels, goals), goals.max_miss) {
                Obstacle::UnlabelledClosures
            } else {
                Obstacle::TooManyMisses
            },
        )
    }

    fn meets_target(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        self.trials(floor, limit, goals).are_within(alpha(self.levels, goals), goals.max_miss)
    }

    fn trials(&self, floor: Floor, limit: f64, goals: &Goals) -> Trials {
        let Incidents { real, missed, unknown_closed, caught_by_review } = self.evidence(floor, limit);
        match goals.labels_random {
            true => Trials { missed, total: real - caught_by_review, unlabelled_missed: 0 },
            false => Trials {
                missed: missed + unknown_closed,
                total: real + unknown_closed,
                unlabelled_missed: unknown_closed,
            },
        }
    }

    /// By the file's own labels: a gap of a tenth or more between the two rates, at three standard errors.
    fn closed_are_labelled_less(&self, setting: Setting) -> bool {
        let (counts, reviewed) = (self.counts(setting), self.reviewed(setting));
        let (closed, escalated) = (counts.closed() as f64, counts.escalated() as f64);
        let among_closed = 1.0 - (counts.of(Outcome::Closed) + reviewed.0) as f64 / closed;
        let among_escalated = 1.0 - (counts.of(Outcome::Escalated) + reviewed.1) as f64 / escalated;
        let pooled = (counts.labelled() - reviewed.0 - reviewed.1) as f64 / (closed + escalated);
        let error = (pooled * (1.0 - pooled) * (1.0 / closed + 1.0 / escalated)).sqrt();
        among_closed < 0.9 * among_escalated && among_escalated - among_closed > 3.0 * error
    }

    /// The certified bar that clears the most benign items, the strictest of equals.
    /// `None` when no certified bar clears any.
    pub fn best_bar(&self, floor: Floor, goals: &Goals) -> Option<Bar> {
        let certified = |bar| self.certifies(Setting { bar, floor }, goals);
        let bar = self.best_bar_where(floor, |limit| self.meets_target(floor, limit, goals))?;
        let bar = if self.cut.limit(bar) < self.least_limit { self.looser_than_own_bars(bar) } else { bar };
        if certified(bar) {
            return Some(bar);
        }
        // Uneven labels need not grow with the limit, so they are searched for only when they are in the way.
        let even = |limit| self.meets_target(floor, limit, goals) && certified(self.bar_for(limit));
        self.best_bar_where(floor, even).filter(|&bar| certified(bar))
    }

    /// The strictest bar at which every own bar that has seen these labels is still the stricter.
    fn looser_than_own_bars(&self, bar: Bar) -> Bar {
        let limit = if self.cut == Cut::Confidence { self.least_limit.next_down() } else { self.least_limit };
        if self.cut.has_number() { Bar::At(self.cut.risk(limit)) } else { bar }
    }

    /// As [`Index::best_bar`], for any test of a limit that fails for good once it has failed.
    pub fn best_bar_where(&self, floor: Floor, accepts: impl Fn(f64) -> bool) -> Option<Bar> {
        let most = self.closed(Truth::Benign, floor, greatest(accepts)?);
        self.strictest_clearing(floor, most)
    }

    /// The strictest bar that clears any benign item.
    pub fn strictest_useful_bar(&self, floor: Floor) -> Option<Bar> {
        self.strictest_clearing(floor, self.closed(Truth::Benign, floor, f64::INFINITY).min(1))
    }

    fn strictest_clearing(&self, floor: Floor, benign: u64) -> Option<Bar> {
        let too_strict = greatest(|limit| self.closed(Truth::Benign, floor, limit) < benign)?;
        // Exceptions may clear them with no bar at all.
        Some(self.bar_for(too_strict.next_up()))
    }
}

/// The greatest float that `accepts` takes, by halving the floats themselves in their order.
fn greatest(accepts: impl Fn(f64) -> bool) -> Option<f64> {
    let flip = |bits: i64| bits ^ (((bits >> 63) as u64) >> 1) as i64;
    let float = |rank: i64| f64::from_bits(flip(rank) as u64);
    let [mut low, mut high] = [f64::NEG_INFINITY, f64::INFINITY].map(|end| flip(end.to_bits() as i64));
    if !accepts(float(low)) {
        return None;
    }
    while low < high {
        let middle = low.midpoint(high).max(low + 1);
        if accepts(float(middle)) { low = middle } else { high = middle - 1 }
    }
    Some(float(low))
}
