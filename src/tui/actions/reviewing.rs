//! Decisions, notes and tags about the item under the cursor, or the selection.

use std::collections::BTreeSet;

use cutline_app::state::Command;
use cutline_engine::explain::format::counted;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::Judgement;

use super::layout;
use crate::component::Context;
use crate::dialogs::{Confirm, Prompt, completion};
use crate::list::place;

/// Judges the chosen items. Judging more than one item takes a yes.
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

/// The cursor stays where it is when the queue has no store, since the review then fails.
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
        cx.open(annotation_prompt("Note", "It is kept with your name and the time.", Command::Note));
    }
}

pub(crate) fn tag(cx: &mut Context) {
    const HELP: &str = "Words to add, such as vip retest. A minus takes one off: -vip.";
    if cx.list.current().is_some() {
        cx.open(annotation_prompt("Tags", HELP, Command::Tag).completing(known_tags));
    }
}

/// Asks for text, which `command` attaches to the chosen items.
fn annotation_prompt(title: &'static str, help: &str, command: fn(Vec<usize>, String) -> Command) -> Prompt {
    Prompt::new(title, help, "", move |text, cx| {
        let rows = cx.list.chosen_rows();
        if !rows.is_empty() && !text.is_empty() {
            cx.run(command(rows, text.to_owned()));
            layout::save_with_first_write(cx);
        }
        Ok(())
    })
}

/// Completes the last word from the tags in use, and keeps a minus in front of it.
fn known_tags(typed: &str, cx: &Context) -> completion::Completions {
    let sign = if typed.rsplit(' ').next().is_some_and(|word| word.starts_with('-')) { "-" } else { "" };
    let tags = cx.state.reviews().by_row().values().flat_map(|review| &review.tags);
    let distinct: BTreeSet<String> = tags.map(|tag| format!("{sign}{tag}")).collect();
    completion::word(typed, &Vec::from_iter(distinct))
}

/// Saves the list's query and the item under the cursor, to resume from next time.
pub(crate) fn remember_place(cx: &mut Context) {
    if let Some(row) = cx.list.current().filter(|_| cx.state.reviews().log().is_ok()) {
        cx.run(Command::Remember(row as usize, place::describe(cx.list.query())));
    }
}
