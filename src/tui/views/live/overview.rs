//! The state of the policy in use, its months, what is new and who changed what; and stopping and resuming it.

use cutline_app::report::html;
use cutline_app::state::{Command, Derived, FileWriter, Lane, Topic, live as reading};
use cutline_core::policy::live::LiveState;
use cutline_engine::dataset::OutputKind;
use cutline_engine::explain::format::{amount, capitalised, count, counted};
use cutline_engine::explain::live;
use cutline_engine::live::{EventKind, Status};
use eyre::{OptionExt, ensure};
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::months;
use crate::action::Action;
use crate::actions::saving;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::dialogs::Prompt;
use crate::panel::LiveTab;
use crate::screen::Screen;
use crate::text::{heading, labelled, meter, padded, wrapped};
use crate::theme::Theme;
use crate::widgets::footer::hint;

/// From this width the record stands beside the chart, in a column of the second width.
const WIDE: u16 = 150;
const RECORD_WIDTH: u16 = 62;
/// The chart keeps this many lines before the record under it gets any.
const LEAST_CHART: u16 = 13;
const LABELS: usize = 10;

pub(super) struct Overview {
    /// `None` inside when there is no store.
    status: Derived<(), Option<Status>>,
    /// The first line shown of the record.
    top: usize,
}

impl Default for Overview {
    fn default() -> Overview {
        Overview { status: Derived::new("status", Lane::Newest), top: 0 }
    }
}

impl Overview {
    fn status(&self) -> Option<&Status> {
        self.status.get()?.as_ref()
    }
}

impl View for Overview {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        match action {
            Action::Open => cx.send(Action::ShowLive(LiveTab::Check)),
            Action::Stop => ask_to_stop(cx),
            Action::Resume => ask_to_resume(cx),
            Action::SaveReport => ask_to_report(cx),
            Action::Move(Motion::Line(lines)) | Action::ScrollText(lines) => {
                self.top = self.top.saturating_add_signed(lines).min(cx.drawn.pane_overflow);
            }
            _ => return false,
        }
        true
    }

    fn refresh(&mut self, cx: &mut Context) {
        let request = cx.state.evaluation().request.clone();
        cx.derive(&mut self.status, Topic::Store, (), || move || reading::status(&request));
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let inner = screen.panel(area, "Status", "");
        let status = match self.status() {
            Some(status) if !status.events.is_empty() => status,
            _ if self.status.is_pending() => return screen.message(inner, "Reading the store…"),
            _ => return screen.message(inner, &nothing_yet(cx)),
        };
        let state = state_lines(cx, status, inner.width.into());
        screen.lines(inner, &state);
        let used = (state.len() as u16).min(inner.height);
        let rest = Rect { y: inner.y + used, height: inner.height - used, ..inner };
        let is_wide = inner.width >= WIDE;
        let record = record_lines(cx, status, if is_wide { RECORD_WIDTH } else { inner.width }.into());
        let [chart_area, record_area] = if status.months.is_empty() {
            [Rect::default(), rest]
        } else if is_wide {
            Layout::horizontal([Constraint::Fill(1), Constraint::Length(RECORD_WIDTH)]).spacing(4).areas(rest)
        } else {
            let spare = rest.height.saturating_sub(LEAST_CHART);
            let wanted = (record.len() as u16).min(spare.min(rest.height * 2 / 5));
            let chart = (rest.height - if wanted < 2 { 0 } else { wanted }).min(months::TALLEST as u16 + 1);
            Layout::vertical([Constraint::Length(chart), Constraint::Fill(1)]).areas(rest)
        };
        if chart_area.height > 0 {
            screen.lines(chart_area, &[heading("Incidents missed, by month", chart_area.width.into(), cx.theme)]);
            months::draw(screen, status, Rect { y: chart_area.y + 1, height: chart_area.height - 1, ..chart_area });
        }
        self.draw_record(screen, &record, record_area, rest);
    }

    fn hints(&self, _: &DrawContext) -> Vec<Hint> {
        let Some(status) = self.status().filter(|status| !status.events.is_empty()) else {
            return vec![hint(Action::Apply, "apply")];
        };
        let mut hints = Vec::new();
        hints.extend((status.health.waiting.closures > 0).then(|| hint(Action::Open, "check the sample")));
        hints.push(if status.health.stop.is_some() {
            hint(Action::Resume, "resume")
        } else {
            hint(Action::Stop, "stop")
        });
        hints.push(hint(Action::SaveReport, "report"));
        hints.push((vec![Action::Move(Motion::Line(-1)), Action::Move(Motion::Line(1))], "changes"));
        hints.extend([hint(Action::Search, "search"), hint(Action::Apply, "apply")]);
        hints
    }
}

impl Overview {
    /// Draws the record in its own area. Once the user scrolls a record that does not fit there, it takes all of `rest`.
    fn draw_record(&self, screen: &mut Screen, record: &[Line], own: Rect, rest: Rect) {
        let is_cut = record.len() > usize::from(own.height);
        let is_raised = is_cut && own.height < rest.height;
        let area = if is_raised && self.top > 0 { rest } else { own };
        let page = usize::from(area.height);
        let top = self.top.saturating_sub(usize::from(is_raised)).min(record.len().saturating_sub(page));
        for line in 0..page {
            screen.pen(area, line).put(&" ".repeat(area.width.into()), Style::new());
        }
        screen.lines(area, &record[top..]);
        screen.scrollbar(area, top, page, record.len());
        screen.drawn.pane_overflow = record.len().saturating_sub(rest.height.into()) + usize::from(is_raised);
    }
}

fn nothing_yet(cx: &DrawContext) -> String {
    format!(
        "Nothing has been closed in this queue's store. The sliders only preview; {} or `cutline apply` closes items for real. \
         This view then shows whether the policy is still within its target, and `cutline demo live` shows it at work.",
        cx.key(Action::Apply)
    )
}

fn mark(state: LiveState, theme: Theme) -> Span<'static> {
    match state {
        LiveState::Certified => Span::styled("✓", theme.good().bold()),
        LiveState::Unproven => Span::styled("?", theme.caution().bold()),
        LiveState::Refuted => Span::styled("✗", theme.bad()),
        LiveState::Stopped => Span::styled("■", theme.bad()),
    }
}

/// The state first, then the quarters and what waits for a person.
fn state_lines(cx: &DrawContext, status: &Status, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let health = &status.health;
    let state = mark(health.state, theme);
    let sentence = match &health.stop {
        Some(stop) => {
            format!(
                "{} Nothing closes until someone resumes it: {}",
                live::stop_with_its_cause(stop),
                cx.key(Action::Resume)
            )
        }
        None => live::state(health),
    };
    let mut lines = labelled(state.clone(), 2, &sentence, width, state.style);
    let mut quarters = vec![Span::raw("  ")];
    for quarter in health.last_quarter.iter().chain(&health.quarter) {
        quarters.extend([Span::raw(format!("{} ", quarter.name())), mark(quarter.state, theme)]);
        quarters.push(Span::raw(format!(" {}   ", quarter.state.name())));
    }
    if health.stop.is_none() && health.quarter.is_some() {
        let level = meter(health.alarm, 8);
        let track = "·".repeat(8 - level.chars().count());
        quarters.extend([Span::styled("way to a stop ", theme.quiet()), Span::styled(level, theme.caution())]);
        quarters.push(Span::styled(track, theme.quiet()));
    }
    lines.extend(health.quarter.map(|_| Line::from(quarters)));
    if let Some(behind) = live::behind(&health.waiting) {
        let warning = live::days_until_stop(&health.waiting)
            .map(|days| format!(" Unchecked, it stops in {}.", counted(days, "day")));
        let style = if warning.is_some() { theme.caution() } else { theme.text() };
        let text = behind + &warning.unwrap_or_default();
        lines.extend(labelled(Span::raw(""), 2, &text, width, style));
    }
    lines
}

/// What is new, who changed what, and the policy with its sums.
fn record_lines(cx: &DrawContext, status: &Status, width: usize) -> Vec<Line<'static>> {
    let theme = cx.theme;
    let mut lines = Vec::new();
    if !status.new.is_empty() || !status.drift.is_empty() {
        lines.push(heading("New, and kept open", width, theme));
    }
    for new in &status.new {
        lines.extend(wrapped(&capitalised(&live::novelty_count(new)), width, theme.caution()));
    }
    for drift in &status.drift {
        lines.extend(wrapped(&live::drift(drift), width, theme.text()));
    }
    lines.push(heading("Who changed what", width, theme));
    for event in status.events.iter().rev() {
        let day = event.stamp.at.strftime("%Y-%m-%d");
        let label = Span::styled(format!("{day}  {}", padded(live::actor(event), LABELS)), theme.quiet());
        let style = if matches!(event.kind, EventKind::Stopped(_)) { theme.caution() } else { theme.text() };
        lines.extend(labelled(label, 13 + LABELS, &live::event(event, status), width, style));
    }
    let Some(policy) = status.latest_policy() else { return lines };
    let totals = &status.totals;
    let saved = format!("{} hours, less {} spent checking", amount(totals.hours_saved), amount(totals.hours_checking));
    lines.push(heading("In all", width, theme));
    for (label, text) in [
        ("rule", policy.policy.in_words.clone()),
        ("sign-off", live::sign_off(&policy.sign_off)),
        ("closed", format!("{} of {}", count(totals.closed), counted(totals.closed + totals.escalated, "item"))),
        ("saved", saved),
        ("missed", format!("{}. {}", live::missed(totals), live::grounds(totals))),
    ] {
        lines.extend(labelled(Span::styled(label, theme.quiet()), LABELS, &text, width, theme.text()));
    }
    lines
}

fn ask_to_stop(cx: &mut Context) {
    const HELP: &str = "Nothing closes until someone resumes it. Say why; the note is kept with your name.";
    cx.open(Prompt::new("Stop the policy", HELP, "", |note, cx| {
        cx.run(Command::Stop(note.to_owned()));
        Ok(())
    }));
}

fn ask_to_resume(cx: &mut Context) {
    const HELP: &str = "Items close again from the next run. Say what was mended; the note is kept with your name.";
    cx.open(Prompt::new("Resume the policy", HELP, "", |note, cx| {
        ensure!(!note.trim().is_empty(), "resuming needs a note that says what was mended");
        cx.run(Command::Resume(note.to_owned()));
        Ok(())
    }));
}

fn ask_to_report(cx: &mut Context) {
    const HELP: &str = "Two pages for a manager or an auditor, from the store alone.";
    cx.open(saving::prompt("Write the status report", HELP, "status.html", |cx| {
        let request = cx.state.evaluation().request.clone();
        Ok(FileWriter::new(OutputKind::Page, move |output| {
            let status = reading::status(&request)?.ok_or_eyre("no policy has run on this queue's store")?;
            output.write(html::status::page(&status, &request.needed_store_path()?)?.as_bytes())?;
            Ok(format!("Wrote {}.", output.path().display()))
        }))
    }));
}
