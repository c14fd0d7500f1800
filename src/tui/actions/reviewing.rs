//! Decisions, notes and tags about the item under the cursor, or the selection.

use cutline_app::state::Command;
use cutline_engine::explain::format::counted;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::Judgement;

use super::layout;
use crate::component::Context;
use crate::dialogs::{Confirm, Prompt, completion};
use crate::list::place;

pub(crate) fn review(judgement: Judgement, cx: &mut Context) {
    let rows = cx.list.chosen_rows();
    if rows.len() > 1 {
        let items = counted(rows.len() as u64, "item");
        let text = format!(
            "Review {items} as {}? One undo takes them all back.",
            Terms::of(cx.state.evaluation()).judgement(judgement)
        );
        cx.open(Confirm::new("Review", text, move |cx| record(rows, judgement, cx)));
    } else if !rows.is_empty() {
        record(rows, judgement, cx);
    }
}

fn record(rows: Vec<usize>, judgement: Judgement, cx: &mut Context) {
    let was_offered = cx.state.serving().is_on_offer(&rows);
    cx.run(Command::Review(rows, judgement));
    if cx.state.reviews().log().is_ok() {
        cx.list.move_on(cx.state, was_offered);
        remember_place(cx);
        layout::save_with_first_write(cx);
    }
}

pub(crate) fn note(cx: &mut Context) {
    if cx.list.current().is_some() {
        cx.open(Prompt::new("Note", "It is kept with your name and the time.", "", |text, cx| {
            let rows = cx.list.chosen_rows();
            if !rows.is_empty() && !text.is_empty() {
                cx.run(Command::Note(rows, text.to_owned()));
                layout::save_with_first_write(cx);
            }
            Ok(())
        }));
    }
}

pub(crate) fn tag(cx: &mut Context) {
    let prompt =
        Prompt::new("Tags", "Words to add, such as vip retest. A minus takes one off: -vip.", "", |text, cx| {
            let rows = cx.list.chosen_rows();
            if !rows.is_empty() && !text.is_empty() {
                cx.run(Command::Tag(rows, text.to_owned()));
                layout::save_with_first_write(cx);
            }
            Ok(())
        });
    let known = |typed: &str, cx: &Context| {
        let sign = if typed.rsplit(' ').next().is_some_and(|word| word.starts_with('-')) { "-" } else { "" };
        let tags =
            cx.state.reviews().by_row().values().flat_map(|review| &review.tags).map(|tag| format!("{sign}{tag}"));
        completion::word(typed, &Vec::from_iter(tags.collect::<std::collections::BTreeSet<_>>()))
    };
    if cx.list.current().is_some() {
        cx.open(prompt.completing(known));
    }
}

pub(crate) fn remember_place(cx: &mut Context) {
    if let Some(row) = cx.list.current().filter(|_| cx.state.reviews().log().is_ok()) {
        cx.run(Command::Remember(row as usize, place::describe(cx.list.query())));
    }
}
