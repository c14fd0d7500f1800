//! How many closures to label, chosen before any of them is.

use super::Sample;
use super::hypergeometric::most_real;

/// The most real items that closures may hold beside `caught` incidents, within the target.
pub fn allowed_misses(caught: u64, max_miss: f64) -> u64 {
    let most = (caught as f64 * max_miss / (1.0 - max_miss)).ceil() as u64;
    (0..=most).rev().find(|&missed| missed as f64 / (missed + caught).max(1) as f64 <= max_miss).unwrap_or(0)
}

/// The fewest of `closures` to draw so that finding `found` real ones still shows at most `allowed` among them all.
pub fn labels_needed(closures: u64, allowed: u64, found: u64, alpha: f64) -> u64 {
    let (mut low, mut high) = (1, closures);
    while low < high {
        let middle = low.midpoint(high);
        if most_real(closures, middle, found.min(middle), alpha) <= allowed { high = middle } else { low = middle + 1 }
    }
    high
}

/// Whether a plan under way would meet the target if all that it still waits for were benign.
pub fn can_pass(plan: &Sample, max_miss: f64) -> bool {
    let least = most_real(plan.closures - plan.uncovered, plan.sampled, plan.errors, plan.alpha) + plan.uncovered;
    least <= allowed_misses(plan.caught, max_miss)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn four_hundred_incidents_need_a_fraction_of_three_thousand_closures() {
        let allowed = allowed_misses(400, 0.05);
        assert_eq!((allowed, [0, 2].map(|found| labels_needed(3000, allowed, found, 0.025))), (21, [462, 873]));
        assert_eq!([allowed_misses(19, 0.05), allowed_misses(18, 0.05), labels_needed(30, 0, 0, 0.025)], [1, 0, 30]);
    }
}
