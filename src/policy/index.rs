//! Counts by severity, truth and risk, built once so that any setting is a look-up.

use std::ops::AddAssign;
use std::sync::Arc;

use foldhash::HashSet;

use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::daily::Daily;
use super::incidents::Groups;
use super::{Bar, Cut, Decider, Eligibility, Floor, Outcome, Setting};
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
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        Outcome::ALL.into_iter().for_each(|outcome| self.add(outcome, other.of(outcome)));
    }
}

/// One row as the index counts it.
#[derive(Clone, Copy)]
pub(super) struct CountedRow {
    pub row: usize,
    /// Its level, or one past the top when that is unknown: a floor closes a prefix of the buckets.
    pub bucket: usize,
    /// Infinite when no bar closes it.
    pub risk: f64,
    pub weight: u64,
}

impl CountedRow {
    /// `None` for an excluded item.
    #[inline]
    pub fn of(queue: &Queue, decider: &Decider, row: usize) -> Option<CountedRow> {
        let risk = match decider.eligibility(row) {
            Eligibility::Excluded => return None,
            Eligibility::Candidate(risk) => risk,
            Eligibility::Unreadable | Eligibility::Kept => f64::INFINITY,
        };
        let bucket = usize::from(decider.level(row).0).min(queue.scale.len());
        Some(CountedRow { row, bucket, risk, weight: queue.weight_of(row) })
    }
}

#[derive(Clone)]
pub struct Index {
    pub cut: Cut,
    /// The number of levels on the scale.
    pub(super) levels: usize,
    /// By bucket, then truth.
    counts_by_risk: Vec<CumulativeCounts>,
    excluded: [u64; 3],
    pub unreadable: u64,
    /// The model was changed with these labels in view, so nothing is certified.
    pub voided: bool,
    pub(super) groups: Option<Groups>,
    pub(super) daily: Option<Arc<Daily>>,
}

impl Index {
    pub fn build(queue: &Queue, cut: Cut, calendar: Option<&Calendar>) -> Index {
        Index::build_part(queue, cut, calendar, |_| true)
    }

    /// An index of the rows that `keep` accepts.
    pub fn build_part(
        queue: &Queue,
        cut: Cut,
        calendar: Option<&Calendar>,
        keep: impl Fn(usize) -> bool + Sync,
    ) -> Index {
        let decider = Decider::new(queue, cut);
        let rows = || (0..queue.len()).filter(|&row| keep(row));
        let entries = || rows().filter_map(|row| CountedRow::of(queue, &decider, row));
        let repeats = queue.len() / distinct_risks(queue, &decider);
        let buckets = queue.scale.len() + 1;
        let count = || {
            let mut builders = vec![CountsBuilder::new(repeats > 8); buckets * 3];
            let (mut excluded, mut unreadable) = ([0; 3], 0);
            for row in rows() {
                let truth = queue.truth[row] as usize;
                match CountedRow::of(queue, &decider, row) {
                    Some(entry) => builders[entry.bucket * 3 + truth].add(entry.risk, entry.weight),
                    None => excluded[truth] += queue.weight_of(row),
                }
                if queue.marks[row].any_unreadable() {
                    unreadable += queue.weight_of(row);
                }
            }
            (CountsBuilder::finish_all(builders), excluded, unreadable)
        };
        let ((counts_by_risk, excluded, unreadable), (daily, groups)) = rayon::join(count, || {
            rayon::join(
                || calendar.map(|calendar| Arc::new(Daily::build(queue, calendar, repeats, entries()))),
                || queue.group.is_some().then(|| Groups::build(queue, &decider, entries())),
            )
        });
        Index { cut, levels: queue.scale.len(), counts_by_risk, excluded, unreadable, voided: false, groups, daily }
    }

    /// Changes one item's truth in the queue and here, without rebuilding.
    pub fn relabel(&mut self, queue: &mut Queue, row: usize, truth: Truth) {
        let before = queue.truth[row];
        let entry = CountedRow::of(queue, &Decider::new(queue, self.cut), row);
        let Some(entry) = entry else {
            self.excluded[before as usize] -= queue.weight_of(row);
            self.excluded[truth as usize] += queue.weight_of(row);
            Arc::make_mut(&mut queue.truth)[row] = truth;
            return;
        };
        self.counts_by_risk[entry.bucket * 3 + before as usize].patch(entry.risk, -(entry.weight as i64));
        self.counts_by_risk[entry.bucket * 3 + truth as usize].patch(entry.risk, entry.weight as i64);
        match &mut self.groups {
            Some(groups) => groups.relabel(queue, self.cut, entry, truth),
            None => Arc::make_mut(&mut queue.truth)[row] = truth,
        }
    }

    /// How many buckets a floor lets through.
    pub(super) fn open_buckets(&self, floor: Floor) -> usize {
        open_buckets(floor, self.levels)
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

    fn next_from(&self, limit: f64) -> Option<f64> {
        self.counts_by_risk.iter().filter_map(|counts| counts.next_from(limit)).min_by(f64::total_cmp)
    }

    fn last_under(&self, limit: f64) -> Option<f64> {
        self.counts_by_risk.iter().filter_map(|counts| counts.last_under(limit)).max_by(f64::total_cmp)
    }

    /// The least and the greatest value that the bar can cut.
    pub fn value_range(&self) -> Option<(f64, f64)> {
        let ends =
            [self.next_from(f64::NEG_INFINITY)?, self.last_under(f64::INFINITY)?].map(|risk| self.cut.risk(risk));
        self.cut.has_number().then_some((ends[0].min(ends[1]), ends[0].max(ends[1])))
    }

    /// The strictest bar at the queue's own values that closes every risk under `limit`.
    pub fn bar_for(&self, limit: f64) -> Bar {
        let Some(last) = self.last_under(limit) else { return Bar::None };
        match self.cut {
            Cut::Nothing => Bar::None,
            Cut::Verdict => Bar::OPEN,
            Cut::Confidence => Bar::At(self.cut.risk(last)),
            // These cuts leave the bar's own value open, so closing the last one takes a bar past it.
            Cut::Score | Cut::InvertedScore => {
                let past = self.next_from(limit).map_or_else(|| round_past(last), |next| readable(last, next));
                Bar::At(self.cut.risk(past))
            }
        }
    }

    /// The nearest bar that closes one more distinct value.
    pub fn looser(&self, bar: Bar) -> Bar {
        self.next_from(self.cut.limit(bar)).map_or(bar, |risk| self.bar_for(risk.next_up()))
    }

    /// The nearest bar that closes one distinct value fewer.
    pub fn stricter(&self, bar: Bar) -> Bar {
        self.last_under(self.cut.limit(bar)).map_or(Bar::None, |risk| self.bar_for(risk))
    }
}

pub(super) fn open_buckets(floor: Floor, levels: usize) -> usize {
    floor.position(levels) + usize::from(floor == Floor::Off)
}

/// `next`, unless it has the endless digits of a computed score: then a short number that parts it from `last` as well.
fn readable(last: f64, next: f64) -> f64 {
    const MOST_DIGITS: usize = 9;
    let shortened = |value: f64, digits: usize| format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if shortened(next, MOST_DIGITS) == next {
        return next;
    }
    let mut short = (1..=MOST_DIGITS).map(|digits| shortened(last.midpoint(next), digits));
    short.find(|&bar| last < bar && bar <= next).unwrap_or(next)
}

/// A round number just over `value`.
pub(super) fn round_past(value: f64) -> f64 {
    let per_unit = if value.abs() <= 1.0 { 100.0 } else { 1.0 };
    (((value * per_unit + 1e-9).floor() + 1.0) / per_unit).max(value.next_up())
}

/// An estimate from a sample, which only picks the quicker way to build a ladder.
fn distinct_risks(queue: &Queue, decider: &Decider) -> usize {
    let risks = queue.spread_rows(60_000).filter_map(|row| match decider.eligibility(row) {
        Eligibility::Candidate(risk) => Some(risk.to_bits()),
        _ => None,
    });
    let risks: Vec<u64> = risks.collect();
    let distinct = risks.iter().collect::<HashSet<_>>().len();
    if distinct * 2 > risks.len() { queue.len() } else { distinct.max(1) }
}
