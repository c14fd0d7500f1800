//! What is to be read, and how.

use std::path::PathBuf;

use cutline_core::mapping::Mapping;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Path(PathBuf),
    Stdin,
}

impl Input {
    pub fn from_argument(path: PathBuf) -> Input {
        if path.as_os_str() == "-" { Input::Stdin } else { Input::Path(path) }
    }

    pub fn name(&self) -> String {
        match self {
            Input::Path(path) => path.display().to_string(),
            Input::Stdin => "stdin".to_owned(),
        }
    }

    /// Its size in bytes, when that is known beforehand.
    pub fn size(&self) -> Option<u64> {
        let Input::Path(path) = self else { return None };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    pub(super) fn is_pipe(&self) -> bool {
        !matches!(self, Input::Path(path) if path.is_file() || path.is_dir())
    }
}

/// How inputs are opened.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub mapping: Mapping,
    /// Hand on what a pipe has given at once, rather than wait for a full block.
    pub eager: bool,
    /// Keep reading a file as it grows.
    pub follow: bool,
    /// The records are a few out of a larger queue, such as the one item that a push is about to close.
    pub is_excerpt: bool,
    /// Files whose fields are added by id.
    pub join: Vec<Input>,
}

impl ReadOptions {
    /// Whether the queue has more records than these. A field that they lack is then a missing value, and no sign
    /// of a wrong export.
    pub fn is_partial(&self) -> bool {
        self.follow || self.is_excerpt
    }
}
