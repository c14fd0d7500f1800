//! A triager's answers, kept so that no question is paid for twice.

use eyre::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};

use super::Store;

impl Store {
    /// The latest answer to each question.
    pub fn answers<'a>(&self, questions: impl Iterator<Item = &'a str>) -> Result<Vec<Option<String>>> {
        self.read(|connection| {
            let mut latest = connection.prepare("SELECT answer FROM answers WHERE question = ? ORDER BY rowid DESC")?;
            questions.map(|question| latest.query_row([question], |row| row.get(0)).optional()).collect()
        })
    }

    /// Keeps each answer under its question, which is a hash of the item, the triager and the rubric.
    pub fn add_answers(&mut self, answered: &[(&str, String)], at: Timestamp) -> Result<()> {
        self.write(|transaction| {
            let mut insert = transaction.prepare_cached("INSERT INTO answers VALUES (?, ?, ?)")?;
            for (question, answer) in answered {
                insert.execute(params![question, answer, at.as_millisecond()])?;
            }
            Ok(())
        })
    }
}
