//! What became of the new items of one day under one policy.

use jiff::civil::Date;

use super::findings::Findings;

/// Counts of items. An item that comes again in a later pull is in them once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DayCounts {
    pub closed: u64,
    /// The closures that were drawn for a check.
    pub sampled: u64,
    /// The sampled closures that have a label.
    pub checked: u64,
    /// The closures that have a label, in the sample or outside it.
    pub labelled: u64,
    /// The items that the policy's own rule escalated.
    pub escalated: u64,
    /// Those escalations that have a label.
    pub answered: u64,
    /// The items that a stop, the scope or a review kept open. They say nothing of the rule, so no test counts them.
    pub withheld: u64,
    /// The closures that went back to a person and are not known to be real. They saved no time.
    pub reopened: u64,
}

/// One day under one policy. A day on which the policy was changed or resumed has several of these.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Day {
    pub date: Date,
    pub counts: DayCounts,
    pub findings: Findings,
    /// The incidents for each escalation when the policy was chosen. `None` when the policy does not record that.
    pub incidents_per_escalation: Option<f64>,
    /// An analyst's minutes for each item.
    pub minutes: f64,
    /// The policy's target.
    pub max_miss: f64,
}

impl Day {
    /// The incidents caught, as a test that can stop or refute the policy takes them. Real escalations are labelled later
    /// than closures are checked, so the labels alone would make a healthy policy look bad. Without a recorded rate, every
    /// escalation that waits is taken for an incident.
    pub(super) fn presumed_caught(&self) -> f64 {
        match self.incidents_per_escalation {
            Some(_) => self.likely_caught(),
            None => (self.findings.caught + self.unanswered()) as f64,
        }
    }

    /// The best guess at the incidents caught.
    pub(super) fn likely_caught(&self) -> f64 {
        let known = self.findings.caught as f64;
        match self.incidents_per_escalation {
            Some(rate) if self.unanswered() > 0 => known.max(rate * self.counts.escalated as f64),
            _ => known,
        }
    }

    pub(super) fn unanswered(&self) -> u64 {
        self.counts.escalated - self.counts.answered
    }

    pub(super) fn unchecked(&self) -> u64 {
        self.counts.sampled - self.counts.checked
    }
}

/// The parts of each date, from days that are in order.
pub(super) fn by_date(days: &[Day]) -> impl Iterator<Item = &[Day]> {
    days.chunk_by(|one, other| one.date == other.date)
}

/// Whether only real closures of a date's sample have a label, while the rest wait. Someone has picked those out, so they
/// say nothing of the rest.
pub(super) fn is_picked_out(parts: &[Day]) -> bool {
    sum(parts, |day| day.counts.checked) == sum(parts, |day| day.findings.doubted) && sum(parts, Day::unchecked) > 0
}

/// The days that can count against a policy with this target. A day under a looser target was allowed more misses.
pub fn held_to(days: &[Day], target: f64) -> Vec<Day> {
    days.iter().filter(|day| day.max_miss <= target).copied().collect()
}

pub(super) fn sum(days: &[Day], count: fn(&Day) -> u64) -> u64 {
    days.iter().map(count).sum()
}

/// `part` as a share of `whole`, or zero when there is no whole.
pub(super) fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}
