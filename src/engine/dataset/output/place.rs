//! Where a path really leads: through links, to a file that is replaced or to a stream that is written to.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use cutline_read::system::os::{self, FileId};

/// What SQLite, and a push's lock, add to the name of a store.
const SIDE_ENDINGS: [&str; 4] = ["-wal", "-shm", "-journal", ".lock"];
const MOST_LINKS: usize = 40;

pub(crate) enum Place {
    /// An absolute path without links. The file need not exist yet.
    File(PathBuf),
    Stream(Stream),
}

/// Standard output, a pipe, a device, or a descriptor that the shell opened.
pub(crate) struct Stream {
    path: PathBuf,
    /// The ordinary file that the shell sent it to.
    file: Option<PathBuf>,
}

impl Place {
    pub(crate) fn of(path: &Path) -> io::Result<Place> {
        let path = if path.as_os_str() == "-" { Path::new(os::STANDARD_OUTPUT) } else { path };
        let target = resolved(path)?;
        if os::is_disk(&target) {
            return Err(io::Error::other("it is a disk"));
        }
        // Replacing the file to which standard output goes would lose all that is printed.
        let is_open = os::is_descriptor(&target) || os::standard_stream(&target).is_some();
        if !is_open && (target.is_file() || !target.exists()) {
            return Ok(Place::File(target));
        }
        let file = target.canonicalize().ok().filter(|file| file.is_file());
        Ok(Place::Stream(Stream { path: target, file }))
    }

    /// The ordinary file that would change.
    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Place::File(file) => Some(file),
            Place::Stream(stream) => stream.file.as_deref(),
        }
    }
}

impl Stream {
    /// Standard output is not opened anew, since it would then be written from two positions.
    pub(crate) fn open(&self) -> io::Result<File> {
        os::standard_stream(&self.path).map_or_else(|| File::options().append(true).open(&self.path), Ok)
    }
}

/// Follows links, even to a file that does not exist yet, but not through a descriptor.
pub(crate) fn resolved(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let Some((folder, name)) = path.parent().zip(path.file_name()) else { return Ok(path) };
        let Ok(folder) = folder.canonicalize() else { return Ok(path) };
        path = folder.join(name);
        match fs::read_link(&path) {
            Ok(next) if !os::is_descriptor(&path) => path = folder.join(next),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("its links lead round in a circle"))
}

/// A hard link is the same file too.
pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    match (FileId::at(one), FileId::at(other)) {
        (Ok(one), Ok(other)) => one == other,
        _ => resolved(one).is_ok_and(|one| resolved(other).is_ok_and(|other| one == other)),
    }
}

pub(crate) fn side_files(store: &Path) -> [PathBuf; 4] {
    SIDE_ENDINGS.map(|ending| {
        let mut name = store.as_os_str().to_owned();
        name.push(ending);
        name.into()
    })
}

/// The store whose side file this is or would be. SQLite deletes a stray file of such a name.
pub(crate) fn store_beside(file: &Path) -> Option<PathBuf> {
    let name = file.file_name()?.to_str()?;
    let store = SIDE_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending))?;
    Some(file.with_file_name(store)).filter(|store| is_store(store))
}

/// A store's usual name is kept free for it even before the store is made.
pub(crate) fn is_store(file: &Path) -> bool {
    if file.extension().is_some_and(|ending| ending == "cutline") {
        return true;
    }
    let mut start = [0; 16];
    let was_read = file.is_file() && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    was_read && start == *b"SQLite format 3\0"
}
