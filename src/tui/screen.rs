//! What panels draw with. Everything is clipped to its area and made inert, and clickable areas are noted.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_width::UnicodeWidthStr;

use super::action::Action;
use super::sheet::Stop;
use super::text::{KEY_END, KEY_START, fit, wrapped};
use super::theme::Theme;

/// What a frame leaves behind for the next event.
#[derive(Clone, Default)]
pub(crate) struct Drawn {
    /// Later areas lie over earlier ones.
    pub(crate) targets: Vec<(Rect, Target)>,
    /// The first entry shown of the view's own list, and how many fit.
    pub(crate) top: usize,
    pub page: usize,
    /// The first entry shown of the list of items and how many fit, when that list is on screen.
    pub(crate) list_window: Option<(usize, usize)>,
    /// How far the open dialog can scroll, and how much of it shows.
    pub(crate) dialog_overflow: usize,
    pub(crate) dialog_page: usize,
    /// How far the reading pane can scroll, and how much of it shows.
    pub(crate) pane_overflow: usize,
    pub(crate) pane_page: usize,
    /// The item in the reading pane, and those of its fields that lead to other items.
    pub(crate) pane_row: Option<u32>,
    pub(crate) stops: Vec<Stop>,
    /// The keys of the list's columns.
    pub columns: Vec<String>,
    /// Where the terminal's cursor belongs, while text is being typed.
    pub(crate) cursor: Option<Position>,
}

/// What the mouse can do in an area.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Target {
    Button(Action),
    /// A slider: the action of each column, and the action that puts the slider back. A press holds it until release.
    Track(Vec<Action>, Action),
    /// The reading pane, which the wheel scrolls.
    Text,
    /// A field in the reading pane, by its place among the stops. The wheel scrolls there too.
    Field(usize),
}

/// One of the names in a row of tabs.
pub(crate) struct TabLabel {
    pub name: &'static str,
    pub action: Action,
    pub is_shown: bool,
}

/// The frame that is being drawn, with a record of its clickable areas.
pub(crate) struct Screen<'a> {
    pub(crate) buffer: &'a mut Buffer,
    pub theme: Theme,
    pub(crate) drawn: Drawn,
    /// Tabs that the next panel to be drawn takes into its top border.
    pub(crate) tabs: Vec<TabLabel>,
}

impl<'a> Screen<'a> {
    /// Makes an area answer the mouse. The area lies over any target that was noted earlier.
    pub(crate) fn target(&mut self, area: Rect, target: Target) {
        self.drawn.targets.push((area, target));
    }

    /// A pen for one line of `area`. On a line outside the area, the pen writes nothing.
    pub(crate) fn pen(&mut self, area: Rect, line: usize) -> Pen<'_, 'a> {
        let width = if line < usize::from(area.height) { area.width } else { 0 };
        Pen { area: Rect::new(area.x, area.y.saturating_add(line as u16), width, 1), column: 0, screen: self }
    }

    /// Draws a frame with a title and a quieter subtitle, and returns the padded area inside it.
    pub(crate) fn panel(&mut self, area: Rect, title: &str, subtitle: &str) -> Rect {
        let theme = self.theme;
        Block::bordered().border_type(BorderType::Rounded).border_style(theme.border()).render(area, self.buffer);
        let tabs = std::mem::take(&mut self.tabs);
        let mut pen = self.pen(area.inner(Margin::new(1, 0)), 0);
        for tab in &tabs {
            let style = if tab.is_shown { theme.accent().bold().underlined() } else { theme.quiet() };
            pen.put(" ", theme.text()).button(tab.name, style, tab.action).put(" ", theme.text());
        }
        if !tabs.is_empty() {
            pen.skip(1);
        }
        // A tab says the title already.
        let title = if tabs.iter().any(|tab| tab.name == title) { "" } else { title };
        if !title.is_empty() {
            pen.put(" ", theme.text()).put(title, theme.strong());
        }
        if !subtitle.is_empty() {
            pen.put(if title.is_empty() { " " } else { " · " }, theme.quiet()).put(subtitle, theme.text());
        }
        if !title.is_empty() || !subtitle.is_empty() {
            pen.put(" ", theme.text());
        }
        area.inner(Margin::new(2, 1))
    }

    /// Draws a panel of at most this size in the middle of `over`, and returns its inside. A click outside the panel
    /// goes back.
    pub(crate) fn dialog(&mut self, over: Rect, width: usize, height: usize, title: &str, subtitle: &str) -> Rect {
        let width = width.min(over.width.into()) as u16;
        let height = height.min(over.height.into()) as u16;
        let area = Rect::new(over.x + (over.width - width) / 2, over.y + (over.height - height) / 2, width, height);
        self.buffer.set_style(over, Style::new().dim());
        Clear.render(area, self.buffer);
        self.target(over, Target::Button(Action::Back));
        self.target(area, Target::Button(Action::Nothing));
        self.panel(area, title, subtitle)
    }

    /// Writes lines from the top of `area`, and drops the lines that do not fit.
    pub(crate) fn lines(&mut self, area: Rect, lines: &[Line]) {
        for (index, line) in lines.iter().take(area.height.into()).enumerate() {
            self.pen(area, index).line(line);
        }
    }

    /// Wrapped text, for a panel that has nothing else to show.
    pub(crate) fn message(&mut self, area: Rect, text: &str) {
        self.lines(area, &wrapped(text, area.width.into(), self.theme.quiet()));
    }

    /// Marks a line as the one under the cursor.
    pub(crate) fn highlight(&mut self, area: Rect, line: usize) {
        let row = self.pen(area, line).area;
        let style = self.theme.selected();
        self.buffer.set_style(row, style);
    }

    /// Draws the scrollbar of the view's own list, and records the list's window for the next key and the next frame.
    pub(crate) fn list_scrollbar(&mut self, body: Rect, top: usize, total: usize) {
        let page = usize::from(body.height);
        self.scrollbar(body, top, page, total);
        self.drawn.top = top;
        self.drawn.page = page;
    }

    /// A thumb on the right border of the panel around `inner`.
    pub(crate) fn scrollbar(&mut self, inner: Rect, top: usize, page: usize, total: usize) {
        let height = usize::from(inner.height);
        let style = self.theme.quiet();
        if total <= page || height == 0 {
            return;
        }
        let size = (height * page / total).max(1);
        let start = ((height - size) * top).div_ceil(total - page).min(height - size);
        for line in start..start + size {
            self.pen(Rect::new(inner.right() + 1, inner.y, 1, inner.height), line).put("┃", style);
        }
    }
}

/// Writes along one line from left to right, and cuts off whatever does not fit.
pub(crate) struct Pen<'s, 'a> {
    screen: &'s mut Screen<'a>,
    area: Rect,
    column: usize,
}

impl Pen<'_, '_> {
    /// How many columns are left on the line.
    pub(crate) fn room(&self) -> usize {
        usize::from(self.area.width).saturating_sub(self.column)
    }

    pub(crate) fn column(&self) -> usize {
        self.column
    }

    pub(crate) fn at(&mut self, column: usize) -> &mut Self {
        self.column = column;
        self
    }

    pub(crate) fn skip(&mut self, columns: usize) -> &mut Self {
        self.at(self.column + columns)
    }

    /// Writes `text`, made inert so that a queue's values cannot control the terminal. A key in it is drawn as a key.
    pub(crate) fn put(&mut self, text: &str, style: Style) -> &mut Self {
        let text = fit(text, self.room());
        let (key_style, [left, right]) = self.screen.theme.key();
        let mut rest = &*text;
        while let Some((before, from_key)) = rest.split_once(KEY_START) {
            let (key, after) = from_key.split_once(KEY_END).unwrap_or((from_key, ""));
            self.write(before, style).write(&format!("{left}{}{right}", key.replace('\u{A0}', " ")), key_style);
            rest = after;
        }
        self.write(rest, style)
    }

    /// Writes text that is inert already.
    fn write(&mut self, text: &str, style: Style) -> &mut Self {
        let start = Position::new(self.area.x.saturating_add(self.column as u16), self.area.y);
        if !text.is_empty() && self.screen.buffer.area.contains(start) {
            self.screen.buffer.set_stringn(start.x, start.y, text, self.room(), Style::reset().patch(style));
        }
        self.skip(text.width())
    }

    pub(crate) fn line(&mut self, line: &Line) -> &mut Self {
        for span in &line.spans {
            self.put(&span.content, line.style.patch(span.style));
        }
        self
    }

    /// The first of several wordings that there is room for, or else the last.
    pub(crate) fn first_fitting<'t>(&mut self, wordings: impl IntoIterator<Item = Vec<Span<'t>>>) -> &mut Self {
        let wordings: Vec<Line> = wordings.into_iter().map(Line::from).collect();
        let fitting = wordings.iter().find(|line| line.width() <= self.room());
        self.line(fitting.or(wordings.last()).unwrap_or(&Line::default()))
    }

    /// Writes at the left of exactly `width` columns.
    pub(crate) fn left(&mut self, text: &str, width: usize, style: Style) -> &mut Self {
        let end = self.column + width;
        self.put(&fit(text, width), style).at(end)
    }

    /// Writes at the right of exactly `width` columns.
    pub(crate) fn right(&mut self, text: &str, width: usize, style: Style) -> &mut Self {
        let text = fit(text, width);
        self.skip(width - text.width()).put(&text, style)
    }

    /// Makes what was written since `from` clickable.
    pub(crate) fn target(&mut self, from: usize, target: Target) -> &mut Self {
        let end = self.column.min(self.area.width.into());
        let area = Rect::new(self.area.x.saturating_add(from as u16), self.area.y, end.saturating_sub(from) as u16, 1);
        self.screen.target(area, target);
        self
    }

    /// Writes text that asks for `action` when it is clicked.
    pub(crate) fn button(&mut self, text: &str, style: Style, action: Action) -> &mut Self {
        let from = self.column;
        self.put(text, style).target(from, Target::Button(action))
    }

    /// Makes the whole line clickable.
    pub(crate) fn row_button(&mut self, action: Action) -> &mut Self {
        self.screen.target(self.area, Target::Button(action));
        self
    }
}
