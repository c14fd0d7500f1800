//! Choosing which items are listed, and in what order.

use cutline_app::state::Content;
use cutline_core::policy::Outcome;
use cutline_core::queue::{Role, shown_name};
use cutline_core::sorting::Ordered;
use cutline_engine::dataset::filter::Filter;
use cutline_engine::dataset::text_search::TextSearch;

use super::layout;
use crate::action::Action;
use crate::component::Context;
use crate::cursor::Way;
use crate::dialogs::{Menu, Picker, Prompt, completion};
use crate::list::{Query, Sort};
use crate::widgets::columns::Column;
use crate::words::field_choices;

/// Lists exactly the items that a cell of the matrix counts. Asking for the open cell again lists everything.
pub(crate) fn open_cell(cell: Option<Outcome>, cx: &mut Context) {
    let is_open = cx.panel.lists_items() && cx.list.query().cell == cell && cx.list.query().slice.is_none();
    if cx.may_show(Content::Conclusions) {
        cx.change_query(|query| *query = Query { cell: cell.filter(|_| !is_open), ..query.unnarrowed() });
    }
}

/// Steps through the cells that hold items, and then back to the whole queue.
pub(crate) fn next_cell(way: Way, cx: &mut Context) {
    let counts = cx.state.evaluation().index.counts(cx.state.setting());
    let open = cx.list.query().cell;
    let filled = Outcome::ALL.into_iter().filter(|&cell| counts.of(cell) > 0 || Some(cell) == open);
    let ring: Vec<Option<Outcome>> = [None].into_iter().chain(filled.map(Some)).collect();
    open_cell(way.cycle(&ring, &open).flatten(), cx);
}

/// Lists the items that the pinned setting and the present setting decide differently.
pub(crate) fn changed_sides(cx: &mut Context) {
    if cx.state.pinned().is_none() {
        cx.fail(&format!("Pin a setting first, with {}.", cx.key(Action::Pin)));
    } else if cx.may_show(Content::Conclusions) {
        cx.change_query(|query| *query = Query { changed: !query.changed, ..query.unnarrowed() });
    }
}

/// Choosing the order that the list has already reverses it.
pub(crate) fn sort_by(sort: Sort, cx: &mut Context) {
    if sort.is_offered(cx.state) {
        cx.change_query(|query| {
            query.reversed = query.sort == sort && !query.reversed;
            query.sort = sort;
        });
    }
}

/// Acts on a click on a heading. `place` is the column's place in [`Column::all`].
pub(crate) fn sort_by_column(place: usize, cx: &mut Context) {
    if let Some(sort) = Column::all(cx.state, cx.list).get(place).and_then(|column| column.sort(cx.state)) {
        sort_by(sort, cx);
    }
}

/// Opens the one menu for columns, at the tab that `action` asks for.
pub(crate) fn open_columns_menu(action: Action, cx: &mut Context) {
    let shown = match action {
        Action::ChooseColumns => 1,
        Action::ChooseField => 2,
        _ => 0,
    };
    cx.open(Menu::new(vec![sort_picker(cx), layout::column_picker(cx), fold_picker(cx)], shown));
}

/// Asks what to sort by: the queue's own orders first, and then each field.
fn sort_picker(cx: &Context) -> Picker {
    let columns = Column::all(cx.state, cx.list).into_iter().filter_map(|column| column.sort(cx.state));
    let mut sorts = Sort::offered(cx.state);
    sorts.extend(columns.filter(|sort| matches!(sort, Sort::Field(_)) && sort.is_offered(cx.state)));
    let mut names = Vec::new();
    for sort in &sorts {
        let aside = if *sort == cx.list.query().sort { "now; again reverses it" } else { "" };
        names.push((shown_name(sort.name(cx.state.evaluation())), aside.to_owned()));
    }
    Picker::with_asides("Sort by", names, move |index, cx| sort_by(sorts[index].clone(), cx))
}

/// Steps through the queue's own orders. Fields are left out, since there can be hundreds.
pub(crate) fn next_sort(cx: &mut Context) {
    let sort = Way::Up.cycle(&Sort::offered(cx.state), &cx.list.query().sort);
    cx.change_query(|query| {
        query.sort = sort.unwrap_or_default();
        query.reversed = false;
    });
}

/// Asks for words to search for. The first letter typed replaces the search in force.
pub(crate) fn search(cx: &mut Context) {
    const HELP: &str = "Words, a \"whole phrase\" or a /regular expression/, in any field or note. Empty shows all.";
    let prompt =
        Prompt::new("Search", HELP, cx.list.query().search.as_ref().map_or("", TextSearch::text), |text, cx| {
            let search = (!text.is_empty()).then(|| TextSearch::new(text)).transpose()?;
            cx.change_query(|query| query.search = search);
            Ok(())
        });
    cx.open(prompt.completing(completion::search));
}

/// Asks for a condition. A blind review refuses a condition that would give a hidden field away.
pub(crate) fn filter(cx: &mut Context) {
    const HELP: &str = "Such as: severity >= medium and (score > 60 or tag == vip). \
        Any field works, and so do outcome, review, note, reviewer and tag.";
    let prompt =
        Prompt::editing("Filter", HELP, cx.list.query().filter.as_ref().map_or("", Filter::text), |text, cx| {
            let filter = (!text.is_empty()).then(|| Filter::new(text, cx.state.evaluation())).transpose()?;
            if let Some(filter) = &filter {
                cx.state.ensure_may_show(Content::Filter(filter))?;
            }
            cx.change_query(|query| query.filter = filter);
            Ok(())
        });
    cx.open(prompt.completing(completion::condition));
}

/// Asks which field to fold the list by. The incident's field is offered first, after the choice to unfold.
fn fold_picker(cx: &Context) -> Picker {
    let mut names = field_choices(cx.state);
    let group = cx.state.evaluation().queue.roles.get(&Role::Group);
    names.order_by_key(|name| Some(name) != group);
    let mut fields: Vec<Option<String>> = names.into_iter().map(Some).collect();
    if cx.list.query().fold.is_some() {
        fields.insert(0, None);
    }
    let names = fields.iter().map(|field| field.as_deref().unwrap_or("(nothing)"));
    let choices = names.map(|name| (shown_name(name), String::new())).collect();
    Picker::with_asides("Fold by", choices, move |index, cx| {
        cx.change_query(|query| {
            query.slice = None;
            query.fold = fields.swap_remove(index);
        })
    })
}
