//! Choosing the view, the columns and blind mode. The store keeps the columns and blind mode.

use cutline_app::state::Command;

use crate::component::Context;
use crate::cursor::Way;
use crate::dialogs::{Confirm, Picker};
use crate::panel::{Panel, Tab};
use crate::widgets::columns::Column;

/// Goes to a panel. From then on the user's choice outranks the view that suits the queue.
pub(crate) fn choose_panel(panel: Panel, cx: &mut Context) {
    cx.ui.has_chosen_view = true;
    cx.show(panel);
}

/// Goes to a view, at the panel that it was left on. Asking for the view on screen goes to its first panel.
pub(crate) fn choose_view(tab: Tab, cx: &mut Context) {
    let left_on = cx.ui.left_on[tab as usize].filter(|panel| cx.panel.tab() != tab && panel.is_offered(cx.state));
    choose_panel(left_on.unwrap_or(tab.first_panel(cx.state)), cx);
}

/// Goes to the next or the previous panel that the view offers.
pub(crate) fn next_panel(way: Way, cx: &mut Context) {
    choose_panel(way.cycle(&cx.panel.with_siblings(cx.state), &cx.panel).unwrap_or(cx.panel), cx);
}

/// Goes to the view that suits the queue, unless the user has chosen one. It is called when the queue is read, so that
/// a review never changes the view.
pub(crate) fn show_what_suits(cx: &mut Context) {
    if !cx.ui.has_chosen_view && cx.panel.lists_items() {
        cx.show(Panel::suiting(cx.state));
    }
}

/// Saves the layout and the way that the queue was read, if the queue can have a store.
pub(crate) fn save(cx: &mut Context) {
    if cx.state.reviews().log().is_ok() {
        cx.ui.is_layout_saved = true;
        cx.run(Command::SaveLayout(serde_json::json!(cx.ui.layout)));
    }
}

/// Merely looking at a queue makes no store. The first review saves the layout too, because reviews are found again
/// only under the mapping that they were made with.
pub(crate) fn save_with_first_write(cx: &mut Context) {
    if !cx.ui.is_layout_saved {
        save(cx);
    }
}

/// Starts a blind review at once. Ending it takes a yes, since what has been seen cannot be unseen.
pub(crate) fn switch_blind(cx: &mut Context) {
    if cx.state.is_blind() {
        let text =
            "End the blind review? Every score, verdict and label shows, here and for whoever opens the queue next.";
        cx.open(Confirm::new("Blind review", text.to_owned(), move |cx| set_blind(false, cx)));
    } else {
        set_blind(true, cx);
    }
}

fn set_blind(is_blind: bool, cx: &mut Context) {
    cx.run(Command::SetBlind(is_blind));
    save(cx);
}

/// Asks which column to show or hide. The title and the fold are always shown, so they are not offered.
pub(crate) fn column_picker(cx: &Context) -> Picker {
    let mut columns = Column::all(cx.state, cx.list);
    columns.retain(|column| !matches!(column, Column::Title | Column::Fold));
    let shown: Vec<bool> = columns.iter().map(|column| is_shown(column, cx)).collect();
    let choices = columns.iter().map(|column| column_choice(column, cx)).collect();
    Picker::with_asides("Show or hide", choices, move |index, cx| set_shown(&columns[index], !shown[index], cx))
}

/// A column that the user has added counts as shown, even when it does not fit.
fn is_shown(column: &Column, cx: &Context) -> bool {
    let key = column.key();
    cx.drawn.columns.contains(&key) || cx.ui.layout.added.contains(&key)
}

/// A column's line in the picker: its heading, and a few of its values.
fn column_choice(column: &Column, cx: &Context) -> (String, String) {
    let name = column.heading(cx.state, cx.list);
    let mark = if is_shown(column, cx) { '✓' } else { ' ' };
    let mut values = Vec::new();
    if matches!(column, Column::Field(_))
        && let Some(field) = cx.list.profile().field(&name)
    {
        values.extend(field.values.iter().take(4).map(|(value, _)| value.as_str()));
    }
    (format!("{mark} {name}"), values.join(" · "))
}

/// Records the choice of a column in the layout, and withdraws any opposite choice.
fn set_shown(column: &Column, is_shown: bool, cx: &mut Context) {
    let layout = &mut cx.ui.layout;
    let key = column.key();
    if is_shown {
        layout.removed.retain(|other| *other != key);
        layout.added.push(key);
    } else {
        layout.added.retain(|other| *other != key);
        layout.removed.push(key);
    }
    save(cx);
}
