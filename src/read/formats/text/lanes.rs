//! Finds where cells end, in lanes of 64 bytes with one bit for each byte.
//!
//! Counting quotes tells what is quoted only if every quote properly opens or closes a cell. Any other text is left to
//! [`super::rows`].

use multiversion::multiversion;
use wide::u8x16;

const LANE: usize = 64;
/// How many lanes go through each step together.
const BATCH: usize = 32;

/// Offsets just past separators and line ends that are not quoted.
pub(crate) struct Boundaries {
    /// Where each cell starts, from the first at zero.
    pub(crate) cell_starts: Vec<u32>,
    /// Where each row but the first starts.
    pub(crate) row_starts: Vec<u32>,
    /// Whether some quoted cell holds a line's end.
    pub(crate) has_quoted_line_end: bool,
}

/// `None` for a text with a stray or unclosed quote. Plain x86-64 has no quick way to count and clear bits, so a second
/// copy of this function is compiled for processors that do, and chosen at run time.
#[multiversion(targets("x86_64+avx2+bmi1+popcnt"))]
pub(crate) fn boundaries(bytes: &[u8], delimiter: u8) -> Option<Boundaries> {
    let mut cell_starts = Offsets::new(bytes.len() / 12);
    let mut row_starts = Offsets::new(bytes.len() / 96);
    cell_starts.push_with::<1>(0, &[1]);
    let (lanes, rest) = bytes.as_chunks::<LANE>();
    // Padded with separators, which may follow a closing quote. No row ends after the padding, so it makes no cell.
    let mut last = [[delimiter; LANE]];
    last[0][..rest.len()].copy_from_slice(rest);
    // These three carry over from one lane's last byte to the next lane: whether that byte was quoted (in all bits),
    // was a quote or a cell's end, and was a closing quote.
    let mut inside = 0;
    let mut after_edge = 1;
    let mut after_close = 0;
    let mut strays = 0;
    let mut quoted_lines = 0;
    let mut first = 1;
    let mut quotes = [0_u64; BATCH];
    let mut lines = [0_u64; BATCH];
    let mut ends = [0_u64; BATCH];
    // Each step runs over several lanes before the next starts, so that no lane waits on the whole of the lane before.
    for batch in lanes.chunks(BATCH).chain([&last[..]]) {
        for (at, lane) in (0..BATCH).zip(batch) {
            [quotes[at], lines[at], ends[at]] = marks(lane, delimiter);
        }
        // A running exclusive or sets the bit of each byte that has an odd number of quotes up to it in its lane.
        let toggled =
            quotes.map(|quotes| [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |bits, shift| bits ^ (bits << shift)));
        for at in 0..batch.len().min(BATCH) {
            let quoted = toggled[at] ^ inside;
            let edges = ends[at] | quotes[at];
            let opening = quotes[at] & quoted;
            let closing = quotes[at] & !quoted;
            // An opening quote must follow an edge, and an edge must follow a closing quote.
            strays |= opening & !(edges << 1 | after_edge) | (closing << 1 | after_close) & !edges;
            inside = (quoted >> 63).wrapping_neg();
            after_edge = edges >> 63;
            after_close = closing >> 63;
            quoted_lines |= lines[at] & quoted;
            ends[at] &= !quoted;
            lines[at] &= !quoted;
        }
        cell_starts.push(first, &ends[..batch.len()]);
        row_starts.push(first, &lines[..batch.len()]);
        first += (batch.len() * LANE) as u32;
    }
    (strays == 0 && inside == 0).then(|| Boundaries {
        cell_starts: cell_starts.into_vec(),
        row_starts: row_starts.into_vec(),
        has_quoted_line_end: quoted_lines != 0,
    })
}

/// A bit for each quote, for each line end, and for each end of a cell, quoted or not.
#[inline(always)]
fn marks(lane: &[u8; LANE], delimiter: u8) -> [u64; 3] {
    let mut quotes = 0;
    let mut lines = 0;
    let mut ends = 0;
    for (part, &sixteen) in lane.as_chunks::<16>().0.iter().enumerate() {
        quotes |= u64::from(equal_to(sixteen, b'"').to_bitmask()) << (16 * part);
        lines |= u64::from((equal_to(sixteen, b'\n') | equal_to(sixteen, b'\r')).to_bitmask()) << (16 * part);
        ends |= u64::from(equal_to(sixteen, delimiter).to_bitmask()) << (16 * part);
    }
    [quotes, lines, ends | lines]
}

/// All ones in each of sixteen bytes that is `byte`.
#[inline(always)]
pub(super) fn equal_to(sixteen: [u8; 16], byte: u8) -> u8x16 {
    u8x16::from_array(sixteen).simd_eq(u8x16::splat(byte))
}

/// A list with room to write past its end.
struct Offsets {
    slots: Vec<u32>,
    len: usize,
}

impl Offsets {
    fn new(expected: usize) -> Offsets {
        Offsets { slots: vec![0; expected], len: 0 }
    }

    /// Appends the offset of each set bit in `lanes`, counting from `first`. The lanes before tell how many to expect.
    #[inline(always)]
    fn push(&mut self, first: u32, lanes: &[u64]) {
        let before = first as usize / LANE;
        if self.len * 3 < before * 2 {
            self.push_with::<1>(first, lanes);
        } else if self.len * 2 < before * 3 {
            self.push_with::<2>(first, lanes);
        } else if self.len < before * 5 {
            self.push_with::<6>(first, lanes);
        } else {
            self.push_with::<10>(first, lanes);
        }
    }

    /// `N` offsets are written for each lane whether or not the lane has so many, since a loop that stopped at the last
    /// bit would be mispredicted.
    #[inline(always)]
    fn push_with<const N: usize>(&mut self, first: u32, lanes: &[u64]) {
        if self.slots.len() < self.len + lanes.len() * LANE {
            self.slots.resize(self.len * 2 + lanes.len() * LANE, 0);
        }
        let slots = &mut self.slots[..];
        let mut len = self.len;
        for (index, mut bits) in lanes.iter().copied().enumerate() {
            let first = first + (index * LANE) as u32;
            let (sure, rest) = slots[len..len + LANE].split_at_mut(N);
            len += bits.count_ones() as usize;
            for slot in sure {
                *slot = first + bits.trailing_zeros();
                bits &= bits.wrapping_sub(1);
            }
            for slot in rest {
                if bits == 0 {
                    break;
                }
                *slot = first + bits.trailing_zeros();
                bits &= bits - 1;
            }
        }
        self.len = len;
    }

    fn into_vec(mut self) -> Vec<u32> {
        self.slots.truncate(self.len);
        self.slots
    }
}
