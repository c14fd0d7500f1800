//! The line that is typed in a dialog.

use ratatui::layout::Rect;
use tui_input::{Input, InputRequest};

use crate::screen::Screen;

/// Inserts pasted text as one line, with a space for each control character.
pub(crate) fn paste(input: &mut Input, text: &str) {
    for letter in text.trim().chars() {
        input.handle(InputRequest::InsertChar(if letter.is_control() { ' ' } else { letter }));
    }
}

/// Draws the typed text, scrolled to keep the cursor in view.
pub(crate) fn draw(screen: &mut Screen, input: &Input, area: Rect, style: ratatui::style::Style) {
    let theme = screen.theme;
    let room = usize::from(area.width).saturating_sub(3).max(1);
    let scroll = input.visual_scroll(room);
    let mut skipped = 0;
    let shown = input.value().chars().skip_while(|&letter| {
        skipped += unicode_width::UnicodeWidthChar::width(letter).unwrap_or(0);
        skipped <= scroll
    });
    screen.pen(area, 0).put("› ", theme.accent()).put(&shown.collect::<String>(), style);
    screen.drawn.cursor = Some((area.x + 2 + input.visual_cursor().saturating_sub(scroll) as u16, area.y).into());
}
