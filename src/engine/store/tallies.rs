//! What was decided about the items that are like one item, as the index in `precedents.rs` has it.

use eyre::Result;
use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::precedents::{Counted, JUDGEMENTS, all_counted, counted, index_if_new, item_hash, totals};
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

    /// The tally of `likeness` without one item in its counts. `None` when nothing is left.
    fn without(mut self, item: Option<&Counted>, likeness: i64) -> Option<Tally> {
        if let Some(item) = item.filter(|item| item.hashes.contains(&likeness)) {
            let counts = [&mut self.real, &mut self.benign, &mut self.unsure];
            *counts[item.place] = counts[item.place].saturating_sub(1);
        }
        if self.judged() == 0 {
            self.last = None;
        }
        (self.last.is_some() || self.last_note.is_some()).then_some(self)
    }
}

fn judgement_named(name: &str) -> Option<Judgement> {
    JUDGEMENTS.into_iter().find(|judgement| judgement.name() == name)
}

/// The query for the latest standing decision of a likeness that meets a filter, other than one about one item alone.
macro_rules! latest_where {
    ($filter:literal) => {
        concat!(
            "SELECT action, note, who, at, items FROM precedents CROSS JOIN decisions ON number = decision WHERE ",
            $filter,
            " AND likeness = ? AND items NOT IN (0, ?)
             AND NOT EXISTS (SELECT 1 FROM decisions AS undo WHERE undo.undoes = decision) ORDER BY decision DESC LIMIT 1"
        )
    };
}

fn latest(connection: &Connection, query: &str, likeness: i64, own: i64) -> rusqlite::Result<Option<Remark>> {
    let mut statement = connection.prepare_cached(query)?;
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

/// The tally of one likeness, with no remark that is about the item `own` alone. The counts still have that item.
fn tally(connection: &Connection, likeness: i64, own: i64) -> rusqlite::Result<Option<Tally>> {
    let Some(counts) = totals(connection, likeness)? else { return Ok(None) };
    let [real, benign, unsure] = counts.map(|count| count.max(0) as u64);
    let last_note = latest(connection, latest_where!("noted"), likeness, own)?;
    let mut last = latest(connection, latest_where!("action != 'note'"), likeness, own)?;
    if let Some((last, noted)) = last.as_mut().zip(last_note.as_ref())
        && last.items == noted.items
    {
        last.note = noted.note.clone();
    }
    Ok(Some(Tally { real, benign, unsure, last, last_note }))
}

/// Every tally of a store, for a job that would otherwise ask for most of them one by one.
pub(crate) struct AllTallies {
    by_likeness: HashMap<i64, Tally>,
    by_item: HashMap<i64, Counted>,
}

impl AllTallies {
    /// As [`Store::tallies`]. `None` when only the store can tell, because a latest remark is about `own` alone.
    pub(crate) fn of(&self, likenesses: &[i64], own: Option<&Subject>) -> Option<Vec<Option<Tally>>> {
        let own = own.map_or(0, item_hash);
        let itself = self.by_item.get(&own);
        let mut tallies = Vec::with_capacity(likenesses.len());
        for &likeness in likenesses {
            let tally = self.by_likeness.get(&likeness).cloned().and_then(|tally| tally.without(itself, likeness));
            if tally
                .iter()
                .flat_map(|tally| [&tally.last, &tally.last_note])
                .flatten()
                .any(|remark| remark.items == own)
            {
                return None;
            }
            tallies.push(tally);
        }
        Some(tallies)
    }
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
            let mut tallies = Vec::new();
            for &likeness in likenesses {
                tallies.push(tally(connection, likeness, own)?.and_then(|own| own.without(itself.as_ref(), likeness)));
            }
            Ok(tallies)
        })
    }

    pub(crate) fn all_tallies(&self) -> Result<AllTallies> {
        self.read(|connection| {
            let mut by_likeness = HashMap::default();
            for likeness in
                connection.prepare("SELECT DISTINCT likeness FROM precedents")?.query_map([], |row| row.get(0))?
            {
                let likeness = likeness?;
                by_likeness.extend(tally(connection, likeness, 0)?.map(|tally| (likeness, tally)));
            }
            Ok(AllTallies { by_likeness, by_item: all_counted(connection)? })
        })
    }
}
