//! Dismissals: benign reviews that are also a person's order to close the item in its console.
//!
//! A dismissal is an ordinary decision with one more record for each item. So whatever takes the review back, or
//! overrules it, also withdraws the order.

use cutline_core::queue::pulled::{DismissalReason, Stamps};
use eyre::Result;
use foldhash::HashSet;
use rusqlite::{Params, Row, params};

use super::reviews::decide;
use super::stamp::timestamp;
use super::{Action, ChosenBy, Judgement, Stamp, Store, Subject};

/// An item as the person who dismisses it sees it.
#[derive(Clone, Debug, PartialEq)]
pub struct DismissedItem {
    pub subject: Subject,
    /// `None` for an item that was not pulled from a console. Its dismissal has nowhere to be pushed to.
    pub stamps: Option<Stamps>,
}

/// One item's dismissal, whether or not it still stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Dismissal {
    pub number: i64,
    /// The number of the benign decision.
    pub decision: i64,
    pub subject: Subject,
    /// The console's key for the item, which is empty for an item that was not pulled.
    pub pulled_key: String,
    /// The version of the item that the person saw.
    pub version: String,
    pub reason: DismissalReason,
    pub note: Option<String>,
    pub stamp: Stamp,
}

impl Dismissal {
    /// From a row of the query in [`Store::dismissals_where`].
    fn read(row: &Row) -> rusqlite::Result<Dismissal> {
        Ok(Dismissal {
            subject: Subject::read(row)?,
            number: row.get(6)?,
            decision: row.get(7)?,
            pulled_key: row.get(8)?,
            version: row.get(9)?,
            reason: row.get::<_, String>(10)?.parse().unwrap_or_default(),
            note: row.get(11)?,
            stamp: Stamp { who: row.get(12)?, at: timestamp(row.get(13)?) },
        })
    }
}

impl Store {
    /// Records one benign decision that dismisses all of `items`. Returns the decision's number, once it is on disk.
    pub fn dismiss(
        &mut self,
        items: &[DismissedItem],
        reason: DismissalReason,
        note: Option<&str>,
        chosen_by: ChosenBy,
        stamp: &Stamp,
    ) -> Result<i64> {
        self.write_decisions(stamp, |transaction| {
            let mut met = HashSet::default();
            let subjects = items.iter().map(|item| &item.subject).filter(|subject| met.insert(&subject.identity));
            let decision = decide(transaction, Action::Judge(Judgement::Benign), note, subjects, chosen_by, stamp)?;
            let mut insert =
                transaction.prepare_cached("INSERT INTO dismissals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for DismissedItem { subject, stamps } in items {
                let Stamps { source, key, version, .. } = stamps.clone().unwrap_or_default();
                let Subject { identity, content, id, title, labelled_real, .. } = subject;
                let time = subject.milliseconds();
                #[rustfmt::skip]
                let values = params![
                    decision, reason.name(), source, key, version, identity.key, content, id, title, time, labelled_real
                ];
                insert.execute(values)?;
            }
            Ok(decision)
        })
    }

    /// Every dismissal of an item that has this id, oldest first.
    pub fn dismissals_of(&self, id: &str) -> Result<Vec<Dismissal>> {
        let key = cutline_core::queue::identity::canonical(id).unwrap_or(id.trim());
        // Only an item without an id is shown by another name than its key, and its key starts with '#'.
        self.dismissals_where("key = ?1 OR key > '#' AND key < '$' AND id = ?1", [key])
    }

    /// Every dismissal of the item that has this key in a console, oldest first.
    pub fn dismissals_in(&self, source: &str, pulled_key: &str) -> Result<Vec<Dismissal>> {
        self.dismissals_where("source = ? AND pulled_key = ?", [source, pulled_key])
    }

    pub fn dismissal(&self, number: i64) -> Result<Dismissal> {
        let found = self.dismissals_where("dismissals.number = ?", [number])?.pop();
        found.ok_or_else(|| eyre::eyre!("dismissal {number} is missing from the store"))
    }

    /// The dismissals that an SQL `filter` selects, oldest first.
    pub(super) fn dismissals_where(&self, filter: &str, values: impl Params) -> Result<Vec<Dismissal>> {
        let query = format!(
            "SELECT {}, dismissals.number, decision, pulled_key, version, reason, note, who, at
             FROM dismissals JOIN decisions ON decisions.number = decision WHERE {filter} ORDER BY dismissals.number",
            Subject::COLUMNS
        );
        self.read(|connection| connection.prepare_cached(&query)?.query_map(values, Dismissal::read)?.collect())
    }
}
