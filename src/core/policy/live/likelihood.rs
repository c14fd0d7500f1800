//! How much likelier one day's incidents are at some miss rate than at the target.

/// The incidents that were seen on one day.
#[derive(Clone, Copy, Debug)]
pub(super) struct SeenIncidents {
    pub caught: f64,
    /// The misses that the sample found.
    pub found: f64,
    /// The share of the day's closures that was checked.
    pub share: f64,
}

impl SeenIncidents {
    /// The logarithm of the likelihood ratio of `rate` to `target`.
    pub(super) fn log_ratio(self, rate: f64, target: f64) -> f64 {
        let scale = (1.0 - target + target * self.share) / (1.0 - rate + rate * self.share);
        let for_each_caught = (scale * (1.0 - rate) / (1.0 - target)).ln();
        let for_each_found = (scale * rate / target).ln();
        // A rate of zero has no logarithm, and is only ruled out once a miss is found.
        let of_found = if self.found > 0.0 { self.found * for_each_found } else { 0.0 };
        self.caught * for_each_caught + of_found
    }
}
