//! Keeps two pushes or runs from using one store at once, since both would find an item open.

use std::fs::{File, TryLockError};
use std::path::Path;

use cutline_read::system::os;
use eyre::{Result, WrapErr, bail};

/// A locked file beside a store. The lock is released when this is dropped, and however the process ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Fails at once when someone else has the lock. The store must exist.
    pub fn take(store: &Path) -> Result<Lock> {
        let path = store.canonicalize()?.with_added_extension("lock");
        let mut like_the_store = os::options_like(store)?;
        // Locking takes no right to write, so the file serves every user who shares the store.
        let file = File::open(&path).or_else(|_| like_the_store.append(true).create(true).open(&path));
        let file = file.wrap_err_with(|| format!("cannot write {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Lock { _file: file }),
            Err(TryLockError::WouldBlock) => {
                bail!(
                    "another push from {} is running, alone or in a run; try again when it has ended",
                    store.display()
                )
            }
            Err(TryLockError::Error(error)) => Err(error).wrap_err_with(|| format!("cannot lock {}", path.display())),
        }
    }
}
