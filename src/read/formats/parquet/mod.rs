//! Parquet, read by column: only the wanted columns are decoded, and pages before a wanted row are skipped.
//!
//! A block is a run of rows in one row group. A flat column becomes cells in `cells`, which tries our own decoder
//! (`pages` and `runs`) before the `parquet` crate's (`column`). Lists, maps and whole records are put together in
//! `nesting`. `scalar` says what a stored value stands for, and `damage` turns a broken file into a message.

mod cells;
mod column;
mod damage;
mod leaf;
mod nesting;
mod pages;
mod runs;
mod scalar;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use bumpalo::Bump;
use cutline_core::queue::{Cell, Cells, Place, Record, Table, same_name};
use eyre::{Result, WrapErr, ensure, eyre};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use serde_json::{Map, Value};

use self::cells::CellReader;
use self::column::{Chunk, Column};
use self::damage::{check, guarded};
use self::leaf::Leaf;
use super::block::{Block, Feed};
use super::context::ReadContext;
use super::context::cannot_read;
use super::on_disk::OnDisk;
use super::unpack;
use crate::limits;

/// A large row group is split, so that every core has work.
const BLOCK_ROWS: usize = 1 << 18;
/// Small enough for a table's cells to stay in a core's cache.
const TABLE_ROWS: usize = 2048;
/// Likewise for whole records.
const RECORDS_AT_ONCE: usize = 128;

/// What all blocks of one file share.
struct Parquet {
    name: Arc<str>,
    file: OnDisk,
    /// The file's size and time when the file was opened, to notice a later change.
    stamp: (u64, Option<SystemTime>),
    metadata: ParquetMetaData,
    leaves: Vec<Leaf>,
}

pub(crate) fn open(name: Arc<str>, file: OnDisk, context: &Arc<ReadContext>) -> Result<Box<dyn Feed>> {
    let handle = File::open(file.path()).wrap_err_with(|| format!("cannot open {name}"))?;
    let stamp = stamp(&handle)?;
    let (metadata, leaves) = guarded(&name, || {
        let metadata = ParquetMetaDataReader::new().parse_and_finish(&handle)?;
        let leaves = Leaf::all(metadata.file_metadata().schema_descr())?;
        check(&metadata, leaves.len(), stamp.0)?;
        Ok((metadata, leaves))
    })?;
    ensure!(leaves.len() <= limits::FIELDS, "{name} has over {} columns, which is the limit", limits::FIELDS);
    let unpacked =
        metadata.row_groups().iter().flat_map(|group| group.columns()).map(|chunk| chunk.uncompressed_size());
    unpack::check_growth(stamp.0, unpacked.max().unwrap_or(0).unsigned_abs()).wrap_err_with(|| cannot_read(&name))?;
    context.fields.add(leaves.iter().map(|leaf| &leaf.path));
    let parquet = Arc::new(Parquet { name, file, stamp, metadata, leaves });
    Ok(Box::new(Blocks { parquet, context: context.clone(), group: 0, row: 0, before: 0 }))
}

fn stamp(file: &File) -> Result<(u64, Option<SystemTime>)> {
    Ok(file.metadata().map(|facts| (facts.len(), facts.modified().ok()))?)
}

/// Cuts the file's row groups into blocks.
struct Blocks {
    parquet: Arc<Parquet>,
    context: Arc<ReadContext>,
    /// The row group that the next block lies in.
    group: usize,
    /// The next block's first row within its group.
    row: usize,
    /// Rows in earlier groups.
    before: usize,
}

impl Feed for Blocks {
    fn format(&self) -> String {
        "Parquet".to_owned()
    }

    fn has_header(&self) -> bool {
        true
    }

    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>> {
        let Parquet { metadata, file, stamp, .. } = &*self.parquet;
        while let Some(len) = metadata.row_groups().get(self.group).map(|group| group.num_rows() as usize) {
            if self.row == len {
                self.group += 1;
                self.row = 0;
                self.before += len;
                continue;
            }
            let rows = self.row..len.min(self.row + BLOCK_ROWS);
            self.row = rows.end;
            if matches!(file, OnDisk::Original(_)) {
                let file_rows = metadata.file_metadata().num_rows();
                let bytes = stamp.0 as f64 * rows.len() as f64 / file_rows as f64;
                self.context.advance(bytes as u64);
            }
            return Ok(Some(Arc::new(Rows {
                parquet: self.parquet.clone(),
                group: self.group,
                rows,
                before: self.before,
            })));
        }
        Ok(None)
    }
}

/// A run of rows in one row group.
struct Rows {
    parquet: Arc<Parquet>,
    group: usize,
    rows: Range<usize>,
    /// Rows in earlier groups, to number a record within the file.
    before: usize,
}

impl Rows {
    /// The row group's chunk of each column. The file is opened anew for each use, since readers on other threads would
    /// share one handle's position.
    fn chunks(&self) -> Result<Vec<Chunk<'_>>> {
        let Parquet { name, file, stamp: then, metadata, leaves } = &*self.parquet;
        let file = File::open(file.path()).ok().filter(|file| stamp(file).is_ok_and(|now| now == *then));
        let file = Arc::new(file.ok_or_else(|| eyre!("{name} changed since it was read; open it again"))?);
        let group = metadata.row_group(self.group);
        let rows = group.num_rows() as usize;
        let columns = leaves.iter().zip(group.columns());
        Ok(columns.map(|(leaf, metadata)| Chunk { file: file.clone(), leaf, metadata, rows }).collect())
    }

    /// One field's cells for the `len` rows from `first`.
    fn read_field<'a, 'c: 'a>(
        &self,
        reader: &mut Wanted<'c>,
        field: &str,
        first: usize,
        len: usize,
        arena: &'a Bump,
    ) -> Result<Cells<'a>> {
        match reader {
            Wanted::Plain(reader) => reader.read(len, arena),
            Wanted::Nested(parts) if parts.is_empty() => Ok(Cells::Listed(vec![Cell::MISSING; len])),
            Wanted::Nested(parts) => {
                let records = nesting::assemble(parts, len)?;
                let texts = records.into_iter().map(|fields| self.record(first, fields).text(field));
                let cells = texts.map(|text| Cell::Text(arena.alloc_str(&text.unwrap_or_default())));
                Ok(Cells::Listed(cells.collect()))
            }
        }
    }

    fn take_records(&self, rows: &[usize], take: &mut dyn FnMut(Record)) -> Result<()> {
        let name = &self.parquet.name;
        let chunks = self.chunks()?;
        let rows: Vec<usize> =
            rows.iter().map(|row| self.rows.start + row).filter(|row| self.rows.contains(row)).collect();
        let mut columns: Vec<Column> = guarded(name, || chunks.iter().map(|chunk| Column::open(chunk, 0)).collect())?;
        for run in rows.chunk_by(|row, next| row + 1 == *next).flat_map(|run| run.chunks(RECORDS_AT_ONCE)) {
            let assembled = guarded(name, || {
                for column in &mut columns {
                    column.skip_to(run[0])?;
                }
                nesting::assemble(&mut columns, run.len())
            })?;
            for (&row, fields) in run.iter().zip(assembled) {
                take(self.record(row, fields));
            }
        }
        Ok(())
    }

    fn record(&self, row: usize, fields: Map<String, Value>) -> Record {
        let place = Place::Record(self.parquet.name.clone(), (self.before + row + 1) as u64);
        Record { place, fields, fault: None }
    }
}

/// How a wanted field is read.
enum Wanted<'c> {
    /// The field is one column with at most one value in each row.
    Plain(CellReader<'c>),
    /// The field is a list, a map or a group, or lies inside one, so its columns are put together. A field that the
    /// file lacks has no columns.
    Nested(Vec<Column<'c>>),
}

impl<'c> Wanted<'c> {
    fn open(field: &str, chunks: &'c [Chunk], first: usize, arena: &'c Bump) -> Result<Wanted<'c>> {
        let mut plain = chunks.iter().filter(|chunk| chunk.leaf.is_plain());
        let exact = plain.clone().find(|chunk| chunk.leaf.path == field);
        if let Some(chunk) = exact.or_else(|| plain.find(|chunk| same_name(&chunk.leaf.path, field))) {
            return Ok(Wanted::Plain(CellReader::open(chunk, first, arena)?));
        }
        let parts = chunks.iter().filter(|chunk| chunk.leaf.is_part_of(field));
        Ok(Wanted::Nested(parts.map(|chunk| Column::open(chunk, first)).collect::<Result<_>>()?))
    }
}

impl Block for Rows {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        let name = &self.parquet.name;
        let chunks = self.chunks()?;
        let dictionaries = Bump::new();
        let mut arena = Bump::new();
        let readers = fields.iter().map(|field| Wanted::open(field, &chunks, self.rows.start, &dictionaries));
        let mut readers: Vec<Wanted> = guarded(name, || readers.collect())?;
        for first in self.rows.clone().step_by(TABLE_ROWS) {
            let len = TABLE_ROWS.min(self.rows.end - first);
            arena.reset();
            let wanted = readers.iter_mut().zip(fields);
            let columns = wanted.map(|(reader, field)| self.read_field(reader, field, first, len, &arena));
            let columns = guarded(name, || columns.collect())?;
            visit(&Table { len, columns, broken: Vec::new() })?;
        }
        Ok(())
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = Vec::with_capacity(rows.len());
        self.take_records(rows, &mut |record| records.push(record))?;
        Ok(records)
    }

    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        self.take_records(rows, &mut |record| visit(&record))
    }
}
