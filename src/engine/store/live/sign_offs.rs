//! The terms on which a policy ran. Every run has a sign-off, and so has every closure.

use cutline_core::policy::Shares;
use eyre::Result;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row, params};

use crate::store::stamp::timestamp;
use crate::store::{Stamp, Store};

/// Whether a certificate stands behind what a run did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signature {
    /// The policy was certified when it was saved, and all that decides is as it was then.
    Certified,
    /// The policy was saved without a certificate, or written by hand, or is only flags.
    Uncertified,
    /// The file says that it is certified, and has been edited since.
    Edited,
    /// The file is certified, and a flag or the dashboard changed what decides.
    Overridden,
    /// An older cutline saved or ran the policy, and recorded no hash by which an edit would show.
    Unverified,
}

impl Signature {
    const ALL: [Signature; 5] =
        [Signature::Certified, Signature::Uncertified, Signature::Edited, Signature::Overridden, Signature::Unverified];

    pub fn name(self) -> &'static str {
        match self {
            Signature::Certified => "certified",
            Signature::Uncertified => "uncertified",
            Signature::Edited => "edited",
            Signature::Overridden => "overridden",
            Signature::Unverified => "unverified",
        }
    }
}

/// Who vouched for a policy, and what the running test holds it to.
#[derive(Clone, Debug, PartialEq)]
pub struct SignOff {
    pub signature: Signature,
    /// A hash of what decides in the policy's file as it was read. `None` without a file.
    pub hash: Option<String>,
    pub saved_by: Option<String>,
    pub saved_at: Option<Timestamp>,
    pub max_miss: f64,
    /// An analyst's minutes for each item.
    pub minutes: f64,
    /// The share of closures to check that the policy was saved with.
    pub share: Option<f64>,
    pub incidents_per_escalation: Option<f64>,
    /// What the policy did on the export that it was chosen on.
    pub expected: Option<Shares>,
    /// The rows stand for many items each, so a sample of rows certifies nothing.
    pub is_weighted: bool,
}

/// The runs under one sign-off.
pub(crate) struct SignedRuns {
    pub policy: i64,
    pub sign_off: SignOff,
    pub runs: u64,
    pub first: Stamp,
    pub last_at: Timestamp,
    /// The number of the last run.
    pub last_run: i64,
}

impl SignOff {
    pub fn is_certified(&self) -> bool {
        self.signature == Signature::Certified
    }

    pub(in crate::store) fn read(row: &Row) -> rusqlite::Result<SignOff> {
        let name: String = row.get("signature")?;
        let closed: Option<f64> = row.get("closed_share")?;
        let unscored: Option<f64> = row.get("unscored_share")?;
        Ok(SignOff {
            signature: Signature::ALL.into_iter().find(|each| each.name() == name).unwrap_or(Signature::Uncertified),
            hash: row.get("hash")?,
            saved_by: row.get("saved_by")?,
            saved_at: row.get::<_, Option<i64>>("saved_at")?.map(timestamp),
            max_miss: row.get("max_miss")?,
            minutes: row.get("minutes")?,
            share: row.get("share")?,
            incidents_per_escalation: row.get("incidents_per_escalation")?,
            expected: closed.zip(unscored).map(|(closed, unscored)| Shares { closed, unscored }),
            is_weighted: row.get("is_weighted")?,
        })
    }

    /// The number of this sign-off of a policy. A new one is added first.
    pub(in crate::store) fn number(&self, connection: &Connection, policy: i64) -> rusqlite::Result<i64> {
        const KNOWN: &str = "SELECT number FROM sign_offs WHERE (policy, signature, hash, saved_by, saved_at, max_miss,
            minutes, share, incidents_per_escalation, closed_share, unscored_share, is_weighted)
            IS (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        const ADD: &str = "INSERT INTO sign_offs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let saved_at = self.saved_at.map(Timestamp::as_millisecond);
        let closed = self.expected.map(|shares| shares.closed);
        let unscored = self.expected.map(|shares| shares.unscored);
        #[rustfmt::skip]
        let values = params![
            policy, self.signature.name(), self.hash, self.saved_by, saved_at, self.max_miss, self.minutes, self.share,
            self.incidents_per_escalation, closed, unscored, self.is_weighted
        ];
        match connection.query_row(KNOWN, values, |row| row.get(0)).optional()? {
            Some(number) => Ok(number),
            None => connection.prepare(ADD)?.insert(values),
        }
    }
}

/// The sign-off of the last run. Its target is the one that the store is held to.
pub(super) fn latest_sign_off(connection: &Connection) -> rusqlite::Result<Option<SignOff>> {
    const LATEST: &str =
        "SELECT * FROM sign_offs WHERE number = (SELECT sign_off FROM signed_runs ORDER BY run DESC LIMIT 1)";
    connection.prepare_cached(LATEST)?.query_row([], SignOff::read).optional()
}

impl Store {
    pub(crate) fn latest_sign_off(&self) -> Result<Option<SignOff>> {
        self.read(latest_sign_off)
    }

    /// Each sign-off with its runs, in the order of their first runs.
    pub(crate) fn signed_runs(&self) -> Result<Vec<SignedRuns>> {
        const ALL: &str = "SELECT sign_offs.*, count, last_run, first.who, first.at, last.at AS last_at FROM
            (SELECT sign_off, count(*) AS count, min(run) AS first_run, max(run) AS last_run FROM signed_runs GROUP BY sign_off)
            JOIN sign_offs ON sign_offs.number = sign_off
            JOIN runs AS first ON first.number = first_run JOIN runs AS last ON last.number = last_run ORDER BY first_run";
        self.read(|connection| connection.prepare(ALL)?.query_map([], read_runs)?.collect())
    }
}

fn read_runs(row: &Row) -> rusqlite::Result<SignedRuns> {
    Ok(SignedRuns {
        policy: row.get("policy")?,
        sign_off: SignOff::read(row)?,
        runs: row.get::<_, i64>("count")? as u64,
        first: Stamp { who: row.get("who")?, at: timestamp(row.get("at")?) },
        last_at: timestamp(row.get("last_at")?),
        last_run: row.get("last_run")?,
    })
}
