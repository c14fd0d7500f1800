//! What people who share a queue keep beside their judgements: who has an item in hand, what is put off until later,
//! and the views that they have named.

use eyre::Result;
use jiff::Timestamp;
use rusqlite::params;

use super::decisions::walk;
use super::{Stamp, Store, Subject};

/// A view of the list that someone has named. Its text is the caller's own.
#[derive(Clone, Debug, PartialEq)]
pub struct SavedView {
    pub name: String,
    pub view: String,
    pub who: String,
}

impl Store {
    /// Saves a view under its name, for every queue that shares the store. An empty view removes the name.
    pub fn save_view(&mut self, name: &str, view: &str, stamp: &Stamp) -> Result<()> {
        let values = params![name, view, stamp.who, stamp.at.as_millisecond()];
        self.write(|transaction| transaction.execute("INSERT INTO saved_views VALUES (NULL, ?, ?, ?, ?)", values))?;
        Ok(())
    }

    /// The last view of each name, by name.
    pub fn saved_views(&self) -> Result<Vec<SavedView>> {
        const LAST: &str = "SELECT name, view, who FROM saved_views
            WHERE number IN (SELECT max(number) FROM saved_views GROUP BY name) AND view != '' ORDER BY name";
        self.read(|connection| {
            let mut statement = connection.prepare(LAST)?;
            let views =
                statement.query_map([], |row| Ok(SavedView { name: row.get(0)?, view: row.get(1)?, who: row.get(2)? }));
            views?.collect()
        })
    }

    /// The items that a decision has been about from `since` on, in any export, each once and oldest first.
    pub fn touched_since(&self, since: Timestamp) -> Result<Vec<Subject>> {
        const RECENT: &str = "decision IN (SELECT number FROM decisions WHERE at >= ?)";
        let mut known = foldhash::HashSet::default();
        let mut subjects = Vec::new();
        self.read(|connection| {
            walk(connection, RECENT, &[&since.as_millisecond()], &mut |_, subject, _| {
                if known.insert(subject.identity.clone()) {
                    subjects.push(subject);
                }
                true
            })
        })?;
        Ok(subjects)
    }
}
