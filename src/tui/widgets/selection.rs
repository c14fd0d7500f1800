//! A band across the screen while a selection changes the matrix, which a filter never does.

use cutline_engine::explain::format::count;
use ratatui::layout::Rect;
use ratatui::text::Span;

use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::Screen;

pub(crate) fn height(cx: &DrawContext) -> u16 {
    (!cx.evaluation.request.selection.is_everything()).into()
}

pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let evaluation = cx.evaluation;
    let style = cx.theme.caution().reversed();
    let share = evaluation
        .rows_before_selection()
        .map(|all| format!(" {} of {}", count(evaluation.queue.len() as u64), count(all as u64)));
    let short = format!(" Measuring only{}: {}", share.unwrap_or_default(), evaluation.request.selection.in_words());
    let long = format!("{short} · {} changes this", cx.key(Action::ChooseRows));
    screen.pen(area, 0).row_button(Action::ChooseRows).first_fitting([vec![Span::raw(long)], vec![Span::raw(short)]]);
    screen.buffer.set_style(area, style);
}
