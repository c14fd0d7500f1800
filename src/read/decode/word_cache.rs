//! Saves looking up the same word on every row: a column of words holds few distinct ones.

use std::borrow::Cow;

use cutline_core::queue::Cell;
use foldhash::HashMap;

const SLOTS: usize = 256;

/// A word of two to eight bytes: its pairs of bytes, and its length.
type Short = (u64, u8);

/// The last pairs overlap in place of a branch on the length, which a column of mixed words would mispredict.
#[inline(always)]
fn short(word: &[u8]) -> Option<Short> {
    let last = word.len().checked_sub(2).filter(|&last| last <= 6)?;
    let pair = |at: usize| u64::from(word[at..].first_chunk().map_or(0, |&pair| u16::from_le_bytes(pair)));
    Some((pair(0) | pair(last.min(2)) << 16 | pair(last.min(4)) << 32 | pair(last) << 48, last as u8))
}

pub(crate) struct WordCache<'a, T, F> {
    meaning: F,
    short: [Option<(Short, T)>; SLOTS],
    /// The last of the other cells, by a glance at each.
    recent: [Option<(Cell<'a>, T)>; 32],
    all: HashMap<Cow<'a, str>, T>,
}

impl<'a, T: Copy, F: Fn(Cell) -> T> WordCache<'a, T, F> {
    pub(crate) fn new(meaning: F) -> Self {
        WordCache { meaning, short: [None; SLOTS], recent: [None; _], all: HashMap::default() }
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, cell: Cell<'a>) -> T {
        let Some(word) = (if let Cell::Text(text) = cell { short(text.as_bytes()) } else { None }) else {
            return self.get_other(cell);
        };
        let slot = (word.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize;
        match self.short[slot] {
            Some((known, value)) if known == word => value,
            _ => {
                let value = self.look_up(cell);
                self.short[slot] = Some((word, value));
                value
            }
        }
    }

    fn get_other(&mut self, cell: Cell<'a>) -> T {
        let slot = match cell {
            Cell::Text(text) => text.len() + usize::from(text.bytes().next().unwrap_or(0)) * 3,
            Cell::Number(number) => number as usize,
        } % self.recent.len();
        match self.recent[slot] {
            Some((known, value)) if known == cell => value,
            _ => {
                let value = self.look_up(cell);
                self.recent[slot] = Some((cell, value));
                value
            }
        }
    }

    #[inline(never)]
    fn look_up(&mut self, cell: Cell<'a>) -> T {
        *self.all.entry(cell.text()).or_insert_with(|| (self.meaning)(cell))
    }
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_word_is_taken_for_another(words in prop::collection::vec("a{0,5}[ab]a{0,5}", 0..200)) {
            let meaning = |cell: Cell| (cell.text().len(), cell.text().find('b'));
            let mut cache = WordCache::new(meaning);
            for word in &words {
                prop_assert_eq!(cache.get(Cell::Text(word)), meaning(Cell::Text(word)));
            }
        }
    }
}
