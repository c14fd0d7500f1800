//! The index of decisions by the likenesses of their items.
//!
//! Each decision adds a row for each likeness of its items, with the running totals of that likeness. So the newest
//! row has the counts, and a look-up costs the same however many decisions the store has.

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Outline, Place, Record, Roles};
use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::likeness::{self, Traits};
use super::{Action, Decision, Judgement, Subject};

/// In the order of [`Counts`].
pub(super) const JUDGEMENTS: [Judgement; 3] = [Judgement::Real, Judgement::Benign, Judgement::Unsure];

/// A number of items for each judgement.
type Counts = [i64; 3];

/// The number that the index knows an item by.
pub(super) fn item_hash(subject: &Subject) -> i64 {
    let title = subject.title.as_deref().map_or(0, likeness::of_title);
    let occasion = subject.time.map_or(title, |time| time.seconds());
    xxh3_64_with_seed(subject.identity.key.as_bytes(), occasion as u64) as i64
}

/// An item's judgement, and the likenesses that the judgement is counted under.
pub(super) struct Counted {
    /// The judgement's place in [`Counts`].
    pub place: usize,
    pub hashes: Vec<i64>,
}

impl Counted {
    fn read(action: &str, bytes: &[u8]) -> Option<Counted> {
        let place = JUDGEMENTS.iter().position(|judgement| judgement.name() == action)?;
        Some(Counted { place, hashes: bytes.as_chunks().0.iter().map(|hash| i64::from_le_bytes(*hash)).collect() })
    }
}

/// How an item was counted once the decision numbered `as_of` had been made.
pub(super) fn counted(connection: &Connection, item: i64, as_of: i64) -> rusqlite::Result<Option<Counted>> {
    let mut statement = connection.prepare_cached(
        "SELECT action, hashes FROM likenesses CROSS JOIN decisions ON number = decision
         WHERE item = ?1 AND decision <= ?2
         AND NOT EXISTS (SELECT 1 FROM decisions AS undo WHERE undo.undoes = decision AND undo.number <= ?2)
         ORDER BY decision DESC LIMIT 1",
    )?;
    let found: Option<(String, Vec<u8>)> = statement.query_row([item, as_of], |row| row.try_into()).optional()?;
    Ok(found.and_then(|(action, bytes)| Counted::read(&action, &bytes)))
}

/// How each item is counted now.
pub(super) fn all_counted(connection: &Connection) -> rusqlite::Result<HashMap<i64, Counted>> {
    let mut statement = connection.prepare(
        "SELECT item, action, hashes FROM likenesses CROSS JOIN decisions ON number = decision
         WHERE NOT EXISTS (SELECT 1 FROM decisions AS undo WHERE undo.undoes = decision) ORDER BY item, decision",
    )?;
    let mut all = HashMap::default();
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if let Some(counted) = Counted::read(row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_blob()?) {
            all.insert(row.get(0)?, counted);
        }
    }
    Ok(all)
}

pub(super) fn totals(connection: &Connection, likeness: i64) -> rusqlite::Result<Option<Counts>> {
    const NEWEST: &str =
        "SELECT real, benign, unsure FROM precedents WHERE likeness = ? ORDER BY decision DESC LIMIT 1";
    connection
        .prepare_cached(NEWEST)?
        .query_row([likeness], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))
        .optional()
}

/// What one decision does to one likeness.
#[derive(Default)]
struct Change {
    counts: Counts,
    /// The sum of the hashes of the decision's items that have this likeness. Zero when it has none of them.
    items: i64,
}

/// Indexes one decision, an item at a time.
pub(super) struct Indexer<'c> {
    connection: &'c Connection,
    number: i64,
    action: Action,
    has_note: bool,
    changes: HashMap<i64, Change>,
    taken: HashSet<i64>,
    /// How each policy read its items, by the policy's number.
    mappings: HashMap<i64, Mapping>,
}

impl<'c> Indexer<'c> {
    /// The decision must be in the store already.
    pub(super) fn new(connection: &'c Connection, number: i64, action: Action, has_note: bool) -> Indexer<'c> {
        Indexer {
            connection,
            number,
            action,
            has_note,
            changes: HashMap::default(),
            taken: HashSet::default(),
            mappings: HashMap::default(),
        }
    }

    pub(super) fn add(&mut self, subject: &Subject) -> rusqlite::Result<()> {
        let item = item_hash(subject);
        let is_remark = matches!(self.action, Action::Judge(_) | Action::Note);
        if !(is_remark || self.action.undoes().is_some()) || !self.taken.insert(item) {
            return Ok(());
        }
        let hashes = if is_remark { self.hashes_of(subject)? } else { Vec::new() };
        for &hash in &hashes {
            let change = self.changes.entry(hash).or_default();
            change.items = change.items.wrapping_add(item);
        }
        self.count(item, self.number - 1, -1)?;
        if let Action::Judge(_) = self.action {
            let bytes: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
            let mut insert = self.connection.prepare_cached("INSERT OR IGNORE INTO likenesses VALUES (?, ?, ?)")?;
            insert.execute(params![item, self.number, bytes])?;
        }
        self.count(item, self.number, 1)
    }

    /// Adds or takes away an item as it stood after one decision.
    fn count(&mut self, item: i64, as_of: i64, sign: i64) -> rusqlite::Result<()> {
        if let Some(Counted { place, hashes }) = counted(self.connection, item, as_of)? {
            for hash in hashes {
                self.changes.entry(hash).or_default().counts[place] += sign;
            }
        }
        Ok(())
    }

    /// An item that is reviewed without its queue at hand is read from its closure, or else known by its title alone.
    fn hashes_of(&mut self, subject: &Subject) -> rusqlite::Result<Vec<i64>> {
        if !subject.likenesses.is_empty() {
            return Ok(subject.likenesses.clone());
        }
        let mut closure = self.connection.prepare_cached(
            "SELECT item, policy FROM closures JOIN runs ON runs.number = run WHERE key = ? AND content = ?",
        )?;
        let found = closure.query_row(params![subject.identity.key, subject.content], |row| row.try_into());
        let Some((item, policy)): Option<(String, i64)> = found.optional()? else {
            return Ok(subject.title.as_deref().map(likeness::of_title).into_iter().collect());
        };
        if !self.mappings.contains_key(&policy) {
            let text: String =
                self.connection.query_row("SELECT text FROM policies WHERE number = ?", [policy], |row| row.get(0))?;
            self.mappings.insert(policy, super::policy::mapping_in(&text).unwrap_or_default());
        }
        Ok(hashes_in_closure(&item, &self.mappings[&policy]))
    }

    /// Writes the new totals.
    pub(super) fn finish(self) -> rusqlite::Result<()> {
        let mut insert =
            self.connection.prepare_cached("INSERT OR IGNORE INTO precedents VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        for (likeness, Change { counts, items }) in self.changes {
            let before = totals(self.connection, likeness)?.unwrap_or_default();
            let [real, benign, unsure] = std::array::from_fn(|place| before[place] + counts[place]);
            insert.execute(params![likeness, self.number, real, benign, unsure, items, self.has_note && items != 0])?;
        }
        Ok(())
    }
}

/// The likenesses of a closure's item, which is JSON, under the mapping of the policy that closed it.
fn hashes_in_closure(item: &str, mapping: &Mapping) -> Vec<i64> {
    let fields = serde_json::from_str(item).unwrap_or_default();
    let record = Record { place: Place::Record("".into(), 0), fields, fault: None };
    let names: Vec<String> = record.leaves().into_iter().map(|(name, _)| name.into_owned()).collect();
    let Outline { entities, .. } = cutline_read::find_outline(mapping, &names, &[]);
    let roles: Roles =
        mapping.fields.iter().filter_map(|(role, field)| Some((*role, field.names().first()?.clone()))).collect();
    Traits::new(&record, &roles, &entities).hashes()
}

/// Indexes the stored decisions from the one numbered `first` on.
pub(super) fn index_from(connection: &Connection, first: i64) -> rusqlite::Result<()> {
    let mut stored = Vec::new();
    super::decisions::walk(connection, "decision >= ?", params![first], &mut |decision, subject, _| {
        stored.push((decision.clone(), subject));
        true
    })?;
    let mut mappings = HashMap::default();
    for items in stored.chunk_by(|one, other| one.0.number == other.0.number) {
        let Decision { number, action, note, .. } = &*items[0].0;
        let mut indexer = Indexer { mappings, ..Indexer::new(connection, *number, *action, note.is_some()) };
        for (_, subject) in items {
            indexer.add(subject)?;
        }
        mappings = std::mem::take(&mut indexer.mappings);
        indexer.finish()?;
    }
    Ok(())
}

/// Indexes the decisions of a store that was written before there was an index.
pub(super) fn index_if_new(connection: &Connection) -> rusqlite::Result<()> {
    let has_rows: bool = connection.query_row("SELECT EXISTS (SELECT 1 FROM precedents)", [], |row| row.get(0))?;
    if has_rows { Ok(()) } else { index_from(connection, 0) }
}
