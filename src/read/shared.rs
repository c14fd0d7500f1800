//! What a source and the readers of its files have in common.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::block::Seen;
use super::text::Spool;
use super::unpack::Tallied;
use super::{Input, Mapping};

/// How inputs are opened.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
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
    pub read_options: ReadOptions,
    pub fields: Seen,
    /// Things that the user should know about how a file was read.
    pub notes: Seen,
    /// The names given to columns whose own name an earlier column has.
    pub renamed: Seen,
    pub spool: Spool,
    bytes_read: Arc<AtomicU64>,
}

impl Shared {
    pub fn new(read_options: ReadOptions) -> Shared {
        Shared { read_options, ..Shared::default() }
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Relaxed)
    }

    /// Wraps a reader so that it moves the progress bar.
    pub fn counted<T: Read>(&self, reader: T) -> impl Read + use<T> {
        Tallied(reader, self.bytes_read.clone())
    }

    /// Moves the progress bar, for a format that is not read from start to end.
    pub fn advance(&self, bytes: u64) {
        self.bytes_read.fetch_add(bytes, Relaxed);
    }
}
