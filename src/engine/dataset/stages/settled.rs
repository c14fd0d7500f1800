//! The stage that settles the rule, which is the cut, the bar and the floor, and narrows the queue to the selection.

use std::sync::Arc;

use cutline_core::policy::{Bar, Cut, Floor, Setting};
use cutline_core::queue::Queue;
use eyre::Result;

use super::default_bar::choose_bar;
use super::scored::Scored;
use crate::dataset::Request;
use crate::dataset::figures::draws::StoredDraws;

/// The selected rows of a scored queue, and the rule that decides them.
pub(super) struct Settled<'a> {
    pub scored: Scored<'a>,
    pub cut: Cut,
    pub setting: Setting,
    /// The queue that the selection took its rows from, and their places in that queue.
    pub whole: Option<(Queue, Arc<Vec<usize>>)>,
    pub draws: Arc<StoredDraws>,
}

impl<'a> Settled<'a> {
    pub(super) fn new(mut scored: Scored<'a>) -> Result<Settled<'a>> {
        let loader = scored.draft.loader;
        let request = &loader.request;
        let queue = &scored.draft.queue;
        // An empty pull has no fields to hold the flags against, and must not stop a scheduled run.
        let is_empty = queue.is_empty() && queue.source.fields().is_empty();
        let cut = or_if_empty(is_empty, request.choose_cut(|role| queue.has_column(role)), Cut::Nothing)?;
        // A default bar and a model's scores are those of the whole queue, whatever is selected.
        let bar = or_if_empty(is_empty, choose_bar(queue, cut, scored.model.as_ref(), request.bar), Bar::None)?;

        let whole = select(&mut scored)?;
        let queue = &scored.draft.queue;
        let mut draws = Arc::default();
        if request.mode.is_measuring() {
            let card = scored.model.as_ref().map(|model| &*model.card);
            draws = StoredDraws::renewed(draws, request, queue, card)?;
        }
        let floor = or_if_empty(is_empty, choose_floor(request, queue), Floor::Off)?;
        Ok(Settled { scored, cut, setting: Setting { bar, floor }, whole, draws })
    }
}

/// Narrows the queue and its model to the chosen rows, unless a fit has done so. Returns what they were chosen from.
fn select(scored: &mut Scored) -> Result<Option<(Queue, Arc<Vec<usize>>)>> {
    let draft = &mut scored.draft;
    if draft.loader.learns() {
        return Ok(None);
    }
    let Some(rows) = draft.loader.chosen_rows(&draft.queue, &mut draft.warnings)? else { return Ok(None) };
    let rows = Arc::new(rows);
    let whole = draft.queue.clone();
    draft.queue = whole.select(&rows);
    scored.model = scored.model.take().map(|model| model.select(whole.clone(), rows.clone()));
    Ok(Some((whole, rows)))
}

fn choose_floor(request: &Request, queue: &Queue) -> Result<Floor> {
    match &request.floor {
        Some(name) => Floor::parse(name, &queue.scale),
        None => Ok(Floor::default_on(&queue.scale)),
    }
}

fn or_if_empty<T>(is_empty: bool, chosen: Result<T>, otherwise: T) -> Result<T> {
    if is_empty { Ok(chosen.unwrap_or(otherwise)) } else { chosen }
}
