//! Finds the equal ones among millions of hashes, without sorting them or holding them twice.

use rayon::prelude::*;

use super::identity::NO_ID;

/// A Bloom filter that keeps a hash's bits in one word, so that a look-up is one read.
struct Filter(Vec<u64>);

impl Filter {
    fn with_words(words: usize) -> Filter {
        Filter(vec![0; words.max(1)])
    }

    #[inline]
    fn place(&self, hash: u64) -> (usize, u64) {
        let bits = [0, 6, 12].into_iter().fold(0, |bits, shift| bits | 1 << (hash >> shift & 63));
        ((((hash >> 32) * self.0.len() as u64) >> 32) as usize, bits)
    }

    #[inline]
    fn may_have(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.0[word] & bits == bits
    }

    /// Also tells whether it may have had the hash before.
    #[inline]
    fn add(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        let before = self.0[word];
        self.0[word] |= bits;
        before & bits == bits
    }
}

/// For each hash but [`NO_ID`] that stands several times, its places, ascending.
pub fn places_of_equal(hashes: &[u64]) -> Vec<Vec<u32>> {
    let mut seen = Filter::with_words(hashes.len() / 5);
    let again: Vec<u64> = hashes.iter().copied().filter(|&hash| seen.add(hash) && hash != NO_ID).collect();
    drop(seen);
    let mut suspects = Filter::with_words(again.len());
    again.into_iter().for_each(|hash| _ = suspects.add(hash));
    let places = hashes.par_iter().enumerate().filter(|&(_, &hash)| suspects.may_have(hash) && hash != NO_ID);
    let mut places: Vec<(u64, u32)> = places.map(|(place, &hash)| (hash, place as u32)).collect();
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
