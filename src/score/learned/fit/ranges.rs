//! The weights of a number: where its ranges begin, and how each is tied to its neighbour.

use super::examples::Examples;
use super::penalty::ZERO;
use super::score_edges::roundest_between;
use super::weights::{OTHER, Uses, Weight, most_frequent, weight};
use crate::learned::term::Edges;
use crate::values::range_of;

const MOST_RANGES: usize = 24;
/// Is multiplied by the number of ranges, so that the whole curve may bend as far however finely it is cut.
const RANGE_STIFFNESS: f64 = 0.8;

/// Ranges that hold about equal shares of the real and the benign items, so that a rare kind gets its own.
pub(super) fn edges_for(numbers: &[f64], examples: &Examples) -> Vec<f64> {
    let rows = (0..numbers.len()).filter(|&row| numbers[row].is_finite());
    let totals = examples.totals();
    let shares = rows.map(|row| (numbers[row], examples.counts[row] / totals[usize::from(examples.real[row])]));
    let mut sorted: Vec<(f64, f64)> = shares.collect();
    sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut left: f64 = sorted.iter().map(|(_, share)| share).sum();
    let step = left / MOST_RANGES as f64;
    // An edge may pass this many rows to reach a rounder number.
    let leeway = (totals[0].min(totals[1]) as usize).min(sorted.len()) / (8 * MOST_RANGES);
    let mut edges = Vec::new();
    let mut held = 0.0;
    let mut place = 0_usize;
    for run in sorted.chunk_by(|a, b| a.0 == b.0) {
        let share: f64 = run.iter().map(|(_, share)| share).sum();
        let is_full = held + share / 2.0 >= step || held.min(share) >= step / 4.0;
        if place > 0 && is_full && left >= step / 4.0 {
            let below = sorted[place.saturating_sub(1 + leeway)].0.max(edges.last().copied().unwrap_or(f64::MIN));
            let above = sorted[(place + leeway).min(sorted.len() - 1)].0;
            if below < above {
                edges.push(roundest_between(below, above));
            }
            held = 0.0;
        }
        held += share;
        left -= share;
        place += run.len();
    }
    edges
}

/// Each range is drawn toward its neighbour on the way to the fullest one, so the points follow a smooth curve.
pub(super) fn ranges(numbers: &[f64], edges: &Edges) -> Option<(Vec<Weight>, Uses)> {
    let blank = Some(edges.names.len()).filter(|&count| count > 1)?;
    let ranges = numbers.iter().map(|&number| if number.is_finite() { range_of(&edges.at, number) } else { blank });
    let ranges: Vec<u16> = ranges.map(|range| range as u16).collect();
    let mut tally = vec![0; blank + 1];
    for &range in &ranges {
        tally[usize::from(range)] += 1;
    }
    let fullest = *most_frequent(&tally[..blank]).first()?;
    let mut weights = vec![weight(None, ZERO, 1.0)];
    let mut places = vec![OTHER; blank + 1];
    let stiffness = blank as f64 * RANGE_STIFFNESS;
    for range in (fullest..blank).chain((0..fullest).rev()) {
        let neighbour = if range > fullest { range - 1 } else { range + 1 };
        let parent = if range == fullest || neighbour == fullest { ZERO } else { places[neighbour].into() };
        places[range] = weights.len() as u16;
        weights.push(weight(Some(&edges.names[range]), parent, stiffness));
    }
    if tally[blank] > 0 {
        places[blank] = weights.len() as u16;
        weights.push(weight(Some(""), ZERO, 1.0));
    }
    let usual = places[fullest];
    Some((weights, Uses::One { places: ranges.iter().map(|&range| places[usize::from(range)]).collect(), usual }))
}
