//! Finds where the small parts of JSON end, and checks them on the way. Each method returns the offset just past its
//! part, or `None` on anything unusual.

use multiversion::multiversion;
use wide::u8x16;

/// A number with more bytes than this might be out of a float's range.
const NUMBER_BYTES: usize = 100;

/// Text that is expected at some place, such as a key with its quotes.
pub(crate) struct Literal {
    bytes: Box<[u8]>,
    /// The first sixteen bytes, which are compared at once.
    start: u128,
    /// The bytes of `start` that the text really has.
    mask: u128,
}

impl Literal {
    pub(crate) fn new(text: &str) -> Literal {
        let bytes: Box<[u8]> = text.as_bytes().into();
        let start = u128::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)));
        let mask = u128::from_le_bytes(std::array::from_fn(|index| if index < bytes.len() { 0xFF } else { 0 }));
        Literal { bytes, start, mask }
    }
}

/// A bit for each quote, backslash and control character of a text, and for some bytes past its end. With these found
/// beforehand, the end of one string is known sooner, and so is the start of the next.
pub(crate) struct Stops(Vec<u8>);

impl Stops {
    pub(crate) fn of(text: &str) -> Stops {
        let mut bits = vec![u8::MAX; text.len() / 8 + 16];
        let (lanes, rest) = text.as_bytes().as_chunks();
        let mut last = [0; 32];
        last[..rest.len()].copy_from_slice(rest);
        mark_stops(lanes, &mut bits);
        mark_stops(&[last], &mut bits[lanes.len() * 4..]);
        Stops(bits)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn mark_stops(lanes: &[[u8; 32]], bits: &mut [u8]) {
    for (lane, own) in lanes.iter().zip(bits.as_chunks_mut().0) {
        let halves = lane.as_chunks().0;
        *own = (stops(halves[0]) | stops(halves[1]) << 16).to_le_bytes();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a, 's> {
    pub text: &'a str,
    stops: &'s [u8],
}

impl<'a, 's> Tokens<'a, 's> {
    pub(crate) fn new(text: &'a str, stops: &'s Stops) -> Tokens<'a, 's> {
        Tokens { text, stops: &stops.0 }
    }

    /// Passes `literal`, if the text has it at `at`.
    #[inline(always)]
    pub(crate) fn literal(&self, at: usize, literal: &Literal) -> Option<usize> {
        let rest = self.text.as_bytes().get(at..)?;
        let is_here = match rest.first_chunk() {
            Some(&start) if literal.bytes.len() <= 16 => u128::from_le_bytes(start) & literal.mask == literal.start,
            _ => rest.starts_with(&literal.bytes),
        };
        is_here.then_some(at + literal.bytes.len())
    }

    /// The byte at `at`, or zero past the end.
    #[inline]
    pub(crate) fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn past_spaces(&self, mut at: usize) -> usize {
        while self.byte(at) == b' ' {
            at += 1;
        }
        at
    }

    /// Passes `byte`, and any spaces around that byte.
    #[inline]
    pub(crate) fn past(&self, at: usize, byte: u8) -> Option<usize> {
        let at = if self.byte(at) == byte { at } else { self.past_spaces(at) };
        (self.byte(at) == byte).then(|| self.past_spaces(at + 1))
    }

    /// Passes the string whose quote is at `open`, and tells whether the string has escapes.
    #[inline(always)]
    pub(crate) fn string(&self, open: usize) -> Option<(usize, bool)> {
        let mut at = open + 1;
        let mut escaped = false;
        loop {
            let found = u64::from_le_bytes(*self.stops.get(at / 8..)?.first_chunk()?) >> (at % 8);
            if found == 0 {
                at += 56;
                continue;
            }
            at += found.trailing_zeros() as usize;
            if self.byte(at) == b'"' {
                return Some((at + 1, escaped));
            }
            at = self.escape(at)?;
            escaped = true;
        }
    }

    /// Passes an escape. Half of a surrogate pair is refused.
    #[inline(never)]
    fn escape(self, at: usize) -> Option<usize> {
        match (self.byte(at), self.byte(at + 1)) {
            (b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Some(at + 2),
            _ => match self.code_unit(at)? {
                0xD800..0xDC00 => (0xDC00..0xE000).contains(&self.code_unit(at + 6)?).then_some(at + 12),
                0xDC00..0xE000 => None,
                _ => Some(at + 6),
            },
        }
    }

    /// The UTF-16 code unit that a `\u` escape at `at` stands for.
    #[inline]
    fn code_unit(&self, at: usize) -> Option<u32> {
        let hex = self.text.as_bytes().get(at..at + 6)?.strip_prefix(b"\\u")?;
        hex.iter().try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))
    }

    /// Passes `true`, `false` or `null`.
    #[inline]
    pub(crate) fn word(&self, at: usize, word: &str) -> Option<usize> {
        self.text.as_bytes()[at..].starts_with(word.as_bytes()).then_some(at + word.len())
    }

    /// Passes one digit or more.
    #[inline]
    fn past_digits(&self, from: usize) -> Option<usize> {
        (from..).find(|&at| !self.byte(at).is_ascii_digit()).filter(|&end| end > from)
    }

    /// Passes a number. An exponent of over two digits might be out of range, and is refused.
    #[inline(always)]
    pub(crate) fn number(&self, start: usize) -> Option<usize> {
        let first = start + usize::from(self.byte(start) == b'-');
        let mut at = if self.byte(first) == b'0' { first + 1 } else { self.past_digits(first)? };
        if self.byte(at) == b'.' {
            at = self.past_digits(at + 1)?;
        }
        if matches!(self.byte(at), b'e' | b'E') {
            let from = at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-'));
            at = self.past_digits(from).filter(|end| end - from <= 2)?;
        }
        (at - start <= NUMBER_BYTES).then_some(at)
    }
}

/// A bit for each quote, backslash and control character.
#[inline(always)]
fn stops(lane: [u8; 16]) -> u32 {
    let lane = u8x16::from_array(lane);
    let splat = u8x16::splat;
    let is_control = (lane & splat(0xE0)).simd_eq(splat(0));
    (lane.simd_eq(splat(b'"')) | lane.simd_eq(splat(b'\\')) | is_control).to_bitmask()
}
