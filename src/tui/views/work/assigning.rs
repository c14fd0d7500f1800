//! Claiming and snoozing the chosen items.

use cutline_app::state::Command;
use cutline_engine::explain::format::counted;
use cutline_engine::store::{Assignment, Stamp};
use jiff::{SignedDuration, Timestamp, ToSpan};

use crate::action::Action;
use crate::actions::layout;
use crate::component::Context;
use crate::dialogs::{Confirm, Picker};
use crate::words::local_time;

/// The hour at which an item that is snoozed for days comes back.
const MORNING: i8 = 9;

/// Claims the chosen items, or releases them when all are the user's own already. Taking an item from someone else
/// takes a yes.
pub(super) fn claim(cx: &mut Context) {
    let rows = cx.list.chosen_rows();
    if rows.is_empty() {
        return;
    }
    let me = Stamp::new(None).who;
    let claims = rows.iter().filter_map(|&row| cx.state.reviews().of(row as u32)?.claim.as_ref());
    let (own, others): (Vec<&Stamp>, Vec<&Stamp>) = claims.partition(|claim| claim.who == me);
    let items = counted(rows.len() as u64, "item");
    if own.len() == rows.len() {
        assign(rows, Assignment::Release, &format!("Released {items}."), cx);
    } else if let Some(Stamp { who, at }) = others.first() {
        let text = format!("{who} claimed this at {}. Take {items} over?", local_time(cx.state.evaluation(), *at));
        cx.open(Confirm::new("Claim", text, move |cx| {
            assign(rows, Assignment::Claim, &format!("Took {items} over."), cx)
        }));
    } else {
        let message = format!("Claimed {items}, so nobody else's inbox has it. {} releases it.", cx.key(Action::Claim));
        assign(rows, Assignment::Claim, &message, cx);
    }
}

/// A failure of the write takes the place of the message.
fn assign(rows: Vec<usize>, assignment: Assignment, message: &str, cx: &mut Context) {
    cx.tell(message);
    cx.run(Command::Assign(rows, assignment));
    layout::save_with_first_write(cx);
}

/// Asks how long the chosen items are to stay out of the inbox.
pub(super) fn snooze(cx: &mut Context) {
    let rows = cx.list.chosen_rows();
    if rows.is_empty() {
        return;
    }
    let evaluation = cx.state.evaluation();
    let now = Stamp::new(evaluation.request.now).at;
    let ends = [
        ("for an hour", now.checked_add(SignedDuration::from_hours(1)).ok()),
        ("for four hours", now.checked_add(SignedDuration::from_hours(4)).ok()),
        ("until tomorrow morning", morning_in(1, now, cx)),
        ("for a week", morning_in(7, now, cx)),
    ];
    let mut choices = Vec::new();
    let mut assignments = Vec::new();
    let mut reviews = rows.iter().filter_map(|&row| cx.state.reviews().of(row as u32));
    if reviews.any(|review| review.snoozed_until.is_some_and(|until| until > now)) {
        choices.push(("no longer".to_owned(), "back to the inbox".to_owned()));
        assignments.push(Assignment::Wake);
    }
    for (name, until) in ends {
        if let Some(until) = until {
            choices.push((name.to_owned(), local_time(evaluation, until)));
            assignments.push(Assignment::Snooze(until));
        }
    }
    cx.open(
        Picker::with_asides("Snooze", choices, move |index, cx| {
            let items = counted(rows.len() as u64, "item");
            let message = match assignments[index] {
                Assignment::Snooze(until) => {
                    format!("Snoozed {items} until {}.", local_time(cx.state.evaluation(), until))
                }
                _ => format!("Woke {items}."),
            };
            cx.list.move_on(cx.state, false);
            assign(rows, assignments[index], &message, cx);
        })
        .about_rows(),
    );
}

fn morning_in(days: i64, now: Timestamp, cx: &Context) -> Option<Timestamp> {
    let zone = &cx.state.evaluation().request.zone;
    let day = zone.to_datetime(now).date().checked_add(days.days()).ok()?;
    zone.to_timestamp(day.at(MORNING, 0, 0, 0)).ok()
}
