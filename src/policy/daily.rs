//! Escalations day by day, for any setting.

use rayon::prelude::*;

use super::Floor;
use super::cumulative::{CountsBuilder, CumulativeCounts};
use super::index::{CountedRow, open_buckets};
use crate::queue::{Calendar, Queue};

pub struct Daily {
    levels: usize,
    pub days: usize,
    /// The days that have items, each with a ladder per bucket.
    busy: Vec<BusyDay>,
}

struct BusyDay {
    day: usize,
    counts_by_risk: Vec<CumulativeCounts>,
    totals: Vec<u64>,
}

impl Daily {
    /// `repeats` is how often a risk occurs in the queue, on average.
    pub fn build(
        queue: &Queue,
        calendar: &Calendar,
        repeats: usize,
        entries: impl Iterator<Item = CountedRow>,
    ) -> Daily {
        let (levels, days) = (queue.scale.len(), calendar.dates().len());
        let fresh = CountsBuilder::new(repeats > 4 * days * (levels + 1));
        let mut builders: Vec<Vec<CountsBuilder>> = vec![Vec::new(); days];
        for entry in entries {
            let Some(time) = queue.time_of(entry.row) else { continue };
            let day = &mut builders[calendar.day_of(time)];
            if day.is_empty() {
                day.resize(levels + 1, fresh.clone());
            }
            day[entry.bucket].add(entry.risk, entry.weight);
        }
        let busy = builders.into_par_iter().enumerate().filter(|(_, day)| !day.is_empty()).map(|(day, builders)| {
            let counts_by_risk = CountsBuilder::finish_all(builders);
            BusyDay { day, totals: counts_by_risk.iter().map(CumulativeCounts::total).collect(), counts_by_risk }
        });
        Daily { levels, days, busy: busy.collect() }
    }

    /// For each day with items: its index, all escalations, and those at or above the floor.
    pub fn escalations(&self, floor: Floor, limit: f64) -> impl Iterator<Item = (usize, u64, u64)> {
        let open = open_buckets(floor, self.levels);
        self.busy.iter().map(move |BusyDay { day, counts_by_risk, totals }| {
            let closed: u64 = counts_by_risk[..open].iter().map(|counts| counts.under(limit)).sum();
            let forced = totals[floor.position(self.levels)..self.levels].iter().sum();
            (*day, totals.iter().sum::<u64>() - closed, forced)
        })
    }
}
