//! The store: one SQLite file of reviews, closures and policies. Records are added, and never changed.

mod access;
mod answers;
mod closures;
mod files;
mod known;
mod layouts;
mod migrations;
mod plans;
mod pushes;
mod review_index;
mod reviews;
mod sample;
mod search;
mod standings;
mod subject;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use eyre::{Result, bail, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, Transaction};

use self::access::{Access, commit, failure};
pub(crate) use closures::Escalation;
pub use closures::{Batch, Closure, DecidedItem, Exclusion, Policy, Run};
pub use plans::Plan;
pub use pushes::{Change, PushOutcome, Pushed};
pub(crate) use review_index::as_first_rounded;
pub use review_index::{Review, ReviewIndex};
pub use reviews::{Action, ChosenBy, Decision, Judgement};
pub use search::{Search, SearchState};
pub use standings::{Standing, StandingChange};
pub use subject::Subject;

pub struct Store {
    access: RefCell<Access>,
    path: PathBuf,
}

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    pub who: String,
    pub at: Timestamp,
}

impl Stamp {
    /// `present` stands in for the clock.
    pub fn new(present: Option<Timestamp>) -> Stamp {
        let named = std::env::var("CUTLINE_USER").ok().filter(|name| !name.trim().is_empty());
        let who = named.or_else(|| whoami::username().ok()).unwrap_or_else(|| "unknown".to_owned());
        Stamp { who, at: present.unwrap_or_else(Timestamp::now) }
    }
}

impl Store {
    /// Opens the store for reading, which leaves it as it is. `None` when nothing has been written at `path` yet.
    pub fn open(path: &Path) -> Result<Option<Store>> {
        if !path.exists() {
            return Ok(None);
        }
        Ok(Access::for_reading(path)?.map(|access| Store { access: access.into(), path: path.to_owned() }))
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
        Ok(Store { access: Access::for_writing(path)?.into(), path: path.to_owned() })
    }

    /// Whether this user may write it, and a write would not upgrade it.
    pub fn is_ready_for_writes(&self) -> bool {
        self.access.borrow().is_ready_for_writes
    }

    /// One view of the store, which another process's writes do not disturb.
    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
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

    /// Connects again if the connection cannot see the latest writes. A read within a read keeps the outer one's view.
    fn catch_up(&self) -> Result<()> {
        if let Ok(mut access) = self.access.try_borrow_mut()
            && access.is_behind()
            && let Some(renewed) = Access::for_reading(&self.path)?
        {
            *access = renewed;
        }
        Ok(())
    }

    /// All of `change` is on disk when this returns, or none of it.
    fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        commit(&mut self.access.get_mut().connection, change).map_err(|error| failure(&self.path, "write", &error))
    }
}

fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

#[cfg(test)]
mod tests;
