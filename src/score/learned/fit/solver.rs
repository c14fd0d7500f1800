//! Penalised logistic regression on sparse rows, by Newton's method with conjugate gradients.
//!
//! Each weight is drawn toward a parent weight, not toward zero: a range toward its neighbour, a rare value toward
//! the other rare ones. Sums run in a fixed order, so the result does not depend on the number of threads.

use std::ops::Range;

use cutline_core::parallel;

/// The parent of a weight that is drawn toward zero.
pub(crate) const ZERO: u32 = u32::MAX;
const MOST_NEWTON_STEPS: usize = 50;
/// The share of the squared residual at which a linear solve is good enough.
const CG_RESIDUAL: f64 = 0.01;

/// A run of examples that one thread handles.
#[derive(Default)]
pub(crate) struct Rows {
    /// Where each row's entries end.
    ends: Vec<u32>,
    /// The place and the factor of each weight that a row uses, row after row.
    entries: Vec<(u32, f32)>,
    real: Vec<bool>,
    counts: Vec<f64>,
    /// What each row's log-odds has before any weight.
    offsets: Vec<f64>,
}

impl Rows {
    pub(crate) fn with_capacity(entries: usize) -> Rows {
        Rows { entries: Vec::with_capacity(entries), ..Rows::default() }
    }

    /// Adds a weight's place and its factor to the row that is being written.
    pub(crate) fn add(&mut self, place: u32, factor: f32) {
        self.entries.push((place, factor));
    }

    pub(crate) fn end_row(&mut self, real: bool, count: f64, offset: f64) {
        self.offsets.push(offset);
        self.ends.push(self.entries.len() as u32);
        self.real.push(real);
        self.counts.push(count);
    }

    /// Each row's entries, whether it is real, and how many items it stands for.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[(u32, f32)], bool, f64)> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        let entries = starts.zip(&self.ends).map(|(start, &end)| &self.entries[start as usize..end as usize]);
        entries.zip(&self.real).zip(&self.counts).map(|((entries, &real), &count)| (entries, real, count))
    }
}

#[inline]
pub(crate) fn log_odds(entries: &[(u32, f32)], weights: &[f64]) -> f64 {
    // Four entries at a time, so that each addition need not wait for the one before.
    let (fours, rest) = entries.as_chunks::<4>();
    let fours = fours.iter().map(|[a, b, c, d]| {
        let first_two = effect(a, weights) + effect(b, weights);
        let last_two = effect(c, weights) + effect(d, weights);
        first_two + last_two
    });
    fours.sum::<f64>() + rest.iter().map(|entry| effect(entry, weights)).sum::<f64>()
}

#[inline]
fn effect(&(place, factor): &(u32, f32), weights: &[f64]) -> f64 {
    weights[place as usize] * f64::from(factor)
}

/// A row's loss, and its chance of being real.
#[inline]
pub(crate) fn loss_and_chance(log_odds: f64, real: bool) -> (f64, f64) {
    let lesser = (-log_odds.abs()).exp();
    let loss = (1.0 + lesser).ln() + if real == (log_odds > 0.0) { 0.0 } else { log_odds.abs() };
    (loss, if log_odds > 0.0 { 1.0 } else { lesser } / (1.0 + lesser))
}

/// Half of the sum of stiffness × (weight − parent)².
#[derive(Default)]
pub(crate) struct Penalty {
    stiffness: Vec<f64>,
    /// Neighbouring weights that share a parent. Most terms have a few long runs, whose loops vectorise.
    runs: Vec<(Range<usize>, usize)>,
}

impl Penalty {
    /// Adds a weight, after its parent.
    pub(crate) fn push(&mut self, parent: u32, stiffness: f64) {
        let place = self.stiffness.len();
        self.stiffness.push(stiffness);
        match self.runs.last_mut().filter(|(_, shared)| *shared == parent as usize) {
            Some((run, _)) => run.end += 1,
            None => self.runs.push((place..place + 1, parent as usize)),
        }
    }

    /// The penalty's derivative for each weight with the parents held still, which is the weight's pull toward its
    /// parent.
    pub(crate) fn pulls(&self, weights: &[f64]) -> Vec<f64> {
        let mut pulls = self.stretches(weights);
        for (pull, stiffness) in pulls.iter_mut().zip(&self.stiffness) {
            *pull *= stiffness;
        }
        pulls
    }

    /// Each weight less its parent.
    pub(crate) fn stretches(&self, weights: &[f64]) -> Vec<f64> {
        let mut stretches = Vec::with_capacity(weights.len());
        for (run, parent) in &self.runs {
            let parent = weights.get(*parent).unwrap_or(&0.0);
            stretches.extend(weights[run.clone()].iter().map(|weight| weight - parent));
        }
        stretches
    }

    /// Adds the penalty's gradient to `sum`, and returns the penalty's value.
    fn add_gradient(&self, weights: &[f64], sum: &mut [f64]) -> f64 {
        let pulls = self.pulls(weights);
        add_scaled(sum, 1.0, &pulls);
        let mut twice = dot(&pulls, weights);
        for (run, parent) in self.runs.iter().filter(|(_, parent)| *parent < weights.len()) {
            let pull = total(&pulls[run.clone()]);
            sum[*parent] -= pull;
            twice -= pull * weights[*parent];
        }
        twice / 2.0
    }
}

/// The loss at some weights, and its first two derivatives.
pub(crate) struct Slope {
    pub loss: f64,
    pub(crate) gradient: Vec<f64>,
    /// Each weight's own second derivative.
    diagonal: Vec<f64>,
    /// For each part, each row's second derivative.
    curvatures: Vec<Vec<f64>>,
}

fn slope_of_part(rows: &Rows, weights: &[f64]) -> Slope {
    let mut gradient = vec![0.0; weights.len()];
    let mut diagonal = vec![0.0; weights.len()];
    let mut curvatures = Vec::with_capacity(rows.ends.len());
    let mut loss = 0.0;
    for ((entries, real, count), offset) in rows.iter().zip(&rows.offsets) {
        let (own, chance) = loss_and_chance(offset + log_odds(entries, weights), real);
        let error = count * (chance - f64::from(real));
        let curvature = count * chance * (1.0 - chance);
        loss += count * own;
        for &(place, factor) in entries {
            gradient[place as usize] += error * f64::from(factor);
            diagonal[place as usize] += curvature * f64::from(factor * factor);
        }
        curvatures.push(curvature);
    }
    Slope { loss, gradient, diagonal, curvatures: vec![curvatures] }
}

/// The loss of all `parts` without any penalty. The parts are added up in their order, whichever thread ends first.
pub(crate) fn slope(parts: &[Rows], weights: &[f64]) -> Slope {
    let mut slopes = parallel::map(parts.len(), |part| slope_of_part(&parts[part], weights));
    let mut sum = slopes.remove(0);
    for part in slopes {
        sum.loss += part.loss;
        add_scaled(&mut sum.gradient, 1.0, &part.gradient);
        add_scaled(&mut sum.diagonal, 1.0, &part.diagonal);
        sum.curvatures.extend(part.curvatures);
    }
    sum
}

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
    pub(crate) fn minimise(&self, weights: &mut Vec<f64>, tolerance: f64) -> Slope {
        let mut here = self.penalised(weights);
        for _ in 0..MOST_NEWTON_STEPS {
            let step = self.solve(&here, &here.gradient);
            let better = (0..20).find_map(|halvings| {
                let mut moved = weights.clone();
                add_scaled(&mut moved, -(0.5_f64.powi(halvings)), &step);
                let there = self.penalised(&moved);
                (there.loss < here.loss).then_some((moved, there))
            });
            let Some((moved, there)) = better else { break };
            let gain = here.loss - there.loss;
            *weights = moved;
            here = there;
            if gain < tolerance * here.loss {
                break;
            }
        }
        here
    }

    fn penalised(&self, weights: &[f64]) -> Slope {
        let mut slope = slope(self.parts, weights);
        slope.loss += self.penalty.add_gradient(weights, &mut slope.gradient);
        slope
    }

    /// Roughly, the inverse of the objective's second derivative times `target`.
    pub(crate) fn solve(&self, at: &Slope, target: &[f64]) -> Vec<f64> {
        let preconditioner = Preconditioner::new(self.penalty, &at.diagonal);
        let mut solution = vec![0.0; target.len()];
        let mut residual = target.to_vec();
        let mut direction = preconditioner.apply(&residual);
        let mut size = dot(&residual, &direction);
        let enough = size * CG_RESIDUAL;
        for _ in 0..self.most_cg_steps {
            if size <= enough {
                break;
            }
            let curved = self.curve(at, &direction);
            let length = size / dot(&direction, &curved);
            add_scaled(&mut solution, length, &direction);
            add_scaled(&mut residual, -length, &curved);
            let mut next = preconditioner.apply(&residual);
            let previous = std::mem::replace(&mut size, dot(&residual, &next));
            add_scaled(&mut next, size / previous, &direction);
            direction = next;
        }
        solution
    }

    /// The objective's second derivative times `direction`.
    fn curve(&self, at: &Slope, direction: &[f64]) -> Vec<f64> {
        let parts = self.parts;
        let mut sums = parallel::map(parts.len(), |part| curve_of_part(&parts[part], &at.curvatures[part], direction));
        let mut sum = sums.remove(0);
        for part in &sums {
            add_scaled(&mut sum, 1.0, part);
        }
        self.penalty.add_gradient(direction, &mut sum);
        sum
    }
}

fn curve_of_part(rows: &Rows, curvatures: &[f64], direction: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; direction.len()];
    for ((entries, ..), curvature) in rows.iter().zip(curvatures) {
        let push = curvature * log_odds(entries, direction);
        for &(place, factor) in entries {
            sum[place as usize] += push * f64::from(factor);
        }
    }
    sum
}

/// The exact inverse of the penalty plus the loss's diagonal. The parents form a tree, so elimination is linear.
struct Preconditioner<'a> {
    runs: &'a [(Range<usize>, usize)],
    inverse_pivots: Vec<f64>,
    /// The share of a weight's residual that passes to its parent, and of the parent's step that comes back.
    couplings: Vec<f64>,
}

impl<'a> Preconditioner<'a> {
    fn new(Penalty { stiffness, runs }: &'a Penalty, diagonal: &[f64]) -> Preconditioner<'a> {
        let mut pivots = diagonal.to_vec();
        let mut couplings = stiffness.clone();
        for (run, parent) in runs.iter().rev() {
            let mut passed = 0.0;
            for (pivot, coupling) in pivots[run.clone()].iter_mut().zip(&mut couplings[run.clone()]) {
                let own = std::mem::replace(pivot, 1.0 / (*pivot + *coupling));
                *coupling *= *pivot;
                passed += own * *coupling;
            }
            if let Some(parent) = pivots.get_mut(*parent) {
                *parent += passed;
            }
        }
        Preconditioner { runs, inverse_pivots: pivots, couplings }
    }

    fn apply(&self, residual: &[f64]) -> Vec<f64> {
        let mut values = residual.to_vec();
        for (run, parent) in self.runs.iter().rev().filter(|(_, parent)| *parent < residual.len()) {
            values[*parent] += dot(&values[run.clone()], &self.couplings[run.clone()]);
        }
        for (value, inverse) in values.iter_mut().zip(&self.inverse_pivots) {
            *value *= inverse;
        }
        for (run, parent) in self.runs.iter().filter(|(_, parent)| *parent < residual.len()) {
            let step = values[*parent];
            add_scaled(&mut values[run.clone()], step, &self.couplings[run.clone()]);
        }
        values
    }
}

/// A sum in one accumulator would wait for each addition in turn.
const LANES: usize = 8;

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<LANES>();
    let (b, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..LANES {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

fn total(values: &[f64]) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for chunk in chunks {
        for lane in 0..LANES {
            sums[lane] += chunk[lane];
        }
    }
    sums.iter().chain(rest).sum()
}

fn add_scaled(sum: &mut [f64], scale: f64, more: &[f64]) {
    for (sum, more) in sum.iter_mut().zip(more) {
        *sum += scale * more;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row's factors, whether it is real, and its count.
    type DenseRow = ([f32; 5], bool, f64);

    fn random_row(random: &mut fastrand::Rng) -> DenseRow {
        let factors = std::array::from_fn(|_| f32::from(random.u8(..3)) / 2.0);
        (factors, random.bool(), f64::from(random.u8(1..3)))
    }

    fn objective(dense: &[DenseRow], parents: &[u32], penalty: &Penalty, weights: &[f64]) -> f64 {
        let losses = dense.iter().map(|(factors, real, count)| {
            let sum: f64 = factors.iter().zip(weights).map(|(x, w)| f64::from(*x) * w).sum();
            count * (1.0 + (if *real { -sum } else { sum }).exp()).ln()
        });
        let penalties = (0..5).map(|place| {
            let parent = weights.get(parents[place] as usize).unwrap_or(&0.0);
            penalty.stiffness[place] * (weights[place] - parent).powi(2) / 2.0
        });
        losses.chain(penalties).sum()
    }

    fn sparse(run: &[DenseRow]) -> Rows {
        let mut rows = Rows::default();
        for (factors, real, count) in run {
            for (place, factor) in (0..).zip(factors).filter(|(_, factor)| **factor != 0.0) {
                rows.add(place, *factor);
            }
            rows.end_row(*real, *count, 0.0);
        }
        rows
    }

    /// The reference is plain gradient descent on the objective as it is written, with numerical derivatives.
    #[test]
    fn it_finds_the_minimum_that_a_naive_search_finds() {
        for seed in 0..4 {
            let mut random = fastrand::Rng::with_seed(seed);
            let parents: Vec<u32> =
                (0..5).map(|place| random.choice(0..place).filter(|_| seed > 0).unwrap_or(ZERO)).collect();
            let mut penalty = Penalty::default();
            for &parent in &parents {
                penalty.push(parent, 1.0 + 2.0 * random.f64());
            }
            let dense: Vec<DenseRow> = (0..16).map(|_| random_row(&mut random)).collect();
            let mut wanted = [0.0; 5];
            for place in (0..5).cycle().take(1500) {
                let mut below = wanted;
                below[place] -= 1e-5;
                let mut above = wanted;
                above[place] += 1e-5;
                let rise =
                    objective(&dense, &parents, &penalty, &above) - objective(&dense, &parents, &penalty, &below);
                wanted[place] -= 0.08 * rise / 2e-5;
            }

            let parts = dense.chunks(6).map(sparse).collect::<Vec<_>>();
            let mut found = vec![9.0; 5];
            let end = Problem { parts: &parts, penalty: &penalty, most_cg_steps: 10 }.minimise(&mut found, 1e-14);
            assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-5), "{found:?} {wanted:?}");
            assert!((end.loss - objective(&dense, &parents, &penalty, &wanted)).abs() < 1e-8);
        }
    }
}
