//! Reads one column of one row group, a run of rows at a time.

use std::fs::File;
use std::sync::Arc;

use eyre::{Result, ensure};
use parquet::column::page::PageReader;
use parquet::column::reader::{ColumnReader, get_column_reader};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::leaf::Leaf;
use super::scalar::Values;

/// Where a column's values for one row group lie.
pub(crate) struct Chunk<'p> {
    pub file: Arc<File>,
    pub(crate) leaf: &'p Leaf,
    pub metadata: &'p ColumnChunkMetaData,
    pub rows: usize,
}

impl Chunk<'_> {
    pub(crate) fn pages(&self) -> Result<Box<dyn PageReader>> {
        Ok(Box::new(SerializedPageReader::new(self.file.clone(), self.metadata, self.rows, None)?))
    }
}

/// Reads a chunk through the `parquet` crate, whatever the chunk's type and encoding.
pub(crate) struct Column<'c> {
    pub(crate) leaf: &'c Leaf,
    reader: ColumnReader,
    next_row: usize,
    /// For each entry of the last read, how far down the schema the entry is defined.
    pub(crate) definitions: Vec<i16>,
    /// For each entry of the last read, the list in which the entry repeats. Zero starts a row.
    pub(crate) repetitions: Vec<i16>,
}

/// Runs the same code on every type of reader, with the variant of [`Values`] that fits the type.
macro_rules! typed {
    ($column:expr, |$reader:ident, $wrap:pat_param| $body:expr) => {
        typed!($column, $reader, $wrap, $body;
            BoolColumnReader Bool, Int32ColumnReader Int32, Int64ColumnReader Int64, Int96ColumnReader Int96,
            FloatColumnReader Float, DoubleColumnReader Double, ByteArrayColumnReader Bytes,
            FixedLenByteArrayColumnReader Fixed)
    };
    ($column:expr, $reader:ident, $wrap:pat_param, $body:expr; $($kind:ident $values:ident),*) => {
        match $column {
            $(ColumnReader::$kind($reader) => {
                let $wrap = Values::$values;
                $body
            })*
        }
    };
}

impl<'c> Column<'c> {
    pub(crate) fn open(chunk: &Chunk<'c>, first_row: usize) -> Result<Column<'c>> {
        let leaf = chunk.leaf;
        let reader = get_column_reader(chunk.metadata.column_descr_ptr(), chunk.pages()?);
        let mut column = Column { leaf, reader, next_row: 0, definitions: Vec::new(), repetitions: Vec::new() };
        column.skip_to(first_row)?;
        Ok(column)
    }

    pub(crate) fn skip_to(&mut self, row: usize) -> Result<()> {
        let rows = row - self.next_row;
        let skipped = typed!(&mut self.reader, |reader, _| reader.skip_records(rows)?);
        self.advance(rows, skipped)
    }

    /// The values of the next `rows` rows, without the nulls.
    pub(crate) fn read(&mut self, rows: usize) -> Result<Values> {
        self.definitions.clear();
        self.repetitions.clear();
        let (read, values) = typed!(&mut self.reader, |reader, wrap| {
            let mut values = Vec::with_capacity(rows);
            let counts =
                reader.read_records(rows, Some(&mut self.definitions), Some(&mut self.repetitions), &mut values)?;
            (counts.0, wrap(values))
        });
        self.advance(rows, read)?;
        Ok(values)
    }

    fn advance(&mut self, wanted: usize, found: usize) -> Result<()> {
        ensure!(found == wanted, "the column '{}' has too few rows", self.leaf.path);
        self.next_row += found;
        Ok(())
    }
}
