//! The user's folders, browser and terminal.

use std::path::PathBuf;

/// The program, with its first arguments, that opens a link.
pub const LINK_OPENER: &[&str] = if cfg!(target_os = "macos") { &["open"] } else { &["xdg-open"] };

/// Whether keys, the mouse and the terminal's answers arrive as escape sequences, and not as a console's records.
pub const INPUT_IS_ESCAPES: bool = true;

/// The folder in which programs keep a user's settings, unless `XDG_CONFIG_HOME` names another.
pub fn config_folder() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".config"))
}
