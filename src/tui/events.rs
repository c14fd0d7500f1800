//! What the screen does about each event of the state.

use cutline_app::report::records::trail;
use cutline_app::state::{Bookmark, Command, Event, LoadReason, SavedLayout, TriageState};
use cutline_core::policy::Cut;
use cutline_core::queue::Role;
use cutline_engine::dataset::Evaluation;
use cutline_engine::explain::format::{counted, shortened};
use cutline_engine::explain::terms::{ItemKind, Terms};
use cutline_score::Scorecard;

use super::action::Action;
use super::actions::{item, layout, learning, saving, serving};
use super::component::{Context, Effect, Toast};
use super::dialogs::{Confirm, Mapper, Standing};
use super::keys::Keymap;
use super::list::{Query, place};
use super::panel::Panel;

/// Does what every view needs done about an event. Each view has already heard of it in `View::notice`.
pub(crate) fn react(event: Event, cx: &mut Context) {
    let state = cx.state;
    match event {
        Event::Done(message) => cx.tell(&message),
        Event::Failed(error) => cx.fail(&format!("{error:#}")),
        Event::Fatal(error) => cx.quit(Some(error)),
        Event::RowsChanged => {
            cx.list.forget_rows();
            cx.other_list.forget_rows();
        }
        Event::RolesChanged | Event::BlindChanged | Event::ServingChanged => {
            if matches!(event, Event::ServingChanged) {
                serving::adapt(cx);
            }
            for list in [&mut *cx.list, &mut *cx.other_list] {
                list.start_over(state);
                list.forget_sizes();
            }
            layout::show_what_suits(cx);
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
            let what = item.map_or(counted(items as u64, "item"), |item| shortened(&item.reading.title, 60));
            cx.list.seek(first_row.map(|row| row as u32));
            cx.tell(&format!("Undone: {}, on {what}.", action.name()));
        }
        Event::Ran { name, output } => item::show_output(name, output, cx),
        Event::Applied(ending) => cx.tell(&trail::ending_in_full(&ending)),
        Event::FileExists(path, writer) => {
            let text = format!("{} exists. Replace it?", path.display());
            cx.open(Confirm::new("Replace", text, |cx| cx.run(Command::Save { path, writer, replace: true })));
        }
        Event::Saved { message, is_lasting } => {
            cx.tell(&message);
            if is_lasting {
                cx.effects.push(Effect::Farewell(message));
            }
        }
    }
}

/// Follows up a finished load, by the reason that the queue was loaded for.
fn loaded(reason: LoadReason, cx: &mut Context) {
    if !matches!(reason, LoadReason::ModelFile | LoadReason::Pull) {
        layout::show_what_suits(cx);
    }
    if saves_layout(reason) {
        layout::save(cx);
    }
    match reason {
        LoadReason::Opening => {
            serving::restore_setting(cx);
            if let Some(loader) = cx.state.loading().loader()
                && needs_mapping(cx.state)
            {
                cx.open(Mapper::new(loader.clone(), None));
            }
        }
        LoadReason::Mapping if has_cut_or_truth(cx.state.evaluation()) => cx.open(saving::mapping_prompt()),
        LoadReason::Model => cx.show(Panel::suiting(cx.state)),
        LoadReason::Learning => learning::learned(cx),
        LoadReason::Pull => cx.tell("The new pull is in."),
        LoadReason::ModelFile => cx.tell("The model file changed, and the queue was scored again."),
        _ => {}
    }
}

/// Whether the way of reading the queue is saved as soon as a load for this reason has finished.
fn saves_layout(reason: LoadReason) -> bool {
    use LoadReason::{Learning, ModelFile, Opening, Present, Pull, Selection};
    !matches!(reason, Opening | ModelFile | Present | Learning | Selection | Pull)
}

fn has_cut_or_truth(evaluation: &Evaluation) -> bool {
    evaluation.cut != Cut::Nothing || evaluation.queue.roles.contains_key(&Role::Truth)
}

/// Whether the dashboard has nothing to offer for this queue until its fields get roles.
fn needs_mapping(state: &TriageState) -> bool {
    let evaluation = state.evaluation();
    let has_offer = !evaluation.likely_truths.is_empty();
    let is_backlog = state.serving().served().is_some() || is_only_text(evaluation);
    let was_mapped = evaluation.mapping.preset.is_some() || !evaluation.request.read_options.mapping.fields.is_empty();
    let queue = &evaluation.queue;
    let are_alerts = queue.roles.contains_key(&Role::Rule) || queue.severity.is_some();
    let is_inbox = are_alerts && queue.time.is_some() && !queue.outline.entities.is_empty();
    let is_usable = has_cut_or_truth(evaluation) || has_offer || is_backlog || was_mapped || is_inbox;
    !is_usable && !evaluation.queue.is_empty() && !state.is_blind()
}

/// Papers, and posts whose other fields all have a role, leave nothing to map and are there to be read.
fn is_only_text(evaluation: &Evaluation) -> bool {
    let mut unmapped = evaluation.queue.source.fields();
    unmapped.retain(|field| evaluation.queue.role_of(field).is_none());
    if Terms::of(evaluation).kind == ItemKind::Papers {
        return true;
    }
    matches!(unmapped.as_slice(), [only] if Scorecard::takes_for_a_body(only))
}

/// Says that the queue was read with a saved mapping, which may be somebody else's.
pub(crate) fn restored(saved: &SavedLayout, keymap: &Keymap) -> Toast {
    let key = keymap.key(Panel::Items, Action::Mapping);
    Toast { text: format!("Read as {} last read it. {key} changes the mapping.", saved.saved_by), is_failure: false }
}

/// Goes back to where the reviewer left off, unless the user has gone somewhere already. The inbox needs no bookmark,
/// since its first row is what is next, and neither does the Work view of another export.
fn resume(bookmark: &Bookmark, cx: &mut Context) {
    let mut saved = place::restore(&bookmark.view, cx.state);
    if cx.list.is_work() && (bookmark.row.is_none() || saved == Query::inbox(cx.state)) {
        return;
    }
    saved.tray.take_if(|_| !cx.list.is_work());
    if cx.state.serving().served().is_none()
        && cx.list.cursor().at == 0
        && cx.list.query().widened().is_none()
        && cx.list.query().among.is_none()
        && cx.panel.lists_items()
    {
        cx.list.change_query(|query| *query = saved);
        cx.list.seek(bookmark.row.map(|row| row as u32));
        cx.tell("Resumed where you left off.");
    }
}
