//! The [`Source`] type: which inputs are still unread, and the blocks that the others have given.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, mpsc};
use std::thread;
use std::time::Duration;

use cutline_core::queue::{Record, Warning, WarningKind};
use eyre::{Result, bail};

use super::derived::{DerivedFields, WithDerived};
use super::follow;
use super::join::Joins;
use super::numbered::NumberedBlocks;
use super::partition::{Partition, Partitioned};
use crate::formats::{self, Block, Distinct, Feed, ReadContext};
use crate::input::{Input, ReadOptions};

/// How long live input must give nothing to count as quiet.
const QUIET: Duration = Duration::from_millis(50);
/// How many of the first records are looked at to guess how a file is written.
pub(crate) const SAMPLED_RECORDS: usize = 200;
/// How many nested fields one record may add, so that a record with a long list of objects leaves room for the fields
/// of other records.
pub(super) const NESTED_FIELDS_SAMPLED: usize = 2000;

/// The records of a queue's inputs. A source is shared between threads, and reads on only when asked.
pub struct Source {
    pub(super) context: Arc<ReadContext>,
    pub(crate) joins: Joins,
    /// Shared with every block, so that a later mapping reaches blocks that have been read already.
    pub(super) derived: Arc<RwLock<Arc<DerivedFields>>>,
    /// The size of all inputs. `None` when some input is not a plain file.
    total_bytes: Option<u64>,
    live: bool,
    open_ended: bool,
    has_header: AtomicBool,
    formats: Distinct,
    unread: Mutex<Unread>,
    /// Each file that has been opened, with the index of its first block.
    files: RwLock<Vec<(String, usize)>>,
    blocks: RwLock<NumberedBlocks>,
    pub(super) sample: Vec<Record>,
}

/// Where reading goes on. Threads take turns at this.
struct Unread {
    /// The file that is being read.
    feed: Option<Box<dyn Feed>>,
    inputs: VecDeque<Input>,
    /// The partitions of the file that `feed` reads.
    partitions: Arc<[Partition]>,
    stdin: Box<dyn Read + Send>,
    /// The first error. It is repeated to every later reader, to whom the queue would otherwise just look shorter.
    failure: Option<String>,
}

impl Source {
    /// A source that has read nothing yet. `inputs` must hold no folder of exports.
    pub(super) fn unread(inputs: Vec<Input>, context: Arc<ReadContext>, stdin: Box<dyn Read + Send>) -> Source {
        Source {
            joins: Joins::default(),
            derived: Arc::default(),
            total_bytes: inputs.iter().map(Input::size).sum(),
            live: context.pace.is_followed() || context.pace.is_eager() && inputs.iter().any(Input::is_pipe),
            open_ended: false,
            has_header: AtomicBool::new(false),
            context,
            formats: Distinct::default(),
            unread: Mutex::new(Unread {
                feed: None,
                inputs: inputs.into(),
                partitions: Arc::default(),
                stdin,
                failure: None,
            }),
            files: RwLock::default(),
            blocks: RwLock::default(),
            sample: Vec::new(),
        }
    }

    /// Reads up to the first block that has records, and keeps the first of them as the sample.
    pub(super) fn read_sample(&mut self) -> Result<()> {
        let mut index = 0;
        while self.sample.is_empty() {
            let Some(block) = self.block(index)? else { break };
            self.sample = block.records(&Vec::from_iter(0..SAMPLED_RECORDS))?;
            index += 1;
        }
        let feed = &self.unread.get_mut().unwrap_or_else(PoisonError::into_inner).feed;
        self.open_ended = feed.as_ref().is_some_and(|feed| feed.is_open_ended());
        Ok(())
    }

    /// Whether some file so far lists its fields once, whatever its rows hold.
    pub(super) fn has_header(&self) -> bool {
        self.has_header.load(Relaxed)
    }

    /// The first records.
    pub fn sample(&self) -> &[Record] {
        &self.sample
    }

    /// The formats met so far, such as "CSV".
    pub fn formats(&self) -> Vec<String> {
        self.formats.all()
    }

    /// The path at which the first JSON document's list of records was found. `None` when it had no such list.
    pub(crate) fn path_of_records(&self) -> Option<String> {
        self.context.record_paths.all().into_iter().next()
    }

    /// Tells the user that the records were taken from a path that they did not name.
    pub fn note_found_records(&self, path: &str) {
        let text = format!("The records were found under '{path}'; --records names another place.");
        self.context.warn(WarningKind::RecordsFound, text);
    }

    /// The other fields that go by the name `field`, in another letter case or in a repeated column.
    pub(crate) fn namesakes(&self, field: &str) -> Vec<String> {
        let mut namesakes = self.context.fields.all();
        namesakes.retain(|other| other != field && other.eq_ignore_ascii_case(field));
        let mut repeats = self.context.renamed.all();
        repeats.retain(|other| other.rsplit_once('_').is_some_and(|(name, _)| name == field));
        namesakes.extend(repeats);
        namesakes
    }

    /// What the readers have said so far.
    pub(crate) fn warnings(&self) -> Vec<Warning> {
        self.context.warnings()
    }

    /// The options as the user gave them, without what a stream assumes.
    pub(crate) fn options(&self) -> &ReadOptions {
        &self.context.options
    }

    /// The fields that joined files add.
    pub fn joined_fields(&self) -> Vec<String> {
        self.joins.fields()
    }

    /// Whether the records come one by one, with no end of input that could show earlier records to be damaged.
    pub fn is_open_ended(&self) -> bool {
        self.open_ended
    }

    pub(crate) fn field_count(&self) -> usize {
        self.context.fields.len()
    }

    /// The share of the input that a pass has handed on, when its size is known.
    pub fn share_read(&self) -> Option<f64> {
        let total = self.total_bytes.filter(|_| !self.context.pace.is_followed())?;
        // The bytes also count the blocks that other threads are still parsing.
        let share_of_bytes = (self.context.bytes_read() as f64 / total.max(1) as f64).min(1.0);
        Some(share_of_bytes * self.blocks().share_counted())
    }

    /// Whether the next records may be a long time coming.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// Whether the input is live, and nothing comes within a moment after this many records.
    pub(crate) fn is_quiet_after(self: &Arc<Self>, records: usize) -> bool {
        let next = self.blocks().index_of(records);
        if !self.live || self.known_block(next).is_some() {
            return false;
        }
        let source = self.clone();
        let (arrived, arrival) = mpsc::channel();
        // The block stays with the source, and so does a failure.
        thread::spawn(move || arrived.send(source.block(next).is_ok()));
        arrival.recv_timeout(QUIET).is_err()
    }

    /// Whether there is no end to wait for.
    pub(crate) fn is_followed(&self) -> bool {
        self.context.pace.is_followed()
    }

    /// The files opened so far, each with the ids of its records that have been counted.
    pub fn files(&self) -> Vec<(String, Range<usize>)> {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        let blocks = self.blocks();
        let next_blocks = files.iter().skip(1).map(|(_, block)| *block).chain([usize::MAX]);
        let spans = files.iter().zip(next_blocks);
        spans.map(|((name, block), next)| (name.clone(), blocks.boundary(*block)..blocks.boundary(next))).collect()
    }

    /// Frees the text of the blocks that end before the record `id`. A later pass starts after those blocks.
    pub(crate) fn release_before(&self, id: usize) {
        self.blocks_mut().release_before(id);
    }

    /// The id at which a pass starts.
    pub(crate) fn first_id(&self) -> usize {
        self.blocks().first_id
    }

    pub(super) fn blocks(&self) -> RwLockReadGuard<'_, NumberedBlocks> {
        self.blocks.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn blocks_mut(&self) -> RwLockWriteGuard<'_, NumberedBlocks> {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// The block that holds the record `id`, and the ids of all that block's records.
    pub(super) fn locate(&self, id: usize) -> Option<(Arc<dyn Block>, Range<usize>)> {
        self.blocks().locate(id)
    }

    /// The block at `index`, if it has been read and not released.
    pub(super) fn known_block(&self, index: usize) -> Option<Arc<dyn Block>> {
        self.blocks().get(index)
    }

    /// The block at `index`, reading on as far as that takes. `None` past the end of the last input.
    pub(super) fn block(&self, index: usize) -> Result<Option<Arc<dyn Block>>> {
        if let Some(block) = self.known_block(index) {
            return Ok(Some(block));
        }
        let unread = &mut *self.unread.lock().unwrap_or_else(PoisonError::into_inner);
        while self.blocks().next_index() <= index {
            if let Some(failure) = &unread.failure {
                bail!("{failure}");
            }
            if !self.read_on(unread).inspect_err(|error| unread.failure = Some(format!("{error:#}")))? {
                break;
            }
        }
        Ok(self.known_block(index))
    }

    /// Takes the next block, or opens the next file. False at the end.
    fn read_on(&self, Unread { feed, inputs, partitions, stdin, .. }: &mut Unread) -> Result<bool> {
        if let Some(block) = feed.as_mut().map_or(Ok(None), |feed| feed.next_block())? {
            let block = if partitions.is_empty() {
                block
            } else {
                Arc::new(Partitioned { block, partitions: partitions.clone() })
            };
            self.blocks_mut().push(Arc::new(WithDerived { block, derived: self.derived.clone() }));
            return Ok(true);
        }
        *feed = None;
        let Some(input) = inputs.pop_front() else { return Ok(false) };
        let feed = feed.insert(self.open_input(&input, stdin)?);
        self.formats.add([feed.format()]);
        self.has_header.fetch_or(feed.has_header(), Relaxed);
        *partitions = Partition::all_in(input.name().as_ref());
        self.context.fields.add(partitions.iter().map(|partition| &partition.field));
        let first_block = self.blocks().next_index();
        self.files.write().unwrap_or_else(PoisonError::into_inner).push((input.name(), first_block));
        Ok(true)
    }

    fn open_input(&self, input: &Input, stdin: &mut Box<dyn Read + Send>) -> Result<Box<dyn Feed>> {
        match input {
            Input::Stdin => {
                formats::open(input.name().into(), std::mem::replace(stdin, Box::new(io::empty())), None, &self.context)
            }
            Input::Path(path) if self.is_followed() => follow::open(path, &self.context),
            Input::Path(path) => formats::open_path(path, &self.context),
        }
    }
}
