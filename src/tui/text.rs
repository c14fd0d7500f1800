//! Text fitted to columns: cut, wrapped and padded, and bars drawn in characters.

use std::borrow::Cow;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::explain::format::inert;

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
