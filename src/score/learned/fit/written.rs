//! Turns fitted weights into points, and settles which field an item must have.

use foldhash::HashMap;

use super::block::{Block, OTHER, Uses};
use super::design::{Candidate, Solution};
use super::examples::Examples;
use crate::learned::term::{EVEN_ODDS, Learned, POINTS_PER_LOG_ODDS, SIGNAL_PREFIX, Term, TermKind};

/// A field that is blank more often than this is optional by nature, and is never required.
const LEAST_FILLED: f64 = 0.8;
/// A field whose values are new more often than this is required only when no other can be.
const MOST_NEW: f64 = 0.5;
/// Whole numbers are codes when no more than this share of rows has a value of its own.
const NEW_CODES: f64 = 0.01;
/// A pair's value with fewer points is not worth its line.
const LEAST_PAIR_POINTS: f64 = 0.25;

fn hundredths(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}

pub(crate) fn learned(
    mut candidates: Vec<Candidate>,
    dropped: Vec<Candidate>,
    mut solution: Solution,
    examples: &Examples,
) -> Learned {
    let required = required(&mut candidates, dropped, examples);
    solution
        .weights
        .extend(candidates.iter().skip(solution.weights.len()).map(|late| vec![0.0; late.block.weights.len()]));
    let mut start = EVEN_ODDS + solution.start * POINTS_PER_LOG_ODDS;
    let mut terms = Vec::new();
    for (index, (candidate, weights)) in candidates.into_iter().zip(&solution.weights).enumerate() {
        let (term, mean) = term(candidate.block, weights, required == Some(index), examples);
        start += mean;
        terms.push(term);
    }
    terms.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let [benign, real] = examples.totals().map(|total| total as u64);
    Learned { start: hundredths(start), real, benign, left_out: Vec::new(), never_blank: None, terms }
}

/// The term that stands for the most important field. It may be one that was dropped, which then comes back to list
/// the values that are known.
fn required(candidates: &mut Vec<Candidate>, dropped: Vec<Candidate>, examples: &Examples) -> Option<usize> {
    let importance = |block: &Block| -> f64 {
        let reading = candidates.iter().filter(|other| other.block.fields.contains(&block.fields[0]));
        reading.map(|other| other.gain.max(0.0) / if other.block.kind == TermKind::Pair { 2.0 } else { 1.0 }).sum()
    };
    let preference = |index: usize, block: &Block, gain: f64| match block.kind {
        TermKind::Category if has_few_new_values(block) => f64::INFINITY,
        _ if index < candidates.len() => gain,
        _ => f64::NEG_INFINITY,
    };
    let singles = candidates.iter().chain(&dropped).enumerate().filter(|(_, one)| one.block.kind != TermKind::Pair);
    let ranked = singles.map(|(index, one)| (importance(&one.block), index, one));
    let ranked = ranked.filter(|(importance, _, one)| {
        *importance > 0.0 && one.block.filled() >= LEAST_FILLED && !one.block.fields[0].starts_with(SIGNAL_PREFIX)
    });
    let ranked = ranked.map(|(importance, index, one)| {
        (is_mostly_known(&one.block, examples), importance, preference(index, &one.block, one.gain), index)
    });
    let (.., index) = ranked.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.total_cmp(&b.2)))?;
    let Some(place) = index.checked_sub(candidates.len()) else { return Some(index) };
    candidates.extend(dropped.into_iter().nth(place));
    Some(candidates.len() - 1)
}

/// Whether the latest quarter of the incidents mostly have values that the earlier ones had.
fn is_mostly_known(block: &Block, examples: &Examples) -> bool {
    let Uses::One { places, .. } = &block.uses else { return true };
    let first_late = examples.incidents.iter().max().map_or(0, |last| last - last / 4);
    let rows =
        |late: bool| places.iter().zip(&examples.incidents).filter(move |(_, own)| (**own >= first_late) == late);
    let mut known = vec![false; block.weights.len()];
    rows(false).for_each(|(&place, _)| known[usize::from(place)] = place != OTHER);
    let new = rows(true).filter(|(place, _)| !known[usize::from(**place)]).count();
    new as f64 <= MOST_NEW * rows(true).count() as f64
}

fn has_few_new_values(block: &Block) -> bool {
    let Uses::One { places, .. } = &block.uses else { return false };
    let mut tally = vec![0_u32; block.weights.len()];
    places.iter().for_each(|&place| tally[usize::from(place)] += 1);
    (tally.iter().filter(|&&count| count == 1).count() as f64) <= NEW_CODES * places.len() as f64
}

/// The term, and the points that it hands to the starting value so that its own average zero.
fn term(block: Block, weights: &[f64], required: bool, examples: &Examples) -> (Term, f64) {
    let effects: Vec<f64> = (0..examples.len()).map(|row| block.effect(row, weights) * POINTS_PER_LOG_ODDS).collect();
    let average = |of: &dyn Fn(f64) -> f64| {
        effects.iter().zip(&examples.counts).map(|(&effect, count)| of(effect) * count).sum::<f64>()
            / examples.counts.iter().sum::<f64>()
    };
    let mean = average(&|effect| effect);
    let is_centred = matches!(block.kind, TermKind::Category | TermKind::Number);
    let handed = if is_centred { mean } else { 0.0 };
    let points = |weight: f64| hundredths(weight * POINTS_PER_LOG_ODDS - handed);
    let listed = block.weights.into_iter().zip(weights).filter_map(|(own, &weight)| Some((own.value?, points(weight))));
    let listed = listed.filter(|(_, points)| block.kind != TermKind::Pair || points.abs() >= LEAST_PAIR_POINTS);
    // A number is new when it lies further beyond the known ones than they are wide.
    let within = block.span.filter(|_| required).map(|[low, high]| [low - (high - low), high + (high - low)]);
    let term = Term {
        kind: block.kind,
        fields: block.fields,
        worth: hundredths(average(&|effect| (effect - mean).abs())),
        required,
        within: within
            .map(|ends| ends.map(|end| format!("{end:.3e}").parse().unwrap_or(end)))
            .filter(|ends| ends.iter().all(|end: &f64| end.is_finite())),
        edges: block.edges,
        other: if block.kind == TermKind::Category { points(weights[usize::from(OTHER)]) } else { 0.0 },
        points: listed.collect::<HashMap<_, _>>().into(),
    };
    (term, handed)
}
