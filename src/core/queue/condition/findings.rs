//! The rows in which a condition holds, or might.

use super::Match;

/// Each set lies within the one before.
#[derive(Clone, Debug, Default)]
pub struct ConditionRows {
    /// It holds, or might if a value were there.
    pub possible: RowSet,
    /// It holds for at least one of each cell's values.
    pub holds: RowSet,
    /// It holds for all of them, with a value in every field that it reads.
    pub complete: RowSet,
    /// For a condition of the language's first version: what it would find in today's, where that can differ.
    pub by_current_version: Option<Box<ConditionRows>>,
}

impl ConditionRows {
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

    /// How many of its rows `other` lacks.
    pub fn count_beyond(&self, other: &RowSet) -> usize {
        self.rows().filter(|&row| !other.has(row)).count()
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let bits = |word: u64| {
            std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1))).take_while(|&word| word != 0)
        };
        self.0
            .iter()
            .enumerate()
            .flat_map(move |(place, &word)| bits(word).map(move |word| place * 64 + word.trailing_zeros() as usize))
    }
}
