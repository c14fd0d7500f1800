//! The audit view: what was closed for real, what the checked sample says of it, and every review.

use std::collections::VecDeque;
use std::sync::Arc;

use color_eyre::eyre::Result;
use ratatui::layout::{Constraint, Layout, Rect};

use crate::explain::format::{count, counted, value};
use crate::explain::sentences;
use crate::report::records::trail;
use crate::state::ReviewLog;
use crate::store::{Closure, Judgement, Sample};
use crate::tui::action::{Action, Motion, Question, View, Way};
use crate::tui::app::App;
use crate::tui::cursor::Cursor;
use crate::tui::dialogs::Pending;
use crate::tui::screen::Screen;
use crate::tui::text::wrapped;

/// The newest records are listed; a search or an export reaches the rest.
const LISTED: usize = 1000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AuditList {
    #[default]
    Closures,
    Sample,
    Reviews,
}

#[derive(Default)]
pub struct Audit {
    pub list: AuditList,
    pub search: String,
    pub cursor: Cursor,
    found: Option<Found>,
}

#[derive(Default)]
struct Found {
    closures: Vec<Arc<Closure>>,
    /// When, who, what, which item, and the note.
    reviews: VecDeque<(jiff::Timestamp, [String; 5])>,
    total: u64,
    sample: Option<Sample>,
}

impl Audit {
    pub fn typed_search(&self) -> String {
        if self.list == AuditList::Sample { format!("is:sampled {}", self.search) } else { self.search.clone() }
    }

    fn len(&self) -> usize {
        self.found.as_ref().map_or(0, |found| found.closures.len() + found.reviews.len())
    }

    fn current(&self) -> Option<Arc<Closure>> {
        self.found.as_ref()?.closures.get(self.cursor.at).cloned()
    }
}

fn find_reviews(review_log: &mut ReviewLog, search: &str) -> Result<Found> {
    let (mut found, search) = (Found::default(), search.to_lowercase());
    let Some((store, _)) = review_log.read_store()? else { return Ok(found) };
    store.each_review(|decision, subject| {
        let (who, what) = (decision.stamp.who.clone(), decision.action.name().to_owned());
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

impl App {
    pub fn refresh_audit(&mut self) {
        if self.view != View::Audit || self.loading.is_partial() {
            return;
        }
        let (list, search, evaluation) = (self.audit.list, self.audit.typed_search(), self.evaluation.clone());
        let find = move |review_log: &mut ReviewLog| {
            let found = if list == AuditList::Reviews {
                find_reviews(review_log, &search)?
            } else {
                let (closures, total) = review_log.closures(&search, LISTED)?;
                Found { closures: closures.into_iter().map(Arc::new).collect(), total, ..Found::default() }
            };
            Ok(Found { sample: review_log.sample(&evaluation)?, ..found })
        };
        self.at_desk(find, |app, found| {
            app.audit.found = Some(found);
            app.move_in_audit(Motion::Line(0));
        });
    }

    pub fn search_audit(&mut self, search: String) {
        (self.audit.search, self.audit.cursor) = (search, Cursor::default());
        self.refresh_audit();
    }

    pub fn next_audit_list(&mut self) {
        let list = Way::Up.cycle(&[AuditList::Closures, AuditList::Sample, AuditList::Reviews], &self.audit.list);
        self.audit = Audit { list: list.unwrap_or_default(), ..Audit::default() };
        self.refresh_audit();
    }

    pub fn move_in_audit(&mut self, motion: Motion) {
        let len = self.audit.len();
        self.audit.cursor.go(motion, len, self.drawn.page);
    }

    pub fn open_closure(&mut self) {
        if let Some(closure) =
            self.audit.current().filter(|closure| closure.review.is_some() || !self.refuse_when_blind())
        {
            self.show_closure(closure);
        }
    }

    pub fn check_closure(&mut self, judgement: Judgement) {
        if let Some(closure) = self.audit.current() {
            self.write(move |review_log| review_log.check(&closure, judgement), None);
            self.move_in_audit(Motion::Line(1));
        }
    }

    pub fn offer_to_reopen(&mut self) {
        if let Some(closure) = self.audit.current() {
            let text =
                format!("Reopen {}? It escalates from now on, whatever the policy says.", closure.entry.subject.id);
            self.confirm("Reopen", text, Pending::Reopen(closure));
        }
    }

    pub fn offer_to_apply(&mut self) {
        let (evaluation, figures) = (&self.evaluation, self.evaluation.figures());
        match evaluation.request.needed_store_path() {
            _ if self.loading.is_partial() => self.fail("The queue is still being read."),
            _ if figures.counts.closed() == 0 => self.fail("This setting closes nothing."),
            _ if evaluation.context.at_arrival && self.model_gives_severity() => {
                self.fail(&format!(
                    "Mail is closed on how urgent it is now. Press {} first.",
                    self.key(Action::SwitchPresent)
                ));
            }
            Err(error) => self.fail(&format!("{error:#}")),
            Ok(store) => {
                let text = format!(
                    "Close {} for real, and log each in {}? Those logged already are not logged twice, and reopened ones stay open.\n\n{}\n\n{}",
                    counted(figures.counts.closed(), "item"),
                    self.without_folder(&store.display().to_string()),
                    sentences::rule(evaluation, evaluation.setting),
                    sentences::certificate_in_full(&figures.certificate)
                );
                self.confirm("Apply", text, Pending::Apply(Box::new(evaluation.clone())));
            }
        }
    }
}

pub fn draw(screen: &mut Screen, app: &App, area: Rect) {
    let (audit, theme) = (&app.audit, app.theme);
    let (max_miss, width) = (app.evaluation.goals.max_miss, usize::from(area.width).saturating_sub(4));
    let sample = audit.found.as_ref().and_then(|found| found.sample.as_ref());
    let words = sample.map(|sample| {
        let style = if sample.meets(max_miss) { theme.good() } else { theme.caution() };
        [
            wrapped(&sample.policy, width, theme.quiet()),
            wrapped(&trail::sample_in_words(sample, max_miss), width, style),
        ]
        .concat()
    });
    let height = words.as_ref().map_or(0, |lines| (lines.len() as u16 + 2).min(area.height / 2));
    let [upper, lower] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
    if let Some(lines) = words {
        let inner = screen.panel(upper, "Live policy", "what its audit sample shows");
        screen.lines(inner, &lines);
    }
    let title = match audit.list {
        AuditList::Closures => "Closures",
        AuditList::Sample => "Sample to check",
        AuditList::Reviews => "Reviews",
    };
    let Some(found) = &audit.found else {
        let inner = screen.panel(lower, title, "");
        return screen.message(inner, "Reading the store…");
    };
    let newest = (found.total > audit.len() as u64).then(|| format!(" · the newest {}", count(audit.len() as u64)));
    let search = (!audit.search.is_empty()).then(|| format!(" · {}", audit.search));
    let inner = screen.panel(
        lower,
        title,
        &format!("{}{}{}", count(found.total), newest.unwrap_or_default(), search.unwrap_or_default()),
    );
    if audit.len() == 0 {
        return screen.message(inner, &nothing_found(app));
    }
    let body = Rect { y: inner.y + 1, height: inner.height.saturating_sub(1), ..inner };
    let window = audit.cursor.window(audit.len(), body.height.into());
    let rest = usize::from(inner.width).saturating_sub(17 + 12 + 16);
    let (headings, widths) = match audit.list {
        AuditList::Reviews => (["when", "who", "review", "id", "title", "note"], [17, 12, 8, 12, rest / 2, rest / 2]),
        _ => (
            ["closed", "id", "conf", "check", "title", "reason"],
            [17, 12, 6, 10, rest.min(44), rest.saturating_sub(44)],
        ),
    };
    let mut write =
        |area: Rect, line: usize, cells: [&str; 6], style: &dyn Fn(usize) -> ratatui::style::Style, action| {
            let mut pen = screen.pen(area, line);
            pen.row_button(action);
            for (column, (cell, width)) in
                cells.into_iter().zip(widths).enumerate().filter(|(_, (_, width))| *width >= 6)
            {
                pen.left(cell, width - 1, style(column)).skip(1);
            }
        };
    write(inner, 0, headings, &|_| theme.quiet(), Action::Nothing);
    for (line, index) in window.clone().enumerate() {
        if let Some((at, [who, what, id, title, note])) = found.reviews.get(index) {
            let style = |column| if column < 2 { theme.quiet() } else { theme.text() };
            write(body, line, [&app.local_time(*at), who, what, id, title, note], &style, Action::Click(index));
        } else if let Some(Closure { at, entry, sampled, review, .. }) =
            found.closures.get(index).map(|closure| &**closure)
        {
            let (check, check_style) = match review.as_ref().map(|review| (review.judgement, review.reopened)) {
                Some((Some(Judgement::Real), _)) => ("REAL", theme.bad()),
                Some((_, true)) => ("reopened", theme.caution()),
                Some((Some(judgement), _)) => (judgement.name(), theme.benign()),
                _ => (if *sampled { "to check" } else { "" }, theme.accent()),
            };
            let style =
                |column| [theme.quiet(), theme.text(), theme.text(), check_style, theme.text(), theme.quiet()][column];
            let is_open = !app.preferences.blind || review.is_some();
            let confidence = entry.confidence.filter(|_| is_open).map(value).unwrap_or_default();
            let title = entry.subject.title.as_deref().unwrap_or_default();
            let reason = entry.reason.as_deref().filter(|_| is_open).unwrap_or_default();
            write(
                body,
                line,
                [&app.local_time(*at), &entry.subject.id, &confidence, check, title, reason],
                &style,
                Action::Click(index),
            );
        }
    }
    screen.highlight(body, audit.cursor.at - window.start.min(audit.cursor.at));
    screen.scrollbar(body, window.start, body.height.into(), audit.len());
    (screen.drawn.top, screen.drawn.page) = (window.start, body.height.into());
}

fn nothing_found(app: &App) -> String {
    match app.audit.list {
        _ if !app.audit.search.is_empty() => {
            format!(
                "Nothing matches. {} changes the search, and {} clears it.",
                app.key(Action::Ask(Question::AuditSearch)),
                app.key(Action::Back)
            )
        }
        AuditList::Reviews => "Nothing has been reviewed yet.".to_owned(),
        AuditList::Sample => "No closure is marked for checking yet.".to_owned(),
        AuditList::Closures => format!(
            "Nothing has been closed. The sliders only preview; {} or `cutline apply` closes items for real, and logs each one here.",
            app.key(Action::Apply)
        ),
    }
}
