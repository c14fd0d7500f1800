//! Finds where cells end, 64 bytes at a time. It takes only text whose quotes all open and close cells
//! properly, where counting them tells what is quoted; anything else is left to [`super::rows`].

use wide::u8x16;

const LANE: usize = 64;

/// Where the cells of a text end, and which of those end a row.
pub struct Boundaries {
    pub cell_ends: Vec<u32>,
    /// One past each row's last index in `cell_ends`.
    pub row_ends: Vec<u32>,
}

/// `None` for a stray or unclosed quote. What follows the last line end belongs to no row.
pub fn boundaries(bytes: &[u8], delimiter: u8) -> Option<Boundaries> {
    let (mut cell_ends, mut row_ends) = (Vec::with_capacity(bytes.len() / 8), Vec::with_capacity(bytes.len() / 64));
    let closed = sweep(bytes, delimiter, |offset, mut cells, mut lines| {
        let (before, count) = (cell_ends.len(), cells.count_ones() as usize);
        while lines != 0 {
            row_ends.push(before as u32 + (cells & (lines ^ (lines - 1))).count_ones());
            lines &= lines - 1;
        }
        // Eight at a time, wanted or not, since a loop that ends after each would be mispredicted.
        while cells != 0 {
            cell_ends.extend(std::array::from_fn::<u32, 8, _>(|_| {
                let end = offset as u32 + cells.trailing_zeros();
                cells &= cells.wrapping_sub(1);
                end
            }));
        }
        cell_ends.truncate(before + count);
    })?;
    closed.then_some(Boundaries { cell_ends, row_ends })
}

/// How many of `bytes` hold whole rows. `None` for a stray quote.
pub fn whole_records(bytes: &[u8], delimiter: u8) -> Option<usize> {
    let mut whole = 0;
    sweep(bytes, delimiter, |offset, _, lines| {
        whole = if lines == 0 { whole } else { offset + LANE - lines.leading_zeros() as usize };
    })?;
    Some(whole)
}

/// Gives each lane's offset and the bits of its unquoted cell ends and line ends. Returns whether the
/// last quote was closed.
#[inline]
fn sweep(bytes: &[u8], delimiter: u8, mut visit: impl FnMut(usize, u64, u64)) -> Option<bool> {
    let (lanes, rest) = bytes.as_chunks::<LANE>();
    let mut last = [b' '; LANE];
    last[..rest.len()].copy_from_slice(rest);
    let (mut inside, mut after_edge, mut after_close, mut strays) = (0, 1, 0, 0);
    for index in 0..=lanes.len() {
        let (lane, real) = lanes.get(index).map_or((&last, (1 << rest.len()) - 1), |lane| (lane, u64::MAX));
        let (mut quotes, mut lines, mut ends) = (0, 0, 0);
        for (part, &sixteen) in lane.as_chunks::<16>().0.iter().enumerate() {
            let is = |byte: u8| u8x16::from_array(sixteen).simd_eq(u8x16::splat(byte));
            let line_end = is(b'\n') | is(b'\r');
            quotes |= u64::from(is(b'"').to_bitmask()) << (16 * part);
            lines |= u64::from(line_end.to_bitmask()) << (16 * part);
            ends |= u64::from((line_end | is(delimiter)).to_bitmask()) << (16 * part);
        }
        let quoted = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |bits, shift| bits ^ (bits << shift)) ^ inside;
        let (edges, opening, closing) = (ends | quotes, quotes & quoted, quotes & !quoted);
        strays |= opening & !(edges << 1 | after_edge) | (closing << 1 | after_close) & !edges & real;
        (inside, after_edge, after_close) = ((quoted >> 63).wrapping_neg(), edges >> 63, closing >> 63);
        visit(index * LANE, ends & !quoted, lines & !quoted);
    }
    (strays == 0).then_some(inside == 0)
}
