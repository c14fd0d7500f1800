//! Turns real rows into trials for a bound: items, groups or clusters, each caught or missed.

use std::ops::Range;

use crate::parallel;
use crate::policy::closed::{ClosedCounts, ClosedCountsBuilder, Joining, each_run, same_item};
use crate::policy::decision::CountedRow;
use crate::policy::grid::Grid;
use crate::queue::{NO_GROUP, Queue, Time, Truth};

/// A cluster is missed by a share, so it is counted in this many parts. Every number up to 16 divides it.
const PARTS_OF_A_CLUSTER: u64 = 720_720;

/// The time at which the latest trials start is found among at most this many of them.
const MOST_TIMES_SORTED: usize = 50_000;

const RISKS_FOR_A_GRID: usize = 256;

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
    /// The trial's real rows in [`FullRun::rows`], or else its unsure rows.
    rows: Range<u32>,
    /// In parts of an incident.
    weight: u64,
    label: Label,
    /// The time of the trial's earliest row, which may be unknown.
    time: Time,
}

/// A trial of one row, which the file calls real and which stands for one item. Nearly every trial is such, so it is small.
#[derive(Clone, Copy)]
struct PlainTrial {
    risk: f64,
    row: u32,
    bucket: u32,
    time: Time,
}

/// Some trials, which one thread has made.
enum Run {
    Plain(Vec<PlainTrial>),
    Full(FullRun),
}

#[derive(Default)]
struct FullRun {
    /// The rows of all the trials, one trial after another.
    rows: Vec<CountedRow>,
    list: Vec<Trial>,
}

/// A queue's real and unsure incidents, under one way of joining rows.
pub(super) struct Trials<'a> {
    queue: &'a Queue,
    runs: Vec<Run>,
    /// Only picks the quicker way to count.
    grid: Grid,
    /// How many parts of weight make one incident.
    parts: u64,
}

impl Run {
    /// The trials of `rows` that each stand alone.
    fn of_lone_rows(
        queue: &Queue,
        rows: &[u32],
        joining: Joining,
        counted: &impl Fn(usize) -> Option<CountedRow>,
    ) -> Run {
        let is_plain = |row: usize| {
            queue.truth[row] == Truth::Real && queue.label_of(row) == Truth::Real && queue.weight_of(row) == 1
        };
        if !rows.iter().all(|&row| is_plain(row as usize)) {
            return Run::of(queue, rows, joining, counted);
        }
        let mut plain = Vec::with_capacity(rows.len());
        for CountedRow { row, bucket, risk, .. } in rows.iter().filter_map(|&row| counted(row as usize)) {
            let time = queue.time_of(row).unwrap_or(Time::UNKNOWN);
            plain.push(PlainTrial { risk, row: row as u32, bucket: bucket as u32, time });
        }
        Run::Plain(plain)
    }

    /// Joins `rows` into trials. All the rows of a trial must be among them.
    fn of(queue: &Queue, rows: &[u32], joining: Joining, counted: &impl Fn(usize) -> Option<CountedRow>) -> Run {
        // There is at most a trial for each row, so neither list has to grow.
        let mut run = FullRun { rows: Vec::with_capacity(rows.len()), list: Vec::with_capacity(rows.len()) };
        let rows = rows.iter().filter_map(|&row| counted(row as usize));
        each_run(rows, |row| joining.key(queue, row), counted, |rows| run.add(queue, rows, joining));
        Run::Full(run)
    }

    /// Calls `visit` with each trial and its rows.
    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(&Trial, &[CountedRow])) {
        match self {
            Run::Plain(plain) => {
                for &PlainTrial { risk, row, bucket, time } in plain {
                    let row = CountedRow { row: row as usize, bucket: bucket as usize, risk, weight: 1 };
                    visit(&Trial { rows: 0..1, weight: 1, label: Label::Real, time }, &[row]);
                }
            }
            Run::Full(FullRun { rows, list }) => {
                for trial in list {
                    visit(trial, &rows[trial.rows.start as usize..trial.rows.end as usize]);
                }
            }
        }
    }

    fn len(&self) -> usize {
        match self {
            Run::Plain(plain) => plain.len(),
            Run::Full(full) => full.list.len(),
        }
    }
}

impl FullRun {
    /// Adds the trial that the rows of one incident make, unless they weigh nothing.
    fn add(&mut self, queue: &Queue, rows: &mut Vec<CountedRow>, joining: Joining) {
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
        self.push(rows, weight, label, time.unwrap_or(Time::UNKNOWN));
    }

    #[inline]
    fn push(&mut self, rows: &[CountedRow], weight: u64, label: Label, time: Time) {
        let start = self.rows.len() as u32;
        self.rows.extend_from_slice(rows);
        self.list.push(Trial { rows: start..self.rows.len() as u32, weight, label, time });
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
            (Run::of_lone_rows(queue, &alone, joining, &counted), joined)
        });
        let (mut runs, joined): (Vec<Run>, Vec<Vec<u32>>) = made.into_iter().unzip();
        runs.push(Run::of(queue, &parallel::joined(joined), joining, &counted));
        let risks =
            Vec::from_iter(rows.iter().take(RISKS_FOR_A_GRID).filter_map(|&row| Some(counted(row as usize)?.risk)));
        Trials { queue, runs, grid: Grid::fitting(&risks), parts: 1 }
    }

    /// The same trials, where the trials of one cluster share one incident's weight and the time of the first.
    pub(crate) fn in_clusters(&self, clusters: &[u32]) -> Trials<'a> {
        // Each trial's cluster and place, in one number that sorts by the cluster.
        let mut members: Vec<u64> = Vec::new();
        let mut all = FullRun { rows: Vec::with_capacity(self.len()), list: Vec::with_capacity(self.len()) };
        self.each(|trial, rows| {
            let mut weight = trial.weight;
            match rows.iter().map(|row| clusters[row.row]).find(|&cluster| cluster != NO_GROUP) {
                Some(cluster) if trial.label != Label::Unsure => {
                    members.push(u64::from(cluster) << 32 | all.list.len() as u64)
                }
                _ => weight = weight.saturating_mul(PARTS_OF_A_CLUSTER),
            }
            all.push(rows, weight, trial.label, trial.time);
        });
        members.sort_unstable();
        let mut places = Vec::new();
        for cluster in members.chunk_by(|one, other| one >> 32 == other >> 32) {
            places.clear();
            places.extend(cluster.iter().map(|&member| member as u32 as usize));
            share_one_incident(&mut all.list, &places);
        }
        Trials { queue: self.queue, runs: vec![Run::Full(all)], grid: self.grid, parts: PARTS_OF_A_CLUSTER }
    }

    /// For each of `shares`, the time from which about that share of the dated trials came.
    pub(crate) fn starts_of_latest<const N: usize>(&self, shares: [f64; N]) -> [Option<Time>; N] {
        let step = self.len().div_ceil(MOST_TIMES_SORTED).max(1);
        let mut dated: Vec<(Time, u64)> = Vec::new();
        let mut to_pass = 0;
        self.each(|trial, _| {
            if to_pass == 0 {
                dated.extend(trial.time.known().map(|time| (time, trial.weight)));
                to_pass = step;
            }
            to_pass -= 1;
        });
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

    fn len(&self) -> usize {
        self.runs.iter().map(Run::len).sum()
    }

    /// Calls `visit` with each trial and its rows.
    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(&Trial, &[CountedRow])) {
        for run in &self.runs {
            run.each(&mut visit);
        }
    }

    pub(crate) fn count_all(&self) -> MissCounts {
        self.count_from(Time::UNKNOWN)
    }

    /// Counts the trials from `start` on. An undated trial counts as earlier than any other.
    pub(crate) fn count_from(&self, start: Time) -> MissCounts {
        self.count(|trial, _| trial.time >= start)
    }

    /// Counts the trials that have a row which `passes`. `None` when every trial has such a row.
    pub(crate) fn count_if_some_fail(&self, passes: &(dyn Fn(usize) -> bool + Sync)) -> Option<MissCounts> {
        let mut some_fail = false;
        self.each(|_, rows| some_fail = some_fail || !rows.iter().any(|row| passes(row.row)));
        some_fail.then(|| self.count(|_, rows| rows.iter().any(|row| passes(row.row))))
    }

    /// Counts the trials that `keep` takes, by what closes them.
    fn count(&self, keep: impl Fn(&Trial, &[CountedRow]) -> bool + Sync) -> MissCounts {
        let share = self.runs.len().div_ceil(parallel::threads());
        let mut shares = parallel::map_items(self.runs.chunks(share), |runs| self.gather(runs, &keep)).into_iter();
        let first = shares.next().expect("trials have at least one run");
        let Gathered { real, reviewed, unsure } = shares.fold(first, Gathered::with);
        let real = real.finish();
        MissCounts {
            total: real.total(),
            real,
            reviewed: reviewed.finish(),
            unsure: unsure.finish(),
            parts: self.parts,
        }
    }

    fn gather(&self, runs: &[Run], keep: &impl Fn(&Trial, &[CountedRow]) -> bool) -> Gathered {
        let mut real = ClosedCountsBuilder::on_grid(self.queue, self.grid);
        let mut reviewed = ClosedCountsBuilder::new(self.queue);
        let mut unsure = ClosedCountsBuilder::new(self.queue);
        for run in runs {
            run.each(
                #[inline(always)]
                |trial, rows| match (trial.label, rows) {
                    _ if !keep(trial, rows) => {}
                    (Label::Real, [row]) => real.add_row(row, trial.weight),
                    (Label::Real, _) => real.add(rows.chunk_by(same_item(self.queue)), trial.weight),
                    (Label::Reviewed, _) => {
                        real.add(rows.chunk_by(same_item(self.queue)), trial.weight);
                        reviewed.add(rows.chunk_by(same_item(self.queue)), trial.weight);
                    }
                    (Label::Unsure, _) => unsure.add_item(rows, trial.weight),
                },
            );
        }
        Gathered { real, reviewed, unsure }
    }
}

/// What one thread has gathered for the lists of the same names in [`MissCounts`].
struct Gathered {
    real: ClosedCountsBuilder,
    reviewed: ClosedCountsBuilder,
    unsure: ClosedCountsBuilder,
}

impl Gathered {
    fn with(mut self, other: Gathered) -> Gathered {
        self.real.absorb(other.real);
        self.reviewed.absorb(other.reviewed);
        self.unsure.absorb(other.unsure);
        self
    }
}

/// Shares one incident's weight among the trials at `places`. The parts add up exactly, so that a cluster whose items
/// all close is one missed incident.
fn share_one_incident(list: &mut [Trial], places: &[usize]) {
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
