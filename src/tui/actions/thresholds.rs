//! Moving the bar and the floor, and editing the goals. None of this closes anything.

use cutline_app::state::Command;
use cutline_core::policy::{Bar, Floor, Goals, Setting};
use cutline_engine::explain::dashboard;
use cutline_engine::explain::format::rounded;
use eyre::Report;

use crate::action::{Action, Tab};
use crate::component::Context;
use crate::cursor::Way;
use crate::dialogs::Prompt;
use crate::stops::{next_stop, next_value};

fn set_bar(bar: Bar, cx: &mut Context) {
    cx.run(Command::Set(Setting { bar, ..cx.state.setting() }));
}

fn set_floor(floor: Floor, cx: &mut Context) {
    cx.run(Command::Set(Setting { floor, ..cx.state.setting() }));
}

/// Moves the bar to the next coarse stop on its track.
pub(crate) fn step_bar(way: Way, cx: &mut Context) {
    set_bar(next_stop(cx.state.evaluation(), cx.state.setting().bar, way), cx);
}

/// Moves the bar past one distinct value of the queue, so that every value can be reached by keys.
pub(crate) fn step_bar_finely(way: Way, cx: &mut Context) {
    set_bar(next_value(cx.state.evaluation(), cx.state.setting().bar, way), cx);
}

/// Moves the floor by some levels, and stops at either end. Above the top level the floor is off.
pub(crate) fn step_floor(steps: isize, cx: &mut Context) {
    let floors = Floor::all(&cx.state.evaluation().queue.scale);
    let here = cx.state.setting().floor.position(floors.len() - 1);
    set_floor(floors[here.saturating_add_signed(steps).min(floors.len() - 1)], cx);
}

/// Moves to the certified bar that saves the most at this floor, or says why there is no such bar.
pub(crate) fn go_to_best_bar(cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    match evaluation.best_bar(evaluation.setting.floor) {
        Some(bar) => {
            set_bar(bar, cx);
            cx.tell(dashboard::AT_BEST_BAR);
        }
        None => cx.fail(&dashboard::no_best_bar(evaluation, cx.key(Action::Show(Tab::Trust)), cx.key(Action::Plan))),
    }
}

/// Pins the present setting, or unpins it if it is the pinned setting.
pub(crate) fn toggle_pin(cx: &mut Context) {
    let pinned = Some(cx.state.setting()).filter(|&setting| cx.state.pinned() != Some(setting));
    cx.run(Command::Pin(pinned));
    let key = cx.key(Action::ListChanged);
    match pinned {
        Some(_) => cx.tell(&format!("Pinned. Figures now show their change, and {key} lists what changed sides.")),
        None => cx.tell("Unpinned."),
    }
}

/// Asks for the bar. A number outside the range of the cut keeps the prompt open.
pub(crate) fn type_bar(cx: &mut Context) {
    if !cx.state.evaluation().cut.has_number() {
        return cx.fail("The queue has no confidence or score to cut.");
    }
    let help = "A number such as 0.85 or 85%, or none to close nothing.";
    cx.open(Prompt::new("Bar", help, &cx.state.setting().bar.to_string(), |text, cx| {
        let bar = text.parse::<Bar>().map_err(Report::msg)?;
        cx.state.evaluation().cut.check(bar).map(|()| set_bar(bar, cx))
    }));
}

pub(crate) fn type_floor(cx: &mut Context) {
    let scale = &cx.state.evaluation().queue.scale;
    let help = scale.names().iter().map(|name| format!("{name}, ")).collect::<String>() + "off";
    cx.open(Prompt::new("Floor", &help, cx.state.setting().floor.name(scale), |text, cx| {
        Floor::parse(text, &cx.state.evaluation().queue.scale).map(|floor| set_floor(floor, cx))
    }));
}

/// Asks for one of the goals. `edit` reads the answer into the goals in force.
fn goal_prompt(title: &'static str, help: &str, offer: &str, edit: fn(&str, Goals) -> Result<Goals, String>) -> Prompt {
    Prompt::new(title, help, offer, move |text, cx| {
        cx.run(Command::SetGoals(edit(text, cx.state.evaluation().goals).map_err(Report::msg)?));
        Ok(())
    })
}

pub(crate) fn edit_target(cx: &mut Context) {
    let offer = format!("{}%", rounded(cx.state.evaluation().goals.max_miss * 100.0, 8));
    let help = "Such as 5%. A target edited after looking is marked so in the policy and the report.";
    cx.open(goal_prompt("Miss target", help, &offer, |text, goals| {
        Ok(Goals { max_miss: Goals::parse_share(text)?, ..goals })
    }));
}

pub(crate) fn edit_minutes(cx: &mut Context) {
    let offer = cx.state.evaluation().goals.minutes.to_string();
    cx.open(goal_prompt("Minutes per item", "What an analyst spends on one item.", &offer, |text, goals| {
        Ok(Goals { minutes: Goals::parse_amount(text)?, ..goals })
    }));
}

/// Asks for the daily budget. An empty answer removes the budget.
pub(crate) fn edit_budget(cx: &mut Context) {
    let offer = cx.state.evaluation().goals.budget.map(|budget| budget.to_string()).unwrap_or_default();
    cx.open(goal_prompt("Budget", "Items that people can read in a day. Empty for none.", &offer, |text, goals| {
        Ok(Goals { budget: (!text.is_empty()).then(|| Goals::parse_amount(text)).transpose()?, ..goals })
    }));
}
