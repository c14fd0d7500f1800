//! Lays a store's reviews over a file's own labels.

use cutline_core::queue::identity::Identity;
use cutline_core::queue::{ItemMap, Queue, Record, Role, WarningKind, counted};
use cutline_read::Loaded;
use eyre::Result;
use jiff::Timestamp;

use super::finder::{Finder, Member};
use super::stored_keys;
use crate::dataset::Request;
use crate::store::ReviewIndex;

/// Sets the truth of every reviewed item. Without a store, or without reviews in the store, no record is read.
pub(crate) fn overlay(request: &Request, mut loaded: Loaded) -> Result<Loaded> {
    let Some(store) = request.existing_store()? else { return Ok(loaded) };
    let queue = &mut loaded.queue;
    let records = store.review_records()?;
    if records == 0 {
        return Ok(loaded);
    }
    // A pull is small beside the store, and is expected to lack the items that were reviewed before.
    let is_pull = !request.mode.is_measuring();
    // The dashboard's first rows must not wait for a store that has grown old.
    let is_awaited = is_pull || request.mode.pace().is_eager();
    let reviews = if is_awaited && queue.len() < records / 4 && !queue.holds_findings() {
        ReviewIndex::about(&store, &every_key(queue)?)?
    } else {
        ReviewIndex::of(&store)?
    };
    stored_keys::adopt(queue, &store, &reviews)?;
    let keys: Vec<&str> = reviews.keys().collect();
    let finder = Finder::of_some(queue, &keys)?;
    let members = finder.members(&keys)?;
    for change in finder.changes(&keys, &members, &reviews) {
        queue.set_truth(change.row, change.truth);
    }
    let unmatched: u64 = keys.iter().zip(&members).map(|(key, members)| unmatched(key, members, &reviews)).sum();
    if unmatched > 0 && !is_pull {
        let known_by = queue.roles.get(&Role::Id).map_or("their content".to_owned(), |field| format!("'{field}'"));
        loaded.warnings.push(WarningKind::UnmatchedReviews.says(format!(
            "{} in the store matched no item here. That is expected of another export. Otherwise check the mapping: \
             items are known by {known_by}, and then by time or title.",
            counted(unmatched, "review")
        )));
    }
    Ok(loaded)
}

/// Every key that an item has, or may have had.
fn every_key(queue: &Queue) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    queue.convert_records(
        0..queue.len(),
        |row, record| keys_of(queue, row, record),
        |more| {
            keys.extend(more.into_iter().flatten());
            Ok(())
        },
    )?;
    Ok(keys)
}

fn keys_of(queue: &Queue, row: usize, record: &Record) -> Vec<String> {
    let mut keys = vec![queue.identity(row, record).key];
    keys.extend(stored_keys::other_keys(queue, record));
    keys
}

/// How many reviewed items with this key are not among its rows.
fn unmatched(key: &str, members: &[Member], reviews: &ReviewIndex) -> u64 {
    let rows: ItemMap<i64> = members
        .iter()
        .map(|member| (Identity { key: key.to_owned(), occasion: member.occasion }, member.content))
        .collect();
    let items = reviews.decided(key, Timestamp::MIN, true).into_iter();
    items
        .filter(|(occasion, only)| !rows.of(key, *occasion).any(|content| only.is_none_or(|only| only == *content)))
        .count() as u64
}
