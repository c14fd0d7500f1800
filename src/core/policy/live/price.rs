//! How large a policy's sample must be, and what that costs and buys.

use super::alarm::{Alarm, jumped, most_found};
use super::likelihood::SeenIncidents;

/// The share of closures that is checked when nothing says how many incidents a day there are.
pub const DEFAULT_SHARE: f64 = 0.05;
const LEAST_SHARE: f64 = 0.02;
const MOST_SHARE: f64 = 0.25;
/// At the target, the sample finds one miss in this many days.
const DAYS_TO_A_MISS: f64 = 7.0;
/// The price is told for a breakage to this many times the target.
const BREAKAGE: f64 = 4.0;
const DAYS_IN_A_YEAR: u32 = 365;

/// A policy's sample, as its owner is told at sign-off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    /// The share of closures that is marked for a check.
    pub share: f64,
    /// `None` when the items have no times.
    pub checks_per_day: Option<f64>,
    /// The miss rate that `days_to_stop` is about.
    pub broken_rate: f64,
    /// About how long the policy would run on at that rate. `None` without times, or when it is over a year.
    pub days_to_stop: Option<u32>,
}

impl Price {
    /// The price of a sample that would find one miss a week at the target. `days` is how long `incidents` and `closed`
    /// took to come.
    pub fn of(target: f64, incidents: u64, closed: u64, days: Option<f64>) -> Price {
        let exact = days.map_or(DEFAULT_SHARE, |days| days / (DAYS_TO_A_MISS * target * incidents as f64));
        let share = (exact.clamp(LEAST_SHARE, MOST_SHARE) * 1000.0).round() / 1000.0;
        Price::at(share, target, incidents, closed, days)
    }

    /// The price of a sample of this `share`.
    pub fn at(share: f64, target: f64, incidents: u64, closed: u64, days: Option<f64>) -> Price {
        let broken_rate = jumped(target, BREAKAGE);
        Price {
            share,
            checks_per_day: days.map(|days| share * closed as f64 / days),
            broken_rate,
            days_to_stop: days.and_then(|days| days_to_stop(target, broken_rate, incidents as f64 / days, share)),
        }
    }
}

/// The share to check while a policy closes more than it did when it was chosen.
pub fn raised_share(share: f64) -> f64 {
    (2.0 * share).min(MOST_SHARE).max(share)
}

/// Follows the detector through days that each bring the mean evidence of this miss rate.
fn days_to_stop(target: f64, rate: f64, incidents_per_day: f64, share: f64) -> Option<u32> {
    let mut seen =
        SeenIncidents { caught: incidents_per_day * (1.0 - rate), found: incidents_per_day * rate * share, share };
    seen.found = capped_poisson_mean(seen.found, most_found(seen, target) as u32);
    let mut alarm = Alarm::default();
    (1..=DAYS_IN_A_YEAR).find(|_| {
        alarm.step(seen, target);
        alarm.is_over_threshold()
    })
}

/// The mean of the lesser of `cap` and a Poisson count with this `mean`.
fn capped_poisson_mean(mean: f64, cap: u32) -> f64 {
    let mut log_chance = -mean;
    let mut chance_of_more = 1.0;
    let mut total = 0.0;
    for count in 1..=cap {
        chance_of_more -= log_chance.exp();
        total += chance_of_more;
        log_chance += (mean / f64::from(count)).ln();
    }
    total
}
