//! What the list was asked to show.

use std::sync::Arc;

use cutline_app::state::{Content, Topic, TriageState};
use cutline_core::policy::{Cut, Outcome};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::Evaluation;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::dataset::text_search::TextSearch;
use serde::{Deserialize, Serialize};

use super::inbox::Tray;

/// An order of the list. The names are saved in bookmarks.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Sort {
    Score,
    Severity,
    Confidence,
    Outcome,
    Time,
    #[default]
    File,
    Field(String),
    /// The order in which the state serves items.
    Served,
}

impl Sort {
    /// The orders that this queue has. The first is the default: the order that items are served in, or else the number
    /// that the bar cuts.
    pub(crate) fn offered(state: &TriageState) -> Vec<Sort> {
        let queue = &state.evaluation().queue;
        let blind = !state.may_show(Content::Conclusions);
        let sorts = [
            (Sort::Served, state.serving().served().is_some()),
            (Sort::Score, queue.score.is_some() && !blind),
            (Sort::Severity, queue.severity.is_some()),
            (Sort::Confidence, queue.confidence.is_some() && !blind),
            (Sort::Time, queue.time.is_some()),
            (Sort::File, true),
            (Sort::Outcome, !blind),
        ];
        let mut sorts: Vec<Sort> = sorts.into_iter().filter(|(_, offered)| *offered).map(|(sort, _)| sort).collect();
        sorts.order_by_key(|sort| {
            (*sort != Sort::Served, !(*sort == Sort::Confidence && state.evaluation().cut == Cut::Confidence))
        });
        sorts
    }

    /// Whether the queue has this order, and the order gives away nothing that a blind review hides.
    pub(crate) fn is_offered(&self, state: &TriageState) -> bool {
        match self {
            Sort::Field(name) => {
                state.may_show(Content::Field(name)) && state.evaluation().queue.find_field(name).is_some()
            }
            own => Sort::offered(state).contains(own),
        }
    }

    pub(crate) fn name<'a>(&'a self, evaluation: &'a Evaluation) -> &'a str {
        match self {
            Sort::Score => &evaluation.words.score,
            Sort::Severity => &evaluation.words.severity,
            Sort::Confidence => &evaluation.words.confidence,
            Sort::Outcome => "outcome",
            Sort::Time => "time",
            Sort::File => "file order",
            Sort::Field(name) => name,
            Sort::Served => "reading order",
        }
    }
}

/// The items whose `field` has this value.
#[derive(Clone, PartialEq)]
pub(crate) struct SliceScope {
    pub field: String,
    pub value: String,
}

/// The items that share an incident or a field with one item.
#[derive(Clone)]
pub(crate) struct Among {
    /// Such as `host db-04`.
    pub(crate) name: String,
    pub(crate) rows: Arc<Vec<u32>>,
}

/// A query is compared for each frame, so the rows are compared by their address.
impl PartialEq for Among {
    fn eq(&self, other: &Among) -> bool {
        self.name == other.name && Arc::ptr_eq(&self.rows, &other.rows)
    }
}

/// Which items to list, and in what order. An item must meet every narrowing that is set.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Query {
    pub(crate) sort: Sort,
    pub(crate) reversed: bool,
    /// Only the items in this cell of the matrix.
    pub cell: Option<Outcome>,
    /// Only items on the other side of the pinned setting.
    pub(crate) changed: bool,
    pub(crate) slice: Option<SliceScope>,
    pub search: Option<TextSearch>,
    pub filter: Option<Filter>,
    pub(crate) unreviewed: bool,
    /// The field whose values gather the items into folds.
    pub(crate) fold: Option<String>,
    /// Only the items of one of Work's views, with an incident to a row.
    pub(crate) tray: Option<Tray>,
    pub(crate) among: Option<Among>,
}

impl Query {
    /// The whole queue in its default order. A blind review gets the file's order, which gives nothing away.
    pub(crate) fn usual(state: &TriageState) -> Query {
        let sort = if state.may_show(Content::Conclusions) || state.serving().served().is_some() {
            Sort::offered(state).remove(0)
        } else {
            Sort::File
        };
        Query { sort, ..Query::default() }
    }

    /// What needs a person, oldest first. Items that are being served keep their own order.
    pub(crate) fn inbox(state: &TriageState) -> Query {
        let usual = Query::usual(state);
        match state.evaluation().queue.time {
            _ if usual.is_as_served() => usual,
            Some(_) => Query { sort: Sort::Time, reversed: true, tray: Some(Tray::Inbox), ..usual },
            None => Query { tray: Some(Tray::Inbox), ..usual },
        }
    }

    /// Whether the query lists just what the state serves, in that order.
    pub(crate) fn is_as_served(&self) -> bool {
        *self == Query { sort: Sort::Served, ..Query::default() }
    }

    /// The whole queue in this query's order.
    pub(crate) fn unnarrowed(&self) -> Query {
        Query { sort: self.sort.clone(), reversed: self.reversed, ..Query::default() }
    }

    /// This query without its innermost narrowing. `None` when nothing narrows it.
    pub(crate) fn widened(&self) -> Option<Query> {
        let mut wider = self.clone();
        let changed = wider.slice.take().is_some()
            || wider.search.take().is_some()
            || wider.filter.take().is_some()
            || wider.cell.take().is_some()
            || std::mem::take(&mut wider.changed)
            || wider.fold.take().is_some()
            || std::mem::take(&mut wider.unreviewed);
        changed.then_some(wider)
    }

    /// What can change the items that this query lists.
    pub(crate) fn depends_on(&self) -> Topic {
        let follows_sliders = self.cell.is_some()
            || self.tray.is_some()
            || self.folded_by().is_some()
            || self.changed
            || self.sort == Sort::Outcome
            || self.filter.as_ref().is_some_and(Filter::is_live);
        if self.sort == Sort::Served {
            Topic::Order
        } else if follows_sliders {
            Topic::Setting
        } else if self.unreviewed || self.search.is_some() {
            Topic::Reviews
        } else {
            Topic::Scores
        }
    }

    /// The field that the list is folded by, unless one of its folds is open.
    pub(crate) fn folded_by(&self) -> Option<&String> {
        self.fold.as_ref().filter(|&field| self.slice.as_ref().is_none_or(|slice| slice.field != *field))
    }
}
