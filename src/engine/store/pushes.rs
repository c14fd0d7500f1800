//! The log of pushes: each write to a console that was begun, and how it ended.

use eyre::Result;
use foldhash::HashMap;
use rusqlite::types::{FromSqlError, FromSqlResult};
use rusqlite::{Row, params};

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

/// What a write carries out or takes back, by its number in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    Dismissal(i64),
    Closure(i64),
}

impl Order {
    pub fn number(self) -> i64 {
        match self {
            Order::Dismissal(number) | Order::Closure(number) => number,
        }
    }

    pub fn is_dismissal(self) -> bool {
        matches!(self, Order::Dismissal(_))
    }
}

/// One record in the log of pushes.
#[derive(Clone, Debug, PartialEq)]
pub struct Pushed {
    /// The console's key for the item.
    pub key: String,
    pub order: Order,
    pub id: String,
    pub title: Option<String>,
    pub change: Change,
    pub outcome: PushOutcome,
    pub why: String,
    pub stamp: Stamp,
}

/// The writes of closures and of dismissals as one table. `place` and `number` put them in order.
const LOG: &str = "SELECT source, pushes.key, closure AS about, false AS is_dismissal, id, title, change, outcome,
        pushes.why, who, pushes.at, pushes.number, pushes.number AS place
    FROM pushes CROSS JOIN closures ON closures.number = closure
    UNION ALL SELECT source, pulled_key, dismissal, true, id, title, change, outcome,
        why, who, at, dismissal_pushes.number, after_push
    FROM dismissals CROSS JOIN dismissal_pushes ON dismissals.number = dismissal";

impl Pushed {
    /// From a row of [`LOG`].
    fn read(row: &Row) -> rusqlite::Result<Pushed> {
        const OUTCOMES: [PushOutcome; 4] =
            [PushOutcome::Begun, PushOutcome::Written, PushOutcome::Skipped, PushOutcome::Failed];
        let about = row.get(2)?;
        Ok(Pushed {
            key: row.get(1)?,
            order: if row.get(3)? { Order::Dismissal(about) } else { Order::Closure(about) },
            id: row.get(4)?,
            title: row.get(5)?,
            change: named(&[Change::Close, Change::Reopen], Change::name, row.get(6)?)?,
            outcome: named(&OUTCOMES, PushOutcome::name, row.get(7)?)?,
            why: row.get(8)?,
            stamp: Stamp { who: row.get(9)?, at: timestamp(row.get(10)?) },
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
        const OF_CLOSURE: &str = "INSERT INTO pushes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)";
        const OF_DISMISSAL: &str = "INSERT INTO dismissal_pushes
            VALUES (NULL, ?, (SELECT coalesce(max(number), 0) FROM pushes), ?, ?, ?, ?, ?)";
        let Pushed { key, order, change, outcome, why, stamp: Stamp { who, at }, .. } = pushed;
        let change = change.name();
        let outcome = outcome.name();
        let at = at.as_millisecond();
        self.write(|transaction| match order {
            Order::Closure(number) => {
                transaction.execute(OF_CLOSURE, params![source, key, number, change, outcome, why, who, at])
            }
            Order::Dismissal(number) => {
                transaction.execute(OF_DISMISSAL, params![number, change, outcome, why, who, at])
            }
        })?;
        Ok(())
    }

    /// The closures that the last push to look at them skipped, by their numbers, each with the reason. A closure that
    /// was ever written is not among them.
    pub fn skipped_closures(&self) -> Result<HashMap<i64, String>> {
        const QUERY: &str = "SELECT closure, why FROM pushes WHERE outcome = 'skipped' AND number IN
            (SELECT max(number) FROM pushes WHERE change = 'close' GROUP BY closure HAVING NOT sum(outcome = 'written'))";
        self.read(|connection| connection.prepare(QUERY)?.query_map([], |row| row.try_into())?.collect())
    }

    /// Hands `take` each record of a source's log with its number, oldest first. `key` limits the log to one item.
    /// Closures' records and dismissals' records are numbered apart.
    pub fn each_push(&self, source: &str, key: Option<&str>, take: &mut dyn FnMut(i64, Pushed)) -> Result<()> {
        let of_item = if key.is_some() { "key = ?2" } else { "?2 IS NULL" };
        let query =
            format!("SELECT * FROM ({LOG}) WHERE source = ?1 AND {of_item} ORDER BY place, is_dismissal, number");
        self.read(|connection| {
            let mut statement = connection.prepare_cached(&query)?;
            let mut rows = statement.query(params![source, key])?;
            while let Some(row) = rows.next()? {
                take(row.get(11)?, Pushed::read(row)?);
            }
            Ok(())
        })
    }
}
