//! Plans for labelling: which items each could have drawn, and which it drew.

use cutline_core::queue::ItemMap;
use eyre::Result;
use rusqlite::params;

use super::{Policy, Stamp, Store, Subject};

/// A recorded plan for labelling.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub number: i64,
    pub policy: Policy,
    /// The plan drew by a shuffle of its own, and not from the start of the closures' random order. Only older stores
    /// hold such plans, which have a `try`.
    pub(crate) was_shuffled: bool,
    /// How many items the plan could have drawn.
    pub closures: u64,
    pub drawn: u64,
    /// The number of the last closure that was logged before the plan.
    pub(crate) after_closure: i64,
}

impl Plan {
    fn read(row: &rusqlite::Row) -> rusqlite::Result<Plan> {
        Ok(Plan {
            number: row.get(0)?,
            policy: Policy::read(row)?,
            was_shuffled: row.get(4)?,
            closures: row.get::<_, i64>(5)? as u64,
            drawn: row.get::<_, i64>(6)? as u64,
            after_closure: row.get(7)?,
        })
    }
}

impl Store {
    /// The numbers of the last closure, the last plan and the last decision that can raise or lift a doubt, or zero.
    pub(crate) fn last_changes_to_draws(&self) -> Result<(i64, i64, i64)> {
        const LAST: &str = "SELECT (SELECT coalesce(max(number), 0) FROM closures), coalesce(max(number), 0),
            (SELECT coalesce(max(number), 0) FROM decisions WHERE action IN ('unsure', 'reopen', 'undo')) FROM plans";
        self.read(|connection| connection.query_row(LAST, [], |row| row.try_into()))
    }

    /// Every plan, oldest first.
    pub(crate) fn plans(&self) -> Result<Vec<Plan>> {
        const ALL: &str = "SELECT plans.number, text, decides, in_words, try > 0, closures, drawn, after_closure
            FROM plans JOIN policies ON policies.number = policy ORDER BY plans.number";
        self.read(|connection| connection.prepare(ALL)?.query_map([], Plan::read)?.collect())
    }

    /// The planned items that have one of these keys, which are distinct: each with its plan, and whether it was drawn.
    pub(crate) fn planned(&self, keys: &[&str]) -> Result<ItemMap<(i64, bool, Subject)>> {
        self.read(|connection| {
            let mut by_key = connection
                .prepare("SELECT key, content, id, title, time, false, plan, drawn FROM planned WHERE key = ?")?;
            let mut found = Vec::new();
            for key in keys {
                let mut rows = by_key.query([key])?;
                while let Some(row) = rows.next()? {
                    let plan: i64 = row.get(6)?;
                    let is_drawn: bool = row.get(7)?;
                    let subject = Subject::read(row)?;
                    found.push((subject.identity.clone(), (plan, is_drawn, subject)));
                }
            }
            Ok(found.into_iter().collect())
        })
    }

    /// Records each item with whether it was drawn, and returns the plan's number.
    pub(crate) fn add_plan(&mut self, policy: &Policy, items: &[(Subject, bool)], stamp: &Stamp) -> Result<i64> {
        const PLAN: &str = "INSERT INTO plans SELECT NULL, ?, 0, ?, ?, coalesce(max(number), 0), ?, ? FROM closures";
        let drawn = items.iter().filter(|(_, is_drawn)| *is_drawn).count() as i64;
        self.write(|transaction| {
            let policy = policy.number(transaction)?;
            let at = stamp.at.as_millisecond();
            let number =
                transaction.prepare(PLAN)?.insert(params![policy, items.len() as i64, drawn, stamp.who, at])?;
            let mut insert = transaction.prepare("INSERT INTO planned VALUES (?, ?, ?, ?, ?, ?, ?)")?;
            for (item @ Subject { identity, content, id, title, .. }, is_drawn) in items {
                insert.execute(params![number, is_drawn, identity.key, content, id, title, item.milliseconds()])?;
            }
            Ok(number)
        })
    }
}
