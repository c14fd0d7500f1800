//! The list of items: which items it holds, in what order, and the text fetched for the rows on screen.
//!
//! A [`Query`] says what the user wants listed. A job answers the query with a [`Listing`], which is only row numbers,
//! so ten million items stay cheap. After each frame, `items` fetches the records of the rows on and near the screen.
//! [`ItemList`] holds these together with the cursor and the selection. Start at [`ItemList::refresh`].
//!
//! Nothing here draws: `widgets::table` does.

mod inbox;
mod items;
mod listing;
pub(crate) mod place;
mod query;
mod reading;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use cutline_app::state::{Derived, Job, Lane, PileCounts, Topic, TriageState};
use cutline_engine::dataset::profile::Profile;
use eyre::Result;
use foldhash::HashSet;
use jiff::Timestamp;

use self::items::Items;
use super::cursor::{Cursor, Motion};
pub(crate) use inbox::{Entry, Tray};
pub(crate) use items::{Item, Sizes};
pub(crate) use listing::{Fold, Listing};
pub(crate) use query::{Among, Query, SliceScope, Sort};
pub(crate) use reading::one_line;

/// A list and a place in it, to come back to.
pub(crate) struct Whereabouts {
    query: Query,
    row: Option<u32>,
    cursor: Cursor,
}

/// The items that are listed, and the user's place among them.
pub(crate) struct ItemList {
    /// The list is Work's, and not Tune's.
    is_work: bool,
    query: Query,
    /// The listing on screen, which stays there while the next listing is made.
    listing: Listing,
    /// The key also has the last moment at which a snoozed item came back, since no change of the state marks that.
    next_listing: Derived<(Query, Option<Timestamp>), Listing>,
    woken_at: Option<Timestamp>,
    /// The listing on screen was made from the whole queue, and not from its first rows.
    was_of_whole_queue: bool,
    /// Where the items were at the last listing of a tray.
    pile_counts: Option<PileCounts>,
    cache: Arc<Mutex<listing::Cache>>,
    cursor: Cursor,
    /// How many rows the last frame had room for.
    page: usize,
    /// The row to put the cursor on, once the listing is up to date.
    sought: Option<u32>,
    /// Where the cursor stood in the list that is being returned to.
    former_cursor: Option<Cursor>,
    /// The row of the last decision, until the user moves the cursor.
    last_decided: Option<u32>,
    /// All rows of that decision, until a note has been asked for.
    rows_to_note: Option<Vec<usize>>,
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

impl ItemList {
    /// Each list names its own jobs, since only the newest job of a name is run.
    pub(crate) fn new(is_work: bool) -> ItemList {
        ItemList {
            is_work,
            query: Query::default(),
            listing: Listing::default(),
            next_listing: Derived::new(if is_work { "inbox" } else { "listing" }, Lane::Newest),
            woken_at: None,
            was_of_whole_queue: false,
            pile_counts: None,
            cache: Arc::default(),
            cursor: Cursor::default(),
            page: 1,
            sought: None,
            former_cursor: None,
            last_decided: None,
            rows_to_note: None,
            expanded: HashSet::default(),
            selected: BTreeSet::new(),
            items: Items::default(),
            profile: Profile::default(),
            next_profile: Derived::new(if is_work { "inbox profile" } else { "profile" }, Lane::Newest),
        }
    }

    pub(crate) fn is_work(&self) -> bool {
        self.is_work
    }

    pub(crate) fn pile_counts(&self) -> Option<&PileCounts> {
        self.pile_counts.as_ref()
    }

    pub(crate) fn last_decided(&self) -> Option<u32> {
        self.last_decided
    }

    /// The rows that were just decided. They are given once, so that a second note is about the current item.
    pub(crate) fn take_rows_to_note(&mut self) -> Option<Vec<usize>> {
        self.rows_to_note.take().filter(|_| self.selected.is_empty())
    }

    /// The row that the cursor is on its way to.
    pub(crate) fn sought(&self) -> Option<u32> {
        self.sought
    }

    pub(crate) fn whereabouts(&self) -> Whereabouts {
        Whereabouts { query: self.query.clone(), row: self.current(), cursor: self.cursor }
    }

    /// Goes back to a row, on the line of the screen where it was. If the row has left the list, its successor is there.
    pub(crate) fn return_to(&mut self, Whereabouts { query, row, cursor }: Whereabouts) {
        self.change_query(|own| *own = query);
        self.sought = row;
        self.former_cursor = Some(cursor);
    }

    /// Goes back to the list that the view opens with.
    pub(crate) fn start_over(&mut self, state: &TriageState) {
        let usual = if self.is_work { Query::inbox(state) } else { Query::usual(state) };
        self.change_query(|query| *query = usual);
    }

    fn forget_decision(&mut self) {
        self.last_decided = None;
        self.rows_to_note = None;
    }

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
        self.former_cursor = None;
        self.forget_decision();
        self.selected.clear();
    }

    /// Drops everything that holds row numbers, after the queue has been read again.
    pub(crate) fn forget_rows(&mut self) {
        let mut query = self.query.clone();
        if query.among.take().is_some() {
            query = Query { tray: Some(Tray::Inbox), reversed: query.sort == Sort::Time, ..query.unnarrowed() };
        }
        *self = ItemList { query, ..ItemList::new(self.is_work) };
    }

    /// Moves the cursor. A move by the user cancels any wish to seek a row.
    pub(crate) fn go(&mut self, motion: Motion) {
        self.sought = None;
        self.forget_decision();
        self.cursor.go(motion, self.listing.rows.len(), self.page);
    }

    /// Puts the cursor on a row, once the listing is up to date.
    pub(crate) fn seek(&mut self, row: Option<u32>) {
        self.sought = row;
        self.forget_decision();
    }

    /// [`ItemList::move_on`], after which a note is about the rows that were decided.
    pub(crate) fn move_on_from_decided(&mut self, rows: &[usize], state: &TriageState, was_offered: bool) {
        let row = self.current();
        self.move_on(state, was_offered);
        self.last_decided = row;
        self.rows_to_note = Some(rows.to_vec());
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

    /// Asks for a new listing when the query or what it depends on has changed.
    pub(crate) fn request(&mut self, state: &TriageState, jobs: &mut Vec<Job>) {
        let now = state.evaluation().request.now.unwrap_or_else(Timestamp::now);
        let next_wake = self.pile_counts.and_then(|counts| counts.next_wake);
        self.woken_at = next_wake.filter(|&wake| wake <= now).or(self.woken_at);
        let query = &self.query;
        let cache = &self.cache;
        jobs.extend(self.next_listing.request(state, query.depends_on(), (query.clone(), self.woken_at), || {
            let inputs = listing::Inputs::of(query, state);
            let cache = cache.clone();
            move || inputs.list(&cache)
        }));
    }

    /// Takes in a new listing, with the cursor staying on its item.
    pub(crate) fn refresh(&mut self, state: &TriageState, jobs: &mut Vec<Job>) -> Result<()> {
        self.request(state, jobs);
        let has_arrived = self.next_listing.receive(state)?;
        let listing = if has_arrived { self.next_listing.get().cloned() } else { None };
        if self.query.is_as_served() {
            self.follow_served(state);
        } else if let Some(listing) = listing {
            let is_of_whole_queue =
                listing.queue_len == state.evaluation().queue.len() && !state.loading().is_partial();
            self.take_listing(listing);
            self.was_of_whole_queue = is_of_whole_queue;
        }
        if let Some(row) = self.sought.take_if(|_| self.query.is_as_served() || !self.next_listing.is_pending()) {
            self.go_to_sought(row);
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
        // In a tray, what the user is reading must not give way to an item that comes in above it.
        let is_followed = self.cursor.at > 0 || listing.query.tray.is_some() && self.was_of_whole_queue;
        let followed = self.current().filter(|_| is_same_list && is_followed);
        self.pile_counts = listing.pile_counts.or(self.pile_counts);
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

    /// A row that is out of sight gets some rows above it, so that the list does not seem to start there.
    fn go_to_sought(&mut self, row: u32) {
        if let Some(cursor) = self.former_cursor.take() {
            self.cursor = cursor;
            return self.put_cursor_on(Some(row));
        }
        let top = self.cursor.top;
        self.put_cursor_on(Some(row));
        let is_in_sight = (top..top + self.page).contains(&self.cursor.at);
        self.cursor.top = if is_in_sight { top } else { self.cursor.at.saturating_sub((self.page / 3).max(3)) };
    }

    /// Keeps the cursor on the same line of the screen. If `row` is not listed, the cursor keeps its place in the list.
    fn put_cursor_on(&mut self, row: Option<u32>) {
        let rows = &self.listing.rows;
        let Cursor { at, top } = self.cursor;
        self.cursor = match row.and_then(|row| self.listing.place_of(row)) {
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
        self.items.fetch(visible, near, if self.is_work { "inbox items" } else { "items" }, state)
    }
}
