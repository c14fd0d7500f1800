//! Keeps the context and the precedent of the item under the cursor, and of its neighbours, at hand.
//!
//! The index is built on a thread once the queue is in, so the first rows never wait for it.

use std::sync::{Arc, Mutex, PoisonError};

use cutline_app::state::{Derived, Lane, Revision, Topic};
use cutline_core::queue::Marks;
use cutline_engine::dataset::Analysis;
use cutline_engine::dataset::context::{ContextIndex, Precedents, Surroundings};
use cutline_engine::store::{Past, Precedent};
use eyre::Result;

use crate::component::Context;

/// What is shown beside one item.
#[derive(Default)]
pub(crate) struct Around {
    /// `None` until the index has been built.
    pub(crate) surroundings: Option<Surroundings>,
    pub(crate) past: Past,
    /// What was decided about the item's incident and each of its entities, in any export.
    pub(crate) of_entities: Vec<Precedent>,
}

/// What an answer was worked out from: the store as of a revision, and an index by its address.
type Basis = (Revision, usize);

/// The answers for a few rows.
#[derive(Clone, Default)]
struct Answers {
    basis: Basis,
    by_row: Vec<(u32, Arc<Around>)>,
}

impl Answers {
    fn of(&self, row: u32) -> Option<&Arc<Around>> {
        self.by_row.iter().find(|(own, _)| *own == row).map(|(_, around)| around)
    }
}

pub(super) struct Lookups {
    /// Each reading of the queue has an outline of its own, whose address is the key.
    index: Derived<usize, Arc<ContextIndex>>,
    answers: Derived<(Basis, Vec<u32>), Answers>,
    /// A connection of its own, so that a look-up never waits for a write. `None` until the store has a review.
    precedents: Arc<Mutex<Option<Precedents>>>,
}

impl Default for Lookups {
    fn default() -> Lookups {
        Lookups {
            index: Derived::new("context index", Lane::Newest),
            answers: Derived::new("context", Lane::Newest),
            precedents: Arc::default(),
        }
    }
}

impl Lookups {
    pub(super) fn index(&self) -> Option<&Arc<ContextIndex>> {
        self.index.latest()
    }

    /// After a review, the earlier answer stays until the next has come, so that the pane does not blink.
    pub(super) fn of(&self, row: u32) -> Option<&Around> {
        self.answers.latest()?.of(row).map(Arc::as_ref)
    }

    /// Asks for the item under the cursor first, and then for its neighbours and for the item that was last decided.
    pub(super) fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        let analysis = &state.evaluation().analysis;
        if !state.loading().is_partial() {
            cx.derive(&mut self.index, Topic::Rows, Arc::as_ptr(&analysis.queue.outline).addr(), || {
                let analysis = analysis.clone();
                move || ContextIndex::build(&analysis).map(Arc::new)
            });
        }
        cx.attempt(|cx| self.answers.receive(cx.state).map(drop));
        let index = self.index.latest().cloned();
        let basis = (state.revision(Topic::Store), index.as_ref().map_or(0, |index| Arc::as_ptr(index).addr()));
        let known = self.answers.latest().cloned().unwrap_or_default();
        let mut rows = Vec::from_iter(cx.list.current());
        if rows.iter().all(|&row| known.of(row).is_some()) {
            let at = cx.list.cursor().at;
            rows = cx.list.listing().rows_between(at.saturating_sub(1), at + 3).to_vec();
            rows.extend(cx.list.last_decided());
        }
        let precedents = self.precedents.clone();
        cx.derive(&mut self.answers, Topic::Rows, (basis, rows.clone()), || {
            let job = Job { analysis: analysis.clone(), index, precedents };
            move || job.answer(&rows, &known, basis)
        });
    }
}

/// A copy of what a look-up needs, for another thread.
struct Job {
    analysis: Analysis,
    index: Option<Arc<ContextIndex>>,
    precedents: Arc<Mutex<Option<Precedents>>>,
}

impl Job {
    fn answer(&self, rows: &[u32], known: &Answers, basis: Basis) -> Result<Answers> {
        let mut by_row = Vec::new();
        for &row in rows {
            match known.of(row).filter(|_| known.basis == basis) {
                Some(around) => by_row.push((row, around.clone())),
                None => by_row.push((row, Arc::new(self.around(row)?))),
            }
        }
        Ok(Answers { basis, by_row })
    }

    fn around(&self, row: u32) -> Result<Around> {
        let queue = &self.analysis.queue;
        if queue.marks[row as usize].has(Marks::EXCLUDED) {
            return Ok(Around::default());
        }
        let record = queue.record(row as usize)?;
        let mut precedents = self.precedents.lock().unwrap_or_else(PoisonError::into_inner);
        if precedents.is_none() {
            *precedents = Precedents::open(&self.analysis.request, 0)?;
        }
        let past = precedents.as_ref().map(|precedents| precedents.past_of(queue, row as usize, &record));
        let of_entities = precedents.as_ref().map(|precedents| precedents.of_entities(queue, row as usize, &record));
        Ok(Around {
            surroundings: self.index.as_ref().map(|index| index.surroundings(queue, row, &record)).transpose()?,
            past: past.transpose()?.unwrap_or_default(),
            of_entities: of_entities.transpose()?.unwrap_or_default(),
        })
    }
}
