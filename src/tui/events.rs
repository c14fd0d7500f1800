//! What the screen does about each event of the state.

use cutline_app::report::records::trail;
use cutline_app::state::{Bookmark, Command, Event, LoadReason, SavedLayout};
use cutline_core::policy::Cut;
use cutline_core::queue::Role;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::counted;
use cutline_engine::explain::terms::Terms;
use cutline_score::learned::signals;

use super::action::{Action, Tab};
use super::actions::{layout, learning, saving, serving};
use super::component::{Context, Effect, Toast};
use super::dialogs::{Confirm, Mapper, Standing};
use super::keys::Keymap;
use super::list::{Query, place};
use super::ui_state::Posture;

pub(crate) fn react(event: Event, cx: &mut Context) {
    let state = cx.state;
    match event {
        Event::Done(message) => cx.tell(&message),
        Event::Failed(error) => cx.fail(&format!("{error:#}")),
        Event::Fatal(error) => cx.quit(Some(error)),
        Event::RowsChanged => cx.list.forget_rows(),
        Event::RolesChanged | Event::BlindChanged | Event::ServingChanged => {
            if matches!(event, Event::ServingChanged) {
                serving::adapt(cx);
            }
            cx.list.change_query(|query| *query = Query::usual(state));
            cx.list.forget_sizes();
            cx.ui.suited = Posture::suiting(state);
        }
        Event::MayStop | Event::PlanEnded => cx.open(Standing::default()),
        Event::Proposed(evaluation, proposal) => serving::consider(evaluation, proposal, cx),
        Event::Planned(plan) => cx.run(Command::Serve(Some(plan))),
        Event::Loaded(reason) => loaded(reason, cx),
        Event::MappingNeeded(question, error) => match state.loading().loader() {
            Some(loader) => cx.open(Mapper::new(loader.clone(), Some((question, error)))),
            None => cx.quit(Some(error)),
        },
        Event::Recalled(bookmark) => resume(&bookmark, cx),
        Event::Undone { action, items, first_row } => {
            let item = first_row.filter(|_| items == 1).and_then(|row| cx.list.item(row as u32));
            let what = item.map_or(counted(items as u64, "item"), |item| state.evaluation().queue.id_of(&item.record));
            cx.list.seek(first_row.map(|row| row as u32));
            cx.tell(&format!("Undone: {}, on {what}.", action.name()));
        }
        Event::Applied(applied) => cx.tell(&trail::applied(&applied)),
        Event::FileExists(path, writer) => {
            let text = format!("{} exists. Replace it?", path.display());
            cx.open(Confirm::new("Replace", text, |cx| cx.run(Command::Save { path, writer, replace: true })));
        }
        Event::Saved { message, is_lasting } => {
            cx.tell(&message);
            cx.effects.extend(is_lasting.then_some(Effect::Farewell(message)));
        }
    }
}

fn loaded(reason: LoadReason, cx: &mut Context) {
    let evaluation = cx.state.evaluation();
    let knows_something = evaluation.cut != Cut::Nothing || evaluation.queue.roles.contains_key(&Role::Truth);
    let has_offer = !evaluation.likely_truths.is_empty();
    let is_backlog = cx.state.serving().served().is_some() || is_only_text(evaluation);
    let was_mapped = evaluation.mapping.preset.is_some() || !evaluation.request.read_options.mapping.fields.is_empty();
    if !matches!(reason, LoadReason::ModelFile | LoadReason::Pull) {
        cx.ui.suited = Posture::suiting(cx.state);
    }
    if !matches!(
        reason,
        LoadReason::Opening
            | LoadReason::ModelFile
            | LoadReason::Present
            | LoadReason::Learning
            | LoadReason::Selection
            | LoadReason::Pull
    ) {
        layout::save(cx);
    }
    if reason == LoadReason::Opening {
        serving::restore_setting(cx);
    }
    match (reason, cx.state.loading().loader()) {
        (LoadReason::Opening, Some(loader))
            if !knows_something
                && !has_offer
                && !is_backlog
                && !was_mapped
                && !evaluation.queue.is_empty()
                && !cx.state.is_blind() =>
        {
            cx.open(Mapper::new(loader.clone(), None))
        }
        (LoadReason::Mapping, _) if knows_something => cx.open(saving::mapping_prompt()),
        (LoadReason::Model, _) => cx.show(Tab::Queue),
        (LoadReason::Learning, _) => learning::learned(cx),
        (LoadReason::Pull, _) => cx.tell("The new pull is in."),
        (LoadReason::ModelFile, _) => cx.tell("The model file changed, and the queue was scored again."),
        _ => {}
    }
}

/// Papers, and posts whose other fields all have a role, leave nothing to map and are there to be read.
fn is_only_text(evaluation: &Evaluation) -> bool {
    let mut unmapped = evaluation.queue.source.fields();
    unmapped.retain(|field| evaluation.queue.role_of(field).is_none());
    let is_a_body = || signals::sources(&unmapped).is_ok_and(|sources| sources.bodies == unmapped);
    Terms::of(evaluation).items == "papers" || unmapped.len() == 1 && is_a_body()
}

pub(crate) fn restored(saved: &SavedLayout, keymap: &Keymap) -> Toast {
    let key = keymap.key(Tab::Queue, Action::Mapping);
    Toast { text: format!("Read as {} last read it. {key} changes the mapping.", saved.saved_by), is_failure: false }
}

/// Unless the user has gone somewhere already.
fn resume(bookmark: &Bookmark, cx: &mut Context) {
    if cx.state.serving().served().is_none()
        && cx.list.cursor().at == 0
        && cx.list.query().widened().is_none()
        && cx.tab == Tab::Queue
    {
        cx.list.change_query(|query| *query = place::restore(&bookmark.view, cx.state));
        cx.list.seek(bookmark.row.map(|row| row as u32));
        cx.tell("Resumed where you left off.");
    }
}
