//! Saves looking up the same word on every row, since a column of words holds few distinct words.

use std::borrow::Cow;

use cutline_core::queue::Cell;
use foldhash::HashMap;

const SLOTS: usize = 256;

/// A word of two to eight bytes: its pairs of bytes, and its length.
type Short = (u64, u8);

/// Packs a word of two to eight bytes into a key. The last pairs overlap in place of a branch on the length, which a
/// column of mixed words would mispredict.
#[inline(always)]
fn short(word: &[u8]) -> Option<Short> {
    let last = word.len().checked_sub(2).filter(|&last| last <= 6)?;
    let pairs = pair_at(word, 0)
        | pair_at(word, last.min(2)) << 16
        | pair_at(word, last.min(4)) << 32
        | pair_at(word, last) << 48;
    Some((pairs, last as u8))
}

#[inline(always)]
fn pair_at(word: &[u8], at: usize) -> u64 {
    u64::from(word[at..].first_chunk().map_or(0, |&pair| u16::from_le_bytes(pair)))
}

/// Remembers the `meaning` of each cell. Two small tables that need no real hashing stand in front of a full map.
pub(crate) struct WordCache<'a, T, F> {
    meaning: F,
    /// Short words, by a multiplicative hash of their key.
    short: [Option<(Short, T)>; SLOTS],
    /// Long words and numbers, by a slot that costs almost nothing to work out.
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

    fn meaning(cell: Cell) -> (usize, Option<usize>) {
        (cell.text().len(), cell.text().find('b'))
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn no_word_is_taken_for_another(words in prop::collection::vec("a{0,5}[ab]a{0,5}", 0..200)) {
            let mut cache = WordCache::new(meaning);
            for word in &words {
                prop_assert_eq!(cache.get(Cell::Text(word)), meaning(Cell::Text(word)));
            }
        }
    }
}
