//! Input as a file, for formats that are not read from start to end.

use std::io;
use std::path::{Path, PathBuf};

use super::unpack::Bytes;
use crate::system::Temporary;

/// A file in which a reader can seek.
pub(crate) enum OnDisk {
    Original(PathBuf),
    /// A copy of input that was piped or compressed.
    Copy(Temporary),
}

impl OnDisk {
    /// Copies `bytes` to a temporary file, unless they already lie at `path`.
    pub(crate) fn new(mut bytes: Bytes, path: Option<PathBuf>) -> io::Result<OnDisk> {
        if let Some(path) = path {
            return Ok(OnDisk::Original(path));
        }
        let (mut file, copy) = Temporary::file()?;
        io::copy(&mut bytes, &mut file)?;
        Ok(OnDisk::Copy(copy))
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            OnDisk::Original(path) => path,
            OnDisk::Copy(copy) => copy.path(),
        }
    }
}
