//! The help, on one screen: what the screen's words mean, and every action that has a key.

use cutline_core::policy::Outcome;
use cutline_engine::explain::dashboard;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::DrawContext;
use crate::keys::{Binding, symbol};
use crate::text::{heading, labelled, padded, wrapped};
use crate::theme::Theme;
use crate::words::outcome_name;

/// The least width of a key with its description.
const COLUMN: usize = 38;
/// The help spreads over at most three columns of keys.
pub(crate) const WIDEST: usize = 3 * (COLUMN + 2);
/// The width of the keys before a description, and of a word before its meaning.
const KEYS: usize = 7;
const WORD: usize = 11;

/// The whole help, wrapped to `width`.
pub(crate) fn lines(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let across = (width / COLUMN).max(1);
    let mut lines = side_by_side(sections(cx, width / across), across, width / across);
    lines.push(heading("Words", width, cx.theme));
    lines.extend(legend(cx, width));
    lines
}

/// Explains the four outcomes and the marks, in this queue's own words.
fn legend(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let real = cx.terms.real;
    let benign = cx.terms.benign;
    let outcomes = [
        (Outcome::Caught, format!("{real}, and read: a true positive")),
        (Outcome::Missed, format!("{real}, but never read: a false negative")),
        (Outcome::Noise, format!("{benign}, but read: a false positive")),
        (Outcome::Cleared, format!("{benign}, and not read: a true negative")),
    ];
    let mut entries = Vec::new();
    for (cell, text) in outcomes {
        entries.push((Span::styled(outcome_name(cx.evaluation, cell), theme.outcome(cell)), text));
    }
    entries.push((Span::raw("recall"), format!("the share of the {real} that is caught")));
    entries.push((Span::raw("precision"), format!("the share of what is read that is {real}")));
    let across = (width / 56).clamp(1, 2);
    let cells = entries.into_iter().map(|(name, text)| labelled(name, WORD, &text, width / across, theme.text()));
    let cells: Vec<Vec<Line>> = cells.collect();
    let mut lines = Vec::new();
    for row in cells.chunks(across) {
        lines.extend(beside_each_other(row, width / across));
    }
    let certified = Span::styled(dashboard::CERTIFIED, theme.good());
    lines.extend(labelled(certified, WORD, dashboard::MEANING_OF_CERTIFIED, width, theme.text()));
    let marks = format!("reviewed as {real}, {benign} or unsure; has a note; was marked down, or needs a look");
    lines.extend(labelled(Span::raw("R B ? ✎ ⚑"), WORD, &marks, width, theme.text()));
    let ending = format!(
        "The sliders only preview, and nothing is {} before {}. For anything else, press {} and type a word for it.",
        cx.evaluation.words.closed,
        cx.key(Action::Apply),
        cx.key(Action::Palette)
    );
    lines.extend(wrapped(&ending, width, theme.quiet()));
    lines
}

/// The keys under their headings. A section in which nothing has a key is left out.
fn sections(cx: &DrawContext, width: usize) -> Vec<Vec<Line<'static>>> {
    let keyed: Vec<&Binding> = cx.keymap.bindings().iter().filter(|binding| !binding.keys.is_empty()).collect();
    let mut sections = Vec::new();
    for bindings in keyed.chunk_by(|one, next| one.section == next.section) {
        let mut lines = vec![heading(bindings[0].section, width.saturating_sub(2), cx.theme)];
        lines.extend(bindings.iter().map(|binding| key_line(binding, width, cx.theme)));
        sections.push(lines);
    }
    sections
}

/// Deals whole sections, in their order, into columns of about equal height.
fn side_by_side(sections: Vec<Vec<Line<'static>>>, across: usize, width: usize) -> Vec<Line<'static>> {
    let share = sections.iter().map(Vec::len).sum::<usize>().div_ceil(across);
    let mut columns = vec![Vec::new(); across];
    let mut dealt = 0;
    for section in sections {
        let middle = dealt + section.len() / 2;
        dealt += section.len();
        columns[(middle / share).min(across - 1)].extend(section);
    }
    beside_each_other(&columns, width)
}

/// Joins columns of lines, each of them `width` wide.
fn beside_each_other(columns: &[Vec<Line<'static>>], width: usize) -> Vec<Line<'static>> {
    let mut lines = vec![Line::default(); columns.iter().map(Vec::len).max().unwrap_or(0)];
    for (place, column) in columns.iter().enumerate() {
        for (line, own) in lines.iter_mut().zip(column) {
            line.push_span(" ".repeat((place * width).saturating_sub(line.width())));
            line.spans.extend(own.spans.iter().cloned());
        }
    }
    lines
}

/// A binding's keys and its description. Only the first key is shown when all of them would not line up.
fn key_line(binding: &Binding, width: usize, theme: Theme) -> Line<'static> {
    let keys: Vec<&str> = binding.keys.iter().map(|key| symbol(key)).collect();
    let all = keys.join(" ");
    let shown = if all.width() < KEYS { all.as_str() } else { keys[0] };
    let shown = format!("{shown:<0$} ", KEYS - 1);
    let description = padded(binding.description, width.saturating_sub(shown.width()));
    vec![Span::styled(shown, theme.accent()), Span::raw(description)].into()
}
