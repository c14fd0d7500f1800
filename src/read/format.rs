//! Opens one input as the format that its first bytes show.

use std::fs::File;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use color_eyre::eyre::{Result, WrapErr, ensure};

use super::block::Feed;
use super::source::Shared;
use super::{follow, mail, screening, text};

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
}

pub fn open(input: &Input, shared: &Arc<Shared>) -> Result<Box<dyn Feed>> {
    let name: Arc<str> = input.name().into();
    let (bytes, path): (Box<dyn Read + Send>, _) = match input {
        Input::Stdin => (Box::new(io::stdin()), None),
        Input::Path(path) if shared.opening.follow => (follow::open(path)?, None),
        Input::Path(path) if mail::recognise(path) => return mail::open(path, shared),
        Input::Path(path) if screening::recognise(path) => return screening::open(path, shared),
        Input::Path(path) => {
            ensure!(!path.is_dir(), "{name} is a folder; name the files in it");
            let file = File::open(path).wrap_err_with(|| format!("cannot open {name}"))?;
            (Box::new(file), path.is_file().then(|| path.clone()))
        }
    };
    text::open(name, Box::new(shared.counted(bytes)), path, shared)
}
