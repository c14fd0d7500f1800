//! Picking up where the analyst left off.

use cutline_app::state::{Content, TriageState};
use cutline_core::policy::Outcome;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::dataset::text_search::TextSearch;
use serde::{Deserialize, Serialize};

use super::inbox::Tray;
use super::query::{Query, Sort};
use crate::words::field_choices;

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
    tray: Option<Tray>,
}

/// A query as the JSON that the store keeps in a bookmark.
pub(crate) fn describe(query: &Query) -> String {
    let Query { sort, reversed, unreviewed, cell, filter, search, fold, tray, .. } = query.clone();
    let cell = cell.map(|cell| cell.name().to_owned());
    let filter = filter.map(|filter| filter.text().to_owned());
    let search = search.map(|search| search.text().to_owned());
    serde_json::json!(Place { sort, reversed, unreviewed, cell, filter, search, fold, tray }).to_string()
}

/// What narrows a described query, such as `host == db-04 · Inbox`.
pub(crate) fn in_words(described: &str) -> String {
    let Place { cell, filter, search, fold, tray, .. } = serde_json::from_str(described).unwrap_or_default();
    let tray = tray.map(|tray| tray.name().to_owned());
    let search = search.map(|search| format!("with {search}"));
    let fold = fold.map(|field| format!("by {field}"));
    [filter, search, cell, fold, tray].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

/// As much of a described query as this queue can answer and may show.
pub(crate) fn restore(described: &str, state: &TriageState) -> Query {
    let Place { sort, reversed, unreviewed, cell, filter, search, fold, tray } =
        serde_json::from_str(described).unwrap_or_default();
    let filter = filter.and_then(|text| Filter::new(&text, state.evaluation()).ok());
    let cell = Outcome::ALL.into_iter().find(|outcome| cell.as_deref() == Some(outcome.name()));
    Query {
        sort: if sort.is_offered(state) { sort } else { Query::usual(state).sort },
        cell: cell.filter(|_| state.may_show(Content::Conclusions)),
        filter: filter.filter(|filter| state.may_show(Content::Filter(filter))),
        fold: fold.filter(|field| field_choices(state).contains(field)),
        search: search.and_then(|text| TextSearch::new(&text).ok()),
        ..Query { reversed, unreviewed, tray, ..Query::default() }
    }
}
