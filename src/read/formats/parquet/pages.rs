//! Decodes the usual pages of a column that is not nested: plain values, or indices into a dictionary.
//!
//! The `parquet` crate counts a reference for every text, and copies a dictionary's entry for every row. Here the rows'
//! entries are handed on with the dictionary, so that a word's meaning is found once for each entry.

use bumpalo::Bump;
use bytes::{Buf, Bytes};
use cutline_core::queue::{Cell, Cells};
use eyre::{OptionExt, Result, bail, ensure};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageReader};
use parquet::schema::types::ColumnDescriptor;

use super::column::Chunk;
use super::runs::Runs;
use super::scalar::{LENGTH_BYTES, Values};

const ENDS_EARLY: &str = "a page ends early";
/// Rows inside a page can be skipped only by decoding them, and this bounds the memory that takes.
const ROWS_SKIPPED_AT_ONCE: usize = 4096;

/// Reads one chunk's pages in order.
pub(crate) struct PageDecoder<'c> {
    chunk: &'c Chunk<'c>,
    pages: Box<dyn PageReader>,
    /// Ends with a missing cell, which is the entry of a null.
    dictionary: &'c [Cell<'c>],
    /// How many rows of the current page are still to come.
    rows_left: usize,
    /// The current page's definition levels, which tell the nulls. `None` for a column that cannot be null.
    levels: Option<Runs>,
    /// What is left of the current page's values.
    values: Encoded,
}

enum Encoded {
    Plain(Bytes),
    Indices(Runs),
}

impl<'c> PageDecoder<'c> {
    /// Reads the dictionary into `arena`, and skips to `first_row`.
    pub(crate) fn open(chunk: &'c Chunk, mut first_row: usize, arena: &'c Bump) -> Result<PageDecoder<'c>> {
        let mut pages = chunk.pages()?;
        let mut dictionary = Vec::new();
        if pages.peek_next_page()?.is_some_and(|page| page.is_dict)
            && let Some(Page::DictionaryPage { mut buf, num_values, .. }) = pages.get_next_page()?
        {
            let entries = take_plain(&mut buf, chunk.metadata.column_descr(), num_values as usize)?;
            dictionary = chunk.leaf.meaning.cells(&entries, arena);
        }
        dictionary.push(Cell::MISSING);
        let dictionary = arena.alloc_slice_copy(&dictionary);
        while let Some(rows) =
            pages.peek_next_page()?.and_then(|page| page.num_levels).filter(|&rows| rows <= first_row)
        {
            pages.skip_next_page()?;
            first_row -= rows;
        }
        let values = Encoded::Plain(Bytes::new());
        let mut decoder = PageDecoder { chunk, pages, dictionary, rows_left: 0, levels: None, values };
        for skipped in (0..first_row).step_by(ROWS_SKIPPED_AT_ONCE) {
            decoder.read(ROWS_SKIPPED_AT_ONCE.min(first_row - skipped), &Bump::new())?;
        }
        Ok(decoder)
    }

    /// The next `rows` cells. Fails on damage, and on a page in an encoding that is not decoded here.
    pub(crate) fn read<'a>(&mut self, rows: usize, arena: &'a Bump) -> Result<Cells<'a>>
    where
        'c: 'a,
    {
        let mut cells = self.read_in_page(rows, arena)?;
        while cells.rows() < rows {
            cells.append(self.read_in_page(rows - cells.rows(), arena)?);
        }
        Ok(cells)
    }

    /// Up to `most` cells, stopping at the end of the current page.
    fn read_in_page<'a>(&mut self, most: usize, arena: &'a Bump) -> Result<Cells<'a>>
    where
        'c: 'a,
    {
        while self.rows_left == 0 {
            self.turn_page()?;
        }
        let rows = most.min(self.rows_left);
        let column = self.chunk.metadata.column_descr();
        self.rows_left -= rows;
        let defined = column.max_def_level() as u32;
        let mut levels = Vec::new();
        if let Some(runs) = &mut self.levels
            && !runs.skip_repeats(defined, rows)?
        {
            runs.read(rows, &mut levels)?;
        }
        let count = rows - levels.iter().filter(|&&level| level != defined).count();
        match &mut self.values {
            Encoded::Plain(bytes) => {
                let cells = self.chunk.leaf.meaning.cells(&take_plain(bytes, column, count)?, arena);
                Ok(Cells::Listed(with_nulls(cells, &levels, defined, Cell::MISSING)))
            }
            Encoded::Indices(runs) => {
                let mut entries = Vec::new();
                runs.read(count, &mut entries)?;
                let null = self.dictionary.len() as u32 - 1;
                let is_whole = entries.iter().fold(true, |is_whole, &entry| is_whole & (entry < null));
                ensure!(is_whole, "a dictionary lacks an entry");
                Ok(Cells::Coded { dictionary: self.dictionary, entries: with_nulls(entries, &levels, defined, null) })
            }
        }
    }

    fn turn_page(&mut self) -> Result<()> {
        let defined = self.chunk.metadata.column_descr().max_def_level() as u32;
        let page = self.pages.get_next_page()?.ok_or_eyre("a column has too few rows")?;
        let mut bytes = page.buffer().clone();
        let level_bytes = match page {
            Page::DataPage { .. } if defined == 0 => 0,
            Page::DataPage { def_level_encoding: Encoding::RLE, .. } => bytes.try_get_u32_le()?,
            Page::DataPageV2 { rep_levels_byte_len: 0, def_levels_byte_len, .. } => def_levels_byte_len,
            _ => bail!("a page is of an unusual kind"),
        };
        let levels = take(&mut bytes, level_bytes as usize)?;
        self.levels = defined.checked_ilog2().map(|top_bit| Runs::new(levels, top_bit as usize + 1)).transpose()?;
        self.values = match page.encoding() {
            Encoding::PLAIN => Encoded::Plain(bytes),
            Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY => {
                let width = bytes.try_get_u8()?;
                Encoded::Indices(Runs::new(bytes, width.into())?)
            }
            _ => bail!("a page has an unusual encoding"),
        };
        self.rows_left = page.num_values() as usize;
        Ok(())
    }
}

/// `values` with a `null` put in for each level that is not `defined`.
fn with_nulls<T: Copy>(values: Vec<T>, levels: &[u32], defined: u32, null: T) -> Vec<T> {
    if values.len() >= levels.len() {
        return values;
    }
    let mut values = values.into_iter();
    levels.iter().map(|&level| if level == defined { values.next().unwrap_or(null) } else { null }).collect()
}

fn take(bytes: &mut Bytes, count: usize) -> Result<Bytes> {
    ensure!(count <= bytes.len(), ENDS_EARLY);
    Ok(bytes.split_to(count))
}

/// Takes `count` values in the plain encoding off the front of `bytes`.
fn take_plain(bytes: &mut Bytes, column: &ColumnDescriptor, count: usize) -> Result<Values> {
    fn numbers<const N: usize, T>(bytes: &mut Bytes, count: usize, number: impl Fn([u8; N]) -> T) -> Result<Vec<T>> {
        Ok(take(bytes, count * N)?.as_chunks().0.iter().copied().map(number).collect())
    }
    ensure!(count <= bytes.len(), ENDS_EARLY);
    Ok(match column.physical_type() {
        Physical::INT32 => Values::Int32(numbers(bytes, count, i32::from_le_bytes)?),
        Physical::INT64 => Values::Int64(numbers(bytes, count, i64::from_le_bytes)?),
        Physical::FLOAT => Values::Float(numbers(bytes, count, f32::from_le_bytes)?),
        Physical::DOUBLE => Values::Double(numbers(bytes, count, f64::from_le_bytes)?),
        Physical::BYTE_ARRAY => {
            let ends = ends_of_strings(bytes, count).ok_or_eyre(ENDS_EARLY)?;
            Values::Prefixed(take(bytes, ends.last().map_or(0, |&end| end as usize))?, ends)
        }
        _ => bail!("a column is of an unusual type"),
    })
}

/// Where each of the first `count` strings of `page` ends. `None` when the page has fewer.
fn ends_of_strings(page: &[u8], count: usize) -> Option<Vec<u32>> {
    let size_of_first = |bytes: &[u8]| Some(LENGTH_BYTES + u32::from_le_bytes(*bytes.first_chunk()?) as usize);
    // Ids and times mostly have one length. Checking that is quicker than a walk in which each step waits for the last.
    let size = size_of_first(page).unwrap_or(LENGTH_BYTES);
    let alike = page.chunks_exact(size).take(count).take_while(|string| size_of_first(string) == Some(size)).count();
    let mut ends = Vec::with_capacity(count);
    ends.extend((1..alike + 1).map(|strings| (strings * size) as u32));
    let mut end = alike * size;
    for _ in alike..count {
        end += size_of_first(page.get(end..)?)?;
        ends.push(end as u32);
    }
    (end <= page.len()).then_some(ends)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(strings: &[&str]) -> Vec<u8> {
        strings.iter().flat_map(|text| [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat()).collect()
    }

    #[test]
    fn strings_end_where_their_lengths_say() {
        let mixed = page(&["A-8", "A-9", "A-10", "", "A-1"]);
        assert_eq!(ends_of_strings(&mixed, 5), Some(vec![7, 14, 22, 26, 33]));
        assert_eq!(ends_of_strings(&mixed, 1), Some(vec![7]));
        assert_eq!(ends_of_strings(&page(&["", ""]), 2), Some(vec![4, 8]));
        assert_eq!(ends_of_strings(&[], 0), Some(vec![]));
    }

    #[test]
    fn a_page_that_is_cut_off_has_no_ends() {
        let whole = page(&["A-8", "A-9"]);
        assert_eq!(ends_of_strings(&whole, 3), None);
        for len in 0..whole.len() {
            assert_eq!(ends_of_strings(&whole[..len], 2), None);
        }
    }
}
