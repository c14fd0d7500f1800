//! Temporary files for text that cannot be read twice from where it came. A file is freed with the last text in it,
//! so a stream that lets go of its blocks takes no more room as it goes on.

use std::fs::File;
use std::io;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use eyre::{Result, WrapErr};

use crate::system::os;

pub(crate) const NO_SPOOL: &str =
    "cannot write a temporary file; free some space, or point TMPDIR at a folder that has it";
/// A spool file may grow by this much for each spool file that is open, so that a terabyte needs only some hundreds of
/// files.
const FILE_BYTES: u64 = 8 << 20;

/// Smaller texts come from a slow stream, which would take long to fill any room that was reserved.
const LARGE_BYTES: u64 = 128 << 10;

/// The temporary files of one source.
#[derive(Default)]
pub(crate) struct Spool(Mutex<Files>);

#[derive(Default)]
struct Files {
    /// Oldest first. Each file is owned by the [`Spooled`] texts that lie in it.
    open: Vec<Weak<File>>,
    /// The length of the newest file, in bytes.
    length: u64,
}

/// A text that stays readable for as long as this value is held.
pub(crate) enum Spooled {
    InFile { file: Arc<File>, offset: u64 },
    InMemory(Vec<u8>),
}

impl Spool {
    pub(crate) fn append(&self, bytes: &[u8]) -> Result<Spooled> {
        let (file, offset) = self.room_for(bytes.len() as u64)?;
        os::write_all_at(&file, bytes, offset).wrap_err(NO_SPOOL)?;
        Ok(Spooled::InFile { file, offset })
    }

    /// Room for large texts is reserved [`FILE_BYTES`] at a time, which makes their writes quicker.
    fn room_for(&self, bytes: u64) -> Result<(Arc<File>, u64)> {
        let Files { open, length } = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let last = open.last().and_then(Weak::upgrade).filter(|_| *length < FILE_BYTES * open.len() as u64);
        let file = match last {
            Some(file) => file,
            None => {
                let file = Arc::new(tempfile::tempfile().wrap_err(NO_SPOOL)?);
                open.retain(|file| file.strong_count() > 0);
                open.push(Arc::downgrade(&file));
                *length = 0;
                file
            }
        };
        let offset = *length;
        *length += bytes;
        let next_step = offset.next_multiple_of(FILE_BYTES);
        if bytes >= LARGE_BYTES && next_step < *length {
            os::reserve(&file, next_step, FILE_BYTES);
        }
        Ok((file, offset))
    }
}

impl Spooled {
    /// Fills `buffer`, which must be as long as the text.
    pub(crate) fn read(&self, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            Spooled::InFile { file, offset } => os::read_exact_at(file, buffer, *offset),
            Spooled::InMemory(bytes) => io::Read::read_exact(&mut bytes.as_slice(), buffer),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;

    use super::*;

    #[test]
    fn the_spool_stays_small_while_old_text_is_let_go() {
        let spool = Spool::default();
        let mut held = VecDeque::new();
        for number in 0..80 {
            held.push_back(spool.append(&vec![number; 1 << 20]).unwrap());
            if held.len() > 2 {
                let mut start = [0];
                held.pop_front().unwrap().read(&mut start).unwrap();
                assert_eq!(start, [number - 2]);
            }
            let files = spool.0.lock().unwrap();
            let sizes = files.open.iter().filter_map(Weak::upgrade).map(|file| file.metadata().unwrap().len());
            assert!(sizes.sum::<u64>() <= 3 * FILE_BYTES);
        }
    }
}
