//! A store's files. While it is open, SQLite keeps two more beside it: the write-ahead log and the log's index. They
//! belong to whoever opened the store first, and nobody who may not write them can write the store.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cutline_read::system::os;

/// The paths of a store and of its two side files.
pub(crate) struct Files {
    /// The store's path with its links followed, since SQLite puts the side files beside the real file.
    pub store: PathBuf,
    log: PathBuf,
    index: PathBuf,
}

/// The size and the time of last change of a store's files. Every write changes the footprint.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Footprint {
    pub store: Option<(u64, SystemTime)>,
    /// `None` while the store's own file holds every record.
    pub log: Option<(u64, SystemTime)>,
}

impl Files {
    pub(crate) fn of(path: &Path) -> io::Result<Files> {
        // An absolute path also keeps names such as ":memory:" from meaning anything to SQLite.
        let store = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        Ok(Files { log: with_suffix(&store, "-wal"), index: with_suffix(&store, "-shm"), store })
    }

    pub(crate) fn footprint(&self) -> Footprint {
        Footprint { store: size_and_time(&self.store), log: size_and_time(&self.log) }
    }

    /// Root counts as the owner, because SQLite gives the files that root makes to the store's owner.
    pub(crate) fn is_own(&self) -> bool {
        os::is_superuser() || os::is_own(&self.store)
    }

    /// Gives the side files the store's rights, so that those who share the store can use them.
    pub(crate) fn share_side_files(&self) {
        for path in [&self.log, &self.index] {
            // This fails for a file that someone else made, who has done the same.
            _ = os::share_like(&self.store, path);
        }
    }

    /// Removes the empty log that SQLite makes for a user who may not write the store, when the owner's log goes just
    /// as it is opened. Returns whether there was such a log.
    pub(crate) fn remove_stray_log(&self) -> bool {
        let is_stray = !self.is_own() && os::is_own(&self.log) && size_and_time(&self.log).is_none();
        is_stray && std::fs::remove_file(&self.log).is_ok()
    }

    /// A side file that another user has made, and that only that user may write.
    pub(crate) fn foreign_side_file(&self) -> Option<&Path> {
        [&self.log, &self.index].into_iter().map(PathBuf::as_path).find(|path| os::is_foreign(path))
    }
}

/// `None` for a file that is missing or empty.
fn size_and_time(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok().filter(|file| file.len() > 0)?;
    Some((file.len(), file.modified().ok()?))
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
