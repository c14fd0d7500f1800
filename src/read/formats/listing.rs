//! Lists a folder in an order that is the same on every machine.

use std::io;
use std::path::{Path, PathBuf};

/// The paths directly in `folder`, sorted by name.
pub(crate) fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in folder.read_dir()? {
        paths.push(entry?.path());
    }
    paths.sort();
    Ok(paths)
}
