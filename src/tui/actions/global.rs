//! The actions that work in every view. They are tried last, so a view can give a key a meaning of its own.

use crossterm::event::KeyEvent;
use cutline_app::state::{Command, Content, LoadReason};
use cutline_core::policy::{Cut, Setting};
use cutline_engine::dataset::{Mode, Request};

use super::{exceptions, layout, learning, listing, saving, serving, thresholds, triagers};
use crate::action::Action;
use crate::component::{Context, Effect};
use crate::dialogs::{Mapper, Page, SettingName, Settings, palette};
use crate::panel::Panel;
use crate::question::Question;
use crate::terminal::TerminalCommand;
use crate::words::{is_mail, warnings};

/// Carries out an action that no dialog and no view has taken.
pub(crate) fn update(action: Action, cx: &mut Context) {
    let setting = cx.state.setting();
    match action {
        Action::Quit => saving::quit(cx),
        Action::Back => cx.show(cx.ui.last_list),
        Action::Go(tab) => layout::choose_view(tab, cx),
        Action::Show(panel) => layout::choose_panel(panel, cx),
        Action::NextTab(way) => layout::next_panel(way, cx),
        Action::Help => cx.open(Page::help()),
        Action::Palette => cx.open(palette(cx)),
        Action::TuneOrWork if cx.panel == Panel::Work => layout::choose_panel(Panel::Items, cx),
        Action::TuneOrWork => layout::choose_panel(Panel::Work, cx),
        Action::Blind => layout::switch_blind(cx),
        Action::Warnings => {
            cx.ui.warnings_read = warnings(cx.state).len();
            cx.open(Page::warnings());
        }
        Action::Answer(is_yes) => {
            if let Some(question) = Question::standing(cx.state, cx.ui) {
                question.answer(is_yes, cx);
            }
        }
        Action::Learn => cx.attempt(learning::learn),
        Action::TakeTruth => cx.attempt(learning::take_truth),
        Action::Invert => invert(cx),
        Action::Mapping => open_mapping(cx),
        Action::Pull => cx.run(Command::Pull),
        Action::SwitchPresent => switch_present(cx),

        Action::Set(setting) => cx.run(Command::Set(setting)),
        Action::SetBar(bar) => cx.run(Command::Set(Setting { bar, ..setting })),
        Action::SetFloor(floor) => cx.run(Command::Set(Setting { floor, ..setting })),
        Action::Bar(way) => thresholds::step_bar(way, cx),
        Action::BarFine(way) => thresholds::step_bar_finely(way, cx),
        Action::Floor(way) => thresholds::step_floor(way.sign(), cx),
        Action::FloorEnd(way) => thresholds::step_floor(way.sign() * isize::MAX, cx),
        Action::BestBar => thresholds::go_to_best_bar(cx),
        Action::Pin => thresholds::toggle_pin(cx),
        Action::Settings => Settings::open(None, cx),
        Action::TypeBar => Settings::open(Some(SettingName::Bar), cx),
        Action::TypeFloor => Settings::open(Some(SettingName::Floor), cx),
        Action::EditTarget => Settings::open(Some(SettingName::Target), cx),
        Action::EditMinutes => Settings::open(Some(SettingName::Minutes), cx),
        Action::EditBudget => Settings::open(Some(SettingName::Budget), cx),

        Action::Search => listing::search(cx),
        Action::Filter => listing::filter(cx),
        Action::ChooseSort | Action::Export if !cx.panel.lists_items() => {
            cx.show(cx.ui.last_list);
            cx.send(action);
        }
        Action::OpenCell(cell) => listing::open_cell(Some(cell), cx),
        Action::NextCell(way) => listing::next_cell(way, cx),
        Action::ListChanged => listing::changed_sides(cx),

        Action::AddException if cx.panel.lists_items() => exceptions::of_list(cx),
        Action::AddException => exceptions::type_condition("", cx),
        Action::Suggest if cx.may_show(Content::Conclusions) => {
            cx.show(Panel::Exceptions);
            cx.send(action);
        }
        Action::AddTriager => triagers::add(cx),
        Action::ChooseRows => exceptions::choose_rows(cx),

        Action::Likeliest => cx.attempt(serving::switch_likeliest),
        Action::Plan => cx.attempt(serving::switch_plan),
        Action::Progress => serving::show_progress(cx),

        Action::Undo => cx.run(Command::Undo),
        Action::Apply => cx.attempt(saving::apply),
        Action::SavePolicy => cx.attempt(saving::policy),
        Action::SaveReport => cx.attempt(saving::report),
        Action::SaveModel => cx.attempt(saving::model),
        _ => {}
    }
}

/// Answers a key that does nothing in this view by saying where it works.
pub(crate) fn say_where(key: KeyEvent, cx: &mut Context) {
    let Some(binding) = cx.keymap.elsewhere(key) else { return };
    let tab = binding.scope.home(cx.panel).tab();
    let pressed = cx.key(binding.action);
    cx.fail(&format!(
        "{pressed} works in {}: {}. {} goes there.",
        tab.name(),
        binding.description,
        cx.key(Action::Go(tab))
    ));
}

/// Takes the mouse, or leaves it to the terminal so that text can be selected.
pub(crate) fn switch_mouse(is_on: bool, cx: &mut Context) {
    cx.effects.push(Effect::Terminal(TerminalCommand::Mouse(is_on)));
    let state = if is_on { "The mouse drags and clicks again." } else { "The mouse now selects text." };
    cx.tell(&format!("{state} {} switches back.", cx.key(Action::ToggleMouse)));
}

/// The mapping screen shows sample values of every field, so a blind review does not open it.
fn open_mapping(cx: &mut Context) {
    if let Some(loader) = cx.state.loading().loader().filter(|_| cx.may_show(Content::Conclusions)) {
        cx.open(Mapper::new(loader.clone(), None));
    }
}

/// Loads mail again, scored as of now in place of as of its arrival, or the other way round.
fn switch_present(cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    if !is_mail(evaluation) {
        return cx.fail("Only mail is scored against the present.");
    }
    let mode = match evaluation.request.mode {
        Mode::Measure(pace) => Mode::Decide(pace),
        other => Mode::Measure(other.pace()),
    };
    let request = Request { mode, ..cx.state.request() };
    cx.run(Command::Load(request.into(), LoadReason::Present));
}

/// Loads the queue again with its score running the other way. The old bar would mean the opposite, so it is dropped.
fn invert(cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    if !matches!(evaluation.cut, Cut::Score | Cut::InvertedScore) {
        let key = cx.key(Action::Mapping);
        return cx.fail(&format!(
            "The bar cuts no score here. If a field means \"sure that this is real\", make it the score with {key}"
        ));
    }
    let invert = evaluation.cut == Cut::Score;
    let request = Request { invert, cut: Some(Cut::Score), bar: None, ..cx.state.request() };
    cx.run(Command::Load(request.into(), LoadReason::Inversion));
}
