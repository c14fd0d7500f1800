//! Keeps the fields that show no link with the labels out of a wide fit.
//!
//! Most fields of an alert, such as ports and process ids, say nothing. Fitting them takes most of the time, and some
//! would stay by chance and be shown as reasons. A field that is set aside comes back if it explains what the others get
//! wrong, alone or in a pair (after Fan and Lv, "Sure independence screening", 2008).

use std::sync::Arc;

use cutline_core::parallel;

use super::agreement::{Agreement, Residual, ResidualSums};
use super::block::Block;
use super::examples::Examples;
use super::weights::Uses;

/// With no more terms than this, few look useful by chance, and all are fitted.
const FEW_TERMS: usize = 16;
/// With fewer labels of the rarer kind, a field may help and yet fail to show it.
const ENOUGH_LABELS: usize = 300;

/// The blocks that a fit begins with, and those that are set aside.
pub(crate) struct Sifted {
    pub promising: Vec<Arc<Block>>,
    pub set_aside: Vec<Arc<Block>>,
}

pub(crate) fn sift(blocks: Vec<Arc<Block>>, examples: &Examples, insisted: &[String]) -> Sifted {
    if blocks.len() <= FEW_TERMS || examples.rarer() < ENOUGH_LABELS {
        return Sifted { promising: blocks, set_aside: Vec::new() };
    }
    let sifted = by_residuals(&blocks, &residuals_of_base_rate(examples), insisted);
    // The pairs are found from a fit, which needs some term.
    if sifted.promising.is_empty() { Sifted { promising: blocks, set_aside: Vec::new() } } else { sifted }
}

/// Sets aside the `blocks` that do not clearly explain the `residuals`.
pub(crate) fn by_residuals(blocks: &[Arc<Block>], residuals: &[Residual], insisted: &[String]) -> Sifted {
    let stays = parallel::map(blocks.len(), |place| {
        let block = &blocks[place];
        block.is_start || block.is_insisted(insisted) || may_explain(block, residuals)
    });
    let mut sifted = Sifted { promising: Vec::new(), set_aside: Vec::new() };
    for (block, stays) in blocks.iter().zip(stays) {
        let list = if stays { &mut sifted.promising } else { &mut sifted.set_aside };
        list.push(block.clone());
    }
    sifted
}

/// A list or a text has many values in a row, and only a fit can judge it.
fn may_explain(block: &Block, residuals: &[Residual]) -> bool {
    let Uses::One { places, .. } = &block.uses else { return true };
    let mut by_value = vec![ResidualSums::default(); block.weights.len()];
    for residual in residuals {
        by_value[usize::from(places[residual.row])].add(&residual.sums());
    }
    let mut agreement = Agreement::default();
    for sums in by_value {
        agreement.add(sums);
    }
    agreement.is_clear(1)
}

/// The residuals of a model that gives every row the same chance.
fn residuals_of_base_rate(examples: &Examples) -> Vec<Residual> {
    let rows = 0..examples.len();
    let real: f64 = rows.clone().filter(|&row| examples.real[row]).map(|row| examples.counts[row]).sum();
    let rate = real / examples.counts.iter().sum::<f64>();
    rows.map(|row| Residual::new(row, examples.real[row], rate, examples.counts[row])).collect()
}
