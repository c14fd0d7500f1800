//! What is to be read, and how.

use std::path::PathBuf;

use cutline_core::mapping::Mapping;

/// One argument that names something to read: a file, a folder, a named pipe, or `-`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Path(PathBuf),
    Stdin,
}

impl Input {
    pub fn from_argument(path: PathBuf) -> Input {
        if path.as_os_str() == "-" { Input::Stdin } else { Input::Path(path) }
    }

    /// The name that messages use.
    pub fn name(&self) -> String {
        match self {
            Input::Path(path) => path.display().to_string(),
            Input::Stdin => "stdin".to_owned(),
        }
    }

    /// The input's size in bytes, when that is known beforehand.
    pub fn size(&self) -> Option<u64> {
        let Input::Path(path) = self else { return None };
        path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len())
    }

    /// Whether the input can be read only once.
    pub fn is_pipe(&self) -> bool {
        !matches!(self, Input::Path(path) if path.is_file() || path.is_dir())
    }
}

/// How inputs are opened.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    pub mapping: Mapping,
    /// Files whose fields are added by id.
    pub join: Vec<Input>,
}

/// How soon records are handed on, and whether the input has an end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// Records come in full blocks, which is fastest.
    #[default]
    Bulk,
    /// What a pipe has given is handed on at once, without waiting for a full block.
    Eager,
    /// As eager, and a file is read on as it grows.
    Followed,
}

impl Pace {
    pub fn is_eager(self) -> bool {
        self != Pace::Bulk
    }

    pub fn is_followed(self) -> bool {
        self == Pace::Followed
    }
}
