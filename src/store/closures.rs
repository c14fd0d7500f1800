//! What a policy did: its runs, and each item that they closed, escalated or excluded.

use std::sync::Arc;

use color_eyre::eyre::Result;
use jiff::Timestamp;
use rusqlite::{Row, Transaction, params};

use super::{Identity, Review, ReviewIndex, Stamp, Store, Subject, timestamp};

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// As a policy file.
    pub text: String,
    /// The part that decides: the cut, bar, floor and model.
    pub decides: String,
    pub in_words: String,
}

/// One use of a policy on a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub number: i64,
    pub policy_number: i64,
    pub policy: Policy,
    pub queue: String,
    /// The share of its closures that is marked for a person to check.
    pub share: f64,
    pub stamp: Stamp,
}

/// An item, and the grounds for its outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub subject: Subject,
    pub time: Option<Timestamp>,
    pub severity: Option<String>,
    /// The triager's.
    pub reason: Option<String>,
    pub confidence: Option<f64>,
    pub score: Option<f64>,
    pub rule: String,
    /// The rule in words.
    pub why: String,
    /// A JSON array of steps, each with a name and points.
    pub breakdown: String,
    /// A JSON array of names.
    pub flags: String,
    /// Such as `alerts.csv line 12`.
    pub place: String,
    /// A JSON object of all its fields.
    pub item: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub number: i64,
    pub at: Timestamp,
    /// It is marked for a person to check.
    pub sampled: bool,
    pub entry: Entry,
    pub run: Arc<Run>,
    pub review: Option<Review>,
}

pub struct Escalation {
    pub key: String,
    pub labelled_real: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exclusion {
    pub identity: Identity,
    pub id: String,
    pub why: String,
}

/// What became of the closures of one transaction.
#[derive(Debug, Default)]
pub struct Logged {
    pub new: u64,
    pub sampled: u64,
    /// Those that the store had already.
    pub known: u64,
    /// Those that someone held open at the last moment, by their place among the closures.
    pub held: Vec<(usize, Review)>,
}

impl Entry {
    pub(super) const COLUMNS: &str = "key, content, shared, id, title, time, severity, reason, confidence, score, rule, why, breakdown, flags, place, item";

    /// From a row that starts with [`Entry::COLUMNS`].
    pub(super) fn read(row: &Row) -> rusqlite::Result<Entry> {
        let identity = Identity { key: row.get(0)?, content: row.get(1)?, shared: row.get(2)? };
        Ok(Entry {
            subject: Subject { identity, id: row.get(3)?, title: row.get(4)? },
            time: row.get::<_, Option<i64>>(5)?.map(timestamp),
            severity: row.get(6)?,
            reason: row.get(7)?,
            confidence: row.get(8)?,
            score: row.get(9)?,
            rule: row.get(10)?,
            why: row.get(11)?,
            breakdown: row.get(12)?,
            flags: row.get(13)?,
            place: row.get(14)?,
            item: row.get(15)?,
        })
    }
}

/// The outcomes that one transaction records.
#[derive(Default)]
pub struct Batch {
    pub closures: Vec<Entry>,
    pub escalations: Vec<Escalation>,
    pub exclusions: Vec<Exclusion>,
    /// The whole queue was in view, so a key that is not marked as shared is known to be one item's.
    pub keys_are_known: bool,
}

impl Store {
    pub fn start_run(&mut self, policy: Policy, queue: String, share: f64, stamp: Stamp) -> Result<Run> {
        self.write(|transaction| {
            transaction.execute(
                "INSERT INTO policies VALUES (NULL, ?, ?, ?) ON CONFLICT DO NOTHING",
                [&policy.text, &policy.decides, &policy.in_words],
            )?;
            let policy_number =
                transaction
                    .query_row("SELECT number FROM policies WHERE text = ?", [&policy.text], |row| row.get(0))?;
            let values = params![policy_number, queue, share, stamp.who, stamp.at.as_millisecond()];
            let number = transaction.prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(values)?;
            Ok(Run { number, policy_number, policy, queue, share, stamp })
        })
    }

    /// Records a batch in one transaction. `book` catches up inside it, so that no review comes too late.
    pub fn log(&mut self, run: &Run, batch: &Batch, book: &mut ReviewIndex, at: Timestamp) -> Result<Logged> {
        self.write(|transaction| {
            book.read_on(transaction, |_| {})?;
            let logged = log_closures(transaction, run, batch, book, at)?;
            if logged.new > 0 {
                transaction.execute("INSERT INTO tallies VALUES (?, ?)", [run.number, logged.new as i64])?;
            }
            let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO escalations VALUES (?, ?, ?)")?;
            for Escalation { key, labelled_real } in &batch.escalations {
                insert.execute(params![key, run.policy_number, labelled_real])?;
            }
            let mut insert =
                transaction.prepare_cached("INSERT OR IGNORE INTO exclusions VALUES (?, ?, ?, ?, ?, ?)")?;
            for Exclusion { identity, id, why } in &batch.exclusions {
                insert.execute(params![identity.key, identity.content, id, why, run.number, at.as_millisecond()])?;
            }
            Ok(logged)
        })
    }

    /// The id of each excluded item, why it was excluded and when, oldest first.
    pub fn exclusions(&self) -> Result<Vec<(String, String, Timestamp)>> {
        self.read(|connection| {
            let mut statement = connection.prepare("SELECT id, why, at FROM exclusions ORDER BY rowid")?;
            statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?, timestamp(row.get(2)?))))?.collect()
        })
    }
}

fn log_closures(
    transaction: &Transaction,
    run: &Run,
    batch: &Batch,
    book: &ReviewIndex,
    at: Timestamp,
) -> rusqlite::Result<Logged> {
    // An export may change an item's other fields. Another title or time means that the id was used again.
    let mut earlier = transaction
        .prepare_cached("SELECT 1 FROM closures WHERE key = ? AND NOT shared AND title IS ? AND time IS ?")?;
    let mut insert = transaction.prepare_cached(&format!(
        "INSERT OR IGNORE INTO closures (run, sampled, at, {}) VALUES (?{})",
        Entry::COLUMNS,
        ", ?".repeat(18)
    ))?;
    let mut logged = Logged::default();
    for (place, entry) in batch.closures.iter().enumerate() {
        let Subject { identity, id, title } = &entry.subject;
        if let Some(review) = book.hold(identity) {
            logged.held.push((place, review));
            continue;
        }
        let (time, sampled) = (entry.time.map(Timestamp::as_millisecond), identity.is_drawn(run.share));
        let known = batch.keys_are_known && !identity.shared && earlier.exists(params![identity.key, title, time])?;
        let Entry { severity, reason, confidence, score, rule, why, breakdown, flags, place, item, .. } = entry;
        #[rustfmt::skip]
        let values = params![
            run.number, sampled, at.as_millisecond(), identity.key, identity.content, identity.shared, id, title, time,
            severity, reason, confidence, score, rule, why, breakdown, flags, place, item
        ];
        if known || insert.execute(values)? == 0 {
            logged.known += 1;
        } else {
            logged.new += 1;
            logged.sampled += u64::from(sampled);
        }
    }
    Ok(logged)
}
