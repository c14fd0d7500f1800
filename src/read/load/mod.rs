//! Reads a source into a queue. When later records show that a column is written in another way than
//! the first ones suggested, the pass starts again with what was learnt.

mod envelope;
mod loader;
mod lookalikes;
mod progress;
mod row_filter;
mod saved_scores;
#[cfg(test)]
mod stream_tests;
mod survey;
mod unused_fields;
mod updates;
mod warnings;

use std::ops::ControlFlow;
use std::sync::Mutex;

use cutline_core::queue::{Records, Role, Roles};
use eyre::Result;

pub use self::loader::{Loaded, Loader};
pub use self::lookalikes::fields_like_truth;
use self::progress::Evidence;
pub use self::progress::LoadInProgress;
use self::row_filter::{Filtered, RowFilter};
pub use self::unused_fields::UnusedFields;
use self::updates::LatestRows;
use super::decode::Decoder;
use super::mapping::MappingQuestion;

/// What a stream hands on.
pub enum StreamEvent {
    Items(Box<Loaded>),
    /// Items are held back, for this reason, until later records or the end settle how they read.
    Waiting(String),
}

impl Loader {
    /// Reads everything. `watch` is called as the queue grows, and stops the read by failing.
    pub fn load(&self, mut watch: impl FnMut(&LoadInProgress) -> Result<()>) -> Result<Loaded> {
        let step = |progress: &mut LoadInProgress, _| {
            // A followed file's items were flagged for this, and its summary must still come.
            if !self.source.is_followed() {
                progress.refuse_contradictions()?;
            }
            watch(progress)
        };
        self.read(step)?.into_whole()
    }

    /// Hands on the items as they arrive, and keeps none. It is the read of a whole file, checks and all, so an
    /// item goes on only once no later record can change how it reads. Until then a pipe holds it back; a followed
    /// file, which has no end to wait for, flags it. With `kept`, the text of all but that many of the
    /// records that `take` has had is freed.
    pub fn stream(&self, kept: Option<usize>, mut take: impl FnMut(StreamEvent) -> Result<()>) -> Result<()> {
        let mut handed_on = 0;
        let mut disagreement = None;
        let rest = self.read(|progress, is_behind| {
            if progress.next_id() <= handed_on {
                progress.forget_items();
                return Ok(());
            }
            if is_behind {
                return Ok(());
            }
            let part = if self.source.is_followed() {
                progress.take_flagging_doubt(&mut disagreement)?
            } else {
                progress.refuse_contradictions()?;
                if let Some(doubt) = progress.doubt().or_else(|| progress.namesake_doubt()) {
                    return take(StreamEvent::Waiting(doubt));
                }
                progress.take_items()?
            };
            handed_on = progress.next_id();
            take(StreamEvent::Items(Box::new(part)))?;
            self.source.release_before(kept.map_or(0, |kept| handed_on.saturating_sub(kept)));
            Ok(())
        })?;
        if self.source.is_followed() { Ok(()) } else { take(StreamEvent::Items(Box::new(rest.into_whole()?))) }
    }

    /// Calls `step` after each table, and from the first again whenever the mapping has had to change. It is
    /// told whether an earlier pass got further.
    fn read(&self, mut step: impl FnMut(&mut LoadInProgress, bool) -> Result<()>) -> Result<LoadInProgress<'_>> {
        self.source.derive(&self.mapping)?;
        let mut mapping = self.mapping.clone();
        let mut furthest = 0;
        let mut released = Evidence::default();
        let latest = Mutex::default();
        loop {
            let roles = self.roles_under(&mapping);
            let decoder = Decoder::new(&mapping, &roles, &self.source.fields(), &self.zone)?;
            let mut progress =
                LoadInProgress::new(self, mapping.clone(), roles.clone(), decoder.words.scale.clone(), released);
            let mut fields_seen = self.source.field_count();
            let flow = self.pass(&decoder, &roles, &latest, |first_id, filtered| {
                progress.absorb(first_id, filtered)?;
                let new_fields = std::mem::replace(&mut fields_seen, self.source.field_count()) != fields_seen;
                if progress.learn(false) || new_fields && self.roles_under(&mapping) != roles {
                    return Ok(ControlFlow::Break(()));
                }
                let is_behind = progress.next_id() < furthest;
                step(&mut progress, is_behind).map(ControlFlow::Continue)
            })?;
            if flow.is_continue() && !progress.learn(true) && self.roles_under(&mapping) == roles {
                self.source.allow_sparse_fields(&self.sparse, self.source.first_id() + progress.rows());
                return self.source.refuse_lacking_origin().map(|()| progress);
            }
            furthest = furthest.max(progress.next_id());
            // What released records showed cannot be found again.
            released = if self.source.first_id() > 0 { progress.evidence } else { Evidence::default() };
            mapping = progress.mapping;
        }
    }

    fn pass(
        &self,
        decoder: &Decoder,
        roles: &Roles,
        latest: &Mutex<LatestRows>,
        take: impl FnMut(usize, Filtered) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        if self.source.joins.need_an_id() && !self.roles().contains_key(&Role::Id) {
            let message = "--join matches items by id, and the queue has none; name its field with --map id=FIELD";
            return Err(MappingQuestion::Field(Role::Id).ask(message.to_owned()));
        }
        self.source.joins.match_by(roles, self.id_scope(), &self.mapping)?;
        let filter = RowFilter::new(self, latest)?;
        let fields = [decoder.fields.as_slice(), &filter.fields].concat();
        self.source.read_through(&fields, |first_id, table| filter.apply(first_id, table, decoder), take)
    }
}
