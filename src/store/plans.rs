//! Plans for labelling: which items each could have drawn, and which it drew.

use eyre::Result;
use rusqlite::params;

use super::{Policy, Stamp, Store, Subject};
use crate::queue::ItemMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub number: i64,
    pub policy: Policy,
    /// Its place among the samples of the same items, from one.
    pub try_number: u32,
    pub closures: u64,
    pub drawn: u64,
    /// The last closure that was logged before it.
    pub after_closure: i64,
}

impl Store {
    /// The numbers of the last closure, the last plan and the last decision that can raise or lift a doubt, or zero.
    pub fn last_changes_to_draws(&self) -> Result<(i64, i64, i64)> {
        const LAST: &str = "SELECT (SELECT coalesce(max(number), 0) FROM closures), coalesce(max(number), 0),
            (SELECT coalesce(max(number), 0) FROM decisions WHERE action IN ('unsure', 'reopen', 'undo')) FROM plans";
        self.read(|connection| connection.query_row(LAST, [], |row| row.try_into()))
    }

    /// Oldest first.
    pub fn plans(&self) -> Result<Vec<Plan>> {
        const ALL: &str = "SELECT plans.number, text, decides, in_words, try, closures, drawn, after_closure
            FROM plans JOIN policies ON policies.number = policy ORDER BY plans.number";
        let plan = |row: &rusqlite::Row| {
            Ok(Plan {
                number: row.get(0)?,
                policy: Policy { text: row.get(1)?, decides: row.get(2)?, in_words: row.get(3)? },
                try_number: row.get(4)?,
                closures: row.get::<_, i64>(5)? as u64,
                drawn: row.get::<_, i64>(6)? as u64,
                after_closure: row.get(7)?,
            })
        };
        self.read(|connection| connection.prepare(ALL)?.query_map([], plan)?.collect())
    }

    /// The planned items that have one of these keys, which are distinct: each with its plan, and whether it was drawn.
    pub fn planned(&self, keys: &[&str]) -> Result<ItemMap<(i64, bool, Subject)>> {
        self.read(|connection| {
            let mut by_key = connection
                .prepare("SELECT key, content, id, title, time, false, plan, drawn FROM planned WHERE key = ?")?;
            let mut found = Vec::new();
            for key in keys {
                for item in by_key.query_map([key], |row| Ok((row.get(6)?, row.get(7)?, Subject::read(row)?)))? {
                    found.push(item.map(|item: (i64, bool, Subject)| (item.2.identity.clone(), item))?);
                }
            }
            Ok(found.into_iter().collect())
        })
    }

    /// Records that the first `drawn` of `items` were drawn from them all, and returns the plan's number.
    pub fn add_plan(
        &mut self,
        policy: &Policy,
        try_number: u32,
        items: &[Subject],
        drawn: usize,
        stamp: &Stamp,
    ) -> Result<i64> {
        const PLAN: &str = "INSERT INTO plans SELECT NULL, ?, ?, ?, ?, coalesce(max(number), 0), ?, ? FROM closures";
        self.write(|transaction| {
            let (policy, at) = (policy.number(transaction)?, stamp.at.as_millisecond());
            let number = transaction.prepare(PLAN)?.insert(params![
                policy,
                try_number,
                items.len() as i64,
                drawn as i64,
                stamp.who,
                at
            ])?;
            let mut insert = transaction.prepare("INSERT INTO planned VALUES (?, ?, ?, ?, ?, ?, ?)")?;
            for (place, item @ Subject { identity, content, id, title, .. }) in items.iter().enumerate() {
                insert.execute(params![
                    number,
                    place < drawn,
                    identity.key,
                    content,
                    id,
                    title,
                    item.milliseconds()
                ])?;
            }
            Ok(number)
        })
    }
}
