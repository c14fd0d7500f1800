//! The bottom line: the keys that work here.

use cutline_engine::store::Judgement;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::{DrawContext, Hint};
use crate::cursor::Motion;
use crate::cursor::Way::{Down, Up};
use crate::screen::{Screen, Target};

pub(crate) fn hint(action: Action, word: &'static str) -> Hint {
    (vec![action], word)
}

pub(crate) fn upright(word: &'static str) -> Hint {
    (vec![Action::Move(Motion::Line(-1)), Action::Move(Motion::Line(1))], word)
}

pub(crate) fn sideways(word: &'static str) -> Hint {
    (vec![Action::Bar(Down), Action::Bar(Up)], word)
}

pub(crate) fn floor(cx: &DrawContext) -> Vec<Hint> {
    let hint = (vec![Action::Floor(Down), Action::Floor(Up)], "floor");
    if cx.evaluation.queue.scale.is_empty() { Vec::new() } else { vec![hint] }
}

pub(crate) fn sliders(cx: &DrawContext) -> Vec<Hint> {
    [vec![sideways("bar")], floor(cx)].concat()
}

pub(crate) fn signing() -> Vec<Hint> {
    let hints = [
        (Action::BestBar, "best bar"),
        (Action::Pin, "pin"),
        (Action::SavePolicy, "save"),
        (Action::SaveReport, "report"),
    ];
    hints.map(|(action, word)| hint(action, word)).into()
}

/// For a view that is all about the setting.
pub(crate) fn tuning(cx: &DrawContext) -> Vec<Hint> {
    [sliders(cx), signing(), vec![hint(Action::EditTarget, "target"), hint(Action::EditBudget, "budget")]].concat()
}

pub(crate) fn reviewing(cx: &DrawContext) -> Vec<Hint> {
    [Judgement::Real, Judgement::Benign, Judgement::Unsure]
        .map(|call| hint(Action::Review(call), cx.terms.judgement(call)))
        .into()
}

/// Warnings that have been read give up their line, and stay a key away.
pub(crate) fn always(cx: &DrawContext) -> Vec<Hint> {
    let warnings = (cx.ui.warnings_read > 0).then(|| hint(Action::Warnings, "⚠"));
    warnings
        .into_iter()
        .chain([hint(Action::Palette, "more"), hint(Action::Help, "help"), hint(Action::Quit, "quit")])
        .collect()
}

/// As many of `hints` as fit, and then all of `kept`.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, hints: &[Hint], kept: &[Hint]) {
    let keys = |(actions, _): &Hint| {
        let keys: Vec<&str> =
            actions.iter().map(|&action| if action == Action::Confirm { "y" } else { cx.key(action) }).collect();
        keys.join(if keys.iter().all(|key| !key.is_ascii()) { "" } else { " " })
    };
    let gap = if area.width >= 110 { 3 } else { 2 };
    let size = |hint: &Hint| keys(hint).width() + 1 + hint.1.width() + gap;
    let mut room = (usize::from(area.width) + gap).saturating_sub(1 + kept.iter().map(size).sum::<usize>());
    let fitting = hints.iter().take_while(|hint| room.checked_sub(size(hint)).inspect(|rest| room = *rest).is_some());
    let mut pen = screen.pen(area, 0);
    pen.skip(1);
    for hint in fitting.chain(kept) {
        let from = pen.column();
        let action = if let [only] = hint.0[..] { only } else { Action::Nothing };
        pen.put(&keys(hint), cx.theme.accent())
            .skip(1)
            .put(hint.1, cx.theme.quiet())
            .target(from, Target::Button(action))
            .skip(gap);
    }
}
