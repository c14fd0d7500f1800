//! The one-sided Clopper-Pearson bound on a rate, from a handful of trials to billions.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::factorial::ln_binomial;

/// The chance that a certificate is wrong.
pub const DELTA: f64 = 0.05;

/// With more than this many of both outcomes, a closed form is right to eight digits and the sum is slow.
const SUMMED_UP_TO: u64 = 5000;

/// The rate at which `k` or fewer events in `n` trials have probability `alpha`.
pub(crate) fn upper_bound(k: u64, n: u64, alpha: f64) -> f64 {
    if k >= n {
        return 1.0;
    }
    if k.min(n - k) > SUMMED_UP_TO {
        return large_beta_quantile((k + 1) as f64, (n - k) as f64, 1.0 - alpha);
    }
    let mut low = k as f64 / n as f64;
    let mut high = 1.0;
    while high - low > high * 1e-12 {
        let middle = (low + high) / 2.0;
        if at_most(k, n, middle) > alpha { low = middle } else { high = middle }
    }
    high
}

/// Whether [`upper_bound`] is at most `rate`, without searching for it.
pub(crate) fn is_within(k: u64, n: u64, alpha: f64, rate: f64) -> bool {
    if k as f64 >= rate * n as f64 {
        false
    } else if k.min(n - k) > SUMMED_UP_TO {
        upper_bound(k, n, alpha) <= rate
    } else {
        at_most(k, n, rate) <= alpha
    }
}

/// The least number of trials that bound the rate by `rate` when none of them is an event.
pub(crate) fn trials_needed(alpha: f64, rate: f64) -> u64 {
    (alpha.ln() / (-rate).ln_1p()).ceil().max(1.0) as u64
}

/// The binomial probability of `k` or fewer, for `k` at or under the mean: terms shrink from `k` down.
fn at_most(k: u64, n: u64, rate: f64) -> f64 {
    let mut term = (ln_binomial(n, k) + k as f64 * rate.ln() + (n - k) as f64 * (-rate).ln_1p()).exp();
    let mut sum = term;
    for events in (1..=k).rev() {
        term *= events as f64 / (n - events + 1) as f64 * (1.0 - rate) / rate;
        sum += term;
        if term <= sum * 1e-16 {
            break;
        }
    }
    sum
}

/// Carter's approximation, formula 26.5.22 of Abramowitz and Stegun.
fn large_beta_quantile(a: f64, b: f64, probability: f64) -> f64 {
    let y = -Normal::standard().inverse_cdf(probability);
    let lambda = (y * y - 3.0) / 6.0;
    let over_a = 1.0 / (2.0 * a - 1.0);
    let over_b = 1.0 / (2.0 * b - 1.0);
    let h = 2.0 / (over_a + over_b);
    let w = y * (h + lambda).sqrt() / h - (over_b - over_a) * (lambda + 5.0 / 6.0 - 2.0 / (3.0 * h));
    a / (a + b * (2.0 * w).exp())
}

#[cfg(test)]
mod tests {
    use statrs::distribution::Beta;

    use super::*;

    #[test]
    fn agrees_with_the_beta_distribution() {
        for (k, n) in [(0, 1), (0, 59), (6, 159), (9, 10), (400, 9000), (5000, 80_000), (5001, 80_000), (5001, 10_003)]
        {
            let bound = upper_bound(k, n, 0.01);
            let reached = Beta::new((k + 1) as f64, (n - k) as f64).unwrap().cdf(bound);
            assert!((reached - 0.99).abs() < 1e-6, "{k} of {n}: {reached}");
            assert!(is_within(k, n, 0.01, bound * 1.000001) || bound > 0.999);
            assert!(!is_within(k, n, 0.01, bound * 0.999999));
        }
    }

    #[test]
    fn holds_at_the_extremes() {
        assert_eq!(upper_bound(0, 0, 0.05), 1.0);
        assert_eq!(upper_bound(7, 7, 0.05), 1.0);
        let none_in_billions = upper_bound(0, 5_000_000_000, 0.05);
        assert!((none_in_billions * 5e9 - 20f64.ln()).abs() < 1e-6);
        let half = upper_bound(1_000_000, 2_000_000, 0.05);
        assert!((half - (0.5 + 1.644854 * 0.5 / 2e6f64.sqrt())).abs() < 1e-6);
    }

    #[test]
    fn the_trials_needed_are_just_enough() {
        for (alpha, rate, needed) in [(0.05, 0.05, 59), (0.01, 0.05, 90), (0.01, 0.01, 459)] {
            assert_eq!(trials_needed(alpha, rate), needed);
            assert!(is_within(0, needed, alpha, rate) && !is_within(0, needed - 1, alpha, rate));
        }
    }
}
