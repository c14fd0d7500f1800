//! Routes each action to the dialog, the tour, the view or the actions that work everywhere, in that order, and
//! carries out what they ask for.

use std::time::Instant;

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};
use cutline_app::demo::TourQueues;
use cutline_app::state::{Command, Event, Job, LoadReason, Pulls, SavedLayout, TriageState};
use cutline_engine::dataset::{Mode, Request};
use cutline_engine::explain::terms::Terms;
use cutline_read::Pace;
use eyre::{OptionExt, Report, Result, eyre};
use ratatui::buffer::Buffer;
use ratatui::layout::Position;

use super::action::Action;
use super::component::{Context, Dialog, DrawContext, Effect, Flow, Toast, View};
use super::config::Preferences;
use super::dialogs::{Tour, open_a_flagged_row};
use super::frame::{self, Layers};
use super::list::ItemList;
use super::mouse::Mouse;
use super::panel::Panel;
use super::screen::Drawn;
use super::terminal::{Message, TerminalCommand};
use super::text::without_key_marks;
use super::theme::Theme;
use super::ui_state::{Stage, UiState};
use super::{actions, events, views};

/// The whole dashboard apart from the terminal, so that tests can drive it with messages alone.
pub(crate) struct App {
    preferences: Preferences,
    state: TriageState,
    /// The list of the view on screen. Work has one of its own, so that its inbox is as it was left.
    list: ItemList,
    other_list: ItemList,
    ui: UiState,
    panel: Panel,
    layers: Stack,
    toast: Option<Toast>,
    mouse: Mouse,
    /// The last key was Ctrl-C.
    was_interrupted: bool,
    /// What the last frame left clickable, and how much fitted on it.
    drawn: Drawn,
    /// Work that waits for the loop to hand it to a thread.
    jobs: Vec<Job>,
    terminal_commands: Vec<TerminalCommand>,
    /// A message to print after the dashboard has closed.
    farewell: Option<String>,
    /// Set once the dashboard is to close, with the failure that caused it, if any.
    ending: Option<Option<Report>>,
    /// The user's own queue, as they left it, while the tour shows another.
    own: Option<Box<App>>,
}

/// The parts that take actions. The dialog is asked first, then the tour, then the view.
struct Stack {
    /// In the order of [`Panel::ALL`].
    views: Vec<Box<dyn View>>,
    tour: Option<Tour>,
    dialog: Option<Box<dyn Dialog>>,
}

impl App {
    /// Starts to load the queue, laid out as its store last saved it.
    pub(crate) fn new(mut request: Request, preferences: Preferences) -> Result<App> {
        let saved = SavedLayout::read(&request).filter(|_| !preferences.fresh).unwrap_or_default();
        let toast = saved.restore(&mut request).then(|| events::restored(&saved, &preferences.keymap));
        let mut state = TriageState::new(request, preferences.blind || saved.is_blind)?;
        state.execute(Command::Serve(saved.served));
        let layout = serde_json::from_value(saved.screen).unwrap_or_default();
        Ok(App {
            state,
            ui: UiState { layout, has_other_queues: preferences.tour_queues.is_some(), ..UiState::default() },
            preferences,
            list: ItemList::new(true),
            other_list: ItemList::new(false),
            panel: Panel::Work,
            layers: Stack { views: Panel::ALL.map(views::create).into(), tour: None, dialog: None },
            toast,
            mouse: Mouse::default(),
            was_interrupted: false,
            drawn: Drawn::default(),
            jobs: Vec::new(),
            terminal_commands: Vec::new(),
            farewell: None,
            ending: None,
            own: None,
        })
    }

    /// Gives the state a console to pull from again, when the queue came from a console.
    pub(crate) fn pull_from(&mut self, pulls: Option<Pulls>) {
        self.state.pull_from(pulls);
    }

    /// Takes one message from the terminal or from a thread.
    pub(crate) fn handle(&mut self, message: Message) {
        match message {
            Message::Input(Input::Key(key)) if !key.is_release() => self.press(key),
            Message::Input(Input::Mouse(mouse)) => {
                if matches!(mouse.kind, MouseEventKind::Down(_)) {
                    self.toast = None;
                    self.ui.moved_from = None;
                }
                let action = self.mouse.action(mouse, &self.drawn);
                self.update(action);
            }
            // Pasted text is for a prompt. Anywhere else its letters would be taken for reviews.
            Message::Input(Input::Paste(text)) => {
                if let Some(dialog) = &mut self.layers.dialog {
                    dialog.paste(&text);
                }
            }
            Message::Input(Input::Resize(..)) => _ = self.mouse.let_go(),
            Message::Input(_) | Message::Wake => {}
            Message::Background(theme) => self.preferences.theme = Some(theme),
            Message::Suspend => self.update(Action::Suspend),
            Message::Stop => self.carry_out(Effect::Quit(None)),
        }
    }

    /// Ctrl-C works over any dialog, and Esc first cancels a drag. Any other key goes to the dialog before the key table.
    fn press(&mut self, key: KeyEvent) {
        self.toast = None;
        // During a drag the figures go on showing their change since the drag began.
        if !self.mouse.is_dragging() {
            self.ui.moved_from = None;
        }
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            return self.interrupt();
        }
        self.was_interrupted = false;
        let taken = match key.code {
            KeyCode::Esc => self.mouse.let_go().or(self.layers.dialog.as_ref().map(|_| Action::Back)),
            _ => self.layers.dialog.as_mut().and_then(|dialog| dialog.key(key)),
        };
        match taken.or(self.preferences.keymap.action(self.panel, key)) {
            Some(action) => self.update(action),
            None if self.layers.dialog.is_none() => self.with_context(|_, cx| actions::global::say_where(key, cx)),
            None => {}
        }
    }

    /// Ctrl-C asks about unsaved work as the key for quitting does. A second one in a row quits whatever is unsaved.
    fn interrupt(&mut self) {
        if std::mem::replace(&mut self.was_interrupted, true) {
            self.carry_out(Effect::Quit(None));
        } else {
            self.with_context(|_, cx| actions::saving::quit(cx));
        }
    }

    /// Suspending and freeing the mouse are handled here, so that no open dialog swallows them.
    fn update(&mut self, action: Action) {
        match action {
            Action::Nothing => {}
            Action::Suspend => self.terminal_commands.push(TerminalCommand::Suspend),
            Action::ToggleMouse => {
                self.preferences.mouse = !self.preferences.mouse;
                let is_on = self.preferences.mouse;
                self.with_context(|_, cx| actions::global::switch_mouse(is_on, cx));
            }
            _ => self.with_context(|layers, cx| layers.route(action, cx)),
        }
    }

    /// Runs `work`, and then carries out the effects that it asked for, in order.
    fn with_context(&mut self, work: impl FnOnce(&mut Stack, &mut Context)) {
        let mut cx = Context {
            state: &self.state,
            list: &mut self.list,
            other_list: &mut self.other_list,
            ui: &mut self.ui,
            keymap: &self.preferences.keymap,
            panel: self.panel,
            drawn: &self.drawn,
            is_dragging: self.mouse.is_dragging(),
            has_dialog: self.layers.dialog.is_some(),
            effects: Vec::new(),
        };
        work(&mut self.layers, &mut cx);
        for effect in cx.effects {
            self.carry_out(effect);
        }
    }

    /// Carries out one effect. An effect can ask for more effects, which are carried out before the next.
    fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Run(command) => {
                if matches!(command, Command::Set(_)) {
                    self.ui.moved_from.get_or_insert(self.state.setting());
                }
                self.state.execute(command);
            }
            Effect::Start(job) => self.jobs.push(job),
            Effect::Open(dialog) => self.layers.dialog = Some(dialog),
            Effect::Send(action) => self.update(action),
            Effect::Show(panel) => {
                if self.list.is_work() != (panel == Panel::Work) {
                    std::mem::swap(&mut self.list, &mut self.other_list);
                }
                self.panel = panel;
                self.ui.note_shown(panel);
            }
            Effect::Reply(about, text) => self.with_context(|layers, cx| layers.view(cx.panel).reply(about, text, cx)),
            Effect::Toast(toast) => self.toast = Some(toast),
            Effect::Terminal(command) => self.terminal_commands.push(command),
            Effect::Stage(stage) => {
                let opened = self.open_stage(stage);
                self.report(opened);
            }
            Effect::Farewell(text) => self.farewell = Some(text),
            Effect::Quit(error) => self.ending = Some(self.ending.take().flatten().or(error)),
        }
    }

    /// Puts another queue on screen for the tour, or the user's own again. Waiting jobs are kept, since some are writes.
    fn open_stage(&mut self, stage: Stage) -> Result<()> {
        let queues = self.preferences.tour_queues.as_ref();
        let request = match stage {
            Stage::Own => None,
            Stage::Messages => queues.map(TourQueues::messages),
            Stage::Stopped => queues.map(TourQueues::stopped),
        };
        let mut next = match request.transpose()? {
            Some(request) => {
                App::new(Request { mode: Mode::Measure(Pace::Eager), ..request }, self.preferences.clone())?
            }
            None => *self.own.take().ok_or_eyre("The tour has no other queue.")?,
        };
        next.preferences = self.preferences.clone();
        next.jobs.extend(self.take_jobs());
        next.layers.tour = self.layers.tour.take();
        let mut left = std::mem::replace(self, next);
        if stage != Stage::Own {
            self.own = Some(left.own.take().unwrap_or_else(|| Box::new(left)));
        }
        Ok(())
    }

    /// Takes in what jobs have returned, and asks for what the next frame lacks.
    pub(crate) fn refresh(&mut self) {
        self.state.receive();
        for event in self.state.take_events() {
            self.layers.dialog.take_if(|dialog| matches!(event, Event::RowsChanged) && dialog.is_about_rows());
            if matches!(event, Event::RolesChanged | Event::BlindChanged | Event::ServingChanged) {
                self.mouse.let_go();
                self.ui.moved_from = None;
                self.layers.tour.iter_mut().for_each(Tour::put_aside);
            }
            let opens_demo = self.preferences.demo && matches!(event, Event::Loaded(LoadReason::Opening));
            self.with_context(|layers, cx| {
                for view in &mut layers.views {
                    view.notice(&event, cx);
                }
                events::react(event, cx);
            });
            if opens_demo && self.panel == Panel::Items {
                self.with_context(|_, cx| open_a_flagged_row(cx));
            }
        }
        self.with_context(|layers, cx| _ = layers.tour.take_if(|tour| tour.refresh(cx) == Flow::Close));
        let listed = self.list.refresh(&self.state, &mut self.jobs);
        self.with_context(|layers, cx| {
            cx.attempt(|_| listed);
            layers.view(cx.panel).refresh(cx);
            layers.dialog.take_if(|dialog| dialog.refresh(cx) == Flow::Close);
        });
        // The view may have asked for another list.
        self.list.request(&self.state, &mut self.jobs);
    }

    /// Draws a frame, and returns where the terminal's cursor belongs.
    pub(crate) fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let Preferences { keymap, theme, demo, .. } = &self.preferences;
        let state = &self.state;
        let theme = theme.unwrap_or(Theme::Dark);
        let evaluation = state.evaluation();
        let list = &self.list;
        let ui = &self.ui;
        let terms = Terms::of(evaluation);
        let cx = DrawContext { state, evaluation, terms, list, ui, keymap, panel: self.panel, theme, is_demo: *demo };
        let Stack { views, tour, dialog } = &self.layers;
        let view = &*views[self.panel as usize];
        let toast = self.toast.as_ref();
        let tour = tour.as_ref().filter(|tour| tour.is_on_screen());
        self.drawn = frame::draw(buffer, &cx, Layers { view, tour, dialog: dialog.as_deref(), toast });
        self.layers.view(self.panel).scrolled_to(self.drawn.top);
        if let Some((top, page)) = self.drawn.list_window {
            self.jobs.extend(self.list.shown(top, page, &self.state));
        }
        self.drawn.cursor
    }

    /// When the tour next moves a slider. Nothing else on screen moves by itself.
    pub(crate) fn next_tick(&self) -> Option<Instant> {
        self.layers.tour.as_ref().and_then(Tour::next_tick)
    }

    /// Whether the screen goes out of date as time passes.
    pub(crate) fn shows_ages(&self) -> bool {
        self.panel == Panel::Work
    }

    /// Lets the tour move a slider, if a move is due.
    pub(crate) fn tick(&mut self, now: Instant) {
        self.with_context(|layers, cx| {
            if let Some(tour) = &mut layers.tour {
                tour.tick(now, cx);
            }
        });
    }

    /// Hands over the waiting work, the state's first.
    pub(crate) fn take_jobs(&mut self) -> Vec<Job> {
        self.state.take_jobs().into_iter().chain(self.jobs.drain(..)).collect()
    }

    /// Hands over the requests that only the owner of the terminal can carry out.
    pub(crate) fn take_terminal_commands(&mut self) -> Vec<TerminalCommand> {
        std::mem::take(&mut self.terminal_commands)
    }

    /// Shows the failure in `result`, if there is one.
    pub(crate) fn report(&mut self, result: Result<()>) {
        self.with_context(|_, cx| cx.attempt(|_| result));
    }

    pub(crate) fn has_mouse(&self) -> bool {
        self.preferences.mouse
    }

    pub(crate) fn is_done(&self) -> bool {
        self.ending.is_some()
    }

    /// Saves a reviewer's place in the list.
    pub(crate) fn before_quitting(&mut self) {
        if self.state.is_reviewing() {
            self.with_context(|_, cx| actions::reviewing::remember_place(cx));
        }
    }

    /// Called after the last write, because a write that failed after the last frame must still be reported.
    pub(crate) fn finish(mut self) -> Result<Option<String>> {
        self.toast = None;
        self.refresh();
        let unseen = self.toast.filter(|toast| toast.is_failure).map(|toast| eyre!(without_key_marks(&toast.text)));
        self.ending.flatten().or(unseen).map_or(Ok(self.farewell), Err)
    }

    #[cfg(test)]
    pub(crate) fn state(&self) -> &TriageState {
        &self.state
    }

    /// Makes every file name that is typed from now on refer to a file in `folder`.
    #[cfg(test)]
    pub(crate) fn confine_files_to(&mut self, folder: &std::path::Path) {
        self.ui.only_folder = Some(folder.to_owned());
    }

    #[cfg(test)]
    pub(crate) fn list(&self) -> &ItemList {
        &self.list
    }
}

impl Stack {
    fn view(&mut self, panel: Panel) -> &mut dyn View {
        &mut *self.views[panel as usize]
    }

    /// Offers the action to each layer in turn, until a layer takes it.
    fn route(&mut self, action: Action, cx: &mut Context) {
        let flow = self.dialog.as_mut().map_or(Flow::Pass, |dialog| dialog.update(action, cx));
        if flow == Flow::Close {
            self.dialog = None;
        }
        if flow != Flow::Pass {
            return;
        }
        if self.tour.as_mut().is_some_and(|tour| tour.update(action, cx) != Flow::Pass) {
            return;
        }
        if action == Action::Tour {
            self.tour = Some(Tour::start(cx));
        } else if !self.view(cx.panel).update(action, cx) {
            actions::global::update(action, cx);
        }
    }
}
