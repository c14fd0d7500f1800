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
            let page = &bytes[..];
            let mut ends = vec![0; count];
            let mut end = 0;
            for own in &mut ends {
                let Some(&length) = page.get(end..).and_then(<[u8]>::first_chunk) else { bail!(ENDS_EARLY) };
                end += LENGTH_BYTES + u32::from_le_bytes(length) as usize;
                *own = end as u32;
            }
            Values::Prefixed(take(bytes, end)?, ends)
        }
        _ => bail!("a column is of an unusual type"),
    })
}
