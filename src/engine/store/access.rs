//! Connects to a store. A writer upgrades it and uses its write-ahead log. A reader changes nothing: an older store is
//! only made to look current, and anyone but the owner reads without making the side files, which would lock the
//! owner out.

use std::path::Path;
use std::time::{Duration, Instant};

use cutline_read::system::Temporary;
use eyre::{Report, Result, bail, ensure, eyre};
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, Transaction, TransactionBehavior};

use super::checkpoints::Checkpoints;
use super::files::{Files, Footprint};
use super::migrations::{self, VERSION};

/// "cutl", which tells a store from any other SQLite file.
const APPLICATION: i64 = 0x6375_746C;
/// How long to wait for another process's transaction.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long to wait for another process to finish making or removing the side files.
const MOMENT: Duration = Duration::from_secs(1);
/// A store up to this size is quick to copy, and nobody's write can disturb the reading of a copy.
const SMALL_BYTES: u64 = 16 << 20;
/// More than one transaction of a run uses, so that a stream does not parse them all again for each batch.
const STATEMENTS_KEPT: usize = 64;

/// A connection to a store, and what is needed to tell when the connection has gone stale.
pub(crate) struct Access {
    pub connection: Connection,
    files: Files,
    /// For a connection that does not see later writes: the files as they were when it was made.
    made_at: Option<Footprint>,
    /// The connection reads the store's own file and takes no lock on it.
    is_unlocked: bool,
    /// This user may write the store, and a write would not upgrade it.
    pub is_ready_for_writes: bool,
}

/// What a SQLite file says of itself.
struct Header {
    application: i64,
    version: i64,
    /// How many tables, indexes and the like the file has.
    entries: i64,
}

impl Access {
    /// Makes the store or upgrades it, and so proves that it can be written.
    pub(crate) fn for_writing(path: &Path) -> Result<Access> {
        let files = Files::of(path)?;
        let connection = patiently(|| Access::try_writing(path, &files));
        let connection = connection.map_err(|error| explained(path, "write", error))?;
        Ok(Access { connection, files, made_at: None, is_unlocked: false, is_ready_for_writes: true })
    }

    fn try_writing(path: &Path, files: &Files) -> Result<Connection> {
        let mut connection = connect(path, files, OpenFlags::SQLITE_OPEN_CREATE)?;
        // Even a first read would leave side files that this user cannot remove again.
        ensure!(
            !connection.is_readonly(MAIN_DB)?,
            "cannot write the store {}: this user may only read it; check its permissions, or name another with --store",
            path.display()
        );
        version(path, header(&connection)?)?;
        use_log(&connection)?;
        files.share_side_files();
        commit(&mut connection, |transaction| {
            migrations::migrate(transaction)?;
            mark_as_a_store(transaction)
        })?;
        // A statement that inserts many rows keeps a journal of its own, which would otherwise go to a temporary file.
        connection.pragma_update(None, "temp_store", "MEMORY")?;
        Ok(connection)
    }

    pub(super) fn checkpoints(&self, path: &Path) -> Result<Checkpoints> {
        let own = connect(path, &self.files, OpenFlags::empty())?;
        use_log(&own)?;
        Ok(Checkpoints::start(&self.connection, own)?)
    }

    /// Connects without changing the store. `None` for an empty file.
    pub(crate) fn for_reading(path: &Path) -> Result<Option<Access>> {
        patiently(|| Access::try_reading(path)).map_err(|error| explained(path, "read", error))
    }

    /// The owner reads in the usual way. Anyone else reads through the side files if they exist, and else without a
    /// lock.
    fn try_reading(path: &Path) -> Result<Option<Access>> {
        let files = Files::of(path)?;
        let footprint = files.footprint();
        let mut connection = connect(path, &files, OpenFlags::empty())?;
        let may_write = !connection.is_readonly(MAIN_DB)?;
        // In a read-only folder, not even the owner can make the side files.
        let reads_as_owner = may_write && files.is_own() && !header(&connection).is_err_and(|error| is_refusal(&error));
        let is_unlocked = !reads_as_owner && footprint.log.is_none();
        if is_unlocked {
            connection = read_only(&files, "immutable=1")?;
        } else if !reads_as_owner {
            connection = join_log(&files, may_write)?;
        }
        if !is_unlocked {
            files.share_side_files();
        }
        let mut access =
            Access { connection, files, made_at: Some(footprint), is_unlocked, is_ready_for_writes: false };
        let prepared = access.prepare(path, may_write);
        if is_unlocked && access.files.footprint().store != footprint.store {
            return Err(busy().into());
        }
        Ok(prepared?.then_some(access))
    }

    /// Makes the connection show a store of the current version. Returns false for an empty file.
    fn prepare(&mut self, path: &Path, may_write: bool) -> Result<bool> {
        let version = version(path, header(&self.connection)?)?;
        if version == 0 {
            return Ok(false);
        }
        self.is_ready_for_writes = may_write && version == VERSION;
        let is_small = self.files.footprint().store.is_some_and(|(bytes, _)| bytes <= SMALL_BYTES);
        if version == VERSION && !self.is_unlocked {
            self.made_at = None;
        } else if self.is_unlocked && is_small || !migrations::stand_in(&self.connection, version)? {
            self.connection = upgraded_copy(&self.connection)?;
            self.is_unlocked = false;
        }
        Ok(true)
    }

    /// A connection to a copy of the store at the current version, which may be written and is then thrown away.
    pub(crate) fn private_copy(&self, path: &Path) -> Result<Access> {
        let connection = upgraded_copy(&self.connection).map_err(|error| explained(path, "read", error))?;
        Ok(Access {
            connection,
            files: Files::of(path)?,
            made_at: None,
            is_unlocked: false,
            is_ready_for_writes: false,
        })
    }

    /// Whether the store has records that this connection cannot see.
    pub(crate) fn is_behind(&self) -> bool {
        self.made_at.is_some_and(|footprint| footprint != self.files.footprint())
    }

    /// Whether a write may have moved pages while they were read.
    pub(crate) fn was_disturbed(&self) -> bool {
        self.is_unlocked && self.made_at.is_some_and(|footprint| footprint.store != self.files.footprint().store)
    }
}

fn connect(path: &Path, files: &Files, flags: OpenFlags) -> Result<Connection> {
    ensure!(path.is_file() || !path.exists(), "the store {} is not a file; name one with --store PATH", path.display());
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(&files.store, flags).map_err(|error| failure(path, "open", &error))?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(STATEMENTS_KEPT);
    Ok(connection)
}

/// Opens the store by a URI, which is the only way to give SQLite an `option` such as `immutable=1`.
fn read_only(files: &Files, option: &str) -> rusqlite::Result<Connection> {
    let bytes = files.store.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?{option}"), flags)
}

/// Reads through the side files that someone else has made. They stay for as long as the connection does.
fn join_log(files: &Files, may_write: bool) -> rusqlite::Result<Connection> {
    let connection = read_only(files, "readonly_shm=1")?;
    // The first read must not wait for a writer that is about to remove the log, or SQLite would make a new one.
    connection.busy_timeout(Duration::ZERO)?;
    let first_read = header(&connection);
    if !may_write && files.remove_stray_log() {
        return Err(busy());
    }
    first_read?;
    connection.busy_timeout(PATIENCE)?;
    Ok(connection)
}

/// A private copy of the store at the current version. The copy's file is removed when the connection closes.
fn upgraded_copy(original: &Connection) -> Result<Connection> {
    let (_, file) = Temporary::file()
        .map_err(|error| eyre!("cannot make a temporary copy of the store ({error}); check TMPDIR"))?;
    let path = file.path();
    original.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
    let mut copy = Connection::open(path)?;
    copy.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    commit(&mut copy, migrations::migrate)?;
    Ok(copy)
}

/// Writes the file's first page, whether or not that changes it.
pub(super) fn mark_as_a_store(transaction: &Transaction) -> rusqlite::Result<()> {
    transaction.pragma_update(None, "application_id", APPLICATION)
}

fn header(connection: &Connection) -> rusqlite::Result<Header> {
    const QUERY: &str = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    connection
        .query_row(QUERY, [], |row| Ok(Header { application: row.get(0)?, version: row.get(1)?, entries: row.get(2)? }))
}

/// The store's version, or zero for an empty file. Any file but a store that this cutline understands is refused.
fn version(path: &Path, header: Header) -> Result<i64> {
    let name = path.display();
    match header {
        Header { application: 0, version: 0, entries: 0 } => Ok(0),
        Header { application: APPLICATION, version: version @ 1..=VERSION, .. } => Ok(version),
        Header { application: APPLICATION, version, .. } => {
            bail!(
                "{name} is a version {version} store, and this cutline reads up to version {VERSION}; upgrade cutline"
            )
        }
        _ => bail!("{name} is a database, but not a cutline store; name another file with --store"),
    }
}

/// The write-ahead log lets others read during a write. A commit waits for the disk. A new store gets large pages, since
/// an alert of 2 KB would leave half of a usual page empty.
fn use_log(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA cache_size = -131072; PRAGMA journal_size_limit = 67108864; PRAGMA foreign_keys = OFF",
    )
}

/// SQLite does not wait by itself when two processes switch a new file's journal at once, nor while another process
/// is halfway through making or removing the side files.
fn patiently<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    let started = Instant::now();
    loop {
        let result = attempt();
        let patience = match result.as_ref().err().and_then(Report::downcast_ref::<rusqlite::Error>) {
            Some(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => PATIENCE,
            Some(error) if is_refusal(error) => MOMENT,
            _ => return result,
        };
        if started.elapsed() >= patience {
            return result;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Makes a change in one transaction, which takes the write lock at once so that it cannot fail to get it halfway.
pub(crate) fn commit<T>(
    connection: &mut Connection,
    change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
) -> rusqlite::Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let result = change(&transaction)?;
    transaction.commit().map(|()| result)
}

/// The error that makes [`patiently`] try again.
fn busy() -> rusqlite::Error {
    rusqlite::Error::SqliteFailure(rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY), None)
}

/// Whether SQLite could not open or write one of the store's files.
fn is_refusal(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen))
}

/// Adds the file and a remedy to an error of SQLite's. Any other error names both already.
fn explained(path: &Path, verb: &str, error: Report) -> Report {
    match error.downcast_ref::<rusqlite::Error>() {
        Some(error) => failure(path, verb, error),
        None => error,
    }
}

/// An error of SQLite's with the store's path and a remedy. `verb` is what failed, such as `read`.
pub(crate) fn failure(path: &Path, verb: &str, error: &rusqlite::Error) -> Report {
    let files = Files::of(path).ok().filter(|files| is_refusal(error) && files.is_own());
    if let Some(foreign) = files.as_ref().and_then(Files::foreign_side_file) {
        return eyre!(
            "cannot {verb} the store {}: {} belongs to another user, whose program made it to read the store; \
             when nobody has the store open, remove the files that end in -wal and -shm, if the first is empty",
            path.display(),
            foreign.display()
        );
    }
    let remedy = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "free some space on its disk, or check the disk",
        Some(ErrorCode::DatabaseBusy) => "another process has held it for a minute; try again when that has ended",
        Some(ErrorCode::NotADatabase) => "it is not a cutline store, so name another file with --store",
        Some(ErrorCode::DatabaseCorrupt) => "restore it from a backup",
        _ => "check its permissions and its folder's, or name another with --store",
    };
    eyre!("cannot {verb} the store {}: {error}; {remedy}", path.display())
}
