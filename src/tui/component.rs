//! What every view and dialog is: something that owns its own state, reads the [`TriageState`], and asks for
//! anything else through a [`Context`].

use crossterm::event::KeyEvent;
use cutline_app::state::{Command, Content, Derived, Event, Job, Topic, TriageState};
use cutline_core::policy::Setting;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::terms::Terms;
use cutline_engine::store::Judgement;
use eyre::{Report, Result};
use ratatui::layout::Rect;

use super::action::Action;
use super::keys::Keymap;
use super::list::{ItemList, Query};
use super::panel::Panel;
use super::screen::{Drawn, Screen};
use super::terminal::TerminalCommand;
use super::text::Mark;
use super::theme::Theme;
use super::ui_state::{Stage, UiState};

/// Actions whose keys are shown together in the footer, and a word for them.
pub(crate) type Hint = (Vec<Action>, &'static str);

/// How much of the sliders and the matrix stands over a view.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Controls {
    Full,
    Compact,
    None,
}

/// What fills the screen for one panel.
pub(crate) trait View {
    /// Returns false to leave the action to the handlers that work in every view.
    fn update(&mut self, _action: Action, _cx: &mut Context) -> bool {
        false
    }

    /// Takes the answer that a dialog, opened by this view, has passed to [`Context::reply`].
    fn reply(&mut self, _about: Action, _text: String, _cx: &mut Context) {}

    /// Hears each event of the state, whether or not the view is on screen.
    fn notice(&mut self, _event: &Event, _cx: &mut Context) {}

    /// Called before each frame that shows the view. This is the place for [`Context::derive`].
    fn refresh(&mut self, _cx: &mut Context) {}

    /// Takes the scroll position that `draw` has left in [`Drawn::top`], since drawing cannot change the view.
    fn scrolled_to(&mut self, _top: usize) {}

    /// How much of the sliders and the matrix to draw over the view.
    fn controls(&self, _cx: &DrawContext, _screen: Rect) -> Controls {
        Controls::Compact
    }

    /// Draws the view in the area that the header, the controls and the footer have left.
    fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect);

    /// The keys for the footer. The most useful come first, since the footer drops those that do not fit.
    fn hints(&self, cx: &DrawContext) -> Vec<Hint>;
}

/// What comes of an action that a dialog has seen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Stay,
    Close,
    /// The view behind the dialog gets the action.
    Pass,
}

/// A panel that opens over the view and takes the keys until it closes.
pub(crate) trait Dialog {
    /// Lets the dialog read a key as typed text. `None` looks the key up in the table. Esc is always [`Action::Back`].
    fn key(&mut self, _key: KeyEvent) -> Option<Action> {
        None
    }

    /// Takes pasted text. A dialog with no line to type in ignores the text.
    fn paste(&mut self, _text: &str) {}

    /// Acts on an action, and says whether the dialog stays open.
    fn update(&mut self, action: Action, cx: &mut Context) -> Flow;

    /// Called before each frame.
    fn refresh(&mut self, _cx: &mut Context) -> Flow {
        Flow::Stay
    }

    /// Draws the dialog somewhere in `over`, which is the whole screen but the footer.
    fn draw(&self, screen: &mut Screen, cx: &DrawContext, over: Rect);

    /// The keys for the footer, in place of the view's keys.
    fn hints(&self) -> Vec<Hint>;

    /// Whether the dialog holds row numbers. Such a dialog closes when a new reading of the queue gives those numbers
    /// to other items.
    fn is_about_rows(&self) -> bool {
        false
    }
}

/// A message that stays until the next key.
pub(crate) struct Toast {
    pub text: String,
    pub(crate) is_failure: bool,
}

/// What a view or a dialog asks of the dashboard. Effects are carried out in order, once the asker has returned.
pub(crate) enum Effect {
    Run(Command),
    Start(Job),
    Open(Box<dyn Dialog>),
    Send(Action),
    /// Goes to a panel. Unlike [`Action::Show`], this passes no dialog and no tour.
    Show(Panel),
    Reply(Action, String),
    Toast(Toast),
    Terminal(TerminalCommand),
    /// Puts the queue of a step of the tour on screen.
    Stage(Stage),
    /// Printed once the terminal has been given back.
    Farewell(String),
    Quit(Option<Report>),
}

/// What a view or a dialog may read and ask for while it handles an action or an event.
pub(crate) struct Context<'a> {
    pub state: &'a TriageState,
    /// Work's list in Work, and Tune's in every other view, since any of them may narrow it.
    pub list: &'a mut ItemList,
    pub(crate) other_list: &'a mut ItemList,
    pub(crate) ui: &'a mut UiState,
    pub(crate) keymap: &'a Keymap,
    /// The panel on screen.
    pub(crate) panel: Panel,
    pub(crate) drawn: &'a Drawn,
    pub(crate) is_dragging: bool,
    pub(crate) has_dialog: bool,
    pub(crate) effects: Vec<Effect>,
}

impl<'a> Context<'a> {
    /// Asks the state for a change. The state does not show the change until the caller has returned.
    pub(crate) fn run(&mut self, command: Command) {
        self.effects.push(Effect::Run(command));
    }

    /// Opens a dialog, in place of any dialog that is open.
    pub(crate) fn open(&mut self, dialog: impl Dialog + 'static) {
        self.effects.push(Effect::Open(Box::new(dialog)));
    }

    /// Acts as if the action's key had been pressed.
    pub(crate) fn send(&mut self, action: Action) {
        self.effects.push(Effect::Send(action));
    }

    pub(crate) fn show(&mut self, panel: Panel) {
        self.effects.push(Effect::Show(panel));
    }

    /// Goes to a list of the items, unless one is on screen.
    pub(crate) fn show_list(&mut self) {
        if !self.panel.lists_items() {
            self.show(Panel::Items);
        }
    }

    /// Hands a dialog's answer to the view on screen.
    pub(crate) fn reply(&mut self, about: Action, text: String) {
        self.effects.push(Effect::Reply(about, text));
    }

    /// Shows good news until the next key.
    pub(crate) fn tell(&mut self, text: &str) {
        self.effects.push(Effect::Toast(Toast { text: text.to_owned(), is_failure: false }));
    }

    /// Shows a failure until the next key.
    pub(crate) fn fail(&mut self, text: &str) {
        self.effects.push(Effect::Toast(Toast { text: text.to_owned(), is_failure: true }));
    }

    /// Runs `work`, and shows its failure if it fails.
    pub(crate) fn attempt(&mut self, work: impl FnOnce(&mut Context) -> Result<()>) {
        if let Err(error) = work(self) {
            self.fail(&format!("{error:#}"));
        }
    }

    /// Closes the dashboard. An error is printed afterwards, and makes the program fail.
    pub(crate) fn quit(&mut self, error: Option<Report>) {
        self.effects.push(Effect::Quit(error));
    }

    /// Whether `content` may be shown. When a blind review forbids that, the user is told why.
    pub(crate) fn may_show(&mut self, content: Content) -> bool {
        self.attempt(|cx| cx.state.ensure_may_show(content));
        self.state.may_show(content)
    }

    /// The list under the sliders, whichever view is on screen.
    pub(crate) fn tune_list(&mut self) -> &mut ItemList {
        if self.list.is_work() { self.other_list } else { self.list }
    }

    /// Changes which items are listed, and shows them.
    pub(crate) fn change_query(&mut self, change: impl FnOnce(&mut Query)) {
        self.list.change_query(change);
        self.show_list();
    }

    /// Keeps `derived` up to date. `prepare` copies what the work needs, and is called only when `key` or
    /// `topic` has changed.
    pub(crate) fn derive<K, V, W>(
        &mut self,
        derived: &mut Derived<K, V>,
        topic: Topic,
        key: K,
        prepare: impl FnOnce() -> W,
    ) where
        K: Clone + PartialEq + Send + 'static,
        V: Send + 'static,
        W: FnOnce() -> Result<V> + Send + 'static,
    {
        self.effects.extend(derived.request(self.state, topic, key, prepare).map(Effect::Start));
        self.attempt(|cx| derived.receive(cx.state).map(drop));
    }

    /// The key for `action`, or what to type for it in the palette, for use in a sentence.
    pub(crate) fn key(&self, action: Action) -> &'a str {
        self.keymap.key(self.panel, action)
    }
}

/// What drawing may read. It is all shared, so drawing can change nothing.
pub(crate) struct DrawContext<'a> {
    pub state: &'a TriageState,
    /// The state's evaluation, which nearly every widget reads.
    pub evaluation: &'a Evaluation,
    pub terms: Terms<'a>,
    pub list: &'a ItemList,
    pub(crate) ui: &'a UiState,
    pub(crate) keymap: &'a Keymap,
    /// The panel on screen.
    pub(crate) panel: Panel,
    pub theme: Theme,
    pub(crate) is_demo: bool,
}

impl DrawContext<'_> {
    /// Where the list's search is found in `text`.
    pub(crate) fn matches(&self, text: &str) -> Vec<Mark> {
        let found = self.list.query().search.iter().flat_map(|search| search.matches(text));
        found.map(|range| (range, self.theme.found())).collect()
    }

    pub(crate) fn setting(&self) -> Setting {
        self.evaluation.setting
    }

    /// The keys that review an item as real and as benign.
    pub(crate) fn review_keys(&self) -> (&str, &str) {
        (self.key(Action::Review(Judgement::Real)), self.key(Action::Review(Judgement::Benign)))
    }

    /// The key for `action`, or what to type for it in the palette, for use in a sentence.
    pub(crate) fn key(&self, action: Action) -> &str {
        self.keymap.key(self.panel, action)
    }
}
