//! Tells at a glance where no phrase of a list can start, which is at nearly every word.

/// Short hashes of a word, and of that word with the next.
#[derive(Clone, Copy)]
pub(crate) struct Opening {
    one_word: u16,
    two_words: u16,
}

/// The opening at each of `words`.
pub(crate) fn openings_of(words: &[&str]) -> Vec<Opening> {
    let mut openings = vec![Opening { one_word: 0, two_words: 0 }; words.len()];
    let mut next = 0;
    for (opening, word) in openings.iter_mut().zip(words).rev() {
        let own = hash_of(word);
        *opening = Opening { one_word: own, two_words: own.rotate_left(5) ^ next };
        next = own;
    }
    openings
}

/// Reads four of the word's bytes and its length, so that no branch depends on the length. All numbers are alike.
#[inline]
fn hash_of(word: &str) -> u16 {
    let bytes = word.as_bytes();
    let Some(last) = bytes.len().checked_sub(1) else { return 0 };
    let sample = u32::from_le_bytes([bytes[0], bytes[last.min(1)], bytes[last * 2 / 3], bytes[last]]);
    let sample = if bytes[0].is_ascii_digit() { 1 } else { u64::from(sample) << 8 ^ last as u64 };
    (sample.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as u16
}

/// The openings of some phrases. It never misses one, and now and then has one too many.
#[derive(Clone, Debug)]
pub(crate) struct Openings(Box<[Bits; 2]>);

/// A bit for each hash. A list has one of these for its single words, and one for its longer phrases.
type Bits = [u64; 1 << 10];

/// A word whose lowest bit is this one of `bits`.
#[inline(always)]
fn from_bit(bits: &Bits, bit: u16) -> u64 {
    bits[usize::from(bit / 64)] >> (bit % 64)
}

impl Default for Openings {
    fn default() -> Openings {
        Openings(Box::new([[0; _]; 2]))
    }
}

impl Openings {
    /// Of phrases that have a comma between them, and a space between their words. `0` stands for any number.
    pub(crate) fn of(phrases: &str) -> Openings {
        let mut openings = Openings::default();
        for phrase in phrases.split(',') {
            openings.add(&phrase.split_whitespace().collect::<Vec<_>>());
        }
        openings
    }

    pub(crate) fn add(&mut self, phrase: &[&str]) {
        let Some(opening) = openings_of(phrase).into_iter().next() else { return };
        let bit = if phrase.len() == 1 { opening.one_word } else { opening.two_words };
        self.0[usize::from(phrase.len() > 1)][usize::from(bit / 64)] |= 1 << (bit % 64);
    }

    #[inline]
    pub(crate) fn may_have(&self, Opening { one_word, two_words }: Opening) -> bool {
        let [words, phrases] = &*self.0;
        (from_bit(words, one_word) | from_bit(phrases, two_words)) & 1 == 1
    }

    /// The first place from `from` on at which a phrase may start.
    #[inline]
    pub(crate) fn next_in(&self, openings: &[Opening], from: usize) -> Option<usize> {
        Some(from + openings.get(from..)?.iter().position(|&opening| self.may_have(opening))?)
    }
}
