//! The user's folders, browser and terminal.

use std::path::PathBuf;

/// `start` is not used, since cmd would read a link's `&` as the end of a command.
pub const LINK_OPENER: &[&str] = &["rundll32", "url.dll,FileProtocolHandler"];

pub const INPUT_IS_ESCAPES: bool = false;

pub fn config_folder() -> Option<PathBuf> {
    std::env::var_os("APPDATA").map(PathBuf::from)
}
