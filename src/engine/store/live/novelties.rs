//! Counts the items that were outside a policy's scope, by the value that put them there.

use cutline_core::policy::Novelty;
use eyre::Result;
use jiff::civil::Date;
use rusqlite::{Connection, Row, params};

use super::days::{date_of, day_number};
use crate::store::Store;

/// A rule or a triager that a policy had never seen, and how often it has come.
#[derive(Clone, Debug, PartialEq)]
pub struct NoveltyCount {
    pub novelty: Novelty,
    pub items: u64,
    pub first_day: Date,
    pub last_day: Date,
}

impl NoveltyCount {
    /// The items a day, from the first day to the last.
    pub fn per_day(&self) -> f64 {
        let days = self.last_day.duration_since(self.first_day).as_hours() / 24 + 1;
        self.items as f64 / days as f64
    }

    fn read(row: &Row) -> rusqlite::Result<NoveltyCount> {
        Ok(NoveltyCount {
            novelty: Novelty { name: row.get(0)?, value: row.get(1)? },
            items: row.get::<_, i64>(2)? as u64,
            first_day: date_of(row.get(3)?),
            last_day: date_of(row.get(4)?),
        })
    }
}

/// Counts one new item, and returns whether it is the first with its value.
pub(in crate::store) fn count(connection: &Connection, novelty: &Novelty, day: Date) -> rusqlite::Result<bool> {
    const COUNT: &str = "INSERT INTO novelties VALUES (?1, ?2, 1, ?3, ?3) ON CONFLICT DO UPDATE
        SET items = items + 1, first_day = min(first_day, ?3), last_day = max(last_day, ?3) RETURNING items = 1";
    let values = params![novelty.name, novelty.value, day_number(day)];
    connection.prepare_cached(COUNT)?.query_row(values, |row| row.get(0))
}

impl Store {
    /// Every value that has been out of scope, the most frequent first.
    pub(crate) fn novelties(&self) -> Result<Vec<NoveltyCount>> {
        const ALL: &str = "SELECT * FROM novelties ORDER BY items DESC, name, value";
        self.read(|connection| connection.prepare(ALL)?.query_map([], NoveltyCount::read)?.collect())
    }
}
