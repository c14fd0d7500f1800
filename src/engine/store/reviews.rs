//! What people did: decisions, the items that each was about, and where they left off.

use eyre::Result;
use rusqlite::{Connection, OptionalExtension, params};

use super::decisions::{ACTION, walk};
use super::precedents::{self, Indexer};
use super::{Action, ChosenBy, Decision, Stamp, Store, Subject};

fn add_decision(
    connection: &Connection,
    action: Action,
    note: Option<&str>,
    chosen_by: ChosenBy,
    stamp: &Stamp,
) -> rusqlite::Result<i64> {
    const INSERT: &str =
        "INSERT INTO decisions (action, note, undoes, who, at, chosen_by, is_tag) VALUES (?, ?, ?, ?, ?, ?, ?)";
    // The schema limits the names of actions, so a change of tags and an assignment are stored as marked notes.
    let is_tag = action == Action::Tag;
    let at = stamp.at.as_millisecond();
    let name = if is_tag || matches!(action, Action::Assign(_)) { Action::Note.name() } else { action.name() };
    let number = connection.prepare_cached(INSERT)?.insert(params![
        name,
        note,
        action.undoes(),
        stamp.who,
        at,
        chosen_by.name(),
        is_tag
    ])?;
    if let Action::Assign(assignment) = action {
        assignment.write(connection, number)?;
    }
    Ok(number)
}

/// Takes back a decision whole, and returns how many items it was about.
pub(super) fn take_back(
    transaction: &Connection,
    undone: i64,
    note: Option<&str>,
    stamp: &Stamp,
) -> rusqlite::Result<usize> {
    let number = add_decision(transaction, Action::Undo(undone), note, ChosenBy::Person, stamp)?;
    let copy = format!(
        "INSERT INTO reviews (decision, shared, {0}) SELECT ?, shared, {0} FROM reviews WHERE decision = ?",
        Subject::COLUMNS
    );
    let items = transaction.execute(&copy, [number, undone])?;
    precedents::index_from(transaction, number)?;
    Ok(items)
}

/// Adds a decision and a record for each of its items, and returns the decision's number.
pub(super) fn decide<'a>(
    transaction: &Connection,
    action: Action,
    note: Option<&str>,
    subjects: impl Iterator<Item = &'a Subject>,
    chosen_by: ChosenBy,
    stamp: &Stamp,
) -> rusqlite::Result<i64> {
    let note = note.filter(|note| !note.trim().is_empty());
    let number = add_decision(transaction, action, note, chosen_by, stamp)?;
    let mut indexer = Indexer::new(transaction, number, action, note.is_some());
    let statement =
        format!("INSERT INTO reviews (decision, shared, {}) VALUES (?, 0, ?, ?, ?, ?, ?, ?)", Subject::COLUMNS);
    let mut insert = transaction.prepare_cached(&statement)?;
    for subject @ Subject { identity, content, id, title, labelled_real, .. } in subjects {
        insert.execute(params![number, identity.key, content, id, title, subject.milliseconds(), labelled_real])?;
        indexer.add(subject)?;
    }
    indexer.finish()?;
    Ok(number)
}

impl Store {
    /// Records one action on some items. Returns the decision's number, once the decision is on disk.
    pub fn decide(
        &mut self,
        action: Action,
        note: Option<&str>,
        subjects: &[Subject],
        chosen_by: ChosenBy,
        stamp: &Stamp,
    ) -> Result<i64> {
        self.write_decisions(stamp, |transaction| decide(transaction, action, note, subjects.iter(), chosen_by, stamp))
    }

    /// A decision for each action and way of choosing among `items`, all on disk or none.
    pub fn decide_all(
        &mut self,
        items: &[(Action, ChosenBy, Subject)],
        note: Option<&str>,
        stamp: &Stamp,
    ) -> Result<()> {
        self.write_decisions(stamp, |transaction| {
            let mut done = Vec::new();
            for &(action, chosen_by, _) in items {
                if !done.contains(&(action, chosen_by)) {
                    done.push((action, chosen_by));
                    let alike = items.iter().filter(|item| (item.0, item.1) == (action, chosen_by));
                    decide(transaction, action, note, alike.map(|item| &item.2), chosen_by, stamp)?;
                }
            }
            Ok(())
        })
    }

    /// Takes back the last of `own` that still stands, or else this person's last judgement or note.
    /// Returns what that decision did, and to how many items.
    pub fn undo(&mut self, own: &[i64], stamp: &Stamp) -> Result<Option<(Action, usize)>> {
        self.write_decisions(stamp, |transaction| {
            let mut standing = transaction.prepare_cached(&format!(
                "SELECT number, {ACTION}, until FROM decisions AS made LEFT JOIN assignments ON assigned_by = number
                 WHERE number BETWEEN ? AND ? AND who = ? AND action NOT IN ('undo', 'reopen')
                 AND NOT EXISTS (SELECT 1 FROM decisions WHERE undoes = made.number) ORDER BY number DESC LIMIT 1"
            ))?;
            for (from, to) in own.iter().rev().map(|&number| (number, number)).chain([(0, i64::MAX)]) {
                let found = standing.query_row(params![from, to, stamp.who], |row| row.try_into()).optional()?;
                let Some((undone, name, until)): Option<(i64, String, Option<i64>)> = found else { continue };
                let items = take_back(transaction, undone, None, stamp)?;
                return Ok(Some((Action::read(&name, None, until), items)));
            }
            Ok(None)
        })
    }

    /// Takes back these standing decisions, whoever made them. Returns how many items they were about.
    pub fn undo_all(&mut self, decisions: &[i64], note: Option<&str>, stamp: &Stamp) -> Result<usize> {
        self.write_decisions(stamp, |transaction| {
            decisions.iter().map(|&undone| take_back(transaction, undone, note, stamp)).sum()
        })
    }

    /// An upper limit on the items that have been reviewed.
    pub fn review_records(&self) -> Result<usize> {
        const LAST: &str = "SELECT coalesce(max(rowid), 0) FROM reviews";
        let last: i64 = self.read(|connection| connection.query_row(LAST, [], |row| row.get(0)))?;
        Ok(last as usize)
    }

    /// Every review, note, reopening and undo, oldest first.
    pub fn each_review(&self, mut take: impl FnMut(&Decision, Subject) -> Result<()>) -> Result<()> {
        let mut outcome = Ok(());
        self.read(|connection| {
            walk(connection, "true", &[], &mut |decision, subject, _| {
                outcome = take(decision, subject);
                outcome.is_ok()
            })
        })?;
        outcome
    }

    /// Records where a person left off, so that their next session starts there.
    pub fn add_bookmark(&mut self, subject: &Subject, view: &str, stamp: &Stamp) -> Result<()> {
        let values = params![stamp.who, subject.identity.key, subject.content, view, stamp.at.as_millisecond()];
        self.write(|transaction| transaction.execute("INSERT INTO bookmarks VALUES (NULL, ?, ?, ?, ?, ?)", values))?;
        Ok(())
    }

    /// The key and content of the item that this person was last at, and the view that they had of it.
    pub fn bookmark(&self, who: &str) -> Result<Option<(String, i64, String)>> {
        const LAST: &str = "SELECT key, content, view FROM bookmarks WHERE who = ? ORDER BY number DESC LIMIT 1";
        self.read(|connection| connection.query_row(LAST, [who], |row| row.try_into()).optional())
    }
}
