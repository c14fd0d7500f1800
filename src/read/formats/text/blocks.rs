//! Cuts text into blocks of whole records, and gets a block's text back when it is needed again.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bumpalo::Bump;
use cutline_core::queue::{Place, Record, Table};
use eyre::{Result, WrapErr, bail, ensure};
use xxhash_rust::xxh3::xxh3_64;

use super::live::{LiveReader, read_some};
use crate::formats::block::{Block, Feed};
use crate::formats::context::ReadContext;
use crate::formats::spool::Spooled;
use crate::limits;

/// Small enough to stay in a core's cache, and to be read again for a single row.
pub(crate) const BLOCK_BYTES: usize = 256 << 10;

/// How long a live quote may stay open over lines that look like rows.
const OPEN_QUOTE_PATIENCE: Duration = Duration::from_secs(1);

pub(crate) type Visit<'v> = &'v mut dyn FnMut(Cow<Record>);

/// How records are written in a text.
pub(crate) trait Layout: Send + Sync {
    fn name(&self) -> String;

    /// How many of `bytes` hold whole records, when more are to come.
    fn whole_records(&self, bytes: &[u8]) -> usize;

    /// Whether the start of a record has lines under it that look like records of their own.
    fn hides_records(&self, _unfinished: &[u8]) -> bool {
        false
    }

    fn project<'a>(&self, text: &'a str, fields: &[String], arena: &'a Bump) -> Table<'a>;

    /// Visits the records at `rows`. `place` turns an offset into `text` into a place, and is called in order.
    fn records(&self, text: &str, rows: &[usize], place: &mut dyn FnMut(usize) -> Place, visit: Visit);
}

#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub offset: u64,
    pub line: u64,
}

pub(crate) struct TextFeed {
    origin: Arc<Origin>,
    reader: Option<Reader>,
    pending: Vec<u8>,
    next: Start,
    live: bool,
}

enum Reader {
    Whole(Box<dyn Read + Send>),
    Live(LiveReader),
}

/// What the blocks of one input have in common.
pub(crate) struct Origin {
    pub name: Arc<str>,
    pub layout: Arc<dyn Layout>,
    /// Where the text can be read again; without it, the text is spooled.
    pub path: Option<PathBuf>,
    /// A line feed, or a carriage return in a text that has only those.
    pub(crate) line_end: u8,
    /// Makes a place from a line of the text.
    pub place: fn(Arc<str>, u64) -> Place,
    pub context: Arc<ReadContext>,
}

impl TextFeed {
    /// `pending` has been read from `reader` already, and begins at `next`.
    pub(crate) fn new(
        origin: Origin,
        reader: Box<dyn Read + Send>,
        pending: Vec<u8>,
        next: Start,
        live: bool,
    ) -> TextFeed {
        let reader = if live { Reader::Live(LiveReader::new(reader)) } else { Reader::Whole(reader) };
        TextFeed { origin: Arc::new(origin), reader: Some(reader), pending, next, live }
    }

    /// The length of the next block, once that much is pending.
    fn fill(&mut self) -> Result<usize> {
        let Origin { name, layout, .. } = &*self.origin;
        let mut wanted = if self.live { 1 } else { BLOCK_BYTES };
        let mut deadline = None;
        while let Some(reader) = &mut self.reader {
            if self.pending.len() >= wanted {
                let whole = layout.whole_records(&self.pending);
                if whole > 0 {
                    return Ok(whole);
                }
                ensure!(
                    self.pending.len() <= limits::RECORD_BYTES,
                    "{name} line {}: a record is over the limit of {} MiB; look there for a quote that is never closed",
                    self.next.line,
                    limits::RECORD_BYTES >> 20
                );
                let len = self.pending.len();
                wanted = if self.live && len < BLOCK_BYTES { len + 1 } else { (len * 2).min(limits::RECORD_BYTES + 1) };
            }
            let room = wanted.max(BLOCK_BYTES).saturating_sub(self.pending.len());
            let count = match reader {
                Reader::Whole(reader) => read_some(reader, &mut self.pending, room).map(Some),
                Reader::Live(reader) => {
                    if deadline.is_none() && layout.hides_records(&self.pending) {
                        deadline = Some(Instant::now() + OPEN_QUOTE_PATIENCE);
                    }
                    reader.read_until(deadline, &mut self.pending)
                }
            };
            let Some(count) = count.wrap_err_with(|| format!("cannot read {name} past line {}", self.next.line))?
            else {
                // The lines so far are read as a file that ended here would be.
                let whole = layout.whole_records(&self.pending);
                return Ok(if whole > 0 {
                    whole
                } else {
                    memchr::memrchr(b'\n', &self.pending).map_or(0, |at| at + 1)
                });
            };
            if count == 0 {
                self.reader = None;
            }
        }
        Ok(self.pending.len())
    }
}

impl Feed for TextFeed {
    fn format(&self) -> String {
        self.origin.layout.name()
    }

    fn is_open_ended(&self) -> bool {
        self.live
    }

    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>> {
        let len = self.fill()?;
        if len == 0 {
            return Ok(None);
        }
        let rest = self.pending.split_off(len);
        let bytes = std::mem::replace(&mut self.pending, rest);
        let start = self.next;
        self.next =
            Start { offset: start.offset + len as u64, line: start.line + count_of(self.origin.line_end, &bytes) };
        Ok(Some(Arc::new(TextBlock::new(self.origin.clone(), start, bytes)?)))
    }
}

pub(crate) struct TextBlock {
    origin: Arc<Origin>,
    start: Start,
    /// `None` when its file can be read again.
    spooled: Option<Spooled>,
    len: usize,
    kept: Mutex<Kept>,
}

enum Kept {
    /// Until their first use, to save reading them twice.
    Bytes(Vec<u8>),
    /// Tells whether the file still holds what was read.
    Hash(u64),
}

impl TextBlock {
    pub(crate) fn new(origin: Arc<Origin>, start: Start, bytes: Vec<u8>) -> Result<TextBlock> {
        let spooled = origin.path.is_none().then(|| origin.context.keep(&bytes)).transpose()?;
        let len = bytes.len();
        // A followed file is read ahead, however far its consumer lags.
        let kept = if origin.context.pace.is_followed() { Kept::Hash(xxh3_64(&bytes)) } else { Kept::Bytes(bytes) };
        Ok(TextBlock { origin, start, spooled, len, kept: Mutex::new(kept) })
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        let hash = {
            let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
            match &mut *kept {
                Kept::Hash(hash) => *hash,
                Kept::Bytes(bytes) => {
                    let bytes = std::mem::take(bytes);
                    *kept = Kept::Hash(xxh3_64(&bytes));
                    return Ok(bytes);
                }
            }
        };
        let mut bytes = vec![0; self.len];
        let intact = match &self.origin.path {
            Some(path) => read_at(path, self.start.offset, &mut bytes).is_ok(),
            None => self.spooled.as_ref().is_some_and(|spooled| spooled.read(&mut bytes).is_ok()),
        };
        ensure!(intact && xxh3_64(&bytes) == hash, "{} changed since it was read; open it again", self.origin.name);
        Ok(bytes)
    }

    fn text<'a>(&self, bytes: &'a [u8]) -> Result<&'a str> {
        as_text(bytes, &self.origin.name, self.start.line)
    }

    fn visit(&self, rows: &[usize], visit: Visit) -> Result<()> {
        let bytes = self.bytes()?;
        let mut counted = 0;
        let mut line = self.start.line;
        let mut place = |offset: usize| {
            line += count_of(self.origin.line_end, &bytes[counted..offset]);
            counted = offset;
            (self.origin.place)(self.origin.name.clone(), line)
        };
        self.origin.layout.records(self.text(&bytes)?, rows, &mut place, visit);
        Ok(())
    }
}

impl Block for TextBlock {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        let bytes = self.bytes()?;
        let arena = Bump::new();
        visit(&self.origin.layout.project(self.text(&bytes)?, fields, &arena))
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = Vec::with_capacity(rows.len());
        self.visit(rows, &mut |record| records.push(record.into_owned())).map(|()| records)
    }

    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        self.visit(rows, &mut |record| visit(&record))
    }
}

/// `line` is where `bytes` start, for the message.
pub(crate) fn as_text<'a>(bytes: &'a [u8], name: &str, line: u64) -> Result<&'a str> {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => Ok(text),
        Err(error) => bail!(
            "{name} line {}: the text is not UTF-8; name its encoding with --encoding, such as --encoding windows-1252",
            line + count_lines(&bytes[..error.valid_up_to()])
        ),
    }
}

fn read_at(path: &Path, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    file.read_exact(buffer)
}

pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    count_of(b'\n', bytes)
}

pub(crate) fn count_of(line_end: u8, bytes: &[u8]) -> u64 {
    memchr::memchr_iter(line_end, bytes).count() as u64
}
