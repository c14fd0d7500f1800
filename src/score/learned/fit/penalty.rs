//! What holds the weights in place. Each is drawn toward a parent weight, not toward zero: a range toward its neighbour, a
//! rare value toward the other rare ones.

use std::ops::Range;

use super::lanes::{Lanes, add_scaled, dot};

/// The parent of a weight that is drawn toward zero.
pub(crate) const ZERO: u32 = u32::MAX;

/// Half of the sum of stiffness × (weight − parent)².
#[derive(Default)]
pub(crate) struct Penalty {
    stiffness: Vec<Lanes>,
    /// Neighbouring weights that share a parent. Most terms have a few long runs.
    runs: Vec<(Range<usize>, usize)>,
}

impl Penalty {
    /// Adds a weight, after its parent.
    #[inline]
    pub(crate) fn push(&mut self, parent: u32, stiffness: Lanes) {
        let place = self.stiffness.len();
        self.stiffness.push(stiffness);
        match self.runs.last_mut().filter(|(_, shared)| *shared == parent as usize) {
            Some((run, _)) => run.end += 1,
            None => self.runs.push((place..place + 1, parent as usize)),
        }
    }

    /// For each weight, its stiffness times how far it is from its parent under `one` and under `other`.
    pub(crate) fn products(&self, one: &[Lanes], other: &[Lanes]) -> Vec<Lanes> {
        let mut products = self.stiffness.clone();
        for values in [one, other] {
            for (run, parent) in &self.runs {
                let parent = values.get(*parent).copied().unwrap_or_default();
                for (product, &value) in products[run.clone()].iter_mut().zip(&values[run.clone()]) {
                    *product *= value - parent;
                }
            }
        }
        products
    }

    /// Adds the penalty's gradient to `sum`, and returns the penalty's value.
    pub(crate) fn add_gradient(&self, weights: &[Lanes], sum: &mut [Lanes]) -> Lanes {
        let mut twice = Lanes::ZERO;
        for (run, parent) in &self.runs {
            let parent_weight = weights.get(*parent).copied().unwrap_or_default();
            let own = weights[run.clone()].iter().zip(&self.stiffness[run.clone()]);
            let mut pulls = Lanes::ZERO;
            for (sum, (&weight, &stiffness)) in sum[run.clone()].iter_mut().zip(own) {
                let stretch = weight - parent_weight;
                let pull = stiffness * stretch;
                *sum += pull;
                pulls += pull;
                twice += pull * stretch;
            }
            if let Some(sum) = sum.get_mut(*parent) {
                *sum -= pulls;
            }
        }
        twice * 0.5
    }
}

/// The exact inverse of the penalty plus the loss's diagonal. The parents form a tree, so elimination is linear.
pub(crate) struct Preconditioner<'a> {
    runs: &'a [(Range<usize>, usize)],
    inverse_pivots: Vec<Lanes>,
    /// The share of a weight's residual that passes to its parent, and of the parent's step that comes back.
    couplings: Vec<Lanes>,
}

impl<'a> Preconditioner<'a> {
    pub(crate) fn new(Penalty { stiffness, runs }: &'a Penalty, diagonal: &[Lanes]) -> Preconditioner<'a> {
        let mut pivots = diagonal.to_vec();
        let mut couplings = stiffness.clone();
        for (run, parent) in runs.iter().rev() {
            let mut passed = Lanes::ZERO;
            for (pivot, coupling) in pivots[run.clone()].iter_mut().zip(&mut couplings[run.clone()]) {
                let own = std::mem::replace(pivot, Lanes::ONE / (*pivot + *coupling));
                *coupling *= *pivot;
                passed += own * *coupling;
            }
            if let Some(parent) = pivots.get_mut(*parent) {
                *parent += passed;
            }
        }
        Preconditioner { runs, inverse_pivots: pivots, couplings }
    }

    pub(crate) fn apply(&self, residual: &[Lanes]) -> Vec<Lanes> {
        let mut values = residual.to_vec();
        for (run, parent) in self.runs.iter().rev().filter(|(_, parent)| *parent < residual.len()) {
            let passed = dot(&values[run.clone()], &self.couplings[run.clone()]);
            values[*parent] += passed;
        }
        for (value, &inverse) in values.iter_mut().zip(&self.inverse_pivots) {
            *value *= inverse;
        }
        for (run, parent) in self.runs.iter().filter(|(_, parent)| *parent < residual.len()) {
            let step = values[*parent];
            add_scaled(&mut values[run.clone()], step, &self.couplings[run.clone()]);
        }
        values
    }
}
