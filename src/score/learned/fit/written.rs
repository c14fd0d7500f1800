//! Turns fitted weights into points, and settles which field an item must have.

use std::cmp::Ordering;

use cutline_core::parallel;
use cutline_core::sorting::Ordered;
use foldhash::HashMap;

use super::block::Block;
use super::design::{Candidate, Solution};
use super::examples::Examples;
use super::weights::{OTHER, Uses};
use crate::learned::points::{Labels, Listing};
use crate::learned::signal_input::signal_of;
use crate::learned::term::{EVEN_ODDS, Learned, POINTS_PER_LOG_ODDS, Term, TermKind};
use crate::values::ReadingRules;

/// A field that is blank more often than this is optional by nature, and is never required.
const LEAST_FILLED: f64 = 0.8;
/// A field whose values are new more often than this is required only when no other can be.
const MOST_NEW: f64 = 0.5;
/// Whole numbers are codes when no more than this share of rows has a value of its own.
const NEW_CODES: f64 = 0.01;
/// A pair's value with fewer points is not worth its line.
const LEAST_PAIR_POINTS: f64 = 0.25;
/// A text lists this many of the terms that move scores most.
const MOST_TELLING_TERMS: usize = 10_000;
/// It also lists this many of its commonest words, and as many pieces, by which it knows its own language.
const COMMONEST_TERMS: usize = 2000;

/// Rounds as the file is written. Adding zero turns −0 into 0.
fn hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}

/// The model as its file will give it. `dropped` holds the terms that tuning took out.
pub(crate) fn learned(
    mut candidates: Vec<Candidate>,
    dropped: Vec<Candidate>,
    mut solution: Solution,
    examples: &Examples,
) -> Learned {
    let required = required(&mut candidates, dropped, examples);
    for brought_back in candidates.iter().skip(solution.weights.len()) {
        solution.weights.push(vec![0.0; brought_back.block.weights.len()]);
    }
    let mut start = EVEN_ODDS + solution.start * POINTS_PER_LOG_ODDS;
    let mut terms = Vec::new();
    for (index, (candidate, weights)) in candidates.into_iter().zip(&solution.weights).enumerate() {
        let (term, mean) = term(&candidate.block, weights, required == Some(index), examples);
        start += mean;
        terms.push(term);
    }
    terms.order_greatest_first(|term| term.worth);
    let [benign, real] = examples.totals().map(|total| total as u64);
    Learned { start: hundredths(start), real, benign, left_out: Vec::new(), never_blank: None, terms }
}

/// A term's claim to be the required term. The fields are compared in their order.
struct Claim {
    is_mostly_known: bool,
    /// Of the term's field.
    importance: f64,
    /// Decides among the terms that read one field.
    preference: f64,
    index: usize,
}

impl Claim {
    fn compare(&self, other: &Claim) -> Ordering {
        let by_known = self.is_mostly_known.cmp(&other.is_mostly_known);
        by_known.then(self.importance.total_cmp(&other.importance)).then(self.preference.total_cmp(&other.preference))
    }
}

/// The gain of all candidates that read a field. A pair's gain is shared between its two fields.
fn importance_of(field: &String, candidates: &[Candidate]) -> f64 {
    let reading = candidates.iter().filter(|other| other.block.fields.contains(field));
    reading.map(|other| other.gain.max(0.0) / if other.block.kind == TermKind::Pair { 2.0 } else { 1.0 }).sum()
}

/// The place among `candidates` of the term that stands for the most important field. That term may have been dropped,
/// and then comes back to list the values that are known.
fn required(candidates: &mut Vec<Candidate>, dropped: Vec<Candidate>, examples: &Examples) -> Option<usize> {
    let mut claims = Vec::new();
    for (index, Candidate { block, gain, .. }) in candidates.iter().chain(&dropped).enumerate() {
        if matches!(block.kind, TermKind::Pair | TermKind::Parts) {
            continue;
        }
        let field = &block.fields[0];
        let importance = importance_of(field, candidates);
        if importance > 0.0 && block.filled() >= LEAST_FILLED && signal_of(field).is_none() {
            let preference = match block.kind {
                TermKind::Category if has_few_new_values(block) => f64::INFINITY,
                _ if index < candidates.len() => *gain,
                _ => f64::NEG_INFINITY,
            };
            let is_mostly_known = is_mostly_known(block, examples) && !is_known_by_its_parts(block, candidates);
            claims.push(Claim { is_mostly_known, importance, preference, index });
        }
    }
    let index = claims.into_iter().max_by(Claim::compare)?.index;
    let Some(place) = index.checked_sub(candidates.len()) else { return Some(index) };
    candidates.extend(dropped.into_iter().nth(place));
    Some(candidates.len() - 1)
}

/// Whether the latest quarter of the incidents mostly have values that the earlier ones had.
fn is_mostly_known(block: &Block, examples: &Examples) -> bool {
    if block.kind == TermKind::Text {
        return true;
    }
    let first_late = examples.incidents.iter().max().map_or(0, |last| last - last / 4);
    let (late, early): (Vec<usize>, Vec<usize>) =
        (0..examples.len()).partition(|&row| examples.incidents[row] >= first_late);
    let mut known: Vec<bool> =
        block.items(early.into_iter(), examples).iter().map(|items| *items != [0.0; 2]).collect();
    if let Uses::One { usual, .. } = block.uses {
        known[usize::from(OTHER)] = false;
        known[usize::from(usual)] = true;
    }
    let mut new = 0;
    for &row in &late {
        let mut is_new = false;
        block.each_use(row, |place, _| is_new |= !known[place as usize]);
        new += usize::from(is_new);
    }
    new as f64 <= MOST_NEW * late.len() as f64
}

/// Whether new values are usual in a category, and its parts place them, as a folder does a new file.
fn is_known_by_its_parts(block: &Block, candidates: &[Candidate]) -> bool {
    let mut others = candidates.iter().map(|candidate| &candidate.block);
    others.any(|other| other.kind == TermKind::Parts && other.fields == block.fields) && !has_few_new_values(block)
}

/// Whether so few rows have a value of their own that a new value is a surprise.
fn has_few_new_values(block: &Block) -> bool {
    let Uses::One { places, .. } = &block.uses else { return false };
    let mut tally = vec![0_u32; block.weights.len()];
    for &place in places {
        tally[usize::from(place)] += 1;
    }
    (tally.iter().filter(|&&count| count == 1).count() as f64) <= NEW_CODES * places.len() as f64
}

/// The term, and the points that it hands to the starting value so that the term's own points average zero.
fn term(block: &Block, weights: &[f64], required: bool, examples: &Examples) -> (Term, f64) {
    let rows = Vec::from_iter(0..examples.len());
    let (mut effects, items) =
        parallel::join(|| block.effects(&rows, weights), || block.items(0..rows.len(), examples));
    for effect in &mut effects {
        *effect *= POINTS_PER_LOG_ODDS;
    }
    let mean = average(effects.iter().copied(), examples);
    let worth = average(effects.iter().map(|effect| (effect - mean).abs()), examples);
    let is_centred = matches!(block.kind, TermKind::Category | TermKind::Number);
    let handed = if is_centred { mean } else { 0.0 };
    let listed = listed(block, weights, &items, handed, examples);
    let term = Term {
        kind: block.kind,
        fields: block.fields.clone(),
        reading: ReadingRules::LATEST,
        worth: hundredths(worth),
        required,
        tags: Vec::new(),
        within: block.span.filter(|_| required).and_then(familiar_span),
        edges: block.edges.clone(),
        other: if block.kind == TermKind::Category { points_of(weights[usize::from(OTHER)], handed) } else { 0.0 },
        points: listed.into(),
    };
    (term, handed)
}

/// The values that are worth their line, each with its points less those `handed` to the starting value.
fn listed(
    block: &Block,
    weights: &[f64],
    items: &[[f64; 2]],
    handed: f64,
    examples: &Examples,
) -> HashMap<Box<str>, Listing> {
    let is_listed = match block.kind {
        TermKind::Text => telling_terms(block, weights, items),
        TermKind::Pair => weights.iter().map(|&weight| points_of(weight, 0.0).abs() >= LEAST_PAIR_POINTS).collect(),
        _ => vec![true; weights.len()],
    };
    let mut listed = HashMap::default();
    for (place, own) in block.weights.iter().enumerate().filter(|(place, _)| is_listed[*place]) {
        let Some(value) = own.value.clone() else { continue };
        let [benign, real] = items[place];
        let labels = (!examples.is_thinned).then_some(Labels { real: real as u32, labelled: (benign + real) as u32 });
        listed.insert(value, Listing { points: points_of(weights[place] + own.expected, handed), labels });
    }
    listed
}

/// For each term of a text, whether it is among the commonest or among those that move scores most.
fn telling_terms(block: &Block, weights: &[f64], items: &[[f64; 2]]) -> Vec<bool> {
    let effects = weights.iter().zip(items).map(|(weight, [benign, real])| weight.abs() * (benign + real).sqrt());
    let effects: Vec<f64> = effects.collect();
    let mut ascending = effects.clone();
    ascending.sort_unstable_by(f64::total_cmp);
    let least = ascending[ascending.len().saturating_sub(MOST_TELLING_TERMS)];
    let first_piece = block.first_piece();
    let ranks = (0..first_piece).chain(0..weights.len() - first_piece);
    ranks.zip(effects).map(|(rank, effect)| rank < COMMONEST_TERMS || effect >= least).collect()
}

/// The mean of a value for each row, with each row counted as the items that it stands for.
fn average(values: impl Iterator<Item = f64>, examples: &Examples) -> f64 {
    let total: f64 = values.zip(&examples.counts).map(|(value, count)| value * count).sum();
    total / examples.counts.iter().sum::<f64>()
}

fn points_of(weight: f64, handed: f64) -> f64 {
    hundredths(weight * POINTS_PER_LOG_ODDS - handed)
}

/// The numbers that count as seen before. A number is new when it lies further beyond the known span than that is wide.
fn familiar_span([low, high]: [f64; 2]) -> Option<[f64; 2]> {
    let width = high - low;
    let least = to_four_digits(low - width);
    let greatest = to_four_digits(high + width);
    (least.is_finite() && greatest.is_finite()).then_some([least, greatest])
}

fn to_four_digits(number: f64) -> f64 {
    format!("{number:.3e}").parse().unwrap_or(number)
}
