//! The ledger's sums for each day, which are all that the running test reads.

use cutline_core::policy::live::{Day, DayCounts, Findings, RealItem, Sighting};
use jiff::civil::Date;
use rusqlite::{Connection, Row, params};

/// Names a row of sums: one day's items, between two resumptions, under one sign-off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct DayKey {
    pub day: i32,
    pub start: i64,
    pub sign_off: i64,
}

/// Such as 20260401.
pub(super) fn day_number(date: Date) -> i32 {
    i32::from(date.year()) * 10_000 + i32::from(date.month()) * 100 + i32::from(date.day())
}

pub(super) fn date_of(day: i32) -> Date {
    Date::new((day / 10_000) as i16, (day / 100 % 100) as i8, (day % 100) as i8).unwrap_or_default()
}

/// How one transaction changes a row of sums.
#[derive(Default)]
pub(super) struct DayChange {
    pub counts: [i64; 8],
    /// When one of the day's sampled closures was checked, in milliseconds, or zero.
    pub last_check: i64,
    /// The day's real items have changed, so its incidents must be counted again.
    pub has_new_findings: bool,
}

impl DayChange {
    pub(super) fn write(&self, connection: &Connection, key: DayKey) -> rusqlite::Result<()> {
        const ADD: &str = "INSERT INTO days
            (day, start, sign_off, closed, sampled, checked, labelled, escalated, answered, withheld, reopened, last_check)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
            ON CONFLICT DO UPDATE SET closed = closed + ?4, sampled = sampled + ?5, checked = checked + ?6,
            labelled = labelled + ?7, escalated = escalated + ?8, answered = answered + ?9, withheld = withheld + ?10,
            reopened = reopened + ?11, last_check = max(last_check, ?12)";
        let counts = [i64::from(key.day), key.start, key.sign_off].into_iter().chain(self.counts);
        connection.prepare_cached(ADD)?.execute(rusqlite::params_from_iter(counts.chain([self.last_check])))?;
        if self.has_new_findings { count_findings(connection, key) } else { Ok(()) }
    }
}

fn count_findings(connection: &Connection, key: DayKey) -> rusqlite::Result<()> {
    // An incident counts on the first day that has a real item of the same fate. One that was escalated is no miss,
    // unless every escalation of it has turned out benign.
    const REAL: &str = "SELECT iif(is_checked, fate, min(fate, 2)), truth = 2, incident, burst, hour, incident NOT NULL AND (
            EXISTS (SELECT 1 FROM ledger WHERE incident = own.incident AND truth = 3 AND fate = own.fate AND day < own.day)
            OR own.fate >= 2 AND EXISTS (
                SELECT 1 FROM ledger WHERE incident = own.incident AND truth IN (0, 2, 3) AND fate < 2))
        FROM ledger AS own WHERE truth >= 2 AND day = ? AND start = ? AND sign_off = ? AND fate > 0";
    const SET: &str = "UPDATE days SET caught = ?, caught_bursts = ?, doubted = ?, found = ?, found_bursts = ?,
        known = ?, known_bursts = ? WHERE day = ? AND start = ? AND sign_off = ?";
    let mut statement = connection.prepare_cached(REAL)?;
    let items = statement.query_map(params![key.day, key.start, key.sign_off], real_item)?;
    let Findings { caught, caught_bursts, doubted, found, found_bursts, known, known_bursts } =
        Findings::of(&items.collect::<rusqlite::Result<Vec<_>>>()?);
    let counts = [caught, caught_bursts, doubted, found, found_bursts, known, known_bursts].map(|count| count as i64);
    let values = counts.into_iter().chain([i64::from(key.day), key.start, key.sign_off]);
    connection.prepare_cached(SET)?.execute(rusqlite::params_from_iter(values)).map(drop)
}

fn real_item(row: &Row) -> rusqlite::Result<RealItem> {
    let sighting = match row.get::<_, u8>(0)? {
        1 => Sighting::Escalated,
        2 => Sighting::Outside,
        _ => Sighting::Sampled,
    };
    Ok(RealItem {
        sighting,
        is_unsure: row.get(1)?,
        incident: row.get(2)?,
        burst: row.get(3)?,
        hour: row.get(4)?,
        is_accounted_for: row.get(5)?,
    })
}

/// Every day of a store's policies, in order.
#[derive(Default)]
pub(crate) struct Course {
    pub days: Vec<Day>,
    /// The days of the items that came since the last resumption, which are all that can stop a policy.
    pub since_start: Vec<Day>,
    /// When a sampled closure was last checked, in milliseconds, or zero.
    pub(super) last_check: i64,
}

impl Course {
    pub(super) fn read(connection: &Connection, start: i64) -> rusqlite::Result<Course> {
        const DAYS: &str = "SELECT days.*, incidents_per_escalation, minutes, max_miss
            FROM days JOIN sign_offs ON sign_offs.number = sign_off ORDER BY day, start, sign_off";
        let mut course = Course::default();
        let mut statement = connection.prepare_cached(DAYS)?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let day = read_day(row)?;
            course.days.push(day);
            if row.get::<_, i64>("start")? == start {
                course.since_start.push(day);
            }
            course.last_check = course.last_check.max(row.get("last_check")?);
        }
        Ok(course)
    }
}

fn count_in(row: &Row, column: &str) -> rusqlite::Result<u64> {
    row.get::<_, i64>(column).map(|count| count as u64)
}

fn read_day(row: &Row) -> rusqlite::Result<Day> {
    Ok(Day {
        date: date_of(row.get("day")?),
        counts: DayCounts {
            closed: count_in(row, "closed")?,
            sampled: count_in(row, "sampled")?,
            checked: count_in(row, "checked")?,
            labelled: count_in(row, "labelled")?,
            escalated: count_in(row, "escalated")?,
            answered: count_in(row, "answered")?,
            withheld: count_in(row, "withheld")?,
            reopened: count_in(row, "reopened")?,
        },
        findings: Findings {
            caught: count_in(row, "caught")?,
            caught_bursts: count_in(row, "caught_bursts")?,
            doubted: count_in(row, "doubted")?,
            found: count_in(row, "found")?,
            found_bursts: count_in(row, "found_bursts")?,
            known: count_in(row, "known")?,
            known_bursts: count_in(row, "known_bursts")?,
        },
        incidents_per_escalation: row.get("incidents_per_escalation")?,
        minutes: row.get("minutes")?,
        max_miss: row.get("max_miss")?,
    })
}
