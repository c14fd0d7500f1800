//! Sorts ten million rows by a number in a fraction of a second, and in little more memory than the answer takes.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use std::ops::Range;

use foldhash::HashMap;

use crate::parallel;

/// Up to this many distinct keys are counted rather than compared.
const FEW_KEYS: usize = 1 << 15;

/// Rows in ascending order of `key`, with NaN last and equals in the queue's order.
pub fn sorted_rows(len: usize, key: impl Fn(usize) -> f64 + Sync) -> Vec<u32> {
    sorted_by_rank(len, &|row| rank_of(key(row)))
}

/// Tries the three ways to sort, from the quickest on.
fn sorted_by_rank(len: usize, rank: &(impl Fn(usize) -> u64 + Sync)) -> Vec<u32> {
    already_in_order(len, rank).or_else(|| by_counting(len, rank)).unwrap_or_else(|| by_comparing(len, rank))
}

/// An integer that sorts as `key` does, with NaN last and both zeros equal.
#[inline]
fn rank_of(key: f64) -> u64 {
    match key + 0.0 {
        key if key.is_nan() => u64::MAX,
        key if key < 0.0 => !key.to_bits(),
        key => key.to_bits() | 1 << 63,
    }
}

/// The order of rows that already ascend or descend, as an export's times usually do.
fn already_in_order(len: usize, rank: &(impl Fn(usize) -> u64 + Sync)) -> Option<Vec<u32>> {
    if (1..len).all(|row| rank(row - 1) <= rank(row)) {
        return Some((0..len as u32).collect());
    }
    let mut rows: Vec<u32> = (1..len).all(|row| rank(row - 1) >= rank(row)).then(|| (0..len as u32).rev().collect())?;
    rows.chunk_by_mut(|&a, &b| rank(a as usize) == rank(b as usize)).for_each(<[u32]>::reverse);
    Some(rows)
}

/// A counting sort on every core. `None` when the distinct keys are too many.
fn by_counting(len: usize, rank: &(impl Fn(usize) -> u64 + Sync)) -> Option<Vec<u32>> {
    let size = len.div_ceil(parallel::threads()).max(1);
    let counts = parallel::map_runs_of(size, len, |rows| count_ranks(rows, rank));
    let mut parts: Vec<HashMap<u64, u32>> = counts.into_iter().collect::<Option<_>>()?;
    let mut ranks: Vec<u64> = parts.iter().flat_map(HashMap::keys).copied().collect();
    ranks.sort_unstable();
    ranks.dedup();
    // Each count becomes the place where that part's next row of that rank goes.
    let mut next = 0;
    for rank in ranks {
        for count in parts.iter_mut().filter_map(|counts| counts.get_mut(&rank)) {
            next += std::mem::replace(count, next);
        }
    }
    let rows: Vec<AtomicU32> = vec![0; len].into_iter().map(AtomicU32::new).collect();
    parallel::map_items(parts.into_iter().enumerate(), |(part, mut places)| {
        for row in rows_of(part, size, len) {
            let place = places.entry(rank(row)).or_default();
            rows[*place as usize].store(row as u32, Relaxed);
            *place += 1;
        }
    });
    Some(rows.into_iter().map(AtomicU32::into_inner).collect())
}

/// The rows of one part, when `len` rows are cut into parts of `size`.
fn rows_of(part: usize, size: usize, len: usize) -> Range<usize> {
    part * size..len.min((part + 1) * size)
}

/// How many of `rows` have each rank. `None` as soon as there are more than [`FEW_KEYS`] ranks.
fn count_ranks(rows: Range<usize>, rank: &impl Fn(usize) -> u64) -> Option<HashMap<u64, u32>> {
    let mut counts: HashMap<u64, u32> = HashMap::default();
    for row in rows {
        *counts.entry(rank(row)).or_default() += 1;
        if counts.len() > FEW_KEYS {
            return None;
        }
    }
    Some(counts)
}

/// Sorts by the high half of each rank, and then settles ties by the low half. Half of a rank and the row fit one
/// integer, which sorts several times faster than a pair.
fn by_comparing(len: usize, rank: &(impl Fn(usize) -> u64 + Sync)) -> Vec<u32> {
    let mut packed = parallel::map_rows(len, |row| rank(row) >> 32 << 32 | row as u64);
    parallel::sort(&mut packed);
    parallel::map_items(shares_of_whole_ties(&mut packed), |share| settle_ties(share, rank));
    parallel::map_rows(len, |place| packed[place] as u32)
}

fn is_tie(one: &u64, other: &u64) -> bool {
    one >> 32 == other >> 32
}

/// Cuts the sorted entries into about one share for each thread, never inside a tie.
fn shares_of_whole_ties(mut packed: &mut [u64]) -> Vec<&mut [u64]> {
    let size = packed.len().div_ceil(parallel::threads());
    let mut shares = Vec::new();
    while !packed.is_empty() {
        let last = packed[size.min(packed.len()) - 1];
        let end = packed.partition_point(|entry| entry >> 32 <= last >> 32);
        shares.extend(packed.split_off_mut(..end));
    }
    shares
}

fn settle_ties(share: &mut [u64], rank: &impl Fn(usize) -> u64) {
    for tie in share.chunk_by_mut(is_tie).filter(|tie| tie.len() > 1) {
        for entry in tie.iter_mut() {
            let row = *entry as u32;
            *entry = rank(row as usize) << 32 | u64::from(row);
        }
        parallel::sort(tie);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    fn stable_order(len: usize, compare: impl Fn(usize, usize) -> std::cmp::Ordering) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..len as u32).collect();
        rows.sort_by(|&a, &b| compare(a as usize, b as usize));
        rows
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn rows_sort_as_a_stable_sort_does(steps in prop::collection::vec(-2..3i32, 0..60), arranged in 0..3u8) {
            let mut keys: Vec<f64> = steps.iter().map(|&step| if step == 2 { f64::NAN } else { step.into() }).collect();
            match arranged {
                0 => keys.sort_by(f64::total_cmp),
                1 => keys.sort_by(|a, b| b.total_cmp(a)),
                _ => {}
            }
            let expected = stable_order(keys.len(), |a, b| keys[a].total_cmp(&keys[b]));
            prop_assert_eq!(sorted_rows(keys.len(), |row| keys[row]), expected);
        }

        #[test]
        fn comparing_sees_both_halves_of_a_rank(halves in prop::collection::vec((0..3u64, 0..3u64), 0..60)) {
            let expected = stable_order(halves.len(), |a, b| halves[a].cmp(&halves[b]));
            prop_assert_eq!(by_comparing(halves.len(), &|row| halves[row].0 << 32 | halves[row].1), expected);
        }
    }
}
