//! The guided tour: one numbered story, told on the real screen. It moves the real sliders, and its words quote the
//! real figures.
//!
//! `steps` says which steps a queue can show and sets the screen up for each, and `narration` has their words. A demo's
//! tour visits other queues for two of its steps. The app keeps the user's own queue meanwhile.

mod narration;
mod steps;

use std::time::{Duration, Instant};

use cutline_app::state::{Command, LoadProgress};
use cutline_core::policy::{Floor, Setting};
use ratatui::layout::Rect;

use self::steps::Step;
use crate::action::Action;
use crate::component::{Context, DrawContext, Effect, Flow, Hint};
use crate::cursor::{Motion, Way};
use crate::list::Query;
use crate::panel::Panel;
use crate::screen::{Screen, Target};
use crate::stops::{bar_stops, stop_of};
use crate::text::wrapped;
use crate::ui_state::Stage;
use crate::widgets::footer::{self, hint};
pub(crate) use steps::open_a_flagged_row;

/// How long a slider rests at each stop on its way.
const BAR_PACE: Duration = Duration::from_millis(35);
const FLOOR_PACE: Duration = Duration::from_millis(350);

/// The tour, from its start until it is ended.
pub(crate) struct Tour {
    steps: Vec<Step>,
    /// The step on screen. Past the last step, the tour is ending.
    at: usize,
    /// The queue on screen.
    stage: Stage,
    phase: Phase,
    before: Before,
    /// The setting of the present step, which the sliders move toward.
    goal: Setting,
    /// When the sliders next move, while they are on their way.
    due: Option<Instant>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// The step's queue is being opened.
    Waiting,
    Showing,
    /// The user has taken over, and the tour's key takes it up again.
    Aside,
}

/// How the user's own queue stood when the tour began. Ending the tour goes back to this.
struct Before {
    setting: Setting,
    pinned: Option<Setting>,
    query: Query,
    panel: Panel,
}

impl Tour {
    pub(crate) fn start(cx: &mut Context) -> Tour {
        let setting = cx.state.setting();
        let query = cx.tune_list().query().clone();
        Tour {
            steps: Step::all_for(cx.state, cx.ui.has_other_queues),
            at: 0,
            stage: Stage::Own,
            phase: Phase::Waiting,
            before: Before { setting, pinned: cx.state.pinned(), query, panel: cx.panel },
            goal: setting,
            due: None,
        }
    }

    pub(crate) fn next_tick(&self) -> Option<Instant> {
        self.due
    }

    pub(crate) fn is_on_screen(&self) -> bool {
        self.phase != Phase::Aside
    }

    /// Leaves the screen to the user, unless the tour itself is opening the queue that has changed it.
    pub(crate) fn put_aside(&mut self) {
        if self.phase == Phase::Showing {
            self.phase = Phase::Aside;
            self.due = None;
        }
    }

    /// Asks for a step's queue. [`Tour::refresh`] shows the step once that is there.
    fn go_to(&mut self, at: usize, cx: &mut Context) {
        self.at = at;
        self.phase = Phase::Waiting;
        self.due = None;
        let stage = self.steps.get(at).map_or(Stage::Own, |step| step.stage());
        if std::mem::replace(&mut self.stage, stage) != stage {
            cx.effects.push(Effect::Stage(stage));
        }
    }

    /// Shows the step that is waiting, as soon as its queue has been read. Closes after the last step.
    pub(crate) fn refresh(&mut self, cx: &mut Context) -> Flow {
        let is_reading = matches!(cx.state.loading().progress(), LoadProgress::Reading { .. });
        if self.phase != Phase::Waiting || is_reading {
            return Flow::Stay;
        }
        let Some(step) = self.steps.get(self.at) else {
            self.put_back(cx);
            return Flow::Close;
        };
        let start = if self.stage == Stage::Own { self.before.setting } else { cx.state.setting() };
        self.goal = step.set_up(start, cx);
        self.phase = Phase::Showing;
        self.due = Some(Instant::now());
        Flow::Stay
    }

    fn put_back(&self, cx: &mut Context) {
        cx.run(Command::Set(self.before.setting));
        cx.run(Command::Pin(self.before.pinned));
        cx.tune_list().collapse();
        cx.tune_list().change_query(|query| *query = self.before.query.clone());
        cx.show(self.before.panel);
        cx.tell(&format!("That was the tour. Press {} and type a word to find any action.", cx.key(Action::Palette)));
    }

    /// Moves the bar, and then the floor, one stop toward the step's setting.
    pub(crate) fn tick(&mut self, now: Instant, cx: &mut Context) {
        if self.due.is_none_or(|due| due > now) {
            return;
        }
        let evaluation = cx.state.evaluation();
        let here = cx.state.setting();
        let goal = self.goal;
        let mut next = here;
        let mut pace = FLOOR_PACE;
        if here.bar != goal.bar {
            let mut stops = bar_stops(evaluation, steps::GLIDE_STOPS);
            stops.dedup();
            let from = stop_of(evaluation.cut, &stops, here.bar);
            let to = stop_of(evaluation.cut, &stops, goal.bar);
            next.bar = if from.abs_diff(to) <= 1 { goal.bar } else { stops[toward(from, to)] };
            pace = BAR_PACE;
        } else {
            let scale = &evaluation.queue.scale;
            next.floor = Floor::all(scale)[toward(here.floor.position(scale.len()), goal.floor.position(scale.len()))];
        }
        self.due = (next != goal && next != here).then(|| now + pace);
        cx.run(Command::Set(next));
        // The row to open is known only once the sliders have arrived.
        if self.due.is_none() && self.steps.get(self.at).is_some_and(|step| step.opens_the_first_row()) {
            cx.ui.opens_row = true;
            cx.tune_list().go(Motion::First);
        }
    }

    /// An action that is not about the tour passes, and puts the tour aside where it stands, so that a presenter can
    /// take over.
    pub(crate) fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        match action {
            Action::Tour if self.phase == Phase::Aside => self.go_to(self.at, cx),
            _ if self.phase == Phase::Aside => return Flow::Pass,
            Action::Open | Action::Tour | Action::Select | Action::Bar(Way::Up) => self.go_to(self.at + 1, cx),
            Action::Bar(Way::Down) => self.go_to(self.at.saturating_sub(1), cx),
            Action::Back => self.go_to(self.steps.len(), cx),
            _ => {
                self.phase = Phase::Aside;
                self.due = None;
                return Flow::Pass;
            }
        }
        Flow::Stay
    }

    /// The step's title and text. Both are empty while its queue is being opened.
    fn words(&self, cx: &DrawContext) -> (&'static str, String) {
        match self.steps.get(self.at) {
            Some(&step) if self.phase == Phase::Showing => narration::of(step, cx, self.before.setting, self.goal),
            _ => ("", String::new()),
        }
    }

    /// The lines that the step's text and its border need, on a screen this wide.
    pub(crate) fn height(&self, cx: &DrawContext, screen: Rect) -> u16 {
        let lines = wrapped(&self.words(cx).1, usize::from(screen.width).saturating_sub(4), cx.theme.text());
        lines.len().max(2) as u16 + 2
    }

    /// Draws the step's text. A click anywhere on the panel goes to the next step.
    pub(crate) fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let (title, text) = self.words(cx);
        let all = self.steps.len();
        let inner = screen.panel(area, &format!("{} of {all}", (self.at + 1).min(all)), title);
        screen.buffer.set_style(area, cx.theme.accent());
        screen.lines(inner, &wrapped(&text, inner.width.into(), cx.theme.text()));
        screen.target(area, Target::Button(Action::Open));
    }

    pub(crate) fn hints(&self) -> Vec<Hint> {
        vec![hint(Action::Open, "next"), footer::sideways("step"), hint(Action::Back, "end the tour")]
    }
}

/// The place one step from `from` in the direction of `to`.
fn toward(from: usize, to: usize) -> usize {
    from.saturating_add_signed(to.cmp(&from) as isize)
}
