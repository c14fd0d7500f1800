//! The loss on rows that a fit has not seen, as terms are taken out of it.

use cutline_core::parallel;

use super::design::{Candidate, Solution};
use super::examples::Examples;
use super::solver::loss_and_chance;

/// The held-out rows of all folds, scored by the terms that are still in.
pub(crate) struct HeldOut {
    /// Whether each row is real, and how many items it stands for.
    rows: Vec<(bool, f64)>,
    /// For each term, what it adds to each row's log-odds, less the mean that the starting value would take over.
    effects: Vec<Vec<f32>>,
    log_odds: Vec<f64>,
    loss: f64,
}

/// The held-out rows without one more term.
pub(crate) struct Without {
    /// By how much the loss rises.
    pub gain: f64,
    log_odds: Vec<f64>,
}

impl HeldOut {
    /// Each of `folds` is a fit, and the rows that it left out.
    pub(crate) fn new<'a>(
        candidates: &[Candidate],
        folds: impl Iterator<Item = (&'a Solution, &'a [usize])>,
        examples: &Examples,
    ) -> HeldOut {
        let mut all =
            HeldOut { rows: Vec::new(), effects: vec![Vec::new(); candidates.len()], log_odds: Vec::new(), loss: 0.0 };
        for (solution, rows) in folds {
            let log_odds = parallel::map_rows(rows.len(), |place| solution.log_odds(candidates, rows[place]));
            let chances = log_odds.iter().map(|&log_odds| loss_and_chance(log_odds, true).1);
            let curvatures: Vec<f64> = chances.map(|chance| chance * (1.0 - chance) + 1e-9).collect();
            let curvature: f64 = curvatures.iter().sum();
            let terms = all.effects.iter_mut().zip(candidates).zip(&solution.weights);
            parallel::map_items(terms, |((centred, candidate), weights)| {
                let effects: Vec<f64> = rows.iter().map(|&row| candidate.block.effect(row, weights)).collect();
                let mean = effects.iter().zip(&curvatures).map(|(a, b)| a * b).sum::<f64>() / curvature;
                centred.extend(effects.iter().map(|effect| (effect - mean) as f32));
            });
            all.rows.extend(rows.iter().map(|&row| (examples.real[row], examples.counts[row])));
            all.log_odds.extend(log_odds);
        }
        all.loss = all.loss_at(&all.log_odds);
        all
    }

    fn loss_at(&self, log_odds: &[f64]) -> f64 {
        self.rows.iter().zip(log_odds).map(|(&(real, count), &own)| count * loss_and_chance(own, real).0).sum()
    }

    /// Roughly [`Without::gain`], from the first two derivatives of the loss.
    pub(crate) fn rough_gains(&self) -> Vec<f64> {
        let slopes = self.rows.iter().zip(&self.log_odds).map(|(&(real, count), &log_odds)| {
            let (_, chance) = loss_and_chance(log_odds, real);
            let first = count * (f64::from(real) - chance);
            let second = count * chance * (1.0 - chance) / 2.0;
            (first, second)
        });
        let slopes: Vec<(f64, f64)> = slopes.collect();
        self.effects.iter().map(|effects| rough_gain(effects, &slopes)).collect()
    }

    /// What taking one term out would do. [`HeldOut::take_out`] then does it.
    pub(crate) fn without(&self, term: usize) -> Without {
        let log_odds: Vec<f64> =
            self.log_odds.iter().zip(&self.effects[term]).map(|(all, &own)| all - f64::from(own)).collect();
        Without { gain: self.loss_at(&log_odds) - self.loss, log_odds }
    }

    pub(crate) fn take_out(&mut self, without: Without) {
        self.loss += without.gain;
        self.log_odds = without.log_odds;
    }
}

fn rough_gain(effects: &[f32], slopes: &[(f64, f64)]) -> f64 {
    let effects = effects.iter().map(|&effect| f64::from(effect));
    effects.zip(slopes).map(|(effect, (first, second))| effect * (first + second * effect)).sum()
}
