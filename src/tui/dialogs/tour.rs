//! The guided tour. It moves the real sliders, and its words quote the real figures.

use std::time::{Duration, Instant};

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use crate::explain::format::{amount, count, counted, hours, percent};
use crate::explain::sentences::certificate_in_full;
use crate::policy::{Bar, Floor, Load, Outcome, Setting};
use crate::queue::Truth;
use crate::tui::action::{Action, Way};
use crate::tui::app::App;
use crate::tui::list::{Query, Sort};
use crate::tui::screen::{Screen, Target};
use crate::tui::text::wrapped;
use crate::tui::thresholds::{bar_stops, stop_of};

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
}

impl App {
    pub fn can_tour(&self) -> bool {
        let evaluation = &self.evaluation;
        let can_miss = evaluation.index.closed(Truth::Real, Floor::Off, f64::INFINITY) > 0;
        let has_floor = !evaluation.queue.scale.is_empty() && !self.model_gives_severity();
        can_miss && has_floor && evaluation.axis.is_some() && !self.preferences.blind
    }

    pub fn start_tour(&mut self) {
        if !self.can_tour() {
            return self
                .fail("The tour is for alerts with a bar, severities and incidents to miss; try `cutline demo`.");
        }
        let before = (self.setting(), self.list.query.clone());
        self.tour = Some(Tour { scene: 0, before, goal: self.setting(), due: None });
        self.play(0);
    }

    fn play(&mut self, index: usize) {
        let (evaluation, Some(tour)) = (&self.evaluation, &mut self.tour) else { return };
        let (counts, scale) = (&evaluation.index, &evaluation.queue.scale);
        let floor = Floor::default_on(scale);
        // The strictest bar that still closes a real item when no floor stands in its way.
        let mut strict_first = bar_stops(evaluation, GLIDE_STOPS);
        strict_first.sort_by(|a, b| evaluation.cut.limit(*a).total_cmp(&evaluation.cut.limit(*b)));
        let misses = |bar: &&Bar| counts.closed(Truth::Real, Floor::Off, evaluation.cut.limit(**bar)) > 0;
        let strict = strict_first.iter().find(misses).copied().unwrap_or(Bar::None);
        let best = counts.best_bar(floor, &evaluation.goals).unwrap_or(tour.before.0.bar);
        let (bar, floor, cell) = match SCENES[index] {
            Scene::Start => (tour.before.0.bar, tour.before.0.floor, None),
            Scene::LooseBar => (strict_first[strict_first.len() - 1], floor, Some(Outcome::Missed)),
            Scene::SureAndWrong => (strict, Floor::Off, Some(Outcome::Missed)),
            Scene::FloorStopsIt => (strict, floor, Some(Outcome::Missed)),
            Scene::FloorCosts => (best, Floor::all(scale)[floor.position(scale.len()).saturating_sub(2)], None),
            Scene::Certified => (best, floor, None),
        };
        (tour.scene, tour.goal, tour.due) = (index, Setting { bar, floor }, Some(Instant::now()));
        let sort = if cell.is_some() { Sort::Severity } else { tour.before.1.sort };
        self.list.expanded.clear();
        self.change_query(|query| *query = Query { cell, sort, ..Query::default() });
    }

    /// Moves the bar, and then the floor, one stop toward the scene's setting.
    pub fn tick(&mut self, now: Instant) {
        let Some(goal) = self.tour.as_ref().filter(|tour| tour.due.is_some_and(|due| due <= now)).map(|tour| tour.goal)
        else {
            return;
        };
        let (here, levels) = (self.setting(), self.evaluation.queue.scale.len());
        let pace = if here.bar != goal.bar {
            let mut stops = bar_stops(&self.evaluation, GLIDE_STOPS);
            stops.dedup();
            let [from, to] = [here.bar, goal.bar].map(|bar| stop_of(self.evaluation.cut, &stops, bar));
            self.set_bar(if from.abs_diff(to) <= 1 {
                goal.bar
            } else {
                stops[if to > from { from + 1 } else { from - 1 }]
            });
            Some(BAR_PACE)
        } else {
            self.step_floor(goal.floor.position(levels).cmp(&here.floor.position(levels)) as isize);
            Some(FLOOR_PACE).filter(|_| self.setting() != goal && self.setting() != here)
        };
        self.tour.iter_mut().for_each(|tour| tour.due = pace.map(|pace| now + pace));
    }

    pub(super) fn tour_takes_key(&mut self, key: KeyEvent) -> bool {
        self.tour.is_some() && key.code == KeyCode::Char(' ') && self.tour_takes(Action::Open)
    }

    /// Anything that is not about the tour ends it where it stands, so a presenter can take over.
    pub fn tour_takes(&mut self, action: Action) -> bool {
        let Some(tour) = &self.tour else { return false };
        match action {
            Action::Open | Action::Tour | Action::Bar(Way::Up) if tour.scene + 1 < SCENES.len() => {
                self.play(tour.scene + 1)
            }
            Action::Bar(Way::Down) => self.play(tour.scene.saturating_sub(1)),
            Action::Open | Action::Tour | Action::Bar(Way::Up) => {
                let goal = tour.goal;
                self.tour = None;
                self.set(goal);
            }
            Action::Back => {
                let (setting, query) = tour.before.clone();
                self.tour = None;
                self.set(setting);
                self.change_query(|own| *own = query);
            }
            _ => {
                self.tour = None;
                return false;
            }
        }
        true
    }
}

fn narration(app: &App, tour: &Tour) -> (&'static str, String) {
    let evaluation = &app.evaluation;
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

pub fn height(app: &App, screen: Rect) -> u16 {
    let Some(tour) = &app.tour else { return 0 };
    let lines = wrapped(&narration(app, tour).1, usize::from(screen.width).saturating_sub(4), app.theme.text());
    lines.len().max(2) as u16 + 2
}

pub fn draw(screen: &mut Screen, app: &App, area: Rect) {
    let Some(tour) = &app.tour else { return };
    let (title, text) = narration(app, tour);
    let inner = screen.panel(area, &format!("{} of {}", tour.scene + 1, SCENES.len()), title);
    screen.buffer.set_style(area, app.theme.accent());
    screen.lines(inner, &wrapped(&text, inner.width.into(), app.theme.strong()));
    screen.target(area, Target::Button(Action::Open));
}
