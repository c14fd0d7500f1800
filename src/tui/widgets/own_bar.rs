//! The slider of an exception's own bar.

use cutline_core::policy::Bar;
use cutline_engine::dataset::Evaluation;
use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::stops::{bar_stops, next_stop, next_value, stop_of};

/// Where an action takes the exception's bar. `None` for an action that moves no bar.
pub(crate) fn moved(action: Action, own: Bar, evaluation: &Evaluation) -> Option<Bar> {
    match action {
        Action::SetOwnBar(bar) => Some(bar),
        Action::Bar(way) => Some(next_stop(evaluation, own, way)),
        Action::BarFine(way) => Some(next_value(evaluation, own, way)),
        _ => None,
    }
}

/// Draws the slider, with a diamond at the policy's bar.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, track: Rect, own: Bar) {
    let cut = cx.evaluation.cut;
    let theme = cx.theme;
    let stops = bar_stops(cx.evaluation, track.width.into());
    let handle = stop_of(cut, &stops, own);
    let policy = stop_of(cut, &stops, cx.setting().bar);
    let mut pen = screen.pen(track, 0);
    for column in 0..stops.len() {
        let closes = own != Bar::None && (column > handle) == cut.tightens_upward();
        if column == handle {
            pen.put("●", theme.accent().bold());
        } else if column == policy {
            pen.put("◇", theme.text());
        } else if closes {
            pen.put("━", theme.accent());
        } else {
            pen.put("─", theme.quiet());
        }
    }
    let columns =
        stops.iter().enumerate().map(|(column, &stop)| Action::SetOwnBar(if column == handle { own } else { stop }));
    pen.target(0, Target::Track(columns.collect(), Action::SetOwnBar(own)));
}
