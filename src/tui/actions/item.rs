//! Taking the item under the cursor elsewhere: its id to the clipboard, its link to the browser, and the
//! whole of it to a command of the user's own.

use cutline_app::state::{Command, Content};
use cutline_engine::explain::format::{counted, inert};

use crate::component::{Context, Effect};
use crate::dialogs::{Page, PageText, Picker};
use crate::terminal::TerminalCommand;
use crate::text::wrapped;

/// The id is made inert first, because it is likely to be pasted into a terminal.
pub(crate) fn copy_id(cx: &mut Context) {
    let Some(item) = cx.list.current().and_then(|row| cx.list.item(row)) else { return };
    let id = inert(&cx.state.evaluation().queue.id_of(&item.record)).into_owned();
    cx.tell(&format!("Copied {id}"));
    cx.effects.push(Effect::Terminal(TerminalCommand::Copy(id)));
}

/// Asks which link to open. Even a single link is shown first, because a link in an alert may be the attacker's.
pub(crate) fn open_link(cx: &mut Context) {
    let Some((row, item)) = cx.list.current().and_then(|row| Some((row, cx.list.item(row)?))) else { return };
    let is_open = cx.state.may_show(Content::Item(row));
    let links = item.reading.links().into_iter().filter(|(name, _)| is_open || cx.state.may_show(Content::Field(name)));
    let links: Vec<(String, String)> = links.map(|(name, link)| (link, name.to_owned())).collect();
    if links.is_empty() {
        return cx.fail("This item has no web link.");
    }
    cx.open(Picker::with_asides("Open in the browser", links.clone(), move |index, cx| {
        cx.effects.push(Effect::Terminal(TerminalCommand::Browse(links[index].0.clone())));
    }));
}

/// Hands the chosen items to one of the user's own commands.
pub(crate) fn run_own(place: usize, cx: &mut Context) {
    let rows = cx.list.chosen_rows();
    let Some(action) = cx.keymap.own_action(place).filter(|_| !rows.is_empty()) else { return };
    cx.tell(&format!("{}: running on {}…", action.name, counted(rows.len() as u64, "item")));
    cx.run(Command::RunOwn(action.clone(), rows));
}

/// Shows what a command printed: a line as a message, and more on a page. A page never takes the place of a dialog,
/// which may hold what the user is typing.
pub(crate) fn show_output(name: String, output: String, cx: &mut Context) {
    if output.is_empty() {
        cx.tell(&format!("{name}: done."));
    } else if output.contains('\n') && !cx.has_dialog {
        cx.tell(&format!("{name}: done."));
        cx.open(Page::new(move |cx, width| PageText::new(&name, "", wrapped(&output, width, cx.theme.text()))));
    } else {
        cx.tell(&format!("{name}: {output}"));
    }
}
