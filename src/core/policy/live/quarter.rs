//! What a calendar quarter's sample says so far.
//!
//! The evidence is the mean likelihood ratio of a few miss rates under the target. At the target or over it, that mean
//! ever reaches 1/δ with a chance of at most δ (Ville's inequality). So it may be looked at after every label, and the
//! sample's share may change from day to day.

use jiff::civil::Date;

use super::day::{Day, by_date, held_to, share, sum};
use super::likelihood::SeenIncidents;
use super::totals::Totals;
use crate::policy::{DELTA, Goals};

/// The shares of the target that the evidence is gathered for.
const BETTER: [f64; 4] = [0.0, 0.2, 0.4, 0.6];

/// How a policy in use stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LiveState {
    /// The quarter's sample shows with 95% confidence that the miss rate is within the target.
    Certified,
    /// There are too few labels so far, as is usual for a healthy policy early in a quarter.
    Unproven,
    /// The whole interval of the quarter's estimate is over the target.
    Refuted,
    /// Nothing closes until someone resumes it. A quarter by itself never has this state.
    Stopped,
}

impl LiveState {
    pub fn name(self) -> &'static str {
        match self {
            LiveState::Certified => "certified",
            LiveState::Unproven => "unproven",
            LiveState::Refuted => "refuted",
            LiveState::Stopped => "stopped",
        }
    }

    /// Whether someone has to act.
    pub fn is_alarming(self) -> bool {
        matches!(self, LiveState::Refuted | LiveState::Stopped)
    }
}

/// One calendar quarter, or as much of it as has passed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quarter {
    pub first_day: Date,
    /// The target of the quarter's last day, so that a later policy does not change its result.
    pub max_miss: f64,
    pub state: LiveState,
    pub totals: Totals,
    /// How far the evidence has come towards a certificate, from 0 to 1.
    pub progress: f64,
    /// The last day whose sample is fully checked, which is the last day that the certificate counts.
    pub checked_until: Option<Date>,
}

impl Quarter {
    pub fn first_day_of(date: Date) -> Date {
        Date::constant(date.year(), (date.month() - 1) / 3 * 3 + 1, 1)
    }

    /// The quarter that holds `date`. `days` are in order, and may reach beyond the quarter. `can_certify` is false when
    /// the sample is not one of items.
    pub fn around(date: Date, days: &[Day], can_certify: bool) -> Quarter {
        let first_day = Quarter::first_day_of(date);
        let start = days.partition_point(|day| day.date < first_day);
        let end = days.partition_point(|day| Quarter::first_day_of(day.date) <= first_day);
        let days = &days[start..end];
        let target = days.last().map_or(Goals::default().max_miss, |day| day.max_miss);
        let totals = Totals::of(days);
        let checked_until = by_date(days).filter(|parts| is_fully_checked(parts)).last().map(|parts| parts[0].date);
        let counted = &days[..days.partition_point(|day| Some(day.date) <= checked_until)];
        let progress = if can_certify { (log_evidence(counted, target) / -DELTA.ln()).clamp(0.0, 1.0) } else { 0.0 };
        // A lucky sample must not certify a quarter whose known misses are over the target already.
        let is_within = totals.known_misses as f64 <= target * (totals.known_misses + totals.caught) as f64;
        let state = if is_over(&totals, target) && is_over(&Totals::of(&held_to(days, target)), target) {
            LiveState::Refuted
        } else if progress >= 1.0 && is_within {
            LiveState::Certified
        } else {
            LiveState::Unproven
        };
        Quarter { first_day, max_miss: target, state, totals, progress, checked_until }
    }

    /// Such as `2026 Q2`.
    pub fn name(&self) -> String {
        format!("{} Q{}", self.first_day.year(), (self.first_day.month() + 2) / 3)
    }
}

fn is_over(totals: &Totals, target: f64) -> bool {
    totals.miss_rate.is_some_and(|rate| rate.low > target)
}

fn is_fully_checked(parts: &[Day]) -> bool {
    sum(parts, |day| day.counts.sampled) > 0 && sum(parts, Day::unchecked) == 0
}

/// Only labelled escalations count as caught, and a closure that still waits for its check counts as real. A day that
/// had a stricter target keeps it, since a target that is loosened afterwards may have been chosen to pass.
fn log_evidence(days: &[Day], target: f64) -> f64 {
    let mut logs = [0.0; BETTER.len()];
    for day in days {
        let seen = SeenIncidents {
            caught: day.findings.caught_bursts as f64,
            found: (day.findings.doubted + day.unchecked()) as f64,
            share: share(day.counts.sampled, day.counts.closed),
        };
        let target = target.min(day.max_miss);
        for (log, better) in logs.iter_mut().zip(BETTER) {
            *log += seen.log_ratio(better * target, target);
        }
    }
    (logs.iter().map(|log| log.exp()).sum::<f64>() / BETTER.len() as f64).ln()
}
