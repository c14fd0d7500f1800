//! The loss on rows that a fit has not seen, as terms are taken out of it. Here the lanes hold four neighbouring rows.

use cutline_core::parallel;

use super::design::{Candidate, Solution};
use super::examples::Examples;
use super::lanes::{LANES, Lanes, losses_and_chances};

/// The held-out rows of all folds, scored by the terms that are still in.
pub(crate) struct HeldOut {
    /// One for a real row, and zero for a benign one.
    real: Vec<Lanes>,
    /// How many items each row stands for. It is zero in the lanes that only fill up a fold.
    counts: Vec<Lanes>,
    /// For each term, what it adds to each row's log-odds, less the mean that the starting value would take over.
    effects: Vec<Vec<Lanes>>,
    log_odds: Vec<Lanes>,
    loss: f64,
}

/// The held-out rows without one more term.
pub(crate) struct Without {
    /// By how much the loss rises.
    pub gain: f64,
    log_odds: Vec<Lanes>,
}

impl HeldOut {
    /// Each of `folds` is a fit, and the rows that it left out.
    pub(crate) fn new<'a>(
        candidates: &[Candidate],
        folds: impl Iterator<Item = (&'a Solution, &'a [usize])>,
        examples: &Examples,
    ) -> HeldOut {
        let effects = vec![Vec::new(); candidates.len()];
        let mut all = HeldOut { real: Vec::new(), counts: Vec::new(), effects, log_odds: Vec::new(), loss: 0.0 };
        for (solution, rows) in folds {
            all.add_fold(candidates, solution, rows);
            all.real.extend(in_fours(rows, |row| f64::from(examples.real[row])));
            all.counts.extend(in_fours(rows, |row| examples.counts[row]));
        }
        all.loss = all.loss_at(&all.log_odds);
        all
    }

    fn add_fold(&mut self, candidates: &[Candidate], solution: &Solution, rows: &[usize]) {
        let effects = parallel::map(candidates.len(), |term| {
            let effects = candidates[term].block.effects(rows, &solution.weights[term]);
            in_fours(&effects, |effect| effect)
        });
        let mut log_odds = in_fours(rows, |_| solution.start);
        for of_term in &effects {
            for (sum, &effect) in log_odds.iter_mut().zip(of_term) {
                *sum += effect;
            }
        }
        let mut curvatures = in_fours(rows, |_| 1.0);
        for (curvature, &log_odds) in curvatures.iter_mut().zip(&log_odds) {
            let (_, chance) = losses_and_chances(log_odds, Lanes::ONE);
            *curvature *= chance * (Lanes::ONE - chance) + 1e-9;
        }
        let curvature = total(curvatures.iter().copied());
        for (centred, of_term) in self.effects.iter_mut().zip(effects) {
            let mean = total(of_term.iter().zip(&curvatures).map(|(&a, &b)| a * b)) / curvature;
            centred.extend(of_term.iter().map(|&effect| effect - mean as f32));
        }
        self.log_odds.extend(log_odds);
    }

    fn loss_at(&self, log_odds: &[Lanes]) -> f64 {
        let rows = self.real.iter().zip(&self.counts).zip(log_odds);
        total(rows.map(|((&real, &count), &own)| count * losses_and_chances(own, real).0))
    }

    /// Roughly [`Without::gain`], from the first two derivatives of the loss.
    pub(crate) fn rough_gains(&self) -> Vec<f64> {
        let slopes = self.real.iter().zip(&self.counts).zip(&self.log_odds).map(|((&real, &count), &log_odds)| {
            let (_, chance) = losses_and_chances(log_odds, real);
            let first = count * (real - chance);
            let second = count * chance * (Lanes::ONE - chance) * 0.5;
            (first, second)
        });
        let slopes: Vec<(Lanes, Lanes)> = slopes.collect();
        self.effects.iter().map(|effects| rough_gain(effects, &slopes)).collect()
    }

    /// What taking one term out would do. [`HeldOut::take_out`] then does it.
    pub(crate) fn without(&self, term: usize) -> Without {
        let log_odds: Vec<Lanes> =
            self.log_odds.iter().zip(&self.effects[term]).map(|(&all, &own)| all - own).collect();
        Without { gain: self.loss_at(&log_odds) - self.loss, log_odds }
    }

    pub(crate) fn take_out(&mut self, without: Without) {
        self.loss += without.gain;
        self.log_odds = without.log_odds;
    }
}

fn rough_gain(effects: &[Lanes], slopes: &[(Lanes, Lanes)]) -> f64 {
    total(effects.iter().zip(slopes).map(|(&effect, &(first, second))| effect * (first + second * effect)))
}

/// A value for each of `rows`, and zero in any lanes that are left.
fn in_fours<T: Copy>(rows: &[T], value_of: impl Fn(T) -> f64) -> Vec<Lanes> {
    let mut fours = vec![Lanes::ZERO; rows.len().div_ceil(LANES)];
    for (four, rows) in fours.iter_mut().zip(rows.chunks(LANES)) {
        for (lane, &row) in four.as_mut_array().iter_mut().zip(rows) {
            *lane = value_of(row) as f32;
        }
    }
    fours
}

/// The sum of all lanes, in double precision, since a gain is the small difference of two such sums.
fn total(values: impl Iterator<Item = Lanes>) -> f64 {
    values.map(|four| f64::from(four.reduce_add())).sum()
}
