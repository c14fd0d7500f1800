//! The one test for every sample of closures.
//!
//! Closures stand in a random order, and are labelled from its start. If the long-run miss rate were exactly the
//! target, the chance that the next closure is real would follow from the incidents that were caught and the real
//! closures so far. The test follows those chances step by step, and sets a *stop* wherever so few real closures have
//! become unlikely enough. A sample passes at stop `k` when it holds at most `k` real closures. The stops share one
//! chance of error between them, so a sample may be looked at after every label and extended at will.

/// A sample is not followed past this many real closures, which keeps each step quick. So many are only within the
/// target beside thousands of incidents, and then labels on all closures are the better evidence.
const MOST_REAL: u64 = 100;

/// The terms of the test for one setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SequentialTest {
    /// How many items the setting closes, checked or not.
    pub closures: u64,
    /// Incidents that are known to have reached a person.
    pub caught: u64,
    pub max_miss: f64,
    /// The chance of passing a setting whose miss rate is over the target.
    pub alpha: f64,
}

impl SequentialTest {
    /// How many closures it takes to pass, when `are_real` says which closures are real, in their order. `real` counts the
    /// closures that are known to be real, in the sample or outside it. `None` when the closures run out first.
    pub(crate) fn passes_after(&self, are_real: impl Iterator<Item = bool>, real: u64) -> Option<u64> {
        // A lucky sample must not certify an export whose known misses are already over the target.
        if real as f64 > self.max_miss * (self.caught + real) as f64 {
            return None;
        }
        let mut stops = Stops::new(*self, real.min(MOST_REAL) as usize);
        let mut found = 0;
        for is_real in are_real {
            found += usize::from(is_real);
            if found >= stops.alive.len() {
                return None;
            }
            stops.step();
            if found < stops.reached {
                return Some(stops.steps);
            }
        }
        None
    }
}

/// The test's state after some closures.
struct Stops {
    test: SequentialTest,
    /// For each number of real closures so far, its chance at the target among the samples that have not passed.
    alive: Vec<f64>,
    /// The chance at the target that a sample has passed by now.
    spent: f64,
    /// How many stops lie at or before this step.
    reached: usize,
    steps: u64,
}

impl Stops {
    fn new(test: SequentialTest, most_real: usize) -> Stops {
        let mut alive = vec![0.0; most_real + 1];
        alive[0] = 1.0;
        Stops { test, alive, spent: 0.0, reached: 0, steps: 0 }
    }

    /// Follows the chances through one more closure, and sets each stop that the chance of error now allows.
    fn step(&mut self) {
        let SequentialTest { closures, caught, max_miss, alpha } = self.test;
        let odds = max_miss / (1.0 - max_miss);
        let chance_per_incident = odds / (closures as f64 + odds * self.steps as f64);
        let mut from_below = 0.0;
        for (real, alive) in self.alive.iter_mut().enumerate().skip(self.reached) {
            let chance = ((caught as f64 + real as f64) * chance_per_incident).min(1.0);
            let moved = *alive * chance;
            *alive += from_below - moved;
            from_below = moved;
        }
        self.steps += 1;
        while let Some(&alive) = self.alive.get(self.reached) {
            let allowance = alpha * (self.reached + 1) as f64 / (self.reached + 2) as f64;
            if self.spent + alive > allowance {
                break;
            }
            self.spent += alive;
            self.reached += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST: SequentialTest = SequentialTest { closures: 3000, caught: 400, max_miss: 0.05, alpha: 0.05 };

    #[test]
    fn each_real_closure_moves_the_sample_on_to_the_next_stop() {
        let stops = [0, 1, 2, 3].map(|real| TEST.passes_after((0..3000).map(|place| place < real), real));
        assert_eq!(stops, [527, 869, 1178, 1464].map(Some));
    }

    #[test]
    fn a_clean_sample_does_not_pass_beside_known_misses_that_are_over_the_target() {
        assert_eq!([21, 22].map(|real| TEST.passes_after((0..3000).map(|_| false), real)), [Some(527), None]);
    }

    #[test]
    fn few_incidents_never_pass_even_when_every_closure_is_benign() {
        for caught in [0, 1, 19, 60] {
            assert_eq!(SequentialTest { caught, ..TEST }.passes_after((0..3000).map(|_| false), 0), None);
        }
    }
}
