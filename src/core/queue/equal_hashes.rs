//! Finds the equal ones among millions of hashes, without sorting them or holding them twice.

use rayon::prelude::*;

use super::identity::NO_ID;
use super::prefault;

/// Hashes are sorted into this many parts by their top bits, so that each part's filter fits the processor's cache.
const PART_BITS: u32 = 6;
const RUN: usize = if cfg!(test) { 64 } else { 1 << 16 };

/// A Bloom filter of the low halves of hashes. It keeps a key's bits in one word, so that a look-up is one read.
struct Filter(Vec<u64>);

impl Filter {
    fn with_words(words: usize) -> Filter {
        Filter(vec![0; words.max(1)])
    }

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

    /// Also tells whether it may have had the key before.
    #[inline]
    fn add(&mut self, key: u32) -> bool {
        let (word, bits) = self.place(key);
        let before = self.0[word];
        self.0[word] |= bits;
        before & bits == bits
    }
}

/// The low halves of the hashes that stand several times, and of a few others.
fn suspects(hashes: &[u64]) -> Vec<u32> {
    let in_parts = |run: &[u64]| {
        let mut parts = [(); 1 << PART_BITS].map(|()| Vec::with_capacity((run.len() >> PART_BITS) * 9 / 8));
        parts.iter_mut().for_each(|part| prefault(part, run.len() >> PART_BITS));
        for &hash in run.iter().filter(|&&hash| hash != NO_ID) {
            parts[(hash >> (64 - PART_BITS)) as usize].push(hash as u32);
        }
        parts
    };
    let run = hashes.len().div_ceil(rayon::current_num_threads()).max(1);
    let runs: Vec<_> = hashes.par_chunks(run).map(in_parts).collect();
    let of_part = |part: usize| {
        let mut seen = Filter::with_words((hashes.len() >> PART_BITS) / 3);
        let mut again = Vec::<u32>::new();
        runs.iter().for_each(|parts| again.extend(parts[part].iter().filter(|&&key| seen.add(key))));
        again
    };
    (0..1 << PART_BITS).into_par_iter().flat_map_iter(of_part).collect()
}

/// For each hash but [`NO_ID`] that stands several times, its places, ascending.
pub(crate) fn places_of_equal(hashes: &[u64]) -> Vec<Vec<u32>> {
    let keys = suspects(hashes);
    let mut suspects = Filter::with_words(keys.len());
    keys.into_iter().for_each(|key| _ = suspects.add(key));
    let of_run = |(run, hashes): (usize, &[u64])| {
        let mut places = Vec::new();
        for (&hash, place) in hashes.iter().zip(run * RUN..) {
            if suspects.may_have(hash as u32) && hash != NO_ID {
                places.push((hash, place as u32));
            }
        }
        places
    };
    let mut places: Vec<(u64, u32)> = hashes.par_chunks(RUN).enumerate().flat_map_iter(of_run).collect();
    places.par_sort_unstable();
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
            hashes.iter().zip(0..).for_each(|(&hash, place)| places.entry(hash).or_default().push(place));
            places.retain(|&hash, places| hash != NO_ID && places.len() > 1);
            prop_assert_eq!(places_of_equal(&hashes), Vec::from_iter(places.into_values()));
        }
    }
}
