//! Where a policy's scores lay, and whether another export's are on the same scale.
//!
//! A quiet night also has low scores, so that alone proves nothing. A scale has changed only when the scores end under
//! another power of ten, and most of them lie where hardly any did before.

use cutline_core::queue::{Doubt, Queue};
use serde::{Deserialize, Serialize};

/// Larger queues are judged on an even sample of this many rows.
const SAMPLED_ROWS: usize = 10_000;

/// Where the sizes of some scores lie. Zeros are left out, since zero is the same on every scale.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ScoreSpan {
    pub least: f64,
    /// A tenth of the sizes lie under this value.
    pub low: f64,
    /// One size in a hundred lies over this value, so that a typing error does not stretch the span.
    pub high: f64,
}

/// An even sample of a queue's scores.
pub(crate) fn sampled_scores(queue: &Queue) -> Vec<f64> {
    queue.spread_rows(SAMPLED_ROWS).filter_map(|row| queue.score_of(row)).collect()
}

impl ScoreSpan {
    /// `None` when every score is zero.
    pub fn of(scores: &[f64]) -> Option<ScoreSpan> {
        let sizes = sorted_sizes(scores);
        Some(ScoreSpan { least: *sizes.first()?, low: quantile(&sizes, 0.1), high: quantile(&sizes, 0.99) })
    }

    /// The span that covers this span and another on the same scale.
    pub(crate) fn widened_by(self, other: ScoreSpan) -> ScoreSpan {
        ScoreSpan { least: self.least.min(other.least), low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Whether `scores` are so far from this span that their scale must have changed.
    pub(crate) fn is_another_scale_than(&self, scores: &[f64]) -> bool {
        let sizes = sorted_sizes(scores);
        let Some(&greatest) = sizes.last() else { return false };
        // A fraction, where there never was one, needs no other item to stand out.
        if greatest < 1.0 && self.least >= 1.0 {
            return true;
        }
        if sizes.len() < Doubt::LEAST_ITEMS {
            return false;
        }
        let median = quantile(&sizes, 0.5);
        let top = ceiling(quantile(&sizes, 0.95));
        // One noisy rule can fill a pull with one low score.
        let varies = sizes[0] < greatest;
        let has_shrunk = top < ceiling(self.high) && median < self.low && varies;
        let has_grown = median > ceiling(self.high);
        has_shrunk || has_grown
    }
}

fn sorted_sizes(scores: &[f64]) -> Vec<f64> {
    let mut sizes: Vec<f64> = scores.iter().map(|score| score.abs()).filter(|&size| size > 0.0).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    sizes
}

/// `sorted` is not empty.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((sorted.len() - 1) as f64 * share) as usize]
}

/// The first of 1, 10, 100 and so on that a size does not pass.
fn ceiling(size: f64) -> f64 {
    10_f64.powf(size.log10().ceil()).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Synthetic scores from 0 to `top`. The greater `skew` is, the more of them lie near zero.
    fn draw(random: &mut fastrand::Rng, count: usize, top: f64, skew: i32) -> Vec<f64> {
        (0..count).map(|_| random.f64().powi(skew) * top).collect()
    }

    #[test]
    fn pulls_from_the_same_scores_are_never_taken_for_another_scale() {
        let mut random = fastrand::Rng::with_seed(1);
        for (top, skew) in [(1.0, 1), (1.0, 8), (10.0, 2), (100.0, 1), (100.0, 3), (100.0, 8)] {
            let span = ScoreSpan::of(&draw(&mut random, 2000, top, skew)).unwrap();
            for count in [1, 5, 30, 200].repeat(200) {
                assert!(!span.is_another_scale_than(&draw(&mut random, count, top, skew)), "{top} {skew} {count}");
            }
        }
    }

    #[test]
    fn another_scale_is_seen_in_either_direction_and_despite_a_typing_error() {
        let mut random = fastrand::Rng::with_seed(2);
        for (before, after) in [(100.0, 1.0), (100.0, 10.0), (10.0, 1.0), (1.0, 100.0), (10.0, 100.0)] {
            let span = ScoreSpan::of(&draw(&mut random, 2000, before, 1)).unwrap();
            let mut scores = draw(&mut random, 80, after, 1);
            scores.push(999.0);
            assert!(span.is_another_scale_than(&scores), "{before} to {after}");
        }
    }

    #[test]
    fn a_burst_of_one_low_score_is_healthy_and_a_lone_fraction_is_not() {
        let span = ScoreSpan::of(&[10.0, 10.0, 40.0, 90.0, 90.0]).unwrap();
        assert!(!span.is_another_scale_than(&[5.0; 100]));
        assert!(!span.is_another_scale_than(&[0.0, 1.0]));
        assert!(span.is_another_scale_than(&[0.9]));
    }
}
