//! The records of what a policy did: its runs, and the items that the runs decided and closed.

use std::sync::Arc;

use cutline_core::queue::Scale;
use jiff::Timestamp;
use rusqlite::Row;

use super::{ChosenBy, Past, Policy, Review, SignOff, Stamp, Subject};

/// One use of a policy on a queue.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub number: i64,
    pub policy_number: i64,
    pub policy: Arc<Policy>,
    /// The policy's severities.
    pub scale: Arc<Scale>,
    /// `None` for a run by an older cutline.
    pub sign_off: Option<SignOff>,
    /// The title of the queue that the run decided.
    pub queue: String,
    /// The share of the run's closures that is marked for a person to check.
    pub share: f64,
    pub stamp: Stamp,
}

/// An item, and the grounds for its outcome.
#[derive(Clone, Debug, PartialEq)]
pub struct DecidedItem {
    pub subject: Subject,
    pub severity: Option<String>,
    /// The triager's own reason.
    pub reason: Option<String>,
    pub confidence: Option<f64>,
    pub score: Option<f64>,
    /// The name of the rule that decided, such as `cleared`.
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
    /// A JSON object of all the item's fields.
    pub item: String,
    /// What people had decided of the item and its like, for whoever it is escalated to. It is not stored.
    pub past: Option<Box<Past>>,
}

/// One version of an item that a run closed, with what people have said of it since.
#[derive(Clone, Debug, PartialEq)]
pub struct Closure {
    pub number: i64,
    pub at: Timestamp,
    /// The closure is marked for a person to check.
    pub sampled: bool,
    pub entry: DecidedItem,
    pub run: Arc<Run>,
    pub review: Option<Review>,
}

impl Closure {
    /// How a review of this closure counts as chosen: at random if the closure was sampled.
    pub fn chosen_by(&self) -> ChosenBy {
        if self.sampled { ChosenBy::Sample } else { ChosenBy::Person }
    }
}

impl DecidedItem {
    pub(super) const COLUMNS: &str = "key, content, id, title, time, labelled_real, severity, reason, confidence, score, rule, why, breakdown, flags, place, item, exception";

    /// Gives the item other grounds than the policy's.
    pub(crate) fn overrule(&mut self, rule: &str, why: &str) {
        self.rule = rule.to_owned();
        self.why = why.to_owned();
        self.exception = None;
    }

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
            past: None,
        })
    }
}
