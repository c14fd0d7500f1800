//! The confusion matrix as four boxes, each with its count, its meaning and its share. A box opens its items.

use cutline_core::policy::{Counts, Outcome};
use cutline_engine::explain::format::{count, percent};
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::comparison::Comparison;
use crate::action::Action;
use crate::component::DrawContext;
use crate::screen::{Screen, Target};
use crate::text::{large_digits, solid_bar};
use crate::words::outcome_name;

/// How much a box shows. The number is its height in lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BoxSize {
    /// The count and its meaning.
    Short = 2,
    /// Also its share, as a bar.
    Plain = 3,
    /// The count in large digits.
    Large = 5,
}

/// Room for a box's name beside its large digits.
const NAME: usize = 10;
/// Room for a share such as ` 99.5%`.
const SHARE: usize = 6;

/// Without labels there are only the two columns.
fn rows(counts: &Counts) -> &'static [[Outcome; 2]] {
    match counts.labelled() {
        0 => &[[Outcome::Escalated, Outcome::Closed]],
        _ => &[[Outcome::Caught, Outcome::Missed], [Outcome::Noise, Outcome::Cleared]],
    }
}

fn row_total(counts: &Counts, row: &[Outcome; 2]) -> u64 {
    counts.of(row[0]) + counts.of(row[1])
}

/// Whether a matrix this wide has room for the large digits of any count that a drag can bring.
pub(crate) fn fits_large_digits(counts: &Counts, width: u16) -> bool {
    let most = rows(counts).iter().map(|row| row_total(counts, row)).max().unwrap_or(0);
    large_digits(&count(most))[0].width() + NAME + 3 <= usize::from(width - 1) / 2
}

pub(crate) fn height(counts: &Counts, size: BoxSize) -> u16 {
    rows(counts).len() as u16 * (1 + size as u16) + 1
}

/// The first cell's share of the two. `None` when both are empty.
pub(crate) fn real_share(counts: &Counts, cells: [Outcome; 2]) -> Option<String> {
    let all = row_total(counts, &cells);
    (all > 0).then(|| share_in_words(counts.of(cells[0]), all))
}

/// Names the shares that people look for, each in the border under the boxes that it is made from.
fn draw_shares(screen: &mut Screen, cx: &DrawContext, counts: &Counts, [left, right]: [Rect; 2]) {
    let real = cx.terms.real;
    let middle = usize::from(left.height / 2);
    let bottom = usize::from(left.height.saturating_sub(1));
    if let Some(recall) = real_share(counts, [Outcome::Caught, Outcome::Missed]) {
        caption(screen, left, middle, &[("recall ", &recall, "")]);
    }
    if let Some(precision) = real_share(counts, [Outcome::Caught, Outcome::Noise]) {
        let of_these = format!(" are {real}");
        caption(screen, left, bottom, &[("precision: ", &precision, &of_these), ("precision ", &precision, "")]);
    }
    if let Some(share) = real_share(counts, [Outcome::Missed, Outcome::Cleared]) {
        let long = format!(" of these are {real}");
        let short = format!(" are {real}");
        let shortest = format!(" {real}");
        caption(screen, right, bottom, &[("", &share, &long), ("", &share, &short), ("", &share, &shortest)]);
    }
}

/// Sets the first wording that fits in the middle of a border. A wording is a figure with the words around it.
fn caption(screen: &mut Screen, area: Rect, line: usize, wordings: &[(&str, &str, &str)]) {
    let theme = screen.theme;
    for (before, figure, after) in wordings {
        let width = before.width() + figure.width() + after.width() + 2;
        if let Some(spare) = usize::from(area.width).checked_sub(width) {
            let mut pen = screen.pen(area, line);
            pen.at(spare / 2).put(" ", theme.text()).put(before, theme.quiet()).put(figure, theme.strong());
            pen.put(after, theme.quiet()).put(" ", theme.text());
            return;
        }
    }
}

/// Draws the grid, a heading over each column, and then each box.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison) {
    let counts = &comparison.now.counts;
    let theme = cx.theme;
    let words = &cx.evaluation.words;
    let rows = rows(counts);
    let tall = area.height.saturating_sub(1) / rows.len() as u16;
    let left = area.width.saturating_sub(3).div_ceil(2);
    let right = area.width.saturating_sub(3) / 2;
    let left_rule = "─".repeat(left.into());
    let right_rule = "─".repeat(right.into());
    let blank = format!("│{}│{}│", " ".repeat(left.into()), " ".repeat(right.into()));
    for line in 0..area.height {
        let text = match line {
            0 => format!("╭{left_rule}┬{right_rule}╮"),
            _ if line + 1 == area.height => format!("╰{left_rule}┴{right_rule}╯"),
            _ if line % tall.max(1) == 0 => format!("├{left_rule}┼{right_rule}┤"),
            _ => blank.clone(),
        };
        screen.pen(area, line.into()).put(&text, theme.border());
    }
    let escalated = if words.escalated == "escalated" { "to a person" } else { &words.escalated };
    let closed = match words.closed.as_str() {
        _ if cx.evaluation.is_under_a_stop() => "once resumed",
        "closed" => "closed unread",
        other => other,
    };
    for (column, (heading, x, width)) in [(escalated, 1, left), (closed, left + 2, right)].into_iter().enumerate() {
        let place = Rect { x: area.x + x, width, ..area };
        screen
            .pen(place, 0)
            .at(usize::from(width).saturating_sub(heading.width() + 2) / 2)
            .put(&format!(" {heading} "), theme.strong());
        for (index, row) in rows.iter().enumerate() {
            let inside = Rect { y: area.y + 1 + index as u16 * tall, height: tall.saturating_sub(1), ..place };
            draw_box(screen, cx, inside, comparison, row[column], row_total(counts, row));
        }
    }
    let columns = [Rect { x: area.x + 1, width: left, ..area }, Rect { x: area.x + left + 2, width: right, ..area }];
    draw_shares(screen, cx, counts, columns);
}

/// Draws one cell's count, its meaning, and its share of the `of` items in its row.
fn draw_box(screen: &mut Screen, cx: &DrawContext, area: Rect, comparison: &Comparison, cell: Outcome, of: u64) {
    let theme = cx.theme;
    let items = comparison.now.counts.of(cell);
    let inner = Rect { x: area.x + 1, width: area.width.saturating_sub(1), ..area };
    let style = theme.counted(cell, items);
    let number = count(items);
    let name = outcome_name(cx.evaluation, cell);
    let change = comparison.change(|figures| figures.counts.of(cell) as f64);
    let is_large = area.height >= BoxSize::Large as u16;
    let room = usize::from(inner.width).saturating_sub(1);
    let fits_above = is_large || number.len() + 1 + name.width() + change.width() <= room + 1;
    if is_large {
        let whole = format!("of {}", count(of));
        let beside = [(name.as_str(), style.bold()), (&whole, theme.quiet()), (change.trim(), theme.accent().bold())];
        for (line, (digits, (text, text_style))) in large_digits(&number).iter().zip(beside).enumerate() {
            screen.pen(inner, line).put(digits, style).skip(1).put(text, text_style);
        }
    } else {
        let change = if fits_above { change.as_str() } else { "" };
        screen.pen(inner, 0).put(&format!("{number} {name}"), style.bold()).put(change, theme.accent());
    }
    let is_short = area.height <= BoxSize::Short as u16;
    let line = usize::from(area.height).saturating_sub(if is_short { 1 } else { 2 });
    // The count is there in plain digits too, to be copied or read aloud.
    let lead = format!("{number} ");
    let longest = count(comparison.now.counts.total()).len() + 1;
    let (lead, rest) = if is_large { (lead.as_str(), room.saturating_sub(longest)) } else { ("", room) };
    if is_short && !fits_above {
        screen.pen(inner, line).put(change.trim_start(), theme.accent());
    } else {
        screen.pen(inner, line).put(lead, theme.text()).put(&meaning(cx, cell, rest), theme.text());
    }

    let length = room.saturating_sub(SHARE);
    let mut pen = screen.pen(inner, line + 1);
    let bar = solid_bar(items as f64 / of.max(1) as f64, length);
    let (rest, track) = theme.track();
    pen.put(&bar, style.patch(track)).put(&rest.repeat(length - bar.width()), track);
    if fits_above {
        pen.right(&share_in_words(items, of), SHARE, theme.strong());
    } else {
        let width = change.width().max(SHARE);
        pen.at(room.saturating_sub(width)).right(&change, width, theme.accent());
    }
    if cx.list.query().cell == Some(cell) {
        // Without colour a highlight is reversed text, which would be too loud over a whole box.
        let lines = if cx.theme.has_colour() { area.height.into() } else { 1 };
        for line in 0..lines {
            screen.highlight(area, line);
        }
    }
    screen.target(area, Target::Button(Action::OpenCell(cell)));
}

/// A share that never rounds to all or to nothing, because one miss must not round away.
fn share_in_words(items: u64, of: u64) -> String {
    match percent(items as f64 / of.max(1) as f64).as_str() {
        "100%" if items < of => ">99%".to_owned(),
        _ if items > 0 && items.saturating_mul(1000) < of => "<0.1%".to_owned(),
        text => text.to_owned(),
    }
}

/// What a cell means, in the fullest wording that fits in all four boxes.
fn meaning(cx: &DrawContext, cell: Outcome, room: usize) -> String {
    const CELLS: [Outcome; 4] = [Outcome::Caught, Outcome::Missed, Outcome::Noise, Outcome::Cleared];
    const FATES: [[&str; 4]; 4] = [
        [" that a person reads", " that nobody reads", " that a person reads", " that nobody reads"],
        [" that people read", " that nobody reads", " that people read", " that nobody reads"],
        [", gets read", ", never read", ", but read", ", not read"],
        [", read", ", unread", ", read", ", unread"],
    ];
    let Some(place) = CELLS.iter().position(|&other| other == cell) else {
        return if cell == Outcome::Closed { "never read" } else { "read by people" }.to_owned();
    };
    let truths = [cx.terms.real, cx.terms.real, cx.terms.benign, cx.terms.benign];
    let fitting =
        FATES.iter().find(|fates| truths.iter().zip(*fates).all(|(truth, fate)| truth.len() + fate.len() <= room));
    format!("{}{}", truths[place], fitting.unwrap_or(&FATES[3])[place])
}
