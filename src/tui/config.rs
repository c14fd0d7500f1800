//! A user's own preferences: keys, theme, mouse and commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use cutline_app::demo::TourQueues;
use cutline_app::own_action::OwnAction;
use cutline_core::mapping::FieldNames;
use eyre::{Result, WrapErr, eyre};
use serde::Deserialize;

use super::keys::Keymap;
use super::theme::Theme;

/// How the user wants the dashboard to behave, from the config file and the command line.
#[derive(Clone)]
pub struct Preferences {
    pub keymap: Keymap,
    /// `None` follows the terminal's background.
    pub theme: Option<Theme>,
    pub mouse: bool,
    /// Hide what others concluded until the analyst has decided.
    pub blind: bool,
    /// Ignore how the queue was last opened.
    pub fresh: bool,
    /// Offer the guided tour.
    pub demo: bool,
    /// The other queues that a demo's tour visits.
    pub tour_queues: Option<TourQueues>,
}

/// The config file as it is written.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ConfigFile {
    theme: Option<Theme>,
    mouse: Option<bool>,
    keys: BTreeMap<String, FieldNames>,
    #[serde(rename = "action")]
    actions: Vec<WrittenAction>,
}

/// A command of the user's own, as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAction {
    name: String,
    /// Without a key, the palette finds the action.
    key: Option<String>,
    command: String,
    /// In seconds.
    timeout: Option<std::num::NonZeroU32>,
}

const USUAL_TIMEOUT: Duration = Duration::from_secs(60);

impl Preferences {
    /// Reads the named config file, or else the usual file if that exists.
    pub fn read(named: Option<&Path>) -> Result<Preferences> {
        let Some(path) = named.map(Path::to_owned).or_else(|| usual_path().filter(|path| path.exists())) else {
            return Preferences::parse("");
        };
        let text = std::fs::read_to_string(&path).wrap_err_with(|| format!("cannot read {}", path.display()))?;
        Preferences::parse(&text).wrap_err_with(|| path.display().to_string())
    }

    /// Reads the text of a config file. Empty text gives the defaults.
    pub fn parse(text: &str) -> Result<Preferences> {
        let file: ConfigFile = toml::from_str(text).map_err(|error| eyre!("{}", error.to_string().trim_end()))?;
        let mut keymap = Keymap::new(&file.keys)?;
        for WrittenAction { name, key, command, timeout } in file.actions {
            let timeout = timeout.map_or(USUAL_TIMEOUT, |seconds| Duration::from_secs(seconds.get().into()));
            keymap.add_own(OwnAction { name, command, timeout }, key, &file.keys)?;
        }
        Ok(Preferences {
            keymap,
            theme: file.theme,
            mouse: file.mouse.unwrap_or(true),
            blind: false,
            fresh: false,
            demo: false,
            tour_queues: None,
        })
    }
}

/// Where the config file is looked for when none is named.
fn usual_path() -> Option<PathBuf> {
    let folder = match std::env::var_os("XDG_CONFIG_HOME") {
        Some(folder) if !folder.is_empty() => PathBuf::from(folder),
        _ => cutline_read::system::os::config_folder()?,
    };
    Some(folder.join("cutline/config.toml"))
}
