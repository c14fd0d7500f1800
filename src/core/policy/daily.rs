//! Escalations day by day, for any setting.

use std::ops::Range;

use rayon::prelude::*;

use super::Floor;
use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::grid::Grid;
use crate::queue::{Calendar, Time};

pub(crate) struct Daily {
    levels: usize,
    pub days: usize,
    /// The days that figures per day are taken over.
    pub span: Range<usize>,
    /// The days that have items, each with counts per bucket.
    busy: Vec<BusyDay>,
}

struct BusyDay {
    day: usize,
    counts_by_risk: Vec<CumulativeCounts>,
    totals: Vec<u64>,
}

pub(crate) struct DailyBuilder<'a> {
    calendar: &'a Calendar,
    levels: usize,
    fresh: CountsBuilder,
    /// By day, then bucket. Empty for a day with no item.
    builders: Vec<Vec<CountsBuilder>>,
}

impl<'a> DailyBuilder<'a> {
    /// `repeats` is how often a risk occurs in the queue, on average.
    pub(crate) fn new(calendar: &'a Calendar, levels: usize, grid: Grid, repeats: usize) -> DailyBuilder<'a> {
        let days = calendar.dates().len();
        let fresh = CountsBuilder::new(grid, repeats > 4 * days * (levels + 1));
        DailyBuilder { calendar, levels, fresh, builders: vec![Vec::new(); days] }
    }

    /// The counts of a time's day, by bucket, and the seconds that the day spans.
    #[inline]
    pub(crate) fn day_of(&mut self, time: Time) -> (&mut [CountsBuilder], Range<i64>) {
        let day = self.calendar.day_of(time);
        let builders = &mut self.builders[day];
        if builders.is_empty() {
            builders.resize(self.levels + 1, self.fresh.clone());
        }
        (builders, self.calendar.seconds_of(day))
    }

    /// Takes in what another thread has counted.
    pub(crate) fn absorb(&mut self, other: DailyBuilder) {
        for (day, other) in self.builders.iter_mut().zip(other.builders) {
            match day.is_empty() {
                true => *day = other,
                false => day.iter_mut().zip(other).for_each(|(own, other)| own.absorb(other)),
            }
        }
    }

    pub(crate) fn finish(self) -> Daily {
        let DailyBuilder { levels, builders, .. } = self;
        let days = builders.len();
        let busy = builders.into_par_iter().enumerate().filter(|(_, day)| !day.is_empty()).map(|(day, builders)| {
            let counts_by_risk = CountsBuilder::finish_all(builders);
            BusyDay { day, totals: counts_by_risk.iter().map(CumulativeCounts::total).collect(), counts_by_risk }
        });
        let busy: Vec<BusyDay> = busy.collect();
        let items: Vec<(usize, u64)> = busy.iter().map(|busy| (busy.day, busy.totals.iter().sum())).collect();
        Daily { levels, days, span: span_without_strays(&items).unwrap_or(0..days), busy }
    }
}

impl Daily {
    /// For each day with items: its index, all escalations, and those at or above the floor.
    pub(crate) fn escalations(&self, floor: Floor, limit: f64) -> impl Iterator<Item = (usize, u64, u64)> {
        let open = floor.open_buckets(self.levels);
        self.busy.iter().map(move |BusyDay { day, counts_by_risk, totals }| {
            let closed: u64 = counts_by_risk[..open].iter().map(|counts| counts.under(limit)).sum();
            let forced = totals[floor.position(self.levels)..self.levels].iter().sum();
            (*day, totals.iter().sum::<u64>() - closed, forced)
        })
    }
}

/// The days that a queue covers, given the items of each day that has any. A mistyped year, or a few old items that
/// were closed late, would spread the load over so many days that any budget holds.
fn span_without_strays(days: &[(usize, u64)]) -> Option<Range<usize>> {
    const LEAST_GAP_DAYS: usize = 30;
    const STRAY_SHARE: f64 = 0.05;
    let span = |days: &[(usize, u64)]| Some(days.first()?.0..days.last()?.0 + 1);
    let items = |days: &[(usize, u64)]| days.iter().map(|day| day.1).sum::<u64>();
    let mut kept = days;
    while let Some(after) = (1..kept.len()).max_by_key(|&after| kept[after].0 - kept[after - 1].0) {
        let (earlier, later) = kept.split_at(after);
        let most = if items(earlier) < items(later) { later } else { earlier };
        let is_far = later[0].0 - earlier[after - 1].0 > LEAST_GAP_DAYS.max(span(most)?.len());
        if !is_far || (items(days) - items(most)) as f64 > STRAY_SHARE * items(days) as f64 {
            break;
        }
        kept = most;
    }
    // The day of the typical item: a queue that always has one or two a day has no strays.
    let mut sizes: Vec<u64> = kept.iter().map(|day| day.1).collect();
    sizes.sort_unstable();
    let mut left = items(kept).div_ceil(2);
    let typical = sizes.into_iter().find(|&size| {
        left = left.saturating_sub(size);
        left == 0
    })?;
    let is_full = |day: &(usize, u64)| typical < 10 || day.1 > (typical / 50).max(2);
    let full = span(&kept[kept.iter().position(is_full)?..=kept.iter().rposition(is_full)?])?;
    // A quiet first or last day is part of a long export.
    Some(if full.len() * 10 < span(kept)?.len() * 9 { full } else { span(kept)? })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strays_at_either_end_do_not_lengthen_a_queue() {
        let month = |items: u64| (100..130).map(move |day| (day, items));
        let span = |days: Vec<(usize, u64)>| span_without_strays(&days).unwrap();
        assert_eq!(span([(0, 1), (40, 3)].into_iter().chain(month(80)).chain([(900, 2)]).collect()), 100..130);
        assert_eq!(span((0..100).map(|day| (day, 2)).chain(month(80)).collect()), 100..130);
        assert_eq!(span([(0, 1)].into_iter().chain(month(1)).collect()), 100..130);
        assert_eq!(span([(99, 1)].into_iter().chain(month(80)).collect()), 99..130);
        assert_eq!(span(vec![(0, 1), (20, 2), (90, 1)]), 0..91);
    }
}
