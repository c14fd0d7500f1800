//! The reading pane. It follows the list's cursor, and keeps the reasons for the item's outcome in view under its text.

use cutline_app::state::{Content, Derived, Lane, Topic};
use cutline_core::queue::{Marks, Role};
use cutline_engine::explain::format::{count, counted, value};
use cutline_engine::explain::reasons::Extent;
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::reading::{Background, Reader};
use super::{expansion, progress};
use crate::action::Action;
use crate::component::{Context, DrawContext};
use crate::list::one_line;
use crate::screen::{Screen, Target};
use crate::sheet::{Sheet, Stop};
use crate::text::{fit, heading};
use crate::words::{is_mail, local_time};

/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 110;

/// What the Work view adds to an item's own lines.
#[derive(Default)]
pub(crate) struct Additions {
    /// What stands between the item's title and its text.
    pub(crate) above: Sheet,
    /// What stands under the text.
    pub(crate) below: Vec<Line<'static>>,
    /// The fields that `above` shows in full.
    pub(crate) shown_fields: Vec<String>,
    /// Whether fields lead to the items that share them.
    pub(crate) has_stops: bool,
    /// The stop that the cursor is on.
    pub(crate) field: Option<usize>,
}

/// The pane's scroll position, and what has been worked out for its item.
pub(crate) struct ReadingPane {
    /// The item that is shown. The pane scrolls back to the top when this changes.
    row: Option<u32>,
    top: usize,
    background: Derived<u32, Background>,
}

impl Default for ReadingPane {
    fn default() -> ReadingPane {
        ReadingPane { row: None, top: 0, background: Derived::new("reading", Lane::Newest) }
    }
}

impl ReadingPane {
    /// Scrolls within what the last frame found to overflow.
    pub(crate) fn scroll(&mut self, lines: isize, cx: &Context) {
        self.top = self.top.min(cx.drawn.pane_overflow).saturating_add_signed(lines).min(cx.drawn.pane_overflow);
    }

    /// Follows the cursor, and asks the model about a new item. An excluded item's record is not read.
    pub(crate) fn refresh(&mut self, cx: &mut Context) {
        if std::mem::replace(&mut self.row, cx.list.current()) != self.row {
            self.top = 0;
        }
        let evaluation = cx.state.evaluation();
        let (Some(row), Some(model)) = (self.row, &evaluation.model) else { return };
        cx.derive(&mut self.background, Topic::Scores, row, || {
            let model = model.clone();
            let queue = evaluation.queue.clone();
            let row = row as usize;
            move || {
                if queue.marks[row].has(Marks::EXCLUDED) {
                    return Ok(Background::default());
                }
                let sections = model.scorer.sections(&model.card, &queue, row, &queue.record(row)?);
                Ok(Background { sections, conversation: model.conversation(&queue, row)? })
            }
        });
    }

    /// The width that text is wrapped to in a pane of this size.
    pub(crate) fn text_width(area: Rect) -> usize {
        usize::from(area.width).saturating_sub(4).min(WIDEST_TEXT)
    }

    /// Draws the item under the cursor. With `is_whole` nothing is left out, down to each step of the sum.
    pub(crate) fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect, is_whole: bool, additions: Additions) {
        let Some((row, item)) = cx.list.current().and_then(|row| Some((row, cx.list.item(row)?))) else {
            screen.panel(area, "…", "");
            return;
        };
        let none = Background::default();
        let width = ReadingPane::text_width(area);
        let background = self.background.get().filter(|_| cx.evaluation.model.is_some()).unwrap_or(&none);
        let telling = progress::telling_words(cx, row, item);
        let reader = Reader { cx, row, item, background, telling: telling.as_ref(), width, is_whole };
        let id = cx.evaluation.queue.id_of(&item.record);
        let rule =
            cx.evaluation.queue.role_text(&item.record, Role::Rule).map(|rule| format!("rule {}", one_line(&rule)));
        let is_excluded = cx.evaluation.queue.marks[row as usize].has(Marks::EXCLUDED);
        let title = reader.title().or(rule.as_ref().filter(|_| !is_excluded)).unwrap_or(&id);
        let subtitle = subtitle(cx, row);
        // Where some title is too long for the border, each title heads the text, so that the eye finds it in one place.
        let widest = if reader.title().is_some() { cx.list.sizes().title.max(title.width()) } else { title.width() };
        let is_in_border = widest + subtitle.width() + 9 <= usize::from(area.width);
        let inner = screen.panel(area, if is_in_border { title } else { "" }, &subtitle);
        screen.target(area, Target::Text);

        let Additions { above, below, shown_fields, has_stops, field } = additions;
        let mut sheet = Sheet::from(reader.head(is_in_border));
        sheet.append(above);
        sheet.paragraph(reader.text());
        sheet.paragraph(below);
        let (mut sheet, why) = with_reasons(sheet, reader.fields(&shown_fields), &reader, inner);
        sheet.stops.retain(|_| has_stops);
        let body = Rect { height: (usize::from(inner.height) - why.len()).min(sheet.lines.len() + 1) as u16, ..inner };
        let overflow = sheet.lines.len().saturating_sub(body.height.into());
        let top = self.draw_sheet(screen, sheet, body, field);
        screen.lines(Rect { y: body.bottom(), height: why.len() as u16, ..inner }, &why);
        screen.drawn.pane_row = Some(row);
        screen.drawn.pane_overflow = overflow;
        screen.drawn.pane_page = body.height.into();
        let (corner, action) = if is_whole {
            let at = cx.list.cursor().at as u64 + 1;
            let all = cx.list.listing().rows.len() as u64;
            (format!(" {} of {} ", count(at), count(all)), Action::Back)
        } else if top < overflow {
            let more = counted((overflow - top) as u64, "more line");
            (format!(" {} {more} ", cx.key(Action::ScrollText(1))), Action::Detail)
        } else {
            (String::new(), Action::Nothing)
        };
        let corner_at = usize::from(area.width).saturating_sub(corner.width() + 2);
        let mut border = screen.pen(area, usize::from(area.height).saturating_sub(1));
        if *title != id || !is_in_border {
            border.at(1).put(&format!(" {} ", fit(&id, corner_at.saturating_sub(6).min(40))), cx.theme.quiet());
        }
        border.at(corner_at).button(&corner, cx.theme.quiet(), action);
    }

    /// Draws the lines, scrolled so that the field under the cursor is in sight. Returns the first line that is shown.
    fn draw_sheet(
        &self,
        screen: &mut Screen,
        Sheet { lines, stops }: Sheet,
        body: Rect,
        field: Option<usize>,
    ) -> usize {
        let height = usize::from(body.height);
        let mut top = self.top;
        if let Some(stop) = field.and_then(|place| stops.get(place)) {
            top = top.min(stop.line).max((stop.line + 2).saturating_sub(height));
        }
        let top = top.min(lines.len().saturating_sub(height));
        screen.lines(body, &lines[top..]);
        screen.scrollbar(body, top, height, lines.len());
        for (place, Stop { line, columns, .. }) in stops.iter().enumerate().filter(|(_, stop)| stop.line >= top) {
            let spot = Rect::new(
                body.x + columns.start as u16,
                body.y + (line - top).min(height) as u16,
                columns.len() as u16,
                1,
            );
            let spot = spot.intersection(body);
            screen.target(spot, Target::Field(place));
            if field == Some(place) {
                screen.buffer.set_style(spot, screen.theme.accent().reversed());
            }
        }
        screen.drawn.stops = stops;
        top
    }
}

/// Adds the reasons and the fields to the lines so far. When they must scroll, a short form of the reasons is returned
/// apart, to stay in view under them.
fn with_reasons(mut sheet: Sheet, fields: Sheet, reader: &Reader, inner: Rect) -> (Sheet, Vec<Line<'static>>) {
    let Reader { cx, item, width, is_whole, .. } = *reader;
    let height = usize::from(inner.height);
    let mut in_full = sheet.clone();
    in_full.paragraph(why(reader, width, None));
    in_full.paragraph(fields.clone());
    // Where nothing was scored and nothing can close, the reason is the same for every item.
    let is_telling = item.explanation.score.is_some() || cx.evaluation.can_close() || cx.state.serving().is_likeliest();
    if is_whole || is_telling && in_full.lines.len() <= height {
        return (in_full, Vec::new());
    }
    sheet.paragraph(fields);
    let spare = height.saturating_sub(sheet.lines.len() + 4);
    let mut why = if is_telling { why(reader, inner.width.into(), Some(spare.max(2))) } else { Vec::new() };
    why.truncate(height.saturating_sub(sheet.lines.len()).max(height / 3));
    (sheet, why)
}

/// The item's severity and time. A severity that a model supplied is a conclusion, which a blind review hides.
fn subtitle(cx: &DrawContext, row: u32) -> String {
    let queue = &cx.evaluation.queue;
    let index = row as usize;
    let severity = queue
        .scale
        .name(queue.level(index))
        .filter(|_| !is_mail(cx.evaluation) || cx.state.may_show(Content::Item(row)));
    let time = queue.time_of(index).map(|time| local_time(cx.evaluation, time.timestamp()));
    severity.map(String::from).into_iter().chain(time).collect::<Vec<_>>().join(" · ")
}

/// The reasons for an item's score and outcome, under a heading. With `most_lines`, the sum is shortened to that many
/// lines.
fn why(reader: &Reader, width: usize, most_lines: Option<usize>) -> Vec<Line<'static>> {
    let Reader { cx, row, item, is_whole, .. } = *reader;
    let extent = if is_whole { Extent::Whole } else { Extent::Folded };
    let lines = match most_lines {
        _ if !cx.state.may_show(Content::Item(row)) => Vec::new(),
        None => {
            [expansion::breakdown(cx, &item.explanation, width, extent), expansion::reasoning(cx, row, item, width)]
                .concat()
        }
        Some(most) => expansion::summary(cx, row, item, width, most),
    };
    let lines = [progress::why(cx, row, item), lines].concat();
    let title = item.explanation.score.map_or("why".to_owned(), |score| format!("why it scored {}", value(score)));
    if lines.is_empty() {
        return lines;
    }
    [vec![heading(&title, width, cx.theme)], lines].concat()
}
