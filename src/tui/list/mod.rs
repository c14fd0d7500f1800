//! The queue's list: which items it shows, in what order, and the text fetched for those on screen.

mod columns;
mod expansion;
mod query;
mod view;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

pub use expansion::{breakdown, reasoning};
pub use query::{Listing, Query, SliceScope, Sort};
pub use view::draw;

use super::action::{Motion, View, Way};
use super::app::{App, TerminalCommand};
use super::cursor::Cursor;
use super::jobs::Lane;
use crate::explain::format::inert;
use crate::policy::Outcome;
use crate::queue::Record;
use crate::score::Explanation;

/// Fetched items are forgotten once there are this many.
const KEPT_ITEMS: usize = 2000;

#[derive(Default)]
pub struct List {
    pub query: Query,
    pub listing: Listing,
    pub cursor: Cursor,
    /// A new listing has been asked for.
    pub is_stale: bool,
    pub expanded: HashSet<u32>,
    pub selected: BTreeSet<u32>,
    pub items: HashMap<u32, Arc<Item>>,
    /// The row to put the cursor on when a listing next holds it.
    pub seek: Option<u32>,
    asked: Vec<u32>,
    /// Goes up when scores or items change, which outdates sorts, matches and explanations.
    revision: u64,
    cache: Arc<Mutex<query::Cache>>,
}

pub struct Item {
    pub record: Record,
    pub explanation: Explanation,
    revision: u64,
}

impl List {
    /// Keeps only what does not speak in row numbers.
    pub fn forget_rows(&mut self) {
        *self = List { query: self.query.clone(), ..List::default() };
    }

    pub fn current(&self) -> Option<u32> {
        self.listing.rows.get(self.cursor.at).copied()
    }
}

impl App {
    /// After the scores or the items themselves have changed.
    pub fn outdate_list(&mut self) {
        self.list.revision += 1;
        self.list.asked.clear();
        self.refresh_list();
    }

    /// Lists again, with the cursor staying on its item.
    pub fn refresh_list(&mut self) {
        let inputs = query::Inputs {
            evaluation: self.evaluation.clone(),
            query: self.list.query.clone(),
            revision: self.list.revision,
            pinned: self.pinned,
            reviewed: if self.list.query.unreviewed || self.list.query.fold.is_some() {
                self.reviewed_rows()
            } else {
                Vec::new()
            },
            hidden: self.hidden_fields(),
        };
        let (cache, asked) = (self.list.cache.clone(), self.list.query.clone());
        self.list.is_stale = true;
        self.start(
            Lane::Rows,
            move || Ok(inputs.list(&cache)),
            move |app, listing| {
                let list = &mut app.list;
                if asked != list.query {
                    return;
                }
                list.is_stale = false;
                let listing = match listing {
                    Ok(listing) => listing,
                    Err(error) => return app.fail(&format!("{error:#}")),
                };
                let is_same_list = list.listing.query == asked;
                let wanted = list.seek.take().or(list.current().filter(|_| is_same_list && list.cursor.at > 0));
                match wanted.and_then(|row| listing.rows.iter().position(|&other| other == row)) {
                    Some(at) => {
                        list.cursor =
                            Cursor { at, top: at.saturating_sub(list.cursor.at.saturating_sub(list.cursor.top)) }
                    }
                    None if is_same_list => list.cursor.at = list.cursor.at.min(listing.rows.len().saturating_sub(1)),
                    None => list.cursor = Cursor::default(),
                }
                list.listing = listing;
            },
        );
    }

    pub fn change_query(&mut self, change: impl FnOnce(&mut Query)) {
        change(&mut self.list.query);
        self.view = View::Queue;
        self.list.selected.clear();
        self.refresh_list();
    }

    /// Asks for the text of the rows on screen, and then of a page on either side.
    pub fn fetch_visible_items(&mut self, page: usize) {
        let List { listing, cursor, items, revision, asked, .. } = &mut self.list;
        let lacking = |from: usize, to: usize| -> Vec<u32> {
            let rows = listing.rows[from.min(listing.rows.len())..to.min(listing.rows.len())].iter().copied();
            rows.filter(|row| items.get(row).is_none_or(|item| item.revision != *revision)).collect()
        };
        let top = cursor.window(listing.rows.len(), page.max(1)).start;
        let visible = lacking(top, top + page.max(1));
        let rows = if visible.is_empty() { lacking(top.saturating_sub(page), top + 2 * page) } else { visible };
        if rows.is_empty() || rows == *asked {
            return;
        }
        asked.clone_from(&rows);
        let (evaluation, revision) = (self.evaluation.clone(), *revision);
        let fetch = move || {
            let records = evaluation.queue.records(&rows.iter().map(|&row| row as usize).collect::<Vec<_>>())?;
            let item = |(row, record): (u32, Record)| {
                (row, Arc::new(Item { explanation: evaluation.explain(row as usize, &record), record, revision }))
            };
            Ok(rows.into_iter().zip(records).map(item).collect::<Vec<_>>())
        };
        self.start(Lane::Items, fetch, move |app, fetched| {
            let List { items, listing, cursor, .. } = &mut app.list;
            if items.len() > KEPT_ITEMS {
                let near: HashSet<u32> =
                    listing.rows.iter().skip(cursor.top.saturating_sub(page)).take(3 * page).copied().collect();
                items.retain(|row, _| near.contains(row));
            }
            items.extend(fetched);
        });
    }

    pub fn move_in_list(&mut self, motion: Motion) {
        self.list.cursor.go(motion, self.list.listing.rows.len(), self.drawn.page);
    }

    pub fn open_in_list(&mut self) {
        let Some(row) = self.list.current() else { return };
        if let Some(scope) = self.list.listing.fold_at(self.list.cursor.at) {
            self.change_query(|query| query.slice = Some(scope));
        } else if !self.list.expanded.remove(&row) {
            self.list.expanded.insert(row);
        }
    }

    pub fn open_cell(&mut self, cell: Option<Outcome>) {
        if self.refuse_when_blind() {
            return;
        }
        let is_open = self.view == View::Queue && self.list.query.cell == cell && self.list.query.slice.is_none();
        // A cell opens on exactly the items that it counts.
        self.change_query(|query| *query = Query { cell: cell.filter(|_| !is_open), ..query.unnarrowed() });
    }

    pub fn next_cell(&mut self, way: Way) {
        let counts = self.evaluation.index.counts(self.setting());
        let filled = Outcome::ALL.into_iter().filter(|&cell| counts.of(cell) > 0 || Some(cell) == self.list.query.cell);
        let ring: Vec<Option<Outcome>> = [None].into_iter().chain(filled.map(Some)).collect();
        self.open_cell(way.cycle(&ring, &self.list.query.cell).flatten());
    }

    pub fn list_changed(&mut self) {
        if self.pinned.is_none() {
            self.fail(&format!("Pin a setting first, with {}.", self.key(super::action::Action::Pin)));
        } else if !self.refuse_when_blind() {
            self.change_query(|query| *query = Query { changed: !query.changed, ..query.unnarrowed() });
        }
    }

    pub fn sort_by(&mut self, sort: Sort) {
        if Sort::offered(&self.evaluation, self.preferences.blind).contains(&sort) {
            self.change_query(|query| (query.reversed, query.sort) = (query.sort == sort && !query.reversed, sort));
        }
    }

    pub fn next_sort(&mut self) {
        let sort = Way::Up.cycle(&Sort::offered(&self.evaluation, self.preferences.blind), &self.list.query.sort);
        self.change_query(|query| (query.sort, query.reversed) = (sort.unwrap_or_default(), false));
    }

    /// Undoes one thing: the selection, then expansions, then each narrowing of the list.
    pub fn back_in_list(&mut self) {
        if !self.list.selected.is_empty() {
            self.list.selected.clear();
        } else if !self.list.expanded.is_empty() {
            self.list.expanded.clear();
        } else if let Some(wider) = self.list.query.widened() {
            self.list.seek = self.list.current();
            self.change_query(|query| *query = wider);
        }
    }

    pub fn copy_id(&mut self) {
        let Some(item) = self.list.current().and_then(|row| self.list.items.get(&row)) else { return };
        let id = inert(&self.evaluation.queue.id_of(&item.record)).into_owned();
        self.tell(&format!("Copied {id}"));
        self.wishes.push(TerminalCommand::Copy(id));
    }
}
