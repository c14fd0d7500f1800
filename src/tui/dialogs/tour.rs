//! The guided tour. It moves the real sliders, and its words quote the real figures.

use std::time::{Duration, Instant};

use cutline_app::state::{Command, Content, TriageState};
use cutline_core::policy::{Bar, Cut, Floor, Load, Outcome, Setting};
use cutline_core::queue::{Role, Truth};
use cutline_engine::explain::format::{amount, count, counted, hours, percent};
use cutline_engine::explain::verdict;

use ratatui::layout::Rect;

use crate::action::Action;
use crate::component::{Context, DrawContext, Effect, Flow, Hint};
use crate::cursor::Way;
use crate::list::{Query, Sort};
use crate::panel::Panel;
use crate::screen::{Screen, Target};
use crate::stops::{bar_stops, stop_of};
use crate::text::wrapped;
use crate::widgets::footer::{self, hint};

/// How long a slider rests at each stop on its way.
const BAR_PACE: Duration = Duration::from_millis(35);
const FLOOR_PACE: Duration = Duration::from_millis(350);
/// The number of stops that the bar glides through.
const GLIDE_STOPS: usize = 40;

/// One step of the tour. [`narration`] has each scene's words.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scene {
    Start,
    Matrix,
    NoLabels,
    NoBar,
    LooseBar,
    SureAndWrong,
    FloorStopsIt,
    FloorCosts,
    Certified,
    Exceptions,
    Live,
    Learned,
    Compare,
    Reading,
    Backlog,
}

/// What a demo's later queues are there to show.
const FEATURES: [Scene; 3] = [Scene::Learned, Scene::Compare, Scene::Backlog];

/// The tour while it runs.
pub(crate) struct Tour {
    /// The scenes that this queue has something to show for.
    scenes: Vec<Scene>,
    scene: usize,
    before: Before,
    /// The setting of the present scene, which the sliders move toward.
    goal: Setting,
    /// When the sliders next move, while they are on their way.
    due: Option<Instant>,
}

/// How the screen stood when the tour began. Esc goes back to this.
struct Before {
    setting: Setting,
    query: Query,
    panel: Panel,
}

impl Tour {
    pub(crate) fn next_tick(&self) -> Option<Instant> {
        self.due
    }

    /// Starts at the scene where the user last took over. A later queue of a demo shows only what is new in it.
    pub(crate) fn start(cx: &mut Context) -> Tour {
        let setting = cx.state.setting();
        let before = Before { setting, query: cx.tune_list().query().clone(), panel: cx.panel };
        let mut scenes = scenes(cx.state);
        if cx.ui.is_tour_stop && scenes.iter().any(|scene| FEATURES.contains(scene)) {
            let is_learned = scenes.contains(&Scene::Learned);
            scenes.retain(|scene| FEATURES.contains(scene) || is_learned && *scene == Scene::Certified);
        }
        let first = std::mem::take(&mut cx.ui.tour_left_at).min(scenes.len() - 1);
        let mut tour = Tour { scenes, scene: 0, before, goal: setting, due: None };
        tour.play(first, cx);
        tour
    }

    /// Sets the screen up for a scene, and sends the sliders on their way.
    fn play(&mut self, index: usize, cx: &mut Context) {
        let evaluation = cx.state.evaluation();
        let counts = &evaluation.index;
        let scale = &evaluation.queue.scale;
        let floor = Floor::default_on(scale);
        // The strictest bar that still closes a real item when no floor stands in its way.
        let mut strict_first = bar_stops(evaluation, GLIDE_STOPS);
        strict_first.sort_by(|a, b| evaluation.cut.limit(*a).total_cmp(&evaluation.cut.limit(*b)));
        let strict =
            strict_first.iter().find(|bar| counts.closed(Truth::Real, Floor::Off, evaluation.cut.limit(**bar)) > 0);
        let strict = strict.copied().unwrap_or(Bar::None);
        let best = evaluation.best_bar(floor).unwrap_or(self.before.setting.bar);
        let (bar, floor, cell) = match self.scenes[index] {
            Scene::Start | Scene::Matrix | Scene::NoLabels | Scene::NoBar | Scene::Learned => {
                (self.before.setting.bar, self.before.setting.floor, None)
            }
            Scene::Reading | Scene::Exceptions | Scene::Live | Scene::Compare | Scene::Backlog => {
                (self.goal.bar, self.goal.floor, None)
            }
            Scene::LooseBar => (strict_first[strict_first.len() - 1], floor, Some(Outcome::Missed)),
            Scene::SureAndWrong => (strict, Floor::Off, Some(Outcome::Missed)),
            Scene::FloorStopsIt => (strict, floor, Some(Outcome::Missed)),
            Scene::FloorCosts => (best, Floor::all(scale)[floor.position(scale.len()).saturating_sub(2)], None),
            Scene::Certified => (best, floor, None),
        };
        self.scene = index;
        self.goal = Setting { bar, floor };
        self.due = Some(Instant::now());
        let sort = if cell.is_some() && !scale.is_empty() { Sort::Severity } else { self.before.query.sort.clone() };
        let is_reading = matches!(self.scenes[index], Scene::Reading | Scene::NoBar | Scene::Backlog);
        cx.list.collapse();
        cx.tune_list().change_query(|query| *query = Query { cell, sort, ..Query::default() });
        match self.scenes[index] {
            Scene::Exceptions => cx.show(Panel::Exceptions),
            Scene::Live => cx.show(Panel::Live),
            Scene::Learned => cx.show(Panel::Model),
            Scene::Compare => cx.show(Panel::Triagers),
            _ if is_reading => cx.show(Panel::Work),
            _ => cx.show(Panel::Items),
        }
    }

    /// Moves the bar, and then the floor, one stop toward the scene's setting.
    pub(crate) fn tick(&mut self, now: Instant, cx: &mut Context) {
        if self.due.is_none_or(|due| due > now) {
            return;
        }
        let evaluation = cx.state.evaluation();
        let here = cx.state.setting();
        let goal = self.goal;

        let (next, pace) = if here.bar != goal.bar {
            let mut stops = bar_stops(evaluation, GLIDE_STOPS);
            stops.dedup();
            let from = stop_of(evaluation.cut, &stops, here.bar);
            let to = stop_of(evaluation.cut, &stops, goal.bar);
            let bar = if from.abs_diff(to) <= 1 { goal.bar } else { stops[toward(from, to)] };
            (Setting { bar, ..here }, BAR_PACE)
        } else {
            let scale = &evaluation.queue.scale;
            let next = toward(here.floor.position(scale.len()), goal.floor.position(scale.len()));
            (Setting { floor: Floor::all(scale)[next], ..here }, FLOOR_PACE)
        };
        self.due = (next != goal && next != here).then(|| now + pace);
        cx.run(Command::Set(next));
    }

    /// An action that is not about the tour passes, and puts the tour aside where it stands, so that a presenter can
    /// take over.
    pub(crate) fn update(&mut self, action: Action, cx: &mut Context) -> Flow {
        let is_next = matches!(action, Action::Open | Action::Tour | Action::Select | Action::Bar(Way::Up));
        match action {
            _ if is_next && self.scene + 1 < self.scenes.len() => self.play(self.scene + 1, cx),
            _ if is_next => {
                cx.show(self.before.panel);
                cx.run(Command::Set(self.goal));
                if cx.ui.has_next_queue {
                    cx.effects.push(Effect::NextQueue);
                } else {
                    cx.tell(&format!("That was the tour. {} finds any action by name.", cx.key(Action::Palette)));
                }
                return Flow::Close;
            }
            Action::Bar(Way::Down) => self.play(self.scene.saturating_sub(1), cx),
            Action::Back => {
                cx.run(Command::Set(self.before.setting));
                cx.tune_list().change_query(|query| *query = self.before.query.clone());
                cx.show(self.before.panel);
                return Flow::Close;
            }
            _ => {
                cx.ui.tour_left_at = self.scene;
                return Flow::Pass;
            }
        }
        Flow::Stay
    }

    /// The lines that the scene's text and its border need, on a screen this wide.
    pub(crate) fn height(&self, cx: &DrawContext, screen: Rect) -> u16 {
        let lines = wrapped(&narration(cx, self).1, usize::from(screen.width).saturating_sub(4), cx.theme.text());
        lines.len().max(2) as u16 + 2
    }

    /// Draws the scene's text. A click anywhere on the panel goes to the next scene.
    pub(crate) fn draw(&self, screen: &mut Screen, cx: &DrawContext, area: Rect) {
        let (title, text) = narration(cx, self);
        let more = if cx.ui.has_next_queue { ", then another queue" } else { "" };
        let inner = screen.panel(area, &format!("{} of {}{more}", self.scene + 1, self.scenes.len()), title);
        screen.buffer.set_style(area, cx.theme.accent());
        screen.lines(inner, &wrapped(&text, inner.width.into(), cx.theme.strong()));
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

/// A load as a rate when the days are known, and else as a count.
fn per_day(load: &Load) -> String {
    load.per_day.map_or(count(load.items), |per_day| format!("{} a day", amount(per_day)))
}

/// The scenes that this queue can show, in the order of the tour.
fn scenes(state: &TriageState) -> Vec<Scene> {
    let evaluation = state.evaluation();
    let has_bar = evaluation.cut != Cut::Nothing;
    let has_labels = has_bar && evaluation.index.total(Truth::Real) > 0;
    let can_miss = has_labels && evaluation.index.closed(Truth::Real, Floor::Off, f64::INFINITY) > 0;
    let is_open = state.may_show(Content::Conclusions);
    let is_learned = evaluation.model.as_ref().is_some_and(|model| model.card.is_made_by_fitting());
    let can_miss = can_miss && evaluation.axis.is_some() && is_open;
    let has_floor = can_miss && evaluation.queue.roles.contains_key(&Role::Severity);
    let scenes = [
        (Scene::NoBar, !has_bar),
        (Scene::Start, has_bar),
        (Scene::NoLabels, has_bar && !has_labels),
        (Scene::Learned, is_learned && is_open),
        (Scene::Matrix, has_labels),
        (Scene::LooseBar, can_miss),
        (Scene::SureAndWrong, has_floor),
        (Scene::FloorStopsIt, has_floor),
        (Scene::FloorCosts, has_floor),
        (Scene::Certified, has_labels),
        (Scene::Exceptions, has_labels && is_open && !evaluation.key_names().is_empty()),
        (Scene::Live, has_labels && is_open),
        (Scene::Compare, !evaluation.triagers.0.is_empty() && is_open),
        (Scene::Reading, true),
        (Scene::Backlog, !has_labels && is_open && evaluation.backlog_fields().is_ok()),
    ];
    scenes.into_iter().filter(|(_, applies)| *applies).map(|(scene, _)| scene).collect()
}

/// The title and the text of the present scene. The figures are of the scene's goal, so the text holds still while the
/// sliders glide.
fn narration(cx: &DrawContext, tour: &Tour) -> (&'static str, String) {
    let evaluation = cx.evaluation;
    let terms = cx.terms;
    let words = &cx.evaluation.words;
    let figures = evaluation.index.figures(tour.goal, &evaluation.goals);
    let certificate = evaluation.certificate_at(tour.goal);
    let bar = tour.goal.bar;
    let floor = tour.goal.floor.name(&evaluation.queue.scale);
    let saved = hours(figures.minutes_saved);
    let missed = counted(figures.incidents.missed, terms.incident);
    let (real, benign) = cx.review_keys();
    match tour.scenes[tour.scene] {
        Scene::NoBar => (
            "Nothing can be closed yet",
            format!(
                "That takes a score or a verdict. {} gives a field that role, and {} shows what a model could do.",
                cx.key(Action::Mapping),
                cx.key(Action::Show(Panel::Model))
            ),
        ),
        Scene::Start => (
            "What may be closed without a person?",
            format!(
                "The sliders decide. As they stand, {} of your {} {} are {}. Moving them only previews.",
                count(figures.counts.closed()),
                count(figures.counts.total()),
                terms.items,
                words.closed
            ),
        ),
        Scene::NoLabels => (
            "Is that safe? It takes labels to know",
            format!(
                "No item here is known to be {}. Each one that you review with {real} or {benign} becomes a label, and misses are counted from then on.",
                terms.real
            ),
        ),
        Scene::Matrix => (
            "Four boxes say how that would go",
            format!(
                "The top row is {} and the bottom {}. Nobody reads the right column: that saves {saved} hours below, and loses {missed} above.",
                terms.real, terms.benign
            ),
        ),
        Scene::LooseBar => (
            "A loose bar misses more",
            format!(
                "At {bar} the hours saved rise to {saved}, but the {} listed above go unread. That loses {missed}.",
                terms.items
            ),
        ),
        Scene::SureAndWrong => (
            "Sure and wrong gets past any bar",
            format!(
                "Take the floor away, and even a bar of {bar}, which saves just {saved} hours, closes the {} listed above. Look at their severity.",
                terms.items
            ),
        ),
        Scene::FloorStopsIt => (
            "The floor stops it",
            format!(
                "With the floor at {floor}, severe {} reach a person whatever the bar says. Here it catches {} that the bar would miss.",
                terms.items,
                count(figures.incidents_saved)
            ),
        ),
        Scene::FloorCosts => {
            let budget = evaluation.goals.budget.map(|budget| format!(", against a budget of {}", amount(budget)));
            (
                "The floor has a cost",
                format!(
                    "Lower it to {floor}, and it alone sends {} to people{}.",
                    per_day(&figures.floor_load),
                    budget.unwrap_or_default()
                ),
            )
        }
        Scene::Certified if certificate.is_certified() => (
            "A setting you can defend",
            format!(
                "It saves {saved} hours, leaves {} to read, and is 95% sure to miss at most {}. {} saves it as a policy.",
                per_day(&figures.load),
                percent(evaluation.goals.max_miss),
                cx.key(Action::SavePolicy)
            ),
        ),
        Scene::Certified => (
            "Can it be defended?",
            format!(
                "Not on this data: {}. {} says what would help.",
                verdict::short(evaluation, &certificate),
                cx.key(Action::Show(Panel::Trust))
            ),
        ),
        Scene::Exceptions => (
            "Some need a rule of their own",
            format!(
                "An exception never closes, or always closes, the {} of one kind. {} looks for some, and {} takes the tour up again.",
                terms.items,
                cx.key(Action::Suggest),
                cx.key(Action::Tour)
            ),
        ),
        Scene::Live => (
            "Sign it off, run it, and keep checking",
            format!(
                "{} writes the report, and {} plans labels when there are too few. {} closes for real: each closure is logged here, and a sample is marked for a person to check.",
                cx.key(Action::SaveReport),
                cx.key(Action::Plan),
                cx.key(Action::Apply)
            ),
        ),
        Scene::Learned => (
            "No score? Learn one from the labels",
            format!(
                "These {} came with labels and nothing to cut. {} fitted a score to the earlier ones. This is what each field is worth.",
                terms.items,
                cx.key(Action::Learn)
            ),
        ),
        Scene::Compare => (
            "Which triager, or both?",
            format!(
                "{} triagers have judged the same {}. Where they miss different ones, closing only what all would close is safer than either.",
                evaluation.triagers.0.len(),
                terms.items
            ),
        ),
        Scene::Backlog => (
            "No labels? Read the likeliest first",
            format!(
                "Press {}, then {real} or {benign} on each. The order learns from every review, and a panel says when it is safe to stop.",
                cx.key(Action::Likeliest)
            ),
        ),
        Scene::Reading => (
            "Read, and decide",
            format!(
                "The pane follows the cursor. {real} marks an item {}, {benign} {}, and {} adds a note. {} switches between this and tuning, and {} finds everything else.",
                terms.real,
                terms.benign,
                cx.key(Action::Note),
                cx.key(Action::TuneOrWork),
                cx.key(Action::Palette)
            ),
        ),
    }
}
