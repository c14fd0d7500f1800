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

#[derive(Default)]
pub struct ReadContext {
    pub options: ReadOptions,
    pub pace: Pace,
    pub fields: Distinct,
    warnings: Mutex<Vec<Warning>>,
    /// The names given to columns whose own name an earlier column has.
    pub(crate) renamed: Distinct,
    /// `None` for a source that is small enough to stay in memory.
    spool: Option<Spool>,
    bytes_read: Arc<AtomicU64>,
}

impl ReadContext {
    pub fn new(options: ReadOptions, pace: Pace) -> ReadContext {
        ReadContext { options, pace, spool: Some(Spool::default()), ..ReadContext::default() }
    }

    /// For a source that writes no temporary file.
    pub fn in_memory(options: ReadOptions) -> ReadContext {
        ReadContext { options, ..ReadContext::default() }
    }

    /// Keeps text that cannot be read twice from where it came.
    pub fn keep(&self, bytes: &[u8]) -> Result<Spooled> {
        match &self.spool {
            Some(spool) => spool.append(bytes),
            None => Ok(Spooled::InMemory(bytes.to_vec())),
        }
    }

    /// Notes something that the user should know about how a file was read, once.
    pub fn warn(&self, kind: WarningKind, text: impl Into<String>) {
        let warning = kind.says(text);
        let mut all = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if all.len() < limits::WARNINGS && !all.iter().rev().any(|known| *known == warning) {
            all.push(warning);
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }

    /// Wraps a reader so that it moves the progress bar.
    pub fn counted<T: Read>(&self, reader: T) -> impl Read + use<T> {
        CountingReader(reader, self.bytes_read.clone())
    }

    /// Moves the progress bar, for a format that is not read from start to end.
    pub fn advance(&self, bytes: u64) {
        self.bytes_read.fetch_add(bytes, Relaxed);
    }
}

/// Names, in the order that they were first seen.
#[derive(Default)]
pub struct Distinct(Mutex<(Vec<String>, HashSet<String>)>);

impl Distinct {
    pub fn add(&self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let (ordered, known) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for name in names {
            let name = name.as_ref();
            if ordered.len() < limits::FIELDS && !known.contains(name) {
                known.insert(name.to_owned());
                ordered.push(name.to_owned());
            }
        }
    }

    pub fn len(&self) -> usize {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.len()
    }

    pub fn all(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}
