//! Records a run of a policy, and each batch of items that the run closed, escalated or excluded.

use std::sync::Arc;

use cutline_core::policy::Novelty;
use cutline_core::queue::identity::Identity;
use eyre::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Transaction, params};

use super::bulk::Insert;
use super::live::entering::Entering;
use super::live::stops::recorded_stop;
use super::policy::SharedPolicy;
use super::stamp::timestamp;
use super::{
    Batch, Decided, DecidedItem, Fate, Handling, Policy, Review, ReviewIndex, Run, SignOff, Signature, Stamp, Store,
    Subject, standings,
};

/// A batch of this many items fills enough of the write-ahead log to be worth a checkpoint on another thread.
const ITEMS_FOR_A_CHECKPOINT: usize = 8192;

/// What became of the closures of one transaction.
#[derive(Debug, Default)]
pub(crate) struct Logged {
    pub new: u64,
    pub sampled: u64,
    /// The closures that the store had already.
    pub known: u64,
    /// The items that were held open at the last moment.
    pub held: Vec<(DecidedItem, Hold)>,
    /// The values that were out of scope for the first time.
    pub novelties: Vec<Novelty>,
}

/// What keeps open an item that the policy would close.
#[derive(Debug)]
pub(crate) enum Hold {
    Review(Box<Review>),
    Stop,
}

/// A run that is being written.
pub(crate) struct OpenRun {
    pub number: i64,
    pub(super) policy_number: i64,
    pub sign_off: SignOff,
    pub(super) sign_off_number: i64,
    /// The share of the run's closures that is marked for a person to check.
    pub share: f64,
    /// The zone of the items' days.
    pub(super) zone: TimeZone,
}

impl Store {
    /// Records that a policy starts to run on a queue.
    pub(crate) fn start_run(
        &mut self,
        policy: &Policy,
        sign_off: SignOff,
        queue: &str,
        share: f64,
        zone: TimeZone,
        stamp: &Stamp,
    ) -> Result<OpenRun> {
        self.write(|transaction| {
            let policy_number = policy.number(transaction)?;
            let sign_off_number = sign_off.number(transaction, policy_number)?;
            let values = params![policy_number, queue, share, stamp.who, stamp.at.as_millisecond()];
            let number = transaction.prepare("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?)")?.insert(values)?;
            transaction.execute("INSERT INTO signed_runs VALUES (?, ?)", [number, sign_off_number])?;
            Ok(OpenRun { number, policy_number, sign_off, sign_off_number, share, zone })
        })
    }

    /// Records a batch in one transaction. `reviews` catches up inside the transaction, and a stop is looked for there, so
    /// that neither comes too late. A batch is on disk when this returns, unless it `is_followed_by_more` at once.
    pub(crate) fn log(
        &mut self,
        run: &OpenRun,
        batch: &Batch,
        reviews: &mut ReviewIndex,
        at: Timestamp,
        is_followed_by_more: bool,
    ) -> Result<Logged> {
        let change = |transaction: &Transaction| {
            reviews.read_on(transaction)?;
            let today = run.zone.to_datetime(at).date();
            let mut entering = Entering::new(transaction, reviews, run.sign_off_number, today, at, batch.keys())?;
            let mut logged = log_closures(transaction, run, batch, reviews, &mut entering, at)?;
            // Escalations come second, so that an item stays open when one of its rows closes and another does not.
            standings::note_escalations(transaction, run.number, batch)?;
            for (decided, fate) in batch.handed_on() {
                entering.enter(&decided.entry.subject, &decided.circumstances, fate)?;
            }
            logged.novelties = entering.finish(&run.sign_off)?;
            if logged.new > 0 {
                transaction.execute("INSERT INTO tallies VALUES (?, ?)", [run.number, logged.new as i64])?;
            }
            log_escalations(transaction, run, batch)?;
            log_exclusions(transaction, run, batch, at)?;
            Ok(logged)
        };
        let is_large = batch.items().len() >= ITEMS_FOR_A_CHECKPOINT;
        // The checkpoint waits for the disk in the writer's place.
        let logged = if is_large && is_followed_by_more { self.write_ahead(change) } else { self.write(change) }?;
        if is_large {
            self.checkpoint_meanwhile();
        }
        Ok(logged)
    }

    /// The policy with this number.
    pub(crate) fn policy(&self, number: i64) -> Result<Arc<Policy>> {
        self.read(|connection| Ok(self.shared_policy(connection, number)?.policy))
    }

    /// A policy is read and parsed once, however many runs it has had.
    fn shared_policy(&self, connection: &Connection, number: i64) -> rusqlite::Result<SharedPolicy> {
        const POLICY: &str = "SELECT text, decides, in_words FROM policies WHERE number = ?";
        if let Some(known) = self.policies.borrow().get(&number) {
            return Ok(known.clone());
        }
        let shared = SharedPolicy::new(connection.query_row(POLICY, [number], Policy::read)?);
        self.policies.borrow_mut().insert(number, shared.clone());
        Ok(shared)
    }

    pub(super) fn run(&self, connection: &Connection, number: i64) -> rusqlite::Result<Run> {
        const RUN: &str = "SELECT policy, queue, share, who, at FROM runs WHERE number = ?";
        const SIGN_OFF: &str = "SELECT sign_offs.* FROM signed_runs JOIN sign_offs ON number = sign_off WHERE run = ?";
        let (policy_number, queue, share, who, at) =
            connection.prepare_cached(RUN)?.query_row([number], |row| row.try_into())?;
        let sign_off = connection.prepare_cached(SIGN_OFF)?.query_row([number], SignOff::read).optional()?;
        // An upgrade makes up a sign-off for the running test, and a closure must not show that as its own.
        let sign_off = sign_off.filter(|own| own.hash.is_some() || own.signature != Signature::Unverified);
        let SharedPolicy { policy, scale } = self.shared_policy(connection, policy_number)?;
        Ok(Run {
            number,
            policy_number,
            policy,
            scale,
            sign_off,
            queue,
            share,
            stamp: Stamp { who, at: timestamp(at) },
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

/// Adds each closure that the store lacks, unless a stop or a review holds its item open.
fn log_closures(
    transaction: &Transaction,
    run: &OpenRun,
    batch: &Batch,
    reviews: &ReviewIndex,
    entering: &mut Entering,
    at: Timestamp,
) -> rusqlite::Result<Logged> {
    let mut held = Vec::new();
    let mut pulled = Vec::new();
    let mut closing = Vec::with_capacity(batch.items().len());
    let is_stopped = recorded_stop(transaction)?.is_some();
    for Decided { entry, circumstances, is_pulled, .. } in batch.handled(Handling::Close) {
        let subject = &entry.subject;
        let review = reviews.hold(subject).map(|review| Hold::Review(Box::new(review.clone())));
        if let Some(hold) = is_stopped.then_some(Hold::Stop).or(review) {
            entering.enter(subject, circumstances, Fate::Withheld)?;
            held.push((entry.clone(), hold));
            continue;
        }
        let sampled = subject.identity.is_drawn(run.share);
        entering.enter(subject, circumstances, if sampled { Fate::Sampled } else { Fate::Closed })?;
        closing.push((entry, sampled));
        pulled.extend(is_pulled.then_some(entry));
    }
    let (new, sampled) = insert_closures(transaction, run.number, &closing, at)?;
    for entry in pulled {
        standings::note_closure(transaction, run.number, entry)?;
    }
    Ok(Logged { new, sampled, known: closing.len() as u64 - new, held, novelties: Vec::new() })
}

/// Each item comes with whether it is sampled. Returns how many closures are new, and how many of those are sampled.
fn insert_closures(
    transaction: &Transaction,
    run: i64,
    closing: &[(&DecidedItem, bool)],
    at: Timestamp,
) -> rusqlite::Result<(u64, u64)> {
    const LAST: &str = "SELECT coalesce(max(number), 0) FROM closures";
    const SAMPLED: &str = "SELECT count(*) FROM closures WHERE sampled AND number > ?";
    let last: i64 = transaction.prepare_cached(LAST)?.query_row([], |row| row.get(0))?;
    // Every version of an item is kept: only the very same content is known already.
    let head = format!("INSERT OR IGNORE INTO closures (shared, run, sampled, at, {})", DecidedItem::COLUMNS);
    let new = Insert { head: &head, columns: 21 }.all(transaction, closing.len(), &|row, values| {
        let (entry, sampled) = closing[row];
        let subject @ Subject { identity, content, id, title, labelled_real, .. } = &entry.subject;
        values.add(params![0, run, sampled, at.as_millisecond()])?;
        values.add_text(Some(&identity.key))?;
        values.add(params![content])?;
        values.add_text(Some(id))?;
        values.add_text(title.as_deref())?;
        values.add(params![subject.milliseconds(), labelled_real, entry.confidence, entry.score])?;
        entry.texts().into_iter().try_for_each(|text| values.add_text(text))
    })?;
    let sampled: i64 = transaction.prepare_cached(SAMPLED)?.query_row([last], |row| row.get(0))?;
    Ok((new as u64, sampled as u64))
}

fn log_escalations(transaction: &Transaction, run: &OpenRun, batch: &Batch) -> rusqlite::Result<()> {
    let insert = Insert { head: "INSERT OR IGNORE INTO escalations", columns: 6 };
    let escalated =
        Vec::from_iter(batch.in_key_order().filter(|(_, handling)| matches!(handling, Handling::Escalate(_))));
    let inserted = insert.all(transaction, escalated.len(), &|row, values| {
        let (Decided { entry, incident, .. }, _) = escalated[row];
        // A review can be undone, so only the file's own label is recorded for good.
        let Subject { identity: Identity { key, occasion }, labelled_real, .. } = &entry.subject;
        // Zero stands for a missing time or title, so that the same escalation is recognised when it comes again.
        let time = occasion.time.map_or(0, |time| time.seconds() * 1000);
        let title = occasion.title.unwrap_or(0) as i64;
        values.add_text(Some(key))?;
        values.add(params![time, title, labelled_real, run.policy_number, incident])
    });
    inserted.map(drop)
}

fn log_exclusions(transaction: &Transaction, run: &OpenRun, batch: &Batch, at: Timestamp) -> rusqlite::Result<()> {
    let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO exclusions VALUES (?, ?, ?, ?, ?, ?)")?;
    for Decided { entry, .. } in batch.handled(Handling::Exclude) {
        let Subject { identity, content, id, .. } = &entry.subject;
        insert.execute(params![identity.key, content, id, entry.why(), run.number, at.as_millisecond()])?;
    }
    Ok(())
}
