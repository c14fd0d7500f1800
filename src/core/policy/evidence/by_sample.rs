//! The sample that a setting's closures make in the random order, and whether it passes.

use super::Evidence;
use super::order::{Frame, Order};
use crate::policy::{DELTA, Floor, Goals, Sample, SequentialTest, Setting, bound};
use crate::queue::Truth;

impl Evidence {
    /// Whether `apply` or a plan has drawn any of these items for a check.
    pub fn has_sample(&self) -> bool {
        self.order.is_some()
    }

    /// A sample speaks for the floor that it was first drawn under. Any other floor pays for having been chosen.
    fn sample_alpha(&self, floor: Floor, goals: &Goals) -> f64 {
        let is_first = self.order.as_ref().is_none_or(|order| order.first_floor == Some(floor));
        let floors = if is_first { 1 } else { self.levels().max(1) };
        DELTA / floors as f64 / f64::from(goals.candidates)
    }

    /// The test that the closures of a frame must pass.
    fn test_at(&self, order: &Order, Frame { floor, limit }: Frame, goals: &Goals) -> SequentialTest {
        SequentialTest {
            closures: order.closures.closed(self.open(floor), limit),
            caught: self.least_caught(floor, limit),
            max_miss: goals.max_miss,
            alpha: self.sample_alpha(floor, goals),
        }
    }

    /// The setting's own frame if its sample passes, or else a drawn frame that passes and closes all that `own`
    /// closes.
    fn passing_frame(&self, own: Frame, goals: &Goals) -> Option<Frame> {
        let order = self.order.as_deref()?;
        let looser = order
            .frames
            .iter()
            .copied()
            .filter(|frame| self.open(frame.floor) >= self.open(own.floor) && frame.limit >= own.limit);
        let mut frames = std::iter::once(own).chain(looser);
        frames.find(|&frame| order.passes(self.open(frame.floor), frame.limit, self.test_at(order, frame, goals)))
    }

    pub(in crate::policy) fn sample_passes(&self, floor: Floor, limit: f64, goals: &Goals) -> bool {
        self.passing_frame(Frame { floor, limit }, goals).is_some()
    }

    /// `None` unless `apply` or a plan has drawn some of these items.
    pub fn sample(&self, setting: Setting, goals: &Goals) -> Option<Sample> {
        let order = self.order.as_deref()?;
        let own = Frame { floor: setting.floor, limit: self.limit(setting) };
        Some(self.sample_at(order, self.passing_frame(own, goals).unwrap_or(own), goals))
    }

    /// The sample of this very setting's closures, even where a looser setting's sample certifies it.
    pub(in crate::policy) fn own_sample(&self, setting: Setting, goals: &Goals) -> Option<Sample> {
        let own = Frame { floor: setting.floor, limit: self.limit(setting) };
        Some(self.sample_at(self.order.as_deref()?, own, goals))
    }

    fn sample_at(&self, order: &Order, frame: Frame, goals: &Goals) -> Sample {
        let closures = order.closed(self.open(frame.floor), frame.limit).map(|entry| entry.closure);
        Sample::of(order.source.clone(), self.test_at(order, frame, goals), closures)
    }

    /// A row of each unlabelled item that the setting closes, in the random order.
    pub fn unlabelled_closures(&self, setting: Setting) -> Vec<usize> {
        let entries = self.order.iter().flat_map(|order| order.closed(self.open(setting.floor), self.limit(setting)));
        entries.filter(|entry| entry.closure.truth == Truth::Unlabelled).map(|entry| entry.row.row).collect()
    }

    /// Whether a sample with no real closure would pass before the closures run out.
    pub(in crate::policy) fn first_stop_is_in_reach(&self, setting: Setting, goals: &Goals) -> bool {
        let limit = self.limit(setting);
        let needed = bound::trials_needed(self.sample_alpha(setting.floor, goals) / 2.0, goals.max_miss);
        let known = self.counts[0].trials.at(self.open(setting.floor), limit);
        let closes_real = self.index.closed(Truth::Real, setting.floor, limit) > 0;
        !closes_real && known.missed + known.unsure == 0 && self.least_caught(setting.floor, limit) >= needed
    }
}
