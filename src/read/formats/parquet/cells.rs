//! Reads a column that is not nested as cells. Our own [`PageDecoder`] reads for as long as it can. Then the `parquet`
//! crate takes over, since it knows every encoding and has the last word on damage.

use bumpalo::Bump;
use cutline_core::queue::{Cell, Cells};
use eyre::{OptionExt, Result};

use super::column::{Chunk, Column};
use super::pages::PageDecoder;

/// Reads one chunk's cells, a run of rows at a time.
pub(crate) struct CellReader<'c> {
    chunk: &'c Chunk<'c>,
    way: Way<'c>,
    /// Where the library must start if it takes over.
    next_row: usize,
}

enum Way<'c> {
    Quick(Box<PageDecoder<'c>>),
    Library(Box<Column<'c>>),
}

impl<'c> CellReader<'c> {
    /// `arena` holds the texts of the chunk's dictionary.
    pub(crate) fn open(chunk: &'c Chunk, first_row: usize, arena: &'c Bump) -> Result<CellReader<'c>> {
        let way = match PageDecoder::open(chunk, first_row, arena) {
            Ok(decoder) => Way::Quick(Box::new(decoder)),
            Err(_) => Way::Library(Box::new(Column::open(chunk, first_row)?)),
        };
        Ok(CellReader { chunk, way, next_row: first_row })
    }

    /// The next `rows` cells, with their texts in `arena`.
    pub(crate) fn read<'a>(&mut self, rows: usize, arena: &'a Bump) -> Result<Cells<'a>>
    where
        'c: 'a,
    {
        let column = match &mut self.way {
            Way::Library(column) => column,
            Way::Quick(decoder) => {
                if let Ok(cells) = decoder.read(rows, arena) {
                    self.next_row += rows;
                    return Ok(cells);
                }
                self.way = Way::Library(Box::new(Column::open(self.chunk, self.next_row)?));
                return self.read(rows, arena);
            }
        };
        let cells = self.chunk.leaf.meaning.cells(&column.read(rows)?, arena);
        if cells.len() == rows {
            return Ok(Cells::Listed(cells));
        }
        // The library leaves nulls out, and the definition levels say where they belong.
        let mut values = cells.into_iter();
        let defined = self.chunk.metadata.column_descr().max_def_level();
        let levels = column.definitions.iter();
        let cells: Option<Vec<Cell>> =
            levels.map(|&level| if level == defined { values.next() } else { Some(Cell::MISSING) }).collect();
        Ok(Cells::Listed(cells.ok_or_eyre("a column has too few values")?))
    }
}
