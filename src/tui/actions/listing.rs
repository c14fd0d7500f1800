//! Choosing which items are listed, and in what order.

use crate::dataset::filter::Filter;
use crate::policy::Outcome;
use crate::queue::Role;
use crate::state::Content;
use crate::tui::action::{Action, Tab};
use crate::tui::component::Context;
use crate::tui::cursor::Way;
use crate::tui::dialogs::{Picker, Prompt};
use crate::tui::list::{Query, Sort};
use crate::tui::words::field_choices;

/// A cell opens on exactly the items that it counts, and closes when it is open.
pub fn open_cell(cell: Option<Outcome>, cx: &mut Context) {
    let is_open = cx.tab == Tab::Queue && cx.list.query().cell == cell && cx.list.query().slice.is_none();
    if cx.may_show(Content::Conclusions) {
        cx.change_query(|query| *query = Query { cell: cell.filter(|_| !is_open), ..query.unnarrowed() });
    }
}

pub fn next_cell(way: Way, cx: &mut Context) {
    let (counts, open) = (cx.state.evaluation().index.counts(cx.state.setting()), cx.list.query().cell);
    let filled = Outcome::ALL.into_iter().filter(|&cell| counts.of(cell) > 0 || Some(cell) == open);
    let ring: Vec<Option<Outcome>> = [None].into_iter().chain(filled.map(Some)).collect();
    open_cell(way.cycle(&ring, &open).flatten(), cx);
}

pub fn changed_sides(cx: &mut Context) {
    if cx.state.pinned().is_none() {
        cx.fail(&format!("Pin a setting first, with {}.", cx.key(Action::Pin)));
    } else if cx.may_show(Content::Conclusions) {
        cx.change_query(|query| *query = Query { changed: !query.changed, ..query.unnarrowed() });
    }
}

pub fn sort_by(sort: Sort, cx: &mut Context) {
    if Sort::offered(cx.state).contains(&sort) {
        cx.change_query(|query| (query.reversed, query.sort) = (query.sort == sort && !query.reversed, sort));
    }
}

pub fn next_sort(cx: &mut Context) {
    let sort = Way::Up.cycle(&Sort::offered(cx.state), &cx.list.query().sort);
    cx.change_query(|query| (query.sort, query.reversed) = (sort.unwrap_or_default(), false));
}

pub fn search(cx: &mut Context) {
    let offer = cx.list.query().search.clone().unwrap_or_default();
    cx.open(Prompt::new("Search", "Text to find in any field. Empty shows all.", &offer, |text, cx| {
        cx.change_query(|query| query.search = (!text.is_empty()).then(|| text.to_owned()));
        Ok(())
    }));
}

pub fn filter(cx: &mut Context) {
    const HELP: &str = "Such as: severity >= medium and (score > 60 or flags contains support). \
        Any field works, and so do outcome, truth and decided_by.";
    let prompt =
        Prompt::editing("Filter", HELP, cx.list.query().filter.as_ref().map_or("", Filter::text), |text, cx| {
            let filter = (!text.is_empty()).then(|| Filter::new(text, cx.state.evaluation())).transpose()?;
            filter.iter().try_for_each(|filter| cx.state.ensure_may_show(Content::Filter(filter)))?;
            cx.change_query(|query| query.filter = filter);
            Ok(())
        });
    cx.open(prompt);
}

pub fn fold(cx: &mut Context) {
    const UNFOLDED: &str = "(nothing)";
    let (mut choices, group) = (field_choices(cx.state), cx.state.evaluation().queue.roles.get(&Role::Group));
    choices.sort_by_key(|name| Some(name) != group);
    choices.splice(..0, cx.list.query().fold.as_ref().map(|_| UNFOLDED.to_owned()));
    cx.open(Picker::new("Fold by", choices, |field, cx| {
        cx.change_query(|query| (query.slice, query.fold) = (None, Some(field).filter(|field| field != UNFOLDED)))
    }));
}
