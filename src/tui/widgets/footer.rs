//! The bottom line: the keys that work here.

use cutline_engine::store::Judgement;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::{DrawContext, Hint};
use crate::cursor::Motion;
use crate::cursor::Way::{Down, Up};
use crate::screen::{Screen, Target};
use crate::words::warnings;

pub(crate) fn hint(action: Action, word: &'static str) -> Hint {
    (vec![action], word)
}

/// A hint for the up and down keys.
pub(crate) fn upright(word: &'static str) -> Hint {
    (vec![Action::Move(Motion::Line(-1)), Action::Move(Motion::Line(1))], word)
}

/// A hint for the left and right keys.
pub(crate) fn sideways(word: &'static str) -> Hint {
    (vec![Action::Bar(Down), Action::Bar(Up)], word)
}

/// The floor's keys, unless the queue has no severity.
pub(crate) fn floor(cx: &DrawContext) -> Vec<Hint> {
    let hint = (vec![Action::Floor(Down), Action::Floor(Up)], "floor");
    if cx.evaluation.queue.scale.is_empty() { Vec::new() } else { vec![hint] }
}

/// The keys for the bar, and for the floor if the queue has a severity. Empty when nothing can close.
pub(crate) fn sliders(cx: &DrawContext) -> Vec<Hint> {
    if cx.evaluation.can_close() { [vec![sideways("bar")], floor(cx)].concat() } else { Vec::new() }
}

/// A hint for each of these actions.
pub(crate) fn hints(words: &[(Action, &'static str)]) -> Vec<Hint> {
    words.iter().map(|&(action, word)| hint(action, word)).collect()
}

/// The key for the view's next panel, with that panel's name. Empty when the view offers no other.
pub(crate) fn next_panel(cx: &DrawContext) -> Vec<Hint> {
    let next = Up.cycle(&cx.panel.with_siblings(cx.state), &cx.panel).filter(|&next| next != cx.panel);
    next.into_iter().map(|next| hint(Action::NextTab(Up), next.name())).collect()
}

/// The keys for settling on a setting and signing it off.
pub(crate) fn signing() -> Vec<Hint> {
    hints(&[
        (Action::BestBar, "best bar"),
        (Action::SavePolicy, "save"),
        (Action::SaveReport, "report"),
        (Action::Settings, "settings"),
    ])
}

/// For a panel that is all about the setting.
pub(crate) fn tuning(cx: &DrawContext) -> Vec<Hint> {
    [sliders(cx), next_panel(cx), signing()].concat()
}

/// The keys for finding items in a list.
pub(crate) fn finding() -> Vec<Hint> {
    hints(&[(Action::Search, "search"), (Action::Filter, "filter"), (Action::ChooseSort, "columns")])
}

/// The keys while items are selected.
pub(crate) fn selection(cx: &DrawContext) -> Vec<Hint> {
    let own =
        hints(&[(Action::Note, "note"), (Action::Back, "unselect"), (Action::Tag, "tag"), (Action::SelectAll, "all")]);
    [reviewing(cx), own].concat()
}

/// The keys for real, benign and unsure, in that order and in this queue's words.
pub(crate) fn reviewing(cx: &DrawContext) -> Vec<Hint> {
    [Judgement::Real, Judgement::Benign, Judgement::Unsure]
        .map(|call| hint(Action::Review(call), cx.terms.judgement(call)))
        .into()
}

/// The keys that end every view's footer. Warnings stay a key away, whether or not one has a line.
pub(crate) fn always(cx: &DrawContext) -> Vec<Hint> {
    let mut kept = hints(&[(Action::Palette, "more"), (Action::Help, "help"), (Action::Quit, "quit")]);
    if !warnings(cx.state).is_empty() {
        kept.insert(0, hint(Action::Warnings, "⚠"));
    }
    kept
}

/// As many of `hints` as fit, and then all of `kept`.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, hints: &[Hint], kept: &[Hint]) {
    let gap = if area.width >= 110 { 3 } else { 2 };
    let kept_width: usize = kept.iter().map(|hint| width_of(cx, hint) + gap).sum();
    let mut room = (usize::from(area.width) + gap).saturating_sub(1 + kept_width);
    let mut fitting = Vec::new();
    for hint in hints {
        let Some(rest) = room.checked_sub(width_of(cx, hint) + gap) else { break };
        room = rest;
        fitting.push(hint);
    }
    let mut pen = screen.pen(area, 0);
    pen.skip(1);
    for hint in fitting.into_iter().chain(kept) {
        let from = pen.column();
        let action = if let [only] = hint.0[..] { only } else { Action::Nothing };
        pen.put(&keys_of(cx, hint), cx.theme.accent()).put(hint.1, cx.theme.quiet());
        pen.target(from, Target::Button(action)).skip(gap);
    }
}

/// What stands before a hint's word: its keys and a space, or the palette's key alone when the word is to be typed there.
/// Arrows need no space between them. A yes has no row in the key table, so its key is given here.
fn keys_of(cx: &DrawContext, (actions, _): &Hint) -> String {
    if actions[..] == [Action::Confirm] {
        return "y ".to_owned();
    }
    let keys: Vec<&str> = actions.iter().filter_map(|&action| cx.keymap.bare_key(cx.panel, action)).collect();
    if keys.is_empty() {
        return cx.keymap.bare_key(cx.panel, Action::Palette).unwrap_or_default().to_owned();
    }
    keys.join(if keys.iter().all(|key| !key.is_ascii()) { "" } else { " " }) + " "
}

fn width_of(cx: &DrawContext, hint: &Hint) -> usize {
    keys_of(cx, hint).width() + hint.1.width()
}
