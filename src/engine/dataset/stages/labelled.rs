//! The stage that gathers all that is known of the items: other triagers' answers, reviews, and incidents.

use std::sync::Arc;

use cutline_core::queue::{Queue, Truth};
use cutline_read::Loaded;
use eyre::Result;

use super::draft::Draft;
use super::opened::QueueLoader;
use crate::dataset::incidents;
use crate::dataset::labels::reviews;
use crate::dataset::learning::OwnFit;
use crate::dataset::triagers::Triagers;

/// A queue whose labels and incidents are final.
pub(super) struct Labelled<'a> {
    pub draft: Draft<'a>,
    /// Each item is to be scored as of its own arrival, and not as of the present.
    pub at_arrival: bool,
}

impl<'a> Labelled<'a> {
    /// `is_batch` says that `loaded` is only the next part of a stream.
    pub(super) fn new(loader: &'a QueueLoader, mut loaded: Loaded, is_batch: bool) -> Result<Labelled<'a>> {
        let request = &loader.request;
        let triagers = Arc::new(Triagers::meet(request, &loader.others, &mut loaded)?);
        // This comes before the reviews, or the first review would change every other message's score.
        let at_arrival = request.at_arrival.unwrap_or_else(|| request.mode.is_measuring() && has_labels(&loaded.queue));
        let mut loaded = reviews::overlay(request, loaded)?;
        let are_counted = counts_incidents(loader, &loaded.queue, is_batch);
        let found = incidents::find(request, loader.card.as_deref(), &mut loaded, are_counted)?;

        let Loaded { mut queue, mapping, warnings } = loaded;
        // The ids' fingerprints were kept only for finding repeats.
        queue.last_ids = Arc::default();
        let draft = Draft {
            loader,
            queue,
            mapping,
            warnings,
            triagers,
            has_reused_ids: found.has_reused_ids,
            own_fit: OwnFit::None,
            unsplit: None,
            left_out: Vec::new(),
        };
        Ok(Labelled { draft, at_arrival })
    }
}

pub(super) fn has_labels(queue: &Queue) -> bool {
    queue.truth.iter().any(|&truth| truth != Truth::Unlabelled)
}

/// Only a bound or a fit needs to count incidents, and without a real item there is neither. A batch is never
/// bounded or learned from.
fn counts_incidents(loader: &QueueLoader, queue: &Queue, is_batch: bool) -> bool {
    loader.request.mode.is_measuring() || !is_batch && queue.truth.contains(&Truth::Real)
}
