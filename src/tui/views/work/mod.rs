//! The Work view answers one question: what needs me now? It sets the inbox beside the item under the cursor, with
//! that item's context and precedent.
//!
//! | file | job |
//! |---|---|
//! | `lookups.rs` | works out the context and the precedent on a thread |
//! | `context.rs` | turns them into lines of the pane |
//! | `drill.rs`, `set_aside.rs` | go from a field to the items that share it |
//! | `dismissal.rs`, `assigning.rs` | dismiss, claim and snooze |
//! | `offer.rs` | the exception that several like decisions suggest |
//! | `saved_views.rs`, `hand_over.rs` | the menu of views, and the summary of a shift |

mod assigning;
mod context;
mod dismissal;
mod drill;
mod hand_over;
mod lookups;
mod offer;
mod saved_views;
mod set_aside;

use cutline_app::state::{Event, Served, TriageState};
use cutline_engine::dataset::context::Link;
use eyre::Result;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::text::Span;

use self::context::Beside;
use self::dismissal::Dismissal;
use self::drill::Drill;
use self::hand_over::HandOver;
use self::lookups::Lookups;
use self::offer::Offer;
use self::saved_views::SavedViews;
use super::whole_item::WholeItem;
use crate::action::Action;
use crate::actions::{exceptions, on_list};
use crate::component::{Context, Controls, DrawContext, Hint, View};
use crate::cursor::Way;
use crate::dialogs::NewException;
use crate::list::Query;
use crate::screen::Screen;
use crate::widgets::footer::{self, hint, hints};
use crate::widgets::pane::{Additions, ReadingPane};
use crate::widgets::{progress, table};

/// From this width on, the pane stands beside the list and not under it.
const SIDE_BY_SIDE: u16 = 116;
/// The lines that the list keeps when a panel stands under it.
const LEAST_LIST: u16 = 10;
/// From this height on, the pane has room for headings and for the timeline above the item's text.
const TALL_PANE: u16 = 24;

/// How the current item is read. The list itself belongs to the dashboard, since most actions work on it.
#[derive(Default)]
pub(crate) struct Work {
    pane: ReadingPane,
    whole: WholeItem,
    lookups: Lookups,
    drill: Drill,
    views: SavedViews,
    /// The row whose field the cursor is on, and that field's place among the pane's stops.
    field: Option<(u32, usize)>,
}

impl Work {
    /// The place of the field that the cursor is on, in the item at `row`.
    fn field_in(&self, row: Option<u32>) -> Option<usize> {
        self.field.filter(|(own, _)| Some(*own) == row).map(|(_, place)| place)
    }

    /// Steps through the fields. Past either end, the cursor is on the row again.
    fn next_field(&mut self, way: Way, cx: &Context) {
        let Some(row) = cx.list.current() else { return };
        let last = cx.drawn.stops.len().checked_sub(1);
        let place = match (self.field_in(Some(row)), way) {
            (None, Way::Up) => last.map(|_| 0),
            (None, Way::Down) => last,
            (Some(place), _) => place.checked_add_signed(way.sign()).filter(|&next| Some(next) <= last),
        };
        self.field = place.map(|place| (row, place));
    }

    /// Lists the items that share a field of the item that was last drawn, if that is still the current item.
    fn open_field(&mut self, place: usize, cx: &Context) {
        if let Some(stop) = cx.drawn.stops.get(place).filter(|_| cx.drawn.pane_row == cx.list.current()) {
            self.drill.open(stop.link.clone(), stop.name.clone(), Some(place));
        }
    }

    /// Opens what the cursor is on: a field, an incident, a fold, or else the item in full.
    fn open(&mut self, cx: &mut Context) {
        let Some(row) = cx.list.current() else { return };
        let listing = cx.list.listing();
        let at = cx.list.cursor().at;
        if let Some(place) = self.field_in(Some(row)) {
            self.open_field(place, cx);
        } else if let Some(gathered) = listing.gathered.as_ref().filter(|gathered| gathered.entries[at].rows > 1) {
            let incidents = &gathered.incidents;
            let value = cx.list.item(row).and_then(|item| item.record.text(&incidents.field));
            self.drill.open(Link::Incident(row), context::incident_name(incidents.noun, value), None);
        } else if listing.fold_at(at).is_some() {
            cx.list.open();
        } else {
            self.whole.is_open = true;
        }
    }

    /// Undoes one thing: the cursor on a field, a selection, a search or a filter, a step down, and then another view.
    fn back(&mut self, cx: &mut Context) {
        let is_in_aside = self.drill.set_aside.as_ref().is_some_and(|aside| aside.has_cursor);
        if self.field_in(cx.list.current()).is_some() && !is_in_aside {
            self.field = None;
        } else if !cx.list.selected().is_empty() || cx.list.query().widened().is_some() {
            cx.list.back();
        } else if self.drill.is_down() {
            let place = self.drill.back(cx);
            self.field = cx.list.sought().zip(place);
        } else if !is_at_home(cx.list.query(), cx.state) {
            let row = cx.list.current();
            cx.list.start_over(cx.state);
            cx.list.seek(row);
        }
    }

    /// The exception that the decisions about an item and its like suggest.
    fn offer(&self, row: Option<u32>, state: &TriageState) -> Option<Offer> {
        Offer::of(state, &self.lookups.of(row?)?.past)
    }

    /// Previews the offer for the current item, or else for the item that was just decided.
    fn add_exception(&self, cx: &mut Context) -> Result<()> {
        let offer = self.offer(cx.list.current(), cx.state).or_else(|| self.offer(cx.list.last_decided(), cx.state));
        let Some(Offer { exception, evidence, .. }) = offer else {
            exceptions::of_list(cx);
            return Ok(());
        };
        cx.state.evaluation().check_condition(&exception.when)?;
        cx.open(NewException::new(exception, exceptions::type_condition).with_evidence(evidence));
        Ok(())
    }

    /// Draws the offer that the last decision has led to on the last line of `area`, and returns the rest.
    fn draw_offer(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) -> Rect {
        let offer = self.offer(cx.list.last_decided(), cx.state);
        let Some(offer) = offer.filter(|_| self.offer(cx.list.current(), cx.state).is_none()) else { return area };
        let [rest, line] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(area);
        let said = Span::raw(format!("That makes {}. {}", offer.summary, cx.key(Action::AddException)));
        let long = vec![said.clone(), Span::raw(format!(" {}", offer.invitation()))];
        let short = vec![said, Span::raw(" previews an exception")];
        screen.pen(line.inner(Margin::new(1, 0)), 0).row_button(Action::AddException).first_fitting([long, short]);
        rest
    }

    fn draw_list(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let Some(aside) = &self.drill.set_aside else { return table::draw(screen, cx, area) };
        let height = aside.height().min(area.height / 2);
        let [list, under] = Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area);
        table::draw_with_cursor(screen, cx, list, !aside.has_cursor);
        aside.draw_list(screen, cx, under);
    }

    fn draw_pane(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        if let Some(aside) = self.drill.set_aside.as_ref().filter(|aside| aside.has_cursor) {
            return aside.draw_item(screen, cx, area);
        }
        let row = cx.list.current();
        let mut additions = Additions { field: self.field_in(row), has_stops: true, ..Additions::default() };
        if let Some(row) = row
            && let Some(item) = cx.list.item(row)
            && let Some(around) = self.lookups.of(row)
        {
            let is_tall = area.height >= TALL_PANE;
            Beside { cx, row, item, around, width: ReadingPane::text_width(area), is_tall }.add_to(&mut additions);
        }
        self.pane.draw(screen, cx, area, false, additions);
    }
}

/// Whether a list is the one that the view opens with, in whatever order.
fn is_at_home(query: &Query, state: &TriageState) -> bool {
    query.among.is_none() && query.tray == Query::inbox(state).tray
}

/// The height of the list when it stands over the pane. Where texts run long, as abstracts do, the list keeps only the
/// item's neighbours.
fn list_height(cx: &DrawContext, area: Rect) -> u16 {
    let usual = area.height * 2 / 5;
    let longest = cx.list.profile().fields.iter().map(|field| field.width).max().unwrap_or(0);
    let is_long = longest / usize::from(area.width) > usize::from(area.height - usual);
    if is_long { (area.height / 3).max(6).min(usual) } else { usual }
}

impl View for Work {
    fn update(&mut self, action: Action, cx: &mut Context) -> bool {
        self.drill.cancel();
        if self.whole.update(action, cx) || self.drill.set_aside.as_mut().is_some_and(|aside| aside.update(action, cx))
        {
            return true;
        }
        match action {
            Action::Click(index) if index == cx.list.cursor().at => {
                self.field = None;
                self.open(cx);
            }
            Action::Open => self.open(cx),
            Action::Back => self.back(cx),
            Action::Detail => self.whole.is_open = true,
            Action::Bar(way) | Action::NextField(way) => self.next_field(way, cx),
            Action::OpenField(place) => self.open_field(place, cx),
            Action::ScrollText(steps) => {
                self.field = None;
                self.pane.scroll(steps * (cx.drawn.pane_page as isize / 2).max(1), cx);
            }
            Action::Dismiss => {
                if let Some(dialog) = Dismissal::of_chosen(cx) {
                    cx.open(dialog);
                }
            }
            Action::Claim => assigning::claim(cx),
            Action::Snooze => assigning::snooze(cx),
            Action::AddException => cx.attempt(|cx| self.add_exception(cx)),
            Action::Views => self.views.open_menu(cx),
            Action::SaveView => saved_views::save(cx),
            Action::HandOver => cx.attempt(HandOver::open),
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
        self.lookups.refresh(cx);
        self.views.refresh(cx);
        if self.drill.refresh(self.lookups.index(), cx) {
            self.field = None;
        }
        if let Some(aside) = &mut self.drill.set_aside {
            aside.refresh(cx);
        }
    }

    /// The arrows walk the fields here, so no slider is shown.
    fn controls(&self, _: &DrawContext, _: Rect) -> Controls {
        Controls::None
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
        let area = self.draw_offer(screen, cx, area);
        if rows == 0 || area.height < 12 {
            return table::draw(screen, cx, area);
        }
        let [list, pane] = if area.width >= SIDE_BY_SIDE {
            Layout::horizontal([Constraint::Fill(1), Constraint::Length((area.width / 2).min(104))]).areas(area)
        } else {
            let own = list_height(cx, area).min(rows.min(99) as u16 + 3);
            let height = if self.drill.set_aside.is_some() { area.height / 2 } else { own };
            Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area)
        };
        let [list, panel] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(if has_panel { progress::PANEL } else { 0 })])
                .areas(list);
        self.draw_list(screen, cx, list);
        if has_panel {
            progress::panel(screen, cx, panel);
        }
        self.draw_pane(screen, cx, pane);
    }

    fn hints(&self, cx: &DrawContext) -> Vec<Hint> {
        if self.whole.is_open {
            WholeItem::hints(cx)
        } else if self.drill.set_aside.as_ref().is_some_and(|aside| aside.has_cursor) {
            vec![footer::upright("item"), hint(Action::Back, "back")]
        } else if self.field_in(cx.list.current()).is_some() {
            let own = [hint(Action::Open, "list its items"), footer::sideways("field"), hint(Action::Back, "leave")];
            [own.to_vec(), footer::reviewing(cx)].concat()
        } else if cx.list.selected().is_empty() {
            working_hints(cx)
        } else {
            footer::selection(cx)
        }
    }
}

/// Deciding comes first, and then the keys that suit what is being served.
fn working_hints(cx: &DrawContext) -> Vec<Hint> {
    let mut all = footer::reviewing(cx);
    let unsure = all.pop();
    if cx.list.query().widened().is_some() || !is_at_home(cx.list.query(), cx.state) {
        all.insert(0, hint(Action::Back, "back"));
    }
    let note_and_undo = hints(&[(Action::Note, "note"), (Action::Undo, "undo")]);
    match cx.state.serving().served() {
        Some(served) => {
            all.extend(unsure);
            all.extend(note_and_undo);
            all.extend(match served {
                Served::Likeliest { .. } => hints(&[(Action::Progress, "progress"), (Action::SaveReport, "record")]),
                Served::Plan { .. } => hints(&[(Action::Plan, "pause")]),
            });
        }
        None => {
            all.extend([hint(Action::Dismiss, "dismiss"), footer::sideways("fields")]);
            all.extend(note_and_undo);
            all.extend(hints(&[(Action::Claim, "claim"), (Action::Snooze, "snooze"), (Action::Views, "views")]));
            all.extend(unsure);
            all.push(hint(Action::Open, "open"));
        }
    }
    all.extend(footer::finding());
    all
}
