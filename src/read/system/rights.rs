//! Finds who may read a source, and holds an output to them.

use std::io;
use std::path::Path;

use walkdir::WalkDir;

use super::os;
use super::readers::Readers;

impl Readers {
    /// Who may read `source`, which is a file, a folder of files or a pipe. A closed folder above the source hides
    /// it too, unless that folder hides `output` as well.
    pub fn of(source: &Path, output: &Path) -> Readers {
        let Some(source) = source.canonicalize().ok().filter(|path| path.is_file() || path.is_dir()) else {
            return Readers::Invited;
        };
        let mut readers = Readers::Everyone;
        for folder in source.ancestors().take_while(|folder| !output.starts_with(folder)).skip(1) {
            readers = readers.and(os::readers_through(folder));
        }
        for entry in WalkDir::new(&source).into_iter().flatten() {
            if readers == Readers::Owner {
                break;
            }
            if !is_beside_the_data(entry.path(), entry.depth()) && !output.starts_with(entry.path()) {
                let is_folder = entry.path().is_dir();
                readers = readers.and(if is_folder {
                    os::readers_through(entry.path())
                } else {
                    os::readers_of(entry.path())
                });
            }
        }
        readers
    }

    /// Takes away everyone else's rights to the file, and gives nobody a new right.
    pub fn restrict(self, path: &Path) -> io::Result<()> {
        os::restrict(path, self)
    }

    /// Like [`Readers::restrict`], for a file that a team works in, such as a store. A group that was invited to the
    /// file keeps its rights.
    pub fn restrict_shared(self, path: &Path) -> io::Result<()> {
        if self != Readers::Everyone && os::is_shared(path)? {
            return Readers::Invited.restrict(path);
        }
        self.restrict(path)
    }
}

/// A folder of exports may also hold hidden files and stores, which are not read as a part of the queue.
fn is_beside_the_data(path: &Path, depth: usize) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    depth > 0 && (name.starts_with('.') || name.contains(".cutline"))
}
