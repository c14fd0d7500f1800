//! What a setting saves and costs.

use super::incidents::Incidents;
use super::{Counts, Evidence, Floor, Goals, Index, Outcome, Setting};
use crate::queue::Truth;

/// Items that reach a person. A figure is `None` when the days, or the budget, are unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Load {
    pub items: u64,
    pub per_day: Option<f64>,
    pub peak_day: Option<u64>,
    pub over_budget: Option<bool>,
}

/// All that one setting saves and costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figures {
    pub setting: Setting,
    pub counts: Counts,
    pub incidents: Incidents,
    pub minutes_saved: f64,
    pub days: Option<u32>,
    /// All escalations.
    pub load: Load,
    /// Items at or above the floor.
    pub floor_load: Load,
    /// Items that only the floor kept open.
    pub overridden: u64,
    /// The real items among the overridden.
    pub incidents_saved: u64,
}

/// One bar of a sweep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    pub setting: Setting,
    pub counts: Counts,
    pub minutes_saved: f64,
    pub incidents_missed: u64,
    pub load: Load,
    pub certified: bool,
}

impl Index {
    /// The days that figures per day are taken over. `None` when the items have no times and the goals name no days.
    pub fn days(&self, goals: &Goals) -> Option<u32> {
        goals.days.or(self.daily.as_ref().map(|daily| daily.span.len() as u32))
    }

    /// The days of the calendar that figures per day are taken over, when stray items lie outside them.
    pub fn days_without_strays(&self) -> Option<std::ops::Range<usize>> {
        self.daily.as_ref().filter(|daily| daily.span.len() < daily.days).map(|daily| daily.span.clone())
    }

    fn load(&self, items: u64, peak_day: Option<u64>, goals: &Goals) -> Load {
        let per_day = self.days(goals).map(|days| items as f64 / f64::from(days));
        Load { items, per_day, peak_day, over_budget: per_day.zip(goals.budget).map(|(load, budget)| load > budget) }
    }

    pub fn figures(&self, setting: Setting, goals: &Goals) -> Figures {
        let limit = self.cut.limit(setting.bar);
        let counts = self.counts(setting);
        let at_floor = Truth::ALL.map(|truth| self.at_floor(truth, setting.floor, limit));
        let peaks = self.daily.as_ref().map(|daily| {
            let days = daily.escalations(setting.floor, limit);
            days.fold((0, 0), |peaks, (_, all, forced)| (all.max(peaks.0), forced.max(peaks.1)))
        });
        Figures {
            setting,
            counts,
            incidents: self.incidents(setting.floor, limit),
            minutes_saved: counts.of(Outcome::Cleared) as f64 * goals.minutes,
            days: self.days(goals),
            load: self.load(counts.escalated(), peaks.map(|peaks| peaks.0), goals),
            floor_load: self.load(at_floor.iter().map(|(all, _)| all).sum(), peaks.map(|peaks| peaks.1), goals),
            overridden: at_floor.iter().map(|(_, overridden)| overridden).sum(),
            incidents_saved: at_floor[Truth::Real as usize].1,
        }
    }

    /// The figures that are quick enough to take at every bar and floor. The peak day is not among them.
    pub fn stop(&self, evidence: &Evidence, setting: Setting, goals: &Goals) -> Stop {
        let counts = self.counts(setting);
        Stop {
            setting,
            counts,
            minutes_saved: counts.of(Outcome::Cleared) as f64 * goals.minutes,
            incidents_missed: self.incidents(setting.floor, self.cut.limit(setting.bar)).missed,
            load: self.load(counts.escalated(), None, goals),
            certified: evidence.certifies(setting, goals),
        }
    }

    /// Two counts for every day of the calendar: all escalations, and the items at or above the floor.
    pub fn load_by_day(&self, setting: Setting) -> Vec<(u64, u64)> {
        let Some(daily) = &self.daily else { return Vec::new() };
        let mut days = vec![(0, 0); daily.days];
        for (day, all, forced) in daily.escalations(setting.floor, self.cut.limit(setting.bar)) {
            days[day] = (all, forced);
        }
        days
    }

    /// Items that `floor` lets through, by truth, whose value lies from `low` up to but not at `high`.
    pub fn between(&self, floor: Floor, low: f64, high: f64) -> [u64; 3] {
        let (from, to) = if self.cut.tightens_upward() {
            (self.cut.risk(high).next_up(), self.cut.risk(low).next_up())
        } else {
            (low, high)
        };
        Truth::ALL.map(|truth| self.closed(truth, floor, to).saturating_sub(self.closed(truth, floor, from)))
    }
}
