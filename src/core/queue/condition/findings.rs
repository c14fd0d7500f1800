//! The rows in which a condition holds, or might.

use super::Match;

/// The rows that a condition finds. Each set lies within the set before it.
#[derive(Clone, Debug, Default)]
pub struct ConditionRows {
    /// The condition holds, or might if a value were there.
    pub possible: RowSet,
    /// The condition holds for at least one of each cell's values.
    pub holds: RowSet,
    /// The condition holds for all of each cell's values, with a value in every field that it reads.
    pub complete: RowSet,
    /// For a condition of the language's first version: what it would find in today's version, where that can differ.
    pub by_current_version: Option<Box<ConditionRows>>,
}

impl ConditionRows {
    /// Adds a row, which must come after all earlier ones, to each set that its outcome belongs in.
    /// `is_complete` says whether every field had a value.
    #[inline]
    pub fn push(&mut self, row: usize, outcome: Match, is_complete: impl Fn() -> bool) {
        if outcome >= Match::Open {
            self.possible.insert(row);
        }
        if outcome >= Match::Partly {
            self.holds.insert(row);
        }
        if outcome == Match::Yes && is_complete() {
            self.complete.insert(row);
        }
    }
}

/// A bit for each row, in words of 64. Only the words that have a row are kept, so that a thousand narrow conditions on a
/// large queue take little memory.
#[derive(Clone, Debug, Default)]
pub struct RowSet {
    /// For each run of 64 words: a bit for each word that is kept, and how many words are kept before the run.
    runs: Vec<(u64, usize)>,
    words: Vec<u64>,
}

impl RowSet {
    /// Rows must come in ascending order.
    #[inline]
    fn insert(&mut self, row: usize) {
        let word = row / 64;
        self.runs.resize(word / 64 + 1, (0, self.words.len()));
        let (kept, _) = &mut self.runs[word / 64];
        if *kept >> (word % 64) == 0 {
            *kept |= 1 << (word % 64);
            self.words.push(0);
        }
        let last = self.words.len() - 1;
        self.words[last] |= 1 << (row % 64);
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        let word = row / 64;
        self.runs.get(word / 64).is_some_and(|&(kept, before)| {
            let earlier = (kept & !(u64::MAX << (word % 64))).count_ones() as usize;
            kept >> (word % 64) & 1 == 1 && self.words[before + earlier] >> (row % 64) & 1 == 1
        })
    }

    /// How many rows of this set `other` lacks.
    pub fn count_beyond(&self, other: &RowSet) -> usize {
        self.rows().filter(|&row| !other.has(row)).count()
    }

    /// The rows of the set, ascending.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let places =
            self.runs.iter().enumerate().flat_map(|(run, &(kept, _))| set_bits(kept).map(move |bit| run * 64 + bit));
        places.zip(&self.words).flat_map(|(place, &word)| set_bits(word).map(move |bit| place * 64 + bit))
    }
}

/// The places of the bits that are set, lowest first.
#[inline]
fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_has_the_rows_that_were_put_in_it_and_no_other() {
        let rows = [0, 1, 63, 64, 200, 4095, 4096, 20_000, 20_001, 20_479];
        let mut set = RowSet::default();
        for row in rows {
            set.insert(row);
        }
        assert_eq!(Vec::from_iter(set.rows()), rows);
        assert_eq!(Vec::from_iter((0..30_000).filter(|&row| set.has(row))), rows);
    }
}
