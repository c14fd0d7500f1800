//! The queue view: the list of items under the matrix, or beside a reading pane, and what is done with them.

use cutline_app::state::{Event, Served};
use cutline_core::policy::Outcome;
use ratatui::layout::{Constraint, Layout, Rect};

use crate::action::Action;
use crate::actions::{item, layout, listing, reviewing, saving, serving};
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::Motion;
use crate::screen::Screen;
use crate::ui_state::Posture;
use crate::widgets::footer::{self, hint, hints};
use crate::widgets::pane::ReadingPane;
use crate::widgets::{progress, table};

/// From this width on, the pane stands beside the list and not under it.
const SIDE_BY_SIDE: u16 = 116;
/// The lines that the list keeps when a panel stands under it.
const LEAST_LIST: u16 = 10;

/// The list itself is shared with other views, so this holds only how the current item is read.
#[derive(Default)]
pub(crate) struct QueueView {
    pane: ReadingPane,
    /// The item under the cursor has the whole screen.
    is_open: bool,
}

impl QueueView {
    /// With an item open, up and down move through its text, and left and right to its neighbours.
    fn update_open_item(&mut self, action: Action, cx: &mut Context) -> bool {
        match action {
            Action::Back | Action::Open | Action::Detail | Action::Quit => self.is_open = false,
            Action::Bar(way) => cx.list.go(Motion::Line(way.sign())),
            Action::Move(Motion::Line(lines) | Motion::Wheel(lines)) => self.pane.scroll(lines, cx),
            Action::Move(Motion::Page(pages)) => self.pane.scroll(pages * cx.drawn.pane_page as isize, cx),
            Action::Move(Motion::Last) => self.pane.scroll(isize::MAX, cx),
            Action::Move(_) => self.pane.scroll(isize::MIN, cx),
            _ => return false,
        }
        true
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

impl View for QueueView {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        if self.is_open && self.update_open_item(action, cx) {
            return true;
        }
        let opens_in_pane =
            cx.ui.posture() == Posture::Working && cx.list.listing().fold_at(cx.list.cursor().at).is_none();
        match action {
            Action::Move(motion) => cx.list.go(motion),
            Action::Click(index) if index != cx.list.cursor().at => cx.list.go(Motion::To(index)),
            Action::Click(_) | Action::Open if !opens_in_pane => cx.list.open(),
            Action::Click(_) | Action::Open | Action::Detail => self.is_open = true,
            Action::Back => cx.list.back(),
            Action::ScrollText(steps) => self.pane.scroll(steps * (cx.drawn.pane_page as isize / 2).max(1), cx),
            Action::CopyId => item::copy_id(cx),
            Action::OpenLink => item::open_link(cx),
            Action::SaveReport if cx.state.serving().is_likeliest() => serving::report_reading(cx),
            Action::Export => cx.attempt(saving::export_items),

            Action::Search => listing::search(cx),
            Action::Filter => listing::filter(cx),
            Action::ChooseField => listing::fold(cx),
            Action::NextSort => listing::next_sort(cx),
            Action::ChooseSort => listing::choose_sort(cx),
            Action::ReverseSort => listing::sort_by(cx.list.query().sort.clone(), cx),
            Action::Heading(index) => listing::sort_by_column(index, cx),
            Action::UnreviewedOnly => cx.change_query(|query| query.unreviewed = !query.unreviewed),
            Action::ChooseColumns => layout::choose_columns(cx),

            Action::Select => cx.list.select(),
            Action::SelectAll => cx.list.select_all(),
            Action::Review(judgement) => reviewing::review(judgement, cx),
            Action::Note => reviewing::note(cx),
            Action::Tag => reviewing::tag(cx),
            // These actions work in every view, but their result would be hidden behind an open item.
            Action::Posture | Action::OpenCell(_) | Action::NextCell(_) => {
                self.is_open = false;
                return false;
            }
            _ => return false,
        }
        true
    }

    fn notice(&mut self, event: &Event, _: &mut Context) {
        if matches!(event, Event::RowsChanged) {
            *self = QueueView::default();
        }
    }

    fn refresh(&mut self, cx: &mut Context) {
        self.is_open &= cx.list.current().is_some();
        if self.is_open || cx.ui.posture() == Posture::Working {
            self.pane.refresh(cx);
        }
    }

    fn controls(&self, cx: &DrawContext, screen: Rect) -> Controls {
        let is_expanded = cx.list.current().is_some_and(|row| cx.list.is_expanded(row));
        match cx.ui.posture() {
            _ if self.is_open => Controls::None,
            Posture::Working => Controls::Line,
            Posture::Tuning if is_expanded && screen.height < 34 => Controls::Compact,
            Posture::Tuning => Controls::Full,
        }
    }

    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        if self.is_open {
            // The list still fetches the items around the open item.
            let window = cx.list.cursor().window(cx.list.listing().rows.len(), cx.list.page());
            screen.drawn.list_window = Some((window.start, cx.list.page()));
            return self.pane.draw(screen, cx, area, true);
        }
        let rows = cx.list.listing().rows.len();
        let has_panel = cx.state.serving().is_likeliest()
            && cx.ui.posture() == Posture::Working
            && rows > 0
            && area.width >= SIDE_BY_SIDE
            && area.height >= progress::PANEL + LEAST_LIST;
        let area = if has_panel { area } else { progress::draw_above(screen, cx, area) };
        if cx.ui.posture() == Posture::Tuning || rows == 0 || area.height < 12 {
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
        if self.is_open {
            open_item_hints(cx)
        } else if !cx.list.selected().is_empty() {
            selection_hints(cx)
        } else if cx.ui.posture() == Posture::Working {
            working_hints(cx)
        } else {
            tuning_hints(cx)
        }
    }
}

/// The keys for finding items, which end the footer of either posture.
const FINDING: [(Action, &str); 4] = [
    (Action::Search, "search"),
    (Action::Filter, "filter"),
    (Action::NextSort, "sort"),
    (Action::ChooseColumns, "columns"),
];

/// The keys while one item has the whole screen.
fn open_item_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = vec![hint(Action::Back, "back"), footer::sideways("item")];
    all.extend(footer::reviewing(cx));
    all.extend(hints(&[(Action::Note, "note"), (Action::Tag, "tag")]));
    all.push(footer::upright("scroll"));
    all.extend(hints(&[(Action::OpenLink, "link"), (Action::CopyId, "copy id")]));
    all
}

/// The keys while items are selected.
fn selection_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = footer::reviewing(cx);
    all.extend(hints(&[(Action::Note, "note"), (Action::Tag, "tag")]));
    all.extend(hints(&[(Action::SelectAll, "all"), (Action::Back, "unselect")]));
    all
}

/// Reviewing comes first, and then the keys that suit what is being served.
fn working_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = footer::reviewing(cx);
    if cx.list.query().widened().is_some() {
        all.push(hint(Action::Back, "back"));
    }
    let undo = (Action::Undo, "undo");
    let note = (Action::Note, "note");
    all.extend(match cx.state.serving().served() {
        Some(Served::Likeliest { .. }) => hints(&[
            undo,
            (Action::Progress, "progress"),
            note,
            (Action::SaveReport, "record"),
            (Action::Likeliest, "off"),
        ]),
        Some(Served::Plan { .. }) => hints(&[undo, note, (Action::Plan, "pause")]),
        None => hints(&[
            note,
            (Action::Posture, "tune"),
            undo,
            (Action::Open, "open"),
            (Action::UnreviewedOnly, "unreviewed"),
            (Action::Likeliest, "likeliest"),
        ]),
    });
    all.extend(hints(&FINDING));
    all.push(hint(Action::Tag, "tag"));
    all
}

/// The sliders come first. The keys for reviewing are shown only to a user who has begun to review.
fn tuning_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = Vec::new();
    if cx.list.query().widened().is_some() {
        all.push(hint(Action::Back, "back"));
    } else if cx.is_demo {
        all.push(hint(Action::Tour, "tour"));
    }
    all.extend(footer::sliders(cx));
    if cx.state.is_reviewing() {
        all.extend(footer::reviewing(cx).into_iter().take(2));
    }
    all.extend(hints(&[
        (Action::Posture, "read"),
        (Action::OpenCell(Outcome::Missed), "missed"),
        (Action::Open, "why"),
    ]));
    all.extend(footer::signing());
    all.extend(hints(&FINDING));
    all
}
