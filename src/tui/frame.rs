//! Lays out one frame.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Span;
use ratatui::widgets::{Clear, Widget};

use super::action::Action;
use super::component::{Controls, Dialog, DrawContext, Toast, View};
use super::dialogs::Tour;
use super::screen::{Drawn, Screen, TabLabel};
use super::text::labelled;
use super::widgets::notice::Notice;
use super::widgets::{controls, footer, header, learning, selection};

/// The smallest window that is drawn. Widgets subtract their borders from these sizes without a check.
const LEAST_WIDTH: u16 = 40;
const LEAST_HEIGHT: u16 = 12;

/// What is on screen, from the bottom up.
pub(crate) struct Layers<'a> {
    pub(crate) view: &'a dyn View,
    pub tour: Option<&'a Tour>,
    pub(crate) dialog: Option<&'a dyn Dialog>,
    pub(crate) toast: Option<&'a Toast>,
}

/// Draws the whole screen, and returns what the next event needs to know of it.
pub(crate) fn draw(buffer: &mut Buffer, cx: &DrawContext, Layers { view, tour, dialog, toast }: Layers) -> Drawn {
    let area = buffer.area;
    let mut screen = Screen { buffer, theme: cx.theme, drawn: Drawn::default(), tabs: Vec::new() };
    if area.width < LEAST_WIDTH || area.height < LEAST_HEIGHT {
        screen.message(area, &format!("cutline needs a window of {LEAST_WIDTH}×{LEAST_HEIGHT} or more."));
        return screen.drawn;
    }
    let notice = Notice::of(cx);
    let has_open_row = cx.list.current().is_some_and(|row| cx.list.is_expanded(row));
    // On a short screen the tour's words take the room of the boxes, so that a row can still be shown open.
    let controls = match view.controls(cx, area) {
        Controls::Full if tour.is_some() && area.height < 34 && has_open_row => Controls::Compact,
        own => own,
    };
    let parts = [
        Constraint::Length(1),
        Constraint::Length(notice.is_some().into()),
        Constraint::Length(selection::height(cx)),
        Constraint::Length(learning::height(cx)),
        Constraint::Length(controls::height(cx, controls, area)),
        Constraint::Fill(1),
        Constraint::Length(tour.map_or(0, |tour| tour.height(cx, area))),
        Constraint::Length(1),
    ];
    let [top, notice_area, selection_area, learning_area, controls_area, body, tour_area, bottom] =
        Layout::vertical(parts).areas(area);
    header::draw(&mut screen, cx, top);
    if let Some(notice) = notice {
        notice.draw(&mut screen, cx, notice_area);
    }
    selection::draw(&mut screen, cx, selection_area);
    learning::draw(&mut screen, cx, learning_area);
    controls::draw(&mut screen, cx, controls_area);
    screen.tabs = panel_tabs(cx);
    view.draw(&mut screen, cx, body);
    screen.tabs.clear();
    if let Some(tour) = tour {
        tour.draw(&mut screen, cx, tour_area);
    }
    let above_footer = Rect { height: area.height - 1, ..area };
    if let Some(dialog) = dialog {
        dialog.draw(&mut screen, cx, above_footer);
    }
    match dialog.map(Dialog::hints).or(tour.map(Tour::hints)) {
        Some(hints) => footer::draw(&mut screen, cx, bottom, &hints, &[]),
        None => footer::draw(&mut screen, cx, bottom, &view.hints(cx), &footer::always(cx)),
    }
    if let Some(toast) = toast {
        draw_toast(&mut screen, cx, toast, above_footer);
    }
    screen.drawn
}

/// A tab for each panel that the view offers, unless there is only one.
fn panel_tabs(cx: &DrawContext) -> Vec<TabLabel> {
    let panels = cx.panel.with_siblings(cx.state);
    let mut tabs = Vec::new();
    for &panel in panels.iter().filter(|_| panels.len() > 1) {
        tabs.push(TabLabel { name: panel.name(), action: Action::Show(panel), is_shown: panel == cx.panel });
    }
    tabs
}

/// Draws over the last lines above the footer, so that nothing moves when a toast comes and goes.
fn draw_toast(screen: &mut Screen, cx: &DrawContext, toast: &Toast, over: Rect) {
    let theme = cx.theme;
    let mark = if toast.is_failure { Span::styled("✗", theme.bad()) } else { Span::styled("✓", theme.good()) };
    let style = if toast.is_failure { theme.bad() } else { theme.text() };
    let lines = labelled(mark, 2, &toast.text, usize::from(over.width) - 2, style);
    let height = (lines.len() as u16).min(over.height / 2);
    let area = Rect { y: over.bottom() - height, height, ..over };
    Clear.render(area, screen.buffer);
    screen.lines(area.inner(Margin::new(1, 0)), &lines);
    screen.buffer.set_style(area, cx.theme.selected());
}
