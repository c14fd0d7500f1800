//! Reads a column that is not nested as cells. Where it has a dictionary, each distinct value becomes a
//! cell once, and a row is only a look-up.

use std::sync::Arc;

use bumpalo::Bump;
use bytes::Bytes;
use eyre::{OptionExt, Result};
use parquet::basic::{Encoding, Type as Physical};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::column::reader::get_column_reader;
use parquet::errors::ParquetError;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor, Type};

use super::column::{Chunk, Column, Values};
use crate::queue::Cell;

pub struct CellReader<'c> {
    chunk: &'c Chunk<'c>,
    column: Column<'c>,
    /// While there is one, `column` gives indices into it.
    dictionary: Option<Vec<Cell<'c>>>,
    next_row: usize,
}

impl<'c> CellReader<'c> {
    pub fn open(chunk: &'c Chunk, first_row: usize, arena: &'c Bump) -> Result<CellReader<'c>> {
        let (column, dictionary) = match indices(chunk, first_row, arena) {
            Ok(Some((column, dictionary))) => (column, Some(dictionary)),
            _ => (Column::open(chunk, first_row)?, None),
        };
        Ok(CellReader { chunk, column, dictionary, next_row: first_row })
    }

    pub fn read<'a>(&mut self, rows: usize, arena: &'a Bump) -> Result<Vec<Cell<'a>>>
    where
        'c: 'a,
    {
        let values = match self.column.read(rows) {
            // A writer stops using a dictionary that grows too large.
            Err(_) if self.dictionary.take().is_some() => {
                self.column = Column::open(self.chunk, self.next_row)?;
                self.column.read(rows)?
            }
            values => values?,
        };
        self.next_row += rows;
        let cells = match (&self.dictionary, &values) {
            (Some(dictionary), Values::Int32(indices)) => {
                indices.iter().map(|&index| dictionary[index as usize]).collect()
            }
            _ => self.chunk.leaf.meaning.cells(&values, arena),
        };
        if cells.len() == rows {
            return Ok(cells);
        }
        let (mut cells, defined) = (cells.into_iter(), self.chunk.metadata.column_descr().max_def_level());
        let cell = |&level: &i16| if level == defined { cells.next() } else { Some(Cell::MISSING) };
        self.column.definitions.iter().map(cell).collect::<Option<_>>().ok_or_eyre("a column has too few values")
    }
}

/// The library gives only a dictionary's values, so it is handed one that holds each entry's own index.
fn indices<'c>(chunk: &Chunk<'c>, first_row: usize, arena: &'c Bump) -> Result<Option<(Column<'c>, Vec<Cell<'c>>)>> {
    let mut pages = chunk.pages()?;
    if !pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
        return Ok(None);
    }
    let Some(Page::DictionaryPage { buf, num_values, .. }) = pages.get_next_page()? else { return Ok(None) };
    if num_values as usize > buf.len() {
        return Ok(None);
    }
    let original = chunk.metadata.column_descr();
    let entries = Page::DataPage {
        buf,
        num_values,
        encoding: Encoding::PLAIN,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let entries = get_column_reader(
        described(original.self_type_ptr(), 0),
        Box::new(Spliced { first: Some(entries), rest: None }),
    );
    let entries = Column::new(chunk.leaf, entries, 0)?.read(num_values as usize)?;
    let own_indices: Bytes = (0..num_values).flat_map(u32::to_le_bytes).collect();
    let first = Page::DictionaryPage { buf: own_indices, num_values, encoding: Encoding::PLAIN, is_sorted: false };
    let index = Arc::new(Type::primitive_type_builder("index", Physical::INT32).build()?);
    let pages = Spliced { first: Some(first), rest: Some(pages) };
    let reader = get_column_reader(described(index, original.max_def_level()), Box::new(pages));
    Ok(Some((Column::new(chunk.leaf, reader, first_row)?, chunk.leaf.meaning.cells(&entries, arena))))
}

fn described(kind: Arc<Type>, defined: i16) -> ColumnDescPtr {
    Arc::new(ColumnDescriptor::new(kind, defined, 0, "entry".into()))
}

/// One page, then those of a column for as long as they refer to a dictionary.
struct Spliced {
    first: Option<Page>,
    rest: Option<Box<dyn PageReader>>,
}

impl Iterator for Spliced {
    type Item = Result<Page, ParquetError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for Spliced {
    fn get_next_page(&mut self) -> Result<Option<Page>, ParquetError> {
        let (None, Some(rest)) = (&self.first, &mut self.rest) else { return Ok(self.first.take()) };
        let refers = |page: &Page| {
            page.is_data_page() && matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
        };
        match rest.get_next_page()? {
            Some(page) if !refers(&page) => Err(ParquetError::General("the page holds its own values".to_owned())),
            page => Ok(page),
        }
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>, ParquetError> {
        match (&self.first, &mut self.rest) {
            (Some(page), _) => {
                Ok(Some(PageMetadata { num_rows: None, num_levels: None, is_dict: !page.is_data_page() }))
            }
            (None, Some(rest)) => rest.peek_next_page(),
            (None, None) => Ok(None),
        }
    }

    fn skip_next_page(&mut self) -> Result<(), ParquetError> {
        match (self.first.take(), &mut self.rest) {
            (None, Some(rest)) => rest.skip_next_page(),
            _ => Ok(()),
        }
    }
}
