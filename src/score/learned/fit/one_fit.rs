//! One fit from its blocks to its weights, and the mean of two.
//!
//! Which terms stay and how firmly they are held depends on which rows were held out. The mean of fits that held out
//! different rows depends on that less, and is still one sum of terms.

use std::sync::Arc;

use eyre::Result;

use super::block::Block;
use super::design::{Candidate, Design, Solution};
use super::examples::Examples;
use super::lanes::{HeldOutBy, in_lane};
use super::pairs;
use super::sifting;
use super::solver::Problem;
use super::tuning::{Cut, Tuner};
use crate::learned::term::{EVEN_ODDS, POINTS_PER_LOG_ODDS, TermKind};

/// The search for pairs looks at no more rows than this.
const ROWS_FOR_PAIRS: usize = 20_000;
/// The share of held-out real items that lie under the default bar.
const MISSED_AT_GATE: f64 = 0.02;
/// The held-out loss that a term must save to stay, when there are enough labels to tell.
const LEAST_GAIN: f64 = 1.0;
/// With this many labels of the rarer kind, a term beside a starting score begins twice as firm as it otherwise would.
const FEW_LABELS: f64 = 50.0;
const TOLERANCE: f32 = 0.005;
const MOST_CG_STEPS: usize = 10;

type Progress<'a> = &'a mut dyn FnMut(f64) -> Result<()>;

/// What is to be fitted.
pub(crate) struct Task<'a> {
    pub blocks: &'a [Arc<Block>],
    /// The blocks that showed no link with the labels.
    pub set_aside: &'a [Arc<Block>],
    pub examples: &'a Examples,
    /// The fields that stay in even when they do not help.
    pub insisted: &'a [String],
}

pub(crate) struct Fit {
    pub candidates: Vec<Candidate>,
    /// The terms that tuning took out.
    pub dropped: Vec<Candidate>,
    pub solution: Solution,
    /// The default bar. It is 0, and closes nothing, when no row could be held out.
    pub gate: f64,
}

impl Task<'_> {
    /// `None` when no row can be held out, and there is no score to start from. A pair that is among the `earlier` terms
    /// gets that term's block, so that the fits can be averaged.
    pub(crate) fn fit(&self, cut: Cut, earlier: &[Candidate], progress: Progress) -> Result<Option<Fit>> {
        let mut tuner =
            Tuner::new(self.blocks.iter().map(|block| self.candidate(block.clone())).collect(), self.examples, cut);
        let mut dropped = Vec::new();
        let mut gate = 0.0;
        if tuner.has_folds() {
            dropped = self.tune(&mut tuner, earlier, progress)?;
            gate = gate_under(&tuner.held_out_real());
            tuner.add(halves_of_pairs(tuner.candidates(), &mut dropped));
        } else if self.blocks.iter().all(|block| !block.is_start) {
            return Ok(None);
        }
        progress(0.75)?;
        let (candidates, rough) = tuner.finish();
        let solution = self.on_all_rows(&candidates, &rough);
        progress(0.95)?;
        Ok(Some(Fit { candidates, dropped, solution, gate }))
    }

    /// Beside a score to start from, a few labels are likelier to add noise than to mend it, so terms begin firmer. Words
    /// are held firmly as it is.
    fn candidate(&self, block: Arc<Block>) -> Candidate {
        let has_start = self.blocks.iter().any(|block| block.is_start);
        let caution = if has_start { (1.0 + FEW_LABELS / self.examples.rarer().max(1) as f64).ln() } else { 0.0 };
        let firmness = if block.kind == TermKind::Text { caution / 3.0 } else { caution };
        Candidate { block, firmness: [firmness; 2], gain: 0.0 }
    }

    /// Sets each term's firmness, adds the best pairs, and returns the terms that were taken out.
    fn tune(&self, tuner: &mut Tuner, earlier: &[Candidate], progress: Progress) -> Result<Vec<Candidate>> {
        let mut dropped = Vec::new();
        for done in [0.1, 0.25] {
            progress(done)?;
            tuner.step();
        }
        if tuner.candidates().len() + self.set_aside.len() > 1 {
            let kept = weigh(tuner, 0.0, self.insisted);
            let residuals = tuner.residuals(ROWS_FOR_PAIRS);
            let pairs = pairs::best(&tuner.ranked(), self.set_aside, &residuals);
            let second_look = sifting::by_residuals(self.set_aside, &residuals, self.insisted);
            dropped = tuner.retain(&kept);
            dropped.extend(second_look.set_aside.into_iter().map(|block| self.candidate(block)));
            tuner.add(second_look.promising.into_iter().map(|block| self.candidate(block)).collect());
            tuner.add(pairs.into_iter().map(|pair| self.candidate(shared(pair, earlier))).collect());
            for done in [0.45, 0.6] {
                progress(done)?;
                tuner.step();
            }
        }
        let kept = weigh(tuner, LEAST_GAIN, self.insisted);
        dropped.extend(tuner.retain(&kept));
        Ok(dropped)
    }

    fn on_all_rows(&self, candidates: &[Candidate], from: &Solution) -> Solution {
        let rows: Vec<(usize, HeldOutBy)> = (0..self.examples.len()).map(|row| (row, HeldOutBy::NONE)).collect();
        let design = Design::new(candidates, self.examples, &rows);
        let problem =
            Problem { parts: &design.parts, penalty: &design.penalty(candidates), most_cg_steps: MOST_CG_STEPS };
        let mut weights = Solution::side_by_side(&[from], candidates);
        problem.minimise(&mut weights, TOLERANCE);
        Solution::from_flat(&in_lane(&weights, 0), candidates)
    }
}

impl Fit {
    /// Becomes the mean of both fits, in which a term that only one has counts half. The default bar is the stricter one.
    pub(crate) fn average_with(&mut self, mut other: Fit) {
        self.subtract_expected_where_lacking(&other.candidates);
        other.subtract_expected_where_lacking(&self.candidates);
        for (candidate, weights) in other.candidates.into_iter().zip(other.solution.weights) {
            let Some(place) = self.candidates.iter().position(|own| Arc::ptr_eq(&own.block, &candidate.block)) else {
                self.dropped.retain(|own| !Arc::ptr_eq(&own.block, &candidate.block));
                self.candidates.push(candidate);
                self.solution.weights.push(weights);
                continue;
            };
            self.candidates[place].gain += candidate.gain;
            for (own, weight) in self.solution.weights[place].iter_mut().zip(weights) {
                *own += weight;
            }
        }
        for weight in self.solution.weights.iter_mut().flatten() {
            *weight /= 2.0;
        }
        self.solution.start = self.solution.start.midpoint(other.solution.start);
        self.gate = self.gate.min(other.gate);
    }

    /// A term's weights are added to what is expected of it. Where the `others` lack the term, that must count half too.
    fn subtract_expected_where_lacking(&mut self, others: &[Candidate]) {
        for (Candidate { block, .. }, weights) in self.candidates.iter().zip(&mut self.solution.weights) {
            if !others.iter().any(|other| Arc::ptr_eq(&other.block, block)) {
                for (weight, own) in weights.iter_mut().zip(&block.weights) {
                    *weight -= own.expected;
                }
            }
        }
    }
}

/// The block among the `earlier` terms that reads the same two fields in the same ways, or else `pair`.
fn shared(pair: Block, earlier: &[Candidate]) -> Arc<Block> {
    let wanted = halves(&pair);
    let mut pairs = earlier.iter().map(|candidate| &candidate.block).filter(|block| block.kind == TermKind::Pair);
    let same = pairs.find(|block| halves(block).iter().all(|half| wanted.contains(half)));
    same.cloned().unwrap_or_else(|| pair.into())
}

/// Each field of a pair, and whether it is read as a category.
fn halves(pair: &Block) -> Vec<(String, bool)> {
    pair.fields.iter().cloned().zip(pair.edges.iter().map(|edges| edges.at.is_empty())).collect()
}

/// Takes the categories that are halves of the `candidates`' pairs out of `dropped`. A pair lists only some combinations,
/// so a category's own term must tell which of its values are known.
fn halves_of_pairs(candidates: &[Candidate], dropped: &mut Vec<Candidate>) -> Vec<Candidate> {
    let pairs = candidates.iter().filter(|candidate| candidate.block.kind == TermKind::Pair);
    let wanted: Vec<(String, bool)> = pairs.flat_map(|pair| halves(&pair.block)).collect();
    let categories = dropped.extract_if(.., |Candidate { block, .. }| {
        block.kind == TermKind::Category && wanted.contains(&(block.fields[0].clone(), true))
    });
    categories.collect()
}

/// Which of the candidates are to stay.
fn weigh(tuner: &mut Tuner, least_gain: f64, insisted: &[String]) -> Vec<bool> {
    let least = least_gain * tuner.evidence();
    let keeps_start = tuner.evidence() < 1.0;
    tuner.weigh(|Candidate { block, gain, .. }| {
        *gain > least || block.is_start && keeps_start || block.is_insisted(insisted)
    })
}

/// The default bar, from the log-odds of the held-out real rows in ascending order.
fn gate_under(held_out_real: &[f64]) -> f64 {
    let place = (held_out_real.len() as f64 * MISSED_AT_GATE) as usize;
    let Some(&low) = held_out_real.get(place) else { return 0.0 };
    let low = if place == 0 { low.min(lowest_expected(held_out_real)) } else { low };
    (EVEN_ODDS + low * POINTS_PER_LOG_ODDS).floor().clamp(0.0, 100.0)
}

/// The lowest of a few real rows is no low quantile, since the next may well be lower. This is about the value that
/// [`MISSED_AT_GATE`] of further rows fall under, if they are spread normally.
fn lowest_expected(log_odds: &[f64]) -> f64 {
    let count = log_odds.len() as f64;
    let mean = log_odds.iter().sum::<f64>() / count;
    let variance = log_odds.iter().map(|own| (own - mean).powi(2)).sum::<f64>() / count;
    mean - (2.05 + 6.0 / count) * variance.sqrt()
}
