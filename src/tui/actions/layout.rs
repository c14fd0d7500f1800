//! Choosing the posture, the columns and blind mode. The store keeps each choice.

use cutline_app::state::Command;

use crate::action::Tab;
use crate::component::Context;
use crate::dialogs::{Confirm, Picker};
use crate::ui_state::Posture;
use crate::widgets::columns::Column;

pub(crate) fn switch_posture(cx: &mut Context) {
    cx.ui.layout.posture = Some(if cx.ui.posture() == Posture::Tuning { Posture::Working } else { Posture::Tuning });
    cx.list.collapse();
    cx.show(Tab::Queue);
    save(cx);
}

pub(crate) fn save(cx: &mut Context) {
    if cx.state.reviews().log().is_ok() {
        cx.ui.is_layout_saved = true;
        cx.run(Command::SaveLayout(serde_json::json!(cx.ui.layout)));
    }
}

/// Merely looking at a queue makes no store. But reviews are found again only under the mapping that they had.
pub(crate) fn save_with_first_write(cx: &mut Context) {
    if !cx.ui.is_layout_saved {
        save(cx);
    }
}

pub(crate) fn switch_blind(cx: &mut Context) {
    let set = |is_blind: bool, cx: &mut Context| {
        cx.run(Command::SetBlind(is_blind));
        save(cx);
    };
    if cx.state.is_blind() {
        let text =
            "End the blind review? Every score, verdict and label shows, here and for whoever opens the queue next.";
        cx.open(Confirm::new("Blind review", text.to_owned(), move |cx| set(false, cx)));
    } else {
        set(true, cx);
    }
}

pub(crate) fn choose_columns(cx: &mut Context) {
    let columns =
        Column::all(cx.state, cx.list).into_iter().filter(|column| !matches!(column, Column::Title | Column::Fold));
    let is_shown =
        |column: &Column| cx.drawn.columns.contains(&column.key()) || cx.ui.layout.added.contains(&column.key());
    let columns: Vec<(bool, Column)> = columns.map(|column| (is_shown(&column), column)).collect();
    let choice = |(is_shown, column): &(bool, Column)| {
        let name = column.heading(cx.state, cx.list);
        let values = cx.list.profile().field(&name).filter(|_| matches!(column, Column::Field(_)));
        let values = values.iter().flat_map(|field| &field.values).take(4).map(|(value, _)| value.as_str());
        (format!("{} {name}", if *is_shown { '✓' } else { ' ' }), values.collect::<Vec<_>>().join(" · "))
    };
    let choices = columns.iter().map(choice).collect();
    cx.open(Picker::with_asides("Show or hide a column", choices, move |index, cx| {
        let layout = &mut cx.ui.layout;
        let key = columns[index].1.key();
        let (from, to) = if columns[index].0 {
            (&mut layout.added, &mut layout.removed)
        } else {
            (&mut layout.removed, &mut layout.added)
        };
        from.retain(|other| *other != key);
        to.push(key);
        save(cx);
    }));
}
