//! What a source and the readers of its files have in common.

use std::io::Read;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use cutline_core::queue::{Warning, WarningKind};
use eyre::Result;
use foldhash::HashSet;

use super::spool::{Spool, Spooled};
use super::unpack::CountingReader;
use crate::input::{Pace, ReadOptions};
use crate::limits;

/// The options of one read, and what its readers have found out so far. Every reader's thread shares one context.
#[derive(Default)]
pub(crate) struct ReadContext {
    pub options: ReadOptions,
    pub pace: Pace,
    /// Every field that has been met.
    pub fields: Distinct,
    warnings: Mutex<Vec<Warning>>,
    /// The names given to columns whose own name an earlier column has.
    pub(crate) renamed: Distinct,
    /// The paths at which a list of records has been found in a JSON document. A list at the top has the empty path.
    pub(crate) record_paths: Distinct,
    /// `None` for a source that is small enough to stay in memory.
    spool: Option<Spool>,
    /// For the progress bar.
    bytes_read: Arc<AtomicU64>,
}

impl ReadContext {
    pub(crate) fn new(options: ReadOptions, pace: Pace) -> ReadContext {
        ReadContext { options, pace, spool: Some(Spool::default()), ..ReadContext::default() }
    }

    /// For a source that writes no temporary file.
    pub(crate) fn in_memory(options: ReadOptions) -> ReadContext {
        ReadContext { options, ..ReadContext::default() }
    }

    /// Keeps text that cannot be read twice from where it came.
    pub(crate) fn keep(&self, bytes: &[u8]) -> Result<Spooled> {
        match &self.spool {
            Some(spool) => spool.append(bytes),
            None => Ok(Spooled::InMemory(bytes.to_vec())),
        }
    }

    /// Notes something that the user should know about how a file was read. A repeated warning is dropped.
    pub(crate) fn warn(&self, kind: WarningKind, text: String) {
        let warning = kind.says(text);
        let mut all = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() < limits::WARNINGS && !all.iter().rev().any(|known| *known == warning) {
            all.push(warning);
        }
    }

    pub(crate) fn warnings(&self) -> Vec<Warning> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }

    /// Wraps a reader so that reading from it moves the progress bar.
    pub(crate) fn counted<T: Read>(&self, reader: T) -> impl Read + use<T> {
        CountingReader(reader, self.bytes_read.clone())
    }

    /// Moves the progress bar, for a format that is not read from start to end.
    pub(crate) fn advance(&self, bytes: u64) {
        self.bytes_read.fetch_add(bytes, Relaxed);
    }
}

/// What an I/O error on the input `name` is wrapped in.
pub(crate) fn cannot_read(name: &str) -> String {
    format!("cannot read {name}")
}

/// A set of names that keeps the order in which they were first seen. Names beyond the limit of fields are dropped.
#[derive(Default)]
pub(crate) struct Distinct(Mutex<(Vec<String>, HashSet<String>)>);

impl Distinct {
    pub(crate) fn add(&self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let (ordered, known) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for name in names {
            let name = name.as_ref();
            if ordered.len() < limits::FIELDS && !known.contains(name) {
                known.insert(name.to_owned());
                ordered.push(name.to_owned());
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.len()
    }

    pub(crate) fn all(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}
