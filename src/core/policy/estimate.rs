//! Scales a random sample of closures up to all of them.

use super::bound;

/// Each end of an interval is wrong with this chance.
const TAIL: f64 = 0.025;

/// An estimate with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub middle: f64,
    pub low: f64,
    pub high: f64,
}

impl Interval {
    fn map(self, change: impl Fn(f64) -> f64) -> Interval {
        Interval { middle: change(self.middle), low: change(self.low), high: change(self.high) }
    }
}

/// How many of all closures are real, going by a random sample of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Real items among all the closures.
    pub missed: Interval,
    pub miss_rate: Interval,
    /// The random closures that the estimate was made from.
    pub checked: u64,
    /// The real closures among the checked.
    pub found: u64,
    /// Unlabelled closures that are taken to be benign.
    pub(crate) more_cleared: u64,
}

impl Estimate {
    /// Takes the `unlabelled` closures to be real as often as the `checked` closures, and adds the `known` real
    /// closures. `None` when nothing was checked or nothing is unlabelled.
    pub fn of(found: u64, checked: u64, known: u64, unlabelled: u64, caught: f64) -> Option<Estimate> {
        if checked == 0 || unlabelled == 0 {
            return None;
        }
        let share = Interval {
            middle: found as f64 / checked as f64,
            low: 1.0 - bound::upper_bound(checked - found, checked, TAIL),
            high: bound::upper_bound(found, checked, TAIL),
        };
        let missed = share.map(|share| known as f64 + share * unlabelled as f64);
        let miss_rate = missed.map(|missed| if missed > 0.0 { missed / (missed + caught) } else { 0.0 });
        let more_cleared = ((1.0 - share.middle) * unlabelled as f64).round() as u64;
        Some(Estimate { missed, miss_rate, checked, found, more_cleared })
    }
}
