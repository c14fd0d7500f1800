//! Penalised logistic regression on sparse rows, by Newton's method with conjugate gradients.
//!
//! The lanes take their steps together. A lane that has arrived stands still while the others go on.

use super::lanes::{Lanes, add_scaled, dot};
use super::penalty::{Penalty, Preconditioner};
use super::rows::{Rows, Slope, slope};

const MOST_NEWTON_STEPS: usize = 50;
/// The share of the squared residual at which a linear solve is good enough.
const CG_RESIDUAL: f32 = 0.01;
/// A gain of this share of the objective is lost in rounding.
const UNSEEN_GAIN: f32 = 1e-6;

/// The objective to minimise: the loss of some rows, plus a penalty.
pub(crate) struct Problem<'a> {
    /// There must be at least one part.
    pub parts: &'a [Rows],
    pub penalty: &'a Penalty,
    /// The most conjugate-gradient steps of a linear solve. Later steps mostly move points among fields that repeat
    /// each other.
    pub(crate) most_cg_steps: usize,
}

impl Problem<'_> {
    /// Improves `weights` until a step gains less than `tolerance` of the objective.
    pub(crate) fn minimise(&self, weights: &mut Vec<Lanes>, tolerance: f32) -> Slope {
        let here = slope(self.parts, weights);
        self.minimise_from(here, weights, tolerance)
    }

    /// [`Problem::minimise`], for a caller that has the slope at `weights` without any penalty.
    pub(crate) fn minimise_from(&self, mut here: Slope, weights: &mut Vec<Lanes>, tolerance: f32) -> Slope {
        here.loss += self.penalty.add_gradient(weights, &mut here.gradient);
        // One in the lanes that still move, and zero in the others.
        let mut moving = Lanes::ONE;
        for _ in 0..MOST_NEWTON_STEPS {
            let there = self.descend(weights, &here, moving);
            moving &= (here.loss - there.loss).simd_gt(there.loss * tolerance);
            here = there;
            if moving == Lanes::ZERO {
                break;
            }
        }
        here
    }

    /// Takes one Newton step of these `lengths`, halved in each lane until it lowers the objective or could not.
    fn descend(&self, weights: &mut Vec<Lanes>, here: &Slope, mut lengths: Lanes) -> Slope {
        let step = self.solve(here, &here.gradient);
        let promised = dot(&step, &here.gradient);
        loop {
            lengths &= (lengths * promised).simd_gt(here.loss * UNSEEN_GAIN);
            let mut moved = weights.clone();
            add_scaled(&mut moved, -lengths, &step);
            let there = self.penalised(&moved);
            let went_too_far = lengths.simd_gt(Lanes::ZERO) & !there.loss.simd_lt(here.loss);
            if !went_too_far.any() {
                *weights = moved;
                return there;
            }
            lengths = went_too_far.select(lengths * 0.5, lengths);
        }
    }

    fn penalised(&self, weights: &[Lanes]) -> Slope {
        let mut slope = slope(self.parts, weights);
        slope.loss += self.penalty.add_gradient(weights, &mut slope.gradient);
        slope
    }

    /// The slope at `weights`, with the penalty taken out again.
    pub(crate) fn without_penalty(&self, mut at: Slope, weights: &[Lanes]) -> Slope {
        let opposite = Vec::from_iter(weights.iter().map(|&weight| -weight));
        at.loss -= self.penalty.add_gradient(&opposite, &mut at.gradient);
        at
    }

    /// Roughly, the inverse of the objective's second derivative times `target`.
    pub(crate) fn solve(&self, at: &Slope, target: &[Lanes]) -> Vec<Lanes> {
        let preconditioner = Preconditioner::new(self.penalty, &at.diagonal);
        let mut solution = vec![Lanes::ZERO; target.len()];
        let mut residual = target.to_vec();
        let mut direction = preconditioner.apply(&residual);
        let mut size = dot(&residual, &direction);
        let enough = size * CG_RESIDUAL;
        for _ in 0..self.most_cg_steps {
            let unsolved = size.simd_gt(enough);
            if !unsolved.any() {
                break;
            }
            let mut curved = at.curve(self.parts, &direction);
            self.penalty.add_gradient(&direction, &mut curved);
            let length = ratio_where(unsolved, size, dot(&direction, &curved));
            add_scaled(&mut solution, length, &direction);
            add_scaled(&mut residual, -length, &curved);
            let mut next = preconditioner.apply(&residual);
            let previous = std::mem::replace(&mut size, dot(&residual, &next));
            add_scaled(&mut next, ratio_where(unsolved, size, previous), &direction);
            direction = next;
        }
        solution
    }
}

/// Zero in the lanes where the ratio is not `wanted`, or has no value.
fn ratio_where(wanted: Lanes, above: Lanes, below: Lanes) -> Lanes {
    let ratio = above / below;
    ratio & wanted & ratio.is_finite()
}

#[cfg(test)]
mod tests {
    use super::super::lanes::{HeldOutBy, LANES, in_lane};
    use super::super::penalty::ZERO;
    use super::super::rows::Example;
    use super::*;

    /// A row's factors, and all else about it.
    type DenseRow = ([f32; 5], Example);

    fn random_row(random: &mut fastrand::Rng) -> DenseRow {
        let factors = std::array::from_fn(|_| f32::from(random.u8(..3)) / 2.0);
        let held_out_by = HeldOutBy::lane(random.usize(..=LANES));
        (factors, Example { real: random.bool(), count: f32::from(random.u8(1..3)), offset: 0.0, held_out_by })
    }

    /// `ties` has each weight's parent and stiffness.
    fn objective(dense: &[DenseRow], lane: usize, ties: &[(u32, f32)], weights: &[f64]) -> f64 {
        let fitted = dense.iter().filter(|(_, example)| example.held_out_by != HeldOutBy::lane(lane));
        let losses = fitted.map(|(factors, example)| {
            let sum: f64 = factors.iter().zip(weights).map(|(x, w)| f64::from(*x) * w).sum();
            f64::from(example.count) * (1.0 + (if example.real { -sum } else { sum }).exp()).ln()
        });
        let penalties = ties.iter().zip(weights).map(|(&(parent, stiffness), weight)| {
            f64::from(stiffness) * (weight - weights.get(parent as usize).unwrap_or(&0.0)).powi(2) / 2.0
        });
        losses.chain(penalties).sum()
    }

    fn sparse(run: &[DenseRow]) -> Rows {
        let mut rows = Rows::default();
        for (factors, example) in run {
            rows.push(*example, &Vec::from_iter((0..).zip(*factors).filter(|(_, factor)| *factor != 0.0)));
        }
        rows
    }

    /// Plain gradient descent on the objective as it is written, with numerical derivatives.
    fn naive_minimum(dense: &[DenseRow], lane: usize, ties: &[(u32, f32)]) -> [f64; 5] {
        let mut weights = [0.0; 5];
        for place in (0..5).cycle().take(1500) {
            let mut below = weights;
            below[place] -= 1e-5;
            let mut above = weights;
            above[place] += 1e-5;
            let rise = objective(dense, lane, ties, &above) - objective(dense, lane, ties, &below);
            weights[place] -= 0.08 * rise / 2e-5;
        }
        weights
    }

    #[test]
    fn each_lane_finds_the_minimum_that_a_naive_search_finds_for_its_rows() {
        for seed in 0..4 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut ties = Vec::new();
            let mut penalty = Penalty::default();
            for place in 0..5 {
                let parent = random.choice(0..place).filter(|_| seed > 0).unwrap_or(ZERO);
                let stiffness = 1.0 + 2.0 * random.f32();
                penalty.push(parent, Lanes::splat(stiffness));
                ties.push((parent, stiffness));
            }
            let dense: Vec<DenseRow> = (0..16).map(|_| random_row(&mut random)).collect();

            let parts = dense.chunks(6).map(sparse).collect::<Vec<_>>();
            let mut weights = vec![Lanes::splat(9.0); 5];
            let end = Problem { parts: &parts, penalty: &penalty, most_cg_steps: 10 }.minimise(&mut weights, 0.0);
            for lane in 0..LANES {
                let wanted = naive_minimum(&dense, lane, &ties);
                let found = in_lane(&weights, lane);
                assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 5e-3), "{found:?} {wanted:?}");
                assert!((f64::from(end.loss.as_array()[lane]) - objective(&dense, lane, &ties, &wanted)).abs() < 1e-4);
            }
        }
    }
}
