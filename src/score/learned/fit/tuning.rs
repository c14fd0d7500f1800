//! Chooses the terms, and how firmly each is held, by what they do for rows that they were not fitted to.
//!
//! The held-out loss is differentiated with respect to each term's firmness through the fit itself (Pedregosa,
//! "Hyperparameter optimization with approximate gradient", 2016), so one more linear solve tunes all terms at once.

use cutline_core::sorting::Ordered;

use super::agreement::Residual;
use super::block::Block;
use super::design::{Candidate, Design, Solution, places};
use super::examples::{Examples, LEAST_LABELS};
use super::held_out::HeldOut;
use super::lanes::{HeldOutBy, LANES, Lanes, chance_at, in_lane};
use super::rows::{Slope, slope};
use super::solver::Problem;

/// The rows are cut into this many stretches, which are held out one at a time: each by a lane of the solver.
const STRETCHES: usize = LANES;
/// Every stretch takes its turn, so that no one of them decides, unless the later ones have this many rows of the rarer
/// kind.
const PLENTY_HELD_OUT: usize = 3000;
/// With fewer held-out rows of the rarer kind, a term may help and yet fail to show it.
const ENOUGH_HELD_OUT: usize = 150;
/// Tuning looks at no more rows of each kind.
const MOST_ROWS_OF_A_KIND: usize = 50_000;
/// Of the commoner kind, tuning looks at this many rows, and at [`COMMONER_PER_RARER`] more for each row of the rarer.
const LEAST_OF_THE_COMMONER: usize = 4000;
const COMMONER_PER_RARER: usize = 20;
/// A fit within tuning is rough, since it only has to show which way each firmness should move.
const TOLERANCE: f32 = 0.1;
const MOST_CG_STEPS: usize = 4;
/// The most by which one step moves a term's firmness.
const REACH: f64 = 1.2;
/// A benefit of this much loss may be chance, and moves a term's firmness only half as far as a clear one.
const CHANCE_BENEFIT: f64 = 4.0;

/// How the incidents are cut into stretches.
#[derive(Clone, Copy)]
pub(crate) enum Cut {
    /// Into periods. This favours what lasts.
    ByTime,
    /// Dealt out in turn. This favours what is true of all the labels, however lately it began.
    InTurn,
}

/// One split of the rows, and the latest fit to it.
struct Fold {
    fitted: Vec<usize>,
    held_out: Vec<usize>,
    solution: Solution,
}

/// The regression on the candidates, and where its last fit ended.
struct LastFit {
    design: Design,
    weights: Vec<Lanes>,
    /// Without the penalty, which each step changes.
    slope: Slope,
}

/// The terms that are in the running, and the folds on which they are judged.
pub(crate) struct Tuner<'a> {
    candidates: Vec<Candidate>,
    /// Kept from one step to the next while the candidates stay the same.
    last_fit: Option<LastFit>,
    examples: &'a Examples,
    /// The rows that tuning looks at. The fold that holds a row out has the lane of its place in `folds`.
    rows: Vec<(usize, HeldOutBy)>,
    folds: Vec<Fold>,
    /// How many rows of the rarer kind are held out, in all folds.
    held_out: usize,
    /// What sampling the two kinds unequally has added to every log-odds.
    sampling_shift: f64,
}

impl<'a> Tuner<'a> {
    /// There are no folds when the labels are too few to tune by, or all of one kind are in one incident.
    pub(crate) fn new(candidates: Vec<Candidate>, examples: &'a Examples, cut: Cut) -> Tuner<'a> {
        let benign = rows_of_kind(examples, false);
        let real = rows_of_kind(examples, true);
        let benign_rows = benign.clone().count();
        let real_rows = real.clone().count();
        let most = MOST_ROWS_OF_A_KIND.min(LEAST_OF_THE_COMMONER + COMMONER_PER_RARER * benign_rows.min(real_rows));
        let benign_step = benign_rows.div_ceil(most).max(1);
        let real_step = real_rows.div_ceil(most).max(1);
        let mut rows: Vec<usize> = benign.step_by(benign_step).chain(real.step_by(real_step)).collect();
        rows.sort_unstable_by_key(|&row| (examples.incidents[row], row));
        let stretches = stretches(&rows, examples, cut);
        let mut folds = Vec::new();
        let mut held = 0;
        let mut holders = [HeldOutBy::NONE; STRETCHES];
        for stretch in (0..STRETCHES).rev().filter(|_| examples.rarer() >= LEAST_LABELS) {
            let (held_out, fitted): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| stretches[row] == stretch);
            if held < PLENTY_HELD_OUT && !held_out.is_empty() && count_rarer(&fitted, examples) > 0 {
                held += count_rarer(&held_out, examples);
                let real = fitted.iter().filter(|&&row| examples.real[row]).count() as f64;
                let start = (real / (fitted.len() as f64 - real)).ln();
                holders[stretch] = HeldOutBy::lane(folds.len());
                folds.push(Fold { fitted, held_out, solution: Solution { start, weights: Vec::new() } });
            }
        }
        let sampling_shift = (benign_step as f64 / real_step as f64).ln();
        let rows = rows.into_iter().map(|row| (row, holders[stretches[row]])).collect();
        Tuner { candidates, last_fit: None, examples, rows, folds, held_out: held, sampling_shift }
    }

    pub(crate) fn has_folds(&self) -> bool {
        !self.folds.is_empty()
    }

    pub(crate) fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    pub(crate) fn add(&mut self, more: Vec<Candidate>) {
        if !more.is_empty() {
            self.last_fit = None;
        }
        self.candidates.extend(more);
    }

    /// Fits, and then moves each term's firmness the way that lowers the held-out loss.
    pub(crate) fn step(&mut self) {
        let benefits = self.refit();
        let all_places: Vec<_> = places(&self.candidates).collect();
        for (candidate, places) in self.candidates.iter_mut().zip(all_places) {
            for (family, firmness) in candidate.families().into_iter().zip(&mut candidate.firmness) {
                let by_fold: Lanes = benefits[places.clone()][family].iter().sum();
                let benefit = f64::from(by_fold.as_array()[..self.folds.len()].iter().sum::<f32>());
                *firmness += REACH * benefit / (benefit.abs() + CHANCE_BENEFIT);
            }
        }
    }

    /// Fits every fold again, and returns for each weight how much the held-out loss would gain from more firmness.
    fn refit(&mut self) -> Vec<Lanes> {
        let candidates = &self.candidates;
        let LastFit { design, mut weights, slope } = self.last_fit.take().unwrap_or_else(|| {
            let design = Design::new(candidates, self.examples, &self.rows);
            let solutions: Vec<&Solution> = self.folds.iter().map(|fold| &fold.solution).collect();
            let weights = Solution::side_by_side(&solutions, candidates);
            LastFit { slope: slope(&design.parts, &weights), design, weights }
        });
        let penalty = &design.penalty(candidates);
        let problem = Problem { parts: &design.parts, penalty, most_cg_steps: MOST_CG_STEPS };
        let end = problem.minimise_from(slope, &mut weights, TOLERANCE);
        for (lane, fold) in self.folds.iter_mut().enumerate() {
            fold.solution = Solution::from_flat(&in_lane(&weights, lane), candidates);
        }
        let wished = problem.solve(&end, &end.held_out_gradient(&design.parts));
        let benefits = penalty.products(&weights, &wished);
        let slope = problem.without_penalty(end, &weights);
        self.last_fit = Some(LastFit { design, weights, slope });
        benefits
    }

    /// Measures each term's gain under the last fit, and says for each term whether it stays, as `keeps` decides. The
    /// best term always stays: a few labels may fail to show what that term is worth, and new items will.
    ///
    /// The worst terms go first and one at a time, since of two that say the same, each looks needless beside the other.
    pub(crate) fn weigh(&mut self, keeps: impl Fn(&Candidate) -> bool) -> Vec<bool> {
        let mut held_out = HeldOut::new(
            &self.candidates,
            self.folds.iter().map(|fold| (&fold.solution, &*fold.held_out)),
            self.examples,
        );
        let mut order: Vec<(f64, usize)> = held_out.rough_gains().into_iter().zip(0..).collect();
        order.order_greatest_first(|(gain, _)| -gain);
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

    /// The candidates' blocks, greatest gain first.
    pub(crate) fn ranked(&self) -> Vec<&Block> {
        let mut ranked: Vec<&Candidate> = self.candidates.iter().collect();
        ranked.order_greatest_first(|candidate| candidate.gain);
        ranked.into_iter().map(|candidate| &*candidate.block).collect()
    }

    /// The held-out rows as a share of the number that tuning would like, up to 1.
    pub(crate) fn evidence(&self) -> f64 {
        (self.held_out as f64 / ENOUGH_HELD_OUT as f64).min(1.0)
    }

    /// Takes out the candidates that are not `kept`, and returns them.
    pub(crate) fn retain(&mut self, kept: &[bool]) -> Vec<Candidate> {
        for fold in &mut self.folds {
            let mut kept = kept.iter();
            fold.solution.weights.retain(|_| kept.next() == Some(&true));
        }
        if kept.contains(&false) {
            self.last_fit = None;
        }
        let mut kept = kept.iter();
        self.candidates.extract_if(.., |_| kept.next() != Some(&true)).collect()
    }

    /// One row of each incident that the first fold was fitted to, since rows of one incident agree by themselves.
    pub(crate) fn residuals(&self, most: usize) -> Vec<Residual> {
        let Fold { fitted, solution, .. } = &self.folds[0];
        let examples = self.examples;
        let incidents = fitted.chunk_by(|&a, &b| examples.incidents[a] == examples.incidents[b]);
        let rows: Vec<usize> = incidents.step_by(fitted.len().div_ceil(most)).map(|rows| rows[0]).collect();
        let chances = solution.log_odds(&self.candidates, &rows).into_iter().map(chance_at);
        let residuals = rows
            .into_iter()
            .zip(chances)
            .map(|(row, chance)| Residual::new(row, examples.real[row], chance, examples.counts[row]));
        residuals.collect()
    }

    /// The log-odds of the real rows that were held out, lowest first.
    pub(crate) fn held_out_real(&self) -> Vec<f64> {
        let of_fold = self.folds.iter().flat_map(|fold| {
            let real = Vec::from_iter(fold.held_out.iter().copied().filter(|&row| self.examples.real[row]));
            fold.solution.log_odds(&self.candidates, &real).into_iter().map(|log_odds| log_odds - self.sampling_shift)
        });
        let mut all: Vec<f64> = of_fold.collect();
        all.sort_unstable_by(f64::total_cmp);
        all
    }

    /// The mean of the folds' fits, which is additive as each of them is.
    fn mean_solution(&self) -> Solution {
        let mut mean = Solution::default().flat(&self.candidates);
        for fold in &self.folds {
            for (sum, weight) in mean.iter_mut().zip(fold.solution.flat(&self.candidates)) {
                *sum += weight / self.folds.len() as f64;
            }
        }
        Solution::from_flat(&mean, &self.candidates)
    }

    /// The candidates, and where a fit of them to all rows may begin.
    pub(crate) fn finish(self) -> (Vec<Candidate>, Solution) {
        let mean = self.mean_solution();
        (self.candidates, Solution { start: mean.start - self.sampling_shift, ..mean })
    }
}

/// Each row's stretch. The kinds are cut apart, so that every stretch has both even in a file sorted by its labels.
fn stretches(rows: &[usize], examples: &Examples, cut: Cut) -> Vec<usize> {
    let incidents: Vec<&[usize]> = rows.chunk_by(|&a, &b| examples.incidents[a] == examples.incidents[b]).collect();
    let (real, benign): (Vec<&[usize]>, _) =
        incidents.iter().partition(|rows| rows.iter().any(|&row| examples.real[row]));
    let mut stretches = vec![0; examples.len()];
    for kind in [real, benign] {
        for (place, rows) in kind.iter().enumerate() {
            for &row in *rows {
                stretches[row] = match cut {
                    Cut::ByTime => place * STRETCHES / kind.len(),
                    Cut::InTurn => place % STRETCHES,
                };
            }
        }
    }
    stretches
}

fn rows_of_kind(examples: &Examples, real: bool) -> impl Iterator<Item = usize> + Clone {
    (0..examples.len()).filter(move |&row| examples.real[row] == real)
}

/// How many of `rows` are of the kind, real or benign, that is rarer among them.
fn count_rarer(rows: &[usize], examples: &Examples) -> usize {
    let real = rows.iter().filter(|&&row| examples.real[row]).count();
    real.min(rows.len() - real)
}
