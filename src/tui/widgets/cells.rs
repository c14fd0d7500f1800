//! What each column of the list says of an item, or of a fold.

use cutline_app::state::Content;
use cutline_core::policy::Outcome;
use cutline_core::queue::{Level, Marks, Queue, Role, Time, Truth};
use cutline_engine::explain::format::{age, count, value};
use jiff::Timestamp;
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::columns::{Column, is_conclusion};
use crate::component::DrawContext;
use crate::list::{Entry, Fold, Item, one_line};
use crate::text::{fit_end, meter, padded};
use crate::words::outcome_name;

/// A fold shows its size and misses, and of its first item only the title and what the list is sorted by.
pub(crate) fn of_fold(cx: &DrawContext, row: u32, fold: Fold, column: &Column, width: usize) -> (String, Style) {
    let theme = cx.theme;
    let is_open = cx.state.may_show(Content::Conclusions);
    match column {
        Column::Fold => {
            let size = match fold.reviewed {
                0 => format!("×{}", count(fold.rows.into())),
                done => format!("{}/{}", count(done.into()), count(fold.rows.into())),
            };
            (padded(&of_item(cx, row, column, width).0, width.saturating_sub(size.width())) + &size, theme.strong())
        }
        Column::Outcome if fold.missed > 0 && is_open => (format!("{} MISSED", count(fold.missed.into())), theme.bad()),
        Column::Title => (of_item(cx, row, column, width).0, theme.quiet()),
        _ if is_open && column.sort(cx.state).as_ref() == Some(&cx.list.query().sort) => {
            of_item(cx, row, column, width)
        }
        _ => (String::new(), theme.text()),
    }
}

/// Text from an item's record, which is empty until the record has been fetched.
fn fetched(item: Option<&Item>, text: impl FnOnce(&Item) -> Option<String>) -> String {
    item.and_then(text).unwrap_or_default()
}

/// A row of the inbox shows how many items it stands for, and the age of the oldest. The rest is that of one item.
pub(crate) fn of_entry(cx: &DrawContext, row: u32, entry: Entry, column: &Column, width: usize) -> (String, Style) {
    match column {
        Column::Together if entry.rows >= 1000 => {
            (format!("{:>width$}", format!("×{}k", entry.rows / 1000)), cx.theme.strong())
        }
        Column::Together if entry.rows > 1 => (format!("{:>width$}", format!("×{}", entry.rows)), cx.theme.strong()),
        Column::Age => age_cell(cx, entry.since, width),
        _ => of_item(cx, row, column, width),
    }
}

fn age_cell(cx: &DrawContext, since: Option<Time>, width: usize) -> (String, Style) {
    let now = cx.evaluation.request.now.unwrap_or_else(Timestamp::now);
    let text = since.map(|time| age(time.timestamp(), now)).unwrap_or_default();
    (format!("{text:>0$}", width.min(6)), cx.theme.quiet())
}

/// Such as `user m.okafor`.
fn first_entity(queue: &Queue, item: &Item) -> Option<String> {
    let mut entities = queue.outline.entities.iter();
    entities.find_map(|entity| Some(format!("{} {}", entity.label, one_line(&entity.in_record(&item.record)?))))
}

/// The values of some fields, with colons between them. A path that is too long keeps its end.
fn field_cell(item: &Item, names: &[String], width: usize) -> Option<String> {
    let values: Vec<String> = names.iter().map_while(|name| item.reading.field(name).map(one_line)).collect();
    let text = values.join(":");
    let is_path = values.first()?.contains(['/', '\\']) && !text.contains(' ');
    Some(if is_path { fit_end(&text, width).into_owned() } else { text })
}

/// The text and the style of one cell of an item's row.
pub(crate) fn of_item(cx: &DrawContext, row: u32, column: &Column, width: usize) -> (String, Style) {
    if is_conclusion(cx, column) && !cx.state.may_show(Content::Item(row)) {
        return ("·".to_owned(), cx.theme.border());
    }
    let evaluation = cx.evaluation;
    let theme = cx.theme;
    let review = cx.state.reviews().of(row);
    let queue = &evaluation.queue;
    let item = cx.list.item(row);
    let index = row as usize;
    let is_excluded = queue.marks[index].has(Marks::EXCLUDED);

    let missing = ("–".to_owned(), theme.caution());
    match column {
        Column::Fold => match cx.list.listing().key_of(row).filter(|key| !key.is_empty()) {
            Some(key) => (key, theme.strong()),
            None => ("(none)".to_owned(), theme.quiet()),
        },
        Column::Weight => (format!("{:>1$}", count(queue.weight_of(index)), width - 1), theme.text()),
        Column::Score => queue.score_of(index).map_or(missing, |score| (cx.list.sizes().aligned(score), theme.text())),
        Column::Confidence => match queue.confidence_of(index) {
            Some(confidence) if value(confidence).len() < 4 => (format!("{confidence:.2}"), theme.text()),
            confidence => confidence.map_or(missing, |confidence| (value(confidence), theme.text())),
        },
        Column::Severity => severity_of(cx, queue.level(index)).unwrap_or(missing),
        Column::Verdict => match queue.verdict.as_ref().map_or("", |verdicts| verdicts[index].name()) {
            "" => missing,
            name => (name.to_owned(), theme.text()),
        },
        Column::Outcome if !evaluation.can_close() => match queue.truth[index] {
            Truth::Real => (cx.terms.real.to_owned(), theme.real()),
            Truth::Benign => (cx.terms.benign.to_owned(), theme.quiet()),
            Truth::Unlabelled => (String::new(), theme.text()),
        },
        Column::Outcome => {
            let outcome = evaluation.decider().outcome(index, evaluation.setting);
            let is_closed = outcome == Outcome::Closed && !evaluation.is_held_by_the_stop(index);
            let name = if is_closed { evaluation.words.closed.clone() } else { outcome_name(evaluation, outcome) };
            (name, theme.outcome(outcome))
        }
        Column::Time => {
            let local = queue.time_of(index).map(|time| evaluation.request.zone.to_datetime(time.timestamp()));
            let spans_years = evaluation.calendar.as_ref().is_some_and(|calendar| calendar.dates().len() > 366);
            let format = if spans_years { "%Y %b %d" } else { "%b %d %H:%M" };
            (local.map(|time| time.strftime(format).to_string()).unwrap_or_default(), theme.quiet())
        }
        Column::Id => (fetched(item, |item| Some(queue.id_of(&item.record))), theme.quiet()),
        Column::Extra(heading) => (fetched(item, |item| item.extra(heading).map(String::from)), theme.text()),
        Column::Together => (String::new(), theme.text()),
        Column::Age => age_cell(cx, queue.time_of(index), width),
        Column::About => (fetched(item, |item| first_entity(queue, item).filter(|_| !is_excluded)), theme.text()),
        Column::Field(name) => {
            (fetched(item, |item| field_cell(item, std::slice::from_ref(name), width)), theme.text())
        }
        Column::Joined(names) => (fetched(item, |item| field_cell(item, names, width)), theme.text()),
        Column::Owner => {
            (review.and_then(|review| Some(review.claim.as_ref()?.who.clone())).unwrap_or_default(), theme.good())
        }
        Column::Title => {
            item.map_or(("…".to_owned(), theme.border()), |item| (item.reading.title.clone(), theme.text()))
        }
        Column::Reason => (fetched(item, |item| queue.role_text(&item.record, Role::Reason)), theme.quiet()),
        Column::Flags if width >= 8 => (fetched(item, |item| Some(item.flags())), theme.caution()),
        Column::Flags => (fetched(item, |item| Some("⚑".repeat(item.explanation.flags.len()))), theme.caution()),
        Column::Tags => (review.map(|review| review.tags.join(" ")).unwrap_or_default(), theme.good()),
        Column::Reviewer => (review.map(|review| review.stamp.who.clone()).unwrap_or_default(), theme.quiet()),
        Column::Note => (review.and_then(|review| review.note().map(String::from)).unwrap_or_default(), theme.text()),
    }
}

/// A severity's name and style. `None` for a level that is unknown.
pub(crate) fn severity_of(cx: &DrawContext, level: Level) -> Option<(String, Style)> {
    let scale = &cx.evaluation.queue.scale;
    Some((scale.name(level)?.to_owned(), cx.theme.severity(scale.len() - 1 - usize::from(level.0))))
}

/// Where a model's score stands in its range.
pub(crate) fn score_meter(cx: &DrawContext, row: u32, width: usize) -> Option<String> {
    let (low, high) = cx.evaluation.model.as_ref()?.card.range();
    let score = cx.evaluation.queue.score_of(row as usize)?;
    cx.state.may_show(Content::Item(row)).then(|| meter((score - low) / (high - low), width))
}
