//! Several terms laid side by side as one regression.

use std::ops::Range;
use std::sync::Arc;

use cutline_core::parallel;

use super::block::Block;
use super::examples::Examples;
use super::lanes::{HeldOutBy, LANES, Lanes};
use super::penalty::{Penalty, ZERO};
use super::rows::{Example, Rows};
use crate::learned::term::TermKind;

/// The starting value is all but free.
const START_STIFFNESS: f32 = 1e-4;
/// With labels of one kind only, a free starting value would run off the scale.
const ONE_SIDED_START_STIFFNESS: f32 = 0.25;
/// A word that leans to neither kind has this much freedom, beside one for each unit of log-odds by which it leans.
const LEAST_FREEDOM: f32 = 0.4;
/// The freedom of a word whose stiffness is left as it is.
const USUAL_FREEDOM: f32 = 0.7;
/// Each part has its own sums for all weights, so few rows do not repay many parts.
const LEAST_ROWS_FOR_TWO_PARTS: usize = 500;
const LEAST_ROWS_FOR_MOST_PARTS: usize = 100_000;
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

    /// Each of `solutions` in a lane of its own, and the last of them in any lanes that are left.
    pub(crate) fn side_by_side(solutions: &[&Solution], candidates: &[Candidate]) -> Vec<Lanes> {
        let flats: Vec<Vec<f64>> = solutions.iter().map(|solution| solution.flat(candidates)).collect();
        let lanes: [&[f64]; LANES] = std::array::from_fn(|lane| &flats[lane.min(flats.len() - 1)][..]);
        (0..lanes[0].len()).map(|place| Lanes::from_array(lanes.map(|flat| flat[place] as f32))).collect()
    }

    pub(crate) fn from_flat(flat: &[f64], candidates: &[Candidate]) -> Solution {
        Solution { start: flat[0], weights: places(candidates).map(|places| flat[places].to_vec()).collect() }
    }

    /// The log-odds of each of `rows`.
    pub(crate) fn log_odds(&self, candidates: &[Candidate], rows: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for (candidate, weights) in candidates.iter().zip(&self.weights) {
            for (sum, effect) in sums.iter_mut().zip(candidate.block.effects(rows, weights)) {
                *sum += effect;
            }
        }
        sums.into_iter().map(|sum| self.start + sum).collect()
    }
}

/// Where each candidate's weights stand among all, after the starting value.
pub(crate) fn places(candidates: &[Candidate]) -> impl Iterator<Item = Range<usize>> {
    candidates.iter().scan(1, |end, candidate| {
        let start = std::mem::replace(end, *end + candidate.block.weights.len());
        Some(start..*end)
    })
}

/// The regression of some rows on some terms, as the solver takes it.
pub(crate) struct Design {
    pub parts: Vec<Rows>,
    /// For each term, a factor on the stiffness of each of its weights. Empty for a term that is no text.
    stiffenings: Vec<Vec<Lanes>>,
    start_stiffness: f32,
}

impl Design {
    /// `rows` must not be empty.
    pub(crate) fn new(candidates: &[Candidate], examples: &Examples, rows: &[(usize, HeldOutBy)]) -> Design {
        // The number of parts depends on the rows and not on the machine, so that every machine adds in the same order.
        let parts = match rows.len() {
            ..LEAST_ROWS_FOR_TWO_PARTS => 1,
            LEAST_ROWS_FOR_TWO_PARTS..LEAST_ROWS_FOR_MOST_PARTS => 2,
            _ => MOST_PARTS,
        };
        let runs = equal_work(candidates, rows, parts);
        let (parts, stiffenings) = parallel::join(
            || parallel::map_items(runs, |run| part_of_matrix(candidates, examples, run)),
            || candidates.iter().map(|candidate| stiffening(&candidate.block, examples, rows)).collect(),
        );
        let start_stiffness = if examples.rarer() == 0 { ONE_SIDED_START_STIFFNESS } else { START_STIFFNESS };
        Design { parts, stiffenings, start_stiffness }
    }

    /// The penalty on all weights, with each candidate's firmness applied.
    pub(crate) fn penalty(&self, candidates: &[Candidate]) -> Penalty {
        let mut penalty = Penalty::default();
        penalty.push(ZERO, Lanes::splat(self.start_stiffness));
        for ((candidate, places), stiffening) in candidates.iter().zip(places(candidates)).zip(&self.stiffenings) {
            for (family, firmness) in candidate.families().into_iter().zip(candidate.firmness) {
                let factor = firmness.exp();
                for place in family {
                    let weight = &candidate.block.weights[place];
                    let own = stiffening.get(place).copied().unwrap_or(Lanes::ONE);
                    penalty.push(
                        weight.parent.saturating_add(places.start as u32),
                        own * (weight.stiffness * factor) as f32,
                    );
                }
            }
        }
        penalty
    }
}

/// Cuts `rows` into at most so many runs, with about as many uses of weights in each. Texts differ much in length.
fn equal_work<'r>(
    candidates: &[Candidate],
    rows: &'r [(usize, HeldOutBy)],
    runs: usize,
) -> Vec<&'r [(usize, HeldOutBy)]> {
    let mut total = 0;
    let mut ends = Vec::with_capacity(rows.len());
    for &(row, _) in rows {
        total += 1 + candidates.iter().map(|candidate| candidate.block.most_uses([row].into_iter())).sum::<usize>();
        ends.push(total);
    }
    let starts: Vec<usize> = (0..=runs).map(|run| ends.partition_point(|&end| end <= total * run / runs)).collect();
    starts.windows(2).map(|run| &rows[run[0]..run[1]]).filter(|run| !run.is_empty()).collect()
}

fn part_of_matrix(candidates: &[Candidate], examples: &Examples, rows: &[(usize, HeldOutBy)]) -> Rows {
    let firsts: Vec<u32> = places(candidates).map(|places| places.start as u32).collect();
    let most_uses = candidates.iter().map(|candidate| candidate.block.most_uses(rows.iter().map(|(row, _)| *row)));
    let mut part = Rows::with_capacity(rows.len(), most_uses.sum::<usize>());
    let starts: Vec<&Candidate> = candidates.iter().filter(|candidate| candidate.block.is_start).collect();
    let mut first_bundles = Vec::new();
    let mut next_slot = places(candidates).last().map_or(1, |last| last.end) as u32;
    for (candidate, &first) in candidates.iter().zip(&firsts) {
        first_bundles.push(next_slot);
        for places in candidate.block.bundles().iter() {
            part.push_bundle(places.map(|place| first + place));
            next_slot += 1;
        }
    }
    let mut uses = Vec::new();
    for &(row, held_out_by) in rows {
        uses.clear();
        uses.push((0, 1.0));
        for ((candidate, &first), &first_bundle) in candidates.iter().zip(&firsts).zip(&first_bundles) {
            candidate.block.append_uses(row, first, first_bundle, &mut uses);
        }
        let offset = starts.iter().map(|candidate| candidate.block.expected(row)).sum::<f64>() as f32;
        part.push(Example { real: examples.real[row], count: examples.counts[row] as f32, offset, held_out_by }, &uses);
    }
    part
}

/// A factor on the stiffness of each term of a text. A few words say much and most say nothing, so a term that leans to one
/// kind by itself is held less firmly (after Wang and Manning, "Baselines and bigrams", 2012).
fn stiffening(block: &Block, examples: &Examples, rows: &[(usize, HeldOutBy)]) -> Vec<Lanes> {
    if block.kind != TermKind::Text {
        return Vec::new();
    }
    // Each of these has the benign items, and then the real ones.
    let mut totals = [Lanes::ZERO; 2];
    let counts = rows.iter().map(|&(row, held_out_by)| (row, held_out_by.fitting() * examples.counts[row] as f32));
    let counts = counts.inspect(|&(row, count)| totals[usize::from(examples.real[row])] += count);
    let items = block.sums_by_kind(counts, examples);
    let rate = totals[1] / (totals[0] + totals[1]);
    let factors = items[0].iter().zip(&items[1]).map(|(&benign, &real)| {
        let all = benign + real;
        let leaning = (real - all * rate) / (all * rate * (Lanes::ONE - rate) + Lanes::ONE);
        Lanes::splat(USUAL_FREEDOM) / (leaning.abs() + LEAST_FREEDOM)
    });
    factors.collect()
}
