//! The dashboard's state, and `update`, which routes each action to the part that owns it.

use std::time::Instant;

use color_eyre::eyre::{Report, Result, eyre};

use super::action::{Action, Motion, View};
use super::config::Preferences;
use super::dialogs::{Dialog, Tour};
use super::input::Drag;
use super::jobs::Job;
use super::list::List;
use super::loading::Loading;
use super::panels::{Audit, Slices, Trust};
use super::reviewing::Reviews;
use super::screen::Drawn;
use super::theme::Theme;
use super::what_if::WhatIf;
use crate::dataset::{Evaluation, QueueLoader, Request};
use crate::policy::Setting;

pub struct App {
    pub preferences: Preferences,
    pub theme: Theme,
    pub evaluation: Evaluation,
    /// Goes up when row numbers come to mean other items.
    pub generation: u64,
    pub setting_was_moved: bool,
    pub pinned: Option<Setting>,
    pub view: View,

    pub loading: Loading,
    pub list: List,
    pub slices: Slices,
    pub trust: Trust,
    pub audit: Audit,
    pub what_if: WhatIf,
    pub reviews: Reviews,
    pub dialog: Option<Dialog>,
    pub tour: Option<Tour>,
    pub toast: Option<Toast>,

    pub drag: Option<Drag>,
    pub drawn: Drawn,
    pub jobs: Vec<Job>,
    pub wishes: Vec<TerminalCommand>,
    pub done: bool,
    /// Printed once the terminal has been given back.
    pub farewell: Option<String>,
    /// Why the dashboard had to close.
    pub fatal: Option<Report>,
}

/// A message that stays until the next key.
pub struct Toast {
    pub text: String,
    pub is_failure: bool,
}

/// What only the terminal's owner can do.
#[derive(Debug, PartialEq, Eq)]
pub enum TerminalCommand {
    Copy(String),
    Mouse(bool),
    Suspend,
}

impl App {
    /// Starts empty, with a job that reads the queue.
    pub fn new(request: Request, preferences: Preferences) -> Result<App> {
        let mut evaluation = QueueLoader::new(Request::default())?.load(|_| Ok(()))?;
        (evaluation.goals, evaluation.analysis.request) = (request.goals, request.clone().into());
        let mut app = App {
            theme: preferences.theme.unwrap_or(Theme::Dark),
            preferences,
            evaluation,
            generation: 0,
            setting_was_moved: false,
            pinned: None,
            view: View::Queue,
            loading: Loading::default(),
            list: List::default(),
            slices: Slices::default(),
            trust: Trust::default(),
            audit: Audit::default(),
            what_if: WhatIf::default(),
            reviews: Reviews::default(),
            dialog: None,
            tour: None,
            toast: None,
            drag: None,
            drawn: Drawn::default(),
            jobs: Vec::new(),
            wishes: Vec::new(),
            done: false,
            farewell: None,
            fatal: None,
        };
        app.watch_files(&request);
        app.load(request, |_| {});
        Ok(app)
    }

    pub fn update(&mut self, action: Action) {
        if action == Action::Nothing || self.dialog_takes(action) || self.tour_takes(action) {
            return;
        }
        match action {
            Action::Nothing | Action::Confirm | Action::Choose(..) => {}
            Action::Quit => self.done = true,
            Action::Suspend => self.wishes.push(TerminalCommand::Suspend),
            Action::Back if self.view == View::Queue => self.back_in_list(),
            Action::Back if self.view == View::Audit && !self.audit.search.is_empty() => {
                self.search_audit(String::new())
            }
            Action::Back => self.show(View::Queue),
            Action::Help | Action::Warnings | Action::Detail => self.open_page(action),
            Action::Tour => self.start_tour(),
            Action::ToggleMouse => self.toggle_mouse(),
            Action::Mapping => self.open_mapping(None),
            Action::Show(view) => self.show(view),
            Action::NextView(way) => self.show(way.cycle(&View::ALL, &self.view).unwrap_or(View::Queue)),

            Action::Bar(way) => self.step_bar(way),
            Action::BarFine(way) => self.step_bar_finely(way),
            Action::Floor(way) => self.step_floor(way.sign()),
            Action::FloorEnd(way) => self.step_floor(way.sign() * isize::MAX),
            Action::SetBar(bar) => self.set_bar(bar),
            Action::SetFloor(floor) => self.set_floor(floor),
            Action::Set(setting) => self.set(setting),
            Action::BestBar => self.go_to_best_bar(),
            Action::Pin => self.toggle_pin(),
            Action::Ask(question) => self.ask(question),
            Action::SwitchPresent => self.switch_present(),

            Action::Move(motion) => self.go(motion),
            Action::Click(index) => self.click(index),
            Action::Open => self.open(),
            Action::OpenCell(cell) => self.open_cell(Some(cell)),
            Action::NextCell(way) => self.next_cell(way),
            Action::ListChanged => self.list_changed(),
            Action::NextSort if self.view == View::Slices => self.sort_slices(None),
            Action::NextSort => self.next_sort(),
            Action::ReverseSort => self.sort_by(self.list.query.sort),
            Action::SortBy(sort) => self.sort_by(sort),
            Action::SortSlices(sort) => self.sort_slices(Some(sort)),
            Action::ChooseField => self.choose_field(),
            Action::CopyId => self.copy_id(),

            Action::Review(judgement) if self.view == View::Audit => self.check_closure(judgement),
            Action::Review(judgement) => self.review(judgement),
            Action::Undo => self.undo(),
            Action::Select => self.select(),
            Action::SelectAll => self.select_all(),
            Action::UnreviewedOnly => self.change_query(|query| query.unreviewed = !query.unreviewed),
            Action::Apply => self.offer_to_apply(),
            Action::Reopen => self.offer_to_reopen(),
            Action::NextAuditList => self.next_audit_list(),

            Action::Adjust(way) => self.adjust(way),
            Action::SetKnob(knob, value) => self.set_knob(knob, value),
            Action::NextTier(cell) => self.next_tier(cell),
            Action::ResetModel => self.reset_model(),
        }
    }

    pub fn show(&mut self, view: View) {
        self.view = view;
        self.refresh_slices();
        self.refresh_trust();
        self.refresh_audit();
        self.refresh_separations();
    }

    fn go(&mut self, motion: Motion) {
        match (self.view, motion) {
            (View::Queue, _) => self.move_in_list(motion),
            (View::Slices, _) => self.move_in_slices(motion),
            (View::Audit, _) => self.move_in_audit(motion),
            (View::Model, _) => self.move_among_knobs(motion),
            (View::TradeOff, Motion::Line(lines) | Motion::Wheel(lines)) => self.step_sweep(lines.signum()),
            (View::TradeOff | View::Trust, _) => {}
        }
    }

    fn click(&mut self, index: usize) {
        // The model view shows the queue too, and a click there is about the queue.
        if self.view == View::Model {
            self.view = View::Queue;
        }
        let was_there = [(View::Slices, self.slices.cursor), (View::Audit, self.audit.cursor)]
            .into_iter()
            .find(|(view, _)| *view == self.view)
            .map_or(self.list.cursor, |(_, cursor)| cursor)
            .at
            == index;
        self.go(Motion::To(index));
        if was_there {
            self.open();
        }
    }

    fn open(&mut self) {
        match self.view {
            View::Queue => self.open_in_list(),
            View::Slices => self.open_slice(),
            View::Audit => self.open_closure(),
            View::Model if self.can_offer_history() => self.choose_field(),
            View::Model | View::TradeOff | View::Trust => {}
        }
    }

    /// After a slider or a review may have moved items between cells.
    pub fn outcomes_changed(&mut self) {
        if self.list.query.is_live() {
            self.refresh_list();
        }
        self.refresh_slices();
    }

    fn toggle_mouse(&mut self) {
        self.preferences.mouse = !self.preferences.mouse;
        self.wishes.push(TerminalCommand::Mouse(self.preferences.mouse));
        let state =
            if self.preferences.mouse { "The mouse drags and clicks again." } else { "The mouse now selects text." };
        self.tell(&format!("{state} {} switches back.", self.key(Action::ToggleMouse)));
    }

    pub fn after_frame(&mut self, drawn: Drawn) {
        match self.view {
            View::Queue | View::Model => {
                self.list.cursor.top = drawn.top;
                self.fetch_visible_items(drawn.page);
            }
            View::Slices => self.slices.cursor.top = drawn.top,
            View::Audit => self.audit.cursor.top = drawn.top,
            View::TradeOff | View::Trust => {}
        }
        self.drawn = drawn;
        self.fetch_sections();
    }

    pub fn next_tick(&self) -> Option<Instant> {
        self.tour.as_ref().and_then(Tour::next_tick)
    }

    pub fn key(&self, action: Action) -> &str {
        self.preferences.keymap.key(self.view, action)
    }

    pub fn tell(&mut self, text: &str) {
        self.toast = Some(Toast { text: text.to_owned(), is_failure: false });
    }

    pub fn fail(&mut self, text: &str) {
        self.toast = Some(Toast { text: text.to_owned(), is_failure: true });
    }

    pub fn into_result(self) -> Result<Option<String>> {
        let unseen = self.toast.filter(|toast| toast.is_failure).map(|toast| eyre!(toast.text));
        self.fatal.or(unseen).map_or(Ok(self.farewell), Err)
    }
}
