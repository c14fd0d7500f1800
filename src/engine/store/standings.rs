//! How the latest run decided each item that was pulled from a console and has been closed at some time.
//!
//! Closures and escalations are each stored once however often they recur, so they cannot tell which came last. A push
//! needs to know: it must not close what has been escalated since, and must reopen such an item if it is closed already.

use cutline_core::policy::Rule;
use cutline_core::queue::pulled::Stamps;
use eyre::Result;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, OptionalExtension, params};

use super::{BareClosure, Batch, DecidedItem, Store, Subject};

/// How a run left an item, from the least to the most open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Closed,
    /// The item was escalated with no new evidence, as when nobody asked the triager about an item that is closed.
    Withheld,
    /// The item was escalated on evidence, so its closure in the console is wrong by now.
    Escalated,
}

impl Standing {
    fn name(self) -> &'static str {
        match self {
            Standing::Closed => "closed",
            Standing::Withheld => "withheld",
            Standing::Escalated => "escalated",
        }
    }

    /// Whether an escalation is evidence against a closure. `closed` is the item as it was when it was closed.
    fn of_escalation(escalated: &DecidedItem, closed: &DecidedItem) -> Standing {
        let on_evidence = [Rule::Floor, Rule::KeptByException, Rule::Verdict, Rule::Bar].map(Rule::name);
        let has_unknown_severity =
            escalated.rule() == Rule::Unreadable.name() && escalated.severity() != closed.severity();
        if on_evidence.contains(&escalated.rule()) || has_unknown_severity {
            Standing::Escalated
        } else {
            Standing::Withheld
        }
    }
}

impl FromSql for Standing {
    fn column_result(value: ValueRef) -> FromSqlResult<Standing> {
        let name = value.as_str()?;
        let all = [Standing::Closed, Standing::Withheld, Standing::Escalated];
        all.into_iter().find(|standing| standing.name() == name).ok_or(FromSqlError::InvalidType)
    }
}

/// The last change in how an item stands.
#[derive(Clone, Debug, PartialEq)]
pub struct StandingChange {
    pub standing: Standing,
    /// The number of the closure that was made last.
    pub closure: i64,
    /// The number of the last record in the log of pushes when the standing changed.
    pub after_push: i64,
    /// The rule in words.
    pub why: String,
}

impl Store {
    /// `None` for an item that no run has decided since the store reached version 4.
    pub fn last_turn(&self, source: &str, key: &str) -> Result<Option<StandingChange>> {
        self.read(|connection| last_turn(connection, source, key))
    }

    /// For a closure that has no [`StandingChange`]: whether its item may have been escalated after it. Under the closure's own
    /// policy the order is not known, and doubt keeps the item open.
    pub fn may_be_overruled(&self, closure: &BareClosure) -> Result<bool> {
        const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM escalations
            WHERE labelled_real IN (0, 1) AND key = ?1 AND time IN (0, ?2)
            AND (SELECT max(number) FROM runs WHERE runs.policy = escalations.policy) >= ?3)";
        let subject = &closure.entry.subject;
        self.read(|connection| {
            let values = params![subject.identity.key, subject.milliseconds(), closure.run_number];
            connection.prepare_cached(QUERY)?.query_row(values, |row| row.get(0))
        })
    }
}

/// Notes that a run has closed an item, whose closure the store has by now.
pub(super) fn note_closure(connection: &Connection, run: i64, entry: &DecidedItem) -> rusqlite::Result<()> {
    const NUMBER: &str = "SELECT number FROM closures WHERE key = ? AND content = ?";
    const STAMPED: &str = "INSERT OR IGNORE INTO stamped_closures VALUES (?, ?)";
    let Some(stamps) = Stamps::in_json(entry.item()) else { return Ok(()) };
    let values = params![entry.subject.identity.key, entry.subject.content];
    let closure = connection.prepare_cached(NUMBER)?.query_row(values, |row| row.get(0))?;
    connection.prepare_cached(STAMPED)?.execute([entry.subject.content, closure])?;
    if let Some(last) = last_turn(connection, &stamps.source, &stamps.key)?
        && last.standing == Standing::Closed
        && last.closure == closure
        && !was_pushed_after(connection, &stamps, last.after_push)?
    {
        return Ok(());
    }
    add_turn(connection, &stamps, closure, run, Standing::Closed, entry.why())
}

/// Notes which of a run's escalated items had been closed.
pub(super) fn note_escalations(connection: &Connection, run: i64, batch: &Batch) -> rusqlite::Result<()> {
    const HAS_CONSOLE: &str = "SELECT EXISTS (SELECT 1 FROM standings) OR EXISTS (SELECT 1 FROM pushes)";
    // Most stores never meet a console, and a look-up for each escalation would slow their runs.
    if !connection.prepare_cached(HAS_CONSOLE)?.query_row([], |row| row.get::<_, bool>(0))? {
        return Ok(());
    }
    for entry in batch.items_handed_on() {
        for (closure, closed) in closures_of(connection, entry)? {
            let Some(stamps) = Stamps::in_json(closed.item()) else { continue };
            let standing = Standing::of_escalation(entry, &closed);
            let last = last_turn(connection, &stamps.source, &stamps.key)?;
            if last.is_none_or(|last| last.standing < standing) {
                add_turn(connection, &stamps, closure, run, standing, entry.why())?;
            }
        }
    }
    Ok(())
}

/// An item's closures with their numbers, newest first. The item's stamps find them whatever field is read as the id,
/// and its identity finds them when it comes in an export without stamps.
fn closures_of(connection: &Connection, entry: &DecidedItem) -> rusqlite::Result<Vec<(i64, DecidedItem)>> {
    let stamps = Stamps::in_json(entry.item());
    if let Some(stamps) = &stamps
        && let Some(last) = last_turn(connection, &stamps.source, &stamps.key)?
    {
        return closures_where(connection, "number", &last.closure);
    }
    let mut closures = closures_where(connection, "key", &entry.subject.identity.key)?;
    closures.retain(|(_, closed)| is_same_item(&entry.subject, stamps.as_ref(), closed));
    Ok(closures)
}

fn is_same_item(subject: &Subject, stamps: Option<&Stamps>, closed: &DecidedItem) -> bool {
    match stamps {
        Some(own) => Stamps::in_json(closed.item()).is_some_and(|its| its.source == own.source && its.key == own.key),
        None => subject.identity.occasion.is_same(closed.subject.identity.occasion),
    }
}

fn closures_where(
    connection: &Connection,
    column: &str,
    value: &dyn rusqlite::ToSql,
) -> rusqlite::Result<Vec<(i64, DecidedItem)>> {
    let query =
        format!("SELECT {}, number FROM closures WHERE {column} = ? ORDER BY number DESC", DecidedItem::COLUMNS);
    let mut statement = connection.prepare_cached(&query)?;
    statement.query_map([value], |row| Ok((row.get("number")?, DecidedItem::read(row)?)))?.collect()
}

fn last_turn(connection: &Connection, source: &str, key: &str) -> rusqlite::Result<Option<StandingChange>> {
    const LAST: &str = "SELECT standing, closure, after_push, why FROM standings
        WHERE source = ? AND key = ? ORDER BY number DESC LIMIT 1";
    let turn = connection.prepare_cached(LAST)?.query_row([source, key], |row| {
        Ok(StandingChange { standing: row.get(0)?, closure: row.get(1)?, after_push: row.get(2)?, why: row.get(3)? })
    });
    turn.optional()
}

fn was_pushed_after(connection: &Connection, stamps: &Stamps, push: i64) -> rusqlite::Result<bool> {
    const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM pushes WHERE source = ? AND key = ? AND number > ?)";
    connection.prepare_cached(QUERY)?.query_row(params![stamps.source, stamps.key, push], |row| row.get(0))
}

fn add_turn(
    connection: &Connection,
    stamps: &Stamps,
    closure: i64,
    run: i64,
    standing: Standing,
    why: &str,
) -> rusqlite::Result<()> {
    const INSERT: &str =
        "INSERT INTO standings VALUES (NULL, ?, ?, ?, ?, (SELECT coalesce(max(number), 0) FROM pushes), ?, ?)";
    let values = params![stamps.source, stamps.key, closure, run, standing.name(), why];
    connection.prepare_cached(INSERT)?.execute(values).map(drop)
}
