//! Tunes on the earlier part of a queue, and shows what that setting did on the later part.

use jiff::civil::Date;

use super::{Bar, Counts, Cut, Evidence, Floor, Goals, Index, Setting, bound};
use crate::parallel;
use crate::queue::{Calendar, Queue};

/// The share of the items that tuning may see.
const EARLIER_SHARE: f64 = 2.0 / 3.0;

/// A queue, parted in time.
#[derive(Clone)]
pub struct Backtest {
    earlier: Evidence,
    later: Index,
    /// The first day of the later part.
    pub split: Date,
}

/// What one setting did in both parts.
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

/// What a setting did in one of the two parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BacktestPart {
    pub counts: Counts,
    pub incidents: u64,
    pub missed: u64,
}

impl BacktestPart {
    fn of(index: &Index, setting: Setting) -> BacktestPart {
        let incidents = index.incidents(setting.floor, index.cut.limit(setting.bar));
        BacktestPart { counts: index.counts(setting), incidents: incidents.real, missed: incidents.missed }
    }

    pub fn miss_rate(&self) -> f64 {
        self.missed as f64 / self.incidents.max(1) as f64
    }

    pub fn closed_share(&self) -> f64 {
        self.counts.closed() as f64 / self.counts.total().max(1) as f64
    }
}

impl Backtest {
    /// Parts a queue. `None` for a queue of one day. A group goes wholly to the part in which it starts.
    pub fn split(queue: &Queue, cut: Cut, calendar: &Calendar) -> Option<Backtest> {
        let first_later = first_later_day(queue, calendar)?;
        let split = *calendar.dates().get(first_later)?;
        let parting = Parting::new(queue, calendar, first_later);
        let earlier = parting.select(Side::Earlier);
        let later = parting.select(Side::Later);
        let (earlier, later) = parallel::join(
            || Evidence::of_queue(&earlier, &Index::build(&earlier, cut, None)),
            || Index::build(&later, cut, None),
        );
        Some(Backtest { earlier, later, split })
    }

    /// Tunes the bar on the earlier part and tries it on the later part. `fallback` stands in when no bar is certified.
    pub fn trial(&self, floor: Floor, fallback: Bar, goals: &Goals) -> Trial {
        let tuned = self.earlier.best_bar(floor, goals);
        Trial { tuned: tuned.is_some(), ..self.trial_of(Setting { bar: tuned.unwrap_or(fallback), floor }, goals) }
    }

    /// Tries a setting on both parts, with no tuning.
    pub fn trial_of(&self, setting: Setting, goals: &Goals) -> Trial {
        let earlier = BacktestPart::of(self.earlier.index(), setting);
        let later = BacktestPart::of(&self.later, setting);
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Earlier,
    Later,
}

/// Says which side of the split each row is on.
struct Parting<'a> {
    queue: &'a Queue,
    calendar: &'a Calendar,
    first_later: usize,
    /// Whether each group has a row before the split. Groups past the end of the list have none.
    early_groups: Vec<bool>,
}

impl<'a> Parting<'a> {
    fn new(queue: &'a Queue, calendar: &'a Calendar, first_later: usize) -> Parting<'a> {
        let mut parting = Parting { queue, calendar, first_later, early_groups: Vec::new() };
        for row in 0..queue.len() {
            if let Some(group) = queue.group_of(row)
                && parting.side_by_time(row) == Some(Side::Earlier)
            {
                let early_groups = &mut parting.early_groups;
                early_groups.resize(early_groups.len().max(group as usize + 1), false);
                early_groups[group as usize] = true;
            }
        }
        parting
    }

    /// `None` for a row with no time.
    #[inline]
    fn side_by_time(&self, row: usize) -> Option<Side> {
        let day = self.calendar.day_of(self.queue.time_of(row)?);
        Some(if day < self.first_later { Side::Earlier } else { Side::Later })
    }

    #[inline]
    fn side(&self, row: usize) -> Option<Side> {
        match self.queue.group_of(row) {
            Some(group) if self.early_groups.get(group as usize) == Some(&true) => Some(Side::Earlier),
            _ => self.side_by_time(row),
        }
    }

    /// The queue of the rows on one side.
    fn select(&self, side: Side) -> Queue {
        let rows: Vec<usize> = (0..self.queue.len()).filter(|&row| self.side(row) == Some(side)).collect();
        self.queue.select(&rows)
    }
}

/// The day that parts the items most nearly into two thirds and one. `None` for a queue of one day.
fn first_later_day(queue: &Queue, calendar: &Calendar) -> Option<usize> {
    let mut so_far = vec![0; calendar.dates().len()];
    for row in 0..queue.len() {
        if let Some(time) = queue.time_of(row) {
            so_far[calendar.day_of(time)] += queue.weight_of(row);
        }
    }
    for day in 1..so_far.len() {
        so_far[day] += so_far[day - 1];
    }
    let wanted = (*so_far.last()? as f64 * EARLIER_SHARE).round() as u64;
    (1..so_far.len()).min_by_key(|&day| so_far[day - 1].abs_diff(wanted))
}
