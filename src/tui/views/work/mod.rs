//! The Work view answers one question: what needs me now? It sets the list beside the item under the cursor.

use cutline_app::state::{Event, Served};
use ratatui::layout::{Constraint, Layout, Rect};

use super::whole_item::WholeItem;
use crate::action::Action;
use crate::actions::on_list;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::screen::Screen;
use crate::widgets::footer::{self, hint, hints};
use crate::widgets::pane::ReadingPane;
use crate::widgets::{progress, table};

/// From this width on, the pane stands beside the list and not under it.
const SIDE_BY_SIDE: u16 = 116;
/// The lines that the list keeps when a panel stands under it.
const LEAST_LIST: u16 = 10;

/// The list itself is shared with other panels, so this holds only how the current item is read.
#[derive(Default)]
pub(crate) struct Work {
    pane: ReadingPane,
    whole: WholeItem,
}

impl Work {
    /// Opens the fold under the cursor, or gives the item there the whole screen.
    fn open(&mut self, cx: &mut Context) {
        if cx.list.listing().fold_at(cx.list.cursor().at).is_some() {
            cx.list.open();
        } else {
            self.whole.is_open = true;
        }
    }
}

/// The height of the list when it stands over the pane. Where texts run long, as abstracts do, the list keeps only the
/// item's neighbours.
fn list_height(cx: &DrawContext, area: Rect) -> u16 {
    let usual = area.height * 2 / 5;
    let longest = cx.list.profile().fields.iter().map(|field| field.width).max().unwrap_or(0);
    let is_long = longest / usize::from(area.width) > usize::from(area.height - usual);
    if is_long { (area.height / 4).max(6).min(usual) } else { usual }
}

impl View for Work {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        if self.whole.update(action, cx) {
            return true;
        }
        match action {
            Action::Click(index) if index == cx.list.cursor().at => self.open(cx),
            Action::Open => self.open(cx),
            Action::Detail => self.whole.is_open = true,
            Action::ScrollText(steps) => self.pane.scroll(steps * (cx.drawn.pane_page as isize / 2).max(1), cx),
            _ => return on_list::update(action, cx),
        }
        true
    }

    fn notice(&mut self, event: &Event, _: &mut Context) {
        if matches!(event, Event::RowsChanged) {
            *self = Work::default();
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.whole.refresh(cx);
        self.pane.refresh(cx);
    }

    fn controls(&self, _: &DrawContext, _: Rect) -> Controls {
        if self.whole.is_open { Controls::None } else { Controls::Line }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        if self.whole.is_open {
            return self.whole.draw(screen, cx, area);
        }
        let rows = cx.list.listing().rows.len();
        let has_panel = cx.state.serving().is_likeliest()
            && rows > 0
            && area.width >= SIDE_BY_SIDE
            && area.height >= progress::PANEL + LEAST_LIST;
        let area = if has_panel { area } else { progress::draw_above(screen, cx, area) };
        if rows == 0 || area.height < 12 {
            return table::draw(screen, cx, area);
        }
        let [list, pane] = if area.width >= SIDE_BY_SIDE {
            Layout::horizontal([Constraint::Fill(1), Constraint::Length((area.width / 2).min(104))]).areas(area)
        } else {
            let height = list_height(cx, area).min(rows.min(99) as u16 + 3);
            Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
        };
        let [list, panel] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(if has_panel { progress::PANEL } else { 0 })])
                .areas(list);
        table::draw(screen, cx, list);
        if has_panel {
            progress::panel(screen, cx, panel);
        }
        self.pane.draw(screen, cx, pane, false);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        if self.whole.is_open {
            WholeItem::hints(cx)
        } else if cx.list.selected().is_empty() {
            working_hints(cx)
        } else {
            footer::selection(cx)
        }
    }
}

/// Reviewing comes first, and then the keys that suit what is being served.
fn working_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = footer::reviewing(cx);
    if cx.list.query().widened().is_some() {
        all.push(hint(Action::Back, "back"));
    }
    all.extend(hints(&[(Action::Note, "note"), (Action::Undo, "undo")]));
    all.extend(match cx.state.serving().served() {
        Some(Served::Likeliest { .. }) => hints(&[(Action::Progress, "progress"), (Action::SaveReport, "record")]),
        Some(Served::Plan { .. }) => hints(&[(Action::Plan, "pause")]),
        None => hints(&[(Action::Open, "open"), (Action::Likeliest, "likeliest")]),
    });
    all.extend(footer::finding());
    all
}
