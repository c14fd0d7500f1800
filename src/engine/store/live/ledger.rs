//! Enters items and their labels in the ledger, and keeps the sums of each day in step.

use cutline_core::policy::Novelty;
use cutline_core::queue::Truth;
use cutline_core::queue::identity::Identity;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use rusqlite::Connection;

use super::days::{DayChange, DayKey, day_number};
use super::lines::{Fate, Known, Line};
use crate::store::{Judgement, ReviewIndex, Subject};

/// What the running test needs to know of a decided item, beside its fate.
#[derive(Clone, Debug, Default)]
pub(crate) struct Circumstances {
    /// The item's own day, in the policy's zone. `None` when it has no time.
    pub day: Option<Date>,
    /// The label in the item's file.
    pub label: Truth,
    /// Stands for the item's value of a declared group.
    pub incident: Option<i64>,
    /// Stands for the burst that the item seems to be part of.
    pub burst: Option<i64>,
    /// The clock hour of the item's time. `None` when that is only a date.
    pub hour: Option<i64>,
    /// The value that puts the item out of scope.
    pub novelty: Option<Novelty>,
    pub is_unscored: bool,
    /// How many items the row stands for.
    pub weight: u64,
}

impl Circumstances {
    /// What an item's time and title tell. The items with one title in one clock hour are taken for a burst.
    pub(crate) fn at(subject: &Subject, zone: &TimeZone) -> Circumstances {
        let local = subject.timestamp().map(|time| zone.to_datetime(time));
        let has_clock = local.is_some_and(|local| local.time() != jiff::civil::Time::midnight());
        let hour = subject.time.filter(|_| has_clock).map(|time| time.seconds() / 3600);
        let burst = hour.zip(subject.identity.occasion.title).map(|(hour, title)| (title as i64).wrapping_add(hour));
        Circumstances { day: local.map(|local| local.date()), hour, burst, weight: 1, ..Circumstances::default() }
    }
}

/// Under what the items of a transaction are entered.
#[derive(Clone, Copy)]
pub(in crate::store) struct Heading {
    /// The day of an item that has no time.
    pub today: Date,
    /// The number of the last resumption.
    pub start: i64,
    pub sign_off: i64,
}

/// The ledger during one transaction. Nothing is added up until [`Ledger::finish`].
pub(in crate::store) struct Ledger<'a> {
    connection: &'a Connection,
    /// Has the reviews of every item that is entered or labelled.
    reviews: &'a ReviewIndex,
    pub at: Timestamp,
    changes: HashMap<DayKey, DayChange>,
    /// The incidents in which an item has changed.
    incidents: HashSet<i64>,
    /// The expected keys that the ledger has, or that several items of this transaction share. `None` while no keys are
    /// expected, and any key may be known.
    keys_to_look_up: Option<HashSet<&'a str>>,
    /// The lines of the other keys, which are written together at the end.
    new_lines: Vec<Line>,
}

impl<'a> Ledger<'a> {
    pub(in crate::store) fn new(connection: &'a Connection, reviews: &'a ReviewIndex, at: Timestamp) -> Ledger<'a> {
        Ledger {
            connection,
            reviews,
            at,
            changes: HashMap::default(),
            incidents: HashSet::default(),
            keys_to_look_up: None,
            new_lines: Vec::new(),
        }
    }

    /// Takes the key of every item that will be entered, ascending, which saves a look-up and a statement for most new items.
    pub(super) fn expect(&mut self, mut keys: Vec<&'a str>) -> rusqlite::Result<()> {
        let mut to_look_up = HashSet::default();
        keys.dedup_by(|key, before| {
            let is_shared = key == before;
            to_look_up.extend(is_shared.then_some(*key));
            is_shared
        });
        let exist = Line::which_exist(self.connection, &keys)?;
        to_look_up.extend(keys.iter().zip(exist).filter(|(_, exists)| *exists).map(|(key, _)| *key));
        self.new_lines.reserve(keys.len() - to_look_up.len());
        self.keys_to_look_up = Some(to_look_up);
        Ok(())
    }

    pub(in crate::store) fn is_empty(connection: &Connection) -> rusqlite::Result<bool> {
        connection.prepare_cached("SELECT NOT EXISTS (SELECT 1 FROM ledger)")?.query_row([], |row| row.get(0))
    }

    /// Enters an item, and returns whether it is new. An item that comes again changes its line only when it gets further
    /// than before, or brings a label.
    pub(in crate::store) fn enter(
        &mut self,
        subject: &Subject,
        circumstances: &Circumstances,
        fate: Fate,
        heading: Heading,
    ) -> rusqlite::Result<bool> {
        let is_new_key =
            self.keys_to_look_up.as_ref().is_some_and(|keys| !keys.contains(subject.identity.key.as_str()));
        let old = if is_new_key { None } else { Line::of(self.connection, &subject.identity)? };
        if let Some(old) = old.as_ref().filter(|old| old.fate >= fate || old.fate.is_closed()) {
            self.relabel(old, Known::of(circumstances.label))?;
            return Ok(false);
        }
        let identity = old.as_ref().map_or(&subject.identity, |old| &old.identity).clone();
        let label = Known::of(circumstances.label).max(old.as_ref().map_or(Known::Nothing, |old| old.label));
        let day = day_number(circumstances.day.unwrap_or(heading.today));
        let line = Line {
            truth: label,
            is_checked: false,
            is_reopened: false,
            // A closure's own record has its title, and its time is enough to find it here.
            title: subject.title.clone().filter(|_| !fate.is_closed() || subject.time.is_none()),
            identity,
            day: DayKey { day, start: heading.start, sign_off: heading.sign_off },
            fate,
            label,
            is_label_late: false,
            at: self.at.as_millisecond(),
            incident: circumstances.incident,
            burst: circumstances.burst,
            hour: circumstances.hour,
        };
        let line = self.reviewed(line);
        if is_new_key {
            self.count(None, &line);
            self.new_lines.push(line);
        } else {
            self.replace(old.as_ref(), &line)?;
        }
        Ok(old.is_none())
    }

    /// Whether someone has called the item benign already.
    pub(super) fn is_reviewed_benign(&self, identity: &Identity) -> bool {
        let review = self.reviews.review_at(&identity.key, identity.occasion, 0);
        review.is_some_and(|review| review.judgement == Some(Judgement::Benign))
    }

    /// Takes a file's label for an item, if the ledger has the item.
    pub(super) fn label(&mut self, identity: &Identity, label: Truth) -> rusqlite::Result<()> {
        Line::of(self.connection, identity)?.map_or(Ok(()), |old| self.relabel(&old, Known::of(label)))
    }

    /// Works out again the truth of every item with this key, after a review of one.
    pub(super) fn follow_reviews(&mut self, key: &str) -> rusqlite::Result<()> {
        for old in Line::under(self.connection, key)? {
            let new = self.reviewed(old.clone());
            if new != old {
                self.replace(Some(&old), &new)?;
            }
        }
        Ok(())
    }

    fn relabel(&mut self, old: &Line, label: Known) -> rusqlite::Result<()> {
        if label <= old.label {
            return Ok(());
        }
        self.replace(Some(old), &self.reviewed(Line { label, is_label_late: true, ..old.clone() }))
    }

    fn reviewed(&self, line: Line) -> Line {
        let review = self.reviews.review_at(&line.identity.key, line.identity.occasion, 0);
        line.under_review(review.as_ref())
    }

    fn replace(&mut self, old: Option<&Line>, new: &Line) -> rusqlite::Result<()> {
        self.count(old, new);
        new.write(self.connection)
    }

    fn count(&mut self, old: Option<&Line>, new: &Line) {
        for (line, sign) in old.map(|old| (old, -1)).into_iter().chain([(new, 1)]) {
            let change = self.changes.entry(line.day).or_default();
            for (count, adds) in change.counts.iter_mut().zip(line.counts()) {
                *count += sign * i64::from(adds);
            }
            change.has_new_findings |= line.truth >= Known::Unsure;
            self.incidents.extend(line.incident);
        }
        if new.fate == Fate::Sampled && new.is_checked {
            self.changes.entry(new.day).or_default().last_check = self.at.as_millisecond();
        }
    }

    /// Brings the days up to date, and returns whether any item changed.
    pub(in crate::store) fn finish(mut self) -> rusqlite::Result<bool> {
        const DAYS: &str = "SELECT DISTINCT day, start, sign_off FROM ledger WHERE incident = ? AND truth = 3";
        Line::write_new(self.connection, &self.new_lines)?;
        let mut incidents = Vec::from_iter(self.incidents);
        incidents.sort_unstable();
        let mut statement = self.connection.prepare_cached(DAYS)?;
        // An item bears on how the other real items of its incident count, on whichever day they came.
        for incident in incidents {
            let mut rows = statement.query([incident])?;
            while let Some(row) = rows.next()? {
                let key = DayKey { day: row.get(0)?, start: row.get(1)?, sign_off: row.get(2)? };
                self.changes.entry(key).or_default().has_new_findings = true;
            }
        }
        for (key, change) in &self.changes {
            change.write(self.connection, *key)?;
        }
        Ok(!self.changes.is_empty())
    }
}
