//! Decisions, notes and tags about the item under the cursor, or the selection.

use std::collections::BTreeSet;

use cutline_app::state::{Command, Content};
use cutline_engine::explain::format::{count, counted, shortened};
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::Judgement;

use super::layout;
use crate::action::Action;
use crate::component::Context;
use crate::dialogs::{Confirm, Prompt, completion};
use crate::list::{Query, place};
use crate::panel::Panel;
use crate::words::is_mail;

/// Judges the chosen items. Judging more than one item takes a yes, after their count has been shown.
pub(crate) fn review(judgement: Judgement, cx: &mut Context) {
    let rows = cx.list.chosen_rows();
    let command = Command::Review(rows.clone(), judgement);
    let word = Terms::of(cx.state.evaluation()).judgement(judgement);
    if rows.len() > 1 {
        let text = format!("Review {} as {word}? One undo takes them all back.", in_words(&rows, cx));
        cx.open(Confirm::new("Review", text, move |cx| record(command, &rows, cx)));
    } else if !rows.is_empty() {
        // The item leaves the inbox, so no mark shows what the key did. A failure takes the place of this message.
        if cx.list.query().tray.is_some() {
            cx.tell(&format!("Reviewed as {word}: {}", named(&rows, cx)));
        }
        record(command, &rows, cx);
    }
}

/// Such as `3 items (1 critical, 2 low)`, so that nobody decides a severe item unawares.
pub(crate) fn in_words(rows: &[usize], cx: &Context) -> String {
    let evaluation = cx.state.evaluation();
    let queue = &evaluation.queue;
    let items = counted(rows.len() as u64, "item");
    let mut parts = Vec::new();
    for (level, name) in queue.scale.levels() {
        let of_level = rows.iter().filter(|&&row| queue.level(row) == level).count() as u64;
        if of_level > 0 {
            parts.insert(0, format!("{} {name}", count(of_level)));
        }
    }
    let is_concluded = is_mail(evaluation) && !cx.state.may_show(Content::Conclusions);
    if parts.is_empty() || is_concluded { items } else { format!("{items} ({})", parts.join(", ")) }
}

/// Runs a decision about `rows`, and goes on to the next item. The cursor stays where it is when the queue has no
/// store, since the decision then fails.
pub(crate) fn record(command: Command, rows: &[usize], cx: &mut Context) {
    let was_offered = cx.state.serving().is_on_offer(rows);
    cx.run(command);
    if cx.state.reviews().log().is_ok() {
        cx.list.move_on_from_decided(rows, cx.state, was_offered);
        remember_place(cx);
        layout::save_with_first_write(cx);
    }
}

/// A note straight after a decision is about what was decided, and not about the item that the cursor has moved on to.
pub(crate) fn note(cx: &mut Context) {
    let decided = cx.list.take_rows_to_note();
    let help = match &decided {
        Some(rows) => {
            let again = cx.key(Action::Note);
            let back = cx.key(Action::Back);
            format!(
                "On {}, which you just decided. For the item under the cursor, press {back} and {again} again.",
                named(rows, cx)
            )
        }
        None => format!("On {}. It is kept with your name and the time.", named(&cx.list.chosen_rows(), cx)),
    };
    let rows = decided.unwrap_or_else(|| cx.list.chosen_rows());
    if !rows.is_empty() {
        cx.open(annotation_prompt("Note", &help, rows, Command::Note));
    }
}

/// One item by its title, or several by their count.
fn named(rows: &[usize], cx: &Context) -> String {
    let only = rows.first().filter(|_| rows.len() == 1).and_then(|&row| cx.list.item(row as u32));
    only.map_or_else(|| counted(rows.len() as u64, "item"), |item| format!("“{}”", shortened(&item.reading.title, 60)))
}

pub(crate) fn tag(cx: &mut Context) {
    const HELP: &str = "Words to add, such as vip retest. A minus takes one off: -vip.";
    let rows = cx.list.chosen_rows();
    if !rows.is_empty() {
        cx.open(annotation_prompt("Tags", HELP, rows, Command::Tag).completing(known_tags));
    }
}

/// Asks for text, which `command` attaches to `rows`. The rows are fixed now, since an inbox can change meanwhile.
fn annotation_prompt(
    title: &'static str,
    help: &str,
    rows: Vec<usize>,
    command: fn(Vec<usize>, String) -> Command,
) -> Prompt {
    let prompt = Prompt::new(title, help, "", move |text, cx| {
        if !text.is_empty() {
            cx.run(command(rows.clone(), text.to_owned()));
            layout::save_with_first_write(cx);
        }
        Ok(())
    });
    prompt.about_rows()
}

/// Completes the last word from the tags in use, and keeps a minus in front of it.
fn known_tags(typed: &str, cx: &Context) -> completion::Completions {
    let sign = if typed.rsplit(' ').next().is_some_and(|word| word.starts_with('-')) { "-" } else { "" };
    let tags = cx.state.reviews().by_row().values().flat_map(|review| &review.tags);
    let distinct: BTreeSet<String> = tags.map(|tag| format!("{sign}{tag}")).collect();
    completion::word(typed, &Vec::from_iter(distinct))
}

/// Saves the list's query and the item under the cursor, to resume from next time. A queue that opens on Work keeps its
/// place there, since Tune's list of all items would hide the inbox.
pub(crate) fn remember_place(cx: &mut Context) {
    let opens_on_work = Panel::suiting(cx.state) == Panel::Work;
    let list = if opens_on_work && !cx.list.is_work() { &*cx.other_list } else { &*cx.list };
    if let Some(row) = list.current().filter(|_| cx.state.reviews().log().is_ok()) {
        // The items of one field are a detour, from which the next sitting starts in the inbox.
        let query = if list.query().among.is_some() { &Query::inbox(cx.state) } else { list.query() };
        let view = place::describe(query);
        cx.run(Command::Remember(row as usize, view));
    }
}
