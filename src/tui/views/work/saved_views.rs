//! The menu of views: the built-in trays, and the lists that people have named.

use cutline_app::state::{Command, Content, Derived, Lane, Topic};
use cutline_engine::explain::format::count;
use cutline_engine::store::SavedView;
use eyre::{Result, ensure};

use crate::action::Action;
use crate::component::Context;
use crate::dialogs::{Picker, Prompt};
use crate::list::{Query, Tray, place};

/// The store's saved views, which follow the store.
pub(super) struct SavedViews(Derived<(), Vec<SavedView>>);

/// What a line of the menu does.
enum Choice {
    Show(Box<Query>),
    Restore(SavedView),
    Save,
    Remove,
}

impl Default for SavedViews {
    fn default() -> SavedViews {
        SavedViews(Derived::new("saved views", Lane::Writes))
    }
}

impl SavedViews {
    pub(super) fn refresh(&mut self, cx: &mut Context) {
        let Ok(log) = cx.state.reviews().log() else { return };
        cx.derive(&mut self.0, Topic::Store, (), || {
            move || log.with(|log| log.read_store()?.map_or(Ok(Vec::new()), |(store, _)| store.saved_views()))
        });
    }

    pub(super) fn open_menu(&self, cx: &mut Context) {
        let saved = self.0.latest().cloned().unwrap_or_default();
        let inbox = Query::inbox(cx.state);
        let mut lines = Vec::new();
        let mut choices = Vec::new();
        for tray in Tray::ALL {
            let rows = cx.list.pile_counts().map(|counts| tray.piles().iter().map(|&pile| counts.of(pile)).sum());
            let is_hidden = tray == Tray::Closing && !cx.state.may_show(Content::Conclusions);
            if !is_hidden && (tray == Tray::Inbox || rows != Some(0)) {
                lines.push((tray.name().to_owned(), rows.map(count).unwrap_or_default()));
                // What was decided last is what someone looks for.
                let reversed = inbox.reversed && tray != Tray::Decided;
                choices.push(Choice::Show(Query { tray: Some(tray), reversed, ..inbox.clone() }.into()));
            }
        }
        lines.push(("Everything".to_owned(), count(cx.state.evaluation().queue.len() as u64)));
        choices.push(Choice::Show(inbox.unnarrowed().into()));
        for view in &saved {
            lines.push((view.name.clone(), place::in_words(&view.view)));
            choices.push(Choice::Restore(view.clone()));
        }
        lines.push(("save this view…".to_owned(), String::new()));
        choices.push(Choice::Save);
        if !saved.is_empty() {
            lines.push(("remove a view…".to_owned(), String::new()));
            choices.push(Choice::Remove);
        }
        cx.open(Picker::with_asides("Views", lines, move |index, cx| match choices.swap_remove(index) {
            // Someone who has searched the inbox in vain goes on to look for the same thing elsewhere.
            Choice::Show(wanted) => cx.change_query(|query| *query = Query { search: query.search.take(), ..*wanted }),
            Choice::Restore(view) => cx.attempt(|cx| restore(&view, cx)),
            Choice::Save => cx.send(Action::SaveView),
            Choice::Remove => choose_to_remove(&saved, cx),
        }));
    }
}

/// A view that this queue cannot answer in full is refused, since a wider list would pass for it.
fn restore(view: &SavedView, cx: &mut Context) -> Result<()> {
    let wanted = place::restore(&view.view, cx.state);
    let asked = place::in_words(&view.view);
    ensure!(
        place::in_words(&place::describe(&wanted)) == asked,
        "'{}' cannot be shown for this queue: it asks for {asked}.",
        view.name
    );
    cx.change_query(|query| *query = wanted);
    Ok(())
}

/// Asks for a name for the list as it stands.
pub(super) fn save(cx: &mut Context) {
    const HELP: &str =
        "A name for this filter, search and order. Everyone who shares the store gets it, in any export.";
    if cx.list.query().among.is_some() || cx.list.query().slice.is_some() {
        let filter = cx.key(Action::Filter);
        return cx
            .fail(&format!("This list is of one item's field. To keep a list like it, set a filter with {filter}."));
    }
    cx.open(Prompt::new("Save this view", HELP, "", |name, cx| {
        ensure!(!name.is_empty(), "type a name");
        cx.tell(&format!("Saved. {} lists the views.", cx.key(Action::Views)));
        cx.run(Command::SaveView(name.to_owned(), place::describe(cx.list.query())));
        Ok(())
    }));
}

fn choose_to_remove(saved: &[SavedView], cx: &mut Context) {
    let lines: Vec<(String, String)> =
        saved.iter().map(|view| (view.name.clone(), format!("saved by {}", view.who))).collect();
    cx.open(Picker::with_asides("Remove a view", lines.clone(), move |index, cx| {
        cx.tell(&format!("Removed '{}'.", lines[index].0));
        cx.run(Command::SaveView(lines[index].0.clone(), String::new()));
    }));
}
