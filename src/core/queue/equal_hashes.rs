//! Finds the equal hashes among millions, without sorting them or holding them twice.

use super::identity::NO_ID;
use super::prefault;
use crate::parallel;

/// Hashes are sorted into this many parts by their top bits, so that each part's filter fits the processor's cache.
const PART_BITS: u32 = 6;

/// A Bloom filter of the low halves of hashes. It keeps a key's bits in one word, so that a look-up is one read.
struct Filter(Vec<u64>);

impl Filter {
    fn with_words(words: usize) -> Filter {
        Filter(vec![0; words.max(1)])
    }

    /// The word that holds a key, and the key's bits in that word.
    #[inline]
    fn place(&self, key: u32) -> (usize, u64) {
        let bits = 0b10001_u64.rotate_left(key) | 1 << (key >> 6 & 63);
        (((u64::from(key) * self.0.len() as u64) >> 32) as usize, bits)
    }

    #[inline]
    fn may_have(&self, key: u32) -> bool {
        let (word, bits) = self.place(key);
        self.0[word] & bits == bits
    }

    /// Adds a key, and tells whether the filter may have had the key before.
    #[inline]
    fn add(&mut self, key: u32) -> bool {
        let (word, bits) = self.place(key);
        let before = self.0[word];
        self.0[word] |= bits;
        before & bits == bits
    }
}

/// The low halves of the hashes that stand several times, and of a few other hashes.
fn suspects(hashes: &[u64]) -> Vec<u32> {
    let run = hashes.len().div_ceil(parallel::threads()).max(1);
    let runs = parallel::map_items(hashes.chunks(run), in_parts);
    parallel::joined(parallel::map(1 << PART_BITS, |part| seen_again(&runs, part, hashes.len())))
}

/// The low halves of a run of hashes, sorted into parts by the top bits.
type Parts = [Vec<u32>; 1 << PART_BITS];

fn in_parts(run: &[u64]) -> Parts {
    let expected = run.len() >> PART_BITS;
    let mut parts: Parts = std::array::from_fn(|_| Vec::with_capacity(expected * 9 / 8));
    for part in &mut parts {
        prefault(part, expected);
    }
    for &hash in run.iter().filter(|&&hash| hash != NO_ID) {
        parts[(hash >> (64 - PART_BITS)) as usize].push(hash as u32);
    }
    parts
}

/// The keys of one part that may have come before, over all runs. `hashes` is how many there are in all parts.
fn seen_again(runs: &[Parts], part: usize, hashes: usize) -> Vec<u32> {
    let mut seen = Filter::with_words((hashes >> PART_BITS) / 3);
    let mut again = Vec::new();
    for parts in runs {
        again.extend(parts[part].iter().filter(|&&key| seen.add(key)));
    }
    again
}

/// Each hash of a run that `suspects` may have, with its place. The run starts at the place `first`.
fn suspected_in(run: &[u64], first: usize, suspects: &Filter) -> Vec<(u64, u32)> {
    let mut places = Vec::new();
    for (&hash, place) in run.iter().zip(first..) {
        if suspects.may_have(hash as u32) && hash != NO_ID {
            places.push((hash, place as u32));
        }
    }
    places
}

/// For each hash but [`NO_ID`] that stands several times, its places, ascending.
pub(crate) fn places_of_equal(hashes: &[u64]) -> Vec<Vec<u32>> {
    let keys = suspects(hashes);
    let mut suspects = Filter::with_words(keys.len());
    for key in keys {
        suspects.add(key);
    }
    let runs = parallel::map_runs(hashes.len(), |rows| suspected_in(&hashes[rows.clone()], rows.start, &suspects));
    let mut places = parallel::joined(runs);
    places.sort_unstable();
    let equal = places.chunk_by(|a, b| a.0 == b.0).filter(|equal| equal.len() > 1);
    equal.map(|equal| equal.iter().map(|(_, place)| *place).collect()).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn the_places_are_those_that_a_map_gives(numbers in prop::collection::vec(0..2000_u64, 0..1000)) {
            let hashes = Vec::from_iter(numbers.iter().map(|number| (number % 1990).wrapping_mul(0x9E37_79B9_7F4A_7C15)));
            let mut places: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
            for (&hash, place) in hashes.iter().zip(0..) {
                places.entry(hash).or_default().push(place);
            }
            places.retain(|&hash, places| hash != NO_ID && places.len() > 1);
            prop_assert_eq!(places_of_equal(&hashes), Vec::from_iter(places.into_values()));
        }
    }
}
