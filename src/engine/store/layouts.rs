//! How each queue was last opened and laid out. The text is the caller's own.

use eyre::Result;
use rusqlite::{OptionalExtension, params};

use super::{Stamp, Store};

impl Store {
    pub fn add_layout(&mut self, queue: &str, layout: &str, stamp: &Stamp) -> Result<()> {
        let values = params![queue, layout, stamp.who, stamp.at.as_millisecond()];
        self.write(|transaction| transaction.execute("INSERT INTO layouts VALUES (NULL, ?, ?, ?, ?)", values))?;
        Ok(())
    }

    /// The queue's last saved layout, and who saved it.
    pub fn layout(&self, queue: &str) -> Result<Option<(String, String)>> {
        const LAST: &str = "SELECT layout, who FROM layouts WHERE queue = ? ORDER BY number DESC LIMIT 1";
        self.read(|connection| connection.query_row(LAST, [queue], |row| row.try_into()).optional())
    }
}
