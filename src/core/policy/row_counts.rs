//! The one pass over a queue's rows that an index needs, shared among the cores.

use std::ops::Range;

use foldhash::HashSet;
use multiversion::multiversion;

use super::cumulative::CountsBuilder;
use super::daily::DailyBuilder;
use super::grid::{Grid, Step};
use super::{Decider, Eligibility};
use crate::parallel;
use crate::queue::{Calendar, Effect, Queue, Time};

/// Fewer rows are counted sooner than two threads' counts are merged.
const LEAST_ROWS_FOR_A_THREAD: usize = if cfg!(test) { 8 } else { 100_000 };
/// Few enough for their risks and steps to stay in the nearest cache.
const ROWS_AT_ONCE: usize = if cfg!(test) { 5 } else { 1024 };

/// What one thread has counted of its share of the rows.
pub(super) struct RowCounts<'a> {
    /// By bucket, then truth.
    pub(crate) by_risk: Vec<CountsBuilder>,
    pub(crate) daily: Option<DailyBuilder<'a>>,
    /// By truth.
    pub excluded: [u64; 3],
    pub unreadable: u64,
}

impl<'a> RowCounts<'a> {
    pub(crate) fn of(queue: &Queue, decider: &Decider, calendar: Option<&'a Calendar>) -> RowCounts<'a> {
        let len = queue.len();
        let (grid, repeats) = grid_and_repeats(queue, decider);
        let share = len.div_ceil(parallel::threads()).max(LEAST_ROWS_FOR_A_THREAD);
        let shares = parallel::map_runs_of(share, len, |rows| {
            let mut counts = RowCounts::empty(queue, calendar, grid, repeats);
            let mut keys = Keys::default();
            for first in rows.clone().step_by(ROWS_AT_ONCE) {
                counts.add(queue, decider, grid, first..rows.end.min(first + ROWS_AT_ONCE), &mut keys);
            }
            counts
        });
        shares.into_iter().reduce(RowCounts::with).unwrap_or_else(|| RowCounts::empty(queue, calendar, grid, repeats))
    }

    /// `repeats` is how often a risk occurs in the queue, on average.
    fn empty(queue: &Queue, calendar: Option<&'a Calendar>, grid: Grid, repeats: usize) -> RowCounts<'a> {
        let levels = queue.scale.len();
        RowCounts {
            by_risk: vec![CountsBuilder::new(grid, repeats > 8); (levels + 1) * 3],
            daily: calendar.map(|calendar| DailyBuilder::new(calendar, levels, grid, repeats)),
            excluded: [0; 3],
            unreadable: 0,
        }
    }

    /// Counts a short run of rows, a column at a time.
    #[inline(never)]
    fn add(&mut self, queue: &Queue, decider: &Decider, grid: Grid, rows: Range<usize>, keys: &mut Keys) {
        let unusual = decider.unusual(rows.clone());
        for &row in &unusual {
            if queue.marks[row].any_unreadable() || decider.excepted(row).effect == Effect::Open {
                self.unreadable += queue.weight_of(row);
            }
        }
        keys.fill(queue, decider, grid, rows.clone(), &unusual);
        let Keys { risks, steps, buckets, cells } = &*keys;
        let truths = &queue.truth[rows.clone()];
        add_steps(&mut self.by_risk, cells, steps, |counts, at| {
            let weight = queue.weight_of(rows.start + at);
            if risks[at].is_nan() {
                self.excluded[truths[at] as usize] += weight;
            } else {
                counts.add(risks[at], weight);
            }
        });
        let (Some(daily), Some(times)) = (&mut self.daily, &queue.time) else { return };
        // Most rows are of the day of the row before, so they are counted in runs.
        let times = &times[rows.clone()];
        let mut end = 0;
        while let Some(first) = (end..times.len()).find(|&at| times[at] != Time::UNKNOWN && !risks[at].is_nan()) {
            let (day, seconds) = daily.day_of(times[first]);
            end = first + 1 + Time::leading_within(&times[first + 1..], seconds);
            add_steps(day, &buckets[first..end], &steps[first..end], |counts, at| {
                if !risks[first + at].is_nan() {
                    counts.add(risks[first + at], queue.weight_of(rows.start + first + at));
                }
            });
        }
    }

    /// Takes in what another thread has counted.
    fn with(mut self, other: RowCounts<'a>) -> RowCounts<'a> {
        for (own, other) in self.by_risk.iter_mut().zip(other.by_risk) {
            own.absorb(other);
        }
        if let (Some(own), Some(other)) = (&mut self.daily, other.daily) {
            own.absorb(other);
        }
        for (own, other) in self.excluded.iter_mut().zip(other.excluded) {
            *own += other;
        }
        self.unreadable += other.unreadable;
        self
    }
}

/// Where each of a short run of rows is counted.
#[derive(Default)]
struct Keys {
    risks: Vec<f64>,
    steps: Vec<Step>,
    buckets: Vec<u16>,
    /// By bucket, then truth.
    cells: Vec<u16>,
}

impl Keys {
    fn fill(&mut self, queue: &Queue, decider: &Decider, grid: Grid, rows: Range<usize>, unusual: &[usize]) {
        self.risks.resize(rows.len(), 0.0);
        self.steps.resize(rows.len(), Step::OFF_GRID);
        self.buckets.resize(rows.len(), 0);
        self.cells.resize(rows.len(), 0);
        work_out(self, queue, decider, grid, rows, unusual);
    }
}

/// Plain x86-64 takes two risks at a time, so a second copy of this function is compiled for processors that take more.
#[multiversion(targets("x86_64+avx2"))]
fn work_out(keys: &mut Keys, queue: &Queue, decider: &Decider, grid: Grid, rows: Range<usize>, unusual: &[usize]) {
    let Keys { risks, steps, buckets, cells } = keys;
    decider.fill_risks(rows.clone(), unusual, risks);
    // A step counts one item, so rows with weights stay off the grid.
    if queue.weight.is_none() {
        for (step, &risk) in steps.iter_mut().zip(&*risks) {
            *step = grid.step(risk);
        }
    }
    decider.fill_buckets(rows.clone(), queue.scale.len(), buckets);
    for ((cell, &bucket), &truth) in cells.iter_mut().zip(&*buckets).zip(&queue.truth[rows]) {
        *cell = bucket * 3 + truth as u16;
    }
}

/// Counts each step in the builder at its place, and hands the steps that are off the grid to `other`, by their
/// position. The function is kept out of its caller, so that the loop has the registers to itself.
#[inline(never)]
fn add_steps(
    builders: &mut [CountsBuilder],
    places: &[u16],
    steps: &[Step],
    mut other: impl FnMut(&mut CountsBuilder, usize),
) {
    for (at, (&place, &step)) in places.iter().zip(steps).enumerate() {
        let counts = &mut builders[usize::from(place)];
        if !counts.add_step(step) {
            other(counts, at);
        }
    }
}

/// The grid that suits a queue, and how often a risk occurs in the queue. Both come from a sample, and only pick the
/// quicker way to count.
fn grid_and_repeats(queue: &Queue, decider: &Decider) -> (Grid, usize) {
    let risks = queue.spread_rows(60_000).filter_map(|row| match decider.eligibility(row) {
        Eligibility::Candidate(risk) => Some(risk),
        _ => None,
    });
    let risks: Vec<f64> = risks.collect();
    let distinct = risks.iter().map(|risk| risk.to_bits()).collect::<HashSet<_>>().len();
    (Grid::fitting(&risks), if distinct * 2 > risks.len() { 1 } else { queue.len() / distinct.max(1) })
}
