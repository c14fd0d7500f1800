//! The log of pushes: each write to a console that was begun, and how it ended.

use eyre::Result;
use rusqlite::params;
use rusqlite::types::{FromSqlError, FromSqlResult};

use super::stamp::timestamp;
use super::{Stamp, Store};

/// What a push does to an item in its console.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Close,
    Reopen,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Change::Close => "close",
            Change::Reopen => "reopen",
        }
    }
}

/// How far a write to a console got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PushOutcome {
    /// Logged before the write is sent.
    Begun,
    Written,
    /// The item needs no write, or must not be written.
    Skipped,
    /// The next push tries the item again.
    Failed,
}

impl PushOutcome {
    pub fn name(self) -> &'static str {
        match self {
            PushOutcome::Begun => "begun",
            PushOutcome::Written => "written",
            PushOutcome::Skipped => "skipped",
            PushOutcome::Failed => "failed",
        }
    }
}

/// One record in the log of pushes.
#[derive(Clone, Debug, PartialEq)]
pub struct Pushed {
    /// The console's key for the item.
    pub key: String,
    /// The number of the closure that the write is about. The id and the title are that closure's.
    pub closure: i64,
    pub id: String,
    pub title: Option<String>,
    pub change: Change,
    pub outcome: PushOutcome,
    pub why: String,
    pub stamp: Stamp,
}

impl Pushed {
    /// From a row of the query in [`Store::each_push`].
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Pushed> {
        const OUTCOMES: [PushOutcome; 4] =
            [PushOutcome::Begun, PushOutcome::Written, PushOutcome::Skipped, PushOutcome::Failed];
        Ok(Pushed {
            key: row.get(0)?,
            closure: row.get(1)?,
            id: row.get(2)?,
            title: row.get(3)?,
            change: named(&[Change::Close, Change::Reopen], Change::name, row.get(4)?)?,
            outcome: named(&OUTCOMES, PushOutcome::name, row.get(5)?)?,
            why: row.get(6)?,
            stamp: Stamp { who: row.get(7)?, at: timestamp(row.get(8)?) },
        })
    }
}

/// The value among `all` whose stored name is `text`.
fn named<T: Copy>(all: &[T], name: fn(T) -> &'static str, text: String) -> FromSqlResult<T> {
    all.iter().copied().find(|each| name(*each) == text).ok_or(FromSqlError::InvalidType)
}

impl Store {
    /// Adds a record to a source's log. The record is on disk when this returns.
    pub fn log_push(&mut self, source: &str, pushed: &Pushed) -> Result<()> {
        let Pushed { key, closure, change, outcome, why, stamp: Stamp { who, at }, .. } = pushed;
        let change = change.name();
        let outcome = outcome.name();
        let at = at.as_millisecond();
        self.write(|transaction| {
            let values = params![source, key, closure, change, outcome, why, who, at];
            transaction.execute("INSERT INTO pushes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
        })
    }

    /// Hands `take` each record of a source's log with its number, oldest first.
    pub fn each_push(&self, source: &str, mut take: impl FnMut(i64, Pushed)) -> Result<()> {
        self.read(|connection| {
            let mut statement = connection.prepare(
                "SELECT pushes.key, closure, id, title, change, outcome, pushes.why, who, pushes.at, pushes.number
                 FROM pushes JOIN closures ON closures.number = closure WHERE source = ? ORDER BY pushes.number",
            )?;
            let mut rows = statement.query([source])?;
            while let Some(row) = rows.next()? {
                take(row.get(9)?, Pushed::read(row)?);
            }
            Ok(())
        })
    }
}
