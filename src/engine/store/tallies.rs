//! What was decided about the items that are like one item, as the index in `precedents.rs` has it.

use eyre::Result;
use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension};

use super::precedents::{Counted, JUDGEMENTS, counted, index_if_new, item_hash, totals};
use super::stamp::timestamp;
use super::{Judgement, Likeness, Review, Stamp, Store, Subject};

/// The decisions about the other items that are alike in one way.
#[derive(Clone, Debug, PartialEq)]
pub struct Precedent {
    pub likeness: Likeness,
    pub tally: Tally,
}

/// What the store knows of one item.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Past {
    /// The review of this very item.
    pub review: Option<Review>,
    /// The narrowest likeness first.
    pub precedents: Vec<Precedent>,
}

/// What stands of the decisions about the items of one likeness.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub real: u64,
    pub benign: u64,
    pub unsure: u64,
    /// The latest judgement, with any note on the items that it was about.
    pub last: Option<Remark>,
    /// The latest note, which may be older than the latest judgement.
    pub last_note: Option<Remark>,
}

/// What one person said.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub judgement: Option<Judgement>,
    pub note: Option<String>,
    pub stamp: Stamp,
    /// Stands for the items that the remark was about.
    items: i64,
}

impl Tally {
    /// How many items have a judgement.
    pub fn judged(&self) -> u64 {
        self.real + self.benign + self.unsure
    }
}

fn judgement_named(name: &str) -> Option<Judgement> {
    JUDGEMENTS.into_iter().find(|judgement| judgement.name() == name)
}

/// The latest standing decision of a likeness that meets `filter`, other than one about the item `own` alone.
fn latest(connection: &Connection, filter: &str, likeness: i64, own: i64) -> rusqlite::Result<Option<Remark>> {
    let mut statement = connection.prepare_cached(&format!(
        "SELECT action, note, who, at, items FROM {filter} AND likeness = ? AND items NOT IN (0, ?)
         AND NOT EXISTS (SELECT 1 FROM decisions AS undo WHERE undo.undoes = decision) ORDER BY decision DESC LIMIT 1"
    ))?;
    let found = statement.query_row([likeness, own], |row| {
        Ok(Remark {
            judgement: judgement_named(row.get_ref(0)?.as_str()?),
            note: row.get(1)?,
            stamp: Stamp { who: row.get(2)?, at: timestamp(row.get(3)?) },
            items: row.get(4)?,
        })
    });
    found.optional()
}

/// The tally of one likeness without the item `own`, which is `itself` in the counts. `None` when nothing is left.
fn tally(
    connection: &Connection,
    likeness: i64,
    own: i64,
    itself: Option<&Counted>,
) -> rusqlite::Result<Option<Tally>> {
    const JUDGED: &str = "precedents CROSS JOIN decisions ON number = decision WHERE action != 'note'";
    const NOTED: &str = "precedents CROSS JOIN decisions ON number = decision WHERE noted";
    let Some(mut counts) = totals(connection, likeness)? else { return Ok(None) };
    if let Some(itself) = itself.filter(|itself| itself.hashes.contains(&likeness)) {
        counts[itself.place] -= 1;
    }
    let [real, benign, unsure] = counts.map(|count| count.max(0) as u64);
    let last_note = latest(connection, NOTED, likeness, own)?;
    let mut last = if real + benign + unsure > 0 { latest(connection, JUDGED, likeness, own)? } else { None };
    if let Some((last, noted)) = last.as_mut().zip(last_note.as_ref())
        && last.items == noted.items
    {
        last.note = noted.note.clone();
    }
    Ok((last.is_some() || last_note.is_some()).then_some(Tally { real, benign, unsure, last, last_note }))
}

impl Store {
    /// Makes the index usable in an older store that is only read, where its tables are temporary ones.
    pub(crate) fn prepare_precedents(&self) -> Result<()> {
        const IS_TEMPORARY: &str = "SELECT EXISTS (SELECT 1 FROM sqlite_temp_schema WHERE name = 'precedents')";
        let connection = &self.access.borrow().connection;
        if connection.query_row(IS_TEMPORARY, [], |row| row.get(0))? {
            index_if_new(connection)?;
        }
        Ok(())
    }

    /// The tally of each likeness. The item `own` is no precedent for itself, and is left out.
    pub(crate) fn tallies(&self, likenesses: &[i64], own: Option<&Subject>) -> Result<Vec<Option<Tally>>> {
        let own = own.map_or(0, item_hash);
        self.read(|connection| {
            let itself = counted(connection, own, i64::MAX)?;
            likenesses.iter().map(|&likeness| tally(connection, likeness, own, itself.as_ref())).collect()
        })
    }

    /// Every likeness that a decision has been about.
    pub(crate) fn known_likenesses(&self) -> Result<HashSet<i64>> {
        self.read(|connection| {
            connection.prepare("SELECT DISTINCT likeness FROM precedents")?.query_map([], |row| row.get(0))?.collect()
        })
    }
}
