//! Chooses the terms, and how firmly each is held, by what they do for rows that they were not fitted to.
//!
//! The held-out loss is differentiated with respect to each term's firmness through the fit itself (Pedregosa,
//! "Hyperparameter optimization with approximate gradient", 2016), so one more linear solve tunes all terms at once.

use rayon::prelude::*;

use super::block::Block;
use super::design::{Candidate, Solution, matrix, penalty, places};
use super::examples::Examples;
use super::held_out::HeldOut;
use super::pairs::Residual;
use super::solver::{Problem, loss_and_chance, slope};

/// The rows are cut into this many stretches of time. The latest are held out, one at a time.
const STRETCHES: usize = 4;
/// More stretches are held out until they have this many rows of the rarer kind.
const ENOUGH_HELD_OUT: usize = 150;
/// Tuning looks at no more rows of each kind.
const MOST_ROWS_OF_A_KIND: usize = 50_000;
/// Nor at more of the commoner kind than this many, plus so many for each of the rarer.
const MOST_OF_THE_COMMONER: (usize, usize) = (4000, 20);
const TOLERANCE: f64 = 0.1;
const MOST_CG_STEPS: usize = 4;
/// The most by which one step moves a term's firmness.
const REACH: f64 = 1.5;
/// A benefit of this much loss may be chance, and moves a term's firmness only half as far as a clear one.
const CHANCE_BENEFIT: f64 = 4.0;

struct Fold {
    fitted: Vec<usize>,
    held_out: Vec<usize>,
    solution: Solution,
}

pub(crate) struct Tuner<'a> {
    pub candidates: Vec<Candidate>,
    examples: &'a Examples,
    folds: Vec<Fold>,
    /// Of the rarer kind.
    held_out: usize,
    /// What sampling the two kinds unequally has added to every log-odds.
    sampling_shift: f64,
}

impl<'a> Tuner<'a> {
    /// `None` when no stretch can be held out with both kinds left to fit to.
    pub(crate) fn new(candidates: Vec<Candidate>, examples: &'a Examples) -> Option<Tuner<'a>> {
        let of_kind = |real: bool| (0..examples.len()).filter(move |&row| examples.real[row] == real);
        let sizes = [false, true].map(|real| of_kind(real).count());
        let most = MOST_ROWS_OF_A_KIND.min(MOST_OF_THE_COMMONER.0 + MOST_OF_THE_COMMONER.1 * sizes[0].min(sizes[1]));
        let steps = sizes.map(|size| size.div_ceil(most).max(1));
        let mut rows: Vec<usize> = of_kind(false).step_by(steps[0]).chain(of_kind(true).step_by(steps[1])).collect();
        let rarer = |rows: &[usize]| {
            let real = rows.iter().filter(|&&row| examples.real[row]).count();
            real.min(rows.len() - real)
        };
        rows.sort_unstable_by_key(|&row| (examples.incidents[row], row));
        let stretches = stretches(&rows, examples);
        let mut folds = Vec::new();
        let mut held = 0;
        for stretch in (0..STRETCHES).rev() {
            let (held_out, fitted): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| stretches[row] == stretch);
            if held < ENOUGH_HELD_OUT && !held_out.is_empty() && rarer(&fitted) > 0 {
                held += rarer(&held_out);
                let real = fitted.iter().filter(|&&row| examples.real[row]).count() as f64;
                let start = (real / (fitted.len() as f64 - real)).ln();
                folds.push(Fold { fitted, held_out, solution: Solution { start, weights: Vec::new() } });
            }
        }
        let sampling_shift = (steps[0] as f64 / steps[1] as f64).ln();
        (!folds.is_empty()).then_some(Tuner { candidates, examples, folds, held_out: held, sampling_shift })
    }

    /// Fits, and then moves each term's firmness the way that lowers the held-out loss.
    pub(crate) fn step(&mut self) {
        let candidates = &self.candidates;
        let examples = self.examples;
        let penalty = penalty(&self.candidates);
        let of_fold = |fold: &mut Fold| -> Vec<f64> {
            let parts = &matrix(candidates, examples, &fold.fitted);
            let problem = Problem { parts, penalty: &penalty, most_cg_steps: MOST_CG_STEPS };
            let mut weights = fold.solution.flat(candidates);
            let end = problem.minimise(&mut weights, TOLERANCE);
            fold.solution = Solution::from_flat(&weights, candidates);
            let held_out = slope(&matrix(candidates, examples, &fold.held_out), &weights);
            let pulls = penalty.pulls(&weights);
            let wished = penalty.stretches(&problem.solve(&end, &held_out.gradient));
            let benefit = |place: usize| pulls[place] * wished[place];
            places(candidates).map(|places| places.map(benefit).sum()).collect()
        };
        // Within the pool, the solver's many short parallel steps need not wake a thread each.
        let benefits: Vec<Vec<f64>> = rayon::scope(|_| self.folds.par_iter_mut().map(of_fold).collect());
        for (index, candidate) in self.candidates.iter_mut().enumerate() {
            let benefit: f64 = benefits.iter().map(|of_fold| of_fold[index]).sum();
            candidate.firmness += REACH * benefit / (benefit.abs() + CHANCE_BENEFIT);
        }
    }

    /// Measures each term's gain under the last fit, and tells which `keeps`. The best always stays: a few labels may
    /// fail to show what it is worth, and new items will.
    ///
    /// The worst go first and one at a time, since of two terms that say the same, each looks needless beside the other.
    pub(crate) fn weigh(&mut self, keeps: impl Fn(&Candidate) -> bool) -> Vec<bool> {
        let mut held_out = HeldOut::new(
            &self.candidates,
            self.folds.iter().map(|fold| (&fold.solution, &*fold.held_out)),
            self.examples,
        );
        let mut order: Vec<(f64, usize)> = held_out.rough_gains().into_iter().zip(0..).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut kept = vec![true; order.len()];
        for (rank, &(_, term)) in order.iter().enumerate() {
            let without = held_out.without(term);
            self.candidates[term].gain = without.gain;
            if rank + 1 < order.len() && !keeps(&self.candidates[term]) {
                kept[term] = false;
                held_out.take_out(without);
            }
        }
        kept
    }

    /// By their gain, greatest first.
    pub(crate) fn ranked(&self) -> Vec<&Block> {
        let mut ranked: Vec<&Candidate> = self.candidates.iter().collect();
        ranked.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        ranked.into_iter().map(|candidate| &candidate.block).collect()
    }

    /// From 0 to 1: how much of the held-out rows that tuning would like it has.
    pub(crate) fn evidence(&self) -> f64 {
        (self.held_out as f64 / ENOUGH_HELD_OUT as f64).min(1.0)
    }

    /// Takes out the candidates that are not `kept`, and returns them.
    pub(crate) fn retain(&mut self, kept: &[bool]) -> Vec<Candidate> {
        for fold in &mut self.folds {
            let mut kept = kept.iter();
            fold.solution.weights.retain(|_| kept.next() == Some(&true));
        }
        let mut kept = kept.iter();
        self.candidates.extract_if(.., |_| kept.next() != Some(&true)).collect()
    }

    /// One row of each incident that the first fold was fitted to, since rows of one incident agree by themselves.
    pub(crate) fn residuals(&self, most: usize) -> Vec<Residual> {
        let Fold { fitted, solution, .. } = &self.folds[0];
        let examples = self.examples;
        let incidents = fitted.chunk_by(|&a, &b| examples.incidents[a] == examples.incidents[b]);
        let residual = |row: usize| {
            let chance = loss_and_chance(solution.log_odds(&self.candidates, row), true).1;
            let error = f64::from(examples.real[row]) - chance;
            let count = examples.counts[row];
            Residual { row, error: count * error, curvature: count * chance * (1.0 - chance) }
        };
        let rows: Vec<usize> = incidents.step_by(fitted.len().div_ceil(most)).map(|rows| rows[0]).collect();
        rows.into_par_iter().map(residual).collect()
    }

    /// The log-odds of the real rows that were held out, lowest first.
    pub(crate) fn held_out_real(&self) -> Vec<f64> {
        let of_fold = self.folds.iter().flat_map(|fold| {
            let real = fold.held_out.iter().filter(|&&row| self.examples.real[row]);
            real.map(|&row| fold.solution.log_odds(&self.candidates, row) - self.sampling_shift)
        });
        let mut all: Vec<f64> = of_fold.collect();
        all.sort_by(f64::total_cmp);
        all
    }

    /// Where a fit to all rows may begin.
    pub(crate) fn solution(&self) -> Solution {
        let solution = &self.folds[0].solution;
        Solution { start: solution.start - self.sampling_shift, ..solution.clone() }
    }
}

/// Each row's stretch. The kinds are cut apart, so that every stretch has both even in a file sorted by its labels.
fn stretches(rows: &[usize], examples: &Examples) -> Vec<usize> {
    let incidents: Vec<&[usize]> = rows.chunk_by(|&a, &b| examples.incidents[a] == examples.incidents[b]).collect();
    let (real, benign): (Vec<&[usize]>, _) =
        incidents.iter().partition(|rows| rows.iter().any(|&row| examples.real[row]));
    let mut stretches = vec![0; examples.len()];
    for kind in [real, benign] {
        for (place, rows) in kind.iter().enumerate() {
            rows.iter().for_each(|&row| stretches[row] = place * STRETCHES / kind.len());
        }
    }
    stretches
}
