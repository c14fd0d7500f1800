//! Counts by severity, truth and risk, built once so that any setting is a look-up.

use std::ops::AddAssign;
use std::sync::Arc;

use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::daily::Daily;
use super::decision::CountedRow;
use super::incidents::{IncidentCounts, Incidents, rows_of_incident};
use super::row_counts::RowCounts;
use super::{Cut, Decider, Floor, Outcome, Setting};
use crate::parallel;
use crate::queue::{Calendar, Queue, Truth};

/// Items by outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([u64; Outcome::ALL.len()]);

impl Counts {
    pub fn of(&self, outcome: Outcome) -> u64 {
        self.0[outcome as usize]
    }

    #[inline]
    pub fn add(&mut self, outcome: Outcome, weight: u64) {
        self.0[outcome as usize] += weight;
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn escalated(&self) -> u64 {
        self.of(Outcome::Caught) + self.of(Outcome::Noise) + self.of(Outcome::Escalated)
    }

    pub fn closed(&self) -> u64 {
        self.of(Outcome::Missed) + self.of(Outcome::Cleared) + self.of(Outcome::Closed)
    }

    pub fn unlabelled(&self) -> u64 {
        self.of(Outcome::Escalated) + self.of(Outcome::Closed)
    }

    pub fn labelled(&self) -> u64 {
        self.escalated() + self.closed() - self.unlabelled()
    }

    /// The share of the escalations that have a label. It is 1 when nothing is escalated.
    pub(crate) fn labelled_share_of_escalations(&self) -> f64 {
        1.0 - self.of(Outcome::Escalated) as f64 / self.escalated().max(1) as f64
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        for outcome in Outcome::ALL {
            self.add(outcome, other.of(outcome));
        }
    }
}

/// A queue's items, counted so that the outcomes of any setting take a few binary searches.
#[derive(Clone, Default)]
pub struct Index {
    pub cut: Cut,
    /// The number of levels on the scale.
    pub(super) levels: usize,
    /// By bucket, then truth.
    counts_by_risk: Vec<CumulativeCounts>,
    /// The items that a check excludes, by truth.
    excluded: [u64; 3],
    /// The items with a value that cannot be read, or that an exception cannot judge.
    pub unreadable: u64,
    /// `None` while every row is an incident of its own, and the counts by truth say it all.
    incidents: Option<IncidentCounts>,
    pub(super) daily: Option<Arc<Daily>>,
}

impl Index {
    /// Counts every row. With a `calendar`, the index also has the load of each day.
    pub fn build(queue: &Queue, cut: Cut, calendar: Option<&Calendar>) -> Index {
        let decider = Decider::new(queue, cut);
        let has_runs = queue.group.is_some() || queue.repeats.is_some();
        let (counts, incidents) = parallel::join(
            || RowCounts::of(queue, &decider, calendar),
            || has_runs.then(|| IncidentCounts::build(queue, |row| CountedRow::of(queue, &decider, row))),
        );
        Index {
            cut,
            levels: queue.scale.len(),
            counts_by_risk: CountsBuilder::finish_all(counts.by_risk),
            excluded: counts.excluded,
            unreadable: counts.unreadable,
            incidents,
            daily: counts.daily.map(|daily| Arc::new(daily.finish())),
        }
    }

    /// Changes one row's truth in the queue and here, without rebuilding.
    pub fn relabel(&mut self, queue: &mut Queue, row: usize, truth: Truth) {
        let incident = rows_of_incident(queue, row);
        self.patch(queue, row, &incident, -1);
        queue.set_truth(row, truth);
        self.patch(queue, row, &incident, 1);
    }

    /// Adds a row and its incident to the counts or, with a negative `sign`, takes them away.
    fn patch(&mut self, queue: &Queue, row: usize, incident: &[usize], sign: i64) {
        let decider = Decider::new(queue, self.cut);
        let truth = queue.truth[row] as usize;
        let change = sign * queue.weight_of(row) as i64;
        match CountedRow::of(queue, &decider, row) {
            Some(entry) => self.counts_by_risk[entry.bucket * 3 + truth].patch(entry.risk, change),
            None => self.excluded[truth] = self.excluded[truth].saturating_add_signed(change),
        }
        if let Some(counts) = &mut self.incidents {
            let rows = incident.iter().filter_map(|&row| CountedRow::of(queue, &decider, row));
            counts.patch(queue, rows.collect(), sign);
        }
    }

    pub fn incidents(&self, floor: Floor, limit: f64) -> Incidents {
        match &self.incidents {
            Some(incidents) => incidents.at(self.open_buckets(floor), limit),
            None => Incidents { real: self.total(Truth::Real), missed: self.closed(Truth::Real, floor, limit) },
        }
    }

    /// How many buckets a floor lets through.
    pub(super) fn open_buckets(&self, floor: Floor) -> usize {
        floor.open_buckets(self.levels)
    }

    fn counts_by_risk(&self, buckets: std::ops::Range<usize>, truth: Truth) -> impl Iterator<Item = &CumulativeCounts> {
        buckets.map(move |bucket| &self.counts_by_risk[bucket * 3 + truth as usize])
    }

    /// Items of one truth that `floor` lets through and whose risk is under `limit`.
    pub fn closed(&self, truth: Truth, floor: Floor, limit: f64) -> u64 {
        self.counts_by_risk(0..self.open_buckets(floor), truth).map(|counts| counts.under(limit)).sum()
    }

    /// All items of one truth but the excluded.
    pub fn total(&self, truth: Truth) -> u64 {
        self.counts_by_risk(0..self.levels + 1, truth).map(CumulativeCounts::total).sum()
    }

    pub fn excluded(&self, truth: Truth) -> u64 {
        self.excluded[truth as usize]
    }

    /// Two counts of the items of one truth at or above the floor: all such items, and those whose risk is under
    /// `limit`.
    pub(super) fn at_floor(&self, truth: Truth, floor: Floor, limit: f64) -> (u64, u64) {
        let mut all = 0;
        let mut under = 0;
        for counts in self.counts_by_risk(floor.position(self.levels)..self.levels, truth) {
            all += counts.total();
            under += counts.under(limit);
        }
        (all, under)
    }

    pub fn counts(&self, setting: Setting) -> Counts {
        let floor = setting.floor;
        let limit = self.cut.limit(setting.bar);
        let mut counts = Counts::default();
        for truth in Truth::ALL {
            let closed = self.closed(truth, floor, limit);
            counts.add(Outcome::of(super::Rule::Cleared, truth), closed);
            counts.add(Outcome::of(super::Rule::Bar, truth), self.total(truth) - closed);
            counts.add(Outcome::Excluded, self.excluded(truth));
        }
        counts
    }

    /// The least risk in the queue at or over `limit`.
    pub(super) fn next_from(&self, limit: f64) -> Option<f64> {
        self.counts_by_risk.iter().filter_map(|counts| counts.next_from(limit)).min_by(f64::total_cmp)
    }

    /// The greatest risk in the queue under `limit`.
    pub(super) fn last_under(&self, limit: f64) -> Option<f64> {
        self.counts_by_risk.iter().filter_map(|counts| counts.last_under(limit)).max_by(f64::total_cmp)
    }
}
