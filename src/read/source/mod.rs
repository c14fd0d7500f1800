//! All inputs of a queue as one numbered run of records.

mod derived;
mod deriving;
mod fetch;
mod folder;
mod follow;
mod join;
mod joining;
mod numbered;
mod partition;
mod pass;
mod sparse;

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, mpsc};
use std::thread;
use std::time::Duration;

use cutline_core::queue::{Record, Warning};
use eyre::{Result, bail, ensure};

use self::derived::{DerivedFields, WithDerived};
use self::join::Joins;
use self::numbered::NumberedBlocks;
use self::partition::{Partition, Partitioned};
pub use self::sparse::SparseField;
use super::formats::{self, Block, Distinct, Feed, ReadContext};
use super::input::{Input, Pace, ReadOptions};
use super::mapping::presets;

const QUIET: Duration = Duration::from_millis(50);
pub(crate) const SAMPLED_RECORDS: usize = 200;
/// So that one record with a long list of objects leaves room for the fields of the others.
const NESTED_FIELDS_SAMPLED: usize = 2000;

pub struct Source {
    context: Arc<ReadContext>,
    pub(crate) joins: Joins,
    derived: Arc<RwLock<Arc<DerivedFields>>>,
    total_bytes: Option<u64>,
    live: bool,
    open_ended: bool,
    formats: Distinct,
    unread: Mutex<Unread>,
    /// Each file that has been opened, with the index of its first block.
    files: RwLock<Vec<(String, usize)>>,
    blocks: RwLock<NumberedBlocks>,
    sample: Vec<Record>,
}

struct Unread {
    feed: Option<Box<dyn Feed>>,
    inputs: VecDeque<Input>,
    /// Of the file that `feed` reads.
    partitions: Arc<[Partition]>,
    stdin: Box<dyn Read + Send>,
    /// Repeated to every later reader, to whom the queue would otherwise just look shorter.
    failure: Option<String>,
}

impl Source {
    /// Reads only as far as the first records.
    pub fn open(inputs: &[Input], options: ReadOptions) -> Result<Source> {
        Source::open_at(Pace::Bulk, inputs, options)
    }

    /// Opens inputs whose records may be wanted before all of them have come.
    pub fn open_at(pace: Pace, inputs: &[Input], options: ReadOptions) -> Result<Source> {
        Source::open_with(pace, inputs, options, Box::new(io::stdin()))
    }

    /// A few records that are at hand as text. No file is read or written for them.
    pub fn in_memory(text: Vec<u8>, mut options: ReadOptions) -> Result<Source> {
        options.mapping = presets::with_preset(options.mapping)?;
        Source::start(&[Input::Stdin], ReadContext::in_memory(options), Box::new(io::Cursor::new(text)))
    }

    pub(super) fn open_with(
        pace: Pace,
        inputs: &[Input],
        mut options: ReadOptions,
        stdin: Box<dyn Read + Send>,
    ) -> Result<Source> {
        let pipes = inputs.iter().chain(&options.join).filter(|input| **input == Input::Stdin).count();
        ensure!(pipes < 2, "standard input can be read only once, and - is named {pipes} times");
        options.mapping = presets::with_preset(options.mapping)?;
        Source::start(inputs, ReadContext::new(options, pace), stdin)
    }

    fn start(inputs: &[Input], context: ReadContext, stdin: Box<dyn Read + Send>) -> Result<Source> {
        let context = Arc::new(context);
        let inputs = folder::expand(inputs, &context)?;
        let mut source = Source {
            joins: Joins::default(),
            derived: Arc::default(),
            total_bytes: inputs.iter().map(Input::size).sum(),
            live: context.pace.is_followed() || context.pace.is_eager() && inputs.iter().any(Input::is_pipe),
            open_ended: false,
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
        };
        source.set_rules(&source.options().mapping)?;
        let mut index = 0;
        while source.sample.is_empty() {
            let Some(block) = source.block(index)? else { break };
            source.sample = block.records(&Vec::from_iter(0..SAMPLED_RECORDS))?;
            index += 1;
        }
        for record in source.sample.iter().filter(|record| record.fault.is_none()) {
            let paths = record.leaves().into_iter().map(|(path, _)| path).enumerate();
            let paths =
                paths.filter(|(index, path)| *index < NESTED_FIELDS_SAMPLED || record.fields.contains_key(&**path));
            source.context.fields.add(paths.map(|(_, path)| path));
        }
        source.find_embedded_json();
        let feed = &source.unread.get_mut().unwrap_or_else(PoisonError::into_inner).feed;
        source.open_ended = feed.as_ref().is_some_and(|feed| feed.is_open_ended());
        let joined = source.options().join.iter().map(|input| Source::read_joined(input, &source.context));
        source.joins = Joins::new(joined.collect::<Result<_>>()?);
        source.joins.announce(&source.context);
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

    /// The other fields that go by this one's name, in another letter case or in a repeated column.
    pub(super) fn namesakes(&self, field: &str) -> Vec<String> {
        let is_repeat = |other: &String| other.rsplit_once('_').is_some_and(|(name, _)| name == field);
        let other_case =
            self.context.fields.all().into_iter().filter(|other| other != field && other.eq_ignore_ascii_case(field));
        other_case.chain(self.context.renamed.all().into_iter().filter(is_repeat)).collect()
    }

    /// What the readers have said so far.
    pub(super) fn warnings(&self) -> Vec<Warning> {
        self.context.warnings()
    }

    /// As the user gave them, without what a stream assumes.
    pub(super) fn options(&self) -> &ReadOptions {
        &self.context.options
    }

    /// The fields that joined files add.
    pub fn joined_fields(&self) -> Vec<String> {
        self.joins.fields()
    }

    /// Whether its records come one by one, with no end that could show the earlier ones to be damaged.
    pub fn is_open_ended(&self) -> bool {
        self.open_ended
    }

    pub(super) fn field_count(&self) -> usize {
        self.context.fields.len()
    }

    /// The share of the input that has been read, when its size is known.
    pub fn share_read(&self) -> Option<f64> {
        let total = self.total_bytes.filter(|_| !self.context.pace.is_followed())?;
        Some((self.context.bytes_read() as f64 / total.max(1) as f64).min(1.0))
    }

    /// Whether the next records may be a long time coming.
    pub fn is_live(&self) -> bool {
        self.live
    }

    /// Whether the input is live, and nothing comes within a moment after this many records.
    pub(super) fn is_quiet_after(self: &Arc<Self>, records: usize) -> bool {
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
    pub(super) fn is_followed(&self) -> bool {
        self.context.pace.is_followed()
    }

    /// The files opened so far, each with the ids of its records that have been counted.
    pub fn files(&self) -> Vec<(String, Range<usize>)> {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        let blocks = self.blocks();
        let first_id = |block: usize| if block == 0 { 0 } else { blocks.first_id_of(block).unwrap_or(blocks.end()) };
        let next_blocks = files.iter().skip(1).map(|(_, block)| *block).chain([usize::MAX]);
        files
            .iter()
            .zip(next_blocks)
            .map(|((name, block), next)| (name.clone(), first_id(*block)..first_id(next)))
            .collect()
    }

    /// Frees the text of the blocks that end before a record. A later pass starts after them.
    pub(super) fn release_before(&self, id: usize) {
        self.blocks_mut().release_before(id);
    }

    /// The id at which a pass starts.
    pub(super) fn first_id(&self) -> usize {
        self.blocks().first_id
    }

    fn blocks(&self) -> RwLockReadGuard<'_, NumberedBlocks> {
        self.blocks.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn blocks_mut(&self) -> RwLockWriteGuard<'_, NumberedBlocks> {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn known_block(&self, index: usize) -> Option<Arc<dyn Block>> {
        self.blocks().get(index)
    }

    fn block(&self, index: usize) -> Result<Option<Arc<dyn Block>>> {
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
            let block = if partitions.is_empty() { block } else { Arc::new(Partitioned(block, partitions.clone())) };
            self.blocks_mut().push(Arc::new(WithDerived(block, self.derived.clone())));
            return Ok(true);
        }
        *feed = None;
        let Some(input) = inputs.pop_front() else { return Ok(false) };
        self.formats.add([feed.insert(self.open_input(&input, stdin)?).format()]);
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
