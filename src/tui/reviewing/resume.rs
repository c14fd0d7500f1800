//! Picking up where the analyst left off.

use serde::{Deserialize, Serialize};

use crate::dataset::filter::Filter;
use crate::policy::Outcome;
use crate::state::Bookmark;
use crate::tui::action::View;
use crate::tui::app::App;
use crate::tui::list::{Query, Sort};

/// The list as the analyst left it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Place {
    sort: Sort,
    reversed: bool,
    unreviewed: bool,
    cell: Option<String>,
    filter: Option<String>,
    search: Option<String>,
    fold: Option<String>,
}

impl App {
    pub(super) fn remember_place(&mut self) {
        let Query { sort, reversed, unreviewed, cell, filter, search, fold, .. } = self.list.query.clone();
        let (cell, filter) = (cell.map(|cell| cell.name().to_owned()), filter.map(|filter| filter.text().to_owned()));
        let place = Place { sort, reversed, unreviewed, cell, filter, search, fold };
        let Some(row) = self.list.current().filter(|_| self.reviews.is_attached) else { return };
        self.at_desk(move |review_log| review_log.remember(row as usize, &serde_json::to_string(&place)?), |_, ()| {});
    }

    pub fn before_quitting(&mut self) {
        if self.is_reviewing() {
            self.remember_place();
        }
    }

    pub(super) fn resume(&mut self, bookmark: Bookmark) {
        let Place { sort, reversed, unreviewed, cell, filter, search, fold } =
            serde_json::from_str(&bookmark.view).unwrap_or_default();
        let blind = self.preferences.blind;
        if self.list.cursor.at > 0 || self.list.query.widened().is_some() || self.view != View::Queue {
            return;
        }
        let filter = filter.and_then(|text| Filter::new(&text, &self.evaluation).ok());
        let query = Query {
            sort: if Sort::offered(&self.evaluation, blind).contains(&sort) { sort } else { self.list.query.sort },
            cell: Outcome::ALL.into_iter().find(|outcome| !blind && cell.as_deref() == Some(outcome.name())),
            filter: filter.filter(|filter| !blind || !filter.reveals(&self.hidden_fields())),
            fold: fold.filter(|field| self.field_choices().contains(field)),
            ..Query { reversed, unreviewed, search, ..Query::default() }
        };
        self.list.seek = bookmark.row.map(|row| row as u32);
        self.change_query(|own| *own = query);
        self.tell("Resumed where you left off.");
    }
}
