//! The items of a history that a learned score or a selection has set aside. They have no row in the queue on screen,
//! so they stand in a panel of their own, and can be read but not decided.

use std::sync::Arc;

use cutline_app::state::{Content, Derived, Lane, Topic};
use cutline_core::queue::{is_hidden, shown_name};
use cutline_engine::dataset::context::{ContextIndex, Happening};
use cutline_engine::dataset::plain_text::plain_fields;
use cutline_engine::explain::format::counted;
use ratatui::layout::Rect;

use super::context::truth_in_words;
use crate::action::Action;
use crate::component::{Context, DrawContext};
use crate::cursor::{Cursor, Motion};
use crate::list::one_line;
use crate::screen::{Screen, Target};
use crate::text::facts;
use crate::widgets::cells::severity_of;
use crate::words::local_time;

/// How many of the items show at once.
const PAGE: usize = 6;

/// The items on screen, from the `first` of them, and the fields of the item under the cursor.
struct Window {
    first: usize,
    items: Vec<Happening>,
    fields: Vec<(String, String)>,
}

pub(super) struct SetAside {
    index: Arc<ContextIndex>,
    places: Arc<Vec<u32>>,
    cursor: Cursor,
    /// The cursor has moved here from the end of the list above.
    pub(super) has_cursor: bool,
    /// How far the fields are scrolled.
    top: usize,
    window: Derived<Cursor, Window>,
}

impl SetAside {
    /// `None` without any item.
    pub(super) fn of(places: Arc<Vec<u32>>, index: Arc<ContextIndex>) -> Option<SetAside> {
        let window = Derived::new("set aside", Lane::Newest);
        (!places.is_empty()).then(|| SetAside {
            index,
            places,
            cursor: Cursor::default(),
            has_cursor: false,
            top: 0,
            window,
        })
    }

    /// Takes the moves that lead into the panel, and all keys about an item while the cursor is here.
    pub(super) fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        let is_at_end = cx.list.cursor().at + 1 >= cx.list.listing().rows.len();
        match action {
            Action::Choose(place, _) => self.go(Motion::To(place)),
            Action::Move(Motion::Line(1)) if !self.has_cursor && is_at_end => self.go(Motion::First),
            _ if !self.has_cursor => return false,
            Action::Move(Motion::Line(-1)) if self.cursor.at == 0 => self.has_cursor = false,
            Action::Move(motion) => self.go(motion),
            Action::ScrollText(steps) => {
                self.top = self.top.saturating_add_signed(steps * 5).min(cx.drawn.pane_overflow);
            }
            Action::Open | Action::Detail | Action::Bar(_) | Action::NextField(_) => {}
            Action::Review(_)
            | Action::Dismiss
            | Action::Claim
            | Action::Snooze
            | Action::Note
            | Action::Tag
            | Action::Own(_)
            | Action::AddException
            | Action::Select
            | Action::CopyId
            | Action::OpenLink => {
                cx.fail("This item is set aside, so it can only be read here.");
            }
            _ => {
                self.has_cursor &= !matches!(action, Action::Click(_));
                return false;
            }
        }
        true
    }

    fn go(&mut self, motion: Motion) {
        self.has_cursor = true;
        self.top = 0;
        self.cursor.go(motion, self.places.len(), PAGE);
    }

    pub(super) fn refresh(&mut self, cx: &mut Context) {
        let queue = &cx.state.evaluation().queue;
        let shown = self.cursor.window(self.places.len(), PAGE);
        let current = self.places[self.cursor.at] as usize;
        cx.derive(&mut self.window, Topic::Rows, self.cursor, || {
            let index = self.index.clone();
            let places = self.places.clone();
            let queue = queue.clone();
            move || {
                let fields = plain_fields(&index.all.record(current)?);
                Ok(Window { first: shown.start, items: index.happenings(&queue, &places[shown])?, fields })
            }
        });
    }

    /// The height of the panel, with its border.
    pub(super) fn height(&self) -> u16 {
        self.places.len().min(PAGE) as u16 + 2
    }

    pub(super) fn draw_list(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let theme = cx.theme;
        let why = if cx.evaluation.labels_set_aside().is_some() { "the score learned from" } else { "not measured" };
        let inner = screen.panel(area, "Set aside", &format!("{} {why}", counted(self.places.len() as u64, "item")));
        let Some(Window { first, items, .. }) = self.window.latest() else { return };
        let skipped = (self.cursor.at + 1).saturating_sub(first + usize::from(inner.height));
        for (line, (place, item)) in (*first..).zip(items).skip(skipped).enumerate() {
            let is_current = self.has_cursor && place == self.cursor.at;
            let time = item.time.map(|time| local_time(cx.evaluation, time.timestamp())).unwrap_or_default();
            let mut pen = screen.pen(inner, line);
            pen.row_button(Action::Choose(place, 0)).put(if is_current { "▸ " } else { "  " }, theme.accent());
            pen.put(&time, theme.quiet()).skip(1);
            if let Some((severity, style)) = severity_of(cx, item.level) {
                pen.left(&severity, 9, style);
            }
            if cx.state.may_show(Content::Conclusions) {
                let (truth, style) = truth_in_words(cx, item.truth);
                pen.left(truth, cx.terms.benign.len() + 1, style);
            }
            pen.put(&one_line(&item.title), theme.text());
            if is_current {
                screen.highlight(inner, line);
            }
        }
        screen.scrollbar(inner, *first, inner.height.into(), self.places.len());
    }

    /// The fields of the item under the cursor, in the place of the reading pane.
    pub(super) fn draw_item(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let inner = screen.panel(area, "Set aside", "read only");
        screen.target(area, Target::Text);
        let hidden = cx.state.hidden_fields();
        let fields = self.window.latest().map_or(&[][..], |window| &window.fields).iter();
        let shown = fields.filter(|(name, _)| !is_hidden(name, &hidden));
        let rows: Vec<(String, String)> = shown.map(|(name, text)| (shown_name(name), text.clone())).collect();
        let lines = facts(&rows, inner.width.into(), cx.theme);
        screen.drawn.pane_overflow = lines.len().saturating_sub(inner.height.into());
        let top = self.top.min(screen.drawn.pane_overflow);
        screen.lines(inner, &lines[top..]);
        screen.scrollbar(inner, top, inner.height.into(), lines.len());
    }
}
