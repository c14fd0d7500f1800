//! What the labelled start of the closures' random order shows. The audit sample and a plan are both such a start.

use super::SequentialTest;
use super::estimate::Estimate;
use crate::queue::Truth;

/// What has drawn closures for a person to check.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SampleSource {
    /// `apply` has marked some closures.
    pub is_audited: bool,
    /// The number of the latest plan.
    pub plan: Option<i64>,
    /// The policy that the latest closures were drawn under, in words.
    pub policy: String,
}

/// One closure in the random order. An unsure closure counts as real.
#[derive(Clone, Copy, Debug)]
pub struct SampledClosure {
    pub truth: Truth,
    /// `apply` or a plan has drawn the closure.
    pub is_drawn: bool,
}

/// How far the check of a setting's closures has come.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub source: SampleSource,
    pub test: SequentialTest,
    /// The closures that have been drawn for a check.
    pub drawn: u64,
    /// How many closures at the start of the order all have a label.
    pub checked: u64,
    /// The places of the real closures among the checked, from zero.
    real_places: Vec<u64>,
    /// All closures that are known to be real, inside the sample or outside it.
    pub known_real: u64,
    pub unlabelled: u64,
    /// The stop at which the sample passes if every unlabelled closure before that stop is benign.
    pub next_stop: Option<u64>,
    /// The unlabelled closures before that stop.
    pub waiting: u64,
}

impl Sample {
    /// Counts and tests a setting's closures, which `order` gives in the random order.
    pub fn of(
        source: SampleSource,
        test: SequentialTest,
        order: impl Iterator<Item = SampledClosure> + Clone,
    ) -> Sample {
        let mut sample = Sample {
            source,
            test,
            drawn: 0,
            checked: 0,
            real_places: Vec::new(),
            known_real: 0,
            unlabelled: 0,
            next_stop: None,
            waiting: 0,
        };
        for closure in order.clone() {
            sample.count(closure);
        }
        let truths = order.map(|closure| closure.truth);
        sample.next_stop = test.passes_after(truths.clone().map(|truth| truth == Truth::Real), sample.known_real);
        let before_stop = truths.take(sample.next_stop.unwrap_or(0) as usize);
        sample.waiting = before_stop.filter(|&truth| truth == Truth::Unlabelled).count() as u64;
        sample
    }

    fn count(&mut self, closure: SampledClosure) {
        self.drawn += u64::from(closure.is_drawn);
        self.known_real += u64::from(closure.truth == Truth::Real);
        self.unlabelled += u64::from(closure.truth == Truth::Unlabelled);
        if self.unlabelled == 0 {
            if closure.truth == Truth::Real {
                self.real_places.push(self.checked);
            }
            self.checked += 1;
        }
    }

    pub fn passes(&self) -> bool {
        self.next_stop.is_some() && self.waiting == 0
    }

    /// The checked closures that are real or unsure.
    pub fn errors(&self) -> u64 {
        self.real_places.len() as u64
    }

    pub fn error_rate(&self) -> Option<f64> {
        (self.checked > 0).then(|| self.errors() as f64 / self.checked as f64)
    }

    /// The least target that the checked closures would pass. It is 1 while they bound nothing.
    pub fn upper_bound(&self) -> f64 {
        let target = self.test.max_miss;
        let mut range = if self.passes() { 0.0..target } else { target..1.0 };
        while range.end - range.start > range.end * 1e-4 {
            let middle = range.start.midpoint(range.end);
            if self.passes_at(middle) { range.end = middle } else { range.start = middle }
        }
        range.end
    }

    fn passes_at(&self, max_miss: f64) -> bool {
        let are_real = (0..self.checked).map(|place| self.real_places.binary_search(&place).is_ok());
        SequentialTest { max_miss, ..self.test }.passes_after(are_real, self.known_real).is_some()
    }

    /// The checks scaled up to the unlabelled closures. `None` while there is nothing to scale.
    pub fn estimate(&self) -> Option<Estimate> {
        Estimate::of(self.errors(), self.checked, self.known_real, self.unlabelled, self.test.caught as f64)
    }
}
