//! Lets a format that has no lines write its records as JSON Lines, which are spooled and read as usual.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use cutline_core::queue::Place;
use eyre::{Result, ensure, eyre};

use super::blocks::{BLOCK_BYTES, Origin, Start, TextBlock};
use super::json_lines::JsonLines;
use crate::formats::block::{Block, Feed};
use crate::formats::context::ReadContext;
use crate::limits;

/// Runs `produce` on a thread of its own, and feeds the records that it emits. An error from `produce` fails the whole
/// read.
pub(crate) fn feed(
    name: Arc<str>,
    format: &str,
    context: &Arc<ReadContext>,
    produce: impl FnOnce(&mut Emitter) -> Result<()> + Send + 'static,
) -> Box<Transcoded> {
    feed_placed(name, format, Place::Record, context, produce)
}

/// Like [`feed`], with `place` to turn a record's number into its place in the file.
pub(crate) fn feed_placed(
    name: Arc<str>,
    format: &str,
    place: fn(Arc<str>, u64) -> Place,
    context: &Arc<ReadContext>,
    produce: impl FnOnce(&mut Emitter) -> Result<()> + Send + 'static,
) -> Box<Transcoded> {
    spawn(name, format, place, context, Box::new(produce))
}

type Produce = Box<dyn FnOnce(&mut Emitter) -> Result<()> + Send>;

/// Not generic, so that the thread and its channel are compiled once for all formats.
fn spawn(
    name: Arc<str>,
    format: &str,
    place: fn(Arc<str>, u64) -> Place,
    context: &Arc<ReadContext>,
    produce: Produce,
) -> Box<Transcoded> {
    let (sender, blocks) = sync_channel(4);
    let layout = Arc::new(JsonLines::new(name.clone(), context.clone()));
    let origin = Arc::new(Origin { name, layout, path: None, line_end: b'\n', place, context: context.clone() });
    let producer = thread::spawn(move || {
        let mut emitter = Emitter { origin, sender, pending: Vec::new(), sent: 0, emitted: 0 };
        produce(&mut emitter)?;
        emitter.flush()
    });
    Box::new(Transcoded {
        format: format.to_owned(),
        blocks,
        producer: Some(producer),
        open_ended: false,
        has_header: false,
    })
}

/// Gathers a producer's records into blocks.
pub(crate) struct Emitter {
    origin: Arc<Origin>,
    sender: SyncSender<TextBlock>,
    pending: Vec<u8>,
    /// How many records have been handed on in blocks.
    sent: u64,
    /// The number of the last record, counting the numbers that were skipped.
    emitted: u64,
}

impl Emitter {
    /// Adds a record. Text that is not a JSON object becomes a broken item, which is flagged and kept.
    pub(crate) fn emit(&mut self, json: &str) -> Result<()> {
        self.emitted += 1;
        ensure!(
            json.len() <= limits::RECORD_BYTES,
            "{} record {}: it is over the limit of {} MiB",
            self.origin.name,
            self.emitted,
            limits::RECORD_BYTES >> 20
        );
        let json = Some(json.trim()).filter(|json| !json.is_empty()).unwrap_or("\"\"");
        self.pending.extend(json.bytes().map(|byte| if byte == b'\n' { b' ' } else { byte }));
        self.pending.push(b'\n');
        if self.pending.len() >= BLOCK_BYTES { self.flush() } else { Ok(()) }
    }

    /// Gives the next record this number, as when a sheet has empty rows.
    pub(crate) fn skip_to(&mut self, number: u64) {
        while self.emitted + 1 < number {
            self.emitted += 1;
            self.pending.push(b'\n');
        }
    }

    pub(crate) fn emitted(&self) -> u64 {
        self.emitted
    }

    /// Hands on the records so far.
    pub(crate) fn flush(&mut self) -> Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let start = Start { offset: 0, line: std::mem::replace(&mut self.sent, self.emitted) + 1 };
        let block = TextBlock::new(self.origin.clone(), start, std::mem::take(&mut self.pending))?;
        self.sender.send(block).map_err(|_| eyre!("reading was stopped"))
    }
}

/// The feed of a producer's blocks.
pub(crate) struct Transcoded {
    /// The answer to [`Feed::is_open_ended`].
    pub(crate) open_ended: bool,
    /// The answer to [`Feed::has_header`].
    pub(crate) has_header: bool,
    format: String,
    blocks: Receiver<TextBlock>,
    producer: Option<JoinHandle<Result<()>>>,
}

impl Feed for Transcoded {
    fn format(&self) -> String {
        self.format.clone()
    }

    fn has_header(&self) -> bool {
        self.has_header
    }

    fn is_open_ended(&self) -> bool {
        self.open_ended
    }

    fn next_block(&mut self) -> Result<Option<Arc<dyn Block>>> {
        if let Ok(block) = self.blocks.recv() {
            return Ok(Some(Arc::new(block)));
        }
        match self.producer.take().map(JoinHandle::join) {
            Some(Err(_)) => Err(eyre!("the {} reader failed; the file is probably damaged", self.format)),
            Some(Ok(result)) => result.map(|()| None),
            None => Ok(None),
        }
    }
}
