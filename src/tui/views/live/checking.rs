//! The sample, put before a person one closure at a time, the oldest first.
//!
//! The check is always blind: nothing that a triager, a model or an earlier label said of the item shows until it has
//! been judged. One key judges it and brings the next.

use std::sync::Arc;

use cutline_app::state::live::{Waiting, WaitingClosure};
use cutline_app::state::{Command, Derived, Event, Lane, Topic};
use cutline_engine::explain::format::{count, counted};
use cutline_engine::store::{Closure, Judgement};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::action::Action;
use crate::component::{Context, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::screen::Screen;
use crate::text::{facts, wrapped};
use crate::widgets::footer::{self, hint};
use crate::words::local_time;

/// Longer lines are hard to read.
const WIDEST_TEXT: usize = 110;

pub(super) struct Checking {
    waiting: Derived<(), Waiting>,
    /// What was judged in this sitting, in order. The store's list lags behind the keys, and must not bring one back.
    answers: Vec<(Arc<Closure>, Judgement)>,
    /// The closure on screen. It stays there when the store's list changes, so a key never judges one that was not seen.
    shown: Option<Arc<WaitingClosure>>,
    /// The first line shown of its fields.
    top: usize,
}

impl Default for Checking {
    fn default() -> Checking {
        Checking { waiting: Derived::new("checking", Lane::Writes), answers: Vec::new(), shown: None, top: 0 }
    }
}

impl Checking {
    fn is_answered(&self, closure: &Closure) -> bool {
        self.answers.iter().any(|(answered, _)| answered.entry.subject.identity == closure.entry.subject.identity)
    }

    /// How many closures wait, less those that have been judged since the store was read.
    fn left(&self) -> u64 {
        let Some(waiting) = self.waiting.get() else { return 0 };
        waiting.total - waiting.oldest.iter().filter(|own| self.is_answered(&own.closure)).count() as u64
    }

    fn show_next(&mut self) {
        let oldest = self.waiting.get().map_or(&[][..], |waiting| &waiting.oldest);
        self.shown = oldest.iter().find(|own| !self.is_answered(&own.closure)).cloned();
        self.top = 0;
    }

    /// What there is to say when no closure is on screen.
    fn ending(&self, cx: &DrawContext) -> String {
        if self.answers.is_empty() {
            return "No closure waits for a check. Each run marks a random share of its closures, and they come here."
                .to_owned();
        }
        let real = self.answers.iter().filter(|(_, judgement)| *judgement == Judgement::Real).count() as u64;
        let checked = counted(self.answers.len() as u64, "closure");
        let back = cx.key(Action::Back);
        format!("You checked {checked}, and found {} {}. {back} shows what that means.", count(real), cx.terms.real)
    }

    /// The last judgement, and what the triager had said, which may now be known.
    fn last_answer(&self, cx: &DrawContext, width: usize) -> Vec<Line<'static>> {
        let Some((closure, judgement)) = self.answers.last() else { return Vec::new() };
        let entry = &closure.entry;
        let is_miss = *judgement == Judgement::Real;
        let miss = if is_miss { ", so it was MISSED" } else { "" };
        let said = entry.reason().map(|reason| format!(" The triager said: \"{reason}\"")).unwrap_or_default();
        let call = cx.terms.judgement(*judgement);
        let text = format!("{} was {call}{miss}. {} undoes that.{said}", entry.subject.id, cx.key(Action::Undo));
        wrapped(&text, width, if is_miss { cx.theme.bad() } else { cx.theme.quiet() })
    }
}

impl View for Checking {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let page = cx.drawn.pane_page as isize;
        let lines = match action {
            Action::Review(judgement) => {
                if let Some(shown) = self.shown.take() {
                    cx.run(Command::CheckClosure(shown.closure.clone(), judgement));
                    self.answers.push((shown.closure.clone(), judgement));
                    self.show_next();
                }
                return true;
            }
            Action::Move(Motion::Line(lines)) | Action::ScrollText(lines) => lines,
            Action::Move(Motion::Page(pages)) => pages * page,
            _ => return false,
        };
        self.top = self.top.saturating_add_signed(lines).min(cx.drawn.pane_overflow);
        true
    }

    /// After an undo or a failed write the store knows best, so the list is read again.
    fn notice(&mut self, event: &Event, _: &mut Context) {
        match event {
            Event::Undone { .. } => _ = self.answers.pop(),
            Event::Failed(_) => self.answers.clear(),
            _ => return,
        }
        *self = Checking { answers: std::mem::take(&mut self.answers), ..Checking::default() };
    }

    fn refresh(&mut self, cx: &mut Context) {
        let state = cx.state;
        let Ok(log) = state.reviews().log() else { return };
        cx.derive(&mut self.waiting, Topic::Store, (), || {
            let hidden = state.evaluation().telling_fields().all();
            move || log.with(|log| Waiting::read(log, &hidden))
        });
        if self.shown.is_none() {
            self.show_next();
        }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let is_read = self.waiting.get().is_some();
        let subtitle = if self.left() > 0 { format!("{} left · blind", count(self.left())) } else { String::new() };
        let inner = screen.panel(area, "Check", &subtitle);
        let width = usize::from(inner.width).min(WIDEST_TEXT);
        let Some(shown) = &self.shown else {
            let ending = if is_read { self.ending(cx) } else { "Reading the store…".to_owned() };
            let lines = [wrapped(&ending, width, cx.theme.text()), vec![Line::default()], self.last_answer(cx, width)];
            return screen.lines(inner, &lines.concat());
        };
        let mut foot = vec![Line::default(), question(cx)];
        foot.extend(self.last_answer(cx, width).into_iter().take(2));
        let lines = card(cx, shown, width);
        let room = usize::from(inner.height).saturating_sub(foot.len());
        let body = Rect { height: room.min(lines.len()) as u16, ..inner };
        let overflow = lines.len().saturating_sub(room);
        let top = self.top.min(overflow);
        screen.lines(body, &lines[top..]);
        screen.scrollbar(body, top, room, lines.len());
        screen.lines(Rect { y: body.bottom(), height: inner.height - body.height, ..inner }, &foot);
        screen.drawn.pane_overflow = overflow;
        screen.drawn.pane_page = room;
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let mut hints = if self.shown.is_some() { footer::reviewing(cx) } else { Vec::new() };
        hints.extend((!self.answers.is_empty()).then(|| hint(Action::Undo, "undo")));
        hints.push(hint(Action::Back, "status"));
        hints
    }
}

/// The item as it was when it was closed.
fn card(cx: &DrawContext, shown: &WaitingClosure, width: usize) -> Vec<Line<'static>> {
    let closure = &shown.closure;
    let subject = &closure.entry.subject;
    let mut lines = wrapped(subject.title.as_ref().unwrap_or(&subject.id), width, cx.theme.strong());
    let closed = format!("{} · closed {}", subject.id, local_time(cx.evaluation, closure.at));
    lines.extend(wrapped(&closed, width, cx.theme.quiet()));
    lines.push(Line::default());
    lines.extend(facts(&shown.fields, width, cx.theme));
    lines
}

fn question(cx: &DrawContext) -> Line<'static> {
    let mut spans = vec![Span::styled("Did it need a person?", cx.theme.strong())];
    for judgement in [Judgement::Real, Judgement::Benign, Judgement::Unsure] {
        spans.push(Span::raw(format!("   {} {}", cx.key(Action::Review(judgement)), cx.terms.judgement(judgement))));
    }
    spans.into()
}
