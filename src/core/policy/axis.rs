//! Spreads the bar's values along a track. Real scores bunch, so the axis stretches where they do.

use super::bars::round_past;
use super::{Bar, Cut, Decider, Eligibility, Index};
use crate::queue::Queue;
use crate::sorting::Ordered;

/// How much of a stretched track follows the items; the rest follows the values, so gaps remain visible.
const STRETCH: f64 = 0.2;

/// Maps places on a slider's track to values of the bar.
#[derive(Clone, Debug)]
pub struct Axis {
    /// Values and their places from 0 to 1, both ascending.
    knots: Vec<(f64, f64)>,
    /// Every distinct value, when there are only a few.
    few_values: Option<Vec<f64>>,
    /// The values' own precision, such as 100 for two decimals. A finer stop would cut nothing new.
    per_unit: Option<f64>,
}

impl Axis {
    /// Fits an axis to a queue's values. `None` when there is no number to cut. `range` is the model's, if there is a
    /// model.
    pub fn fit(queue: &Queue, index: &Index, range: Option<(f64, f64)>) -> Option<Axis> {
        let cut = index.cut;
        let (least, greatest) = index.value_range().or(range).or(cut.has_number().then_some((0.0, 1.0)))?;
        let (low, high) = match cut {
            Cut::Confidence => (((least * 10.0).floor() / 10.0).min(0.5), 1.0),
            Cut::Score => (
                range.map_or(least, |range| range.0),
                round_past(greatest).max(range.map_or(f64::MIN, |range| range.1)),
            ),
            Cut::InvertedScore => (-round_past(-least), greatest),
            Cut::Verdict | Cut::Nothing => return None,
        };
        let masses = masses(queue, cut);
        Some(Axis {
            knots: stretched(&masses, low, high).unwrap_or_else(|| vec![(low, 0.0), (high, 1.0)]),
            few_values: (masses.len() <= 20).then(|| masses.iter().map(|(value, _)| *value).collect()),
            per_unit: precision(&masses, high - low),
        })
    }

    pub fn is_stretched(&self) -> bool {
        self.knots.len() > 2
    }

    /// `count` round values from one end to the other. Neighbours may be equal on a short scale.
    pub fn stops(&self, count: usize) -> Vec<f64> {
        let last = count.saturating_sub(1).max(1) as f64;
        (0..count).map(|step| self.stop(step as f64, last)).collect()
    }

    /// The value of the stop at `step` of `last`. The ends are exact, and any other stop is the roundest value near it.
    fn stop(&self, step: f64, last: f64) -> f64 {
        if step == 0.0 || step == last {
            return self.value_at_step(step, last);
        }
        let round = roundest(self.value_at_step(step - 0.5, last), self.value_at_step(step + 0.5, last));
        self.per_unit.map_or(round, |per_unit| (round * per_unit).round() / per_unit + 0.0)
    }

    fn value_at_step(&self, step: f64, last: f64) -> f64 {
        self.value((step / last).clamp(0.0, 1.0))
    }

    /// The bars of a sweep that nobody chose stops for.
    pub fn sweep(&self, current: Bar) -> Vec<Bar> {
        let mut values = self.few_values.clone().unwrap_or_else(|| self.stops(11));
        values.extend(current.value());
        values.order_by(f64::total_cmp);
        values.dedup();
        values.into_iter().map(Bar::At).collect()
    }

    /// The value at a place from 0 to 1, on the straight line between the knots around that place.
    fn value(&self, place: f64) -> f64 {
        let next = self.knots.partition_point(|knot| knot.1 < place).clamp(1, self.knots.len() - 1);
        let (low, from) = self.knots[next - 1];
        let (high, to) = self.knots[next];
        let share = (place - from) / (to - from);
        if share >= 1.0 { high } else { low * (1.0 - share) + high * share }
    }
}

/// The distinct values of a sample of the items that a bar could close, ascending, each with the room that it deserves.
fn masses(queue: &Queue, cut: Cut) -> Vec<(f64, f64)> {
    let decider = Decider::new(queue, cut);
    let values = queue.spread_rows(20_000).filter_map(|row| match decider.eligibility(row) {
        Eligibility::Candidate(risk) => Some((cut.risk(risk), queue.weight_of(row) as f64)),
        _ => None,
    });
    let mut values: Vec<(f64, f64)> = values.collect();
    values.order_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = values.iter().map(|(_, weight)| weight).sum();
    // One much-repeated value gets no more room than a small share would.
    let masses = values
        .chunk_by(|a, b| a.0 == b.0)
        .map(|tie| (tie[0].0, tie.iter().map(|(_, weight)| weight).sum::<f64>().min(total / 50.0)));
    masses.collect()
}

/// The least power of ten that makes every value whole. `width` is the length of the axis.
fn precision(masses: &[(f64, f64)], width: f64) -> Option<f64> {
    let least_decimals = if width > 1.5 { 0 } else { 2 };
    (least_decimals..7)
        .map(|decimals| 10f64.powi(decimals))
        .find(|per_unit| masses.iter().all(|(value, _)| (value * per_unit).round() / per_unit == *value))
}

/// Knots that follow the items, when most of them lie within a small part of the range.
fn stretched(masses: &[(f64, f64)], low: f64, high: f64) -> Option<Vec<(f64, f64)>> {
    let total: f64 = masses.iter().map(|(_, mass)| mass).sum();
    let mut seen = 0.0;
    let shares = masses.iter().map(|&(value, mass)| {
        seen += mass;
        (value, (seen - mass / 2.0) / total)
    });
    let shares: Vec<(f64, f64)> = shares.filter(|&(value, _)| low < value && value < high).collect();
    let from = quantile(&shares, 0.2)?;
    let to = quantile(&shares, 0.8)?;
    if masses.len() <= 20 || to - from > (high - low) / 8.0 {
        return None;
    }
    let lens = Lens { centre: quantile(&shares, 0.5)?, unit: ((to - from) / 4.0).max((high - low) * 1e-9) };
    let mut knots = vec![(low, 0.0)];
    for (value, share) in shares {
        let magnified = (lens.magnify(value) - lens.magnify(low)) / (lens.magnify(high) - lens.magnify(low));
        knots.push((value, STRETCH * share + (1.0 - STRETCH) * magnified));
    }
    knots.push((high, 1.0));
    Some(knots)
}

/// The first value whose cumulative share reaches `share`.
fn quantile(shares: &[(f64, f64)], share: f64) -> Option<f64> {
    shares.iter().find(|knot| knot.1 >= share).map(|knot| knot.0)
}

/// A scale that is linear within a bunch of values and logarithmic away from it, so that each power of ten has room.
struct Lens {
    centre: f64,
    unit: f64,
}

impl Lens {
    fn magnify(&self, value: f64) -> f64 {
        ((value - self.centre) / self.unit).asinh()
    }
}

/// The number with the fewest digits from `low` up to `high`, preferring fives.
fn roundest(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high);
    let coarsest = -(high.abs().max(low.abs()).max(1e-300).log10().ceil() as i32);
    for digits in coarsest..coarsest + 16 {
        for (step, digits) in [(1.0, digits), (5.0, digits + 1)] {
            let units = (middle * 10f64.powi(digits) / step).round() * step;
            let candidate = format!("{units}e{}", -digits).parse().unwrap_or(middle) + 0.0;
            if (low..high).contains(&candidate) {
                return candidate;
            }
        }
    }
    middle
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::queue::{Truth, testing};

    fn axis(scores: Vec<f64>) -> Axis {
        let queue =
            Queue { score: Some(Arc::new(scores.clone())), ..testing::labelled(vec![Truth::Benign; scores.len()]) };
        Axis::fit(&queue, &Index::build(&queue, Cut::Score, None), None).unwrap()
    }

    #[test]
    fn bunched_scores_get_most_of_the_track() {
        let stops =
            axis((1..=1000).map(|n| f64::from(n) / if n > 910 { 1000.0 } else { 100_000.0 }).collect()).stops(60);
        assert!(stops.is_sorted());
        assert!((25..50).contains(&stops.iter().filter(|&&stop| stop < 0.01).count()), "{stops:?}");
    }

    #[test]
    fn spread_scores_get_even_round_stops() {
        let stops = axis((0..100).map(|n| f64::from(n) / 100.0).collect()).stops(11);
        assert_eq!(stops, [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]);
    }
}
