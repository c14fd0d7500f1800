//! An item as the store knows it.

use cutline_core::queue::identity::{Identity, Occasion, content_hash};
use cutline_core::queue::sheet_key::SheetKey;
use cutline_core::queue::{Queue, Record, Role, Time, Truth};
use jiff::Timestamp;
use rusqlite::Row;

use super::likeness::Traits;

/// An item, with enough to tell a person which one it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    pub identity: Identity,
    /// A hash of the item's fields, which tells its versions apart.
    pub content: i64,
    /// The id as it is shown to people.
    pub id: String,
    pub title: Option<String>,
    pub time: Option<Time>,
    /// The item's file calls it real, whatever a review says.
    pub labelled_real: bool,
    /// The hashes under which a review of the item is a precedent. Only [`Subject::for_review`] works them out.
    pub(super) likenesses: Vec<i64>,
}

impl Subject {
    /// What [`Subject::read`] takes, in its order.
    pub(super) const COLUMNS: &str = "key, content, id, title, time, labelled_real";

    pub fn of(queue: &Queue, row: usize, record: &Record) -> Subject {
        Subject {
            identity: queue.identity(row, record),
            content: content_hash(record),
            id: queue.id_of(record),
            title: queue.role_text(record, Role::Title),
            time: queue.time_of(row),
            labelled_real: queue.label_of(row) == Truth::Real,
            likenesses: Vec::new(),
        }
    }

    /// [`Subject::of`], for an item that a review is about to be stored for.
    pub fn for_review(queue: &Queue, row: usize, record: &Record) -> Subject {
        Subject { likenesses: Traits::in_queue(queue, record).hashes(), ..Subject::of(queue, row, record) }
    }

    /// Gives an item that was read from a store the likenesses of `in_queue`, if that is the same item.
    pub(crate) fn take_likenesses(&mut self, in_queue: &Subject) {
        let is_same_occasion = self.time == in_queue.time && (self.time.is_some() || self.title == in_queue.title);
        if self.identity.key == in_queue.identity.key && is_same_occasion {
            self.likenesses = in_queue.likenesses.clone();
        }
    }

    /// From a row that starts with [`Subject::COLUMNS`].
    pub(super) fn read(row: &Row) -> rusqlite::Result<Subject> {
        let title: Option<String> = row.get(3)?;
        let time = time_of(row.get(4)?);
        let identity = Identity { key: row.get(0)?, occasion: Occasion::new(time, title.as_deref()) };
        Ok(Subject {
            identity,
            content: row.get(1)?,
            id: row.get(2)?,
            title,
            time,
            labelled_real: row.get(5)?,
            likenesses: Vec::new(),
        })
    }

    /// The item's key in an exported sheet. The key goes by the time and title that a store keeps, so a queue and a
    /// store give the same key.
    pub fn sheet_key(&self) -> SheetKey {
        SheetKey::new(&self.id, &self.identity.key, Occasion::new(self.time, self.title.as_deref()))
    }

    /// The item's time as a store keeps it.
    pub(super) fn milliseconds(&self) -> Option<i64> {
        self.time.map(|time| time.seconds() * 1000)
    }

    pub fn timestamp(&self) -> Option<Timestamp> {
        self.time.map(Time::timestamp)
    }
}

pub(super) fn time_of(milliseconds: Option<i64>) -> Option<Time> {
    Time::from_seconds(milliseconds? / 1000)
}
