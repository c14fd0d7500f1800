//! Tune's first panel: the items under the sliders and the boxes. A row opens in place to show why it stands there.

use cutline_app::state::Event;
use cutline_core::policy::Outcome;
use ratatui::layout::Rect;

use super::whole_item::WholeItem;
use crate::action::Action;
use crate::actions::on_list;
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::screen::Screen;
use crate::widgets::footer::{self, hint, hints};
use crate::widgets::{progress, table};

/// The list itself is shared with other panels, so this holds only how the current item is read.
#[derive(Default)]
pub(crate) struct Items {
    whole: WholeItem,
}

impl View for Items {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        if self.whole.update(action, cx) {
            return true;
        }
        match action {
            Action::Click(index) if index == cx.list.cursor().at => cx.list.open(),
            Action::Open => cx.list.open(),
            Action::Detail | Action::ScrollText(1) => self.whole.is_open = true,
            _ => return on_list::update(action, cx),
        }
        true
    }

    fn notice(&mut self, event: &Event, _: &mut Context) {
        if matches!(event, Event::RowsChanged) {
            *self = Items::default();
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.whole.refresh(cx);
        let is_listed = !cx.list.is_pending() && cx.list.listing().query == *cx.list.query();
        if is_listed && std::mem::take(&mut cx.ui.opens_row) {
            cx.list.collapse();
            cx.list.open();
        }
    }

    fn controls(&self, _: &DrawContext, _: Rect) -> Controls {
        if self.whole.is_open { Controls::None } else { Controls::Full }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        if self.whole.is_open {
            return self.whole.draw(screen, cx, area);
        }
        let area = progress::draw_above(screen, cx, area);
        table::draw(screen, cx, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        if self.whole.is_open {
            WholeItem::hints(cx)
        } else if cx.list.selected().is_empty() {
            tuning_hints(cx)
        } else {
            footer::selection(cx)
        }
    }
}

/// The sliders come first. The keys for reviewing are shown only to a user who has begun to review.
fn tuning_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = Vec::new();
    if cx.list.query().widened().is_some() {
        all.push(hint(Action::Back, "back"));
    } else if cx.is_demo {
        all.push(hint(Action::Tour, "tour"));
    }
    if !cx.evaluation.can_close() {
        all.extend(hints(&[(Action::Learn, "learn a score"), (Action::Mapping, "mapping"), (Action::Open, "open")]));
        return [all, footer::finding()].concat();
    }
    all.extend(footer::sliders(cx));
    all.extend(hints(&[(Action::Open, "why"), (Action::OpenCell(Outcome::Missed), "missed")]));
    if cx.state.is_reviewing() {
        all.extend(footer::reviewing(cx).into_iter().take(2));
    }
    all.extend(footer::next_panel(cx));
    all.extend(footer::signing());
    all.extend(footer::finding());
    all
}
