//! Cuts a score into ranges at round numbers, without looking at any label.

use super::lanes::chance_at;

/// A score has about this many edges, of which the outermost leave half a percent of the values beyond them.
const EDGES: usize = 36;
const FURTHEST_EDGE: f64 = 5.3;

/// Where the ranges of a score with these values begin. They are even in the log-odds of a value's rank, and so finest
/// at both ends, where a rare kind of item lies.
pub(crate) fn score_edges(mut values: Vec<f64>) -> Vec<f64> {
    values.retain(|value| value.is_finite());
    values.sort_unstable_by(f64::total_cmp);
    let reach = (values.len() as f64).ln().min(FURTHEST_EDGE);
    let mut edges: Vec<f64> = Vec::new();
    for step in 0..=EDGES {
        let rank = chance_at(reach * (2.0 * step as f64 / EDGES as f64 - 1.0));
        let Some(&below) = values.get((rank * (values.len() as f64 - 1.0)) as usize) else { continue };
        let Some(&above) = values.get(values.partition_point(|&value| value <= below)) else { continue };
        edges.push(roundest_between(below, above));
    }
    edges.dedup();
    edges
}

/// The number with the fewest digits that is over `below` and at most `above`.
pub(super) fn roundest_between(below: f64, above: f64) -> f64 {
    let candidates = (0..16).flat_map(|digits| [above, below.midpoint(above)].map(|near| format!("{near:.digits$e}")));
    candidates.filter_map(|text| text.parse().ok()).find(|&edge| below < edge && edge <= above).unwrap_or(above)
}
