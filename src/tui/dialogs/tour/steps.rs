//! The steps of the tour: which of them a queue can show, and how the screen is set up for each.

use cutline_app::state::{Command, Content, TriageState};
use cutline_core::policy::{Bar, Floor, Outcome, Setting};
use cutline_core::queue::Truth;
use cutline_engine::dataset::Evaluation;

use crate::component::Context;
use crate::list::{Query, Sort};
use crate::panel::Panel;
use crate::stops::bar_stops;
use crate::ui_state::Stage;

/// The number of stops that the bar glides through.
pub(super) const GLIDE_STOPS: usize = 40;
/// How many of a queue's first rows are searched for one with a flag.
const ROWS_SEARCHED: usize = 200;

/// One step of the story.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    NoBar,
    Score,
    Drag,
    NoLabels,
    Miss,
    Floor,
    Certificate,
    Message,
    Shift,
    Stop,
}

impl Step {
    /// The steps that have something to show, in the order of the story.
    pub(super) fn all_for(state: &TriageState, has_other_queues: bool) -> Vec<Step> {
        let evaluation = state.evaluation();
        let can_tune = evaluation.can_close() && state.may_show(Content::Conclusions);
        let has_real = evaluation.index.total(Truth::Real) > 0;
        let can_miss = can_tune && missed(evaluation, Setting { bar: loosest_bar(evaluation), floor: Floor::Off }) > 0;
        let floorless = missing_setting(evaluation, evaluation.setting);
        let floored = Setting { floor: Floor::default_on(&evaluation.queue.scale), ..floorless };
        let steps = [
            (Step::NoBar, !evaluation.can_close()),
            (Step::Score, can_tune && !evaluation.queue.is_empty()),
            (Step::Drag, can_tune && evaluation.axis.is_some()),
            (Step::NoLabels, can_tune && !has_real),
            (Step::Miss, can_miss),
            (Step::Floor, can_miss && missed(evaluation, floored) < missed(evaluation, floorless)),
            (Step::Certificate, can_tune && has_real),
            (Step::Message, has_other_queues),
            (Step::Shift, true),
            (Step::Stop, has_other_queues),
        ];
        steps.into_iter().filter(|(_, applies)| *applies).map(|(step, _)| step).collect()
    }

    pub(super) fn stage(self) -> Stage {
        match self {
            Step::Message => Stage::Messages,
            Step::Stop => Stage::Stopped,
            _ => Stage::Own,
        }
    }

    pub(super) fn opens_the_first_row(self) -> bool {
        matches!(self, Step::Miss | Step::Message)
    }

    /// Goes to the step's panel and list, and returns the setting that the sliders are to move to. `start` is the
    /// setting that the queue had before the tour.
    pub(super) fn set_up(self, start: Setting, cx: &mut Context) -> Setting {
        let evaluation = cx.state.evaluation();
        let floor = Floor::default_on(&evaluation.queue.scale);
        let mut query = Query::usual(cx.state);
        let mut goal = start;
        let mut pinned = None;
        let mut panel = Panel::Items;
        match self {
            Step::NoBar | Step::Score | Step::NoLabels | Step::Message => {}
            Step::Drag => {
                goal.bar = bar_to_drag_to(evaluation, start.bar);
                pinned = Some(start);
                query.changed = true;
                query.sort = Sort::Outcome;
            }
            Step::Miss => {
                goal = missing_setting(evaluation, start);
                query.cell = Some(Outcome::Missed);
                query.sort = if evaluation.queue.scale.is_empty() { query.sort } else { Sort::Severity };
            }
            Step::Floor => {
                pinned = Some(missing_setting(evaluation, start));
                goal = Setting { floor, ..missing_setting(evaluation, start) };
                query.changed = true;
                query.sort = Sort::Outcome;
            }
            Step::Certificate => {
                goal = Setting { bar: evaluation.best_bar(floor).unwrap_or(start.bar), floor };
                panel = Panel::Trust;
            }
            Step::Shift => panel = Panel::Work,
            Step::Stop => panel = Panel::Live,
        }
        cx.run(Command::Pin(pinned));
        cx.ui.opens_row = false;
        cx.ui.moved_from = Some(goal);
        cx.tune_list().collapse();
        cx.tune_list().change_query(|own| *own = query);
        if self == Step::Score {
            open_a_flagged_row(cx);
        }
        cx.show(panel);
        goal
    }
}

/// Lists the items in the file's order, which mixes high scores with low, and opens one of the first rows that has a
/// flag. It prefers a row under others that fare differently, and then a high score.
pub(crate) fn open_a_flagged_row(cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    let rows = Vec::from_iter(0..evaluation.queue.len().min(ROWS_SEARCHED));
    let records = evaluation.queue.records(&rows).unwrap_or_default();
    let mut chosen = 0;
    let mut best = (false, 0, None);
    for (row, record) in records.iter().enumerate() {
        let explanation = evaluation.explain(row, record);
        let merit = (!explanation.flags.is_empty(), outcomes_up_to(evaluation, row), explanation.score);
        if merit > best {
            best = merit;
            chosen = row as u32;
        }
    }
    cx.ui.opens_row = true;
    let list = cx.tune_list();
    list.change_query(|query| *query = Query::default());
    list.seek(Some(chosen));
}

/// How many different outcomes a row and the two above it have. The smallest screen shows these three.
fn outcomes_up_to(evaluation: &Evaluation, row: usize) -> usize {
    let decider = evaluation.decider();
    let outcomes: Vec<Outcome> =
        (row.saturating_sub(2)..=row).map(|row| decider.outcome(row, evaluation.setting)).collect();
    Outcome::ALL.iter().filter(|outcome| outcomes.contains(outcome)).count()
}

fn missed(evaluation: &Evaluation, setting: Setting) -> u64 {
    evaluation.index.counts(setting).of(Outcome::Missed)
}

fn loosest_bar(evaluation: &Evaluation) -> Bar {
    let stops = bar_stops(evaluation, GLIDE_STOPS).into_iter();
    stops.max_by(|a, b| evaluation.cut.limit(*a).total_cmp(&evaluation.cut.limit(*b))).unwrap_or(Bar::None)
}

/// The loosest bar, or none when the bar is that loose already, so that the drag always changes something.
fn bar_to_drag_to(evaluation: &Evaluation, from: Bar) -> Bar {
    let loosest = loosest_bar(evaluation);
    if evaluation.cut.limit(from) < evaluation.cut.limit(loosest) { loosest } else { Bar::None }
}

/// A setting with no floor that misses something: at the user's own bar if that does, or else at the loosest.
fn missing_setting(evaluation: &Evaluation, start: Setting) -> Setting {
    let own = Setting { floor: Floor::Off, ..start };
    if missed(evaluation, own) > 0 { own } else { Setting { bar: loosest_bar(evaluation), ..own } }
}
