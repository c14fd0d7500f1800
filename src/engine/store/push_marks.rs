//! What a push has to look at, so that its cost follows what is new and not the store's age.
//!
//! An item needs a write only after a run has changed how it stands, or a person has decided something about it. So a
//! push leaves a mark: how far it has read both logs, and the few orders that it has left undone. The next push looks
//! at those orders and at what came after the mark. A missing mark costs time, and never a write.

use eyre::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde_json::Value;

use super::{DecidedItem, Dismissal, Order, Store, Subject};

/// A mark is not kept with more orders than this, since every push of a long backlog would store the backlog again.
const MOST_UNDONE: usize = 1000;

/// How far the logs of standings and of decisions reached when a push began.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PushMark {
    standing: i64,
    decision: i64,
}

/// The orders that may need a write. With an order come all the other orders of its kind about the same item.
pub struct Unpushed {
    /// The closures' numbers, ascending. Some may be from other sources.
    pub closures: Vec<i64>,
    /// Oldest first.
    pub dismissals: Vec<Dismissal>,
    /// The source had no mark, so these are all of its orders.
    pub is_everything: bool,
    /// The mark to leave once these orders are dealt with.
    pub mark: PushMark,
}

/// A closure without its run and its review, which are costly to fetch.
#[derive(Clone, Debug, PartialEq)]
pub struct BareClosure {
    pub number: i64,
    pub run_number: i64,
    pub policy_number: i64,
    pub entry: DecidedItem,
}

/// A stored mark, with the undone closures and dismissals as JSON arrays of numbers.
struct Left {
    mark: PushMark,
    closures: String,
    dismissals: String,
}

fn last_mark(connection: &Connection, source: &str) -> rusqlite::Result<Option<Left>> {
    const LAST: &str =
        "SELECT standing, decision, closures, dismissals FROM push_marks WHERE source = ? ORDER BY number DESC LIMIT 1";
    let left = connection.query_row(LAST, [source], |row| {
        let mark = PushMark { standing: row.get(0)?, decision: row.get(1)? };
        Ok(Left { mark, closures: row.get(2)?, dismissals: row.get(3)? })
    });
    left.optional()
}

fn present_mark(connection: &Connection) -> rusqlite::Result<PushMark> {
    const LAST: &str =
        "SELECT (SELECT coalesce(max(number), 0) FROM standings), coalesce(max(number), 0) FROM decisions";
    connection.query_row(LAST, [], |row| Ok(PushMark { standing: row.get(0)?, decision: row.get(1)? }))
}

fn all_pulled_closures(connection: &Connection) -> rusqlite::Result<Vec<i64>> {
    let mut statement = connection.prepare("SELECT closure FROM stamped_closures ORDER BY closure")?;
    statement.query_map([], |row| row.get(0))?.collect()
}

/// A review holds an item open by its key or by its content, so a decision is followed both ways.
fn closures_since(connection: &Connection, source: &str, left: &Left) -> rusqlite::Result<Vec<i64>> {
    const QUERY: &str = "WITH touched (closure) AS (
             SELECT closure FROM standings WHERE number > ?2 AND +source = ?1
             UNION SELECT value FROM json_each(?4)
             UNION SELECT number FROM closures WHERE key IN (SELECT key FROM reviews WHERE decision > ?3)
             UNION SELECT closure FROM stamped_closures
                 WHERE content IN (SELECT content FROM reviews WHERE decision > ?3))
         SELECT closure FROM touched
         UNION SELECT closure FROM standings WHERE source = ?1 AND key IN (
             SELECT CAST(json_extract(item, '$.cutline_key') AS TEXT)
             FROM touched CROSS JOIN closures ON number = touched.closure)
         ORDER BY 1";
    let values = params![source, left.mark.standing, left.mark.decision, left.closures];
    connection.prepare(QUERY)?.query_map(values, |row| row.get(0))?.collect()
}

/// The numbers of the orders of one kind, as a JSON array.
fn numbers_of(orders: &[Order], are_dismissals: bool) -> String {
    let own = orders.iter().filter(|order| order.is_dismissal() == are_dismissals);
    Value::from_iter(own.map(|order| order.number())).to_string()
}

impl Store {
    /// The orders that a push to this source has to look at.
    pub fn unpushed(&self, source: &str) -> Result<Unpushed> {
        const SINCE: &str = "source = ?1 AND pulled_key IN (
            SELECT pulled_key FROM dismissals WHERE number IN (SELECT value FROM json_each(?3))
            UNION SELECT pulled_key FROM dismissals WHERE key IN (SELECT key FROM reviews WHERE decision > ?2))";
        // The mark is taken first, so that whatever is written meanwhile is looked at again by the next push.
        let mark = self.read(present_mark)?;
        let Some(left) = self.read(|connection| last_mark(connection, source))? else {
            let dismissals = self.dismissals_where("source = ?", [source])?;
            return Ok(Unpushed { closures: self.read(all_pulled_closures)?, dismissals, is_everything: true, mark });
        };
        Ok(Unpushed {
            closures: self.read(|connection| closures_since(connection, source, &left))?,
            dismissals: self.dismissals_where(SINCE, params![source, left.mark.decision, left.dismissals])?,
            is_everything: false,
            mark,
        })
    }

    /// Records that up to `mark`, the source needs no write but for the `undone` orders.
    pub fn leave_push_mark(&mut self, source: &str, mark: PushMark, undone: &[Order]) -> Result<()> {
        if undone.len() > MOST_UNDONE {
            return Ok(());
        }
        let closures = numbers_of(undone, false);
        let dismissals = numbers_of(undone, true);
        let last = self.read(|connection| last_mark(connection, source))?;
        if last.is_some_and(|last| last.mark == mark && last.closures == closures && last.dismissals == dismissals) {
            return Ok(());
        }
        let values = params![source, mark.standing, mark.decision, closures, dismissals];
        self.write(|transaction| transaction.execute("INSERT INTO push_marks VALUES (NULL, ?, ?, ?, ?, ?)", values))?;
        Ok(())
    }

    /// Whether any run, push or dismissal has had to do with this source.
    pub fn knows_source(&self, source: &str) -> Result<bool> {
        const QUERY: &str = "SELECT EXISTS (SELECT 1 FROM standings WHERE source = ?1)
            OR EXISTS (SELECT 1 FROM pushes WHERE source = ?1) OR EXISTS (SELECT 1 FROM dismissals WHERE source = ?1)";
        self.read(|connection| connection.query_row(QUERY, [source], |row| row.get(0)))
    }

    /// The items of the latest closures, each as JSON.
    pub fn latest_closed_items(&self, most: u32) -> Result<Vec<String>> {
        const LATEST: &str = "SELECT item FROM closures ORDER BY number DESC LIMIT ?";
        self.read(|connection| connection.prepare(LATEST)?.query_map([most], |row| row.get(0))?.collect())
    }

    pub fn bare_closure(&self, number: i64) -> Result<BareClosure> {
        let query = format!(
            "SELECT {}, run, (SELECT policy FROM runs WHERE runs.number = run) AS policy FROM closures WHERE number = ?",
            DecidedItem::COLUMNS
        );
        self.read(|connection| {
            connection.prepare_cached(&query)?.query_row([number], |row| {
                let entry = DecidedItem::read(row)?;
                Ok(BareClosure { number, run_number: row.get("run")?, policy_number: row.get("policy")?, entry })
            })
        })
    }

    /// The items of these closures.
    pub fn closed_subjects(&self, closures: &[i64]) -> Result<Vec<Subject>> {
        let query = format!("SELECT {} FROM closures WHERE number = ?", Subject::COLUMNS);
        self.read(|connection| {
            let mut statement = connection.prepare(&query)?;
            closures.iter().map(|number| statement.query_row([number], Subject::read)).collect()
        })
    }

    /// The policy with this number, as a policy file.
    pub fn policy_text(&self, number: i64) -> Result<String> {
        const TEXT: &str = "SELECT text FROM policies WHERE number = ?";
        self.read(|connection| connection.query_row(TEXT, [number], |row| row.get(0)))
    }
}
