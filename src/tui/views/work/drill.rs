//! Going from a field to the items that share it, and back to the same row.

use std::sync::Arc;

use cutline_app::state::{Derived, Lane, Topic};
use cutline_engine::dataset::context::{ContextIndex, Link, Related};

use super::set_aside::SetAside;
use crate::component::Context;
use crate::list::{Among, Query, Sort, Whereabouts};

/// Where the user was before a step down.
struct Step {
    whereabouts: Whereabouts,
    field: Option<usize>,
    set_aside: Option<SetAside>,
}

pub(super) struct Drill {
    steps: Vec<Step>,
    /// What the user has asked to see, with its name and the field that the cursor was on, until its items are found.
    wanted: Option<(Link, String, Option<usize>)>,
    found: Derived<Link, Related>,
    /// The items of the present step that the queue on screen lacks.
    pub(super) set_aside: Option<SetAside>,
}

impl Default for Drill {
    fn default() -> Drill {
        Drill { steps: Vec::new(), wanted: None, found: Derived::new("related", Lane::Newest), set_aside: None }
    }
}

impl Drill {
    pub(super) fn open(&mut self, link: Link, name: String, field: Option<usize>) {
        self.wanted = Some((link, name, field));
    }

    /// Gives up a step that is still being looked for, so that the list never changes under a later key.
    pub(super) fn cancel(&mut self) {
        self.wanted = None;
    }

    pub(super) fn is_down(&self) -> bool {
        !self.steps.is_empty()
    }

    /// Goes one step back, and returns the field that the cursor was on there.
    pub(super) fn back(&mut self, cx: &mut Context) -> Option<usize> {
        let Step { whereabouts, field, set_aside } = self.steps.pop()?;
        cx.list.return_to(whereabouts);
        self.set_aside = set_aside;
        field
    }

    /// Takes the wanted step once its items are known. Returns whether it did.
    pub(super) fn refresh(&mut self, index: Option<&Arc<ContextIndex>>, cx: &mut Context) -> bool {
        // Another list has been asked for, such as a saved view.
        if cx.list.query().among.is_none() {
            self.steps.clear();
            self.set_aside = None;
        }
        let Some(((link, ..), index)) = self.wanted.as_ref().zip(index) else { return false };
        cx.derive(&mut self.found, Topic::Scores, link.clone(), || {
            let link = link.clone();
            let index = index.clone();
            move || index.related(&link)
        });
        let Some(Related { rows, set_aside }) = self.found.get().cloned() else { return false };
        let Some((link, name, field)) = self.wanted.take() else { return false };
        let from = cx.list.current();
        let outer = std::mem::replace(&mut self.set_aside, SetAside::of(set_aside, index.clone()));
        self.steps.push(Step { whereabouts: cx.list.whereabouts(), field, set_aside: outer });
        // An incident reads as a story from its start, and a history from the latest item back.
        let reversed = matches!(link, Link::Incident(_));
        let has_times = cx.state.evaluation().queue.time.is_some();
        let order = if has_times { Query { sort: Sort::Time, reversed, ..Query::default() } } else { Query::default() };
        cx.list.change_query(|query| *query = Query { among: Some(Among { name, rows }), ..order });
        cx.list.seek(from);
        true
    }
}
