//! The figures that stand at the top of an output. They never come from items that the rule was fitted to, and where
//! only a sample is labelled they are estimates with an interval.

use super::{Counts, Evidence, Goals, Incidents, Outcome, Setting, bound};

/// Each end of an interval is wrong with this chance.
const TAIL: f64 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Headline {
    pub fitted: Fitted,
    pub counts: Counts,
    /// As the labels stand. With unlabelled closures, `missed` is only the least that there can be.
    pub incidents: Incidents,
    /// When some closures have no label and the labelled ones are a random sample.
    pub estimate: Option<Estimate>,
    /// Benign closures, with the estimated ones.
    pub cleared: u64,
    pub minutes_saved: f64,
}

/// What became of the items that a model or an exception was fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fitted {
    None,
    LeftOut(u64),
    /// There are no others, so the figures flatter the rule and must say so.
    All,
}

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// Real items among all the closures.
    pub missed: Interval,
    pub miss_rate: Interval,
    /// The random closures that it was made from, and the real ones among them.
    pub checked: u64,
    pub found: u64,
    /// Unlabelled closures that are taken to be benign.
    pub more_cleared: u64,
}

impl Estimate {
    /// Takes the `unlabelled` closures to be real as often as the `checked` ones, and adds the `known` real ones.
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

impl Headline {
    pub fn unlabelled_closures(&self) -> u64 {
        self.counts.of(Outcome::Closed)
    }
}

impl Evidence {
    pub fn headline(&self, setting: Setting, goals: &Goals) -> Headline {
        let index = self.unseen_index();
        let counts = index.counts(setting);
        let estimate = match self.own_sample(setting, goals).and_then(|sample| sample.estimate()) {
            None if goals.labels_random && !self.closed_are_labelled_less(setting) => from_random_labels(&counts),
            by_sample => by_sample,
        };
        let cleared = counts.of(Outcome::Cleared) + estimate.map_or(0, |estimate| estimate.more_cleared);
        Headline {
            fitted: self.fitted(),
            counts,
            incidents: index.incidents(setting.floor, index.cut.limit(setting.bar)),
            estimate,
            cleared,
            minutes_saved: cleared as f64 * goals.minutes,
        }
    }
}

fn from_random_labels(counts: &Counts) -> Option<Estimate> {
    let missed = counts.of(Outcome::Missed);
    let checked = missed + counts.of(Outcome::Cleared);
    let caught = counts.of(Outcome::Caught) as f64 / counts.labelled_share_of_escalations().max(f64::MIN_POSITIVE);
    Estimate::of(missed, checked, missed, counts.of(Outcome::Closed), caught)
}
