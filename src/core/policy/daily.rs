//! Escalations day by day, for any setting.

use std::ops::Range;

use super::Floor;
use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::grid::Grid;
use crate::parallel;
use crate::queue::{Calendar, Time};

/// The counts by risk of each day.
pub(crate) struct Daily {
    levels: usize,
    /// The length of the calendar.
    pub days: usize,
    /// The days that figures per day are taken over.
    pub span: Range<usize>,
    /// The days that have items, each with counts per bucket.
    busy: Vec<BusyDay>,
}

/// A day that has items. Both lists go by bucket.
struct BusyDay {
    day: usize,
    counts_by_risk: Vec<CumulativeCounts>,
    totals: Vec<u64>,
}

pub(crate) struct DailyBuilder<'a> {
    calendar: &'a Calendar,
    levels: usize,
    /// The empty builder that a day's buckets start from.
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
            if day.is_empty() {
                *day = other;
                continue;
            }
            for (own, other) in day.iter_mut().zip(other) {
                own.absorb(other);
            }
        }
    }

    pub(crate) fn finish(self) -> Daily {
        let DailyBuilder { levels, builders, .. } = self;
        let days = builders.len();
        let busy_days = builders.into_iter().enumerate().filter(|(_, day)| !day.is_empty());
        let busy = parallel::map_items(busy_days, |(day, builders)| {
            let counts_by_risk = CountsBuilder::finish_all(builders);
            BusyDay { day, totals: counts_by_risk.iter().map(CumulativeCounts::total).collect(), counts_by_risk }
        });
        let items: Vec<(usize, u64)> = busy.iter().map(|busy| (busy.day, busy.totals.iter().sum())).collect();
        Daily { levels, days, span: span_without_strays(&items).unwrap_or(0..days), busy }
    }
}

impl Daily {
    /// For each day with items: the day's index, all escalations, and the items at or above the floor.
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
    let kept = without_distant_days(days)?;
    let typical = size_of_typical_day(kept)?;
    let first_full = kept.iter().position(|day| is_full(day.1, typical))?;
    let last_full = kept.iter().rposition(|day| is_full(day.1, typical))?;
    let full = span(&kept[first_full..=last_full])?;
    let whole = span(kept)?;
    // A quiet first or last day is part of a long export.
    Some(if full.len() * 10 < whole.len() * 9 { full } else { whole })
}

/// Parts the days at their widest gap and drops the smaller side, for as long as that side is far off and few.
fn without_distant_days(days: &[(usize, u64)]) -> Option<&[(usize, u64)]> {
    const LEAST_GAP_DAYS: usize = 30;
    const STRAY_SHARE: f64 = 0.05;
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
    Some(kept)
}

/// How many items the day of the typical item has.
fn size_of_typical_day(days: &[(usize, u64)]) -> Option<u64> {
    let mut sizes: Vec<u64> = days.iter().map(|day| day.1).collect();
    sizes.sort_unstable();
    let mut left = items(days).div_ceil(2);
    sizes.into_iter().find(|&size| {
        left = left.saturating_sub(size);
        left == 0
    })
}

/// Whether a day has more than stray items. A queue that always has one or two items a day has no strays.
fn is_full(size: u64, typical: u64) -> bool {
    typical < 10 || size > (typical / 50).max(2)
}

/// From the first of `days` to the last. `None` when there are none.
fn span(days: &[(usize, u64)]) -> Option<Range<usize>> {
    Some(days.first()?.0..days.last()?.0 + 1)
}

fn items(days: &[(usize, u64)]) -> u64 {
    days.iter().map(|day| day.1).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn month(items: u64) -> impl Iterator<Item = (usize, u64)> {
        (100..130).map(move |day| (day, items))
    }

    fn span(days: Vec<(usize, u64)>) -> Range<usize> {
        span_without_strays(&days).unwrap()
    }

    #[test]
    fn strays_at_either_end_do_not_lengthen_a_queue() {
        assert_eq!(span([(0, 1), (40, 3)].into_iter().chain(month(80)).chain([(900, 2)]).collect()), 100..130);
        assert_eq!(span((0..100).map(|day| (day, 2)).chain(month(80)).collect()), 100..130);
        assert_eq!(span([(0, 1)].into_iter().chain(month(1)).collect()), 100..130);
        assert_eq!(span([(99, 1)].into_iter().chain(month(80)).collect()), 99..130);
        assert_eq!(span(vec![(0, 1), (20, 2), (90, 1)]), 0..91);
    }
}
