//! The list of items: which items it holds, in what order, and the text fetched for the rows on screen.
//!
//! A [`Query`] says what the user wants listed. A job answers the query with a [`Listing`], which is only row numbers,
//! so ten million items stay cheap. After each frame, `items` fetches the records of the rows on and near the screen.
//! [`ItemList`] holds these together with the cursor and the selection. Start at [`ItemList::refresh`].
//!
//! Nothing here draws: `widgets::table` does.

mod items;
mod listing;
pub(crate) mod place;
mod query;
mod reading;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use cutline_app::state::{Derived, Job, Lane, Topic, TriageState};
use cutline_engine::dataset::profile::Profile;
use eyre::Result;
use foldhash::HashSet;

use self::items::Items;
use super::cursor::{Cursor, Motion};
pub(crate) use items::{Item, Sizes};
pub(crate) use listing::{Fold, Listing};
pub(crate) use query::{Query, SliceScope, Sort};
pub(crate) use reading::one_line;

/// The items that are listed, and the user's place among them.
pub(crate) struct ItemList {
    query: Query,
    /// The listing on screen, which stays there while the next listing is made.
    listing: Listing,
    next_listing: Derived<Query, Listing>,
    cache: Arc<Mutex<listing::Cache>>,
    cursor: Cursor,
    /// How many rows the last frame had room for.
    page: usize,
    /// The row to put the cursor on, once the listing is up to date.
    sought: Option<u32>,
    /// The rows that show their reasoning under them.
    expanded: HashSet<u32>,
    /// The entries that the next decision is about, by their rows.
    selected: BTreeSet<u32>,
    items: Items,
    /// What values the fields hold, for choosing columns and completing words.
    profile: Profile,
    /// The profile is made again whenever the queue has doubled, and when the queue is whole.
    next_profile: Derived<(u32, bool), Profile>,
}

impl Default for ItemList {
    fn default() -> ItemList {
        ItemList {
            query: Query::default(),
            listing: Listing::default(),
            next_listing: Derived::new("listing", Lane::Newest),
            cache: Arc::default(),
            cursor: Cursor::default(),
            page: 1,
            sought: None,
            expanded: HashSet::default(),
            selected: BTreeSet::new(),
            items: Items::default(),
            profile: Profile::default(),
            next_profile: Derived::new("profile", Lane::Newest),
        }
    }
}

impl ItemList {
    /// What the user has asked for. The listing on screen may still be the answer to an earlier query.
    pub(crate) fn query(&self) -> &Query {
        &self.query
    }

    pub(crate) fn listing(&self) -> &Listing {
        &self.listing
    }

    pub(crate) fn cursor(&self) -> Cursor {
        self.cursor
    }

    pub(crate) fn selected(&self) -> &BTreeSet<u32> {
        &self.selected
    }

    pub(crate) fn page(&self) -> usize {
        self.page
    }

    pub(crate) fn profile(&self) -> &Profile {
        &self.profile
    }

    pub(crate) fn sizes(&self) -> &Sizes {
        &self.items.sizes
    }

    /// Lets the columns shrink again, after a change in what they hold.
    pub(crate) fn forget_sizes(&mut self) {
        self.items.sizes = Sizes::default();
    }

    /// Whether a job is making a newer listing.
    pub(crate) fn is_pending(&self) -> bool {
        self.next_listing.is_pending()
    }

    pub(crate) fn is_expanded(&self, row: u32) -> bool {
        self.expanded.contains(&row)
    }

    /// The row under the cursor. For a fold, this is its first row.
    pub(crate) fn current(&self) -> Option<u32> {
        self.listing.rows.get(self.cursor.at).copied()
    }

    /// A row's text and explanation. `None` until a frame has shown the row and the fetch has returned.
    pub(crate) fn item(&self, row: u32) -> Option<&Item> {
        self.items.get(row)
    }

    /// The rows that a decision would be about: the selection, or else the entry under the cursor.
    pub(crate) fn chosen_rows(&self) -> Vec<usize> {
        let current = BTreeSet::from_iter(self.current());
        self.listing.members(if self.selected.is_empty() { &current } else { &self.selected })
    }

    /// Also drops the selection, so that no decision is about items that are no longer listed.
    pub(crate) fn change_query(&mut self, change: impl FnOnce(&mut Query)) {
        change(&mut self.query);
        self.selected.clear();
    }

    /// Drops everything that holds row numbers, after the queue has been read again.
    pub(crate) fn forget_rows(&mut self) {
        *self = ItemList { query: self.query.clone(), ..ItemList::default() };
    }

    /// Moves the cursor. A move by the user cancels any wish to seek a row.
    pub(crate) fn go(&mut self, motion: Motion) {
        self.sought = None;
        self.cursor.go(motion, self.listing.rows.len(), self.page);
    }

    /// Puts the cursor on a row, once the listing is up to date.
    pub(crate) fn seek(&mut self, row: Option<u32>) {
        self.sought = row;
    }

    /// Goes to the next item after a decision. The cursor moves at once, so that a quick second key is never about the
    /// same item.
    pub(crate) fn move_on(&mut self, state: &TriageState, was_offered: bool) {
        let next = state.serving().done() + usize::from(was_offered);
        // A plan's items may be skipped and come back to. Likeliest first always goes on with the likeliest.
        let is_ahead = state.serving().plan().is_some()
            && (next..self.listing.rows.len().saturating_sub(1)).contains(&self.cursor.at);
        if self.listing.query.is_as_served() && !is_ahead {
            self.selected.clear();
            self.collapse();
            self.go_to_offer(next);
        } else if std::mem::take(&mut self.selected).is_empty() {
            let next = self.listing.rows.get(self.cursor.at + 1).copied();
            // An expansion moves along with the cursor.
            if self.current().zip(next).is_some_and(|(row, _)| self.expanded.remove(&row)) {
                self.expanded.extend(next);
            }
            self.go(Motion::Line(1));
        }
    }

    /// The item on offer is always on the same line, under the last few that were read.
    fn go_to_offer(&mut self, place: usize) {
        self.go(Motion::To(place));
        self.cursor.top = self.cursor.at.saturating_sub(self.page / 3);
    }

    /// Opens a fold, or expands or collapses an item.
    pub(crate) fn open(&mut self) {
        let Some(row) = self.current() else { return };
        if let Some(scope) = self.listing.fold_at(self.cursor.at) {
            self.change_query(|query| query.slice = Some(scope));
        } else if !self.expanded.remove(&row) {
            self.expanded.insert(row);
        }
    }

    pub(crate) fn collapse(&mut self) {
        self.expanded.clear();
    }

    /// Selects or unselects the entry under the cursor, and moves to the next entry.
    pub(crate) fn select(&mut self) {
        let Some(row) = self.current() else { return };
        if !self.selected.remove(&row) {
            self.selected.insert(row);
        }
        self.go(Motion::Line(1));
    }

    /// Selects every entry, or none if all are selected already.
    pub(crate) fn select_all(&mut self) {
        let rows = &self.listing.rows;
        self.selected =
            if self.selected.len() == rows.len() { BTreeSet::new() } else { rows.iter().copied().collect() };
    }

    /// Undoes one thing: the selection, then expansions, then each narrowing of the list.
    pub(crate) fn back(&mut self) {
        if !self.selected.is_empty() {
            self.selected.clear();
        } else if !self.expanded.is_empty() {
            self.collapse();
        } else if let Some(wider) = self.query.widened() {
            self.sought = self.current();
            self.query = wider;
        }
    }

    /// Lists again when the query or what it depends on has changed, with the cursor staying on its item.
    pub(crate) fn refresh(&mut self, state: &TriageState, jobs: &mut Vec<Job>) -> Result<()> {
        let query = &self.query;
        let cache = &self.cache;
        jobs.extend(self.next_listing.request(state, query.depends_on(), query.clone(), || {
            let inputs = listing::Inputs::of(query, state);
            let cache = cache.clone();
            move || inputs.list(&cache)
        }));
        let has_arrived = self.next_listing.receive(state)?;
        let listing = if has_arrived { self.next_listing.get().cloned() } else { None };
        if self.query.is_as_served() {
            self.follow_served(state);
        } else if let Some(listing) = listing {
            self.take_listing(listing);
        }
        if let Some(row) = self.sought.take_if(|_| self.query.is_as_served() || !self.next_listing.is_pending()) {
            self.put_cursor_on(Some(row));
        }
        let queue = &state.evaluation().queue;
        let size = ((queue.len() + 1).ilog2(), state.loading().is_partial());
        jobs.extend(self.next_profile.request(state, Topic::Rows, size, || {
            let queue = queue.clone();
            move || Profile::of(&queue)
        }));
        self.items.receive(queue)?;
        if self.next_profile.receive(state)? {
            self.profile = self.next_profile.get_mut().map(std::mem::take).unwrap_or_default();
        }
        Ok(())
    }

    /// In a new answer to the same query the cursor follows its item, unless the cursor is at the top. The answer to
    /// another query starts at the top.
    fn take_listing(&mut self, listing: Listing) {
        let is_same_list = self.listing.query == listing.query;
        let followed = self.current().filter(|_| is_same_list && self.cursor.at > 0);
        self.listing = listing;
        if !is_same_list {
            self.cursor = Cursor::default();
        }
        self.put_cursor_on(followed);
    }

    /// Lists what the state serves. This uses no job, because the next key must find the very item that the state has
    /// on offer.
    fn follow_served(&mut self, state: &TriageState) {
        let serving = state.serving();
        let is_same_list = self.listing.query == self.query;
        if is_same_list && Arc::ptr_eq(&self.listing.rows, serving.rows()) {
            return;
        }
        let followed = self.current().filter(|_| is_same_list);
        self.listing = Listing::of_rows(self.query.clone(), serving.rows().clone());
        match followed {
            Some(_) => self.put_cursor_on(followed),
            None => self.go_to_offer(serving.done()),
        }
    }

    /// Keeps the cursor on the same line of the screen. If `row` is not listed, the cursor keeps its place in the list.
    fn put_cursor_on(&mut self, row: Option<u32>) {
        let rows = &self.listing.rows;
        let Cursor { at, top } = self.cursor;
        self.cursor = match row.and_then(|row| rows.iter().position(|&other| other == row)) {
            Some(found) => Cursor { at: found, top: found.saturating_sub(at.saturating_sub(top)) },
            None => Cursor { at: at.min(rows.len().saturating_sub(1)), top },
        };
    }

    /// Called after a frame. Asks for the text of the rows on screen, and then of a page on either side.
    pub(crate) fn shown(&mut self, top: usize, page: usize, state: &TriageState) -> Option<Job> {
        self.cursor.top = top;
        self.page = page.max(1);
        let visible = self.listing.rows_between(top, top + self.page);
        let near = self.listing.rows_between(top.saturating_sub(page), top + 2 * self.page);
        self.items.fetch(visible, near, state)
    }
}
