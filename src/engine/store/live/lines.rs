//! The rows of the ledger: one for each item that a run has closed or escalated.

use cutline_core::queue::Truth;
use cutline_core::queue::identity::{Identity, Occasion};
use rusqlite::{Connection, OptionalExtension, Row, params};

use super::days::DayKey;
use crate::store::bulk::{Insert, Parameters, in_key_order};
use crate::store::subject::time_of;
use crate::store::{Judgement, Review};

/// The furthest that a run has taken an item. A closure stands whatever later runs decide, since it may have been a miss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    /// A stop, the scope or a review kept the item open.
    Withheld = 0,
    Escalated = 1,
    Closed = 2,
    /// Closed, and marked for a check.
    Sampled = 3,
}

impl Fate {
    pub(super) fn read(number: u8) -> Fate {
        [Fate::Withheld, Fate::Escalated, Fate::Closed, Fate::Sampled][usize::from(number).min(3)]
    }

    pub(super) fn is_closed(self) -> bool {
        self >= Fate::Closed
    }
}

/// What is known of an item's truth. Of two files' labels, the greater stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Known {
    Nothing = 0,
    Benign = 1,
    Unsure = 2,
    Real = 3,
}

impl Known {
    pub(super) fn read(number: u8) -> Known {
        [Known::Nothing, Known::Benign, Known::Unsure, Known::Real][usize::from(number).min(3)]
    }

    pub(super) fn of(truth: Truth) -> Known {
        match truth {
            Truth::Real => Known::Real,
            Truth::Benign => Known::Benign,
            Truth::Unlabelled => Known::Nothing,
        }
    }

    /// A file's label with a review laid over it.
    fn under(self, review: Option<&Review>) -> Known {
        let Some(review) = review else { return self };
        let label = match self {
            Known::Real => Truth::Real,
            Known::Benign => Truth::Benign,
            Known::Nothing | Known::Unsure => Truth::Unlabelled,
        };
        let truth = Known::of(review.truth_over(label));
        if review.judgement == Some(Judgement::Unsure) { truth.max(Known::Unsure) } else { truth }
    }
}

/// One item in the ledger.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Line {
    pub identity: Identity,
    /// Kept only where a label from a sheet needs it to find the item.
    pub title: Option<String>,
    pub day: DayKey,
    pub fate: Fate,
    /// What files have said of the item.
    pub label: Known,
    /// That label came after the item was closed, so it is a check of the closure.
    pub is_label_late: bool,
    pub truth: Known,
    /// When the item met its fate, in milliseconds.
    pub at: i64,
    pub incident: Option<i64>,
    pub burst: Option<i64>,
    pub hour: Option<i64>,
    /// Someone has judged the item, or its label came late. A label that came with a closure is no check of it, since the
    /// policy may have been chosen on that very label.
    pub is_checked: bool,
    pub is_reopened: bool,
}

const COLUMNS: usize = 17;
const SELECT: &str = "SELECT * FROM ledger WHERE key = ?1";

impl Line {
    fn read(row: &Row) -> rusqlite::Result<Line> {
        let title: i64 = row.get(2)?;
        let occasion = Occasion { time: time_of(row.get(1)?), title: (title != 0).then_some(title as u64) };
        Ok(Line {
            identity: Identity { key: row.get(0)?, occasion },
            title: row.get(3)?,
            day: DayKey { day: row.get(4)?, start: row.get(5)?, sign_off: row.get(6)? },
            fate: Fate::read(row.get(7)?),
            label: Known::read(row.get(8)?),
            is_label_late: row.get(9)?,
            truth: Known::read(row.get(10)?),
            at: row.get(11)?,
            incident: row.get(12)?,
            burst: row.get(13)?,
            hour: row.get(14)?,
            is_checked: row.get(15)?,
            is_reopened: row.get(16)?,
        })
    }

    /// The line with the truth that its label and this review give it.
    pub(super) fn under_review(self, review: Option<&Review>) -> Line {
        let is_judged = review.is_some_and(|review| review.judgement.is_some());
        Line {
            truth: self.label.under(review),
            is_checked: is_judged || self.is_label_late,
            is_reopened: review.is_some_and(|review| review.reopened),
            ..self
        }
    }

    /// Every item that has this key.
    pub(super) fn under(connection: &Connection, key: &str) -> rusqlite::Result<Vec<Line>> {
        connection.prepare_cached(SELECT)?.query_map([key], Line::read)?.collect()
    }

    /// The line of this very item. The look-up stays quick when many items share a key.
    pub(super) fn of(connection: &Connection, identity: &Identity) -> rusqlite::Result<Option<Line>> {
        let Identity { key, occasion } = identity;
        let Some(first) = connection.prepare_cached(SELECT)?.query_row([key], Line::read).optional()? else {
            return Ok(None);
        };
        if first.identity.occasion.is_same(*occasion) {
            return Ok(Some(first));
        }
        let (time, title) = stored(*occasion);
        let same_title = "AND time = 0 AND (title = 0 OR title = ?3) AND ?2 NOT NULL";
        let other = if time == 0 { "AND time > ?2 AND title IN (0, ?3)" } else { "AND time = ?2 AND ?3 NOT NULL" };
        for rest in [other, same_title] {
            let mut statement = connection.prepare_cached(&format!("{SELECT} {rest}"))?;
            if let Some(line) = statement.query_row(params![key, time, title], Line::read).optional()? {
                return Ok(Some(line));
            }
        }
        Ok(None)
    }

    /// For each of `keys`, which ascend, whether some line has it. The two lists are walked side by side, with a new
    /// look-up wherever many of the ledger's keys lie between two of these.
    pub(super) fn which_exist(connection: &Connection, keys: &[&str]) -> rusqlite::Result<Vec<bool>> {
        /// A look-up costs about as much as stepping over this many lines.
        const MOST_PASSED: usize = 4;
        let mut from = connection.prepare_cached("SELECT key FROM ledger WHERE key >= ? ORDER BY key")?;
        let mut exist = vec![false; keys.len()];
        let mut place = 0;
        while let Some(key) = keys.get(place) {
            let mut lines = from.query([key])?;
            let mut passed = 0;
            while passed < MOST_PASSED && place < keys.len() {
                let Some(line) = lines.next()? else { return Ok(exist) };
                let found = line.get_ref(0)?.as_str()?;
                passed += 1;
                while let Some(&key) = keys.get(place).filter(|key| **key <= found) {
                    exist[place] = key == found;
                    place += 1;
                    passed = 0;
                }
            }
        }
        Ok(exist)
    }

    /// Adds the line, or replaces the one of its identity.
    pub(super) fn write(&self, connection: &Connection) -> rusqlite::Result<()> {
        let insert = Insert { head: "INSERT OR REPLACE INTO ledger", columns: COLUMNS };
        insert.all(connection, 1, &|_, values| self.add_to(values)).map(drop)
    }

    /// Adds lines whose identities the ledger lacks.
    pub(super) fn write_new(connection: &Connection, lines: &[Line]) -> rusqlite::Result<()> {
        let insert = Insert { head: "INSERT OR FAIL INTO ledger", columns: COLUMNS };
        let order = in_key_order(lines.iter().map(|line| line.identity.key.as_str()));
        insert.all(connection, lines.len(), &|row, values| lines[order[row]].add_to(values)).map(drop)
    }

    fn add_to<'rows>(&'rows self, values: &mut Parameters<'_, '_, 'rows>) -> rusqlite::Result<()> {
        let (time, title) = stored(self.identity.occasion);
        values.add_text(Some(&self.identity.key))?;
        values.add(params![time, title])?;
        values.add_text(self.title.as_deref())?;
        values.add(params![self.day.day, self.day.start, self.day.sign_off, self.fate as u8, self.label as u8])?;
        values.add(params![self.is_label_late, self.truth as u8, self.at, self.incident, self.burst, self.hour])?;
        values.add(params![self.is_checked, self.is_reopened])
    }

    /// What the line adds to each of its day's counts, in the order that `DayChange` writes them.
    pub(super) fn counts(&self) -> [bool; 8] {
        let has_label = self.truth != Known::Nothing;
        let is_sampled = self.fate == Fate::Sampled;
        let is_escalated = self.fate == Fate::Escalated;
        [
            self.fate.is_closed(),
            is_sampled,
            is_sampled && self.is_checked,
            self.fate.is_closed() && has_label,
            is_escalated,
            is_escalated && has_label,
            self.fate == Fate::Withheld,
            self.fate.is_closed() && self.is_reopened && self.truth != Known::Real,
        ]
    }
}

/// An occasion's time and title as the ledger keeps them, with zero for one that is missing.
fn stored(occasion: Occasion) -> (i64, i64) {
    (occasion.time.map_or(0, |time| time.seconds() * 1000), occasion.title.unwrap_or(0) as i64)
}
