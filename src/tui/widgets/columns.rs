//! Which of the list's columns fit, and how wide each is.

use unicode_width::UnicodeWidthStr;

use crate::queue::{Role, Truth};
use crate::tui::component::DrawContext;
use crate::tui::list::{Item, Sort};
use crate::tui::words::is_mail;

/// Room for the review mark and the arrow.
pub const MARGIN: usize = 3;
const FOLD: usize = 22;
pub const SCORE_METER: usize = 6;
const LEAST_TITLE: usize = 17;
/// What the title gains before any column that is merely nice to have.
const READABLE_TITLE: usize = 18;

/// In the order that they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    Fold,
    Weight,
    Score,
    Meter,
    Severity,
    Verdict,
    Confidence,
    Outcome,
    Time,
    Id,
    /// One that the model adds, with its place among those.
    Extra(usize, &'static str),
    Title,
    Reason,
    Flags,
}

impl Column {
    /// What a click on its heading sorts by.
    pub fn sort(self) -> Option<Sort> {
        match self {
            Column::Score => Some(Sort::Score),
            Column::Severity => Some(Sort::Severity),
            Column::Confidence => Some(Sort::Confidence),
            Column::Outcome => Some(Sort::Outcome),
            Column::Time => Some(Sort::Time),
            Column::Id => Some(Sort::File),
            _ => None,
        }
    }
}

/// Columns are granted in order of need, and the title takes what is left.
pub fn fitting(cx: &DrawContext, width: usize, visible: &[u32]) -> Vec<(Column, usize)> {
    let (evaluation, queue) = (cx.evaluation, &cx.evaluation.queue);
    let items = || visible.iter().filter_map(|&row| cx.list.item(row));
    let widest = |text: &dyn Fn(&Item) -> String| items().map(|item| text(item).width()).max().unwrap_or(0);
    let has = |role| queue.roles.contains_key(&role);
    let is_wide = width > 100;
    let severity = queue.scale.names().iter().chain([&evaluation.words.severity]).map(|name| name.width()).max();
    let outcomes = [&evaluation.words.closed, &evaluation.words.escalated].map(|word| word.width());
    let outcome = if evaluation.index.total(Truth::Unlabelled) > 0 { outcomes[0].max(outcomes[1]) } else { 0 };
    let range = evaluation.model.as_ref().map(|model| model.card.range()).or(evaluation.index.value_range());
    let score = if range.is_some_and(|(_, high)| (1.5..1000.0).contains(&high)) { 5 } else { 8 };
    let flags = if is_wide { widest(&|item| flags(item, true)).min(width / 4) } else { 0 };
    let needed = [
        (Column::Fold, FOLD, cx.list.listing().is_folded()),
        (Column::Outcome, outcome.max(if cx.list.listing().is_folded() { 10 } else { 8 }), true),
        (Column::Score, evaluation.words.score.width().clamp(score, 9), queue.score.is_some()),
        (Column::Severity, severity.unwrap_or(0).min(12), queue.severity.is_some()),
        (Column::Confidence, 6, queue.confidence.is_some()),
        (Column::Weight, 13, queue.weight.is_some()),
        (Column::Verdict, 8, queue.verdict.is_some()),
    ];
    // Mail has no penalties to flag, so its own columns come first.
    let flags = (Column::Flags, flags.max(if is_wide { 16 } else { 5 }), true);
    let (early_flags, late_flags) = if is_mail(cx.evaluation) { (None, Some(flags)) } else { (Some(flags), None) };
    let headings = items().map(|item| &item.explanation.columns).find(|columns| !columns.is_empty());
    let extras = headings.into_iter().flatten().enumerate().map(|(place, &(heading, _))| {
        let size = widest(&|item| extra_text(item, heading)).min(if is_wide { 24 } else { 10 });
        (Column::Extra(place, heading), size.max(heading.width()), true)
    });
    let nice = [
        (Column::Meter, SCORE_METER, evaluation.model.is_some()),
        (Column::Id, widest(&|item| queue.id_of(&item.record)).clamp(6, 20), has(Role::Id) && has(Role::Title)),
        (Column::Time, 12, queue.time.is_some()),
        (Column::Reason, width / 5, has(Role::Reason)),
    ];
    let (mut room, mut granted) = (width.saturating_sub(MARGIN + LEAST_TITLE), Vec::new());
    let needed = needed.into_iter().chain(early_flags).chain(extras).chain(late_flags);
    let wanted = needed.map(|column| (column, 0)).chain(nice.map(|column| (column, READABLE_TITLE)));
    for ((column, size, applies), spare) in wanted {
        let size = size + usize::from(is_wide && column != Column::Score);
        if applies && room > size + spare {
            room -= size + 1;
            granted.push((column, size));
        }
    }
    granted.push((Column::Title, LEAST_TITLE + room - 1));
    granted.sort();
    granted
}

pub fn extra_text(item: &Item, heading: &str) -> String {
    let mut columns = item.explanation.columns.iter();
    columns.find(|(other, _)| *other == heading).map(|(_, text)| text.clone()).unwrap_or_default()
}

pub fn flags(item: &Item, named: bool) -> String {
    let flag = |name: &String| if named { format!("⚑ {}", name.replace('_', " ")) } else { "⚑".to_owned() };
    item.explanation.flags.iter().map(flag).collect::<Vec<_>>().join(" ")
}
