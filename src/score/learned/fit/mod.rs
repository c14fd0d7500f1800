//! Fits the terms of a learned model to labelled examples. The same examples give the same model.
//!
//! [`fit()`] is the whole way through:
//!
//! 1. Each way of reading a field becomes a `block` of weights. `vocabulary` makes the blocks of lists, paths and texts,
//!    and `starting` gives an existing score the points that it is expected to have.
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
mod starting;
mod tuning;
mod vocabulary;
mod weights;
mod written;

use cutline_core::parallel;
use cutline_core::queue::Cell;
use eyre::Result;

use self::block::Block;
use self::design::{Candidate, Solution};
pub use self::examples::{Examples, FieldInput, Values};
use self::solver::Problem;
use self::tuning::Tuner;
use super::term::{EVEN_ODDS, Learned, POINTS_PER_LOG_ODDS, TermKind};
use crate::values::{Coded, is_blank};

/// With fewer real or benign labels than this, nothing can be tuned, and no field can be tested for hindsight.
pub const LEAST_LABELS: usize = 8;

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
    let examples = &items.weighted().by_incident();
    let mut never_blank = never_blank(&inputs);
    let blocks = parallel::map_items(inputs, |input| Block::new(input, examples));
    let mut tuner = Tuner::new(blocks.into_iter().flatten().map(Candidate::new).collect(), examples);
    let mut dropped = Vec::new();
    let mut gate = 0.0;
    if tuner.has_folds() {
        dropped = tune(&mut tuner, insisted, progress)?;
        gate = gate_under(&tuner.held_out_real());
        let halves = halves_of_pairs(&tuner.candidates, &mut dropped);
        tuner.candidates.extend(halves);
    } else if tuner.candidates.iter().all(|candidate| !candidate.block.is_start) {
        return Ok(FittedModel { learned: Learned { start: EVEN_ODDS, ..Learned::default() }, gate });
    }

    progress(0.7)?;
    let mut weights = tuner.solution().flat(&tuner.candidates);
    let candidates = tuner.candidates;
    let rows: Vec<usize> = (0..examples.len()).collect();
    let (parts, penalty) = parallel::join(
        || design::matrix(&candidates, examples, &rows),
        || design::penalty(&candidates, examples, &rows),
    );
    let problem = Problem { parts: &parts, penalty: &penalty, most_cg_steps: MOST_CG_STEPS };
    // Within the pool, the solver's many short parallel steps need not wake a thread each.
    parallel::join(|| problem.minimise(&mut weights, TOLERANCE), || ());
    progress(0.95)?;
    let solution = Solution::from_flat(&weights, &candidates);
    let mut learned = written::learned(candidates, dropped, solution, items);
    let in_use = learned.fields();
    never_blank.retain(|field| in_use.contains(field));
    learned.never_blank = Some(never_blank);
    Ok(FittedModel { learned, gate })
}

/// Sets each term's firmness, adds the best pairs, and returns the terms that were taken out.
fn tune(tuner: &mut Tuner, insisted: &[String], progress: &mut dyn FnMut(f64) -> Result<()>) -> Result<Vec<Candidate>> {
    let mut dropped = Vec::new();
    progress(0.1)?;
    tuner.step();
    progress(0.25)?;
    tuner.step();
    if tuner.candidates.len() > 1 {
        let kept = weigh(tuner, 0.0, insisted);
        let pairs = pairs::best(&tuner.ranked(), &tuner.residuals(ROWS_FOR_PAIRS));
        dropped = tuner.retain(&kept);
        tuner.candidates.extend(pairs.into_iter().map(Candidate::new));
        for done in [0.4, 0.55] {
            progress(done)?;
            tuner.step();
        }
    }
    let kept = weigh(tuner, LEAST_GAIN, insisted);
    dropped.extend(tuner.retain(&kept));
    Ok(dropped)
}

/// Takes the categories that are halves of the `candidates`' pairs out of `dropped`. A pair lists only some combinations,
/// so a category's own term must tell which of its values are known.
fn halves_of_pairs(candidates: &[Candidate], dropped: &mut Vec<Candidate>) -> Vec<Candidate> {
    let pairs = candidates.iter().map(|candidate| &candidate.block).filter(|block| block.kind == TermKind::Pair);
    let halves = pairs.flat_map(|pair| pair.fields.iter().zip(&pair.edges));
    let fields: Vec<&String> = halves.filter(|(_, edges)| edges.at.is_empty()).map(|(field, _)| field).collect();
    dropped
        .extract_if(.., |own| own.block.kind == TermKind::Category && fields.contains(&&own.block.fields[0]))
        .collect()
}

/// The fields in which every labelled item has a value.
fn never_blank(inputs: &[FieldInput]) -> Vec<String> {
    let mut fields = Vec::new();
    for input in inputs {
        for (side, field) in input.fields.iter().enumerate() {
            let is_filled = match &input.values {
                Values::Numbers(numbers) | Values::Scores { numbers, .. } => {
                    !numbers.iter().any(|number| number.is_nan())
                }
                Values::Categories(coded) | Values::Lists(coded) | Values::Parts(coded) => has_no_blank(coded),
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
    let keeps_start = tuner.evidence() < 1.0;
    tuner.weigh(|Candidate { block, gain, .. }| {
        *gain > least || block.is_start && keeps_start || is_insisted(block, insisted)
    })
}

/// Insisting on a field keeps the field's own terms, and not its parts or the pairs that it is in.
fn is_insisted(block: &Block, insisted: &[String]) -> bool {
    !matches!(block.kind, TermKind::Pair | TermKind::Parts) && block.fields.iter().any(|field| insisted.contains(field))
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
