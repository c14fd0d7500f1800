//! The items that some triagers close and others do not, with each triager's reason.

use cutline_app::state::{Derived, Lane, Topic};
use cutline_core::queue::Truth;
use cutline_engine::dataset::Analysis;
use cutline_engine::dataset::plain_text::plain_fields;
use cutline_engine::dataset::triagers::comparison::Comparison;
use cutline_engine::dataset::triagers::overlap::Overlap;
use cutline_engine::explain::comparison as words;
use eyre::Result;
use foldhash::HashMap;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::standings::badge;
use crate::action::Action;
use crate::component::{Context, DrawContext};
use crate::cursor::Cursor;
use crate::dialogs::{Page, PageText};
use crate::screen::{Pen, Screen};
use crate::text::{facts, heading, labelled, wrapped};

/// Rows are read this far to each side of the cursor.
const NEAR: usize = 150;
/// The width of one triager's column.
const ANSWER: usize = 16;

/// The list of disputed items, with the text that has been read for the rows near the cursor.
pub(crate) struct Disagreements {
    pub(crate) cursor: Cursor,
    reading: Derived<Vec<usize>, HashMap<usize, Item>>,
    /// What was read last, which stays on screen while more is read.
    items: HashMap<usize, Item>,
}

/// The text that is shown of a disputed item.
#[derive(Clone)]
struct Item {
    fields: Vec<(String, String)>,
    id: String,
    title: Option<String>,
    /// Each triager's reason, in the order of the triagers.
    reasons: Vec<Option<String>>,
}

impl Default for Disagreements {
    fn default() -> Disagreements {
        let reading = Derived::new("disagreements", Lane::Newest);
        Disagreements { cursor: Cursor::default(), reading, items: HashMap::default() }
    }
}

/// Reads these rows' ids and titles from the queue, and their reasons from each triager's file.
fn read(analysis: &Analysis, rows: &[usize]) -> Result<HashMap<usize, Item>> {
    let queue = &analysis.queue;
    let reasons = analysis.triagers.0.iter().map(|triager| triager.reasons(queue, rows)).collect::<Result<Vec<_>>>()?;
    let mut items = HashMap::default();
    for (place, (&row, record)) in rows.iter().zip(&queue.records(rows)?).enumerate() {
        let reasons = reasons.iter().map(|own| own[place].clone()).collect();
        items.insert(
            row,
            Item { fields: plain_fields(record), id: queue.id_of(record), title: queue.title_of(row, record), reasons },
        );
    }
    Ok(items)
}

impl Disagreements {
    /// Asks for the text around the cursor. The stretch moves in steps, so that most moves of the cursor read nothing.
    pub(crate) fn refresh(&mut self, rows: &[usize], cx: &mut Context) {
        self.cursor.at = self.cursor.at.min(rows.len().saturating_sub(1));
        let middle = self.cursor.at / (NEAR / 3) * (NEAR / 3);
        let near = rows[middle.saturating_sub(NEAR)..rows.len().min(middle + NEAR)].to_vec();
        let state = cx.state;
        cx.derive(&mut self.reading, Topic::Rows, near.clone(), || {
            let analysis = state.to_compare().analysis;
            move || read(&analysis, &near)
        });
        if let Some(read) = self.reading.get_mut().filter(|read| !read.is_empty()) {
            self.items = std::mem::take(read);
        }
    }

    /// Opens a page on the item at the cursor: what each triager said and why, and then the item's fields.
    pub(crate) fn open(&self, comparison: &Comparison, rows: &[usize], cx: &mut Context) {
        let Some((&row, item)) = rows.get(self.cursor.at).and_then(|row| self.items.get_key_value(row)) else { return };
        let mut answers = Vec::new();
        for (place, triager) in comparison.triagers.iter().enumerate() {
            let closes = triager.evaluation.decider().rule(row, triager.setting()).closes();
            let effect = if closes { "closes it" } else { "keeps it open" };
            answers.push(format!("{} {effect}: {}", triager.name, words::answer_in(comparison, place, row)));
        }
        let item = item.clone();
        cx.open(Page::new(move |cx, width| page(&item, &answers, cx, width)));
    }

    /// The opening of each triager's reason for a row, after the triager's letter.
    fn reason_lines(&self, row: usize, cx: &DrawContext, comparison: &Comparison, area: Rect) -> Vec<Line<'static>> {
        let Some(item) = self.items.get(&row) else { return Vec::new() };
        let lines_each = if area.height > 14 { 2 } else { 1 };
        let mut lines = Vec::new();
        for (place, reason) in item.reasons.iter().enumerate() {
            let Some(reason) = reason else { continue };
            let (letter, style) = badge(cx.theme, comparison, place);
            let whole = labelled(Span::styled(letter, style), 2, reason, area.width.into(), cx.theme.quiet());
            lines.extend(whole.into_iter().take(lines_each));
        }
        lines
    }

    /// Draws the disputed items with each triager's answer, and under them the reasons for the item at the cursor.
    pub(crate) fn draw(
        &self,
        screen: &mut Screen,
        cx: &DrawContext,
        comparison: &Comparison,
        overlap: &Overlap,
        area: Rect,
    ) {
        let theme = cx.theme;
        let rows = &overlap.disagreements;
        let queue = &comparison.triagers[0].evaluation.queue;
        let inner = screen.panel(area, "Disagree", &words::disagreements(comparison, overlap));
        let Some(chosen) = rows.get(self.cursor.at) else {
            return screen.message(inner, "At these bars they close exactly the same items.");
        };
        let width = usize::from(inner.width);
        let reasons = self.reason_lines(*chosen, cx, comparison, inner);
        let below = (reasons.len() as u16).min(inner.height / 3);
        let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1 + below), ..inner };
        screen.lines(Rect { y: inner.bottom() - below, height: below, ..inner }, &reasons);
        let truth = cx.terms.benign.len().max(cx.terms.real.len()) + 1;
        let about = width.saturating_sub(truth + ANSWER * comparison.triagers.len()).max(8);
        let mut pen = screen.pen(inner, 0);
        pen.left("● closes it", about + truth, theme.quiet());
        for (place, triager) in comparison.triagers.iter().enumerate() {
            let (letter, style) = badge(theme, comparison, place);
            pen.skip(2).put(&letter, style.bold()).skip(1).left(&triager.name, ANSWER - 4, theme.quiet());
        }
        let window = self.cursor.window(rows.len(), body.height.into());
        for (line, index) in window.clone().enumerate() {
            let row = rows[index];
            let name = self
                .items
                .get(&row)
                .map_or("…".to_owned(), |item| format!("{}  {}", item.id, item.title.as_deref().unwrap_or_default()));
            let (label, style) = match queue.truth[row] {
                Truth::Real => (cx.terms.real, theme.real()),
                Truth::Benign => (cx.terms.benign, theme.benign()),
                Truth::Unlabelled => ("", theme.text()),
            };
            let mut pen = screen.pen(body, line);
            pen.row_button(Action::Click(index))
                .left(name.trim_end(), about - 1, theme.text())
                .skip(1)
                .left(label, truth, style);
            write_answers(&mut pen, cx, comparison, row);
            if index == self.cursor.at {
                screen.highlight(body, line);
            }
        }
        screen.list_scrollbar(body, window.start, rows.len());
    }
}

fn page(item: &Item, answers: &[String], cx: &DrawContext, width: usize) -> PageText {
    let mut lines = Vec::new();
    for (answer, reason) in answers.iter().zip(&item.reasons) {
        lines.push(heading(answer, width, cx.theme));
        match reason {
            Some(reason) => lines.extend(wrapped(reason, width, cx.theme.text())),
            None => lines.extend(wrapped("It gives no reason.", width, cx.theme.quiet())),
        }
        lines.push(Line::default());
    }
    lines.push(heading("Fields", width, cx.theme));
    lines.extend(facts(&item.fields, width, cx.theme));
    PageText::new(&item.id, item.title.as_deref().unwrap_or_default(), lines)
}

/// Writes each triager's answer for a row. A dot, in the colour of the outcome, marks a triager that closes the row.
fn write_answers(pen: &mut Pen, cx: &DrawContext, comparison: &Comparison, row: usize) {
    for (place, triager) in comparison.triagers.iter().enumerate() {
        let decider = triager.evaluation.decider();
        let closes = decider.rule(row, triager.setting()).closes();
        let mark = if closes { "●" } else { " " };
        let style = if closes { cx.theme.outcome(decider.outcome(row, triager.setting())) } else { cx.theme.quiet() };
        pen.left(&format!("{mark} {}", words::answer_in(comparison, place, row)), ANSWER, style);
    }
}
