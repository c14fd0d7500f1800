//! Sets of a text's weights that many rows use together, as a word is used with its pieces.
//!
//! A row lists a bundle in place of its weights, which halves the row. A pass over the rows first adds up each bundle's
//! weights, and at its end hands each bundle's sum on to them. So bundles change no result but by rounding.

use std::hash::{Hash, Hasher};
use std::ops::AddAssign;

use foldhash::HashMap;

use super::rows::GROUP;
use crate::values::Share;

/// The places of a bundle's weights, filled up with [`NO_PLACE`].
#[derive(Clone, Copy, PartialEq, Eq)]
struct Places([u32; GROUP]);

const NO_PLACE: u32 = u32::MAX;

impl Hash for Places {
    /// One number is hashed several times sooner than a list, and a set is looked up for each word of each row.
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.iter().fold(0, |sum: u64, &place| sum.rotate_left(9) ^ u64::from(place)));
    }
}

/// The bundles of one block. Their slots follow those of the block's weights.
#[derive(Default)]
pub(crate) struct Bundles {
    first_slot: u32,
    list: Vec<Places>,
    slots: HashMap<Places, u32>,
}

impl Bundles {
    /// The sets that two of the `sample`'s rows have. The block has this many `weights`.
    pub(super) fn among(sample: &[Vec<Share>], weights: usize) -> Bundles {
        let mut bundles = Bundles { first_slot: weights as u32, ..Bundles::default() };
        let mut counts: HashMap<Places, u32> = HashMap::default();
        counts.reserve(sample.iter().map(Vec::len).sum::<usize>() / 20);
        for set in sample.iter().flat_map(|row| sets_in(row)).filter(|set| set.len() > 1) {
            let places = places_of(set);
            let count = counts.entry(places).or_default();
            *count += 1;
            if *count == 2 {
                bundles.slots.insert(places, bundles.first_slot + bundles.list.len() as u32);
                bundles.list.push(places);
            }
        }
        bundles
    }

    /// The slots that a row uses, each with its factor.
    pub(super) fn uses_of(&self, row: &[Share]) -> Vec<(u32, f32)> {
        let mut uses = Vec::with_capacity(row.len());
        for set in sets_in(row) {
            match set {
                [one] => uses.push((one.place, one.share)),
                _ => match self.slots.get(&places_of(set)) {
                    Some(&slot) => uses.push((slot, set[0].share)),
                    None => uses.extend(set.iter().map(|own| (own.place, own.share))),
                },
            }
        }
        // A copy frees the spare room, which shrinking in place would not.
        uses.as_slice().to_vec()
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    /// The places of each bundle's weights.
    pub(super) fn iter(&self) -> impl Iterator<Item = impl Iterator<Item = u32>> {
        self.list.iter().map(|places| places.0.into_iter().take_while(|&place| place != NO_PLACE))
    }

    /// A value for each slot: the `weights`, and then the sum of each bundle's.
    pub(super) fn added_up(&self, weights: &[f64]) -> Vec<f64> {
        let sums = self.iter().map(|places| places.map(|place| weights[place as usize]).sum());
        weights.iter().copied().chain(sums).collect()
    }

    /// Turns a sum for each slot into a sum for each weight.
    pub(super) fn hand_on<T: Copy + AddAssign>(&self, mut sums: Vec<T>) -> Vec<T> {
        let of_bundles = sums.split_off(sums.len() - self.len());
        for (places, sum) in self.iter().zip(of_bundles) {
            for place in places {
                sums[place as usize] += sum;
            }
        }
        sums
    }
}

/// The neighbours that come from one word and have one share, in sets that fit a bundle.
#[inline]
fn sets_in(row: &[Share]) -> impl Iterator<Item = &[Share]> {
    row.chunk_by(|one, next| (one.word == next.word) & (one.share == next.share)).flat_map(|set| set.chunks(GROUP))
}

#[inline]
fn places_of(set: &[Share]) -> Places {
    // The last share is read again in place of a branch on the set's length, which would be mispredicted.
    Places(std::array::from_fn(|at| {
        std::hint::select_unpredictable(at < set.len(), set[at.min(set.len() - 1)].place, NO_PLACE)
    }))
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    /// Each word has as many places as its number, which overlap those of the next word.
    fn row_of(words: &[(u32, u8)]) -> Vec<Share> {
        let numbered = words.iter().zip(0..);
        let shares = numbered.flat_map(|(&(number, share), word)| {
            (number..2 * number).map(move |place| Share { place, share: f32::from(share), word })
        });
        shares.collect()
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn bundles_change_no_sum(rows in prop::collection::vec(prop::collection::vec((1..10_u32, 1..3_u8), 0..6), 1..8)) {
            let rows = Vec::from_iter(rows.iter().map(|words| row_of(words)));
            let weights = Vec::from_iter((0..20).map(|place| f64::from(1 << place)));
            let bundles = Bundles::among(&rows, weights.len());
            let by_slot = bundles.added_up(&weights);
            for row in &rows {
                let mut plain = vec![0.0; weights.len()];
                for own in row {
                    plain[own.place as usize] += f64::from(own.share);
                }
                let mut bundled = vec![0.0; by_slot.len()];
                for (slot, share) in bundles.uses_of(row) {
                    bundled[slot as usize] += f64::from(share);
                }
                let total = |factors: &[f64], weights: &[f64]| factors.iter().zip(weights).map(|(a, b)| a * b).sum::<f64>();
                prop_assert_eq!(total(&bundled, &by_slot), total(&plain, &weights));
                prop_assert_eq!(bundles.hand_on(bundled), plain);
            }
        }
    }
}
