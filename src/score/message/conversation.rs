//! A message among the others of its thread, for reading.

use cutline_core::queue::{Queue, Record, Time};
use eyre::Result;

use super::mailbox::Mailbox;
use super::own_text::{self, PartKind};
use crate::Model;

/// How many messages of a thread are read on each side of the one in view.
const NEIGHBOURS: usize = 15;

/// The part of a thread that is near one message.
pub struct Conversation {
    /// The first subject that any of the messages has.
    pub subject: String,
    /// Oldest first.
    pub turns: Vec<Turn>,
    /// The place among `turns` of the message that was asked about.
    pub current: usize,
    /// How many messages the whole thread has.
    pub len: usize,
}

/// One message of a conversation.
pub struct Turn {
    pub sender: String,
    pub sent: Option<Time>,
    pub body: String,
    /// The body without quoted replies, signatures and footers.
    pub own_text: String,
}

impl Model {
    /// The thread around one item. `None` under a model that knows no threads.
    pub fn conversation(&self, queue: &Queue, row: usize) -> Result<Option<Conversation>> {
        let Some(mailbox) = Mailbox::behind(self) else { return Ok(None) };
        let thread = mailbox.threads.around(row);
        let place = thread.iter().position(|&other| other == row).unwrap_or(0);
        let first = place.saturating_sub(NEIGHBOURS);
        let rows = &thread[first..thread.len().min(place + NEIGHBOURS + 1)];
        let records = queue.records(rows)?;
        let mut subjects = records.iter().map(|record| mailbox.fields.in_record(record).subject.into_owned());
        Ok(Some(Conversation {
            subject: subjects.find(|subject| !subject.is_empty()).unwrap_or_default(),
            turns: rows.iter().zip(&records).map(|(&row, record)| Turn::of(mailbox, row, record)).collect(),
            current: place - first,
            len: thread.len(),
        }))
    }

    /// For each row, the first row of its thread. `None` under a model that knows no threads.
    pub fn thread_starts(&self) -> Option<Vec<usize>> {
        let threads = &Mailbox::behind(self)?.threads;
        let mut starts = vec![0; threads.oldest_first().len()];
        let mut first_of = foldhash::HashMap::default();
        for &row in threads.oldest_first() {
            starts[row] = threads.key(row).map_or(row, |key| *first_of.entry(key).or_insert(row));
        }
        Some(starts)
    }
}

impl Turn {
    fn of(mailbox: &Mailbox, row: usize, record: &Record) -> Turn {
        let message = mailbox.fields.in_record(record);
        let parts = own_text::parts(&message.body, message.sender());
        let own = parts.into_iter().filter(|part| part.kind == PartKind::Own);
        Turn {
            sender: message.sender().to_owned(),
            sent: mailbox.arrival(row),
            own_text: own.map(|part| &message.body[part.range]).collect(),
            body: message.body.to_string(),
        }
    }
}
