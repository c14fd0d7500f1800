//! One stable sort for all the lists that are not as long as a queue.
//!
//! The standard sort is compiled anew for each element type and closure, which slows the build. This one sorts places
//! through a `dyn` call, so it is compiled once. It is two or three times slower and it allocates, so code that sorts
//! millions, or sorts for every item, should use [`crate::parallel::sort`] or the standard sort.

use std::cmp::Ordering;

/// Stable sorts of a slice: equals keep their order.
pub trait Ordered<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|one, other| key(one).cmp(&key(other)));
    }

    /// From the greatest `key` to the least, by [`f64::total_cmp`].
    fn order_greatest_first(&mut self, mut key: impl FnMut(&T) -> f64) {
        self.order_by(|one, other| key(other).total_cmp(&key(one)));
    }
}

impl<T> Ordered<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let sources = sorted_places(self.len(), &mut |one, other| compare(&self[one], &self[other]));
        rearrange(sources, &mut |one, other| self.swap(one, other));
    }
}

#[inline(never)]
fn sorted_places(len: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut places: Vec<usize> = (0..len).collect();
    places.sort_by(|&one, &other| compare(one, other));
    places
}

/// Brings to each place the item that stood at `sources[place]`, by following each cycle of the permutation once.
#[inline(never)]
fn rearrange(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut place = start;
        while sources[place] != start {
            let source = sources[place];
            swap(place, source);
            sources[place] = place;
            place = source;
        }
        sources[place] = place;
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn it_sorts_as_the_standard_stable_sort_does(keys in prop::collection::vec(0..9_u8, 0..80)) {
            let mut items: Vec<(usize, u8)> = keys.into_iter().enumerate().collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.1);
            items.order_by_key(|item| item.1);
            prop_assert_eq!(items, expected);
        }
    }
}
