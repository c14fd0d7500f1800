//! Adds days up, and scales the sample up to an estimate of what was missed.

use super::day::{Day, by_date, is_picked_out, share, sum};
use crate::policy::{Estimate, Interval, bound};

/// Each end of an interval is wrong with this chance.
const TAIL: f64 = 0.025;

/// What became of the items of some days, such as a month.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub closed: u64,
    /// Every item that went to a person, the `withheld` among them.
    pub escalated: u64,
    /// The items that a stop, the scope or a review kept open.
    pub withheld: u64,
    /// The sampled closures that have a label.
    pub checked: u64,
    /// The sampled closures that wait for a label.
    pub unchecked: u64,
    /// The missed incidents that the sample found.
    pub found: u64,
    /// The missed incidents, however they were found.
    pub known_misses: u64,
    /// The incidents that are known to have reached a person.
    pub caught: u64,
    /// The escalations that wait for a label.
    pub unanswered: u64,
    /// How many incidents were missed, with a 95% interval. `None` until a closure has a label.
    pub missed: Option<Interval>,
    /// The long-run share of incidents that is missed, with a 95% interval. `None` until a closure has a label.
    pub miss_rate: Option<Interval>,
    /// The time that reading the benign closures would have taken, less those that were reopened.
    pub hours_saved: f64,
    /// The time that checking the sample took.
    pub hours_checking: f64,
}

impl Totals {
    pub fn of(days: &[Day]) -> Totals {
        let closed = sum(days, |day| day.counts.closed);
        let withheld = sum(days, |day| day.counts.withheld);
        let checks = Checks::of(days);
        let missed = checks.missed();
        let benign_share = 1.0 - missed.map_or(0.0, |missed| missed.middle) / closed.max(1) as f64;
        let hours_benign = benign_share * hours(days, |day| day.counts.closed);
        Totals {
            closed,
            escalated: sum(days, |day| day.counts.escalated) + withheld,
            withheld,
            checked: sum(days, |day| day.counts.checked),
            unchecked: sum(days, Day::unchecked),
            found: sum(days, |day| day.findings.found),
            known_misses: checks.known,
            caught: sum(days, |day| day.findings.caught),
            unanswered: sum(days, Day::unanswered),
            missed,
            miss_rate: missed.map(|missed| checks.miss_rate(missed, days)),
            hours_saved: (hours_benign - hours(days, |day| day.counts.reopened)).max(0.0),
            hours_checking: hours(days, |day| day.counts.checked),
        }
    }
}

fn hours(days: &[Day], items: fn(&Day) -> u64) -> f64 {
    days.iter().map(|day| items(day) as f64 * day.minutes / 60.0).sum()
}

/// The labelled closures that an estimate is made from.
struct Checks {
    closed: u64,
    unlabelled: u64,
    checked: u64,
    found: u64,
    /// The bursts that may be scaled up to refute a policy.
    found_bursts: u64,
    known: u64,
    known_bursts: u64,
}

impl Checks {
    /// Where every closure has a label, the sample is all of them.
    fn of(days: &[Day]) -> Checks {
        let closed = sum(days, |day| day.counts.closed);
        let unlabelled = closed - sum(days, |day| day.counts.labelled);
        let known = sum(days, |day| day.findings.known);
        let known_bursts = sum(days, |day| day.findings.known_bursts);
        let all = Checks {
            closed,
            unlabelled,
            checked: closed,
            found: known,
            found_bursts: known_bursts,
            known,
            known_bursts,
        };
        if unlabelled == 0 {
            return all;
        }
        let at_random = by_date(days).filter(|parts| !is_picked_out(parts));
        Checks {
            checked: sum(days, |day| day.counts.checked),
            found: sum(days, |day| day.findings.found),
            found_bursts: at_random.map(|parts| sum(parts, |day| day.findings.found_bursts)).sum(),
            ..all
        }
    }

    fn missed(&self) -> Option<Interval> {
        if self.checked == 0 && self.known == 0 {
            return None;
        }
        let known = self.known as f64;
        let unscaled = Interval { middle: known, low: known, high: known + self.unlabelled as f64 };
        let estimate = Estimate::of(self.found, self.checked, self.known, self.unlabelled, 0.0);
        Some(estimate.map_or(unscaled, |estimate| estimate.missed))
    }

    /// While escalations wait for their labels, the top of the interval takes none of them for an incident, and the
    /// rest take the usual share.
    fn miss_rate(&self, missed: Interval, days: &[Day]) -> Interval {
        let likely: f64 = days.iter().map(Day::likely_caught).sum();
        let presumed = days.iter().map(Day::presumed_caught).sum::<f64>().ceil() as u64;
        let caught = sum(days, |day| day.findings.caught);
        let checked_share = share(self.checked, self.closed);
        let middle = if missed.middle > 0.0 { missed.middle / (missed.middle + likely) } else { 0.0 };
        let by_sample = rate_from(least_share(self.found_bursts, presumed), checked_share);
        let by_known = least_share(self.known_bursts, presumed);
        let most_seen = bound::upper_bound(self.found, self.found + caught, TAIL);
        let high = if self.checked == 0 { 1.0 } else { rate_from(most_seen, checked_share) };
        Interval { middle, low: by_sample.max(by_known).min(middle), high: high.max(middle) }
    }
}

/// The lower bound on the share of misses among the incidents that are seen.
fn least_share(missed: u64, caught: u64) -> f64 {
    1.0 - bound::upper_bound(caught, missed + caught, TAIL)
}

/// The miss rate at which `seen` of the incidents that are seen are misses, when this share of closures is checked.
fn rate_from(seen: f64, checked_share: f64) -> f64 {
    if seen > 0.0 { seen / (seen + checked_share * (1.0 - seen)) } else { 0.0 }
}
