//! The items that a label from outside can be about: closed and escalated items, and the items that a plan covers.

use eyre::Result;
use rusqlite::Connection;

use super::{ChosenBy, Store, Subject};

/// A table of such items.
struct Table {
    name: &'static str,
    /// [`Subject::COLUMNS`], and then whether the item was drawn.
    columns: &'static str,
    /// How an item that was drawn comes to be reviewed.
    drawn_by: ChosenBy,
}

const TABLES: [Table; 3] = [
    Table {
        name: "closures",
        columns: "key, content, id, title, time, labelled_real, sampled",
        drawn_by: ChosenBy::Sample,
    },
    Table { name: "planned", columns: "key, content, id, title, time, false, drawn", drawn_by: ChosenBy::Plan },
    Table {
        name: "(SELECT * FROM ledger WHERE fate < 2)",
        columns: "key, 0, key, title_text, time, label = 3, false",
        drawn_by: ChosenBy::Person,
    },
];

impl Store {
    /// Hands `take` every version of each item whose key is wanted, and how a review of it counts as chosen. The keys
    /// are read from an index, so that unwanted items cost little.
    pub(crate) fn each_known(
        &self,
        is_wanted: impl Fn(&str) -> bool,
        mut take: impl FnMut(Subject, ChosenBy),
    ) -> Result<()> {
        self.read(|connection| TABLES.iter().try_for_each(|table| table.each(connection, &is_wanted, &mut take)))
    }
}

impl Table {
    fn each(
        &self,
        connection: &Connection,
        is_wanted: &dyn Fn(&str) -> bool,
        take: &mut dyn FnMut(Subject, ChosenBy),
    ) -> rusqlite::Result<()> {
        let mut by_key = connection.prepare(&format!("SELECT {} FROM {} WHERE key = ?", self.columns, self.name))?;
        let mut all_keys = connection.prepare(&format!("SELECT DISTINCT key FROM {}", self.name))?;
        let mut keys = all_keys.query([])?;
        while let Some(row) = keys.next()? {
            let key = row.get_ref(0)?.as_str()?;
            if !is_wanted(key) {
                continue;
            }
            let mut versions = by_key.query([key])?;
            while let Some(version) = versions.next()? {
                take(Subject::read(version)?, if version.get(6)? { self.drawn_by } else { ChosenBy::Person });
            }
        }
        Ok(())
    }
}
