//! Tunes on the earlier part of a queue, and shows what that setting did on the later part.

use jiff::civil::Date;

use super::{Bar, Counts, Cut, Evidence, Floor, Goals, Index, Setting, bound};
use crate::queue::{Calendar, Queue};

/// The share of the items that tuning may see.
const EARLIER_SHARE: f64 = 2.0 / 3.0;

#[derive(Clone)]
pub struct Backtest {
    earlier: Evidence,
    later: Index,
    /// The first day of the later part.
    pub split: Date,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    pub setting: Setting,
    /// The earlier part certified the bar. Otherwise the current bar stands in.
    pub tuned: bool,
    pub earlier: BacktestPart,
    pub later: BacktestPart,
    /// The later part missed more than the target, and more often than the earlier part did.
    pub misses_drifted: bool,
    /// The later part misses more than the target beyond what chance explains (one-sided, 5%).
    pub beyond_chance: bool,
    /// The share of items closed moved by ten points or more.
    pub closures_drifted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BacktestPart {
    pub counts: Counts,
    pub incidents: u64,
    pub missed: u64,
}

impl BacktestPart {
    pub fn miss_rate(&self) -> f64 {
        self.missed as f64 / self.incidents.max(1) as f64
    }

    pub fn closed_share(&self) -> f64 {
        self.counts.closed() as f64 / self.counts.total().max(1) as f64
    }
}

impl Backtest {
    /// `None` for a queue of one day. A group goes wholly to the part in which it starts.
    pub fn split(queue: &Queue, cut: Cut, calendar: &Calendar) -> Option<Backtest> {
        let first_later = first_later_day(queue, calendar)?;
        let split = *calendar.dates().get(first_later)?;
        let is_early = |row| queue.time_of(row).map(|time| calendar.day_of(time) < first_later);
        let mut early_groups = Vec::new();
        for group in (0..queue.len()).filter_map(|row| queue.group_of(row).filter(|_| is_early(row) == Some(true))) {
            early_groups.resize(early_groups.len().max(group as usize + 1), false);
            early_groups[group as usize] = true;
        }
        let side = |row| match queue.group_of(row) {
            Some(group) if early_groups.get(group as usize) == Some(&true) => Some(true),
            _ => is_early(row),
        };
        let [earlier, later] = [true, false].map(|is_early| {
            let rows: Vec<usize> = (0..queue.len()).filter(|&row| side(row) == Some(is_early)).collect();
            queue.select(&rows)
        });
        let (earlier, later) = rayon::join(
            || Evidence::of_queue(&earlier, &Index::build(&earlier, cut, None)),
            || Index::build(&later, cut, None),
        );
        Some(Backtest { earlier, later, split })
    }

    pub fn trial(&self, floor: Floor, fallback: Bar, goals: &Goals) -> Trial {
        let tuned = self.earlier.best_bar(floor, goals);
        Trial { tuned: tuned.is_some(), ..self.trial_of(Setting { bar: tuned.unwrap_or(fallback), floor }, goals) }
    }

    pub fn trial_of(&self, setting: Setting, goals: &Goals) -> Trial {
        let [earlier, later] = [self.earlier.index(), &self.later].map(|index| {
            let incidents = index.incidents(setting.floor, index.cut.limit(setting.bar));
            BacktestPart { counts: index.counts(setting), incidents: incidents.real, missed: incidents.missed }
        });
        let sizeable = earlier.counts.total().min(later.counts.total()) >= 200;
        Trial {
            setting,
            tuned: false,
            earlier,
            later,
            misses_drifted: later.miss_rate() > goals.max_miss.max(earlier.miss_rate()),
            beyond_chance: bound::is_within(
                later.incidents - later.missed,
                later.incidents,
                0.05,
                1.0 - goals.max_miss,
            ),
            closures_drifted: sizeable && (later.closed_share() - earlier.closed_share()).abs() >= 0.1,
        }
    }
}

/// The day that parts the items most nearly into two thirds and one. `None` for a queue of one day.
pub(crate) fn first_later_day(queue: &Queue, calendar: &Calendar) -> Option<usize> {
    let mut so_far = vec![0; calendar.dates().len()];
    for (row, time) in (0..queue.len()).filter_map(|row| Some((row, queue.time_of(row)?))) {
        so_far[calendar.day_of(time)] += queue.weight_of(row);
    }
    (1..so_far.len()).for_each(|day| so_far[day] += so_far[day - 1]);
    let wanted = (*so_far.last()? as f64 * EARLIER_SHARE).round() as u64;
    (1..so_far.len()).min_by_key(|&day| so_far[day - 1].abs_diff(wanted))
}
