//! Records a run of a policy, and each batch of items that the run closed, escalated or excluded.

use std::sync::Arc;

use cutline_core::policy::Novelty;
use cutline_core::queue::identity::Identity;
use eyre::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Transaction, params};

use super::live::entering::Entering;
use super::live::stops::recorded_stop;
use super::policy::SharedPolicy;
use super::stamp::timestamp;
use super::{
    Circumstances, DecidedItem, Fate, Policy, Review, ReviewIndex, Run, SignOff, Signature, Stamp, Store, Subject,
    standings,
};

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
    /// The items that were held open at the last moment, each by its place among the batch's closures.
    pub held: Vec<(usize, Hold)>,
    /// The values that were out of scope for the first time.
    pub novelties: Vec<Novelty>,
}

/// What keeps open an item that the policy would close.
#[derive(Debug)]
pub(crate) enum Hold {
    Review(Box<Review>),
    Stop,
}

/// The outcomes that one transaction records.
#[derive(Default)]
pub(crate) struct Batch {
    pub closures: Vec<(DecidedItem, Circumstances)>,
    /// The items that the policy itself escalated.
    pub(crate) escalations: Vec<Escalation>,
    /// Every item that was handed on, including the items that a review holds open.
    pub(crate) handed_on: Vec<DecidedItem>,
    /// How the running test takes each of `handed_on`.
    fates: Vec<(Fate, Circumstances)>,
    pub exclusions: Vec<Exclusion>,
}

impl Batch {
    pub(crate) fn hand_on(&mut self, entry: DecidedItem, fate: Fate, circumstances: Circumstances) {
        self.handed_on.push(entry);
        self.fates.push((fate, circumstances));
    }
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
    /// that neither comes too late.
    pub(crate) fn log(
        &mut self,
        run: &OpenRun,
        batch: &Batch,
        reviews: &mut ReviewIndex,
        at: Timestamp,
    ) -> Result<Logged> {
        self.write(|transaction| {
            reviews.read_on(transaction)?;
            let today = run.zone.to_datetime(at).date();
            let mut entering = Entering::new(transaction, reviews, run.sign_off_number, today, at)?;
            let mut logged = log_closures(transaction, run, batch, reviews, &mut entering, at)?;
            // Escalations come second, so that an item stays open when one of its rows closes and another does not.
            standings::note_escalations(transaction, run.number, &batch.handed_on)?;
            for (entry, (fate, circumstances)) in batch.handed_on.iter().zip(&batch.fates) {
                entering.enter(&entry.subject, circumstances, *fate)?;
            }
            logged.novelties = entering.finish(&run.sign_off)?;
            if logged.new > 0 {
                transaction.execute("INSERT INTO tallies VALUES (?, ?)", [run.number, logged.new as i64])?;
            }
            log_escalations(transaction, run, &batch.escalations)?;
            log_exclusions(transaction, run, &batch.exclusions, at)?;
            Ok(logged)
        })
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
    // Every version of an item is kept: only the very same content is known already.
    let mut insert = transaction.prepare_cached(&format!(
        "INSERT OR IGNORE INTO closures (shared, run, sampled, at, {}) VALUES (0{})",
        DecidedItem::COLUMNS,
        ", ?".repeat(20)
    ))?;
    let mut logged = Logged::default();
    let is_stopped = recorded_stop(transaction)?.is_some();
    for (place, (entry, circumstances)) in batch.closures.iter().enumerate() {
        let subject @ Subject { identity, content, id, title, labelled_real, .. } = &entry.subject;
        let review = reviews.hold(subject).map(|review| Hold::Review(Box::new(review.clone())));
        if let Some(hold) = is_stopped.then_some(Hold::Stop).or(review) {
            entering.enter(subject, circumstances, Fate::Withheld)?;
            logged.held.push((place, hold));
            continue;
        }
        let time = subject.milliseconds();
        let sampled = identity.is_drawn(run.share);
        entering.enter(subject, circumstances, if sampled { Fate::Sampled } else { Fate::Closed })?;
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
        standings::note_closure(transaction, run.number, entry)?;
    }
    Ok(logged)
}

fn log_escalations(transaction: &Transaction, run: &OpenRun, escalations: &[Escalation]) -> rusqlite::Result<()> {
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
    run: &OpenRun,
    exclusions: &[Exclusion],
    at: Timestamp,
) -> rusqlite::Result<()> {
    let mut insert = transaction.prepare_cached("INSERT OR IGNORE INTO exclusions VALUES (?, ?, ?, ?, ?, ?)")?;
    for Exclusion { subject: Subject { identity, content, id, .. }, why } in exclusions {
        insert.execute(params![identity.key, content, id, why, run.number, at.as_millisecond()])?;
    }
    Ok(())
}
