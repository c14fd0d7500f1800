//! How much each term of a text counts: one plus the logarithm of its count, over a length of the text.

use std::cell::RefCell;
use std::sync::LazyLock;

use super::reading::ReadingRules;

/// In a text with fewer terms than this, some fifteen words, each counts nearly in full.
const SHORT_TEXT: f64 = 60.0;

thread_local! {
    /// A count for each place, all zero between two texts. Counting in it is many times quicker than sorting.
    static COUNTS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

/// The listed terms of an item's texts.
#[derive(Default)]
pub(crate) struct FoundTerms {
    /// The place of each among the model's terms, as often as the texts have it.
    pub places: Vec<u32>,
    /// How many terms the texts have, listed or not.
    pub terms: usize,
}

/// How much one listed term counts in a text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Share {
    pub place: u32,
    pub share: f32,
    /// How many listed words and pairs come before the term's first place. A word and its pieces have the same number.
    pub word: u32,
}

impl FoundTerms {
    pub(crate) fn clear(&mut self) {
        self.places.clear();
        self.terms = 0;
    }

    /// The share of each of `places`. A term that the texts have several times has an equal part of its share in each.
    pub(crate) fn share_of_each(&self, rules: ReadingRules) -> Vec<f64> {
        let parts: &[f64; 64] = &PARTS;
        let length = if rules == ReadingRules::One { unit_length(&self.damped_counts()) } else { self.length() };
        let per_length = 1.0 / length;
        self.with_counts(|counts| {
            let times = self.places.iter().map(|&place| counts[place as usize]);
            let shares = times.map(|times| parts.get(times as usize).copied().unwrap_or_else(|| part(times)));
            let shares = shares.map(|share| share * per_length).collect();
            for &place in &self.places {
                counts[place as usize] = 0;
            }
            shares
        })
    }

    /// Each distinct place, in order, with its share under the first rules.
    pub(crate) fn unit_shares(&self) -> impl Iterator<Item = (u32, f64)> {
        let counts = self.damped_counts();
        let length = unit_length(&counts);
        counts.into_iter().map(move |(place, count)| (place, count / length))
    }

    fn damped_counts(&self) -> Vec<(u32, f64)> {
        damped_counts(self.places.clone())
    }

    /// Each distinct place with its share under the latest rules. Equal shares are neighbours, in the order of the text.
    /// The places from `first_piece` on are those of pieces.
    pub(crate) fn distinct_shares(&self, first_piece: u32) -> Vec<Share> {
        let length = self.length();
        let single = Share { place: 0, share: (1.0 / length) as f32, word: 0 };
        let mut shares = vec![single; self.places.len()];
        let mut words = vec![0; self.places.len()];
        let mut repeated = vec![0; self.places.len()];
        let mut lengths = [0; 2];
        self.with_counts(|counts| {
            let mut word = 0;
            // Each place is written to both lists, and kept by moving on, since a branch would be mispredicted.
            for (at, &place) in self.places.iter().enumerate() {
                let times = std::mem::take(&mut counts[place as usize]);
                shares[lengths[0]] = Share { place, word, ..single };
                repeated[lengths[1]] = u64::from(times) << 32 | at as u64;
                lengths = [lengths[0] + usize::from(times == 1), lengths[1] + usize::from(times > 1)];
                words[at] = word;
                word += u32::from(place < first_piece);
            }
        });
        let repeated = &mut repeated[..lengths[1]];
        repeated.sort_unstable();
        shares.truncate(lengths[0]);
        for alike in repeated.chunk_by(|a, b| a >> 32 == b >> 32) {
            let share = (damped((alike[0] >> 32) as u32) / length) as f32;
            let firsts = alike.iter().map(|&key| key as u32 as usize);
            shares.extend(firsts.map(|at| Share { place: self.places[at], share, word: words[at] }));
        }
        shares
    }

    /// The root of the number of terms, so that a term's share does not depend on which others a model lists.
    fn length(&self) -> f64 {
        (1.0 + self.terms as f64 / SHORT_TEXT).sqrt()
    }

    /// Lends `work` the number of times that each place was found. It must leave every count at zero.
    #[inline]
    fn with_counts<T>(&self, work: impl FnOnce(&mut [u32]) -> T) -> T {
        COUNTS.with_borrow_mut(|counts| {
            for &place in &self.places {
                match counts.get_mut(place as usize) {
                    Some(count) => *count += 1,
                    None => counts.extend(std::iter::repeat_n(0, place as usize - counts.len()).chain([1])),
                }
            }
            work(counts)
        })
    }
}

/// Under the first rules the squares of all shares add up to one.
fn unit_length(counts: &[(u32, f64)]) -> f64 {
    counts.iter().map(|(_, count)| count * count).sum::<f64>().sqrt()
}

/// [`part`] of the usual counts.
static PARTS: LazyLock<[f64; 64]> = LazyLock::new(|| std::array::from_fn(|times| part(times as u32)));

/// What one of a term's places counts, when the term is in so many.
fn part(times: u32) -> f64 {
    damped(times) / f64::from(times)
}

/// Each distinct term of `found` with one plus the logarithm of its count. The terms may be any numbers, such as hashes.
pub(crate) fn damped_counts(mut found: Vec<u32>) -> Vec<(u32, f64)> {
    found.sort_unstable();
    found.chunk_by(|a, b| a == b).map(|run| (run[0], damped(run.len() as u32))).collect()
}

/// Most terms occur once, and need no logarithm.
#[inline]
fn damped(count: u32) -> f64 {
    if count == 1 { 1.0 } else { 1.0 + f64::from(count).ln() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_term_counts_one_plus_its_logarithm() {
        let found = FoundTerms { places: vec![7, 2, 7, 7], terms: 180 };
        let thrice = 1.0 + 3.0_f64.ln();
        let expected =
            [Share { place: 2, share: 0.5, word: 0 }, Share { place: 7, share: (thrice / 2.0) as f32, word: 0 }];
        assert_eq!(found.distinct_shares(5), expected);
        let unit = (thrice * thrice + 1.0).sqrt();
        assert_eq!(Vec::from_iter(found.unit_shares()), [(2, 1.0 / unit), (7, thrice / unit)]);
        for (rules, length) in [(ReadingRules::Two, 2.0), (ReadingRules::One, thrice.hypot(1.0))] {
            let shares = found.share_of_each(rules);
            assert!((shares[1] - 1.0 / length).abs() < 1e-12);
            assert!((shares[0] + shares[2] + shares[3] - thrice / length).abs() < 1e-12);
        }
    }
}
