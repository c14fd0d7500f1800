//! Asks a queue which item each row is. The rules that it follows are in `identity`, `id_rules` and `findings`.

use std::sync::{Mutex, PoisonError};

use eyre::Result;
use foldhash::HashSet;

use super::equal_hashes::places_of_equal;
use super::findings::{self, Finding, Findings};
use super::identity::{Identity, Occasion, canonical, content_hash, fingerprint, reads_as_written};
use super::{Cell, IdRules, Queue, Record, Role, Table, same_name};

impl Queue {
    /// What the store, a sample and a sheet know a row's item by.
    pub fn identity(&self, row: usize, record: &Record) -> Identity {
        let id = self.stored_key(row).cloned().or_else(|| self.full_id(record));
        match id.as_deref().and_then(canonical) {
            Some(id) => Identity {
                key: id.to_owned(),
                occasion: self.occasion(row, self.role_text(record, Role::Title).as_deref()),
            },
            None => Identity { key: format!("#{:016x}", content_hash(record)), occasion: Occasion::default() },
        }
    }

    /// The rows of each id that has several, whatever their scopes and occasions. Any copies by id are among these.
    pub fn rows_of_repeated_ids(&self) -> Result<Vec<Vec<u32>>> {
        Ok(if self.has_distinct_ids { Vec::new() } else { places_of_equal(&self.fingerprints(Role::Id)?) })
    }

    /// Updates of one item share an occasion, whatever their times and titles.
    pub(super) fn occasion(&self, row: usize, title: Option<&str>) -> Occasion {
        if self.rows_are_updates { Occasion::default() } else { Occasion::new(self.time_of(row), title) }
    }

    /// What `pick` makes of each row, its key and its occasion, in no order. Few records are read whole.
    pub fn each_identity<T: Send>(&self, pick: impl Fn(usize, &str, Occasion) -> Option<T> + Sync) -> Result<Vec<T>> {
        // Reserving touches no memory, and saves holding the result twice while it grows.
        let all = Mutex::new(Vec::with_capacity(self.len()));
        let fields: Vec<String> =
            [Role::Id, Role::Title].iter().map_while(|role| self.roles.get(role).cloned()).collect();
        let left = if fields.is_empty() {
            (0..self.len()).collect()
        } else {
            let parts = self.scan(&fields, |first_row, table| {
                let (picked, left) = self.pick_by_plain_ids(first_row, table, &pick);
                all.lock().unwrap_or_else(PoisonError::into_inner).extend(picked);
                Ok(left)
            })?;
            parts.concat()
        };
        let mut all = all.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.convert_records(
            left,
            |row, record| {
                let Identity { key, occasion } = self.identity(row, record);
                pick(row, &key, occasion)
            },
            |picked| {
                all.extend(picked.into_iter().flatten());
                Ok(())
            },
        )?;
        Ok(all)
    }

    /// What `pick` makes of the rows whose key is just their id, and the other rows, whose whole records must be read.
    /// `table` has the ids, and then any titles.
    fn pick_by_plain_ids<T>(
        &self,
        first_row: usize,
        table: &Table,
        pick: &impl Fn(usize, &str, Occasion) -> Option<T>,
    ) -> (Vec<T>, Vec<usize>) {
        let mut picked = Vec::new();
        let mut left = Vec::new();
        for (index, row) in (first_row..first_row + table.len).enumerate() {
            let title = table.columns.get(1).map(|titles| titles[index].inner_text());
            let id = table.columns[0][index];
            let is_plain = !self.id_rules.collides(id) && self.stored_key(row).is_none();
            match canonical(&id.text()).filter(|id| is_plain && reads_as_written(id)) {
                Some(id) => picked.extend(pick(row, id, self.occasion(row, title.as_deref()))),
                None => left.push(row),
            }
        }
        (picked, left)
    }

    /// An item's id, or where it stands in its file when it has none.
    pub fn id_of(&self, record: &Record) -> String {
        self.full_id(record).unwrap_or_else(|| record.place.short())
    }

    /// The rows for which [`Queue::id_of`] may give `id`. Only the id's own field is read.
    pub fn rows_that_may_have(&self, id: &str) -> Result<Vec<usize>> {
        let Some(field) = self.roles.get(&Role::Id) else { return Ok((0..self.len()).collect()) };
        let parts = self.scan(std::slice::from_ref(field), |first_row, table| {
            let cells = table.columns[0].iter().zip(first_row..);
            // A scope or a line may follow the id. A row without one goes by its place.
            let kept = cells.filter(|(cell, _)| {
                canonical(&cell.inner_text()).is_none_or(|own| id.starts_with(own) || !reads_as_written(own))
            });
            Ok(kept.map(|(_, row)| row).collect::<Vec<_>>())
        })?;
        Ok(parts.concat())
    }

    /// The id's field, and then the scope's. `None` without either.
    pub(super) fn scoped_id_fields(&self) -> Option<Vec<String>> {
        let id = self.roles.get(&Role::Id).filter(|_| !self.id_rules.scope.is_empty())?;
        Some([std::slice::from_ref(id), &self.id_rules.scope].concat())
    }

    /// What [`IdRules::colliding`] should hold. A row that does not name its scope collides with none.
    pub fn colliding_ids(&self) -> Result<HashSet<u64>> {
        let Some(fields) = self.scoped_id_fields().filter(|_| !self.has_distinct_ids) else {
            return Ok(HashSet::default());
        };
        let mut pairs = self.scan(&fields, |_, table| Ok(bare_and_scoped_ids(table)))?.concat();
        pairs.sort_unstable();
        Ok(pairs.windows(2).filter(|two| two[0].0 == two[1].0 && two[0].1 != two[1].1).map(|two| two[0].0).collect())
    }

    /// Whether the queue's items are code findings, with their fingerprints as ids.
    pub fn holds_findings(&self) -> bool {
        self.roles.get(&Role::Id).is_some_and(|field| same_name(field, findings::FINGERPRINT))
    }

    /// What [`IdRules::findings`] should hold. It reads every record of a queue of findings, and none of any other.
    pub fn findings(&self) -> Result<Findings> {
        let rows = if self.holds_findings() { 0..self.len() } else { 0..0 };
        let mut all = Vec::with_capacity(rows.len());
        self.convert_records(
            rows,
            |row, record| Finding::of(self.record_ids.of(row), record, content_hash(record)),
            |more| {
                all.extend(more);
                Ok(())
            },
        )?;
        Ok(Findings::among(all))
    }

    /// An item's id with its scope, whether or not it collides here.
    pub fn qualified_id(&self, record: &Record) -> Option<String> {
        IdRules::qualified(&self.role_text(record, Role::Id)?, &self.id_rules.scope, record)
    }

    /// An item's id, qualified if it collides.
    fn full_id(&self, record: &Record) -> Option<String> {
        let id = self.role_text(record, Role::Id)?;
        if self.id_rules.findings.shares_fingerprint(record) {
            return self.qualified_id(record).and_then(|id| findings::with_line(&id, record)).or(Some(id));
        }
        if self.id_rules.collides(Cell::Text(&id)) {
            return self.qualified_id(record).or(Some(id));
        }
        Some(id)
    }

    /// The key that an item has in a store, when that is not its id.
    fn stored_key(&self, row: usize) -> Option<&String> {
        let record_id = self.record_ids.of(row);
        self.id_rules.stored_keys.get(&record_id).or_else(|| self.id_rules.findings.key(record_id))
    }
}

/// Two fingerprints for each row that names its scope: of the id alone, and of the id within the scope.
fn bare_and_scoped_ids(Table { len, columns, .. }: &Table) -> Vec<(u64, u64)> {
    let scoped = (0..*len).filter(|&row| columns[1..].iter().any(|scope| !scope[row].is_blank()));
    scoped.filter_map(|row| fingerprint(columns[0][row]).zip(IdRules::scoped_fingerprint(columns, row))).collect()
}
