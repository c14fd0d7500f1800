//! Records a run of a policy, and each batch of items that the run closed, escalated or excluded.

use cutline_core::queue::identity::Identity;
use eyre::Result;
use jiff::Timestamp;
use rusqlite::{Transaction, params};

use super::stamp::timestamp;
use super::{DecidedItem, Policy, Review, ReviewIndex, Run, Stamp, Store, Subject, standings};

/// The little that a store keeps of an escalated item: enough to count the incidents that were caught.
pub(crate) struct Escalation {
    pub identity: Identity,
    pub labelled_real: bool,
    /// The value of the item's group field.
    pub incident: Option<String>,
}

/// An item that failed one of its model's checks.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Exclusion {
    pub subject: Subject,
    pub why: String,
}

/// What became of the closures of one transaction.
#[derive(Debug, Default)]
pub(crate) struct Logged {
    pub new: u64,
    pub sampled: u64,
    /// The closures that the store had already.
    pub known: u64,
    /// The items that someone held open at the last moment, each by its place among the batch's closures.
    pub held: Vec<(usize, Review)>,
}

/// The outcomes that one transaction records.
#[derive(Default)]
pub(crate) struct Batch {
    pub closures: Vec<DecidedItem>,
    /// The items that the policy itself escalated.
    pub(crate) escalations: Vec<Escalation>,
    /// Every item that was handed on, including the items that a review holds open.
    pub(crate) handed_on: Vec<DecidedItem>,
    pub exclusions: Vec<Exclusion>,
}

impl Store {
    /// Records that a policy starts to run on a queue.
    pub(crate) fn start_run(&mut self, policy: Policy, queue: String, share: f64, stamp: Stamp) -> Result<Run> {
        self.write(|transaction| {
            let policy_number = policy.number(transaction)?;
            let values = params![policy_number, queue, share, stamp.who, stamp.at.as_millisecond()];
            let number = transaction.prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(values)?;
            Ok(Run { number, policy_number, scale: policy.scale(), policy, queue, share, stamp })
        })
    }

    /// Records a batch in one transaction. `reviews` catches up inside the transaction, so that no review comes too
    /// late.
    pub(crate) fn log(&mut self, run: &Run, batch: &Batch, reviews: &mut ReviewIndex, at: Timestamp) -> Result<Logged> {
        self.write(|transaction| {
            reviews.read_on(transaction)?;
            let logged = log_closures(transaction, run, batch, reviews, at)?;
            // Escalations come second, so that an item stays open when one of its rows closes and another does not.
            standings::note_escalations(transaction, run, &batch.handed_on)?;
            if logged.new > 0 {
                transaction.execute("INSERT INTO tallies VALUES (?, ?)", [run.number, logged.new as i64])?;
            }
            log_escalations(transaction, run, &batch.escalations)?;
            log_exclusions(transaction, run, &batch.exclusions, at)?;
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

/// Adds each closure that the store lacks, unless a review holds its item open.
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

fn log_escalations(transaction: &Transaction, run: &Run, escalations: &[Escalation]) -> rusqlite::Result<()> {
    let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO escalations VALUES (?, ?, ?, ?, ?, ?)")?;
    for Escalation { identity: Identity { key, occasion }, labelled_real, incident } in escalations {
        // Zero stands for a missing time or title, so that the same escalation is recognised when it comes again.
        let time = occasion.time.map_or(0, |time| time.seconds() * 1000);
        let title = occasion.title.unwrap_or(0) as i64;
        insert.execute(params![key, time, title, labelled_real, run.policy_number, incident])?;
    }
    Ok(())
}

fn log_exclusions(
    transaction: &Transaction,
    run: &Run,
    exclusions: &[Exclusion],
    at: Timestamp,
) -> rusqlite::Result<()> {
    let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO exclusions VALUES (?, ?, ?, ?, ?, ?)")?;
    for Exclusion { subject: Subject { identity, content, id, .. }, why } in exclusions {
        insert.execute(params![identity.key, content, id, why, run.number, at.as_millisecond()])?;
    }
    Ok(())
}
