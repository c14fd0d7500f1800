//! What a person can do to items, and how such decisions are read back.

use std::sync::Arc;

use cutline_core::queue::pulled::DismissalReason;
use jiff::Timestamp;
use rusqlite::{Connection, ToSql, params};

use super::stamp::timestamp;
use super::{Stamp, Subject};

/// The name of a decision's action, in a query that joins `decisions` with `assignments`.
pub(super) const ACTION: &str = "coalesce(assignment, iif(is_tag, 'tag', action))";

/// What a person says of an item's truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Judgement {
    Real,
    Benign,
    Unsure,
}

impl Judgement {
    pub fn name(self) -> &'static str {
        match self {
            Judgement::Real => "real",
            Judgement::Benign => "benign",
            Judgement::Unsure => "unsure",
        }
    }
}

/// How an item came to be reviewed. Only a sample's and a plan's items were drawn at random.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChosenBy {
    #[default]
    Person,
    Model,
    Sample,
    Plan,
}

impl ChosenBy {
    pub fn name(self) -> &'static str {
        match self {
            ChosenBy::Person => "person",
            ChosenBy::Model => "model",
            ChosenBy::Sample => "sample",
            ChosenBy::Plan => "plan",
        }
    }

    fn read(name: &str) -> ChosenBy {
        [ChosenBy::Model, ChosenBy::Sample, ChosenBy::Plan]
            .into_iter()
            .find(|way| way.name() == name)
            .unwrap_or_default()
    }
}

/// A change in who is to deal with an item, or when. It says nothing of the item's truth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    Claim,
    Release,
    /// Keeps the item out of the inbox until this moment.
    Snooze(Timestamp),
    Wake,
}

impl Assignment {
    pub fn name(self) -> &'static str {
        match self {
            Assignment::Claim => "claim",
            Assignment::Release => "release",
            Assignment::Snooze(_) => "snooze",
            Assignment::Wake => "wake",
        }
    }

    /// Marks a decision as this assignment.
    pub(super) fn write(self, connection: &Connection, decision: i64) -> rusqlite::Result<()> {
        let until = if let Assignment::Snooze(until) = self { Some(until.as_millisecond()) } else { None };
        connection.execute("INSERT INTO assignments VALUES (?, ?, ?)", params![decision, self.name(), until])?;
        Ok(())
    }
}

/// What a person did to some items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Judge(Judgement),
    Note,
    /// The decision's note is a change of tags, such as `+vip -spam`.
    Tag,
    Reopen,
    Assign(Assignment),
    /// Takes back the decision with this number.
    Undo(i64),
}

impl Action {
    pub fn name(self) -> &'static str {
        match self {
            Action::Judge(judgement) => judgement.name(),
            Action::Note => "note",
            Action::Tag => "tag",
            Action::Reopen => "reopen",
            Action::Assign(assignment) => assignment.name(),
            Action::Undo(_) => "undo",
        }
    }

    pub fn undoes(self) -> Option<i64> {
        if let Action::Undo(number) = self { Some(number) } else { None }
    }

    /// From the columns [`ACTION`] and `undoes`, and the end of a snooze.
    pub(super) fn read(name: &str, undoes: Option<i64>, until: Option<i64>) -> Action {
        const NAMED: [Action; 8] = [
            Action::Assign(Assignment::Claim),
            Action::Assign(Assignment::Release),
            Action::Assign(Assignment::Wake),
            Action::Judge(Judgement::Real),
            Action::Judge(Judgement::Benign),
            Action::Judge(Judgement::Unsure),
            Action::Reopen,
            Action::Tag,
        ];
        match (undoes, until) {
            (Some(number), _) => Action::Undo(number),
            (None, Some(until)) => Action::Assign(Assignment::Snooze(timestamp(until))),
            (None, None) => NAMED.into_iter().find(|action| action.name() == name).unwrap_or(Action::Note),
        }
    }
}

/// One action of one person, which may be about many items.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    pub number: i64,
    pub action: Action,
    pub note: Option<String>,
    pub chosen_by: ChosenBy,
    /// Present for a benign judgement that is also an order to close.
    pub dismissal: Option<DismissalReason>,
    pub stamp: Stamp,
}

/// Calls `take` for each item of each decision that `filter` selects, oldest first, until it returns false.
/// The last argument of `take` says that the decision is about that very content only.
pub(super) fn walk(
    connection: &Connection,
    filter: &str,
    values: &[&dyn ToSql],
    take: &mut dyn FnMut(&Arc<Decision>, Subject, bool) -> bool,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(&format!(
        "SELECT {}, shared, decision, {ACTION}, undoes, note, who, at, chosen_by,
             iif(action = 'benign', (SELECT reason FROM dismissals WHERE dismissals.decision = reviews.decision), NULL),
             until
         FROM reviews JOIN decisions ON number = decision LEFT JOIN assignments ON assigned_by = number
         WHERE {filter} ORDER BY decision",
        Subject::COLUMNS
    ))?;
    let mut rows = statement.query(values)?;
    let mut last: Option<Arc<Decision>> = None;
    while let Some(row) = rows.next()? {
        let number = row.get(7)?;
        let decision = match last.take().filter(|last| last.number == number) {
            Some(same) => same,
            None => Arc::new(Decision {
                number,
                action: Action::read(&row.get::<_, String>(8)?, row.get(9)?, row.get(15)?),
                note: row.get(10)?,
                stamp: Stamp { who: row.get(11)?, at: timestamp(row.get(12)?) },
                chosen_by: ChosenBy::read(&row.get::<_, String>(13)?),
                dismissal: row.get::<_, Option<String>>(14)?.and_then(|reason| reason.parse().ok()),
            }),
        };
        if !take(last.insert(decision), Subject::read(row)?, row.get(6)?) {
            break;
        }
    }
    Ok(())
}
