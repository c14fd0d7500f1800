//! A word in sixteen bytes, so that a look-up compares no strings; and where a word of ASCII ends.

use std::ops::Range;

use wide::u8x16;
use xxhash_rust::xxh3::xxh3_128;

/// The last byte of a key holds the word's length.
const LONGEST_PACKED: usize = 15;

/// Stands for a word: its bytes and its length, or a hash of a word that is too long for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct WordKey(u128);

impl WordKey {
    pub(crate) fn of(word: &str) -> WordKey {
        if word.len() > LONGEST_PACKED {
            return WordKey(xxh3_128(word.as_bytes()) | 0xFF << 120);
        }
        let mut bytes = [0; 16];
        bytes[..word.len()].copy_from_slice(word.as_bytes());
        bytes[LONGEST_PACKED] = word.len() as u8;
        WordKey(u128::from_le_bytes(bytes))
    }

    /// Stands for the pair that a model lists at this place. No word has such a key.
    pub(crate) fn of_pair(place: u32) -> WordKey {
        WordKey(u128::from(place) | 0xFE << 120)
    }

    /// The key of a word of at most eight bytes.
    #[inline(always)]
    pub(crate) fn of_bytes<const N: usize>(word: [u8; N]) -> WordKey {
        let bytes = word.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte));
        WordKey(u128::from(bytes) | (N as u128) << 120)
    }

    /// The key of a word of `text` in lower case, if that is quick to make: the word is short, all ASCII, and not at the
    /// text's very end.
    #[inline(always)]
    pub(crate) fn lowered_in(text: &str, word: Range<usize>) -> Option<WordKey> {
        const PLACES: u8x16 = u8x16::from_array([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        let length = Some(word.len()).filter(|length| (1..=LONGEST_PACKED).contains(length))? as u8;
        let bytes = u8x16::from_array(*text.as_bytes()[word.start..].first_chunk()?) & between(PLACES, 0, length - 1);
        let lowered = bytes | between(bytes, b'A', b'Z') & u8x16::splat(0x20);
        (bytes.to_bitmask() == 0).then(|| WordKey(u128::from_le_bytes(lowered.to_array()) | u128::from(length) << 120))
    }
}

/// All ones in each byte from `low` to `high`.
#[inline(always)]
fn between(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    let from_low = bytes - u8x16::splat(low);
    from_low.min(u8x16::splat(high - low)).simd_eq(from_low)
}

/// How many ASCII letters and digits `bytes` start with. Sixteen are tested at once, since a loop that stopped at each
/// word's end would be mispredicted there.
#[inline(always)]
pub(crate) fn ascii_word_length(bytes: &[u8]) -> usize {
    let mut length = 0;
    while let Some(&sixteen) = bytes[length..].first_chunk() {
        let sixteen = u8x16::from_array(sixteen);
        let in_word = between(sixteen | u8x16::splat(0x20), b'a', b'z') | between(sixteen, b'0', b'9');
        let run = in_word.to_bitmask().trailing_ones() as usize;
        length += run;
        if run < 16 {
            return length;
        }
    }
    length + bytes[length..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()
}

/// How many small ASCII letters these bytes start with.
#[inline(always)]
pub(crate) fn small_letters(sixteen: [u8; 16]) -> usize {
    between(u8x16::from_array(sixteen), b'a', b'z').to_bitmask().trailing_ones() as usize
}

#[cfg(test)]
mod tests {
    use cutline_core::queue::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn the_quick_ways_agree_with_the_plain_ones(word in "[a-zA-Z0-9]{0,18}[ -~é]{0,3}", rest in "[ -~]{0,20}") {
            let text = word.clone() + &rest;
            prop_assert_eq!(ascii_word_length(text.as_bytes()), text.bytes().take_while(u8::is_ascii_alphanumeric).count());
            let is_quick = word.is_ascii() && (1..16).contains(&word.len()) && text.len() >= 16;
            let expected = is_quick.then(|| WordKey::of(&word.to_lowercase()));
            prop_assert_eq!(WordKey::lowered_in(&text, 0..word.len()), expected);
        }
    }
}
