//! Fits the terms of a learned model to labelled examples. The same examples give the same model.
//!
//! [`fit()`] is the whole way through:
//!
//! 1. Each way of reading a field becomes a `block` of weights; `vocabulary` makes the blocks of lists and texts.
//! 2. `tuning` fits on earlier rows and judges on later rows, to set how firmly each term is held and to drop the terms
//!    that do not help. On the way, `pairs` adds the pairs of fields that explain what single fields get wrong.
//! 3. `design` lays the surviving terms side by side, and `solver` fits them to all rows.
//! 4. `written` turns the weights into points.

mod block;
mod design;
mod examples;
mod held_out;
mod pairs;
mod solver;
mod tuning;
mod vocabulary;
mod weights;
mod written;

use cutline_core::queue::Cell;
use eyre::Result;
use rayon::prelude::*;

use self::block::Block;
use self::design::{Candidate, Solution};
pub use self::examples::{Examples, FieldInput, Values};
use self::solver::Problem;
use self::tuning::Tuner;
use super::term::{EVEN_ODDS, Learned, POINTS_PER_LOG_ODDS, TermKind};
use crate::values::{Coded, is_blank};

/// The search for pairs looks at no more rows than this.
const ROWS_FOR_PAIRS: usize = 20_000;
/// The share of held-out real items that lie under the default bar.
const MISSED_AT_GATE: f64 = 0.02;
/// The held-out loss that a term must save to stay, when there are enough labels to tell.
const LEAST_GAIN: f64 = 1.0;
const TOLERANCE: f64 = 0.005;
const MOST_CG_STEPS: usize = 10;

/// The result of a fit.
pub struct FittedModel {
    pub learned: Learned,
    /// The default bar, under which few held-out real items lay.
    pub gate: f64,
}

/// `insisted` fields stay in even when they do not help. `progress` gets the share done, and stops the fit by failing.
pub fn fit(
    inputs: Vec<FieldInput>,
    items: &Examples,
    insisted: &[String],
    mut progress: impl FnMut(f64) -> Result<()>,
) -> Result<FittedModel> {
    fit_with_progress(inputs, items, insisted, &mut progress)
}

/// Not generic, so that the fit and its parallel loops are compiled once, and in this crate.
fn fit_with_progress(
    inputs: Vec<FieldInput>,
    items: &Examples,
    insisted: &[String],
    progress: &mut dyn FnMut(f64) -> Result<()>,
) -> Result<FittedModel> {
    let examples = &items.by_incident();
    let mut never_blank = never_blank(&inputs);
    let blocks = inputs.into_par_iter().filter_map(|input| Block::new(input, examples));
    let Some(mut tuner) = Tuner::new(blocks.map(Candidate::new).collect(), examples) else {
        return Ok(FittedModel { learned: Learned { start: EVEN_ODDS, ..Learned::default() }, gate: 0.0 });
    };
    let mut dropped = Vec::new();
    progress(0.1)?;
    tuner.step();
    if tuner.candidates.len() > 1 {
        progress(0.25)?;
        tuner.step();
        let kept = weigh(&mut tuner, 0.0, insisted);
        let pairs = pairs::best(&tuner.ranked(), &tuner.residuals(ROWS_FOR_PAIRS));
        dropped = tuner.retain(&kept);
        tuner.candidates.extend(pairs.into_iter().map(Candidate::new));
        for done in [0.4, 0.5] {
            progress(done)?;
            tuner.step();
        }
    }
    let kept = weigh(&mut tuner, LEAST_GAIN, insisted);
    let gate = gate(&tuner.held_out_real());
    dropped.extend(tuner.retain(&kept));

    progress(0.6)?;
    let mut weights = tuner.solution().flat(&tuner.candidates);
    let candidates = tuner.candidates;
    let parts = design::matrix(&candidates, examples, &(0..examples.len()).collect::<Vec<_>>());
    let problem = Problem { parts: &parts, penalty: &design::penalty(&candidates), most_cg_steps: MOST_CG_STEPS };
    rayon::scope(|_| problem.minimise(&mut weights, TOLERANCE));
    progress(0.95)?;
    let solution = Solution::from_flat(&weights, &candidates);
    let mut learned = written::learned(candidates, dropped, solution, items);
    let in_use = learned.fields();
    never_blank.retain(|field| in_use.contains(field));
    learned.never_blank = Some(never_blank);
    Ok(FittedModel { learned, gate })
}

/// The fields in which every labelled item has a value.
fn never_blank(inputs: &[FieldInput]) -> Vec<String> {
    let mut fields = Vec::new();
    for input in inputs {
        for (side, field) in input.fields.iter().enumerate() {
            let is_filled = match &input.values {
                Values::Numbers(numbers) => !numbers.iter().any(|number| number.is_nan()),
                Values::Categories(coded) | Values::Lists(coded) => has_no_blank(coded),
                Values::Texts(columns) => has_no_blank(&columns[side]),
            };
            if is_filled && !fields.contains(field) {
                fields.push(field.clone());
            }
        }
    }
    fields
}

fn has_no_blank(coded: &Coded) -> bool {
    coded.texts.iter().zip(coded.tally()).all(|(text, rows)| rows == 0 || !is_blank(Cell::Text(text)))
}

/// Which of the candidates are to stay.
fn weigh(tuner: &mut Tuner, least_gain: f64, insisted: &[String]) -> Vec<bool> {
    let least = least_gain * tuner.evidence();
    tuner.weigh(|candidate| candidate.gain > least || is_insisted(&candidate.block, insisted))
}

/// Insisting on a field keeps the field's own terms, and not the pairs that it is in.
fn is_insisted(block: &Block, insisted: &[String]) -> bool {
    block.kind != TermKind::Pair && block.fields.iter().any(|field| insisted.contains(field))
}

/// The default bar, from the log-odds of the held-out real rows in ascending order.
fn gate(held_out_real: &[f64]) -> f64 {
    let low = held_out_real.get((held_out_real.len() as f64 * MISSED_AT_GATE) as usize);
    low.map_or(0.0, |low| (EVEN_ODDS + low * POINTS_PER_LOG_ODDS).floor().clamp(0.0, 100.0))
}
