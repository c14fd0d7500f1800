//! The figures that stand at the top of an output. They never come from items that the rule was fitted to, and where
//! only a sample is labelled they are estimates with an interval.

use super::{Counts, Estimate, Evidence, Goals, Incidents, Outcome, Setting};

/// What a setting does to the items that nothing was fitted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Headline {
    pub fitted: Fitted,
    pub counts: Counts,
    /// The incidents as the labels stand. With unlabelled closures, `missed` is only the least that there can be.
    pub incidents: Incidents,
    /// Given when some closures have no label and the labelled closures are a random sample.
    pub estimate: Option<Estimate>,
    /// Benign closures, with the unlabelled closures that are estimated to be benign.
    pub cleared: u64,
    pub minutes_saved: f64,
}

/// What became of the items that a model or an exception was fitted to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fitted {
    None,
    LeftOut(u64),
    /// There are no other items, so the figures flatter the rule and must say so.
    All,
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

    fn fitted(&self) -> Fitted {
        match self.items_seen() {
            _ if self.is_voided() => Fitted::All,
            0 => Fitted::None,
            seen => Fitted::LeftOut(seen),
        }
    }
}

/// The estimate when the labels were declared to be a random sample of the queue.
fn from_random_labels(counts: &Counts) -> Option<Estimate> {
    let missed = counts.of(Outcome::Missed);
    let checked = missed + counts.of(Outcome::Cleared);
    let caught = counts.of(Outcome::Caught) as f64 / counts.labelled_share_of_escalations().max(f64::MIN_POSITIVE);
    Estimate::of(missed, checked, missed, counts.of(Outcome::Closed), caught)
}
