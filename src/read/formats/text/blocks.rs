//! Cuts text into blocks of whole records, and gets a block's text back when the text is needed again.
//!
//! A block lets go of its text after the first use, and later uses read the file or the spool again. A hash shows
//! whether the file has changed meanwhile.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use bumpalo::Bump;
use cutline_core::queue::{Place, Record, Table};
use eyre::{Result, WrapErr, bail, ensure, eyre};

use super::live::{LiveReader, read_some};
use crate::formats::block::{Block, Feed};
use crate::formats::context::ReadContext;
use crate::formats::spool::Spooled;
use crate::limits;

/// A block is small enough to stay in a core's cache, and to be read again for a single row.
pub(crate) const BLOCK_BYTES: usize = 256 << 10;

/// How long live input may keep a quote open over lines that look like rows.
const OPEN_QUOTE_PATIENCE: Duration = Duration::from_secs(1);

/// Takes each record. A layout may lend a record that it will fill again.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(Cow<Record>);

/// How records are written in a text.
pub(crate) trait Layout: Send + Sync {
    /// The format's name as the user sees it.
    fn name(&self) -> String;

    /// The answer to [`Feed::has_header`].
    fn has_header(&self) -> bool {
        false
    }

    /// How many of `bytes` hold whole records, when more are to come.
    fn whole_records(&self, bytes: &[u8]) -> usize;

    /// Whether an unfinished record has lines in it that look like records of their own.
    fn hides_records(&self, _unfinished: &[u8]) -> bool {
        false
    }

    /// The wanted `fields` of every record in `text`. `arena` holds the values that had to be unescaped.
    fn project<'a>(&self, text: &'a str, fields: &[String], arena: &'a Bump) -> Table<'a>;

    /// Visits the records at `rows`. `place` turns an offset into `text` into a place, and is called in order.
    fn records(&self, text: &str, rows: &[usize], place: &mut dyn FnMut(usize) -> Place, visit: Visit);
}

/// Where a block starts in its file.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub offset: u64,
    pub line: u64,
}

/// The blocks of one text, in any layout.
pub(crate) struct TextFeed {
    origin: Arc<Origin>,
    /// `None` once the text has ended.
    reader: Option<Reader>,
    /// Bytes that have been read and are in no block yet.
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
    /// The file from which the text can be read again. Without a file, the text is spooled.
    pub path: Option<PathBuf>,
    /// A line feed, or a carriage return in a text that has no line feeds.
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

    /// Reads until a block's worth of whole records is pending, and returns that block's length. Zero at the end.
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
                return Ok(self.length_after_waiting());
            };
            if count == 0 {
                self.reader = None;
            }
        }
        Ok(self.pending.len())
    }

    /// The next block's length when a quote has stayed open too long. The pending lines are read as if the file ended
    /// here.
    fn length_after_waiting(&self) -> usize {
        match self.origin.layout.whole_records(&self.pending) {
            0 => memchr::memrchr(b'\n', &self.pending).map_or(0, |at| at + 1),
            whole => whole,
        }
    }
}

impl Feed for TextFeed {
    fn format(&self) -> String {
        self.origin.layout.name()
    }

    fn has_header(&self) -> bool {
        self.origin.layout.has_header()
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

/// A run of whole records in a text.
pub(crate) struct TextBlock {
    origin: Arc<Origin>,
    start: Start,
    len: usize,
    kept: Mutex<Kept>,
}

/// What a block holds of its text.
enum Kept {
    /// The text itself, until its first use, which saves reading the text twice.
    Bytes(Vec<u8>),
    /// Tells whether the file still holds what was read.
    Hash(u64),
    /// A copy of a text that has no file to be read from again.
    Spooled(Spooled),
}

impl TextBlock {
    pub(crate) fn new(origin: Arc<Origin>, start: Start, bytes: Vec<u8>) -> Result<TextBlock> {
        let block = TextBlock { origin, start, len: bytes.len(), kept: Mutex::new(Kept::Bytes(bytes)) };
        // A followed file is read ahead, however far its consumer lags, so its text would fill the memory.
        if block.origin.context.pace.is_followed() {
            block.bytes()?;
        }
        Ok(block)
    }

    /// The block's text, exactly as it was first read. It is spooled here, and so not while other threads wait for the
    /// next block.
    fn bytes(&self) -> Result<Vec<u8>> {
        let Origin { name, path, context, .. } = &*self.origin;
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        match &mut *kept {
            Kept::Bytes(bytes) => {
                let later = match path {
                    Some(_) => Kept::Hash(hash_of(bytes)),
                    None => Kept::Spooled(context.keep(bytes)?),
                };
                let bytes = std::mem::take(bytes);
                *kept = later;
                Ok(bytes)
            }
            Kept::Hash(hash) => {
                let read = path.as_ref().and_then(|path| read_at(path, self.start.offset, self.len).ok());
                let intact = read.filter(|bytes| hash_of(bytes) == *hash);
                intact.ok_or_else(|| eyre!("{name} changed since it was read; open it again"))
            }
            Kept::Spooled(spooled) => {
                let mut bytes = vec![0; self.len];
                spooled.read(&mut bytes).wrap_err_with(|| format!("cannot read the temporary copy of {name}"))?;
                Ok(bytes)
            }
        }
    }

    fn visit(&self, rows: &[usize], visit: Visit) -> Result<()> {
        let bytes = self.bytes()?;
        let text = as_text(&bytes, &self.origin.name, self.start.line)?;
        let mut places = Places { origin: &self.origin, bytes: &bytes, counted: 0, line: self.start.line };
        self.origin.layout.records(text, rows, &mut |offset| places.at(offset), visit);
        Ok(())
    }
}

/// Turns ascending offsets in a block into places, and counts each line only once.
struct Places<'b> {
    origin: &'b Origin,
    bytes: &'b [u8],
    /// The last offset that was asked for, which lies on `line`.
    counted: usize,
    line: u64,
}

impl Places<'_> {
    #[inline]
    fn at(&mut self, offset: usize) -> Place {
        self.line += count_of(self.origin.line_end, &self.bytes[self.counted..offset]);
        self.counted = offset;
        (self.origin.place)(self.origin.name.clone(), self.line)
    }
}

impl Block for TextBlock {
    fn project(&self, fields: &[String], visit: &mut dyn FnMut(&Table) -> Result<()>) -> Result<()> {
        let bytes = self.bytes()?;
        let arena = Bump::new();
        let text = as_text(&bytes, &self.origin.name, self.start.line)?;
        visit(&self.origin.layout.project(text, fields, &arena))
    }

    fn records(&self, rows: &[usize]) -> Result<Vec<Record>> {
        let mut records = Vec::with_capacity(rows.len());
        self.visit(rows, &mut |record| records.push(record.into_owned()))?;
        Ok(records)
    }

    fn each_record(&self, rows: &[usize], visit: &mut dyn FnMut(&Record)) -> Result<()> {
        self.visit(rows, &mut |record| visit(&record))
    }
}

/// Checks that `bytes` are UTF-8. `line` is where they start, for the message.
pub(crate) fn as_text<'a>(bytes: &'a [u8], name: &str, line: u64) -> Result<&'a str> {
    match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => Ok(text),
        Err(error) => bail!(
            "{name} line {}: the text is not UTF-8; name its encoding with --encoding, such as --encoding windows-1252",
            line + count_lines(&bytes[..error.valid_up_to()])
        ),
    }
}

/// This crate uses the widest instructions that the processor has, and so is twice as quick on a long text as `xxhash_rust`.
fn hash_of(bytes: &[u8]) -> u64 {
    twox_hash::XxHash3_64::oneshot(bytes)
}

fn read_at(path: &Path, offset: u64, len: usize) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(offset))?;
    let mut bytes = vec![0; len];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    count_of(b'\n', bytes)
}

pub(crate) fn count_of(line_end: u8, bytes: &[u8]) -> u64 {
    memchr::memchr_iter(line_end, bytes).count() as u64
}
