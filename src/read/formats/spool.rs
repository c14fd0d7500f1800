//! A temporary file for text that cannot be read twice from where it came.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use eyre::{OptionExt, Result, WrapErr};

pub const NO_SPOOL: &str = "cannot write a temporary file; free some space, or point TMPDIR at a folder that has it";

#[derive(Default)]
pub struct Spool(Mutex<Option<File>>);

impl Spool {
    /// Returns where the bytes start.
    pub fn append(&self, bytes: &[u8]) -> Result<u64> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut write = || -> std::io::Result<u64> {
            let file = match &mut *slot {
                Some(file) => file,
                empty => empty.insert(tempfile::tempfile()?),
            };
            let offset = file.seek(SeekFrom::End(0))?;
            file.write_all(bytes).map(|()| offset)
        };
        write().wrap_err(NO_SPOOL)
    }

    pub fn read(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = slot.as_mut().ok_or_eyre("nothing was spooled")?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(file.read_exact(buffer)?)
    }
}
