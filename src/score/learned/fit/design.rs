//! Several terms laid side by side as one regression.

use std::ops::Range;
use std::sync::Arc;

use cutline_core::parallel;

use super::block::Block;
use super::examples::Examples;
use super::solver::{Penalty, Rows, ZERO};
use super::vocabulary;
use crate::learned::term::TermKind;

/// The starting value is all but free.
const START_STIFFNESS: f64 = 1e-4;
/// With labels of one kind only, a free starting value would run off the scale.
const ONE_SIDED_START_STIFFNESS: f64 = 0.25;
const LEAST_ROWS_FOR_A_THREAD: usize = 2000;
const MOST_PARTS: usize = 4;

/// A term that is in the running.
pub(crate) struct Candidate {
    pub block: Arc<Block>,
    /// The logarithm of the factor on the stiffness of the term's weights, for each of its [`Candidate::families`].
    /// Tuning sets it.
    pub(crate) firmness: [f64; 2],
    /// By how much the loss on held-out rows rises without the term.
    pub gain: f64,
}

impl Candidate {
    /// The places of the weights that are held equally firmly: the pieces of words are apart from all else.
    pub(crate) fn families(&self) -> [Range<usize>; 2] {
        let first_piece = self.block.first_piece();
        [0..first_piece, first_piece..self.block.weights.len()]
    }
}

/// The starting value, and each candidate's weights.
#[derive(Clone, Default)]
pub(crate) struct Solution {
    pub start: f64,
    pub weights: Vec<Vec<f64>>,
}

impl Solution {
    /// All weights in one list, as the solver takes them. The weights of new candidates begin at zero.
    pub(crate) fn flat(&self, candidates: &[Candidate]) -> Vec<f64> {
        let mut flat: Vec<f64> = [self.start].into_iter().chain(self.weights.iter().flatten().copied()).collect();
        flat.resize(places(candidates).last().map_or(1, |last| last.end), 0.0);
        flat
    }

    pub(crate) fn from_flat(flat: &[f64], candidates: &[Candidate]) -> Solution {
        Solution { start: flat[0], weights: places(candidates).map(|places| flat[places].to_vec()).collect() }
    }

    /// What each candidate adds to a row's log-odds.
    pub(crate) fn effects(&self, candidates: &[Candidate], row: usize) -> impl Iterator<Item = f64> {
        candidates.iter().zip(&self.weights).map(move |(candidate, weights)| candidate.block.effect(row, weights))
    }

    pub(crate) fn log_odds(&self, candidates: &[Candidate], row: usize) -> f64 {
        self.start + self.effects(candidates, row).sum::<f64>()
    }
}

/// Where each candidate's weights stand among all, after the starting value.
pub(crate) fn places(candidates: &[Candidate]) -> impl Iterator<Item = Range<usize>> {
    candidates.iter().scan(1, |end, candidate| {
        let start = std::mem::replace(end, *end + candidate.block.weights.len());
        Some(start..*end)
    })
}

/// The penalty on all weights of a fit to `rows`, with each candidate's firmness applied.
pub(crate) fn penalty(candidates: &[Candidate], examples: &Examples, rows: &[usize]) -> Penalty {
    let mut penalty = Penalty::default();
    penalty.push(ZERO, if examples.rarer() == 0 { ONE_SIDED_START_STIFFNESS } else { START_STIFFNESS });
    for (candidate, places) in candidates.iter().zip(places(candidates)) {
        let block = &candidate.block;
        let of_words = (block.kind == TermKind::Text).then(|| vocabulary::stiffening(block, examples, rows));
        for (family, firmness) in candidate.families().into_iter().zip(candidate.firmness) {
            let factor = firmness.exp();
            for place in family {
                let weight = &block.weights[place];
                let own = of_words.as_ref().map_or(1.0, |factors| factors[place]);
                penalty.push(weight.parent.saturating_add(places.start as u32), weight.stiffness * factor * own);
            }
        }
    }
    penalty
}

/// The `rows` as the solver takes them, in a few parts that threads can share. `rows` must not be empty.
///
/// The number of parts depends on the rows and not on the machine, so that every machine adds in the same order.
pub(crate) fn matrix(candidates: &[Candidate], examples: &Examples, rows: &[usize]) -> Vec<Rows> {
    let parts = match rows.len() / LEAST_ROWS_FOR_A_THREAD {
        0 | 1 => 1,
        2..10 => 2,
        _ => MOST_PARTS,
    };
    parallel::map_items(rows.chunks(rows.len().div_ceil(parts)), |run| part_of_matrix(candidates, examples, run))
}

fn part_of_matrix(candidates: &[Candidate], examples: &Examples, rows: &[usize]) -> Rows {
    let firsts: Vec<u32> = places(candidates).map(|places| places.start as u32).collect();
    let mut part = Rows::with_capacity(rows.len() * (1 + candidates.len()));
    for &row in rows {
        part.add(0, 1.0);
        for (candidate, first) in candidates.iter().zip(&firsts) {
            candidate.block.each_use(row, |place, factor| part.add(first + place, factor));
        }
        let offset = candidates.iter().map(|candidate| candidate.block.expected(row)).sum();
        part.end_row(examples.real[row], examples.counts[row], offset);
    }
    part
}
