//! The store: one SQLite file of reviews, closures and policies. Records are added, and never changed.

mod answers;
mod closures;
mod layouts;
mod migrations;
mod plans;
mod pushes;
mod review_index;
mod reviews;
mod sample;
mod search;
mod subject;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use eyre::{Report, Result, bail, ensure, eyre};
use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use self::migrations::{VERSION, migrate};

pub use closures::{Batch, Closure, DecidedItem, Escalation, Exclusion, Policy, Run};
pub use plans::Plan;
pub use pushes::{Change, Outcome, Pushed};
pub use review_index::{Review, ReviewIndex, as_first_rounded};
pub use reviews::{Action, ChosenBy, Decision, Judgement};
pub use search::{Search, State};
pub use subject::Subject;

/// "cutl", which tells a store from any other SQLite file.
const APPLICATION: i64 = 0x6375_746C;
/// How long to wait for another process's transaction.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Store {
    connection: Connection,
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
    /// `None` when nothing has been written at `path` yet. An older store is brought up to date.
    pub fn open(path: &Path) -> Result<Option<Store>> {
        if !path.exists() {
            return Ok(None);
        }
        let mut store = Store::connect(path, OpenFlags::empty())?;
        if store.header().is_err_and(|error| is_read_only(&error)) && !sibling(path, "-wal").exists() {
            store.connection = frozen(path).map_err(|error| failure(path, "read", &error))?;
        }
        match store.version()? {
            0 => return Ok(None),
            VERSION => {}
            _ => store.migrate_or_copy()?,
        }
        Ok(Some(store))
    }

    /// A store that may only be read is migrated in a private copy.
    fn migrate_or_copy(&mut self) -> Result<()> {
        let migrated = self.use_log().and_then(|()| commit(&mut self.connection, migrate));
        if !migrated.as_ref().is_err_and(is_read_only) {
            return migrated.map_err(|error| failure(&self.path, "upgrade", &error));
        }
        let copy = tempfile::NamedTempFile::new()?.into_temp_path();
        let open = || {
            self.connection.execute("VACUUM INTO ?", [copy.to_string_lossy()])?;
            let mut connection = Connection::open(&copy)?;
            commit(&mut connection, migrate).map(|()| connection)
        };
        self.connection = open().map_err(|error| failure(&self.path, "upgrade a copy of", &error))?;
        Ok(())
    }

    /// Opens the store or makes it, and proves that it can be written.
    pub fn create(path: &Path) -> Result<Store> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
        if let Some(folder) = folder {
            bail!(
                "cannot write the store {}: there is no folder {}; make it, or name another store with --store",
                path.display(),
                folder.display()
            );
        }
        let mut store = Store::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        store.version()?;
        store.use_log().map_err(|error| failure(path, "write", &error))?;
        store.write(|transaction| {
            migrate(transaction)?;
            transaction.pragma_update(None, "application_id", APPLICATION)
        })?;
        Ok(store)
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Store> {
        ensure!(
            path.is_file() || !path.exists(),
            "the store {} is not a file; name one with --store PATH",
            path.display()
        );
        // An absolute path keeps names such as ":memory:" from meaning anything to SQLite.
        let absolute = std::path::absolute(path)?;
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(absolute, flags)
            .and_then(|connection| connection.busy_timeout(PATIENCE).map(|()| connection))
            .map_err(|error| failure(path, "open", &error))?;
        Ok(Store { connection, path: path.to_owned() })
    }

    fn header(&self) -> rusqlite::Result<(i64, i64, i64)> {
        self.connection.query_row(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
             FROM pragma_application_id, pragma_user_version",
            [],
            |row| row.try_into(),
        )
    }

    /// Zero for an empty file. Anything but a store that this version understands is refused.
    fn version(&self) -> Result<i64> {
        let name = self.path.display();
        match self.header().map_err(|error| failure(&self.path, "read", &error))? {
            (0, 0, 0) => Ok(0),
            (APPLICATION, version @ 1..=VERSION, _) => Ok(version),
            (APPLICATION, version, _) => {
                bail!(
                    "{name} is a version {version} store, and this cutline reads up to version {VERSION}; upgrade cutline"
                )
            }
            _ => bail!("{name} is a database, but not a cutline store; name another file with --store"),
        }
    }

    /// The write-ahead log lets others read during a write. A commit waits for the disk.
    fn use_log(&self) -> rusqlite::Result<()> {
        const SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
            PRAGMA cache_size = -131072; PRAGMA journal_size_limit = 67108864; PRAGMA foreign_keys = OFF";
        let started = Instant::now();
        loop {
            // SQLite does not wait by itself when two processes switch a new file's journal at once.
            match self.connection.execute_batch(SETTINGS) {
                Err(error) if code(&error) == Some(ErrorCode::DatabaseBusy) && started.elapsed() < PATIENCE => {
                    std::thread::sleep(Duration::from_millis(5));
                }
                result => return result,
            }
        }
    }

    /// One view of the store, which another process's writes do not disturb.
    fn read<T>(&self, query: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let view = self.connection.is_autocommit().then(|| self.connection.unchecked_transaction()).transpose();
        view.and_then(|_view| query(&self.connection)).map_err(|error| failure(&self.path, "read", &error))
    }

    /// All of `change` is on disk when this returns, or none of it.
    fn write<T>(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<T>) -> Result<T> {
        commit(&mut self.connection, change).map_err(|error| failure(&self.path, "write", &error))
    }
}

fn commit<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = change(&transaction)?;
    transaction.commit().map(|()| result)
}

fn sibling(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Reads a store in a read-only folder, where SQLite cannot make the side files that it otherwise needs.
fn frozen(path: &Path) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)
}

fn code(error: &rusqlite::Error) -> Option<ErrorCode> {
    error.sqlite_error_code()
}

fn is_read_only(error: &rusqlite::Error) -> bool {
    matches!(code(error), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
}

fn failure(path: &Path, verb: &str, error: &rusqlite::Error) -> Report {
    let remedy = match code(error) {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "free some space on its disk, or check the disk",
        Some(ErrorCode::DatabaseBusy) => "another process has held it for a minute; try again when that has ended",
        Some(ErrorCode::NotADatabase) => "it is not a cutline store, so name another file with --store",
        Some(ErrorCode::DatabaseCorrupt) => "restore it from a backup",
        _ => "check its permissions and its folder's, or name another with --store",
    };
    eyre!("cannot {verb} the store {}: {error}; {remedy}", path.display())
}

fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

#[cfg(test)]
mod tests;
