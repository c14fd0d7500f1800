//! Puts a doubt to the user before anything is closed or a policy is saved.

use cutline_app::state::Command;
use cutline_core::queue::Doubt;

use crate::action::Action;
use crate::component::Context;
use crate::dialogs::Confirm;
use crate::words::warning_in_words;

/// Opens a question about the first open doubt, and returns whether there was one. A yes only settles the doubt, so
/// that `action` must be asked for again, and no habit of answering yes closes anything.
pub(crate) fn ask_before(action: Action, cx: &mut Context) -> bool {
    let Some(warning) = cx.state.evaluation().doubts().first().copied().cloned() else { return false };
    let Some(doubt) = warning.kind.doubt() else { return false };
    let finding = warning_in_words(&warning, &|remedy| cx.key(remedy));
    let text = format!("{finding}\n\nNothing is closed or saved until this is settled. {}", question(doubt));
    let settled = format!("That is settled. Press {} again.", cx.key(action));
    cx.open(Confirm::new("A doubt", text, move |cx| {
        cx.run(Command::Accept(doubt));
        cx.tell(&settled);
    }));
    true
}

/// The question to which a yes settles the doubt.
fn question(doubt: Doubt) -> &'static str {
    match doubt {
        Doubt::Severity => "Go on without that severity?",
        Doubt::Verdict => "Go on without that verdict?",
        Doubt::Confidence => "Go on without that confidence?",
        Doubt::Direction => "Does it run the right way as it is?",
        Doubt::Scale => "Is the bar right for these values?",
        Doubt::Model => "Trust the model's scores as they are?",
        Doubt::Rule => "Go by the defaults?",
        Doubt::Bar => "Is this the bar that you want?",
    }
}
