//! Draws the list: as many columns as fit, and expanded rows in place.

use cutline_core::policy::Outcome;
use cutline_core::queue::Truth;
use cutline_engine::explain::format::{amount, count, counted};
use cutline_engine::store::Judgement;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::columns::{self, Column, MARGIN};
use super::{cells, expansion};
use crate::action::Action;
use crate::component::DrawContext;
use crate::list::Sort;
use crate::screen::{Pen, Screen, Target};
use crate::text::{fit, marked};

/// A column with its place among all that the queue has, and its width.
type Fitted = (usize, Column, usize);

const INDENT: usize = 4;

pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    let list = cx.list;
    let theme = cx.theme;
    let inner = screen.panel(area, "Queue", &subtitle(cx));
    let inner = Rect { x: inner.x.saturating_sub(1), width: inner.width + 1, ..inner }.intersection(area);
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let rows = &list.listing().rows;
    let height = usize::from(body.height);
    let width = usize::from(body.width);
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
    let mut top = list.cursor().window(rows.len(), height.max(1)).start;
    let mut needed: usize = (top..=list.cursor().at.min(rows.len() - 1)).map(|index| 1 + expansion(index).len()).sum();
    while needed > height && top < list.cursor().at {
        needed -= 1 + expansion(top).len();
        top += 1;
    }
    let columns = columns::fitting(cx, width);
    screen.drawn.columns = columns.iter().map(|(_, column, _)| column.key()).collect();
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
    let list = cx.list;
    let evaluation = cx.evaluation;
    let query = list.query();
    let what = query.cell.map_or(cx.terms.items, |cell| cell.name());
    let how_many = match list.listing().items {
        _ if list.listing().query != *query => "…".to_owned(),
        1 if query.cell.is_none() => "1 item".to_owned(),
        items => format!("{} {what}", count(items)),
    };
    let order = match &query.sort {
        Sort::Served if cx.state.serving().is_likeliest() => "likeliest first".to_owned(),
        Sort::Served => "drawn by the plan".to_owned(),
        sort => format!("by {}", sort.name(evaluation)),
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
        query.search.as_ref().map(|search| format!("with {}", search.text())),
        query
            .fold
            .as_ref()
            .filter(|_| list.listing().is_folded())
            .map(|field| format!("{} by {field}", counted(list.listing().rows.len() as u64, "fold"))),
        Some(format!("{order}{}", if query.reversed { ", reversed" } else { "" })),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn nothing_listed(cx: &DrawContext) -> String {
    if cx.state.loading().is_partial() && cx.evaluation.queue.is_empty() {
        "Waiting for the first items…".to_owned()
    } else if cx.list.query().is_as_served() || cx.list.is_pending() && cx.list.listing().query != *cx.list.query() {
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

fn header(pen: &mut Pen, cx: &DrawContext, columns: &[Fitted]) {
    pen.at(MARGIN);
    for (place, column, width) in columns {
        let name = match column {
            Column::Flags if *width < 5 => String::new(),
            Column::Confidence if cx.evaluation.words.confidence.width() > *width => "conf".to_owned(),
            column => column.heading(cx.state, cx.list),
        };
        let from = pen.column();
        let is_sorted_by = column.sort(cx.state).as_ref() == Some(&cx.list.query().sort);
        pen.left(&name, *width, if is_sorted_by { cx.theme.accent().underlined() } else { cx.theme.quiet() });
        pen.target(from, Target::Button(Action::Heading(*place))).skip(1);
    }
}

fn entry(pen: &mut Pen, cx: &DrawContext, index: usize, columns: &[Fitted]) {
    let list = cx.list;
    let theme = cx.theme;
    let row = list.listing().rows[index];
    let fold = list.listing().summary_at(index);
    let (mark, style) = match fold {
        _ if list.selected().contains(&row) => ("■", theme.accent()),
        Some(fold) => (if fold.reviewed == fold.rows { "✓" } else { " " }, theme.good()),
        None => review_mark(cx, row),
    };
    let pointer = match () {
        () if list.is_expanded(row) => "▾",
        () if index == list.cursor().at => "▸",
        () => " ",
    };
    pen.put(mark, style).at(1).put(pointer, theme.accent()).at(MARGIN);
    for (_, column, width) in columns {
        let (text, style) = match fold {
            Some(fold) => cells::of_fold(cx, row, fold, column, *width),
            None => cells::of_item(cx, row, column, *width),
        };
        let text = fit(&text, *width);
        let next = pen.column() + width + 1;
        let is_searched = matches!(
            column,
            Column::Title | Column::Field(_) | Column::Id | Column::Reason | Column::Note | Column::Tags
        );
        pen.line(&marked(&text, style, &if is_searched { cx.matches(&text) } else { Vec::new() }).into());
        if *column == Column::Score && fold.is_none() {
            let meter = cells::score_meter(cx, row, width.saturating_sub(list.sizes().score() + 1));
            pen.skip(1).put(&meter.unwrap_or_default(), theme.accent());
        }
        pen.at(next);
    }
}

fn review_mark(cx: &DrawContext, row: u32) -> (&'static str, Style) {
    match cx.state.reviews().of(row).map(|review| review.judgement) {
        Some(Some(Judgement::Real)) => ("R", cx.theme.real().bold()),
        Some(Some(Judgement::Benign)) => ("B", cx.theme.benign().bold()),
        Some(Some(Judgement::Unsure)) => ("?", cx.theme.caution().bold()),
        Some(None) if cx.state.reviews().of(row).is_some_and(|review| review.notes.is_empty()) => {
            (" ", cx.theme.text())
        }
        Some(None) => ("✎", cx.theme.quiet()),
        None => (" ", cx.theme.text()),
    }
}

fn review_progress(cx: &DrawContext) -> Option<String> {
    let budget = cx.evaluation.goals.budget.map(|budget| format!(" of {}", amount(budget))).unwrap_or_default();
    cx.state.is_reviewing().then(|| format!("{}{budget} reviewed today", count(cx.state.reviews().today())))
}
