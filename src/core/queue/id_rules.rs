//! Ids that are unique only within a scope, such as a repository, and items that a store knows by another key.

use eyre::Result;
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::findings::{self, Finding, Findings};
use super::identity::{canonical, content_hash, fingerprint};
use super::{Cell, Queue, Record, Role, Table, same_name};

#[derive(Clone, Default)]
pub struct IdRules {
    /// The fields within whose values an id is unique.
    pub scope: Vec<String>,
    /// The fingerprints of the ids that stand in more than one scope. Only those are qualified.
    pub colliding: HashSet<u64>,
    /// By record id, the key that an item's reviews were stored under when it is not the one that it would get now.
    pub stored_keys: HashMap<usize, String>,
    pub findings: Findings,
}

impl IdRules {
    /// Stands between an id and its scope: `7@acme/shop`.
    pub const MARK: char = '@';

    /// A fingerprint of one row's id within its scope. `columns` are the id's, and then the scope's.
    pub fn scoped_fingerprint(columns: &[Vec<Cell>], row: usize) -> Option<u64> {
        let within = |hash: u64, scope: &Vec<Cell>| xxh3_64_with_seed(scope[row].inner_text().as_bytes(), hash);
        Some(columns[1..].iter().fold(fingerprint(columns[0][row])?, within))
    }

    /// `None` for a record that has none of the scope's fields.
    pub fn qualified(id: &str, scope: &[String], record: &Record) -> Option<String> {
        let inner = |text: &str| Cell::Text(text).inner_text().into_owned();
        let scope: Vec<String> = scope.iter().filter_map(|field| Some(inner(&record.text(field)?))).collect();
        Some(format!("{}{}{}", canonical(&inner(id))?, IdRules::MARK, scope.join(":"))).filter(|_| !scope.is_empty())
    }

    pub(crate) fn collides(&self, id: Cell) -> bool {
        !self.colliding.is_empty() && fingerprint(id).is_some_and(|id| self.colliding.contains(&id))
    }
}

impl Queue {
    /// The id's field, and then the scope's. `None` without either.
    pub(super) fn scoped_id_fields(&self) -> Option<Vec<String>> {
        let id = self.roles.get(&Role::Id).filter(|_| !self.id_rules.scope.is_empty())?;
        Some([std::slice::from_ref(id), &self.id_rules.scope].concat())
    }

    /// What [`IdRules::colliding`] should hold. A row that does not name its scope collides with none.
    pub fn colliding_ids(&self) -> Result<HashSet<u64>> {
        let Some(fields) = self.scoped_id_fields() else { return Ok(HashSet::default()) };
        let pairs = |_, Table { len, columns, .. }: &Table| {
            let scoped = (0..*len).filter(|&row| columns[1..].iter().any(|scope| !scope[row].is_blank()));
            Ok(Vec::from_iter(
                scoped.filter_map(|row| fingerprint(columns[0][row]).zip(IdRules::scoped_fingerprint(columns, row))),
            ))
        };
        let mut pairs = self.scan(&fields, pairs)?.concat();
        pairs.sort_unstable();
        Ok(pairs.windows(2).filter(|two| two[0].0 == two[1].0 && two[0].1 != two[1].1).map(|two| two[0].0).collect())
    }

    /// Whether its items are code findings, with their fingerprints as ids.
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
    pub(super) fn full_id(&self, record: &Record) -> Option<String> {
        let id = self.role_text(record, Role::Id)?;
        if self.id_rules.findings.shares_fingerprint(record) {
            return self.qualified_id(record).and_then(|id| findings::with_line(&id, record)).or(Some(id));
        }
        self.id_rules.collides(Cell::Text(&id)).then(|| self.qualified_id(record)).flatten().or(Some(id))
    }

    /// The key that an item has in a store, when that is not its id.
    pub(super) fn stored_key(&self, row: usize) -> Option<&String> {
        let record_id = self.record_ids.of(row);
        self.id_rules.stored_keys.get(&record_id).or_else(|| self.id_rules.findings.key(record_id))
    }
}
