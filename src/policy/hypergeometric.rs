//! The exact upper bound on how many of a finite set are real, from a sample drawn without replacement.

use statrs::function::factorial::ln_binomial;

/// The most real items among `all` under which `found` or fewer in `drawn` still has a probability over `alpha`.
pub fn most_real(all: u64, drawn: u64, found: u64, alpha: f64) -> u64 {
    let (mut low, mut high) = (found, all.saturating_sub(drawn - found));
    while low < high {
        let middle = (low + high).div_ceil(2);
        // The slack keeps rounding from dropping a count whose probability is exactly `alpha`.
        if at_most(all, middle, drawn, found) > alpha * (1.0 - 1e-6) { low = middle } else { high = middle - 1 }
    }
    low
}

/// The hypergeometric probability of `found` or fewer, or 1 where that is clearly over a half.
pub fn at_most(all: u64, real: u64, drawn: u64, found: u64) -> f64 {
    let least = drawn.saturating_sub(all - real);
    if found < least || found as f64 > (drawn as f64 * real as f64 / all as f64).ceil() {
        return f64::from(u8::from(found >= least));
    }
    // From the mean down the terms shrink, so the sum can stop early.
    let mut term = (ln_binomial(real, found) + ln_binomial(all - real, drawn - found) - ln_binomial(all, drawn)).exp();
    let mut sum = term;
    for count in (least + 1..=found).rev() {
        term *= count as f64 * (all - real + count - drawn) as f64
            / ((real - count + 1) as f64 * (drawn - count + 1) as f64);
        sum += term;
        if term <= sum * 1e-16 {
            break;
        }
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(n: u64, k: u64) -> u128 {
        if k > n { 0 } else { (0..k).fold(1, |ways, step| ways * u128::from(n - step) / u128::from(step + 1)) }
    }

    #[test]
    fn agrees_with_counting_in_whole_numbers() {
        for all in [1, 7, 20, 60] {
            for (drawn, found) in (0..=all).flat_map(|drawn| (0..=drawn).map(move |found| (drawn, found))) {
                let ways = |real| (0..=found).map(|k| choose(real, k) * choose(all - real, drawn - k)).sum::<u128>();
                let exact = (0..=all).rev().find(|&real| ways(real) * 20 >= choose(all, drawn));
                assert_eq!(Some(most_real(all, drawn, found, 0.05)), exact, "{found} of {drawn} of {all}");
            }
        }
    }

    #[test]
    fn no_sample_bounds_nothing_and_a_census_is_exact() {
        assert_eq!(most_real(5000, 0, 0, 0.05), 5000);
        assert_eq!(most_real(5000, 5000, 12, 0.05), 12);
    }

    #[test]
    fn a_small_sample_of_millions_is_close_to_binomial() {
        let binomial = 1e7 * (1.0 - 0.05f64.powf(1.0 / 300.0));
        assert!((most_real(10_000_000, 300, 0, 0.05) as f64 / binomial - 1.0).abs() < 1e-3);
    }
}
