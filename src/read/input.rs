//! What is to be read, and how.

use std::path::PathBuf;

use super::mapping::Mapping;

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
    /// Files whose fields are added by id.
    pub join: Vec<Input>,
}
