//! What a policy did: its runs, and each item that they closed, escalated or excluded.

use std::sync::Arc;

use cutline_core::mapping::{Mapping, Words};
use cutline_core::queue::Scale;
use cutline_core::queue::identity::Identity;
use eyre::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, Transaction, params};

use super::{ChosenBy, Review, ReviewIndex, Stamp, Store, Subject, standings, timestamp};

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    /// As a policy file.
    pub text: String,
    /// The part that decides: the cut, bar, floor and model.
    pub decides: String,
    pub in_words: String,
}

impl Policy {
    pub(super) fn scale(&self) -> Scale {
        let mapping =
            self.text.parse::<toml::Table>().ok().and_then(|mut policy| policy.remove("mapping")?.try_into().ok());
        mapping.and_then(|mapping: Mapping| Words::new(&mapping).ok()).map_or_else(Scale::standard, |words| words.scale)
    }

    /// Its number in the store, to which it is added when it is new.
    pub(super) fn number(&self, transaction: &Transaction) -> rusqlite::Result<i64> {
        const NUMBER: &str = "SELECT number FROM policies WHERE text = ?";
        // An old store may hold this very policy as version 1. Its runs and escalations must stay those of one policy.
        let as_version_1 = self.text.replacen("\nversion = 2\n", "\nversion = 1\n", 1);
        if let Some(number) = transaction.query_row(NUMBER, [&as_version_1], |row| row.get(0)).optional()? {
            return Ok(number);
        }
        let values = [&self.text, &self.decides, &self.in_words];
        transaction.execute("INSERT INTO policies VALUES (NULL, ?, ?, ?) ON CONFLICT DO NOTHING", values)?;
        transaction.query_row(NUMBER, [&self.text], |row| row.get(0))
    }
}

/// One use of a policy on a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub number: i64,
    pub policy_number: i64,
    pub policy: Policy,
    /// The policy's severities.
    pub scale: Scale,
    pub queue: String,
    /// The share of its closures that is marked for a person to check.
    pub share: f64,
    pub stamp: Stamp,
}

/// An item, and the grounds for its outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct DecidedItem {
    pub subject: Subject,
    pub severity: Option<String>,
    /// The triager's.
    pub reason: Option<String>,
    pub confidence: Option<f64>,
    pub score: Option<f64>,
    pub rule: String,
    /// The name of the exception that decided.
    pub exception: Option<String>,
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
    pub entry: DecidedItem,
    pub run: Arc<Run>,
    pub review: Option<Review>,
}

impl Closure {
    /// How it comes to be reviewed.
    pub fn chosen_by(&self) -> ChosenBy {
        if self.sampled { ChosenBy::Sample } else { ChosenBy::Person }
    }
}

pub(crate) struct Escalation {
    pub identity: Identity,
    pub labelled_real: bool,
    /// Its group.
    pub incident: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exclusion {
    pub subject: Subject,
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

impl DecidedItem {
    pub(super) const COLUMNS: &str = "key, content, id, title, time, labelled_real, severity, reason, confidence, score, rule, why, breakdown, flags, place, item, exception";

    /// From a row that starts with [`DecidedItem::COLUMNS`].
    pub(super) fn read(row: &Row) -> rusqlite::Result<DecidedItem> {
        Ok(DecidedItem {
            subject: Subject::read(row)?,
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
            exception: row.get(16)?,
        })
    }
}

/// The outcomes that one transaction records.
#[derive(Default)]
pub struct Batch {
    pub closures: Vec<DecidedItem>,
    /// Those that the policy itself escalated.
    pub(crate) escalations: Vec<Escalation>,
    /// Every item that was handed on, which includes those that a review holds open.
    pub(crate) handed_on: Vec<DecidedItem>,
    pub exclusions: Vec<Exclusion>,
}

impl Store {
    pub(crate) fn start_run(&mut self, policy: Policy, queue: String, share: f64, stamp: Stamp) -> Result<Run> {
        self.write(|transaction| {
            let policy_number = policy.number(transaction)?;
            let values = params![policy_number, queue, share, stamp.who, stamp.at.as_millisecond()];
            let number = transaction.prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(values)?;
            Ok(Run { number, policy_number, scale: policy.scale(), policy, queue, share, stamp })
        })
    }

    /// Records a batch in one transaction. `reviews` catches up inside it, so that no review comes too late.
    pub fn log(&mut self, run: &Run, batch: &Batch, reviews: &mut ReviewIndex, at: Timestamp) -> Result<Logged> {
        self.write(|transaction| {
            reviews.read_on(transaction)?;
            let logged = log_closures(transaction, run, batch, reviews, at)?;
            // This comes second, so that an item stays open when one of its rows closes and another does not.
            standings::note_escalations(transaction, run, &batch.handed_on)?;
            if logged.new > 0 {
                transaction.execute("INSERT INTO tallies VALUES (?, ?)", [run.number, logged.new as i64])?;
            }
            let mut insert =
                transaction.prepare_cached("INSERT OR IGNORE INTO escalations VALUES (?, ?, ?, ?, ?, ?)")?;
            for Escalation { identity: Identity { key, occasion }, labelled_real, incident } in &batch.escalations {
                let time = occasion.time.map_or(0, |time| time.seconds() * 1000);
                let title = occasion.title.unwrap_or(0) as i64;
                insert.execute(params![key, time, title, labelled_real, run.policy_number, incident])?;
            }
            let mut insert =
                transaction.prepare_cached("INSERT OR IGNORE INTO exclusions VALUES (?, ?, ?, ?, ?, ?)")?;
            for Exclusion { subject: Subject { identity, content, id, .. }, why } in &batch.exclusions {
                insert.execute(params![identity.key, content, id, why, run.number, at.as_millisecond()])?;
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
    reviews: &ReviewIndex,
    at: Timestamp,
) -> rusqlite::Result<Logged> {
    // Every version of an item is kept: only the very same content is known already.
    let mut insert = transaction.prepare_cached(&format!(
        "INSERT OR IGNORE INTO closures (shared, run, sampled, at, {}) VALUES (0{})",
        DecidedItem::COLUMNS,
        ", ?".repeat(20)
    ))?;
    let mut logged = Logged::default();
    for (place, entry) in batch.closures.iter().enumerate() {
        let subject @ Subject { identity, content, id, title, labelled_real, .. } = &entry.subject;
        if let Some(review) = reviews.hold(subject) {
            logged.held.push((place, review.clone()));
            continue;
        }
        let time = subject.milliseconds();
        let sampled = identity.is_drawn(run.share);
        let DecidedItem {
            severity,
            reason,
            confidence,
            score,
            rule,
            exception,
            why,
            breakdown,
            flags,
            place,
            item,
            ..
        } = entry;
        #[rustfmt::skip]
        let values = params![
            run.number, sampled, at.as_millisecond(), identity.key, content, id, title, time, labelled_real,
            severity, reason, confidence, score, rule, why, breakdown, flags, place, item, exception
        ];
        if insert.execute(values)? == 0 {
            logged.known += 1;
        } else {
            logged.new += 1;
            logged.sampled += u64::from(sampled);
        }
        standings::note_closure(transaction, run, entry)?;
    }
    Ok(logged)
}
