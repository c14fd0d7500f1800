//! The queue view: the list of items, and what is done with them.

use ratatui::layout::Rect;

use crate::explain::format::inert;
use crate::policy::{Cut, Outcome};
use crate::store::Judgement;
use crate::tui::action::Action;
use crate::tui::actions::{listing, reviewing, saving};
use crate::tui::component::{Context, DrawContext, Effect, Hint, View};
use crate::tui::cursor::Motion;
use crate::tui::dialogs::{ItemPage, Tour};
use crate::tui::list::Sort;
use crate::tui::screen::Screen;
use crate::tui::terminal::TerminalCommand;
use crate::tui::widgets::footer::{self, hint};
use crate::tui::widgets::table;

pub struct QueueView;

impl View for QueueView {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        match action {
            Action::Move(motion) => cx.list.go(motion),
            Action::Click(index) if index != cx.list.cursor().at => cx.list.go(Motion::To(index)),
            Action::Click(_) | Action::Open => cx.list.open(),
            Action::Back => cx.list.back(),
            Action::Detail if cx.list.current().is_some() => cx.open(ItemPage::default()),
            Action::CopyId => copy_id(cx),
            Action::Export => cx.attempt(saving::export_items),

            Action::Search => listing::search(cx),
            Action::Filter => listing::filter(cx),
            Action::ChooseField => listing::fold(cx),
            Action::NextSort => listing::next_sort(cx),
            Action::ReverseSort => listing::sort_by(cx.list.query().sort, cx),
            Action::Heading(index) => listing::sort_by(Sort::ALL.get(index).copied().unwrap_or_default(), cx),
            Action::UnreviewedOnly => cx.change_query(|query| query.unreviewed = !query.unreviewed),

            Action::Select => cx.list.select(),
            Action::SelectAll => cx.list.select_all(),
            Action::Review(judgement) => reviewing::review(judgement, cx),
            Action::Note => reviewing::note(cx),
            _ => return false,
        }
        true
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        table::draw(screen, cx, area);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        let tour = (cx.is_demo && Tour::suits(cx.state)).then(|| hint(Action::Tour, "tour"));
        let back = cx.list.query().widened().map(|_| hint(Action::Back, "back"));
        let tuning = [footer::sliders(), vec![hint(Action::OpenCell(Outcome::Missed), "missed")]].concat();
        if !cx.list.selected().is_empty() {
            let more = vec![hint(Action::Note, "note"), hint(Action::SelectAll, "all"), hint(Action::Back, "unselect")];
            return [footer::reviewing(), more].concat();
        }
        if cx.state.is_reviewing() || cx.evaluation.cut == Cut::Nothing {
            let working = vec![
                hint(Action::Undo, "undo"),
                hint(Action::Open, "expand"),
                hint(Action::UnreviewedOnly, "unreviewed"),
                hint(Action::Note, "note"),
                hint(Action::Detail, "detail"),
                hint(Action::Select, "select"),
                hint(Action::ChooseField, "fold"),
                hint(Action::Filter, "filter"),
            ];
            return [footer::reviewing(), Vec::from_iter(back), working, tuning].concat();
        }
        let reading =
            [hint(Action::Open, "expand"), ([Judgement::Real, Judgement::Benign].map(Action::Review).into(), "review")];
        let more = [
            hint(Action::Search, "search"),
            hint(Action::Filter, "filter"),
            hint(Action::NextSort, "sort"),
            hint(Action::Detail, "detail"),
        ];
        let signing = footer::signing();
        [&Vec::from_iter(back.or(tour))[..], &tuning, &reading, &signing[..1], &more, &signing[1..]].concat()
    }
}

fn copy_id(cx: &mut Context) {
    let Some(item) = cx.list.current().and_then(|row| cx.list.item(row)) else { return };
    let id = inert(&cx.state.evaluation().queue.id_of(&item.record)).into_owned();
    cx.tell(&format!("Copied {id}"));
    cx.effects.push(Effect::Terminal(TerminalCommand::Copy(id)));
}
