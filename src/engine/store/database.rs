//! An open store. Every query of the other files goes through [`Store::read`] or [`Store::write`].

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use eyre::{Result, bail, ensure};
use foldhash::HashMap;
use rusqlite::{Connection, Transaction};

use super::access::{Access, commit, failure, mark_as_a_store};
use super::checkpoints::Checkpoints;
use super::policy::SharedPolicy;

/// A store that is open for reading, or for reading and writing.
pub struct Store {
    /// Started by a run's first large batch. It comes before `access`, so that it is dropped first.
    checkpoints: Option<Checkpoints>,
    /// In a cell, because a read may have to connect again to see the latest writes.
    pub(super) access: RefCell<Access>,
    path: PathBuf,
    /// The last write did not wait for the disk.
    is_ahead_of_the_disk: bool,
    /// The policies that have been read, by their numbers. A learned one is large, and thousands of runs may share it.
    pub(super) policies: RefCell<HashMap<i64, SharedPolicy>>,
}

impl Store {
    /// Opens the store for reading, which leaves it as it is. `None` when nothing has been written at `path` yet.
    pub fn open(path: &Path) -> Result<Option<Store>> {
        if !path.exists() {
            return Ok(None);
        }
        Ok(Access::for_reading(path)?.map(|access| Store::on(access, path)))
    }

    /// Opens the store for writing. It is made if it is not there, and upgraded if it is older.
    pub fn create(path: &Path) -> Result<Store> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
        if let Some(folder) = folder {
            bail!(
                "cannot write the store {}: there is no folder {}; make it, or name another store with --store",
                path.display(),
                folder.display()
            );
        }
        let mut store = Store::on(Access::for_writing(path)?, path);
        store.complete_ledger()?;
        Ok(store)
    }

    fn on(access: Access, path: &Path) -> Store {
        Store {
            checkpoints: None,
            is_ahead_of_the_disk: false,
            access: access.into(),
            path: path.to_owned(),
            policies: RefCell::default(),
        }
    }

    /// A copy that may be written, for a reader who needs what only an upgrade works out.
    pub(crate) fn private_copy(&self) -> Result<Store> {
        Ok(Store::on(self.access.borrow().private_copy(&self.path)?, &self.path))
    }

    /// Runs several reads on one view of the store, so that their results fit together.
    pub(crate) fn in_one_view<T>(&self, reads: impl FnOnce() -> Result<T>) -> Result<T> {
        self.read(|_| Ok(reads()))?
    }

    /// Whether this user may write the store, and a write would not upgrade it.
    pub fn is_ready_for_writes(&self) -> bool {
        self.access.borrow().is_ready_for_writes
    }

    /// Runs `query` on one view of the store, which another process's writes do not disturb.
    pub(super) fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        self.catch_up()?;
        let access = self.access.borrow();
        let connection = &access.connection;
        let view = connection.is_autocommit().then(|| connection.unchecked_transaction()).transpose();
        let result = view.and_then(|_view| query(connection));
        ensure!(
            !access.was_disturbed(),
            "the store {} was written while it was read, so the result may be wrong; try again",
            self.path.display()
        );
        result.map_err(|error| failure(&self.path, "read", &error))
    }

    /// Connects again if the connection cannot see the latest writes. A read within a read keeps the outer read's view.
    fn catch_up(&self) -> Result<()> {
        if let Ok(mut access) = self.access.try_borrow_mut()
            && access.is_behind()
            && let Some(renewed) = Access::for_reading(&self.path)?
        {
            *access = renewed;
        }
        Ok(())
    }

    /// Has what was written copied from the write-ahead log into the store meanwhile.
    pub(super) fn checkpoint_meanwhile(&mut self) {
        if self.checkpoints.is_none() {
            // Without a second connection, the writer copies the log itself.
            self.checkpoints = self.access.get_mut().checkpoints(&self.path).ok();
        }
        if let Some(checkpoints) = &self.checkpoints {
            checkpoints.request();
        }
    }

    /// [`Store::write`], without waiting for the disk. A loss of power may take back all of `change`, until the next
    /// checkpoint or the next write that waits.
    pub(super) fn write_ahead<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        self.set_synchronous("NORMAL")?;
        let result = self.write(change);
        self.is_ahead_of_the_disk = true;
        self.set_synchronous("FULL")?;
        result
    }

    fn set_synchronous(&mut self, level: &str) -> Result<()> {
        let set = self.access.get_mut().connection.pragma_update(None, "synchronous", level);
        set.map_err(|error| failure(&self.path, "write", &error))
    }

    /// All of `change` and of every earlier write is on disk when this returns, or none of `change`.
    pub(super) fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        let is_ahead = self.is_ahead_of_the_disk;
        let result = commit(&mut self.access.get_mut().connection, |transaction| {
            // A commit that changes no page would not wait for the earlier writes either.
            if is_ahead {
                mark_as_a_store(transaction)?;
            }
            change(transaction)
        });
        self.is_ahead_of_the_disk &= result.is_err();
        result.map_err(|error| failure(&self.path, "write", &error))
    }
}
