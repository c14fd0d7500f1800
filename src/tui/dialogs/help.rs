//! The help: what the screen's words and marks mean, and then every key. The keys of the view on screen come first.

use cutline_core::policy::Outcome;
use cutline_engine::explain::dashboard;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::DrawContext;
use crate::keys::{Binding, Scope, symbol};
use crate::text::{heading, labelled, padded, wrapped};
use crate::theme::Theme;
use crate::words::outcome_name;

/// The least width of a key with its description.
const COLUMN: usize = 38;
/// The help spreads over at most four columns of keys.
pub(crate) const WIDEST: usize = 4 * (COLUMN + 2);

/// The whole help, wrapped to `width`.
pub(crate) fn lines(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let mut scopes = Scope::ALL;
    scopes.sort_by_key(|&scope| (scope != Scope::Only(cx.tab), scope.home(cx.tab) != cx.tab));
    let mut sections = vec![legend(cx, width)];
    sections.extend(scopes.map(|scope| keys(cx, scope, width)));
    sections.join(&Line::default())
}

/// Explains the four outcomes and the marks, in this queue's own words.
fn legend(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let real = cx.terms.real;
    let benign = cx.terms.benign;
    let closed = &cx.evaluation.words.closed;
    let opening = format!(
        "The bar and the floor decide what is {closed} without a person. Moving them only previews. \
         {} gives a tour, and {} finds any action by name.",
        cx.key(Action::Tour),
        cx.key(Action::Palette)
    );
    let outcomes = [
        (Outcome::Caught, format!("{real}, and a person reads it")),
        (Outcome::Missed, format!("{real}, but nobody reads it")),
        (Outcome::Noise, format!("{benign}, but a person reads it")),
        (Outcome::Cleared, format!("{benign}, and nobody reads it")),
    ];
    let outcomes =
        outcomes.map(|(cell, text)| (Span::styled(outcome_name(cx.evaluation, cell), theme.outcome(cell)), text));
    let marks = [
        (Span::styled(dashboard::CERTIFIED, theme.good()), dashboard::MEANING_OF_CERTIFIED.to_owned()),
        (Span::styled("R B ? ✎", theme.text()), format!("reviewed as {real}, {benign} or unsure; has a note")),
    ];
    let entries =
        outcomes.into_iter().chain(marks).flat_map(|(name, text)| labelled(name, 11, &text, width, theme.text()));
    wrapped(&opening, width, theme.quiet()).into_iter().chain(entries).collect()
}

/// The keys of one scope. They run down one column and then the next, so that related keys stay together.
fn keys(cx: &DrawContext, scope: Scope, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let across = (width / COLUMN).max(1);
    let cells: Vec<[Span; 2]> = cx.keymap.in_scope(scope).map(|binding| cell(binding, width / across, theme)).collect();
    let tall = cells.len().div_ceil(across);
    let rows = (0..tall).map(|row| cells.iter().skip(row).step_by(tall).flatten().cloned().collect());
    [heading(scope.title(), width, theme)].into_iter().chain(rows).collect()
}

/// A binding's keys and its description. Only the first key is shown when all of them would not line up.
fn cell(binding: &Binding, width: usize, theme: Theme) -> [Span<'static>; 2] {
    let keys: Vec<&str> = binding.keys.iter().map(|key| symbol(key)).collect();
    let all = keys.join(" ");
    let shown = if all.width() < 6 { all.as_str() } else { keys.first().copied().unwrap_or_default() };
    let shown = format!("{shown:<5} ");
    let description = padded(binding.description, width.saturating_sub(shown.width()));
    [Span::styled(shown, theme.accent()), Span::raw(description)]
}
