//! How far a plan could take a policy whose closures lack labels, as the next policy's do after go-live.
//!
//! Nobody knows yet which bar the labels will support, so the plan is not drawn for one bar. It takes the start of the
//! random order of the loosest bar that the known misses allow. That is also the start of every stricter bar's order,
//! so afterwards the search for the best bar has a sample at each.

use super::Evidence;
use crate::policy::{Bar, Floor, Goals, Setting};
use crate::queue::Truth;

/// The plan is large enough for a bar that misses this share of the target. A sample for more would soon be all the
/// closures.
const SHARE_OF_TARGET: f64 = 0.5;

impl Evidence {
    /// The bar that would clear the most if every unlabelled closure were benign. `None` when no bar would be certified
    /// even then.
    pub fn bar_within_reach(&self, floor: Floor, goals: &Goals) -> Option<Bar> {
        let bar = self.index().best_bar_where(floor, |limit| {
            self.labelled_alone_are_within(floor, limit, goals)
                && self.misses_against(floor, limit, goals).next().is_none()
        })?;
        let is_open_to_labels = self.cannot_speak_for(Setting { bar, floor }).is_none() && self.can_be_sampled();
        is_open_to_labels.then_some(bar)
    }

    /// How many of a setting's unlabelled closures to label, so that one sample can certify a bar up to it that misses
    /// [`SHARE_OF_TARGET`]. Where no sample could, it is all of them.
    pub fn labels_to_choose_a_bar(&self, setting: Setting, goals: &Goals) -> u64 {
        let Some(order) = self.order.as_deref() else { return 0 };
        let Some(test) = self.own_sample(setting, goals).map(|sample| sample.test) else { return 0 };
        let rate = SHARE_OF_TARGET * goals.max_miss;
        let real = (test.caught as f64 * rate / (1.0 - rate)).round() as u64;
        // The expected real closures are spread evenly over the order, the first after half a gap.
        let are_real = (0..test.closures)
            .map(|place| real_before(place + 1, real, test.closures) > real_before(place, real, test.closures));
        let stop = test.passes_after(are_real, real).unwrap_or(test.closures);
        let start = order.closed(self.open(setting.floor), self.limit(setting)).take(stop as usize);
        start.filter(|entry| entry.closure.truth == Truth::Unlabelled).count() as u64
    }
}

/// How many of `real` evenly spread closures stand before this place among `closures`.
fn real_before(place: u64, real: u64, closures: u64) -> u64 {
    (place * real + closures / 2) / closures
}
