//! Lays out one frame.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::widgets::{Clear, Widget};

use super::component::{Dialog, DrawContext, Toast, View};
use super::dialogs::Tour;
use super::screen::{Drawn, Screen};
use super::text::labelled;
use super::widgets::{controls, footer, header, learning, selection};

const LEAST: (u16, u16) = (40, 12);

/// What is on screen, from the bottom up.
pub(crate) struct Layers<'a> {
    pub(crate) view: &'a dyn View,
    pub tour: Option<&'a Tour>,
    pub(crate) dialog: Option<&'a dyn Dialog>,
    pub(crate) toast: Option<&'a Toast>,
}

pub(crate) fn draw(buffer: &mut Buffer, cx: &DrawContext, Layers { view, tour, dialog, toast }: Layers) -> Drawn {
    let area = buffer.area;
    let mut screen = Screen { buffer, theme: cx.theme, drawn: Drawn::default() };
    if area.width < LEAST.0 || area.height < LEAST.1 {
        screen.message(area, &format!("cutline needs a window of {}×{} or more.", LEAST.0, LEAST.1));
        return screen.drawn;
    }
    let heights = [
        1,
        header::warning_height(cx),
        selection::height(cx),
        learning::height(cx),
        controls::height(cx, view.controls(cx, area), area),
        u16::MAX,
        tour.map_or(0, |tour| tour.height(cx, area)),
        1,
    ];
    let parts = heights.map(|height| if height == u16::MAX { Constraint::Fill(1) } else { Constraint::Length(height) });
    let [top, notice_area, selection_area, learning_area, controls_area, body, tour_area, bottom] =
        Layout::vertical(parts).areas(area);
    header::draw(&mut screen, cx, top);
    header::draw_warning(&mut screen, cx, notice_area);
    selection::draw(&mut screen, cx, selection_area);
    learning::draw(&mut screen, cx, learning_area);
    controls::draw(&mut screen, cx, controls_area);
    view.draw(&mut screen, cx, body);
    tour.inspect(|tour| tour.draw(&mut screen, cx, tour_area));
    let above_footer = Rect { height: area.height - 1, ..area };
    dialog.inspect(|dialog| dialog.draw(&mut screen, cx, above_footer));
    match dialog.map(Dialog::hints).or(tour.map(Tour::hints)) {
        Some(hints) => footer::draw(&mut screen, cx, bottom, &hints, &[]),
        None => footer::draw(&mut screen, cx, bottom, &view.hints(cx), &footer::always(cx)),
    }
    toast.inspect(|toast| draw_toast(&mut screen, cx, toast, above_footer));
    screen.drawn
}

/// Over the last lines above the footer, so that nothing moves when it comes and goes.
fn draw_toast(screen: &mut Screen, cx: &DrawContext, toast: &Toast, over: Rect) {
    let (mark, style) = if toast.is_failure { ("✗", cx.theme.bad()) } else { ("✓", cx.theme.good()) };
    let mark = ratatui::text::Span::styled(mark, style);
    let lines = labelled(
        mark,
        2,
        &toast.text,
        usize::from(over.width) - 2,
        if toast.is_failure { style } else { cx.theme.text() },
    );
    let height = (lines.len() as u16).min(over.height / 2);
    let area = Rect { y: over.bottom() - height, height, ..over };
    Clear.render(area, screen.buffer);
    screen.lines(area.inner(Margin::new(1, 0)), &lines);
    screen.buffer.set_style(area, cx.theme.selected());
}
