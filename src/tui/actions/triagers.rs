//! Bringing in other triagers' answers.

use cutline_app::state::{Command, LoadReason};
use cutline_read::Input;
use eyre::ensure;

use super::saving;
use crate::component::Context;
use crate::dialogs::Prompt;
use crate::panel::Panel;

/// Asks for another triager's file.
pub(crate) fn add(cx: &mut Context) {
    let help = "A file in which another triager answers about these items, with their ids.";
    cx.open(Prompt::new("Compare with", help, "", |typed, cx| {
        let path = saving::typed_path(typed, cx)?;
        ensure!(path.exists(), "there is no file {}", path.display());
        let mut request = cx.state.request();
        request.others.files.push(Input::Path(path));
        cx.run(Command::Load(request.into(), LoadReason::Triagers));
        cx.show(Panel::Triagers);
        Ok(())
    }));
}
