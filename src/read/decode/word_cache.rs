//! Saves looking up the same word on every row.

use std::borrow::Cow;

use foldhash::HashMap;

use crate::queue::Cell;

/// Compares short words in place, since a call to `memcmp` would take longer than the comparison.
#[inline]
fn is_same_word(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    a.len() == b.len()
        && match a.len() {
            2..4 => a.first_chunk::<2>() == b.first_chunk() && a.last() == b.last(),
            4..=8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            _ => a == b,
        }
}

/// A column of words holds few distinct ones, so each is looked up once.
pub fn remembering<'a, T: Copy>(meaning: impl Fn(Cell) -> T) -> impl FnMut(usize, Cell<'a>) -> T {
    const SLOTS: usize = 64;
    let mut recent: [Option<(Cell, T)>; SLOTS] = [None; SLOTS];
    let mut all: HashMap<Cow<str>, T> = HashMap::default();
    move |_, cell| {
        let slot = match cell {
            Cell::Text(text) => {
                let byte = |byte: Option<&u8>| usize::from(byte.copied().unwrap_or(0));
                text.len() + byte(text.as_bytes().first()) * 3 + byte(text.as_bytes().last()) * 5
            }
            Cell::Number(number) => number as usize,
        } % SLOTS;
        match (recent[slot], cell) {
            // Parquet's dictionaries give the very same text again.
            (Some((Cell::Text(known), value)), Cell::Text(text)) if std::ptr::eq(known, text) => value,
            (Some((Cell::Text(known), value)), Cell::Text(text)) if is_same_word(known, text) => value,
            (Some((Cell::Number(known), value)), Cell::Number(number)) if known == number => value,
            _ => {
                let value = *all.entry(cell.text()).or_insert_with(|| meaning(cell));
                recent[slot] = Some((cell, value));
                value
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::queue::testing::seeded;

    proptest! {
        #![proptest_config(seeded(3000))]

        #[test]
        fn words_differ_wherever_a_letter_does(word in "[a-z]{1,12}", at: usize) {
            let (mut other, at) = (word.clone(), at % word.len());
            prop_assert!(is_same_word(&word, &other));
            other.replace_range(at..=at, "_");
            prop_assert!(!is_same_word(&word, &other));
        }
    }
}
