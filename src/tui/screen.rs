//! What panels draw with. Everything is clipped to its area and made inert, and clickable areas are noted.

use std::borrow::Cow;

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Widget};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::action::Action;
use super::theme::Theme;
use crate::report::format::inert;

/// What a frame leaves behind for the next event.
#[derive(Clone, Default)]
pub struct Drawn {
    /// Later areas lie over earlier ones.
    pub targets: Vec<(Rect, Target)>,
    /// The first entry shown of the list that has the keys, and how many fit.
    pub top: usize,
    pub page: usize,
    /// How far the open dialog can scroll, and how much of it shows.
    pub dialog_overflow: usize,
    pub dialog_page: usize,
    pub cursor: Option<Position>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Button(Action),
    /// A slider: what each of its columns does. A press holds it until release.
    Track(Vec<Action>),
    /// A plot: a click takes the nearest point.
    Points(Vec<(Position, Action)>),
}

pub struct Screen<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
    pub drawn: Drawn,
}

impl<'a> Screen<'a> {
    pub fn target(&mut self, area: Rect, target: Target) {
        self.drawn.targets.push((area, target));
    }

    /// Writes along one line of `area`. A line outside it takes nothing.
    pub fn pen(&mut self, area: Rect, line: usize) -> Pen<'_, 'a> {
        let width = if line < usize::from(area.height) { area.width } else { 0 };
        Pen { area: Rect::new(area.x, area.y.saturating_add(line as u16), width, 1), column: 0, screen: self }
    }

    /// Draws a frame with a title and a quieter subtitle, and returns the padded area inside it.
    pub fn panel(&mut self, area: Rect, title: &str, subtitle: &str) -> Rect {
        let theme = self.theme;
        Block::bordered().border_type(BorderType::Rounded).border_style(theme.border()).render(area, self.buffer);
        let mut pen = self.pen(area.inner(Margin::new(1, 0)), 0);
        pen.put(" ", theme.text()).put(title, theme.strong());
        if !subtitle.is_empty() {
            pen.put(" · ", theme.quiet()).put(subtitle, theme.text());
        }
        pen.put(" ", theme.text());
        area.inner(Margin::new(2, 1))
    }

    /// A panel in the middle of `over`, at most this large. Nothing under it can be clicked.
    pub fn dialog(&mut self, over: Rect, width: usize, height: usize, title: &str, subtitle: &str) -> Rect {
        let [width, height] =
            [(width, over.width), (height, over.height)].map(|(size, most)| size.min(most.into()) as u16);
        let area = Rect::new(over.x + (over.width - width) / 2, over.y + (over.height - height) / 2, width, height);
        self.buffer.set_style(over, Style::new().dim());
        Clear.render(area, self.buffer);
        self.target(over, Target::Button(Action::Back));
        self.target(area, Target::Button(Action::Nothing));
        self.panel(area, title, subtitle)
    }

    pub fn lines(&mut self, area: Rect, lines: &[Line]) {
        for (index, line) in lines.iter().take(area.height.into()).enumerate() {
            self.pen(area, index).line(line);
        }
    }

    /// Wrapped text, for a panel that has nothing else to show.
    pub fn message(&mut self, area: Rect, text: &str) {
        self.lines(area, &wrapped(text, area.width.into(), self.theme.quiet()));
    }

    pub fn highlight(&mut self, area: Rect, line: usize) {
        let (row, style) = (self.pen(area, line).area, self.theme.selected());
        self.buffer.set_style(row, style);
    }

    /// A thumb on the right border of the panel around `inner`.
    pub fn scrollbar(&mut self, inner: Rect, top: usize, page: usize, total: usize) {
        let (height, style) = (usize::from(inner.height), self.theme.quiet());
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

pub struct Pen<'s, 'a> {
    screen: &'s mut Screen<'a>,
    area: Rect,
    column: usize,
}

impl Pen<'_, '_> {
    pub fn room(&self) -> usize {
        usize::from(self.area.width).saturating_sub(self.column)
    }

    pub fn column(&self) -> usize {
        self.column
    }

    pub fn at(&mut self, column: usize) -> &mut Self {
        self.column = column;
        self
    }

    pub fn skip(&mut self, columns: usize) -> &mut Self {
        self.at(self.column + columns)
    }

    pub fn put(&mut self, text: &str, style: Style) -> &mut Self {
        let text = fit(text, self.room());
        let start = Position::new(self.area.x.saturating_add(self.column as u16), self.area.y);
        if !text.is_empty() && self.screen.buffer.area.contains(start) {
            self.screen.buffer.set_stringn(start.x, start.y, &text, self.room(), Style::reset().patch(style));
        }
        self.skip(text.width())
    }

    pub fn line(&mut self, line: &Line) -> &mut Self {
        line.spans.iter().fold(self, |pen, span| pen.put(&span.content, line.style.patch(span.style)))
    }

    /// Takes exactly `width` columns.
    pub fn left(&mut self, text: &str, width: usize, style: Style) -> &mut Self {
        let end = self.column + width;
        self.put(&fit(text, width), style).at(end)
    }

    pub fn right(&mut self, text: &str, width: usize, style: Style) -> &mut Self {
        let text = fit(text, width);
        self.skip(width - text.width()).put(&text, style)
    }

    /// Makes what was written since `from` clickable.
    pub fn target(&mut self, from: usize, target: Target) -> &mut Self {
        let end = self.column.min(self.area.width.into());
        let area = Rect::new(self.area.x.saturating_add(from as u16), self.area.y, end.saturating_sub(from) as u16, 1);
        self.screen.target(area, target);
        self
    }

    pub fn button(&mut self, text: &str, style: Style, action: Action) -> &mut Self {
        let from = self.column;
        self.put(text, style).target(from, Target::Button(action))
    }

    /// Makes the whole line clickable.
    pub fn row_button(&mut self, action: Action) -> &mut Self {
        self.screen.target(self.area, Target::Button(action));
        self
    }
}

/// Inert text of at most `width` columns, ending in an ellipsis when it was cut.
pub fn fit(text: &str, width: usize) -> Cow<'_, str> {
    // No column takes more bytes than this in honest text, and a huge value must not slow the frame.
    let kept = &text[..text.floor_char_boundary(width * 32)];
    let shown = inert(kept);
    if kept.len() == text.len() && shown.width() <= width {
        return shown;
    }
    let mut used = 0;
    let fitting = shown.graphemes(true).take_while(|cluster| {
        used += cluster.width();
        used < width
    });
    fitting.chain((width > 0).then_some("…")).collect::<String>().into()
}

/// Breaks at spaces only, so that flags and dates stay whole.
pub fn wrapping(width: usize) -> textwrap::Options<'static> {
    let options = textwrap::Options::new(width.max(1)).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    options.word_splitter(textwrap::WordSplitter::NoHyphenation).word_separator(textwrap::WordSeparator::AsciiSpace)
}

pub fn wrapped(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    const LONGEST: usize = 100_000;
    let options = wrapping(width);
    let cut = (text.len() > LONGEST).then_some("… (the rest is in the file)");
    let paragraphs = text[..text.floor_char_boundary(LONGEST)].lines().chain(cut);
    let wrap = |paragraph| -> Vec<Line> {
        textwrap::wrap(&inert(paragraph), &options)
            .into_iter()
            .map(|line| Span::styled(line.into_owned(), style).into())
            .collect()
    };
    paragraphs.flat_map(wrap).collect()
}

/// Wrapped text with a label in the first `indent` columns of its first line.
pub fn labelled(label: Span<'static>, indent: usize, text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    let mut lines = wrapped(text, width.saturating_sub(indent), style);
    lines.resize(lines.len().max(1), Line::default());
    for (index, line) in lines.iter_mut().enumerate() {
        line.spans.insert(0, Span::styled(padded(if index == 0 { &label.content } else { "" }, indent), label.style));
    }
    lines
}

/// Exactly `width` columns, the last of them blank.
pub fn padded(text: &str, width: usize) -> String {
    let text = fit(text, width.saturating_sub(1));
    format!("{text}{}", " ".repeat(width - text.width()))
}

/// A bar of up to `width` columns, in halves. It is thin, so that bars on neighbouring lines stay apart.
pub fn meter(share: f64, width: usize) -> String {
    let halves = (share.clamp(0.0, 1.0) * width as f64 * 2.0).round() as usize;
    "━".repeat(halves / 2) + &"╸".repeat(halves % 2)
}

/// One cell of an upright bar that is `height` lines tall, counted from the top. Anything over zero shows.
pub fn upright(share: f64, line: usize, height: usize) -> &'static str {
    let eighths = (share.clamp(0.0, 1.0) * height as f64 * 8.0).ceil() as usize;
    [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"][eighths.saturating_sub((height - 1 - line) * 8).min(8)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_never_pass_their_column() {
        assert_eq!(fit("警告警告警告", 6), "警告…");
        assert_eq!(fit("警告警", 6), "警告警");
        assert_eq!(padded("警告警告", 6).width(), 6);
        assert_eq!(fit("abc", 0), "");
    }
}
