//! Input as a file, for formats that are not read from start to end.

use std::io;
use std::path::{Path, PathBuf};

use super::unpack::Bytes;
use crate::system::Temporary;

pub(crate) enum OnDisk {
    Original(PathBuf),
    Copy(Temporary),
}

impl OnDisk {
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
