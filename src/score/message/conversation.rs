//! A message among the others of its thread, for reading.

use cutline_core::queue::{Queue, Record, Time};
use eyre::Result;

use super::own_text::{self, PartKind};
use super::scorer::MessageScorer;
use crate::Model;

/// How many messages of a thread are read on each side of the one in view.
const NEIGHBOURS: usize = 15;

pub struct Conversation {
    /// The first that any of its messages has.
    pub subject: String,
    /// Oldest first.
    pub turns: Vec<Turn>,
    /// The place among `turns` of the message that was asked about.
    pub current: usize,
    /// How many messages the whole thread has.
    pub len: usize,
}

pub struct Turn {
    pub sender: String,
    pub sent: Option<Time>,
    pub body: String,
    /// Without quoted replies, signatures and footers.
    pub own_text: String,
}

fn scorer(model: &Model) -> Option<&MessageScorer> {
    model.scorer.as_any().downcast_ref()
}

/// `None` under any other model.
pub fn conversation(model: &Model, queue: &Queue, row: usize) -> Result<Option<Conversation>> {
    let Some(scorer) = scorer(model) else { return Ok(None) };
    let thread = scorer.threads.around(row);
    let place = thread.iter().position(|&other| other == row).unwrap_or(0);
    let first = place.saturating_sub(NEIGHBOURS);
    let rows = &thread[first..thread.len().min(place + NEIGHBOURS + 1)];
    let records = queue.records(rows)?;
    let turn = |(&row, record): (&usize, &Record)| {
        let message = scorer.fields.in_record(record);
        let own =
            own_text::parts(&message.body, message.sender()).into_iter().filter(|part| part.kind == PartKind::Own);
        Turn {
            sender: message.sender().to_owned(),
            sent: scorer.arrival(row),
            own_text: own.map(|part| &message.body[part.range]).collect(),
            body: message.body.to_string(),
        }
    };
    let mut subjects = records.iter().map(|record| scorer.fields.in_record(record).subject.into_owned());
    Ok(Some(Conversation {
        subject: subjects.find(|subject| !subject.is_empty()).unwrap_or_default(),
        turns: rows.iter().zip(&records).map(turn).collect(),
        current: place - first,
        len: thread.len(),
    }))
}

/// For each row, the first row of its thread. `None` under any other model.
pub fn thread_starts(model: &Model) -> Option<Vec<usize>> {
    let threads = &scorer(model)?.threads;
    let mut starts = vec![0; threads.oldest_first().len()];
    let mut first_of = foldhash::HashMap::default();
    for &row in threads.oldest_first() {
        starts[row] = threads.key(row).map_or(row, |key| *first_of.entry(key).or_insert(row));
    }
    Some(starts)
}
