//! The words of each step of the tour. The figures are of the step's goal, so the text holds still while the sliders
//! glide.

use cutline_core::policy::{Figures, Load, Outcome, Setting};
use cutline_engine::explain::format::{amount, count, counted, hours, percent};
use cutline_engine::explain::verdict;

use super::steps::Step;
use crate::action::Action;
use crate::component::DrawContext;
use crate::cursor::Way;

/// A step's title and text. `start` is the setting that the queue had before the tour.
pub(super) fn of(step: Step, cx: &DrawContext, start: Setting, goal: Setting) -> (&'static str, String) {
    let (real, benign) = cx.review_keys();
    match step {
        Step::NoBar => (
            "Nothing can be closed yet",
            format!(
                "That takes a score or a verdict. {} learns a score from labels, and {} names a field that holds one.",
                cx.key(Action::Learn),
                cx.key(Action::Mapping)
            ),
        ),
        Step::Score => ("A score", score(cx)),
        Step::Drag => ("A drag", drag(cx, start, goal)),
        Step::NoLabels => (
            "It takes labels to know what is missed",
            format!(
                "No item here is known to be {}. Each one that you review with {real} or {benign} becomes a label.",
                cx.terms.real
            ),
        ),
        Step::Miss => ("A miss", miss(cx, goal)),
        Step::Floor => ("The floor", floor(cx, goal)),
        Step::Certificate => ("The certificate", certificate(cx, goal)),
        Step::Message => (
            "A message",
            "The same works for mail and tickets. This is the most urgent message of a synthetic inbox, with the words \
             that made it so."
                .to_owned(),
        ),
        Step::Shift => (
            "A shift",
            format!(
                "What is not closed comes to Work, with what happened around it. {real} marks it {}, {benign} marks it \
                 {}, and {} adds a note.",
                cx.terms.real,
                cx.terms.benign,
                cx.key(Action::Note)
            ),
        ),
        Step::Stop => (
            "The stop",
            "A running policy has a sample of its closures checked. This synthetic one broke, the sample showed it, and \
             it stopped until a person resumes it."
                .to_owned(),
        ),
    }
}

fn figures(cx: &DrawContext, setting: Setting) -> Figures {
    cx.evaluation.index.figures(setting, &cx.evaluation.goals)
}

fn score(cx: &DrawContext) -> String {
    let item = cx.list.current().and_then(|row| cx.list.item(row));
    let has_flag = item.is_some_and(|item| !item.explanation.flags.is_empty());
    let flag = if has_flag { " A flag ⚑ says what was held against it." } else { "" };
    let what = if cx.evaluation.model.is_some() { "the reasons for its score" } else { "why it stands where it does" };
    format!("No number is a black box. {} opens any row to {what}.{flag}", cx.key(Action::Open))
}

fn drag(cx: &DrawContext, start: Setting, goal: Setting) -> String {
    let before = figures(cx, start).counts;
    let after = figures(cx, goal).counts;
    let misses = match before.labelled() {
        0 => String::new(),
        _ => format!(", and misses from {} to {}", count(before.of(Outcome::Missed)), count(after.of(Outcome::Missed))),
    };
    format!(
        "Drag ● or press {} to move the bar; nothing closes yet. At {}, the {} {} go from {} to {}{misses}.",
        cx.key(Action::Bar(Way::Down)),
        goal.bar,
        cx.evaluation.words.closed,
        cx.terms.items,
        count(before.closed()),
        count(after.closed())
    )
}

fn miss(cx: &DrawContext, goal: Setting) -> String {
    let missed = figures(cx, goal).counts.of(Outcome::Missed);
    let has_floor = !cx.evaluation.queue.scale.is_empty();
    let setting =
        if has_floor { format!("With no floor, a bar of {}", goal.bar) } else { format!("A bar of {}", goal.bar) };
    let which = if has_floor { "The most severe" } else { "One" };
    format!(
        "{setting} misses {} of the {} {}: nobody reads them. {which} is open above. {} lists the missed at any time.",
        count(missed),
        cx.terms.real,
        cx.terms.items,
        cx.key(Action::OpenCell(Outcome::Missed))
    )
}

fn floor(cx: &DrawContext, goal: Setting) -> String {
    let figures = figures(cx, goal);
    format!(
        "From {} up, a person reads it whatever the bar says. That catches {} of those misses, listed above, for {} \
         more to read.",
        goal.floor.name(&cx.evaluation.queue.scale),
        count(figures.incidents_saved),
        count(figures.overridden)
    )
}

fn certificate(cx: &DrawContext, goal: Setting) -> String {
    let evaluation = cx.evaluation;
    let certificate = evaluation.certificate_at(goal);
    if !certificate.is_certified() {
        return format!(
            "Not on this data: {}. The panel says what would help.",
            verdict::short(evaluation, &certificate)
        );
    }
    let figures = figures(cx, goal);
    format!(
        "{} finds the loosest bar that is 95% sure to miss at most {} on data like this. It saves {} hours and leaves {}. \
         {} saves it.",
        cx.key(Action::BestBar),
        percent(evaluation.goals.max_miss),
        hours(figures.minutes_saved),
        to_read(&figures.load),
        cx.key(Action::SavePolicy)
    )
}

/// A load as a rate when the days are known, and else as a count.
fn to_read(load: &Load) -> String {
    load.per_day.map_or(counted(load.items, "item"), |per_day| format!("{} a day", amount(per_day)))
}
