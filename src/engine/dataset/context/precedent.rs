//! What people have decided about an item and about its like, in any export that the store has met.

use std::sync::{Mutex, PoisonError};

use cutline_core::parallel;
use cutline_core::queue::{Marks, Queue, Record};
use eyre::Result;

use crate::dataset::Request;
use crate::store::{AllTallies, Likeness, Past, Precedent, ReviewIndex, Store, Subject, Traits};

/// Looking up one item in the store takes about as long as loading this many reviews.
const REVIEWS_PER_LOOK_UP: usize = 16;

/// Looks items up in a store. Several threads may do so at once.
pub struct Precedents {
    store: Mutex<Store>,
    /// `None` when each item is looked up in the store itself, which also sees the latest writes.
    loaded: Option<Loaded>,
}

/// What spares most items of a large queue a query.
struct Loaded {
    reviews: ReviewIndex,
    tallies: AllTallies,
}

impl Precedents {
    /// For looking up about this many items. `None` while there is no store, or no review in it. The index is loaded
    /// only when that is quicker than the look-ups, so the cost does not grow with the store's age.
    pub fn open(request: &Request, items: usize) -> Result<Option<Precedents>> {
        let Some(mut store) = request.existing_store()? else { return Ok(None) };
        let records = store.review_records()?;
        if records == 0 {
            return Ok(None);
        }
        store.prepare_precedents()?;
        let is_worth_loading = records <= items.saturating_sub(1) * REVIEWS_PER_LOOK_UP;
        let loaded = if is_worth_loading { Some(Loaded::of(&mut store, request)?) } else { None };
        Ok(Some(Precedents { store: Mutex::new(store), loaded }))
    }

    /// An excluded item has no past, since the check may be about who may read it.
    pub fn past_of(&self, queue: &Queue, row: usize, record: &Record) -> Result<Past> {
        if queue.marks[row].has(Marks::EXCLUDED) {
            return Ok(Past::default());
        }
        let subject = Subject::of(queue, row, record);
        let review = match &self.loaded {
            Some(loaded) => loaded.reviews.review(&subject),
            None => ReviewIndex::about(&self.store(), std::slice::from_ref(&subject.identity.key))?.review(&subject),
        };
        let own = review.as_ref().map(|_| &subject);
        let traits = Traits::in_queue(queue, record);
        let mut precedents = self.among(traits.exact(), own)?;
        if precedents.is_empty() {
            // Each band finds some of the items with nearly the same text, so the fullest band is the best count.
            precedents.extend(self.among(traits.near(), own)?.into_iter().max_by_key(|near| near.tally.judged()));
        }
        // A likeness with only a note must not hide the judgements of a wider one.
        if let Some(first) = precedents.iter().position(|precedent| precedent.tally.judged() > 0) {
            precedents[..=first].rotate_right(1);
        }
        Ok(Past { review, precedents })
    }

    /// What has been decided about the other items of an item's incident, and of each of its entities, under any rule.
    pub fn of_entities(&self, queue: &Queue, row: usize, record: &Record) -> Result<Vec<Precedent>> {
        self.among(Traits::in_queue(queue, record).of_entities(), Some(&Subject::of(queue, row, record)))
    }

    /// False when no review keeps the item from closing, as far as is known without a query.
    pub(crate) fn may_be_held(&self, subject: &Subject) -> bool {
        self.loaded.as_ref().is_none_or(|loaded| loaded.reviews.hold(subject).is_some())
    }

    fn store(&self) -> std::sync::MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The likenesses that have a precedent other than the item `own`.
    fn among(&self, likenesses: Vec<Likeness>, own: Option<&Subject>) -> Result<Vec<Precedent>> {
        let hashes: Vec<i64> = likenesses.iter().map(|likeness| likeness.hash).collect();
        let tallies = match self.loaded.as_ref().and_then(|loaded| loaded.tallies.of(&hashes, own)) {
            Some(tallies) => tallies,
            None => self.store().tallies(&hashes, own)?,
        };
        let found = likenesses.into_iter().zip(tallies);
        Ok(found.filter_map(|(likeness, tally)| Some(Precedent { likeness, tally: tally? })).collect())
    }
}

impl Loaded {
    /// The two parts are read side by side, each through its own connection.
    fn of(store: &mut Store, request: &Request) -> Result<Loaded> {
        let (tallies, reviews) = parallel::join(
            move || store.all_tallies(),
            || request.existing_store()?.as_ref().map_or_else(|| Ok(ReviewIndex::default()), ReviewIndex::of),
        );
        Ok(Loaded { reviews: reviews?, tallies: tallies? })
    }
}
