//! Counts by severity, truth and risk, built once so that any setting is a look-up.

use std::ops::AddAssign;
use std::sync::Arc;

use super::closed::{ClosedCounts, ClosedCountsBuilder};
use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::daily::Daily;
use super::decision::CountedRow;
use super::incidents::{IncidentCounts, Incidents, rows_of_incident};
use super::row_counts::RowCounts;
use super::sample::Samples;
use super::{Cut, Decider, Floor, Outcome, Setting};
use crate::queue::{Calendar, Column, Excepted, Queue, Truth};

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
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        Outcome::ALL.into_iter().for_each(|outcome| self.add(outcome, other.of(outcome)));
    }
}

#[derive(Clone, Default)]
pub struct Index {
    pub cut: Cut,
    /// The number of levels on the scale.
    pub(super) levels: usize,
    /// By bucket, then truth.
    counts_by_risk: Vec<CumulativeCounts>,
    excluded: [u64; 3],
    pub unreadable: u64,
    /// The model has seen every label, so nothing is certified.
    pub voided: bool,
    /// Items that are no evidence, since the model was fitted to them or to their incidents.
    pub seen: u64,
    /// The bound counts some items as closed that an exception, or its being off, keeps open.
    pub discounts_exceptions: bool,
    /// The choice of rows could have left out the misses.
    pub selected: bool,
    /// Under a lower limit than this, the labels are no evidence: see [`super::Resolver::least_limit`].
    pub least_limit: f64,
    has_groups: bool,
    /// `None` while every row is an incident of its own, and the counts by truth say it all.
    incidents: Option<IncidentCounts>,
    /// The incidents that the certificate may count, where those are not all.
    evidence: Option<IncidentCounts>,
    /// Rows that only a review has labelled: the real ones, then the benign.
    reviewed: [ClosedCounts; 2],
    /// Set by whoever has read the store. [`Index::relabel`] does not follow them.
    pub samples: Samples,
    pub(super) daily: Option<Arc<Daily>>,
}

impl Index {
    pub fn build(queue: &Queue, cut: Cut, calendar: Option<&Calendar>) -> Index {
        let decider = Decider::new(queue, cut);
        let counted = |row| CountedRow::of(queue, &decider, row);
        let count = || {
            let RowCounts { by_risk, daily, excluded, unreadable } = RowCounts::of(queue, &decider, calendar);
            (CountsBuilder::finish_all(by_risk), daily.map(|daily| Arc::new(daily.finish())), excluded, unreadable)
        };
        let differs = |column: &Column<Excepted>| column.iter().any(|each| each.effect != each.as_evidence);
        let discounts_exceptions = queue.exceptions.as_ref().is_some_and(differs);
        let evidence = || {
            let is_apart = queue.seen.is_some() || discounts_exceptions;
            is_apart.then(|| IncidentCounts::build(queue, |row| CountedRow::as_evidence(queue, &decider, row)))
        };
        let has_runs = queue.group.is_some() || queue.repeats.is_some();
        let incidents = || has_runs.then(|| IncidentCounts::build(queue, counted));
        let ((counts_by_risk, daily, excluded, unreadable), (incidents, evidence)) =
            rayon::join(count, || rayon::join(incidents, evidence));
        let seen = queue.seen.iter().flat_map(|seen| (0..seen.len()).filter(|&row| seen[row]));
        let mut reviewed = [(); 2].map(|()| ClosedCountsBuilder::new(queue));
        for row in
            queue.labels.iter().flat_map(|labels| 0..labels.len()).filter_map(|row| reviewed_row(queue, &decider, row))
        {
            reviewed[queue.truth[row.row] as usize].add([[row].as_slice()].into_iter(), row.weight);
        }
        Index {
            cut,
            levels: queue.scale.len(),
            counts_by_risk,
            excluded,
            unreadable,
            voided: queue.seen.is_some() && (0..queue.len()).all(|row| queue.is_seen(row)),
            seen: seen.map(|row| queue.weight_of(row)).sum(),
            discounts_exceptions,
            selected: false,
            least_limit: f64::NEG_INFINITY,
            has_groups: queue.group.is_some(),
            incidents,
            evidence,
            reviewed: reviewed.map(ClosedCountsBuilder::finish),
            samples: Samples::default(),
            daily,
        }
    }

    /// Changes one row's truth in the queue and here, without rebuilding.
    pub fn relabel(&mut self, queue: &mut Queue, row: usize, truth: Truth) {
        let incident = rows_of_incident(queue, row);
        self.patch(queue, row, &incident, -1);
        queue.set_truth(row, truth);
        self.patch(queue, row, &incident, 1);
    }

    fn patch(&mut self, queue: &Queue, row: usize, incident: &[usize], sign: i64) {
        let (decider, truth) = (Decider::new(queue, self.cut), queue.truth[row] as usize);
        let change = sign * queue.weight_of(row) as i64;
        match CountedRow::of(queue, &decider, row) {
            Some(entry) => self.counts_by_risk[entry.bucket * 3 + truth].patch(entry.risk, change),
            None => self.excluded[truth] = self.excluded[truth].saturating_add_signed(change),
        }
        if let Some(entry) = reviewed_row(queue, &decider, row) {
            self.reviewed[truth].patch([[entry].as_slice()].into_iter(), change);
        }
        let views = [CountedRow::of, CountedRow::as_evidence];
        for (counts, view) in [&mut self.incidents, &mut self.evidence].into_iter().zip(views) {
            let rows = || incident.iter().filter_map(|&row| view(queue, &decider, row)).collect();
            counts.iter_mut().for_each(|counts| counts.patch(queue, rows(), sign));
        }
    }

    pub fn has_groups(&self) -> bool {
        self.has_groups
    }

    pub fn incidents(&self, floor: Floor, limit: f64) -> Incidents {
        let (open, [reviewed, _]) = (self.open_buckets(floor), &self.reviewed);
        match &self.incidents {
            Some(incidents) => incidents.at(open, limit),
            None => Incidents {
                real: self.total(Truth::Real),
                missed: self.closed(Truth::Real, floor, limit),
                unknown_closed: self.closed(Truth::Unlabelled, floor, limit),
                caught_by_review: reviewed.total() - reviewed.closed(open, limit),
            },
        }
    }

    /// The incidents that nothing was fitted to.
    pub(super) fn evidence(&self, floor: Floor, limit: f64) -> Incidents {
        match &self.evidence {
            Some(evidence) => evidence.at(self.open_buckets(floor), limit),
            None => self.incidents(floor, limit),
        }
    }

    /// Rows that only a review has labelled: the closed, then the escalated.
    pub(super) fn reviewed(&self, setting: Setting) -> (u64, u64) {
        let (open, limit) = (self.open_buckets(setting.floor), self.cut.limit(setting.bar));
        let closed = self.reviewed.iter().map(|counts| counts.closed(open, limit)).sum();
        (closed, self.reviewed.iter().map(ClosedCounts::total).sum::<u64>() - closed)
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

    /// Items of one truth at or above the floor: all of them, and those whose risk is under `limit`.
    pub(super) fn at_floor(&self, truth: Truth, floor: Floor, limit: f64) -> (u64, u64) {
        let counts_by_risk = || self.counts_by_risk(floor.position(self.levels)..self.levels, truth);
        (counts_by_risk().map(CumulativeCounts::total).sum(), counts_by_risk().map(|counts| counts.under(limit)).sum())
    }

    pub fn counts(&self, setting: Setting) -> Counts {
        self.counts_under(setting.floor, self.cut.limit(setting.bar))
    }

    pub(super) fn counts_under(&self, floor: Floor, limit: f64) -> Counts {
        let mut counts = Counts::default();
        for truth in Truth::ALL {
            let closed = self.closed(truth, floor, limit);
            counts.add(Outcome::of(super::Rule::Cleared, truth), closed);
            counts.add(Outcome::of(super::Rule::Bar, truth), self.total(truth) - closed);
            counts.add(Outcome::Excluded, self.excluded(truth));
        }
        counts
    }

    pub(super) fn next_from(&self, limit: f64) -> Option<f64> {
        self.counts_by_risk.iter().filter_map(|counts| counts.next_from(limit)).min_by(f64::total_cmp)
    }

    pub(super) fn last_under(&self, limit: f64) -> Option<f64> {
        self.counts_by_risk.iter().filter_map(|counts| counts.last_under(limit)).max_by(f64::total_cmp)
    }
}

fn reviewed_row(queue: &Queue, decider: &Decider, row: usize) -> Option<CountedRow> {
    let is_reviewed = queue.label_of(row) == Truth::Unlabelled && queue.truth[row] != Truth::Unlabelled;
    is_reviewed.then(|| CountedRow::of(queue, decider, row)).flatten()
}
