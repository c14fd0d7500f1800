//! Input as a file, for formats that are not read from start to end.

use std::io;
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

use super::unpack::Bytes;

pub enum OnDisk {
    Original(PathBuf),
    Copy(TempPath),
}

impl OnDisk {
    pub fn new(mut bytes: Bytes, path: Option<PathBuf>) -> io::Result<OnDisk> {
        if let Some(path) = path {
            return Ok(OnDisk::Original(path));
        }
        let mut copy = NamedTempFile::new()?;
        io::copy(&mut bytes, &mut copy)?;
        Ok(OnDisk::Copy(copy.into_temp_path()))
    }

    pub fn path(&self) -> &Path {
        match self {
            OnDisk::Original(path) => path,
            OnDisk::Copy(path) => path,
        }
    }
}
