//! Draws the list: as many columns as fit, and expanded rows in place.

use cutline_app::state::Pile;
use cutline_core::policy::Outcome;
use cutline_core::queue::{Truth, shown_name};
use cutline_engine::explain::format::{age, amount, count, counted};
use cutline_engine::store::Judgement;
use jiff::Timestamp;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::columns::{self, Column, Fitted, MARGIN};
use super::{cells, expansion};
use crate::action::Action;
use crate::component::DrawContext;
use crate::list::{Query, Sort, Tray, one_line};
use crate::panel::Panel;
use crate::screen::{Pen, Screen, Target};
use crate::text::{fit, fit_end, marked};

/// Where the lines under an expanded row start.
const INDENT: usize = 4;

/// Draws the list's panel, and records which rows are on screen so that their text is fetched.
pub(crate) fn draw(screen: &mut Screen, cx: &DrawContext, area: Rect) {
    draw_with_cursor(screen, cx, area, true);
}

/// [`draw`], where the cursor may be in another panel.
pub(crate) fn draw_with_cursor(screen: &mut Screen, cx: &DrawContext, area: Rect, has_cursor: bool) {
    let list = cx.list;
    let theme = cx.theme;
    let inner = screen.panel(area, &title(cx), &subtitle(cx));
    let inner = Rect { x: inner.x.saturating_sub(1), width: inner.width + 1, ..inner }.intersection(area);
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let rows = &list.listing().rows;
    let height = usize::from(body.height);
    let width = usize::from(body.width);
    let progress =
        standing(cx, usize::from(area.width).saturating_sub(6)).map(|text| format!(" {text} ")).unwrap_or_default();
    screen
        .pen(area, usize::from(area.height).saturating_sub(1))
        .at(usize::from(area.width).saturating_sub(progress.width() + 2))
        .put(&progress, theme.good());
    screen.drawn.list_window = Some((0, height));
    if rows.is_empty() {
        return screen
            .message(Rect { x: body.x + 1, width: body.width.saturating_sub(1), ..body }, &nothing_listed(cx));
    }
    let top = first_shown(cx, height, width);
    let columns = columns::fitting(cx, width);
    screen.drawn.columns = columns.iter().map(|fitted| fitted.column.key()).collect();
    header(&mut screen.pen(inner, 0), cx, &columns);
    let mut line = 0;
    for index in top..rows.len() {
        if line >= height {
            break;
        }
        entry(screen.pen(body, line).row_button(Action::Click(index)), cx, index, &columns, has_cursor);
        if index == list.cursor().at && has_cursor {
            screen.highlight(body, line);
        }
        let mut under = lines_under(cx, index, width);
        let is_cut = under.len() > most_under(height);
        under.truncate(most_under(height));
        for (offset, text) in under.iter().enumerate() {
            screen.pen(body, line + 1 + offset).at(1).put("│", theme.border()).at(INDENT).line(text);
        }
        line += 1 + under.len();
        if (is_cut || line > height) && index == list.cursor().at {
            let more = format!(" {} shows the rest ", cx.key(Action::ScrollText(1)));
            let mut border = screen.pen(area, usize::from(area.height).saturating_sub(1));
            border.at(INDENT).button(&more, theme.accent(), Action::Detail);
        }
    }
    screen.scrollbar(body, top, height, rows.len());
    screen.drawn.list_window = Some((top, height));
}

/// The most lines to show under a row, so that a few of its neighbours stay in view.
fn most_under(height: usize) -> usize {
    height.saturating_sub(3).max(4)
}

/// The lines that an entry takes in a list this large.
fn lines_of(cx: &DrawContext, index: usize, height: usize, width: usize) -> usize {
    1 + lines_under(cx, index, width).len().min(most_under(height))
}

/// The lines under an entry. There are none unless the entry is expanded and its text has been fetched.
fn lines_under(cx: &DrawContext, index: usize, width: usize) -> Vec<Line<'static>> {
    let row = cx.list.listing().rows[index];
    match cx.list.item(row) {
        Some(item) if cx.list.is_expanded(row) && cx.panel != Panel::Work => {
            expansion::lines(cx, row, item, width.saturating_sub(INDENT))
        }
        _ => Vec::new(),
    }
}

/// The first entry to show of a list that is not empty, so that the cursor's entry fits with its expanded lines.
fn first_shown(cx: &DrawContext, height: usize, width: usize) -> usize {
    let cursor = cx.list.cursor();
    let len = cx.list.listing().rows.len();
    let mut top = cursor.window(len, height.max(1)).start;
    let mut needed: usize = (top..=cursor.at.min(len - 1)).map(|index| lines_of(cx, index, height, width)).sum();
    while needed > height && top < cursor.at {
        needed -= lines_of(cx, top, height, width);
        top += 1;
    }
    top
}

/// The view, or what the listed items share.
fn title(cx: &DrawContext) -> String {
    let query = cx.list.query();
    match (&query.among, query.tray) {
        (Some(among), _) => fit_end(&one_line(&among.name), 36).into_owned(),
        (None, Some(tray)) => tray.name().to_owned(),
        (None, None) => "Items".to_owned(),
    }
}

/// How many items are listed, everything that narrows the list, and its order.
fn subtitle(cx: &DrawContext) -> String {
    let list = cx.list;
    let evaluation = cx.evaluation;
    let query = list.query();
    let what = query.cell.map_or(cx.terms.items, |cell| cell.name());
    let how_many = match list.listing().items {
        _ if list.listing().query != *query => "…".to_owned(),
        items if query.tray == Some(Tray::Inbox) => format!("{} left", count(items)),
        1 if query.cell.is_none() => "1 item".to_owned(),
        items => format!("{} {what}", count(items)),
    };
    let order = match &query.sort {
        Sort::Served if cx.state.serving().is_likeliest() => "likeliest first".to_owned(),
        Sort::Served => "drawn by the plan".to_owned(),
        Sort::Time if list.is_work() => (if query.reversed { "oldest first" } else { "newest first" }).to_owned(),
        sort => format!("by {}{}", shown_name(sort.name(evaluation)), if query.reversed { ", reversed" } else { "" }),
    };
    let mut parts = vec![how_many];
    let listing = list.listing();
    if listing.gathered.is_some() && listing.rows.len() < listing.matching.len() && listing.query == *query {
        parts[0] += &format!(" in {}", counted(listing.rows.len() as u64, "row"));
    }
    if !list.selected().is_empty() {
        parts.push(format!("{} selected", count(list.selected().len() as u64)));
    }
    if query.changed {
        parts.push("changed sides".to_owned());
    }
    if query.unreviewed {
        parts.push("unreviewed".to_owned());
    }
    if let Some(slice) = &query.slice {
        parts.push(format!(
            "{}: {}",
            shown_name(&slice.field),
            if slice.value.is_empty() { "(none)" } else { &slice.value }
        ));
    }
    if let Some(filter) = &query.filter {
        parts.push(filter.text().to_owned());
    }
    if let Some(search) = &query.search {
        parts.push(format!("with {}", search.text()));
    }
    if let Some(field) = &query.fold
        && list.listing().is_folded()
    {
        parts.push(format!("{} by {}", counted(list.listing().rows.len() as u64, "fold"), shown_name(field)));
    }
    let is_inbox = query.tray.is_some() && *query == Query::inbox(cx.state);
    let oldest = list.pile_counts().and_then(|counts| counts.oldest).filter(|_| is_inbox);
    let now = evaluation.request.now.unwrap_or_else(Timestamp::now);
    parts.push(oldest.map_or(order, |time| format!("oldest {}", age(time.timestamp(), now))));
    parts.join(" · ")
}

/// Says why the list is empty, and what would fill it.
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
    } else if cx.list.query().tray.is_some() && cx.list.query().widened().is_none() {
        let what =
            if cx.list.query().tray == Some(Tray::Inbox) { "Nothing needs you now." } else { "Nothing is here." };
        format!(
            "{what} {} shows the other views, and {} sums up the shift.",
            cx.key(Action::Views),
            cx.key(Action::HandOver)
        )
    } else if let Some(tray) = cx.list.query().tray {
        format!(
            "No item matches in {}. {} widens the list, and {} shows everything.",
            tray.name(),
            cx.key(Action::Back),
            cx.key(Action::Views)
        )
    } else {
        format!("No item matches. {} widens the list.", cx.key(Action::Back))
    }
}

/// Writes the headings. A click on a heading sorts by its column.
fn header(pen: &mut Pen, cx: &DrawContext, columns: &[Fitted]) {
    pen.at(MARGIN);
    for Fitted { place, column, width } in columns {
        let name = match column {
            Column::Flags if *width < 5 => String::new(),
            Column::Together => String::new(),
            Column::Age => "   age".to_owned(),
            Column::Confidence if cx.evaluation.words.confidence.width() > *width => "conf".to_owned(),
            column => column.heading(cx.state, cx.list),
        };
        let from = pen.column();
        let is_sorted_by = column.sort(cx.state).as_ref() == Some(&cx.list.query().sort);
        pen.left(&name, *width, if is_sorted_by { cx.theme.accent().underlined() } else { cx.theme.quiet() });
        pen.target(from, Target::Button(Action::Heading(*place))).skip(1);
    }
}

/// Draws the line of an item or a fold.
fn entry(pen: &mut Pen, cx: &DrawContext, index: usize, columns: &[Fitted], has_cursor: bool) {
    let list = cx.list;
    let theme = cx.theme;
    let row = list.listing().rows[index];
    let fold = list.listing().summary_at(index);
    let (mark, style) = match fold {
        _ if list.selected().contains(&row) => ("■", theme.accent()),
        Some(fold) => (if fold.reviewed == fold.rows { "✓" } else { " " }, theme.good()),
        None => review_mark(cx, row),
    };
    let pointer = if list.is_expanded(row) && cx.panel != Panel::Work {
        "▾"
    } else if index == list.cursor().at && has_cursor {
        "▸"
    } else {
        " "
    };
    pen.put(mark, style).at(1).put(pointer, theme.accent()).at(MARGIN);
    for Fitted { column, width, .. } in columns {
        let (text, style) = match (fold, &list.listing().gathered) {
            (Some(fold), _) => cells::of_fold(cx, row, fold, column, *width),
            (None, Some(gathered)) => cells::of_entry(cx, row, gathered.entries[index], column, *width),
            (None, None) => cells::of_item(cx, row, column, *width),
        };
        let text = fit(&text, *width);
        let next = pen.column() + width + 1;
        let is_searched = matches!(
            column,
            Column::Title
                | Column::Field(_)
                | Column::Joined(_)
                | Column::Id
                | Column::Reason
                | Column::Note
                | Column::Tags
        );
        pen.line(&marked(&text, style, &if is_searched { cx.matches(&text) } else { Vec::new() }).into());
        if *column == Column::Score && fold.is_none() {
            let meter = cells::score_meter(cx, row, width.saturating_sub(list.sizes().score() + 1));
            pen.skip(1).put(&meter.unwrap_or_default(), theme.accent());
        }
        pen.at(next);
    }
}

/// The mark in the margin: the item's judgement, or else whether it is claimed or has a note.
fn review_mark(cx: &DrawContext, row: u32) -> (&'static str, Style) {
    let Some(review) = cx.state.reviews().of(row) else { return (" ", cx.theme.text()) };
    match review.judgement {
        Some(Judgement::Real) => ("R", cx.theme.real().bold()),
        Some(Judgement::Benign) => ("B", cx.theme.benign().bold()),
        Some(Judgement::Unsure) => ("?", cx.theme.caution().bold()),
        None if review.claim.is_some() => ("◆", cx.theme.good()),
        None if review.notes.is_empty() => (" ", cx.theme.text()),
        None => ("✎", cx.theme.quiet()),
    }
}

/// For the bottom border: today's reviews, and as much as fits of what the inbox leaves out.
fn standing(cx: &DrawContext, room: usize) -> Option<String> {
    let mut parts = Vec::from_iter(review_progress(cx));
    if let Some(counts) = cx.list.pile_counts().filter(|_| cx.list.query().tray == Some(Tray::Inbox)) {
        let closing = if cx.evaluation.is_under_a_stop() { "closed before the stop" } else { "would close" };
        for (pile, what) in [(Pile::Closing, closing), (Pile::WithOthers, "with others"), (Pile::Snoozed, "snoozed")] {
            let part = format!("{} {what}", count(counts.of(pile)));
            if counts.of(pile) > 0 && parts.join(" · ").width() + part.width() + 3 <= room {
                parts.insert(0, part);
            }
        }
    }
    (!parts.is_empty()).then(|| parts.join(" · "))
}

/// Today's reviews against the budget, once the user has begun to review.
fn review_progress(cx: &DrawContext) -> Option<String> {
    let budget = cx.evaluation.goals.budget.map(|budget| format!(" of {}", amount(budget))).unwrap_or_default();
    cx.state.is_reviewing().then(|| format!("{}{budget} reviewed today", count(cx.state.reviews().today())))
}
