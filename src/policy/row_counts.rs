//! The one pass over a queue's rows that an index needs, shared among the cores.

use std::ops::Range;

use rayon::prelude::*;

use super::Decider;
use super::cumulative::CountsBuilder;
use super::daily::DailyBuilder;
use super::decision::CountedRow;
use crate::queue::{Calendar, Effect, Queue};

/// Fewer rows are counted sooner than two threads' counts are merged.
const LEAST_ROWS_FOR_A_THREAD: usize = if cfg!(test) { 8 } else { 100_000 };

pub(super) struct RowCounts<'a> {
    /// By bucket, then truth.
    pub by_risk: Vec<CountsBuilder>,
    pub daily: Option<DailyBuilder<'a>>,
    /// By truth.
    pub excluded: [u64; 3],
    pub unreadable: u64,
}

impl<'a> RowCounts<'a> {
    /// `repeats` is how often a risk occurs in the queue, on average.
    pub fn of(queue: &Queue, decider: &Decider, calendar: Option<&'a Calendar>, repeats: usize) -> RowCounts<'a> {
        let (len, levels) = (queue.len(), queue.scale.len());
        let empty = || RowCounts {
            by_risk: vec![CountsBuilder::new(repeats > 8); (levels + 1) * 3],
            daily: calendar.map(|calendar| DailyBuilder::new(calendar, levels, repeats)),
            excluded: [0; 3],
            unreadable: 0,
        };
        let run = len.div_ceil(rayon::current_num_threads()).max(LEAST_ROWS_FOR_A_THREAD);
        let of_run = |first: usize| empty().with_rows(queue, decider, first..len.min(first + run));
        (0..len).into_par_iter().step_by(run).map(of_run).reduce_with(RowCounts::with).unwrap_or_else(empty)
    }

    fn with_rows(mut self, queue: &Queue, decider: &Decider, rows: Range<usize>) -> RowCounts<'a> {
        let (truths, marks) = (queue.truth.as_slice(), queue.marks.as_slice());
        let times = queue.time.as_deref().map_or(&[][..], Vec::as_slice);
        for row in rows {
            let truth = truths[row] as usize;
            if marks[row].any_unreadable() || decider.excepted(row).effect == Effect::Open {
                self.unreadable += queue.weight_of(row);
            }
            let Some(entry) = CountedRow::of(queue, decider, row) else {
                self.excluded[truth] += queue.weight_of(row);
                continue;
            };
            self.by_risk[entry.bucket * 3 + truth].add(entry.risk, entry.weight);
            if let (Some(daily), Some(time)) = (&mut self.daily, times.get(row).and_then(|time| time.known())) {
                daily.add(time, entry);
            }
        }
        self
    }

    fn with(mut self, other: RowCounts<'a>) -> RowCounts<'a> {
        self.by_risk.iter_mut().zip(other.by_risk).for_each(|(own, other)| own.absorb(other));
        self.daily.iter_mut().zip(other.daily).for_each(|(own, other)| own.absorb(other));
        self.excluded.iter_mut().zip(other.excluded).for_each(|(own, other)| *own += other);
        self.unreadable += other.unreadable;
        self
    }
}
