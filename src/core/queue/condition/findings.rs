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
    /// Adds a row to each set that its outcome belongs in. `is_complete` says whether every field had a value.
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

/// A bit for each row.
#[derive(Clone, Debug, Default)]
pub struct RowSet(Vec<u64>);

impl RowSet {
    fn insert(&mut self, row: usize) {
        self.0.resize(self.0.len().max(row / 64 + 1), 0);
        self.0[row / 64] |= 1 << (row % 64);
    }

    #[inline]
    pub fn has(&self, row: usize) -> bool {
        self.0.get(row / 64).is_some_and(|word| word >> (row % 64) & 1 == 1)
    }

    /// How many rows of this set `other` lacks.
    pub fn count_beyond(&self, other: &RowSet) -> usize {
        self.rows().filter(|&row| !other.has(row)).count()
    }

    /// The rows of the set, ascending.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(place, &word)| set_bits(word).map(move |bit| place * 64 + bit))
    }
}

/// The places of the bits that are set, lowest first.
#[inline]
fn set_bits(word: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}
