//! Enters in the ledger what a store held before it had one, so that `status` covers the store's whole life.
//!
//! Those items count in every month and quarter. They cannot stop a policy, which they could not do when they were closed
//! either. Their days are in UTC.

use cutline_core::policy::Goals;
use cutline_core::queue::Truth;
use cutline_core::queue::identity::{Identity, Occasion};
use eyre::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::{Connection, Row};
use xxhash_rust::xxh3::xxh3_64;

use super::ledger::{Circumstances, Heading, Ledger};
use super::lines::Fate;
use super::sign_offs::{SignOff, Signature};
use crate::store::sample::maps_a_weight;
use crate::store::stamp::timestamp;
use crate::store::subject::time_of;
use crate::store::{ReviewIndex, Store, Subject};

/// The start of the items that came before the running test did.
const BEFORE_ANY_START: i64 = -1;

impl Store {
    /// Whether the store has runs that its ledger lacks.
    pub(crate) fn predates_its_ledger(&self) -> Result<bool> {
        self.read(predates_ledger)
    }

    pub(crate) fn complete_ledger(&mut self) -> Result<()> {
        if !self.predates_its_ledger()? {
            return Ok(());
        }
        // Another process may have done the same meanwhile.
        self.write(|transaction| if predates_ledger(transaction)? { enter_everything(transaction) } else { Ok(()) })
    }
}

fn predates_ledger(connection: &Connection) -> rusqlite::Result<bool> {
    const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM runs) AND NOT EXISTS (SELECT 1 FROM signed_runs)";
    connection.query_row(QUERY, [], |row| row.get(0))
}

fn enter_everything(connection: &Connection) -> rusqlite::Result<()> {
    const ESCALATIONS: &str = "SELECT key, time, title, labelled_real, incident, policy,
        (SELECT at FROM runs WHERE runs.policy = escalations.policy ORDER BY number LIMIT 1) FROM escalations";
    let sign_offs = sign_every_run(connection)?;
    let mut reviews = ReviewIndex::default();
    reviews.read_on(connection)?;
    let mut ledger = Ledger::new(connection, &reviews, Timestamp::UNIX_EPOCH);
    let closures = format!(
        "SELECT {}, sampled, at, (SELECT policy FROM runs WHERE runs.number = run) FROM closures ORDER BY number",
        Subject::COLUMNS
    );
    for (query, read) in [(closures.as_str(), Earlier::closure as EarlierReader), (ESCALATIONS, Earlier::escalation)] {
        for earlier in connection.prepare(query)?.query_map([], read)? {
            let Earlier { subject, fate, group, policy, at } = earlier?;
            let Some(&sign_off) = sign_offs.get(&policy) else { continue };
            ledger.at = at;
            let heading = Heading { today: TimeZone::UTC.to_datetime(at).date(), start: BEFORE_ANY_START, sign_off };
            ledger.enter(&subject, &circumstances(&subject, group.as_deref()), fate, heading)?;
        }
    }
    ledger.finish().map(drop)
}

/// Gives each policy that has run a sign-off, and returns their numbers by the policies' numbers.
fn sign_every_run(connection: &Connection) -> rusqlite::Result<HashMap<i64, i64>> {
    const POLICIES: &str = "SELECT number, text FROM policies WHERE number IN (SELECT policy FROM runs)";
    let mut sign_offs = HashMap::default();
    for policy in connection.prepare(POLICIES)?.query_map([], |row| <(i64, String)>::try_from(row))? {
        let (policy, text) = policy?;
        let number = sign_off_of(&text).number(connection, policy)?;
        connection.execute("INSERT INTO signed_runs SELECT number, ? FROM runs WHERE policy = ?", [number, policy])?;
        sign_offs.insert(policy, number);
    }
    Ok(sign_offs)
}

fn sign_off_of(policy_text: &str) -> SignOff {
    let policy = policy_text.parse::<toml::Table>().unwrap_or_default();
    let defaults = Goals::default();
    SignOff {
        signature: Signature::Unverified,
        hash: None,
        saved_by: None,
        saved_at: None,
        max_miss: policy.get("max_miss").and_then(toml::Value::as_float).unwrap_or(defaults.max_miss),
        minutes: policy.get("minutes").and_then(toml::Value::as_float).unwrap_or(defaults.minutes),
        share: None,
        incidents_per_escalation: None,
        expected: None,
        is_weighted: maps_a_weight(policy_text),
    }
}

/// A closure or an escalation from before the ledger.
struct Earlier {
    subject: Subject,
    fate: Fate,
    group: Option<String>,
    policy: i64,
    at: Timestamp,
}

type EarlierReader = fn(&Row) -> rusqlite::Result<Earlier>;

impl Earlier {
    fn closure(row: &Row) -> rusqlite::Result<Earlier> {
        let fate = if row.get(6)? { Fate::Sampled } else { Fate::Closed };
        Ok(Earlier { subject: Subject::read(row)?, fate, group: None, policy: row.get(8)?, at: timestamp(row.get(7)?) })
    }

    fn escalation(row: &Row) -> rusqlite::Result<Earlier> {
        let key: String = row.get(0)?;
        let time = time_of(row.get(1)?);
        let title: i64 = row.get(2)?;
        let occasion = Occasion { time, title: (title != 0).then_some(title as u64) };
        let identity = Identity { key: key.clone(), occasion };
        let subject = Subject {
            identity,
            content: 0,
            id: key,
            title: None,
            time,
            labelled_real: row.get(3)?,
            likenesses: Vec::new(),
        };
        let at = timestamp(row.get::<_, Option<i64>>(6)?.unwrap_or_default());
        Ok(Earlier { subject, fate: Fate::Escalated, group: row.get(4)?, policy: row.get(5)?, at })
    }
}

/// The store does not say whether a group was declared, so it counts as a burst.
fn circumstances(subject: &Subject, group: Option<&str>) -> Circumstances {
    let timed = Circumstances::at(subject, &TimeZone::UTC);
    Circumstances {
        label: if subject.labelled_real { Truth::Real } else { Truth::Unlabelled },
        burst: group.map(|group| xxh3_64(group.as_bytes()) as i64).or(timed.burst),
        ..timed
    }
}
