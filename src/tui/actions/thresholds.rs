//! Moving the bar and the floor. None of this closes anything.

use cutline_app::state::Command;
use cutline_core::policy::{Bar, Floor, Setting};
use cutline_engine::explain::dashboard;

use crate::action::Action;
use crate::component::Context;
use crate::cursor::Way;
use crate::panel::Panel;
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
        None => cx.fail(&dashboard::no_best_bar(evaluation, cx.key(Action::Show(Panel::Trust)), cx.key(Action::Plan))),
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
