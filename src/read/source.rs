//! All inputs of a queue as one numbered run of records.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, Read};
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock, mpsc};
use std::thread;

use color_eyre::eyre::{Result, ensure};
use rayon::prelude::*;

use super::block::{Block, Feed, Seen};
use super::text::Spool;
use super::{Input, Mapping, format, limits};
use crate::queue::{Record, Records, Table};

const SAMPLED_RECORDS: usize = 200;

/// How inputs are opened.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub mapping: Mapping,
    /// Hand on what a pipe has given at once, rather than wait for a full block.
    pub eager: bool,
    /// Keep reading a file as it grows.
    pub follow: bool,
    /// Files whose fields are added by id.
    pub join: Vec<Input>,
}

/// What the formats share with their source.
#[derive(Default)]
pub struct Shared {
    pub opening: Opening,
    pub fields: Seen,
    /// Things that the user should know about how a file was read.
    pub notes: Seen,
    pub spool: Spool,
    bytes_read: Arc<AtomicU64>,
}

impl Shared {
    /// Wraps a reader so that it moves the progress bar.
    pub fn counted<T: Read>(&self, reader: T) -> impl Read + use<T> {
        struct Counted<R>(R, Arc<AtomicU64>);
        impl<R: Read> Read for Counted<R> {
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
            }
        }
        Counted(reader, self.bytes_read.clone())
    }
}

pub struct Source {
    shared: Arc<Shared>,
    total_bytes: Option<u64>,
    formats: Seen,
    unread: Mutex<(Option<Box<dyn Feed>>, VecDeque<Input>)>,
    blocks: RwLock<Vec<Arc<dyn Block>>>,
    /// The id after the last record of each block that has been counted.
    ends: RwLock<Vec<usize>>,
    sample: Vec<Record>,
}

impl Source {
    /// Reads only as far as the first records.
    pub fn open(inputs: &[Input], opening: Opening) -> Result<Source> {
        let mut source = Source {
            shared: Arc::new(Shared { opening, ..Shared::default() }),
            total_bytes: inputs.iter().map(Input::size).sum(),
            formats: Seen::default(),
            unread: Mutex::new((None, inputs.iter().cloned().collect())),
            blocks: RwLock::default(),
            ends: RwLock::default(),
            sample: Vec::new(),
        };
        let mut index = 0;
        while source.sample.is_empty() {
            let Some(block) = source.block(index)? else { break };
            source.sample = block.records(&Vec::from_iter(0..SAMPLED_RECORDS))?;
            index += 1;
        }
        for record in source.sample.iter().filter(|record| record.fault.is_none()) {
            source.shared.fields.add(record.leaves().into_iter().map(|(path, _)| path));
        }
        Ok(source)
    }

    /// The first records.
    pub fn sample(&self) -> &[Record] {
        &self.sample
    }

    /// The formats met so far, such as "CSV".
    pub fn formats(&self) -> Vec<String> {
        self.formats.all()
    }

    pub fn notes(&self) -> Vec<String> {
        self.shared.notes.all()
    }

    pub(super) fn field_count(&self) -> usize {
        self.shared.fields.len()
    }

    /// The share of the input that has been read, when its size is known.
    pub fn share_read(&self) -> Option<f64> {
        let total = self.total_bytes.filter(|_| !self.shared.opening.follow)?;
        Some((self.shared.bytes_read.load(Relaxed) as f64 / total.max(1) as f64).min(1.0))
    }

    /// Whether the next records may be a long time coming.
    pub fn is_live(&self) -> bool {
        self.shared.opening.follow || self.shared.opening.eager && self.total_bytes.is_none()
    }

    fn known_block(&self, index: usize) -> Option<Arc<dyn Block>> {
        self.blocks.read().unwrap_or_else(PoisonError::into_inner).get(index).cloned()
    }

    fn block(&self, index: usize) -> Result<Option<Arc<dyn Block>>> {
        if let Some(block) = self.known_block(index) {
            return Ok(Some(block));
        }
        let (feed, inputs) = &mut *self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        while self.known_block(index).is_none() {
            if let Some(block) = feed.as_mut().map_or(Ok(None), |feed| feed.next_block())? {
                self.blocks.write().unwrap_or_else(PoisonError::into_inner).push(block);
                continue;
            }
            *feed = inputs.pop_front().map(|input| format::open(&input, &self.shared)).transpose()?;
            let Some(feed) = feed else { break };
            self.formats.add([feed.format()]);
        }
        Ok(self.known_block(index))
    }

    /// Reads every record from the start. `convert` runs on every core; `take` gets its results in
    /// order, each with the id of its first record, and may stop the pass.
    pub(super) fn read_through<T: Send>(
        &self,
        fields: &[String],
        convert: impl Fn(&Table) -> T + Sync,
        mut take: impl FnMut(usize, T) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        let work = |index: usize| -> Result<Option<Vec<(usize, T)>>> {
            let Some(block) = self.block(index)? else { return Ok(None) };
            let mut parts = Vec::new();
            block.project(fields, &mut |table| {
                parts.push((table.len, convert(table)));
                Ok(())
            })?;
            Ok(Some(parts))
        };
        let mut next_id = 0;
        let mut deliver = |index: usize, parts: Vec<(usize, T)>| -> Result<ControlFlow<()>> {
            self.count_block(index, next_id + parts.iter().map(|(len, _)| len).sum::<usize>())?;
            for (len, part) in parts {
                next_id += len;
                if take(next_id - len, part)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        // A worker that waits on a quiet pipe could not be called back, so live input has none.
        let workers = if self.is_live() { 0 } else { rayon::current_num_threads() };
        let tickets = AtomicUsize::new(0);
        thread::scope(|scope| {
            let (sender, finished) = mpsc::sync_channel(64);
            for sender in vec![sender; workers] {
                let (work, tickets) = (&work, &tickets);
                scope.spawn(move || {
                    loop {
                        let index = tickets.fetch_add(1, Relaxed);
                        let result = work(index);
                        let last = !matches!(result, Ok(Some(_)));
                        if sender.send((index, result)).is_err() || last {
                            break;
                        }
                    }
                });
            }
            let mut early = BTreeMap::new();
            for index in 0.. {
                while !early.contains_key(&index) {
                    early.extend([finished.recv().unwrap_or_else(|_| (index, work(index)))]);
                }
                let Some(parts) = early.remove(&index).transpose()?.flatten() else { break };
                if deliver(index, parts)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            early.into_values().try_for_each(|result| result.map(drop))?;
            finished.into_iter().try_for_each(|(_, result)| result.map(drop))?;
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Visits tables in order until about `most` records are seen. Live input is not waited on.
    pub(super) fn read_first(&self, most: usize, fields: &[String], mut visit: impl FnMut(&Table)) -> Result<()> {
        let (mut index, mut seen) = (0, 0);
        while seen < most {
            let block = if self.is_live() { self.known_block(index) } else { self.block(index)? };
            let Some(block) = block else { break };
            block.project(fields, &mut |table| {
                seen += table.len;
                visit(table);
                Ok(())
            })?;
            index += 1;
        }
        Ok(())
    }

    fn count_block(&self, index: usize, end: usize) -> Result<()> {
        ensure!(end <= limits::RECORDS, "the queue has over {} rows; reduce it with `cutline sql`", limits::RECORDS);
        let mut ends = self.ends.write().unwrap_or_else(PoisonError::into_inner);
        if ends.len() == index {
            ends.push(end);
        }
        Ok(())
    }

    /// The block that holds a record, and the ids of all its records.
    fn locate(&self, id: usize) -> Option<(Arc<dyn Block>, Range<usize>)> {
        let ends = self.ends.read().unwrap_or_else(PoisonError::into_inner);
        let index = ends.partition_point(|&end| end <= id);
        Some((self.known_block(index)?, index.checked_sub(1).map_or(0, |before| ends[before])..*ends.get(index)?))
    }
}

impl Records for Source {
    fn fields(&self) -> Vec<String> {
        self.shared.fields.all()
    }

    fn fetch(&self, ids: &[usize]) -> Result<Vec<Record>> {
        let mut sorted = ids.to_vec();
        sorted.sort_unstable();
        sorted.dedup();
        let mut records = Vec::with_capacity(sorted.len());
        while let Some((block, span)) = sorted.get(records.len()).and_then(|&id| self.locate(id)) {
            let wanted = sorted[records.len()..].iter().take_while(|id| span.contains(id));
            let rows: Vec<usize> = wanted.map(|id| id - span.start).collect();
            let found = block.records(&rows)?;
            ensure!(found.len() == rows.len(), "the queue changed since it was read; open it again");
            records.extend(found);
        }
        ensure!(records.len() == sorted.len(), "a record was asked for before it was read");
        if sorted == ids {
            return Ok(records);
        }
        Ok(ids.iter().map(|id| records[sorted.partition_point(|other| other < id)].clone()).collect())
    }

    fn scan(
        &self,
        ids: Range<usize>,
        fields: &[String],
        visit: &(dyn Fn(usize, &Table) -> Result<()> + Sync),
    ) -> Result<()> {
        let next = |id: usize| self.locate(id).filter(|_| id < ids.end);
        let blocks: Vec<_> = std::iter::successors(next(ids.start), |(_, span)| next(span.end)).collect();
        blocks.into_par_iter().try_for_each(|(block, span)| {
            let mut first = span.start;
            block.project(fields, &mut |table| {
                first += table.len;
                visit(first - table.len, table)
            })
        })
    }
}
