//! Compressed input, with a limit on how far it may grow.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use flate2::read::MultiGzDecoder;

use crate::limits;

/// The bytes of one input, wherever they come from.
pub(crate) type Bytes = Box<dyn Read + Send>;

pub(crate) fn gzip(packed: Bytes) -> Bytes {
    let (packed, consumed) = counting(packed);
    Box::new(Unpacked { inner: MultiGzDecoder::new(packed), consumed, produced: 0 })
}

pub(crate) fn zstd(packed: Bytes) -> io::Result<Bytes> {
    let (packed, consumed) = counting(packed);
    Ok(Box::new(Unpacked { inner: zstd::Decoder::new(packed)?, consumed, produced: 0 }))
}

/// Limits the growth of one part of an archive, whose packed size is known beforehand.
pub(crate) fn part(inner: impl Read, packed_bytes: u64) -> impl Read {
    Unpacked { inner, consumed: Arc::new(packed_bytes.into()), produced: 0 }
}

fn counting(reader: Bytes) -> (CountingReader<Bytes>, Arc<AtomicU64>) {
    let tally = Arc::new(AtomicU64::new(0));
    (CountingReader(reader, tally.clone()), tally)
}

/// A reader that adds the number of bytes that it reads to a shared count.
pub(crate) struct CountingReader<R>(pub R, pub Arc<AtomicU64>);

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

/// A decompressor that fails once its output has grown too far beyond its input.
struct Unpacked<R> {
    inner: R,
    /// Packed bytes read so far.
    consumed: Arc<AtomicU64>,
    /// Unpacked bytes handed on so far.
    produced: u64,
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer).map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("its compressed data is cut off or damaged ({error}); copy or export it again"),
            )
        })?;
        self.produced += count as u64;
        check_growth(self.consumed.load(Relaxed), self.produced)?;
        Ok(count)
    }
}

/// Refuses input that expands so far that it could fill the memory or the disk.
pub(crate) fn check_growth(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked.saturating_sub(limits::EXPANDED_BYTES) / limits::EXPANSION <= packed {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "it unpacks to over {} times its size, which is the limit; if it is genuine, save it without compression",
        limits::EXPANSION
    )))
}
