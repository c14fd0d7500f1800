//! Turns real rows into trials for a bound: items, groups or clusters, each caught or missed.

use std::ops::Range;
use std::sync::Arc;

use crate::parallel;
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run, same_item};
use crate::policy::decision::CountedRow;
use crate::queue::{NO_GROUP, Queue, Time, Truth};

/// A cluster is missed by a share, so it is counted in this many parts. Every number up to 16 divides it.
const PARTS_OF_A_CLUSTER: u64 = 720_720;

/// The time at which the latest trials start is found among at most this many of them.
const MOST_TIMES_SORTED: usize = 50_000;

/// Who says that a trial is real.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Label {
    /// The file calls the trial real.
    Real,
    /// Only a review calls the trial real. Someone chose to look at it, so it is no part of a random sample.
    Reviewed,
    /// The trial has no real row, and counts as a missed incident when an unsure row of it closes.
    Unsure,
}

/// One item or one group.
#[derive(Clone)]
struct Trial {
    /// The trial's real rows in [`Run::rows`], or else its unsure rows.
    rows: Range<u32>,
    /// In parts of an incident.
    weight: u64,
    label: Label,
    /// The time of the trial's earliest row, which may be unknown.
    time: Time,
}

/// Some trials, which one thread has made.
#[derive(Clone)]
struct Run {
    /// The rows of all the trials, one trial after another.
    rows: Arc<Vec<CountedRow>>,
    list: Vec<Trial>,
}

/// A queue's real and unsure incidents, under one way of joining rows.
pub(super) struct Trials<'a> {
    queue: &'a Queue,
    runs: Vec<Run>,
    /// How many parts of weight make one incident.
    parts: u64,
}

/// Makes the trials of one [`Run`].
struct RunBuilder<'a> {
    queue: &'a Queue,
    rows: Vec<CountedRow>,
    list: Vec<Trial>,
}

impl RunBuilder<'_> {
    /// Joins `rows` into trials. All the rows of a trial must be among them.
    fn run_of(queue: &Queue, rows: &[u32], joining: Joining, counted: &impl Fn(usize) -> Option<CountedRow>) -> Run {
        // There is at most a trial for each row, so neither list has to grow.
        let mut builder =
            RunBuilder { queue, rows: Vec::with_capacity(rows.len()), list: Vec::with_capacity(rows.len()) };
        let rows = rows.iter().filter_map(|&row| counted(row as usize));
        each_run(rows, |row| joining.key(queue, row), counted, |rows| builder.add(rows, joining));
        Run { rows: Arc::new(builder.rows), list: builder.list }
    }

    /// Adds the trial that the rows of one incident make, unless they weigh nothing.
    fn add(&mut self, rows: &mut Vec<CountedRow>, joining: Joining) {
        let queue = self.queue;
        if let [row] = rows[..]
            && row.weight == 1
            && queue.label_of(row.row) == Truth::Real
            && queue.truth[row.row] == Truth::Real
        {
            // Nearly every trial is one plain real row, which needs no sorting out.
            return self.push(&[row], 1, Label::Real, queue.time_of(row.row));
        }
        let has_real = rows.iter().any(|row| row.weight > 0 && queue.truth[row.row] == Truth::Real);
        rows.retain(|row| row.weight > 0 && (!has_real || queue.truth[row.row] == Truth::Real));
        let Some(weight) = joining.weight(queue, rows) else { return };
        rows.sort_unstable_by_key(|row| (queue.repeated(row.row), row.row));
        let label = match has_real {
            true if rows.iter().any(|row| queue.label_of(row.row) != Truth::Unlabelled) => Label::Real,
            true => Label::Reviewed,
            false => Label::Unsure,
        };
        let time = rows.iter().filter_map(|row| queue.time_of(row.row)).min();
        self.push(rows, weight, label, time);
    }

    #[inline]
    fn push(&mut self, rows: &[CountedRow], weight: u64, label: Label, time: Option<Time>) {
        let start = self.rows.len() as u32;
        self.rows.extend_from_slice(rows);
        self.list.push(Trial {
            rows: start..self.rows.len() as u32,
            weight,
            label,
            time: time.unwrap_or(Time::UNKNOWN),
        });
    }
}

impl Run {
    #[inline]
    fn rows_of(&self, trial: &Trial) -> &[CountedRow] {
        &self.rows[trial.rows.start as usize..trial.rows.end as usize]
    }
}

impl<'a> Trials<'a> {
    /// Joins `rows`, which are the real and the unsure rows, into trials. `counted` gives `None` for a row that is left
    /// out.
    pub(crate) fn of(
        queue: &'a Queue,
        rows: &[u32],
        joining: Joining,
        counted: impl Fn(usize) -> Option<CountedRow> + Sync,
    ) -> Trials<'a> {
        // A row that stands alone is a trial by itself, so any thread can take it.
        let made = parallel::map_runs(rows.len(), |places| {
            let (alone, joined): (Vec<u32>, Vec<u32>) =
                rows[places].iter().partition(|&&row| joining.key(queue, row as usize).is_none());
            (RunBuilder::run_of(queue, &alone, joining, &counted), joined)
        });
        let (mut runs, joined): (Vec<Run>, Vec<Vec<u32>>) = made.into_iter().unzip();
        runs.push(RunBuilder::run_of(queue, &parallel::joined(joined), joining, &counted));
        Trials { queue, runs, parts: 1 }
    }

    /// The same trials, where the trials of one cluster share one incident's weight and the time of the first.
    pub(crate) fn in_clusters(&self, clusters: &[u32]) -> Trials<'a> {
        // Each trial's cluster and place, in one number that sorts by the cluster.
        let mut members: Vec<u64> = Vec::new();
        let mut runs = self.runs.clone();
        let mut list = Vec::new();
        for (run, copy) in self.runs.iter().zip(&mut runs) {
            for trial in &mut copy.list {
                let mut own = run.rows_of(trial).iter().map(|row| clusters[row.row]);
                match own.find(|&cluster| cluster != NO_GROUP) {
                    Some(cluster) if trial.label != Label::Unsure => {
                        members.push(u64::from(cluster) << 32 | list.len() as u64);
                        list.push(trial);
                    }
                    _ => trial.weight = trial.weight.saturating_mul(PARTS_OF_A_CLUSTER),
                }
            }
        }
        members.sort_unstable();
        let mut places = Vec::new();
        for cluster in members.chunk_by(|one, other| one >> 32 == other >> 32) {
            places.clear();
            places.extend(cluster.iter().map(|&member| member as u32 as usize));
            share_one_incident(&mut list, &places);
        }
        Trials { queue: self.queue, runs, parts: PARTS_OF_A_CLUSTER }
    }

    /// For each of `shares`, the time from which about that share of the dated trials came.
    pub(crate) fn starts_of_latest<const N: usize>(&self, shares: [f64; N]) -> [Option<Time>; N] {
        let len: usize = self.runs.iter().map(|run| run.list.len()).sum();
        let spread = self.runs.iter().flat_map(|run| &run.list).step_by(len.div_ceil(MOST_TIMES_SORTED).max(1));
        let mut dated: Vec<(Time, u64)> =
            spread.filter_map(|trial| Some((trial.time.known()?, trial.weight))).collect();
        dated.sort_unstable();
        let total: f64 = dated.iter().map(|&(_, weight)| weight as f64).sum();
        shares.map(|share| {
            let mut left = total * share;
            let start = dated.iter().rev().find(|&&(_, weight)| {
                left -= weight as f64;
                left <= 0.0
            });
            start.map(|&(time, _)| time)
        })
    }

    /// Each trial, with its rows.
    fn each(&self) -> impl Iterator<Item = (&Trial, &[CountedRow])> {
        self.runs.iter().flat_map(|run| run.list.iter().map(|trial| (trial, run.rows_of(trial))))
    }

    pub(crate) fn count_all(&self) -> MissCounts {
        self.count_from(Time::UNKNOWN)
    }

    /// Counts the trials from `start` on. An undated trial counts as earlier than any other.
    pub(crate) fn count_from(&self, start: Time) -> MissCounts {
        self.count(|trial, _| trial.time >= start)
    }

    /// Counts the trials that have a row which `passes`. `None` when every trial has such a row.
    pub(crate) fn count_if_some_fail(&self, passes: &dyn Fn(usize) -> bool) -> Option<MissCounts> {
        let some_fail = self.each().any(|(_, rows)| !rows.iter().any(|row| passes(row.row)));
        some_fail.then(|| self.count(|_, rows| rows.iter().any(|row| passes(row.row))))
    }

    /// Counts the trials that `keep` takes, by what closes them.
    fn count(&self, keep: impl Fn(&Trial, &[CountedRow]) -> bool) -> MissCounts {
        let mut real = ClosedCountsBuilder::new(self.queue);
        let mut reviewed = ClosedCountsBuilder::new(self.queue);
        let mut unsure = ClosedCountsBuilder::new(self.queue);
        for (trial, rows) in self.each().filter(|(trial, rows)| keep(trial, rows)) {
            let items = rows.chunk_by(same_item(self.queue));
            match trial.label {
                Label::Unsure => unsure.add_item(rows, trial.weight),
                Label::Real if rows.len() == 1 => real.add_row(&rows[0], trial.weight),
                Label::Real => real.add(items, trial.weight),
                Label::Reviewed => {
                    real.add(items.clone(), trial.weight);
                    reviewed.add(items, trial.weight);
                }
            }
        }
        let real = real.finish();
        MissCounts {
            total: real.total(),
            real,
            reviewed: reviewed.finish(),
            unsure: unsure.finish(),
            parts: self.parts,
        }
    }
}

/// Shares one incident's weight among the trials at `places`. The parts add up exactly, so that a cluster whose items
/// all close is one missed incident.
fn share_one_incident(list: &mut [&mut Trial], places: &[usize]) {
    let whole: u128 = places.iter().map(|&place| u128::from(list[place].weight)).sum();
    let time = places.iter().filter_map(|&place| list[place].time.known()).min().unwrap_or(Time::UNKNOWN);
    let mut so_far = 0;
    let mut given = 0;
    for &place in places {
        so_far += u128::from(list[place].weight);
        let due = (so_far * u128::from(PARTS_OF_A_CLUSTER) / whole) as u64;
        list[place].weight = due - given;
        list[place].time = time;
        given = due;
    }
}

/// Trials by what closes them, so that the misses of any setting are a look-up.
#[derive(Clone)]
pub(super) struct MissCounts {
    real: ClosedCounts,
    /// The weight of all real trials, in parts.
    total: u64,
    /// The real trials that only a review calls real.
    reviewed: ClosedCounts,
    unsure: ClosedCounts,
    /// How many parts of weight make one incident.
    parts: u64,
}

/// Whole incidents at one setting. A part of an incident is rounded against the setting.
#[derive(Clone, Copy)]
pub(super) struct Misses {
    pub missed: u64,
    pub caught: u64,
    /// Closed, and neither real nor benign to whoever looked.
    pub unsure: u64,
}

impl MissCounts {
    pub(crate) fn incidents(&self) -> u64 {
        self.total / self.parts
    }

    pub(crate) fn at(&self, open: usize, limit: f64) -> Misses {
        let missed = self.real.closed(open, limit).div_ceil(self.parts);
        let unsure = self.unsure.closed(open, limit).div_ceil(self.parts);
        Misses { missed, caught: self.incidents().saturating_sub(missed), unsure }
    }

    /// Caught incidents that only a review calls real.
    pub(crate) fn caught_by_review(&self, open: usize, limit: f64) -> u64 {
        (self.reviewed.total() - self.reviewed.closed(open, limit)).div_ceil(self.parts)
    }
}
