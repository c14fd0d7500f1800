//! Turns fitted weights into points, and settles which field an item must have.

use std::cmp::Ordering;

use foldhash::HashMap;

use super::block::Block;
use super::design::{Candidate, Solution};
use super::examples::Examples;
use super::weights::{OTHER, Uses};
use crate::learned::term::{EVEN_ODDS, Learned, POINTS_PER_LOG_ODDS, SIGNAL_PREFIX, Term, TermKind};
use crate::sorting::sort_greatest_first;

/// A field that is blank more often than this is optional by nature, and is never required.
const LEAST_FILLED: f64 = 0.8;
/// A field whose values are new more often than this is required only when no other can be.
const MOST_NEW: f64 = 0.5;
/// Whole numbers are codes when no more than this share of rows has a value of its own.
const NEW_CODES: f64 = 0.01;
/// A pair's value with fewer points is not worth its line.
const LEAST_PAIR_POINTS: f64 = 0.25;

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
        let (term, mean) = term(candidate.block, weights, required == Some(index), examples);
        start += mean;
        terms.push(term);
    }
    sort_greatest_first(&mut terms, |term| term.worth);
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
        if block.kind == TermKind::Pair {
            continue;
        }
        let field = &block.fields[0];
        let importance = importance_of(field, candidates);
        if importance > 0.0 && block.filled() >= LEAST_FILLED && !field.starts_with(SIGNAL_PREFIX) {
            let preference = match block.kind {
                TermKind::Category if has_few_new_values(block) => f64::INFINITY,
                _ if index < candidates.len() => *gain,
                _ => f64::NEG_INFINITY,
            };
            claims.push(Claim { is_mostly_known: is_mostly_known(block, examples), importance, preference, index });
        }
    }
    let index = claims.into_iter().max_by(Claim::compare)?.index;
    let Some(place) = index.checked_sub(candidates.len()) else { return Some(index) };
    candidates.extend(dropped.into_iter().nth(place));
    Some(candidates.len() - 1)
}

/// Whether the latest quarter of the incidents mostly have values that the earlier ones had.
fn is_mostly_known(block: &Block, examples: &Examples) -> bool {
    let Uses::One { places, .. } = &block.uses else { return true };
    let first_late = examples.incidents.iter().max().map_or(0, |last| last - last / 4);
    let rows = places.iter().zip(&examples.incidents);
    let mut known = vec![false; block.weights.len()];
    for (&place, _) in rows.clone().filter(|(_, incident)| **incident < first_late) {
        known[usize::from(place)] = place != OTHER;
    }
    let late = rows.filter(|(_, incident)| **incident >= first_late);
    let new = late.clone().filter(|(place, _)| !known[usize::from(**place)]).count();
    new as f64 <= MOST_NEW * late.count() as f64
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
fn term(block: Block, weights: &[f64], required: bool, examples: &Examples) -> (Term, f64) {
    let effects: Vec<f64> = (0..examples.len()).map(|row| block.effect(row, weights) * POINTS_PER_LOG_ODDS).collect();
    let mean = average(effects.iter().copied(), examples);
    let worth = average(effects.iter().map(|effect| (effect - mean).abs()), examples);
    let is_centred = matches!(block.kind, TermKind::Category | TermKind::Number);
    let handed = if is_centred { mean } else { 0.0 };
    let listed = block.weights.into_iter().zip(weights);
    let listed = listed.filter_map(|(own, &weight)| Some((own.value?, points_of(weight, handed))));
    let listed = listed.filter(|(_, points)| block.kind != TermKind::Pair || points.abs() >= LEAST_PAIR_POINTS);
    let term = Term {
        kind: block.kind,
        fields: block.fields,
        worth: hundredths(worth),
        required,
        within: block.span.filter(|_| required).and_then(familiar_span),
        edges: block.edges,
        other: if block.kind == TermKind::Category { points_of(weights[usize::from(OTHER)], handed) } else { 0.0 },
        points: listed.collect::<HashMap<_, _>>().into(),
    };
    (term, handed)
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
