//! How much each term of a text counts.

/// In a text with fewer terms than this, some fifteen words, each counts nearly in full.
const SHORT_TEXT: f64 = 60.0;

/// Each distinct term of `found` with its share of a text that has so many `terms`, known or not: one plus the logarithm
/// of its count, over the root of the text's length. So a term's share does not depend on which others a model lists.
pub(crate) fn shares_by_length(found: Vec<u32>, terms: usize) -> Vec<(u32, f64)> {
    divided(damped_counts(found), (1.0 + terms as f64 / SHORT_TEXT).sqrt())
}

/// Each distinct term of `found` with its share of them: one plus the logarithm of its count, scaled so that the
/// squares of all shares add up to one.
pub(crate) fn unit_shares(found: Vec<u32>) -> Vec<(u32, f64)> {
    let counts = damped_counts(found);
    let length = counts.iter().map(|(_, count)| count * count).sum::<f64>().sqrt();
    divided(counts, length)
}

/// Each distinct term of `found` with one plus the logarithm of its count.
pub(crate) fn damped_counts(mut found: Vec<u32>) -> Vec<(u32, f64)> {
    found.sort_unstable();
    found.chunk_by(|a, b| a == b).map(|run| (run[0], damped(run.len()))).collect()
}

fn divided(mut counts: Vec<(u32, f64)>, length: f64) -> Vec<(u32, f64)> {
    for (_, count) in &mut counts {
        *count /= length;
    }
    counts
}

/// Most terms occur once, and need no logarithm.
#[inline]
fn damped(count: usize) -> f64 {
    if count == 1 { 1.0 } else { 1.0 + (count as f64).ln() }
}
