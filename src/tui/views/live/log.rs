//! The log: what was closed for real, which closures were sampled, and every review.

use std::collections::VecDeque;
use std::sync::Arc;

use cutline_app::report::records::export;
use cutline_app::state::{Command, Content, Derived, FileWriter, Lane, ReviewLog, Topic};
use cutline_core::policy::Sample;
use cutline_engine::dataset::{Evaluation, OutputKind};
use cutline_engine::explain;
use cutline_engine::explain::format::{capitalised, count, counted, value};
use cutline_engine::store::{Closure, Judgement, Search};
use eyre::Result;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

use crate::action::Action;
use crate::actions::saving;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::{Cursor, Motion};
use crate::dialogs::{Confirm, Page, Prompt, detail};
use crate::screen::{Pen, Screen};
use crate::text::wrapped;
use crate::widgets::footer::{self, hint};
use crate::words::local_time;

/// The newest records are listed; a search or an export reaches the rest.
const LISTED: usize = 1000;

/// Which records of the store are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum List {
    Closures,
    Sample,
    Reviews,
}

/// The list that is shown, its search, and what the store has answered.
pub(super) struct Log {
    list: List,
    search: String,
    cursor: Cursor,
    found: Derived<(List, String), Found>,
}

/// The store's answer. It holds closures or reviews, never both.
#[derive(Default)]
struct Found {
    closures: Vec<Arc<Closure>>,
    /// Why a push skipped a closure, by the closure's number.
    skipped: foldhash::HashMap<i64, String>,
    /// Newest first: when, and then who, what, the item's id and title, and the note.
    reviews: VecDeque<(jiff::Timestamp, [String; 5])>,
    /// How many records match, which may be more than are listed.
    total: u64,
    sample: Option<Sample>,
}

impl Log {
    pub(super) fn of(list: List) -> Log {
        Log { list, search: String::new(), cursor: Cursor::default(), found: Derived::new("audit", Lane::Writes) }
    }

    /// The search as the store takes it. The sample is a search among the closures.
    fn typed_search(&self) -> String {
        if self.list == List::Sample { format!("is:sampled {}", self.search) } else { self.search.clone() }
    }

    fn len(&self) -> usize {
        self.found.get().map_or(0, |found| found.closures.len() + found.reviews.len())
    }

    /// The closure under the cursor. `None` in the list of reviews.
    fn current(&self) -> Option<Arc<Closure>> {
        self.found.get()?.closures.get(self.cursor.at).cloned()
    }

    /// A search among closures is parsed in the prompt, so that a mistake in it can be mended there.
    fn ask_for_search(&self, cx: &mut Context) {
        const HINT: &str =
            "Words, a condition such as host == web-01, or id:A-7 rule:port-scan since:2026-03-01 until:… is:unchecked";
        let list = self.list;
        cx.open(Prompt::editing("Search the store", HINT, &self.search, move |text, cx| {
            if list != List::Reviews {
                Search::typed(text, &cx.state.evaluation().request.zone)?;
            }
            cx.reply(Action::Search, text.to_owned());
            Ok(())
        }));
    }

    /// Asks where to export all closures that match the search, or all reviews. The limit on the list does not apply.
    fn export(&self, cx: &mut Context) -> Result<()> {
        cx.state.ensure_may_show(Content::Conclusions)?;
        let log = cx.state.reviews().log()?;
        let search = self.typed_search();
        let is_reviews = self.list == List::Reviews;
        let kind = if is_reviews { OutputKind::Reviews } else { OutputKind::Closures };
        let writer = FileWriter::new(kind, move |output| {
            let path = output.path();
            let records = log.with(|log| {
                if is_reviews { export::reviews(log, output) } else { export::closures(log, &search, output) }
            })?;
            Ok(format!("Wrote {} to {}.", counted(records, "record"), path.display()))
        });
        let name = if is_reviews { "reviews.csv" } else { "closures.csv" };
        cx.open(saving::prompt("Export the records", saving::EXPORT_HINT, name, move |_| Ok(writer.clone())));
        Ok(())
    }
}

/// Asks the store for the records of a list, and for the live policy's sample.
fn find(log: &mut ReviewLog, list: List, search: &str, evaluation: &Evaluation) -> Result<Found> {
    let found = if list == List::Reviews {
        find_reviews(log, search)?
    } else {
        let (closures, total) = log.closures(search, LISTED)?;
        let skipped = log.read_store()?.map(|(store, _)| store.skipped_closures()).transpose()?.unwrap_or_default();
        Found { closures: closures.into_iter().map(Arc::new).collect(), skipped, total, ..Found::default() }
    };
    let sample = if list == List::Sample { log.sample(evaluation)? } else { None };
    Ok(Found { sample, ..found })
}

/// The newest reviews in which any cell holds `search`, whatever its letter case.
fn find_reviews(review_log: &mut ReviewLog, search: &str) -> Result<Found> {
    let mut found = Found::default();
    let search = search.to_lowercase();
    let Some((store, _)) = review_log.read_store()? else { return Ok(found) };
    store.each_review(|decision, subject| {
        let who = decision.stamp.who.clone();
        let what = decision.action.name().to_owned();
        let cells =
            [who, what, subject.id, subject.title.unwrap_or_default(), decision.note.clone().unwrap_or_default()];
        if cells.iter().any(|cell| cell.to_lowercase().contains(&search)) {
            found.total += 1;
            found.reviews.push_front((decision.stamp.at, cells));
            found.reviews.truncate(LISTED);
        }
        Ok(())
    })?;
    Ok(found)
}

impl View for Log {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let len = self.len();
        let page = cx.drawn.page;
        match (action, self.current()) {
            (Action::Move(motion), _) => self.cursor.go(motion, len, page),
            (Action::Click(index), _) if index != self.cursor.at => self.cursor.go(Motion::To(index), len, page),
            (Action::Click(_) | Action::Open, Some(closure)) => {
                if cx.may_show(Content::Closure(&closure)) {
                    cx.open(Page::new(move |cx, width| detail::of_closure(cx, &closure, width)));
                }
            }
            (Action::Review(judgement), Some(closure)) => {
                cx.run(Command::CheckClosure(closure, judgement));
                self.cursor.go(Motion::Line(1), len, page);
            }
            (Action::Reopen, Some(closure)) => {
                let text =
                    format!("Reopen {}? It escalates from now on, whatever the policy says.", closure.entry.subject.id);
                cx.open(Confirm::new("Reopen", text, |cx| cx.run(Command::Reopen(closure))));
            }
            (Action::Search, _) => self.ask_for_search(cx),
            (Action::Back, _) if !self.search.is_empty() => self.reply(Action::Search, String::new(), cx),
            (Action::Export, _) => cx.attempt(|cx| self.export(cx)),
            _ => return false,
        }
        true
    }

    fn reply(&mut self, _: Action, search: String, _: &mut Context) {
        self.search = search;
        self.cursor = Cursor::default();
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        let list = self.list;
        let search = self.typed_search();
        let Ok(log) = state.reviews().log() else { return };
        cx.derive(&mut self.found, Topic::Store, (list, search.clone()), || {
            let evaluation = state.evaluation().clone();
            move || log.with(|log| find(log, list, &search, &evaluation))
        });
        self.cursor.at = self.cursor.at.min(self.len().saturating_sub(1));
    }

    fn scrolled_to(&mut self, top: usize) {
        self.cursor.top = top;
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        draw(screen, cx, self, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let looking = [hint(Action::Search, "search"), hint(Action::Open, "open"), hint(Action::Reopen, "reopen")];
        [&looking[..], &footer::reviewing(cx)[..2], &[hint(Action::Apply, "apply"), hint(Action::Export, "export")]]
            .concat()
    }
}

/// Draws what the live policy's sample shows at the top of `area`, and returns the rest of the area.
fn draw_sample(screen: &mut Screen, cx: &DrawContext, sample: &Sample, area: Rect) -> Rect {
    let width = usize::from(area.width).saturating_sub(4);
    let style = if sample.passes() { cx.theme.good() } else { cx.theme.caution() };
    let mut lines = wrapped(&sample.source.policy, width, cx.theme.quiet());
    lines.extend(wrapped(&capitalised(&explain::sample::in_full(sample, cx.terms)), width, style));
    let height = (lines.len() as u16 + 2).min(area.height / 2);
    let [upper, lower] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    let inner = screen.panel(upper, "Live policy", "what its audit sample shows");
    screen.lines(inner, &lines);
    lower
}

fn draw(screen: &mut Screen, cx: &DrawContext, log: &Log, area: Rect) {
    let theme = cx.theme;
    let lower = match log.found.get().and_then(|found| found.sample.as_ref()) {
        Some(sample) => draw_sample(screen, cx, sample, area),
        None => area,
    };
    let title = match log.list {
        List::Closures => "Closures",
        List::Sample => "Sample",
        List::Reviews => "Reviews",
    };
    let Some(found) = log.found.get() else {
        let inner = screen.panel(lower, title, "");
        return screen.message(inner, "Reading the store…");
    };
    let noun = if log.list == List::Reviews { "review" } else { "closure" };
    let newest = (found.total > log.len() as u64).then(|| format!(" · the newest {}", count(log.len() as u64)));
    let search = (!log.search.is_empty()).then(|| format!(" · {}", log.search));
    let inner = screen.panel(
        lower,
        title,
        &format!("{}{}{}", counted(found.total, noun), newest.unwrap_or_default(), search.unwrap_or_default()),
    );
    if log.len() == 0 {
        return screen.message(inner, &nothing_found(cx, log));
    }
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = log.cursor.window(log.len(), body.height.into());
    let rest = usize::from(inner.width).saturating_sub(17 + 12 + 16);
    let (headings, widths) = match log.list {
        List::Reviews => (["when", "who", "review", "id", "title", "note"], [17, 12, 8, 12, rest / 2, rest / 2]),
        _ => (
            ["closed", "id", "conf", "check", "title", "reason"],
            [17, 12, 6, 10, rest.min(44), rest.saturating_sub(44)],
        ),
    };
    write_cells(screen.pen(inner, 0).row_button(Action::Nothing), widths, headings.map(|name| (name, theme.quiet())));
    for (line, index) in window.clone().enumerate() {
        let mut pen = screen.pen(body, line);
        pen.row_button(Action::Click(index));
        if let Some((at, cells)) = found.reviews.get(index) {
            write_review(&mut pen, cx, widths, *at, cells);
        } else if let Some(closure) = found.closures.get(index) {
            write_closure(&mut pen, cx, widths, closure, found.skipped.get(&closure.number));
        }
    }
    screen.highlight(body, log.cursor.at - window.start.min(log.cursor.at));
    screen.list_scrollbar(body, window.start, log.len());
}

/// Writes a line of the table, without the columns that are too narrow to read.
fn write_cells(pen: &mut Pen, widths: [usize; 6], cells: [(&str, Style); 6]) {
    for ((text, style), width) in cells.into_iter().zip(widths) {
        if width >= 6 {
            pen.left(text, width - 1, style).skip(1);
        }
    }
}

fn write_review(pen: &mut Pen, cx: &DrawContext, widths: [usize; 6], at: jiff::Timestamp, cells: &[String; 5]) {
    let [who, what, id, title, note] = cells;
    let when = local_time(cx.evaluation, at);
    let quiet = cx.theme.quiet();
    let text = cx.theme.text();
    write_cells(pen, widths, [(&when, quiet), (who, quiet), (what, text), (id, text), (title, text), (note, text)]);
}

/// A blind review hides the triager's confidence and reason until the closure has been checked.
fn write_closure(pen: &mut Pen, cx: &DrawContext, widths: [usize; 6], closure: &Closure, skipped: Option<&String>) {
    let theme = cx.theme;
    let entry = &closure.entry;
    let check = match closure.review.as_ref().map(|review| (review.judgement, review.reopened)) {
        Some((Some(Judgement::Real), _)) => ("REAL", theme.bad()),
        Some((_, true)) => ("reopened", theme.caution()),
        Some((Some(judgement), _)) => (judgement.name(), theme.benign()),
        _ => (if closure.sampled { "to check" } else { "" }, theme.accent()),
    };
    let is_open = cx.state.may_show(Content::Closure(closure));
    let when = local_time(cx.evaluation, closure.at);
    let confidence = entry.confidence.filter(|_| is_open).map(value).unwrap_or_default();
    let title = entry.subject.title.as_deref().unwrap_or_default();
    let reason = entry.reason().filter(|_| is_open).unwrap_or_default();
    let skipped = skipped.map(|why| format!("not pushed: {why}"));
    let remark = skipped.as_deref().map_or((reason, theme.quiet()), |text| (text, theme.caution()));
    let cells = [
        (when.as_str(), theme.quiet()),
        (&entry.subject.id, theme.text()),
        (&confidence, theme.text()),
        check,
        (title, theme.text()),
        remark,
    ];
    write_cells(pen, widths, cells);
}

/// Says why a list is empty, and what would fill it.
fn nothing_found(cx: &DrawContext, log: &Log) -> String {
    match log.list {
        _ if !log.search.is_empty() => {
            format!(
                "Nothing matches. {} changes the search, and {} clears it.",
                cx.key(Action::Search),
                cx.key(Action::Back)
            )
        }
        List::Reviews => "Nothing has been reviewed yet.".to_owned(),
        List::Sample => "No closure is marked for checking yet.".to_owned(),
        List::Closures => format!(
            "Nothing has been closed. The sliders only preview; {} or `cutline apply` closes items for real, and logs each one here.",
            cx.key(Action::Apply)
        ),
    }
}
