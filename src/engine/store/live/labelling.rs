//! Takes labels into the running test. A stop that a label brings about is committed with that label, so a kill loses
//! neither, and taking the label back does not lift the stop.

use cutline_core::queue::Truth;
use cutline_core::queue::identity::Identity;
use eyre::Result;
use rusqlite::{Connection, Transaction};

use super::ledger::Ledger;
use super::lines::Line;
use super::stops::record_breach;
use crate::store::{ReviewIndex, Stamp, Store};

impl Store {
    /// [`Store::write`], for a change that adds decisions.
    pub(in crate::store) fn write_decisions<T>(
        &mut self,
        stamp: &Stamp,
        change: impl FnOnce(&Transaction) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.write(|transaction| {
            let before = last_decision(transaction)?;
            let result = change(transaction)?;
            follow_decisions(transaction, before, stamp)?;
            Ok(result)
        })
    }

    /// For each of `keys`, which ascend, whether some run has closed or escalated an item with that key.
    pub(crate) fn which_were_decided(&self, keys: &[&str]) -> Result<Vec<bool>> {
        self.read(|connection| Line::which_exist(connection, keys))
    }

    /// Takes the labels that a later file has for items which earlier runs closed or escalated.
    pub(crate) fn take_labels(&mut self, labels: &[(&Identity, Truth)], stamp: &Stamp) -> Result<()> {
        if labels.is_empty() || self.read(Ledger::is_empty)? {
            return Ok(());
        }
        self.write(|transaction| {
            let mut keys: Vec<&str> = labels.iter().map(|(identity, _)| identity.key.as_str()).collect();
            keys.sort();
            let mut exist = Line::which_exist(transaction, &keys)?.into_iter();
            keys.retain(|_| exist.next() == Some(true));
            let reviews = ReviewIndex::under_keys(transaction, &keys)?;
            let mut ledger = Ledger::new(transaction, &reviews, stamp.at);
            for (identity, label) in labels.iter().filter(|(own, _)| keys.binary_search(&own.key.as_str()).is_ok()) {
                ledger.label(identity, *label)?;
            }
            if ledger.finish()? { record_breach(transaction, stamp) } else { Ok(()) }
        })
    }
}

fn last_decision(connection: &Connection) -> rusqlite::Result<i64> {
    connection.prepare_cached("SELECT coalesce(max(number), 0) FROM decisions")?.query_row([], |row| row.get(0))
}

fn follow_decisions(connection: &Connection, after: i64, stamp: &Stamp) -> rusqlite::Result<()> {
    const KEYS: &str =
        "SELECT key FROM reviews WHERE decision > ? AND EXISTS (SELECT 1 FROM ledger WHERE ledger.key = reviews.key)";
    if Ledger::is_empty(connection)? {
        return Ok(());
    }
    let mut statement = connection.prepare_cached(KEYS)?;
    let mut keys = statement.query_map([after], |row| row.get(0))?.collect::<rusqlite::Result<Vec<String>>>()?;
    keys.sort_unstable();
    keys.dedup();
    let reviews = ReviewIndex::under_keys(connection, &keys.iter().map(String::as_str).collect::<Vec<_>>())?;
    let mut ledger = Ledger::new(connection, &reviews, stamp.at);
    for key in &keys {
        ledger.follow_reviews(key)?;
    }
    if ledger.finish()? { record_breach(connection, stamp) } else { Ok(()) }
}
