//! Draws the list: as many columns as fit, and expanded rows in place.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::columns::{self, Column, MARGIN, SCORE_METER, extra_text};
use super::expansion;
use crate::explain::format::{amount, count, counted, value};
use crate::policy::Outcome;
use crate::queue::{Record, Role, Truth};
use crate::state::Content;
use crate::store::Judgement;
use crate::tui::action::Action;
use crate::tui::component::DrawContext;
use crate::tui::list::{Fold, Item};
use crate::tui::screen::{Pen, Screen, Target};
use crate::tui::text::{meter, padded};
use crate::tui::words::{is_mail, outcome_name};

const INDENT: usize = 4;

pub fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let (list, theme) = (cx.list, cx.theme);
    let inner = screen.panel(area, "Queue", &subtitle(cx));
    let inner = Rect { x: inner.x.saturating_sub(1), width: inner.width + 1, ..inner }.intersection(area);
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let (rows, height, width) = (&list.listing().rows, usize::from(body.height), usize::from(body.width));
    let progress = review_progress(cx).map(|text| format!(" {text} ")).unwrap_or_default();
    screen
        .pen(area, usize::from(area.height).saturating_sub(1))
        .at(usize::from(area.width).saturating_sub(progress.width() + 2))
        .put(&progress, theme.good());
    screen.drawn.list_window = Some((0, height));
    if rows.is_empty() {
        return screen
            .message(Rect { x: body.x + 1, width: body.width.saturating_sub(1), ..body }, &nothing_listed(cx));
    }
    let expansion = |index: usize| -> Vec<Line> {
        let item = list.item(rows[index]).filter(|_| list.is_expanded(rows[index]));
        item.map(|item| expansion::lines(cx, rows[index], item, width.saturating_sub(INDENT))).unwrap_or_default()
    };
    let mut top =
        list.cursor().top.min(list.cursor().at).max((list.cursor().at + 1).saturating_sub(height)).min(rows.len() - 1);
    let mut needed: usize = (top..=list.cursor().at.min(rows.len() - 1)).map(|index| 1 + expansion(index).len()).sum();
    while needed > height && top < list.cursor().at {
        needed -= 1 + expansion(top).len();
        top += 1;
    }
    let columns = columns::fitting(cx, width, &rows[top..(top + height).min(rows.len())]);
    header(&mut screen.pen(inner, 0), cx, &columns);
    let mut line = 0;
    for index in top..rows.len() {
        if line >= height {
            break;
        }
        entry(screen.pen(body, line).row_button(Action::Click(index)), cx, index, &columns);
        if index == list.cursor().at {
            screen.highlight(body, line);
        }
        for (offset, text) in expansion(index).iter().enumerate() {
            screen.pen(body, line + 1 + offset).at(1).put("│", theme.border()).at(INDENT).line(text);
        }
        line += 1 + expansion(index).len();
        if line > height && index == list.cursor().at {
            let more = format!(" {} shows the rest ", cx.key(Action::Detail));
            screen.pen(area, usize::from(area.height).saturating_sub(1)).at(INDENT).button(
                &more,
                theme.accent(),
                Action::Detail,
            );
        }
    }
    screen.scrollbar(body, top, height, rows.len());
    screen.drawn.list_window = Some((top, height));
}

fn subtitle(cx: &DrawContext) -> String {
    let (list, evaluation) = (cx.list, cx.evaluation);
    let query = list.query();
    let what = query.cell.map_or(evaluation.words.items.as_str(), |cell| cell.name());
    let how_many = match list.listing().items {
        _ if list.listing().query != *query => "…".to_owned(),
        1 if query.cell.is_none() => "1 item".to_owned(),
        items => format!("{} {what}", count(items)),
    };
    let parts = [
        Some(how_many),
        (!list.selected().is_empty()).then(|| format!("{} selected", count(list.selected().len() as u64))),
        query.changed.then(|| "changed sides".to_owned()),
        query.unreviewed.then(|| "unreviewed".to_owned()),
        query
            .slice
            .as_ref()
            .map(|slice| format!("{}: {}", slice.field, if slice.value.is_empty() { "(none)" } else { &slice.value })),
        query.filter.as_ref().map(|filter| filter.text().to_owned()),
        query.search.as_ref().map(|text| format!("with \"{text}\"")),
        query
            .fold
            .as_ref()
            .filter(|_| list.listing().is_folded())
            .map(|field| format!("{} by {field}", counted(list.listing().rows.len() as u64, "fold"))),
        Some(format!("by {}{}", query.sort.name(evaluation), if query.reversed { ", reversed" } else { "" })),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn nothing_listed(cx: &DrawContext) -> String {
    if cx.state.loading().is_partial() && cx.evaluation.queue.is_empty() {
        "Waiting for the first items…".to_owned()
    } else if cx.list.is_pending() && cx.list.listing().query != *cx.list.query() {
        "Looking…".to_owned()
    } else if cx.evaluation.queue.is_empty() {
        "The queue has no items.".to_owned()
    } else if cx.list.query().cell == Some(Outcome::Missed) && cx.evaluation.index.total(Truth::Real) == 0 {
        format!(
            "No item is known to be real, so no miss can be counted. {} shows the whole queue.",
            cx.key(Action::Back)
        )
    } else if cx.list.query().cell == Some(Outcome::Missed)
        && cx.list.query().widened() == Some(cx.list.query().unnarrowed())
    {
        format!("Nothing is missed at this setting. {} shows the whole queue.", cx.key(Action::Back))
    } else {
        format!("No item matches. {} widens the list.", cx.key(Action::Back))
    }
}

fn header(pen: &mut Pen, cx: &DrawContext, columns: &[(Column, usize)]) {
    let (words, query) = (&cx.evaluation.words, cx.list.query());
    pen.at(MARGIN);
    for &(column, width) in columns {
        let name = match column {
            Column::Fold => query.fold.as_deref().unwrap_or_default(),
            Column::Weight => "count",
            Column::Meter => "",
            Column::Score => &words.score,
            Column::Severity => &words.severity,
            Column::Verdict => "verdict",
            Column::Confidence if words.confidence.width() > width => "conf",
            Column::Confidence => &words.confidence,
            Column::Outcome => "outcome",
            Column::Time => "time",
            Column::Id => "id",
            Column::Extra(_, heading) => heading,
            Column::Title if !cx.evaluation.queue.roles.contains_key(&Role::Title) => "id",
            Column::Title if is_mail(cx.evaluation) => "subject",
            Column::Title => "title",
            Column::Flags => "flags",
            Column::Reason => "reason",
        };
        let sort = column.sort();
        let from = pen.column();
        pen.left(name, width, if sort == Some(query.sort) { cx.theme.accent().underlined() } else { cx.theme.quiet() });
        pen.target(from, Target::Button(sort.map_or(Action::Nothing, |sort| Action::Heading(sort as usize)))).skip(1);
    }
}

fn entry(pen: &mut Pen, cx: &DrawContext, index: usize, columns: &[(Column, usize)]) {
    let (list, theme) = (cx.list, cx.theme);
    let row = list.listing().rows[index];
    let fold = list.listing().summary_at(index);
    let (mark, style) = match fold {
        _ if list.selected().contains(&row) => ("■", theme.accent()),
        Some(fold) => (if fold.reviewed == fold.rows { "✓" } else { " " }, theme.good()),
        None => review_mark(cx, row),
    };
    let arrow_style = if index == list.cursor().at { theme.accent() } else { theme.border() };
    pen.put(mark, style).at(1).put(if list.is_expanded(row) { "▾" } else { "▸" }, arrow_style).at(MARGIN);
    for &(column, width) in columns {
        let is_open = matches!(column, Column::Fold | Column::Weight | Column::Time | Column::Id | Column::Title)
            || column == Column::Severity && !is_mail(cx.evaluation);
        let (text, style) = match fold {
            Some(fold) => fold_cell(cx, index, fold, column, width),
            None if !cx.state.may_show(Content::Item(row)) && !is_open => ("·".to_owned(), theme.border()),
            None => cell(cx, index, column, width),
        };
        pen.left(&text, width, style).skip(1);
    }
}

/// A fold shows its size and misses, and of its first item only the title and what the list is sorted by.
fn fold_cell(cx: &DrawContext, index: usize, fold: Fold, column: Column, width: usize) -> (String, Style) {
    let (listing, theme) = (cx.list.listing(), cx.theme);
    let is_sorted_by = column.sort() == Some(cx.list.query().sort) && column != Column::Id;
    match column {
        Column::Fold => {
            let size = match fold.reviewed {
                0 => format!("×{}", count(fold.rows.into())),
                done => format!("{}/{}", count(done.into()), count(fold.rows.into())),
            };
            let key = listing.key_of(listing.rows[index]).unwrap_or_default();
            (padded(&key, width.saturating_sub(size.width() + 1)) + &size, theme.strong())
        }
        Column::Outcome if fold.missed > 0 && cx.state.may_show(Content::Conclusions) => {
            (format!("{} MISSED", count(fold.missed.into())), theme.bad())
        }
        Column::Title => (cell(cx, index, column, width).0, theme.quiet()),
        _ if is_sorted_by && cx.state.may_show(Content::Conclusions) => cell(cx, index, column, width),
        _ => (String::new(), theme.text()),
    }
}

fn score_meter(cx: &DrawContext, row: usize) -> String {
    let range = cx.evaluation.model.as_ref().map(|model| model.card.range());
    let share = range.zip(cx.evaluation.queue.score_of(row)).map(|((low, high), score)| (score - low) / (high - low));
    meter(share.unwrap_or(0.0), SCORE_METER)
}

fn cell(cx: &DrawContext, index: usize, column: Column, width: usize) -> (String, Style) {
    let (evaluation, theme, listing) = (cx.evaluation, cx.theme, cx.list.listing());
    let (queue, row) = (&evaluation.queue, listing.rows[index] as usize);
    let item = cx.list.item(listing.rows[index]);
    let of_item = |text: &dyn Fn(&Item) -> String| item.map(|item| text(item)).unwrap_or_default();
    let number = |number: Option<f64>| {
        number.map_or(("–".to_owned(), theme.caution()), |number| (value(number), theme.text()))
    };
    match column {
        Column::Fold => (listing.key_of(row as u32).unwrap_or_default(), theme.strong()),
        Column::Weight => (format!("{:>1$}", count(queue.weight_of(row)), width - 1), theme.text()),
        Column::Score => number(queue.score_of(row)),
        Column::Meter => (score_meter(cx, row), theme.accent()),
        Column::Confidence => match queue.confidence_of(row) {
            Some(confidence) if value(confidence).len() < 4 => (format!("{confidence:.2}"), theme.text()),
            confidence => number(confidence),
        },
        Column::Severity => match queue.scale.name(queue.level(row)) {
            Some(name) => (name.to_owned(), theme.severity(queue.scale.len() - 1 - usize::from(queue.level(row).0))),
            None => number(None),
        },
        Column::Verdict => match queue.verdict.as_ref().map_or("", |verdicts| verdicts[row].name()) {
            "" => number(None),
            name => (name.to_owned(), theme.text()),
        },
        Column::Outcome => {
            let outcome = evaluation.decider().outcome(row, evaluation.setting);
            (outcome_name(cx.evaluation, outcome), theme.outcome(outcome))
        }
        Column::Time => {
            let local = queue.time_of(row).map(|time| evaluation.request.zone.to_datetime(time.timestamp()));
            (local.map(|time| time.strftime("%b %d %H:%M").to_string()).unwrap_or_default(), theme.quiet())
        }
        Column::Id => (of_item(&|item| queue.id_of(&item.record)), theme.quiet()),
        Column::Extra(_, heading) => (of_item(&|item| extra_text(item, heading)), theme.text()),
        Column::Title => {
            item.map_or(("…".to_owned(), theme.border()), |item| (title_of(cx, row, &item.record), theme.text()))
        }
        Column::Reason => {
            (of_item(&|item| queue.role_text(&item.record, Role::Reason).unwrap_or_default()), theme.quiet())
        }
        Column::Flags => (of_item(&|item| columns::flags(item, width >= 10)), theme.caution()),
    }
}

fn title_of(cx: &DrawContext, row: usize, record: &Record) -> String {
    let queue = &cx.evaluation.queue;
    match queue.title_of(row, record) {
        Some(title) if !queue.roles.contains_key(&Role::Id) && queue.len() < 100 => {
            format!("{title} ({})", record.place.short())
        }
        Some(title) => title,
        None if record.fault.is_some() => format!("{} could not be parsed", record.place.short()),
        None => queue.id_of(record),
    }
}

fn review_mark(cx: &DrawContext, row: u32) -> (&'static str, Style) {
    match cx.state.reviews().of(row).map(|review| review.judgement) {
        Some(Some(Judgement::Real)) => ("R", cx.theme.real().bold()),
        Some(Some(Judgement::Benign)) => ("B", cx.theme.benign().bold()),
        Some(Some(Judgement::Unsure)) => ("?", cx.theme.caution().bold()),
        Some(None) => ("✎", cx.theme.quiet()),
        None => (" ", cx.theme.text()),
    }
}

fn review_progress(cx: &DrawContext) -> Option<String> {
    let budget = cx.evaluation.goals.budget.map(|budget| format!(" of {}", amount(budget))).unwrap_or_default();
    cx.state.is_reviewing().then(|| format!("{}{budget} reviewed today", count(cx.state.reviews().today())))
}
