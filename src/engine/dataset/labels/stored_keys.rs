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
    let as_written =
        [field.as_str(), USUAL_ID].into_iter().filter_map(|field| Some(canonical(&record.text(field)?)?.to_owned()));
    let rounded = record.text(field).and_then(|id| as_first_rounded(&id));
    code_key(record)
        .into_iter()
        .chain(as_written)
        .chain(rounded)
        .chain(queue.qualified_id(record))
        .chain([format!("#{:016x}", content_hash(record))])
        .collect()
}

/// Makes those items go by the stored key, so that their reviews are found and later ones join them.
pub(crate) fn adopt(queue: &mut Queue, store: &Store, reviews: &ReviewIndex) -> Result<()> {
    let stored: HashSet<&str> = reviews.keys().collect();
    let earlier_keys = if queue.holds_findings() { findings_by_content(store, reviews)? } else { HashMap::default() };
    let claim = |row: usize, record: &Record| {
        let identity = queue.identity(row, record);
        let content = content_hash(record);
        let is_known = stored.contains(identity.key.as_str());
        let keys = if is_known { vec![identity.key.clone()] } else { other_keys(queue, record) };
        let key = keys.into_iter().find(|key| stored.contains(key.as_str()));
        let key = key.or_else(|| earlier_keys.get(&code_key(record)?).cloned())?;
        Some((key, Claim { row, identity, content }))
    };
    let mut claims: HashMap<String, Vec<Claim>> = HashMap::default();
    queue.convert_records(rows_in_question(queue, &stored)?, claim, |found| {
        found.into_iter().flatten().for_each(|(key, claim)| claims.entry(key).or_default().push(claim));
        Ok(())
    })?;
    let mut stored_keys = HashMap::default();
    for (key, claims) in &claims {
        let owners = owners(key, claims, reviews).into_iter().filter(|claim| claim.identity.key != *key);
        stored_keys.extend(owners.map(|claim| (queue.record_ids.of(claim.row), key.clone())));
    }
    Arc::make_mut(&mut queue.id_rules).stored_keys = stored_keys;
    Ok(())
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
    let fits = |claim: &&Claim| reviewed.iter().any(|(occasion, _)| occasion.is_same(claim.identity.occasion));
    let fitting: Vec<&Claim> = claims.iter().filter(fits).collect();
    let is_one_item = fitting.iter().all(|claim| claim.identity == fitting[0].identity);
    if is_one_item || reviews.is_held(key) { fitting } else { Vec::new() }
}

/// Reading whole records is slow, so all are read only for a key that no field holds as it stands.
fn rows_in_question(queue: &Queue, stored: &HashSet<&str>) -> Result<Vec<usize>> {
    let Some(field) = queue.roles.get(&Role::Id) else { return Ok(Vec::new()) };
    if stored.iter().any(|key| key.starts_with(['#', '{', '[']) || key.contains("e+") && key.parse::<f64>().is_ok()) {
        return Ok((0..queue.len()).collect());
    }
    let usual = queue.find_field(USUAL_ID).filter(|usual| !same_name(usual, field));
    let fields: Vec<String> =
        usual.into_iter().chain((!queue.id_rules.scope.is_empty()).then(|| field.clone())).collect();
    if fields.is_empty() {
        return Ok(Vec::new());
    }
    let ids = stored.iter().flat_map(|key| key.match_indices(IdRules::MARK).map(|(at, _)| &key[..at]).chain([*key]));
    let ids: HashSet<u64> = ids.filter_map(|id| fingerprint(Cell::Text(id))).collect();
    let rows = |first_row: usize, table: &Table| {
        let is_stored = |&row: &usize| {
            table.columns.iter().any(|cells| fingerprint(cells[row]).is_some_and(|id| ids.contains(&id)))
        };
        Ok((0..table.len).filter(is_stored).map(|row| first_row + row).collect::<Vec<_>>())
    };
    Ok(queue.scan(&fields, rows)?.concat())
}
