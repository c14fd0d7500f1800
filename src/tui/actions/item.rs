//! Taking the item under the cursor elsewhere: its id to the clipboard, its link to the browser.

use cutline_app::state::Content;
use cutline_engine::explain::format::inert;

use crate::component::{Context, Effect};
use crate::dialogs::Picker;
use crate::terminal::TerminalCommand;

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
