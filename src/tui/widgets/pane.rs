//! The reading pane. It follows the list's cursor, and keeps the reasons for the item's outcome in view under its text.

use cutline_app::state::{Content, Derived, Lane, Topic};
use cutline_core::queue::Marks;
use cutline_engine::explain::format::{count, counted, value};
use ratatui::layout::Rect;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;

use super::reading::{Background, Reader, joined};
use super::{expansion, progress};
use crate::action::Action;
use crate::component::{Context, DrawContext};
use crate::list::Item;
use crate::screen::{Screen, Target};
use crate::text::heading;
use crate::words::{is_mail, local_time};

/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 110;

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

    /// Draws the item under the cursor. With `is_whole` nothing is left out, down to each step of the sum.
    pub(crate) fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect, is_whole: bool) {
        let Some((row, item)) = cx.list.current().and_then(|row| Some((row, cx.list.item(row)?))) else {
            screen.panel(area, "…", "");
            return;
        };
        let inner = screen.panel(area, &cx.evaluation.queue.id_of(&item.record), &subtitle(cx, row));
        screen.target(area, Target::Text);
        let none = Background::default();
        let width = usize::from(inner.width).min(WIDEST_TEXT);
        let background = self.background.get().filter(|_| cx.evaluation.model.is_some()).unwrap_or(&none);
        let telling = progress::telling_words(cx, row, item);
        let reader = Reader { cx, row, item, background, telling: telling.as_ref(), width, is_whole };
        let height = usize::from(inner.height);
        let text = reader.text();
        let fields = reader.fields();
        let in_full = joined(vec![text.clone(), why(cx, row, item, width, None), fields.clone()]);
        // When the text must scroll, a short form of the reasons stays in view under it.
        let (lines, mut why) = if is_whole || in_full.len() <= height {
            (in_full, Vec::new())
        } else {
            let lines = joined(vec![text, fields]);
            let spare = height.saturating_sub(lines.len() + 4);
            (lines, why(cx, row, item, inner.width.into(), Some(spare.max(2))))
        };
        why.truncate(height.saturating_sub(lines.len()).max(height * 2 / 5));
        let body = Rect { height: (height - why.len()).min(lines.len() + 1) as u16, ..inner };
        let overflow = lines.len().saturating_sub(body.height.into());
        let top = self.top.min(overflow);
        screen.lines(body, &lines[top..]);
        screen.scrollbar(body, top, body.height.into(), lines.len());
        screen.lines(Rect { y: body.bottom(), height: why.len() as u16, ..inner }, &why);
        screen.drawn.pane_overflow = overflow;
        screen.drawn.pane_page = body.height.into();
        let mut border = screen.pen(area, usize::from(area.height).saturating_sub(1));
        let (corner, action) = if is_whole {
            let at = cx.list.cursor().at as u64 + 1;
            let all = cx.list.listing().rows.len() as u64;
            (format!(" {} of {} ", count(at), count(all)), Action::Back)
        } else if top < overflow {
            let more = counted((overflow - top) as u64, "more line");
            let scroll = cx.key(Action::ScrollText(1));
            let open = cx.key(Action::Open);
            (format!(" {more}: {scroll} scrolls, {open} opens "), Action::Detail)
        } else {
            return;
        };
        border.at(usize::from(area.width).saturating_sub(corner.width() + 2)).button(&corner, cx.theme.quiet(), action);
    }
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
fn why(cx: &DrawContext, row: u32, item: &Item, width: usize, most_lines: Option<usize>) -> Vec<Line<'static>> {
    let lines = match most_lines {
        _ if !cx.state.may_show(Content::Item(row)) => Vec::new(),
        None => {
            [expansion::breakdown(cx, &item.explanation, width), expansion::reasoning(cx, row, item, width)].concat()
        }
        Some(most) => expansion::summary(cx, row, item, width, most),
    };
    let lines = [progress::why(cx, row, item), lines].concat();
    let title = item.explanation.score.map_or("why".to_owned(), |score| format!("why {}", value(score)));
    if lines.is_empty() {
        return lines;
    }
    [vec![heading(&title, width, cx.theme)], lines].concat()
}
