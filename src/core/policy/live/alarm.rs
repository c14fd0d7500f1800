//! When a policy must stop.
//!
//! A Shiryaev–Roberts detector watches the sample for a jump of the miss rate to 2, 4, 8 or 16 times the target. It
//! catches a breakage within days, and is not meant to catch a slight excess. A second rule counts every known miss,
//! however it was found.

use super::day::{Day, by_date, is_picked_out, share, sum};
use super::likelihood::SeenIncidents;
use crate::policy::bound;

/// The multiples of the target that the detector watches for.
const JUMPS: [f64; 4] = [2.0, 4.0, 8.0, 16.0];
/// The detector sounds when its mean reaches this.
const THRESHOLD: f64 = 1000.0;
/// The known misses stop a policy when so many would be rarer than this at the target.
const RAREST_BY_CHANCE: f64 = 0.0001;
/// A policy that was saved with a share stops when its sample has gone unchecked for this long.
pub const MOST_DAYS_UNCHECKED: i64 = 45;

/// Why the evidence stops a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breach {
    /// The detector has sounded. The sample found these misses in these days, since the detector was last at rest.
    Sample {
        found: u64,
        days: u64,
    },
    KnownMisses {
        missed: u64,
        incidents: u64,
    },
}

/// The detector after some days.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Alarm {
    /// The statistic for each of [`JUMPS`].
    statistics: [f64; JUMPS.len()],
    /// The misses found since the detector was last at rest.
    found: u64,
    /// The days with evidence since the first of those misses.
    days: u64,
    has_sounded: bool,
}

impl Alarm {
    /// Follows `days`, which are in order, until the detector sounds.
    pub fn after(days: &[Day], target: f64) -> Alarm {
        let mut alarm = Alarm::default();
        for seen in by_date(days).filter_map(seen_on) {
            alarm.step(SeenIncidents { found: seen.found.min(most_found(seen, target)), ..seen }, target);
            alarm.found += seen.found as u64;
            alarm.days += u64::from(alarm.found > 0);
            // The statistics also creep up on days without a miss, and such a day must not be what stops a policy.
            alarm.has_sounded = seen.found > 0.0 && alarm.is_over_threshold();
            if alarm.has_sounded {
                break;
            }
        }
        alarm
    }

    pub(super) fn step(&mut self, seen: SeenIncidents, target: f64) {
        for (statistic, jump) in self.statistics.iter_mut().zip(JUMPS) {
            *statistic = (*statistic + 1.0) * seen.log_ratio(jumped(target, jump), target).exp();
        }
        if self.mean() < AT_REST {
            self.found = 0;
            self.days = 0;
        }
    }

    pub(super) fn is_over_threshold(&self) -> bool {
        self.mean() >= THRESHOLD
    }

    fn mean(&self) -> f64 {
        self.statistics.iter().sum::<f64>() / JUMPS.len() as f64
    }

    /// How far the detector has come towards a stop, from 0 to 1 on a logarithmic scale.
    pub fn level(&self) -> f64 {
        ((self.mean() / AT_REST).ln() / (THRESHOLD / AT_REST).ln()).clamp(0.0, 1.0)
    }
}

/// The mean around which the detector rests while a policy is healthy.
const AT_REST: f64 = 5.0;

/// A multiple of the target, kept under 1 for a large target.
pub(super) fn jumped(target: f64, jump: f64) -> f64 {
    (jump * target).min(1.0 - (1.0 - target) / jump)
}

/// `None` for a date that is no evidence.
fn seen_on(parts: &[Day]) -> Option<SeenIncidents> {
    let checked = sum(parts, |day| day.counts.checked);
    let seen = SeenIncidents {
        caught: parts.iter().map(Day::presumed_caught).sum(),
        found: sum(parts, |day| day.findings.found_bursts) as f64,
        share: share(checked, sum(parts, |day| day.counts.closed)),
    };
    (checked > 0 && !is_picked_out(parts) && seen.caught + seen.found > 0.0).then_some(seen)
}

/// The most misses of one day that count, which blunts a burst that nobody noticed. It is two unless the sample is so large
/// that the target alone would give about that many, where two could never outweigh the incidents caught.
pub(super) fn most_found(seen: SeenIncidents, target: f64) -> f64 {
    let at_target = seen.caught * seen.share * target / (1.0 - target);
    (6.0 * at_target).round().max(2.0)
}

/// What stops the policy, if anything. `days` are those since the last start, in order.
pub fn breach(days: &[Day], target: f64) -> Option<Breach> {
    let missed = sum(days, |day| day.findings.known_bursts);
    let caught = days.iter().map(Day::presumed_caught).sum::<f64>().ceil() as u64;
    let incidents = missed + caught;
    if bound::is_within(caught, incidents, RAREST_BY_CHANCE, 1.0 - target) {
        return Some(Breach::KnownMisses { missed, incidents });
    }
    let alarm = Alarm::after(days, target);
    alarm.has_sounded.then_some(Breach::Sample { found: alarm.found, days: alarm.days })
}
