//! Stops and resumptions, and the running test that stops a policy by itself.

use cutline_core::policy::live::{Breach, MOST_DAYS_UNCHECKED, breach, held_to};
use eyre::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::days::Course;
use super::sign_offs::latest_sign_off;
use crate::store::stamp::timestamp;
use crate::store::{Stamp, Store};

const MILLISECONDS_IN_A_DAY: i64 = 86_400_000;
/// The stored cause of a row that is a resumption.
const RESUMED: &str = "resumed";

/// Why a store was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopCause {
    ByHand,
    Evidence(Breach),
    /// This many sampled closures wait, and none has been checked for this many days.
    Unchecked {
        waiting: u64,
        days: u64,
    },
}

impl StopCause {
    pub fn name(self) -> &'static str {
        match self {
            StopCause::ByHand => "by_hand",
            StopCause::Evidence(Breach::Sample { .. }) => "sample",
            StopCause::Evidence(Breach::KnownMisses { .. }) => "known_misses",
            StopCause::Unchecked { .. } => "unchecked",
        }
    }

    fn figures(self) -> [u64; 2] {
        match self {
            StopCause::ByHand => [0, 0],
            StopCause::Evidence(Breach::Sample { found, days }) => [found, days],
            StopCause::Evidence(Breach::KnownMisses { missed, incidents }) => [missed, incidents],
            StopCause::Unchecked { waiting, days } => [waiting, days],
        }
    }

    /// A cause that this version does not know still stops.
    fn read(name: &str, count: u64, among: u64) -> StopCause {
        let causes = [
            StopCause::Evidence(Breach::Sample { found: count, days: among }),
            StopCause::Evidence(Breach::KnownMisses { missed: count, incidents: among }),
            StopCause::Unchecked { waiting: count, days: among },
        ];
        causes.into_iter().find(|cause| cause.name() == name).unwrap_or(StopCause::ByHand)
    }
}

/// A stop. Nothing closes until someone resumes the store.
#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub cause: StopCause,
    pub note: Option<String>,
    /// Who stopped it by hand, or whose run or label met the cause.
    pub stamp: Stamp,
}

/// One record in the log of stops.
#[derive(Clone, Debug, PartialEq)]
pub enum Switch {
    Stopped(Stop),
    Resumed { note: String, stamp: Stamp },
}

impl Switch {
    fn read(row: &Row) -> rusqlite::Result<Switch> {
        let name: String = row.get("cause")?;
        let note: Option<String> = row.get("note")?;
        let stamp = Stamp { who: row.get("who")?, at: timestamp(row.get("at")?) };
        if name == RESUMED {
            return Ok(Switch::Resumed { note: note.unwrap_or_default(), stamp });
        }
        let cause = StopCause::read(&name, row.get::<_, i64>("count")? as u64, row.get::<_, i64>("among")? as u64);
        Ok(Switch::Stopped(Stop { cause, note, stamp }))
    }

    fn write(&self, connection: &Connection) -> rusqlite::Result<()> {
        let (name, [count, among], note, stamp) = match self {
            Switch::Stopped(Stop { cause, note, stamp }) => (cause.name(), cause.figures(), note.as_ref(), stamp),
            Switch::Resumed { note, stamp } => (RESUMED, [0, 0], Some(note), stamp),
        };
        let values = params![name, count as i64, among as i64, note, stamp.who, stamp.at.as_millisecond()];
        connection.execute("INSERT INTO stops VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).map(drop)
    }
}

/// How far behind the checking of the sample is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Backlog {
    /// The sampled closures that wait for a label.
    pub closures: u64,
    /// The whole days that the oldest of them has waited.
    pub oldest_days: u64,
    /// The whole days for which a closure has waited while none was checked. `None` when that cannot stop the policy,
    /// since none waits or the policy was saved without a share.
    pub idle_days: Option<u64>,
}

impl Store {
    /// The stop that holds at `now`, whether it is recorded or only due. This reads a row for each day, and writes nothing.
    pub fn stop_in_force(&self, now: Timestamp) -> Result<Option<Stop>> {
        self.read(|connection| stop_in_force(connection, &Stamp { who: "cutline".to_owned(), at: now }))
    }

    /// Runs the test, records a stop that is due, and returns the stop that holds.
    pub fn run_the_test(&mut self, stamp: &Stamp) -> Result<Option<Stop>> {
        self.write(|transaction| record_what_is_due(transaction, stamp))
    }

    /// Stops the store by hand, also when it is stopped already, so that the person and the note are on record.
    pub fn stop(&mut self, note: Option<&str>, stamp: &Stamp) -> Result<()> {
        let stop = Stop { cause: StopCause::ByHand, note: note.map(String::from), stamp: stamp.clone() };
        self.write(|transaction| {
            record_what_is_due(transaction, stamp)?;
            Switch::Stopped(stop).write(transaction)
        })
    }

    /// Lifts the stop and returns it. The tests that stop a policy start again from the next items. A store that is not
    /// stopped is left as it is, so that nobody can set those tests back unseen.
    pub fn resume(&mut self, note: &str, stamp: &Stamp) -> Result<Option<Stop>> {
        self.write(|transaction| {
            let stop = record_what_is_due(transaction, stamp)?;
            if stop.is_some() {
                Switch::Resumed { note: note.to_owned(), stamp: stamp.clone() }.write(transaction)?;
            }
            Ok(stop)
        })
    }

    /// Records another store's stop, unless that was done before. So a resumption here lifts it for good.
    pub(in crate::store) fn take_over_stop(&mut self, stop: Stop) -> Result<()> {
        let switch = Switch::Stopped(stop);
        if self.switches()?.contains(&switch) { Ok(()) } else { self.write(|transaction| switch.write(transaction)) }
    }

    pub(crate) fn recorded_stop(&self) -> Result<Option<Stop>> {
        self.read(recorded_stop)
    }

    /// Every stop and resumption, oldest first.
    pub(crate) fn switches(&self) -> Result<Vec<Switch>> {
        const ALL: &str = "SELECT * FROM stops ORDER BY number";
        self.read(|connection| connection.prepare(ALL)?.query_map([], Switch::read)?.collect())
    }

    /// The store's days, and how far behind its sample is at `now`.
    pub(crate) fn course(&self, now: Timestamp) -> Result<(Course, Backlog)> {
        self.read(|connection| {
            let course = Course::read(connection, last_start(connection)?.number)?;
            let backlog = backlog(connection, &course, now)?;
            Ok((course, backlog))
        })
    }
}

/// The last resumption. Both fields are zero when there has been none.
#[derive(Default)]
pub(in crate::store) struct Start {
    pub number: i64,
    at: i64,
}

pub(in crate::store) fn last_start(connection: &Connection) -> rusqlite::Result<Start> {
    const LAST: &str = "SELECT number, at FROM stops WHERE cause = ? ORDER BY number DESC LIMIT 1";
    let mut statement = connection.prepare_cached(LAST)?;
    let start = statement.query_row([RESUMED], |row| Ok(Start { number: row.get(0)?, at: row.get(1)? }));
    Ok(start.optional()?.unwrap_or_default())
}

/// The first stop since the last resumption, which is the one that says why.
pub(in crate::store) fn recorded_stop(connection: &Connection) -> rusqlite::Result<Option<Stop>> {
    const FIRST: &str = "SELECT * FROM stops WHERE number > ? ORDER BY number LIMIT 1";
    let first = connection.prepare_cached(FIRST)?.query_row([last_start(connection)?.number], Switch::read);
    Ok(if let Some(Switch::Stopped(stop)) = first.optional()? { Some(stop) } else { None })
}

fn stop_in_force(connection: &Connection, stamp: &Stamp) -> rusqlite::Result<Option<Stop>> {
    if let Some(stop) = recorded_stop(connection)? {
        return Ok(Some(stop));
    }
    let course = Course::read(connection, last_start(connection)?.number)?;
    let Backlog { closures, idle_days, .. } = backlog(connection, &course, stamp.at)?;
    let overdue = idle_days.filter(|&days| days >= MOST_DAYS_UNCHECKED as u64);
    let cause =
        breach_in(connection, &course)?.or(overdue.map(|days| StopCause::Unchecked { waiting: closures, days }));
    Ok(cause.map(|cause| Stop { cause, note: None, stamp: stamp.clone() }))
}

fn breach_in(connection: &Connection, course: &Course) -> rusqlite::Result<Option<StopCause>> {
    let Some(sign_off) = latest_sign_off(connection)? else { return Ok(None) };
    let days = held_to(&course.since_start, sign_off.max_miss);
    Ok(breach(&days, sign_off.max_miss).map(StopCause::Evidence))
}

fn record_what_is_due(connection: &Connection, stamp: &Stamp) -> rusqlite::Result<Option<Stop>> {
    let is_recorded = recorded_stop(connection)?.is_some();
    let stop = stop_in_force(connection, stamp)?;
    if let Some(stop) = stop.as_ref().filter(|_| !is_recorded) {
        Switch::Stopped(stop.clone()).write(connection)?;
    }
    Ok(stop)
}

/// Records a stop that the labels call for. An unchecked sample is no such stop, since labels have just come.
pub(super) fn record_breach(connection: &Connection, stamp: &Stamp) -> rusqlite::Result<()> {
    if recorded_stop(connection)?.is_some() {
        return Ok(());
    }
    let course = Course::read(connection, last_start(connection)?.number)?;
    let Some(cause) = breach_in(connection, &course)? else { return Ok(()) };
    Switch::Stopped(Stop { cause, note: None, stamp: stamp.clone() }).write(connection)
}

fn backlog(connection: &Connection, course: &Course, now: Timestamp) -> rusqlite::Result<Backlog> {
    const OLDEST: &str = "SELECT min(oldest), min(oldest) FILTER (WHERE share NOT NULL) FROM (SELECT share,
        (SELECT min(at) FROM ledger WHERE sign_off = sign_offs.number AND fate = 3 AND NOT is_checked) AS oldest FROM sign_offs)";
    let (oldest, oldest_with_share): (Option<i64>, Option<i64>) =
        connection.prepare_cached(OLDEST)?.query_row([], |row| row.try_into())?;
    let last_activity = course.last_check.max(last_start(connection)?.at);
    Ok(Backlog {
        closures: course.days.iter().map(|day| day.counts.sampled - day.counts.checked).sum(),
        oldest_days: oldest.map_or(0, |since| days_since(since, now)),
        idle_days: oldest_with_share.map(|since| days_since(since.max(last_activity), now)),
    })
}

fn days_since(milliseconds: i64, now: Timestamp) -> u64 {
    ((now.as_millisecond() - milliseconds) / MILLISECONDS_IN_A_DAY).max(0) as u64
}
