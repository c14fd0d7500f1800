//! Text fitted to columns: cut, wrapped and padded, and bars drawn in characters.

use std::borrow::Cow;
use std::ops::Range;

use cutline_engine::explain::format::inert;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::theme::Theme;

/// A stretch of text that stands out.
pub(crate) type Mark = (Range<usize>, Style);

/// What stands before and after a key in a sentence. Unicode keeps these two for a program's own use. Each takes one
/// column, which the screen draws as the edge of a key.
pub(crate) const KEY_START: char = '\u{FDD0}';
pub(crate) const KEY_END: char = '\u{FDD1}';

/// Marks a key for use in a sentence.
pub(crate) fn as_key(key: &str) -> String {
    format!("{KEY_START}{key}{KEY_END}")
}

/// A sentence as it is printed once the screen has gone.
pub(crate) fn without_key_marks(text: &str) -> String {
    text.replace([KEY_START, KEY_END], "")
}

/// Inert text of at most `width` columns, ending in an ellipsis when it was cut.
pub(crate) fn fit(text: &str, width: usize) -> Cow<'_, str> {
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

/// As [`fit`], but a long text loses its start, since the end of a path or a field's name says most.
pub(crate) fn fit_end(text: &str, width: usize) -> Cow<'_, str> {
    let kept = &text[text.ceil_char_boundary(text.len().saturating_sub(width * 32))..];
    let shown = inert(kept);
    if kept.len() == text.len() && shown.width() <= width {
        return shown;
    }
    let mut used = 0;
    let fitting = shown.graphemes(true).rev().take_while(|cluster| {
        used += cluster.width();
        used < width
    });
    let start = shown.len() - fitting.map(str::len).sum::<usize>();
    if width == 0 { Cow::Borrowed("") } else { format!("…{}", &shown[start..]).into() }
}

/// Breaks at spaces only, so that flags and dates stay whole.
fn wrapping(width: usize) -> textwrap::Options<'static> {
    let options = textwrap::Options::new(width.max(1)).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    options.word_splitter(textwrap::WordSplitter::NoHyphenation).word_separator(textwrap::WordSeparator::AsciiSpace)
}

pub(crate) fn wrapped(text: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    wrapped_with(text, width, style, &[])
}

/// Wraps text in which some stretches are marked. A later mark lies over an earlier mark.
pub(crate) fn wrapped_with(text: &str, width: usize, style: Style, marks: &[Mark]) -> Vec<Line<'static>> {
    const LONGEST: usize = 100_000;
    let options = wrapping(width);
    let mut lines = Vec::new();
    let mut from = 0;
    // A tab is drawn as one space, and has its length, so the marks stay in place.
    let kept = text[..text.floor_char_boundary(LONGEST)].replace('\t', " ");
    for piece in kept.lines().flat_map(|paragraph| textwrap::wrap(paragraph, &options)) {
        let start = from + kept[from..].find(&*piece).unwrap_or(0);
        from = kept.floor_char_boundary(start + piece.len());
        let inside = marks.iter().filter(|(range, _)| range.start < from && range.end > start);
        let own: Vec<Mark> =
            inside.map(|(range, style)| (range.start.saturating_sub(start)..range.end - start, *style)).collect();
        lines.push(marked(&piece, style, &own).into());
    }
    if text.len() > LONGEST {
        lines.push(Span::styled("… (the rest is in the file)", style).into());
    }
    lines
}

/// One line, split where its style changes.
pub(crate) fn marked(text: &str, style: Style, marks: &[Mark]) -> Vec<Span<'static>> {
    let edges = marks.iter().flat_map(|(range, _)| [range.start, range.end]).map(|edge| text.floor_char_boundary(edge));
    let mut edges: Vec<usize> = edges.chain([0, text.len()]).collect();
    edges.sort_unstable();
    edges.dedup();
    let mut spans = Vec::new();
    for stretch in edges.windows(2) {
        let over = marks.iter().filter(|(range, _)| range.contains(&stretch[0]));
        let style = over.fold(style, |style, (_, mark)| style.patch(*mark));
        spans.push(Span::styled(text[stretch[0]..stretch[1]].to_owned(), style));
    }
    spans
}

/// A title set in a rule across the width.
pub(crate) fn heading(title: &str, width: usize, theme: Theme) -> Line<'static> {
    let rule = format!(" {}", "─".repeat(width.saturating_sub(title.width() + 4)));
    vec![
        Span::styled("── ", theme.border()),
        Span::styled(title.to_owned(), theme.strong()),
        Span::styled(rule, theme.border()),
    ]
    .into()
}

/// Names with their values beside them. A name too long for its column gets a line of its own, so that no part of a
/// path is lost.
pub(crate) fn facts(rows: &[(String, String)], width: usize, theme: Theme) -> Vec<Line<'static>> {
    let indent = rows.iter().map(|(name, _)| name.width() + 2).max().unwrap_or(0).min(width * 2 / 5);
    let mut lines = Vec::new();
    for (name, text) in rows {
        let (above, beside) = above_or_beside(name, indent);
        lines.extend(wrapped(above, width, theme.quiet()));
        lines.extend(labelled(Span::styled(beside.to_owned(), theme.quiet()), indent, text, width, theme.text()));
    }
    lines
}

/// What stands above a value and what stands beside it, when the column of names is `indent` wide.
pub(crate) fn above_or_beside(name: &str, indent: usize) -> (&str, &str) {
    if name.width() < indent { ("", name) } else { (name, "") }
}

/// Wrapped text with a label in the first `indent` columns of its first line.
pub(crate) fn labelled(
    label: Span<'static>,
    indent: usize,
    text: &str,
    width: usize,
    style: Style,
) -> Vec<Line<'static>> {
    let mut lines = wrapped(text, width.saturating_sub(indent), style);
    lines.resize(lines.len().max(1), Line::default());
    for (index, line) in lines.iter_mut().enumerate() {
        line.spans.insert(0, Span::styled(padded(if index == 0 { &label.content } else { "" }, indent), label.style));
    }
    lines
}

/// Exactly `width` columns, the last of them blank.
pub(crate) fn padded(text: &str, width: usize) -> String {
    let text = fit(text, width.saturating_sub(1));
    format!("{text}{}", " ".repeat(width - text.width()))
}

/// A bar of up to `width` columns, in halves. It is thin, so that bars on neighbouring lines stay apart.
pub(crate) fn meter(share: f64, width: usize) -> String {
    let halves = (share.clamp(0.0, 1.0) * width as f64 * 2.0).round() as usize;
    "━".repeat(halves / 2) + &"╸".repeat(halves % 2)
}

/// A solid bar of up to `width` columns, in eighths. Anything over zero shows.
pub(crate) fn solid_bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * width as f64 * 8.0).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// A count in figures three lines tall.
pub(crate) fn large_digits(number: &str) -> [String; 3] {
    const DIGITS: [[&str; 10]; 3] = [
        ["█▀█", "▀█ ", "▀▀█", "▀▀█", "█ █", "█▀▀", "█▀▀", "▀▀█", "█▀█", "█▀█"],
        ["█ █", " █ ", "█▀▀", " ▀█", "▀▀█", "▀▀█", "█▀█", "  █", "█▀█", "▀▀█"],
        ["▀▀▀", "▀▀▀", "▀▀▀", "▀▀▀", "  ▀", "▀▀▀", "▀▀▀", "  ▀", "▀▀▀", "▀▀▀"],
    ];
    const SEPARATOR: [&str; 3] = [" ", " ", "▌"];
    let mut lines = [String::new(), String::new(), String::new()];
    for (line, text) in lines.iter_mut().enumerate() {
        for letter in number.chars() {
            text.push_str(letter.to_digit(10).map_or(SEPARATOR[line], |digit| DIGITS[line][digit as usize]));
            text.push(' ');
        }
    }
    lines
}

/// One cell of an upright bar that is `height` lines tall, counted from the top. Anything over zero shows.
pub(crate) fn upright(share: f64, line: usize, height: usize) -> &'static str {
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
        assert_eq!(fit_end("警告警告警告", 6), "…警告");
    }
}
