//! Lays out one frame.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::widgets::{Clear, Widget};

use super::action::View;
use super::app::App;
use super::panels::{audit, controls, footer, header, model, slices, trade_off, trust};
use super::screen::{Drawn, Screen};
use super::text::labelled;
use super::{dialogs, list};

const LEAST: (u16, u16) = (40, 12);

pub fn draw(app: &App, buffer: &mut Buffer) -> Drawn {
    let area = buffer.area;
    let mut screen = Screen { buffer, theme: app.theme, drawn: Drawn::default() };
    if area.width < LEAST.0 || area.height < LEAST.1 {
        screen.message(area, &format!("cutline needs a window of {}×{} or more.", LEAST.0, LEAST.1));
        return screen.drawn;
    }
    let notices = header::notices(app);
    let heights = [1, notices.len() as u16, controls::height(app, area), u16::MAX, dialogs::tour::height(app, area), 1];
    let parts = heights.map(|height| if height == u16::MAX { Constraint::Fill(1) } else { Constraint::Length(height) });
    let [top, notice_area, controls_area, body, tour_area, bottom] = Layout::vertical(parts).areas(area);
    header::draw(&mut screen, app, top);
    for (line, (text, action)) in notices.iter().enumerate() {
        screen.pen(notice_area, line).at(1).button(text, app.theme.caution(), *action);
    }
    controls::draw(&mut screen, app, controls_area);
    match app.view {
        View::Queue => list::draw(&mut screen, app, body),
        View::TradeOff => trade_off::draw(&mut screen, app, body),
        View::Slices => slices::draw(&mut screen, app, body),
        View::Audit => audit::draw(&mut screen, app, body),
        View::Trust => trust::draw(&mut screen, app, body),
        View::Model => model::draw(&mut screen, app, body),
    }
    dialogs::tour::draw(&mut screen, app, tour_area);
    let above_footer = Rect { height: area.height - 1, ..area };
    dialogs::draw(&mut screen, app, above_footer);
    footer::draw(&mut screen, app, bottom);
    toast(&mut screen, app, above_footer);
    screen.drawn
}

/// Over the last lines above the footer, so that nothing moves when it comes and goes.
fn toast(screen: &mut Screen, app: &App, over: Rect) {
    let Some(toast) = &app.toast else { return };
    let (mark, style) = if toast.is_failure { ("✗", app.theme.bad()) } else { ("✓", app.theme.good()) };
    let mark = ratatui::text::Span::styled(mark, style);
    let lines = labelled(
        mark,
        2,
        &toast.text,
        usize::from(over.width) - 2,
        if toast.is_failure { style } else { app.theme.text() },
    );
    let height = (lines.len() as u16).min(over.height / 2);
    let area = Rect { y: over.bottom() - height, height, ..over };
    Clear.render(area, screen.buffer);
    screen.lines(area.inner(Margin::new(1, 0)), &lines);
    screen.buffer.set_style(area, app.theme.selected());
}
