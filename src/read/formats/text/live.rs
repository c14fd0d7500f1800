//! Reading from a producer that may be slow.

use std::io::{self, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

const CHUNK_BYTES: usize = 256 << 10;

/// Reads on a thread of its own, so that a wait can be given up.
pub(crate) struct LiveReader(Receiver<io::Result<Vec<u8>>>);

impl LiveReader {
    pub(crate) fn new(mut reader: Box<dyn Read + Send>) -> LiveReader {
        let (sender, chunks) = mpsc::sync_channel(4);
        thread::spawn(move || {
            let mut buffer = Vec::new();
            loop {
                buffer.clear();
                let chunk = read_some(&mut reader, &mut buffer, CHUNK_BYTES).map(|_| buffer.clone());
                let is_last = !chunk.as_ref().is_ok_and(|bytes| !bytes.is_empty());
                if sender.send(chunk).is_err() || is_last {
                    break;
                }
            }
        });
        LiveReader(chunks)
    }

    /// Appends the next bytes to `buffer` and counts them. The count is zero at the end, and `None` once `deadline` has
    /// passed.
    pub(crate) fn read_until(&self, deadline: Option<Instant>, buffer: &mut Vec<u8>) -> io::Result<Option<usize>> {
        let chunk = match deadline {
            Some(deadline) => self.0.recv_timeout(deadline.saturating_duration_since(Instant::now())),
            None => self.0.recv().map_err(RecvTimeoutError::from),
        };
        match chunk {
            Ok(chunk) => {
                let bytes = chunk?;
                buffer.extend_from_slice(&bytes);
                Ok(Some(bytes.len()))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Ok(Some(0)),
        }
    }
}

/// One read of up to `most` bytes onto the end of `buffer`, so that a slow producer is not waited on.
pub(crate) fn read_some(reader: &mut dyn Read, buffer: &mut Vec<u8>, most: usize) -> io::Result<usize> {
    let len = buffer.len();
    buffer.resize(len + most, 0);
    let count = loop {
        match reader.read(&mut buffer[len..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => break result,
        }
    };
    buffer.truncate(len + *count.as_ref().unwrap_or(&0));
    count
}
