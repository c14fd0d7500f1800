//! Where a queue meets its store: reviews as truth, and the audit sample.

use std::path::PathBuf;
use std::sync::Arc;

use color_eyre::eyre::{OptionExt, Result};
use xxhash_rust::xxh3::xxh3_64;

use super::finder::Finder;
use super::{Evaluation, Request};
use crate::queue::{Queue, Truth};
use crate::read::Loaded;
use crate::store::{ReviewIndex, Sample, Store, Subject};

/// Lays a store's reviews over the file's own labels. Without a store, or reviews in it, it reads nothing.
pub fn overlay(request: &Request, mut loaded: Loaded) -> Result<Loaded> {
    let Some(store) = request.existing_store()? else { return Ok(loaded) };
    let (queue, records) = (&mut loaded.queue, store.review_records()?);
    if records == 0 {
        return Ok(loaded);
    }
    // A batch of a stream is small beside the store, and a whole queue is large: start from the smaller.
    let book = if queue.len() < records / 4 {
        ReviewIndex::about(&store, keys_of(queue, 0..queue.len())?.iter().map(String::as_str))?
    } else {
        ReviewIndex::of(&store)?
    };
    let keys: Vec<&str> = book.keys().collect();
    let found = Finder::of_some(queue, &loaded.mapping, &keys)?.members(&keys)?;
    let truth = Arc::make_mut(&mut queue.truth);
    for (key, members) in keys.iter().zip(found) {
        let contents: Vec<i64> = members.iter().map(|member| member.content).collect();
        for (member, review) in members.iter().zip(book.reviews(key, &contents)) {
            truth[member.row] = review.map_or(truth[member.row], |review| review.truth_over(truth[member.row]));
        }
    }
    Ok(loaded)
}

fn keys_of(queue: &Queue, rows: impl Iterator<Item = usize>) -> Result<Vec<String>> {
    let mut keys = Vec::new();
    let key = |_, record| Subject::of(queue, &record, false).identity.key;
    queue.convert_records(rows, key, |more| {
        keys.extend(more);
        Ok(())
    })?;
    Ok(keys)
}

impl Request {
    pub fn existing_store(&self) -> Result<Option<Store>> {
        self.store_path().map_or(Ok(None), |path| Store::open(&path))
    }

    /// Where to write.
    pub fn needed_store_path(&self) -> Result<PathBuf> {
        self.store_path().ok_or_eyre("only a single file has a store of its own; name one with --store PATH")
    }
}

impl Evaluation {
    /// What the outcome of an item depends on, beside the item.
    pub fn decides(&self) -> String {
        let model = self.model.as_ref().map_or(0, |model| xxh3_64(model.card.text.as_bytes()));
        let floor = self.setting.floor.name(&self.queue.scale).to_lowercase();
        format!("cut {}, bar {}, floor {floor}, model {model:x}", serde_json::json!(self.cut), self.setting.bar)
    }

    /// The audit sample of the setting in force. `None` unless it has closed items for real.
    pub fn live_sample(&self) -> Result<Option<Sample>> {
        let Some(store) = self.request.existing_store()? else { return Ok(None) };
        let decides = self.decides();
        if store.sample(Some(&decides), &ReviewIndex::default(), &[])?.is_none() {
            return Ok(None);
        }
        store.sample(Some(&decides), &ReviewIndex::of(&store)?, &self.real_keys()?)
    }

    pub fn real_keys(&self) -> Result<Vec<String>> {
        keys_of(&self.queue, (0..self.queue.len()).filter(|&row| self.queue.truth[row] == Truth::Real))
    }
}
