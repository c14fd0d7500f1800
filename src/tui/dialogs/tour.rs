//! The guided tour. It moves the real sliders, and its words quote the real figures.

use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use crate::explain::format::{amount, count, counted, hours, percent};
use crate::explain::sentences::certificate_in_full;
use crate::policy::{Bar, Floor, Load, Outcome, Setting};
use crate::queue::Truth;
use crate::state::{Command, Content, TriageState};
use crate::tui::action::Action;
use crate::tui::component::{Context, DrawContext, Flow, Hint};
use crate::tui::cursor::Way;
use crate::tui::list::{Query, Sort};
use crate::tui::screen::{Screen, Target};
use crate::tui::stops::{bar_stops, stop_of};
use crate::tui::text::wrapped;
use crate::tui::widgets::footer::{self, hint};
use crate::tui::words::is_mail;

const BAR_PACE: Duration = Duration::from_millis(35);
const FLOOR_PACE: Duration = Duration::from_millis(350);
const GLIDE_STOPS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scene {
    Start,
    LooseBar,
    SureAndWrong,
    FloorStopsIt,
    FloorCosts,
    Certified,
}

const SCENES: [Scene; 6] =
    [Scene::Start, Scene::LooseBar, Scene::SureAndWrong, Scene::FloorStopsIt, Scene::FloorCosts, Scene::Certified];

pub struct Tour {
    scene: usize,
    /// Where the sliders stood, and go back to.
    before: (Setting, Query),
    goal: Setting,
    /// When the sliders next move, while they are on their way.
    due: Option<Instant>,
}

impl Tour {
    pub fn next_tick(&self) -> Option<Instant> {
        self.due
    }

    pub fn suits(state: &TriageState) -> bool {
        let evaluation = state.evaluation();
        let can_miss = evaluation.index.closed(Truth::Real, Floor::Off, f64::INFINITY) > 0;
        let has_floor = !evaluation.queue.scale.is_empty() && !is_mail(evaluation);
        can_miss && has_floor && evaluation.axis.is_some() && state.may_show(Content::Conclusions)
    }

    pub fn start(cx: &mut Context) -> Option<Tour> {
        if !Tour::suits(cx.state) {
            cx.fail("The tour is for alerts with a bar, severities and incidents to miss; try `cutline demo`.");
            return None;
        }
        let setting = cx.state.setting();
        let mut tour = Tour { scene: 0, before: (setting, cx.list.query().clone()), goal: setting, due: None };
        tour.play(0, cx);
        Some(tour)
    }

    fn play(&mut self, index: usize, cx: &mut Context) {
        let evaluation = cx.state.evaluation();
        let (counts, scale) = (&evaluation.index, &evaluation.queue.scale);
        let floor = Floor::default_on(scale);
        // The strictest bar that still closes a real item when no floor stands in its way.
        let mut strict_first = bar_stops(evaluation, GLIDE_STOPS);
        strict_first.sort_by(|a, b| evaluation.cut.limit(*a).total_cmp(&evaluation.cut.limit(*b)));
        let misses = |bar: &&Bar| counts.closed(Truth::Real, Floor::Off, evaluation.cut.limit(**bar)) > 0;
        let strict = strict_first.iter().find(misses).copied().unwrap_or(Bar::None);
        let best = counts.best_bar(floor, &evaluation.goals).unwrap_or(self.before.0.bar);
        let (bar, floor, cell) = match SCENES[index] {
            Scene::Start => (self.before.0.bar, self.before.0.floor, None),
            Scene::LooseBar => (strict_first[strict_first.len() - 1], floor, Some(Outcome::Missed)),
            Scene::SureAndWrong => (strict, Floor::Off, Some(Outcome::Missed)),
            Scene::FloorStopsIt => (strict, floor, Some(Outcome::Missed)),
            Scene::FloorCosts => (best, Floor::all(scale)[floor.position(scale.len()).saturating_sub(2)], None),
            Scene::Certified => (best, floor, None),
        };
        (self.scene, self.goal, self.due) = (index, Setting { bar, floor }, Some(Instant::now()));
        let sort = if cell.is_some() { Sort::Severity } else { self.before.1.sort };
        cx.list.collapse();
        cx.change_query(|query| *query = Query { cell, sort, ..Query::default() });
    }

    /// Moves the bar, and then the floor, one stop toward the scene's setting.
    pub fn tick(&mut self, now: Instant, cx: &mut Context) {
        if self.due.is_none_or(|due| due > now) {
            return;
        }
        let (evaluation, here, goal) = (cx.state.evaluation(), cx.state.setting(), self.goal);
        let toward = |from: usize, to: usize| from.saturating_add_signed(to.cmp(&from) as isize);
        let (next, pace) = if here.bar != goal.bar {
            let mut stops = bar_stops(evaluation, GLIDE_STOPS);
            stops.dedup();
            let [from, to] = [here.bar, goal.bar].map(|bar| stop_of(evaluation.cut, &stops, bar));
            (Setting { bar: if from.abs_diff(to) <= 1 { goal.bar } else { stops[toward(from, to)] }, ..here }, BAR_PACE)
        } else {
            let [from, to] = [here.floor, goal.floor].map(|floor| floor.position(evaluation.queue.scale.len()));
            (Setting { floor: Floor::all(&evaluation.queue.scale)[toward(from, to)], ..here }, FLOOR_PACE)
        };
        self.due = (next != goal && next != here).then(|| now + pace);
        cx.run(Command::Set(next));
    }

    /// Anything that is not about the tour passes, and ends it where it stands, so a presenter can take over.
    pub fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        let is_next = matches!(action, Action::Open | Action::Tour | Action::Select | Action::Bar(Way::Up));
        match action {
            _ if is_next && self.scene + 1 < SCENES.len() => self.play(self.scene + 1, cx),
            _ if is_next => {
                cx.run(Command::Set(self.goal));
                return Flow::Close;
            }
            Action::Bar(Way::Down) => self.play(self.scene.saturating_sub(1), cx),
            Action::Back => {
                cx.run(Command::Set(self.before.0));
                cx.change_query(|query| *query = self.before.1.clone());
                return Flow::Close;
            }
            _ => return Flow::Pass,
        }
        Flow::Stay
    }

    pub fn height(&self, cx: &DrawContext, screen: Rect) -> u16 {
        let lines = wrapped(&narration(cx, self).1, usize::from(screen.width).saturating_sub(4), cx.theme.text());
        lines.len().max(2) as u16 + 2
    }

    pub fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let (title, text) = narration(cx, self);
        let inner = screen.panel(area, &format!("{} of {}", self.scene + 1, SCENES.len()), title);
        screen.buffer.set_style(area, cx.theme.accent());
        screen.lines(inner, &wrapped(&text, inner.width.into(), cx.theme.strong()));
        screen.target(area, Target::Button(Action::Open));
    }

    pub fn hints(&self) -> Vec<Hint> {
        vec![hint(Action::Open, "next"), footer::sideways("step"), hint(Action::Back, "end the tour")]
    }
}

fn narration(cx: &DrawContext, tour: &Tour) -> (&'static str, String) {
    let evaluation = cx.evaluation;
    let figures = evaluation.index.figures(tour.goal, &evaluation.goals);
    let (bar, floor) = (tour.goal.bar, tour.goal.floor.name(&evaluation.queue.scale));
    let (saved, missed) = (hours(figures.minutes_saved), counted(figures.incidents.missed, "incident"));
    let per_day = |load: &Load| load.per_day.map_or(count(load.items), |per_day| format!("{} a day", amount(per_day)));
    match SCENES[tour.scene] {
        Scene::Start => (
            "What may be closed without a person?",
            format!("The bar and the floor decide. As they stand they save {saved} analyst hours and miss {missed}."),
        ),
        Scene::LooseBar => (
            "A loose bar misses incidents",
            format!(
                "At {bar} the hours saved rise to {saved}, but the real items listed above are closed unread. {missed} lose every one of their items."
            ),
        ),
        Scene::SureAndWrong => (
            "Sure and wrong gets past any bar",
            format!(
                "Take the floor away, and even a bar of {bar}, which saves just {saved} hours, misses {missed}. A rate that low can be certified, but look at their severity."
            ),
        ),
        Scene::FloorStopsIt => (
            "The floor stops it",
            format!(
                "With the floor at {floor}, such items reach a person however sure the triager is. It saves {} here.",
                counted(figures.incidents_saved, "real item")
            ),
        ),
        Scene::FloorCosts => (
            "The floor has a cost",
            format!(
                "Lower it to {floor}, and it alone forces {} on people{}.",
                per_day(&figures.floor_load),
                evaluation
                    .goals
                    .budget
                    .map(|budget| format!(", against a budget of {}", amount(budget)))
                    .unwrap_or_default()
            ),
        ),
        Scene::Certified if figures.certificate.certified() => (
            "A setting you can defend",
            format!(
                "Bar {bar} with floor {floor} saves {saved} hours, leaves {} to read, and is 95% sure to miss at most {}.",
                per_day(&figures.load),
                percent(evaluation.goals.max_miss)
            ),
        ),
        Scene::Certified => ("Can it be defended?", certificate_in_full(&figures.certificate)),
    }
}
