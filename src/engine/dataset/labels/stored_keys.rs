//! Finds the items whose reviews stand under another key than they would get now: their content's, from before
//! their id was known; another field's; their id with or without its scope; or a finding's from before its code moved.

use std::collections::BTreeSet;
use std::sync::Arc;

use cutline_core::queue::findings::{code_key, is_code_key};
use cutline_core::queue::identity::{Identity, canonical, content_hash, fingerprint};
use cutline_core::queue::{Cell, IdRules, Queue, Record, Role, Table, same_name};
use eyre::Result;
use foldhash::{HashMap, HashSet};

use crate::store::{ReviewIndex, Search, Store, as_first_rounded};

/// The field that holds the id when no preset names another.
const USUAL_ID: &str = "id";

/// A row that a stored key may be about.
struct Claim {
    row: usize,
    identity: Identity,
    content: i64,
}

/// The other keys that an item may have had.
pub(crate) fn other_keys(queue: &Queue, record: &Record) -> Vec<String> {
    let Some(field) = queue.roles.get(&Role::Id) else { return Vec::new() };
    let mut keys = Vec::from_iter(code_key(record));
    for field in [field.as_str(), USUAL_ID] {
        keys.extend(record.text(field).and_then(|id| canonical(&id).map(str::to_owned)));
    }
    keys.extend(record.text(field).and_then(|id| as_first_rounded(&id)));
    keys.extend(queue.qualified_id(record));
    keys.push(format!("#{:016x}", content_hash(record)));
    keys
}

/// Makes each item that was reviewed under another key go by that key, so that its reviews are found and later reviews
/// join them.
pub(crate) fn adopt(queue: &mut Queue, store: &Store, reviews: &ReviewIndex) -> Result<()> {
    let stored: HashSet<&str> = reviews.keys().collect();
    let earlier_keys = if queue.holds_findings() { findings_by_content(store, reviews)? } else { HashMap::default() };
    let mut claims: HashMap<String, Vec<Claim>> = HashMap::default();
    queue.convert_records(
        rows_in_question(queue, &stored)?,
        |row, record| claim_of(queue, row, record, &stored, &earlier_keys),
        |found| {
            for (key, claim) in found.into_iter().flatten() {
                claims.entry(key).or_default().push(claim);
            }
            Ok(())
        },
    )?;
    let mut stored_keys = HashMap::default();
    for (key, claims) in &claims {
        let owners = owners(key, claims, reviews).into_iter().filter(|claim| claim.identity.key != *key);
        stored_keys.extend(owners.map(|claim| (queue.record_ids.of(claim.row), key.clone())));
    }
    Arc::make_mut(&mut queue.id_rules).stored_keys = stored_keys;
    Ok(())
}

/// The stored key that a row may have gone by. `earlier_keys` are those of [`findings_by_content`].
fn claim_of(
    queue: &Queue,
    row: usize,
    record: &Record,
    stored: &HashSet<&str>,
    earlier_keys: &HashMap<String, String>,
) -> Option<(String, Claim)> {
    let identity = queue.identity(row, record);
    let content = content_hash(record);
    let is_known = stored.contains(identity.key.as_str());
    let keys = if is_known { vec![identity.key.clone()] } else { other_keys(queue, record) };
    let key = keys.into_iter().find(|key| stored.contains(key.as_str()));
    let key = key.or_else(|| earlier_keys.get(&code_key(record)?).cloned())?;
    Some((key, Claim { row, identity, content }))
}

/// For each finding that was closed and then reviewed under the key of its content: its key by its code, and that key.
/// Such a key was given before findings were known by their code, or while the same code stood on another line too.
fn findings_by_content(store: &Store, reviews: &ReviewIndex) -> Result<HashMap<String, String>> {
    let ids: Vec<String> =
        reviews.keys().filter(|key| key.starts_with('#') && !is_code_key(key)).map(String::from).collect();
    let mut found: HashMap<String, BTreeSet<String>> = HashMap::default();
    if !ids.is_empty() {
        store.each_closure(&Search { ids, ..Search::default() }, reviews, |closure| {
            if let Some(code) = code_key(&closure.entry.record()) {
                found.entry(code).or_default().insert(closure.entry.subject.identity.key);
            }
            Ok(())
        })?;
    }
    // Of several findings with one snippet, nobody knows which is left. So only a review that keeps it open counts.
    let chosen = found.into_iter().filter_map(|(code, keys)| {
        let held = keys.iter().find(|key| reviews.is_held(key));
        Some((code, held.or(keys.first().filter(|_| keys.len() == 1))?.clone()))
    });
    Ok(chosen.collect())
}

/// The rows with the very content that was reviewed, else the one item of the same time or title. When that leaves
/// several, a review that keeps an item open goes to them all, and any other to none.
fn owners<'c>(key: &str, claims: &'c [Claim], reviews: &ReviewIndex) -> Vec<&'c Claim> {
    let reviewed = reviews.reviewed_under(key);
    let contents: HashSet<i64> = reviewed.iter().map(|(_, content)| *content).collect();
    let same: Vec<&Claim> = claims.iter().filter(|claim| contents.contains(&claim.content)).collect();
    if !same.is_empty() {
        return same;
    }
    let mut fitting: Vec<&Claim> = claims.iter().collect();
    fitting.retain(|claim| reviewed.iter().any(|(occasion, _)| occasion.is_same(claim.identity.occasion)));
    let is_one_item = fitting.iter().all(|claim| claim.identity == fitting[0].identity);
    if is_one_item || reviews.is_held(key) { fitting } else { Vec::new() }
}

/// The rows that may have gone by another stored key. Reading whole records is slow, so every row is in question only
/// when some key is not the plain value of a field.
fn rows_in_question(queue: &Queue, stored: &HashSet<&str>) -> Result<Vec<usize>> {
    let Some(field) = queue.roles.get(&Role::Id) else { return Ok(Vec::new()) };
    if stored.iter().any(|key| key.starts_with(['#', '{', '[']) || key.contains("e+") && key.parse::<f64>().is_ok()) {
        return Ok((0..queue.len()).collect());
    }
    let mut fields = Vec::from_iter(queue.find_field(USUAL_ID).filter(|usual| !same_name(usual, field)));
    if !queue.id_rules.scope.is_empty() {
        fields.push(field.clone());
    }
    if fields.is_empty() {
        return Ok(Vec::new());
    }
    let ids = stored.iter().flat_map(|key| key.match_indices(IdRules::MARK).map(|(at, _)| &key[..at]).chain([*key]));
    let ids: HashSet<u64> = ids.filter_map(|id| fingerprint(Cell::Text(id))).collect();
    Ok(queue.scan(&fields, |first_row, table| Ok(rows_with_id_among(&ids, first_row, table)))?.concat())
}

/// The rows of the queue, from `first_row` on, in which some column of `table` has one of these fingerprints.
fn rows_with_id_among(ids: &HashSet<u64>, first_row: usize, table: &Table) -> Vec<usize> {
    let mut rows = Vec::new();
    for row in 0..table.len {
        if table.columns.iter().any(|cells| fingerprint(cells[row]).is_some_and(|id| ids.contains(&id))) {
            rows.push(first_row + row);
        }
    }
    rows
}
