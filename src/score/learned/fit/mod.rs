//! Fits the terms of a learned model to labelled examples. The same examples give the same model.
//!
//! [`fit()`] is the whole way through:
//!
//! 1. Each way of reading a field becomes a `block` of weights. `vocabulary` makes the blocks of lists, paths and texts,
//!    whose rows are shortened by `bundles`. `ranges` makes those of numbers, and `starting` gives an existing score the
//!    points that it is expected to have.
//!    Of many blocks, `sifting` sets aside those that show no link with the labels.
//! 2. `tuning` holds out each stretch of the rows in turn, to set how firmly each term is held and to drop the terms
//!    that do not help. On the way, `pairs` adds the pairs of fields that explain what single fields get wrong.
//! 3. `design` lays the surviving terms side by side, as `rows` and a `penalty`, and `solver` fits them to all rows. The
//!    solver works in `lanes`, so that step 2 fits all its folds at once.
//! 4. `one_fit` runs those two steps. A table goes through them twice, with its rows cut in two ways, and takes the mean.
//! 5. `written` turns the weights into points.

mod agreement;
mod block;
mod bundles;
mod design;
mod examples;
mod held_out;
mod lanes;
mod one_fit;
mod pairs;
mod penalty;
mod ranges;
mod rows;
mod score_edges;
mod sifting;
mod solver;
mod starting;
mod term_census;
mod tuning;
mod vocabulary;
mod weights;
mod written;

use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::queue::Cell;
use eyre::Result;

use self::block::Block;
pub use self::examples::{Examples, FieldInput, LEAST_LABELS, Values};
use self::one_fit::Task;
use self::sifting::Sifted;
use self::tuning::Cut;
use super::term::{EVEN_ODDS, Learned, TermKind};
use crate::values::{Coded, is_blank};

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
    let blocks: Vec<Arc<Block>> = blocks.into_iter().flatten().map(Arc::new).collect();
    // Words take most of a fit's time, and leave few choices that chance could sway.
    let is_averaged = blocks.len() > 1 && blocks.iter().all(|block| block.kind != TermKind::Text);
    let Sifted { promising, set_aside } = sifting::sift(blocks, examples, insisted);
    let task = Task { blocks: &promising, set_aside: &set_aside, examples, insisted };
    let share = if is_averaged { 0.5 } else { 1.0 };
    let Some(mut fit) = task.fit(Cut::ByTime, &[], &mut |done| progress(done * share))? else {
        return Ok(FittedModel { learned: Learned { start: EVEN_ODDS, ..Learned::default() }, gate: 0.0 });
    };
    if is_averaged
        && let Some(other) = task.fit(Cut::InTurn, &fit.candidates, &mut |done| progress(0.5 + done * share))?
    {
        fit.average_with(other);
    }
    let gate = fit.gate;
    let mut learned = written::learned(fit.candidates, fit.dropped, fit.solution, items);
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
