//! Finds the pairs of fields whose combinations explain what the fields alone get wrong.

use std::borrow::Cow;
use std::sync::Arc;

use cutline_core::parallel;
use cutline_core::sorting::Ordered;
use foldhash::HashMap;

use super::agreement::{Agreement, Residual, ResidualSums};
use super::block::Block;
use super::penalty::ZERO;
use super::weights::{OTHER, Uses, most_frequent, weight};
use crate::learned::term::{Edges, TermKind};
use crate::values::{PAIR_JOINER, range_of};

/// In a pair, a number has this many ranges at most.
const COARSE_RANGES: usize = 6;
/// Every pair of this many fields is tried.
const MOST_FIELDS: usize = 24;
const MOST_PAIRS: usize = 8;
const STIFFNESS: f64 = 0.6;
const LEAST_GAIN: f64 = 0.5;

/// A field as one half of a pair.
struct Side<'a> {
    block: &'a Block,
    edges: Edges,
    places: &'a [u16],
    /// For each of the block's weights, the code of its value within the pair.
    codes: Vec<u32>,
    /// The name of each code. `None` for a code that stands for no value.
    names: Vec<Option<Cow<'a, str>>>,
}

impl<'a> Side<'a> {
    /// `None` for a list or a text, which has many values in a row.
    fn new(block: &'a Block) -> Option<Side<'a>> {
        let Uses::One { places, .. } = &block.uses else { return None };
        let values = block.weights.iter().map(|weight| weight.value.as_deref());
        let Some(fine) = block.edges.first() else {
            let names: Vec<_> = values.map(|value| value.map(Cow::from)).collect();
            return Some(Side {
                block,
                edges: Edges::default(),
                places,
                codes: (0..names.len() as u32).collect(),
                names,
            });
        };
        let step = fine.names.len().div_ceil(COARSE_RANGES);
        let edges = Edges::from(fine.at.iter().copied().skip(step - 1).step_by(step).collect::<Vec<_>>());

        let names = edges.names.iter().cloned().chain([String::new()]).map(|name| Some(name.into())).collect();
        Some(Side {
            block,
            places,
            codes: values.map(|value| coarse_code(value, fine, &edges)).collect(),
            names,
            edges,
        })
    }

    #[inline]
    fn code(&self, row: usize) -> u32 {
        self.codes[usize::from(self.places[row])]
    }
}

/// The `coarse` range that holds the `fine` range of this name. A blank has the code after the last range.
fn coarse_code(name: Option<&str>, fine: &Edges, coarse: &Edges) -> u32 {
    match fine.names.iter().position(|own| Some(own.as_str()) == name) {
        Some(0) => 0,
        Some(range) => range_of(&coarse.at, fine.at[range - 1]) as u32,
        None => coarse.names.len() as u32,
    }
}

/// The best pairs of the `fitted` blocks, which come most important first, and of the blocks that were `set_aside`. A pair
/// with a half that showed nothing by itself must be clear of chance.
pub(crate) fn best(fitted: &[&Block], set_aside: &[Arc<Block>], residuals: &[Residual]) -> Vec<Block> {
    let mut sides: Vec<Side> = fitted.iter().filter_map(|block| Side::new(block)).take(MOST_FIELDS).collect();
    let fitted_sides = sides.len();
    sides.extend(set_aside.iter().filter_map(|block| Side::new(block)));
    // The fewer values a field has, the more rows each combination has to show an agreement.
    sides[fitted_sides..].order_by_key(|side| side.names.len());
    sides.truncate(MOST_FIELDS);
    let tries = sides.len() * sides.len() / 2;
    let codes: Vec<Vec<u32>> =
        sides.iter().map(|side| residuals.iter().map(|of| side.code(of.row)).collect()).collect();
    let agreements =
        parallel::map(sides.len(), |first| agreements_of_first(&sides[first..], &codes[first..], residuals));
    let pairs = (0..sides.len()).flat_map(|first| (first + 1..sides.len()).map(move |second| (first, second)));
    let mut ranked = Vec::new();
    for (first, second) in pairs.filter(|&(first, second)| sides[first].block.fields != sides[second].block.fields) {
        // A side paired with itself shows what that side explains alone.
        let alone = agreements[first][0].amount.max(agreements[second][0].amount);
        let together = agreements[first][second - first];
        let gain = together.amount - alone;
        if gain > LEAST_GAIN && (second < fitted_sides || together.is_clear(tries)) {
            ranked.push((gain, first, second));
        }
    }
    ranked.order_greatest_first(|(gain, ..)| *gain);
    ranked.truncate(MOST_PAIRS);
    parallel::map_items(ranked, |(_, first, second)| combined(&sides[first], &sides[second]))
}

/// The [`agreement`] of the first of `sides` with itself and with each of the others. `codes` has each side's code for
/// each of the `residuals`.
fn agreements_of_first(sides: &[Side], codes: &[Vec<u32>], residuals: &[Residual]) -> Vec<Agreement> {
    let mut order: Vec<(u32, u32)> = codes[0].iter().copied().zip(0..).collect();
    order.sort_by_key(|&(code, _)| code);
    let mut runs: Vec<Vec<(usize, ResidualSums)>> = Vec::new();
    for run in order.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
        runs.push(run.iter().map(|&(_, at)| (at as usize, residuals[at as usize].sums())).collect());
    }
    sides.iter().zip(codes).map(|(side, codes)| agreement(&runs, codes, side.names.len())).collect()
}

/// The agreement within the cells of two fields. Each of `runs` shares the first field's value.
fn agreement(runs: &[Vec<(usize, ResidualSums)>], codes: &[u32], values: usize) -> Agreement {
    let mut cells = vec![ResidualSums::default(); values];
    let mut total = Agreement::default();
    for run in runs {
        for (at, own) in run {
            cells[codes[*at] as usize].add(own);
        }
        // Visit the run's rows or all cells, whichever are fewer.
        if run.len() < values {
            for (at, _) in run {
                total.add(std::mem::take(&mut cells[codes[*at] as usize]));
            }
        } else {
            for cell in &mut cells {
                total.add(std::mem::take(cell));
            }
        }
    }
    total
}

/// The block of a pair, with a weight for each of the most frequent combinations of values.
fn combined(first: &Side, second: &Side) -> Block {
    let mut known = HashMap::default();
    let mut cells = Vec::new();
    let mut tally = Vec::new();
    let codes = (0..first.places.len()).map(|row| {
        let cell = (first.code(row) as usize, second.code(row) as usize);
        let code = *known.entry(cell).or_insert_with(|| {
            cells.push(cell);
            tally.push(0);
            cells.len() - 1
        });
        tally[code] += 1;
        code as u32
    });
    let codes: Vec<u32> = codes.collect();
    let mut weights = vec![weight(None, ZERO, 1.0)];
    let mut places = vec![OTHER; cells.len()];
    for code in most_frequent(&tally) {
        if let (Some(one), Some(other)) = (&first.names[cells[code].0], &second.names[cells[code].1]) {
            places[code] = weights.len() as u16;
            weights.push(weight(Some(&[one, PAIR_JOINER, other].concat()), ZERO, STIFFNESS));
        }
    }
    Block {
        kind: TermKind::Pair,
        fields: vec![first.block.fields[0].clone(), second.block.fields[0].clone()],
        edges: vec![first.edges.clone(), second.edges.clone()],
        span: None,
        is_start: false,
        weights,
        uses: Uses::One { places: codes.iter().map(|&code| places[code as usize]).collect(), usual: OTHER },
    }
}
