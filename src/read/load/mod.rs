//! Reads a source into a queue.
//!
//! A [`Loader`] makes a pass over the source. Every core filters and decodes tables (`row_filter`), and one thread
//! gathers the results in order (`progress`). Later records may show that a column is written in another way than the
//! first records suggested, such as with decimal commas. The pass then starts again with what was learnt. What the
//! records never settle is refused with a question (`progress/refusals.rs`).
//!
//! [`Loader::load`] and [`Loader::stream`] share that one pass, so a stream reads each item as a file would. The other
//! modules answer questions about a source or a loaded queue: `survey`, `lookalikes` and `unused_fields`.

mod answers;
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

use cutline_core::mapping::Mapping;
use cutline_core::queue::{Records, Role, Roles};
use eyre::Result;

pub use self::envelope::Envelope;
pub use self::loader::{Loaded, Loader};
pub use self::lookalikes::{fields_like_truth, flags_for_answers};
use self::progress::Evidence;
pub use self::progress::LoadInProgress;
use self::row_filter::{Filtered, RowFilter};
pub use self::unused_fields::UnusedFields;
use self::updates::LatestRows;
use super::decode::Decoder;
use super::decode::rivals::lists_of_rivals;
use super::mapping::MappingQuestion;

/// What a stream hands on.
pub enum StreamEvent {
    Items(Box<Loaded>),
    /// Items are held back, for the given reason, until later records or the end of the input settle how the items
    /// read.
    Waiting(String),
}

impl Loader {
    /// Reads everything. `watch` is called as the queue grows, and stops the read by failing.
    pub fn load(&self, mut watch: impl FnMut(&LoadInProgress) -> Result<()>) -> Result<Loaded> {
        self.load_watched(&mut watch)
    }

    /// The body of [`Loader::load`], which is not generic so that it is compiled once.
    fn load_watched(&self, watch: &mut dyn FnMut(&LoadInProgress) -> Result<()>) -> Result<Loaded> {
        let whole = self.read(&mut |progress, _| {
            // A followed file's items were flagged for any contradiction, and the file's summary must still come.
            if !self.source.is_followed() {
                progress.refuse_contradictions()?;
            }
            watch(progress)
        })?;
        whole.into_whole()
    }

    /// Hands on the items as they arrive, and keeps none. A stream is read as a whole file is, checks and all, so an
    /// item goes on only once no later record can change how the item reads. Until then a pipe holds the item back. A
    /// followed file has no end to wait for, and flags the item instead. With `kept`, only the text of that many
    /// records that `take` has had stays readable.
    pub fn stream(&self, kept: Option<usize>, mut take: impl FnMut(StreamEvent) -> Result<()>) -> Result<()> {
        self.stream_to(kept, &mut take)
    }

    /// The body of [`Loader::stream`], which is not generic so that it is compiled once.
    fn stream_to(&self, kept: Option<usize>, take: &mut dyn FnMut(StreamEvent) -> Result<()>) -> Result<()> {
        let mut handed_on = 0;
        let mut disagreement = None;
        let rest = self.read(&mut |progress, is_behind| {
            // A pass that started again meets items that were handed on before.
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

    /// Calls `step` after each table, and starts again from the first table whenever the mapping has had to change.
    /// `step` is told whether an earlier pass got further.
    fn read(&self, step: &mut dyn FnMut(&mut LoadInProgress, bool) -> Result<()>) -> Result<LoadInProgress<'_>> {
        self.source.derive(&self.mapping)?;
        let mut mapping = self.mapping.clone();
        let mut furthest = 0;
        let mut released = Evidence::default();
        let latest = Mutex::default();
        loop {
            let roles = self.roles_under(&mapping);
            let mut fields_seen = self.source.field_count();
            let fields = self.source.fields();
            let decoder =
                Decoder::new(&mapping, &roles, &fields, &self.zone)?.with_likely_group(self.likely_group_under(&roles));
            let lists = lists_of_severities(&mapping, &roles, &fields);
            let mut progress =
                LoadInProgress::new(self, mapping.clone(), roles.clone(), decoder.words.scale.clone(), released);
            let flow = self.pass(&decoder, &roles, &latest, &mut |first_id, filtered| {
                progress.absorb(first_id, filtered)?;
                if progress.ids_may_repeat() {
                    decoder.take_fingerprints();
                }
                let new_fields = std::mem::replace(&mut fields_seen, self.source.field_count()) != fields_seen;
                if progress.learn(false) || new_fields && !self.still_reads(&mapping, &roles, lists) {
                    return Ok(ControlFlow::Break(()));
                }
                let is_behind = progress.next_id() < furthest;
                step(&mut progress, is_behind).map(ControlFlow::Continue)
            })?;
            if flow.is_continue() && !progress.learn(true) && self.still_reads(&mapping, &roles, lists) {
                self.source.allow_sparse_fields(&self.sparse_fields(), self.source.first_id() + progress.rows());
                self.source.refuse_lacking_origin()?;
                return Ok(progress);
            }
            furthest = furthest.max(progress.next_id());
            // What released records showed cannot be found again.
            released = if self.source.first_id() > 0 { progress.evidence } else { Evidence::default() };
            mapping = progress.mapping;
        }
    }

    /// Whether the fields that are known now give the same `roles`, and as many `lists` of severities, as before.
    fn still_reads(&self, mapping: &Mapping, roles: &Roles, lists: usize) -> bool {
        self.roles_under(mapping) == *roles && lists_of_severities(mapping, roles, &self.source.fields()) == lists
    }

    /// Filters and decodes every table. `take` gets each result in order, with the id of the table's first record.
    fn pass(
        &self,
        decoder: &Decoder,
        roles: &Roles,
        latest: &Mutex<LatestRows>,
        take: &mut dyn FnMut(usize, Filtered) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        if self.source.joins.need_an_id() && !self.roles().contains_key(&Role::Id) {
            let message = "--join matches items by id, and the queue has none; name its field with --map id=FIELD";
            return Err(MappingQuestion::Field(Role::Id).ask(message.to_owned()));
        }
        self.source.joins.match_by(roles, self.id_scope(), &self.mapping)?;
        let filter = RowFilter::new(self, latest)?;
        let fields = [decoder.fields.as_slice(), &filter.fields].concat();
        self.source.read_through(&fields, &|first_id, table| filter.apply(first_id, table, decoder), take)
    }
}

/// How many of a record's lists hold severities that may outweigh its own.
fn lists_of_severities(mapping: &Mapping, roles: &Roles, fields: &[String]) -> usize {
    roles.get(&Role::Severity).map_or(0, |field| lists_of_rivals(Role::Severity, field, mapping, fields).len())
}
