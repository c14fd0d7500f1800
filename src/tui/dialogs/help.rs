//! What the screen's words and marks mean, and then every key, those of the view on screen first.

use cutline_core::policy::Outcome;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::action::Action;
use crate::component::DrawContext;
use crate::keys::{Scope, symbol};
use crate::text::{heading, labelled, padded, wrapped};
use crate::words::outcome_name;

const COLUMN: usize = 38;
pub(crate) const WIDEST: usize = 4 * (COLUMN + 2);

pub(crate) fn lines(cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
    let mut scopes = Scope::ALL;
    scopes.sort_by_key(|&scope| (scope != Scope::Only(cx.tab), scope.home(cx.tab) != cx.tab));
    [legend(cx, width)]
        .into_iter()
        .chain(scopes.map(|scope| keys(cx, scope, width)))
        .collect::<Vec<_>>()
        .join(&Line::default())
}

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
        (
            Span::styled("certified", theme.good()),
            "95% sure that misses stay within the target on data like this".to_owned(),
        ),
        (Span::styled("R B ? ✎", theme.text()), format!("reviewed as {real}, {benign} or unsure; has a note")),
    ];
    let entries =
        outcomes.into_iter().chain(marks).flat_map(|(name, text)| labelled(name, 11, &text, width, theme.text()));
    wrapped(&opening, width, theme.quiet()).into_iter().chain(entries).collect()
}

/// Down one column and then the next, so that related keys stay together.
fn keys(cx: &DrawContext, scope: Scope, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let across = (width / COLUMN).max(1);
    let cells: Vec<[Span; 2]> = cx
        .keymap
        .in_scope(scope)
        .map(|binding| {
            let keys: Vec<&str> = binding.keys.iter().map(|key| symbol(key)).collect();
            let keys = Some(keys.join(" ")).filter(|all| all.width() < 6).or(keys.first().map(|key| key.to_string()));
            let keys = format!("{:<5} ", keys.unwrap_or_default());
            let description = padded(binding.description, (width / across).saturating_sub(keys.width()));
            [Span::styled(keys, theme.accent()), Span::raw(description)]
        })
        .collect();
    let tall = cells.len().div_ceil(across);
    let rows = (0..tall).map(|row| cells.iter().skip(row).step_by(tall).flatten().cloned().collect());
    [heading(scope.title(), width, theme)].into_iter().chain(rows).collect()
}
