//! A source file, and the console that it describes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use eyre::{Result, WrapErr, ensure, eyre};

use super::console::Console;
use super::kinds::KINDS;
use super::settings::Settings;
use crate::net::Retry;

const MOST_BYTES: u64 = 1 << 20;

/// A console that is ready to be pulled from or pushed to.
pub struct ConsoleSource {
    /// What the console's records are stamped with: the kind, and the place.
    pub stamp: String,
    pub(super) path: PathBuf,
    pub(super) console: Box<dyn Console>,
    pub(super) retry: Retry,
    /// The pause between one item's write and the next.
    pub(super) pause: Duration,
}

impl ConsoleSource {
    /// Reads the file and its secrets, and calls nobody yet. `notify` is told of each wait for a server.
    pub fn open(path: &Path, notify: impl Fn(&str) + Send + Sync + 'static) -> Result<ConsoleSource> {
        let name = path.display();
        ensure!(
            !path.metadata().is_ok_and(|file| file.len() > MOST_BYTES),
            "{name} is too large for a source, which is a few lines of TOML"
        );
        let text = std::fs::read_to_string(path).wrap_err_with(|| format!("cannot read {name}"))?;
        let retry = Retry { notify: std::sync::Arc::new(notify), ..Retry::default() };
        ConsoleSource::parse(&text, path, retry).wrap_err_with(|| name.to_string())
    }

    fn parse(text: &str, path: &Path, retry: Retry) -> Result<ConsoleSource> {
        let settings = Settings::parse(text, path.parent().unwrap_or(path), retry)?;
        let name = settings.needed("kind", "github")?.to_lowercase().replace(['_', ' '], "-");
        let kind = KINDS.iter().find(|kind| kind.names.contains(&name.as_str())).ok_or_else(|| {
            eyre!("there is no kind '{name}'; there are {}", KINDS.map(|kind| kind.names.join(", ")).join(", "))
        })?;
        settings.refuse_all_but(kind.keys)?;
        let console = (kind.open)(&settings)?;
        let pause = settings.span("pause")?.unwrap_or(kind.pause);
        let stamp = format!("{} {}", kind.names[0], console.place());
        Ok(ConsoleSource { stamp, path: path.to_owned(), console, retry: settings.options.retry, pause })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A name for a file of the console's items, such as `github.jsonl`.
    pub(super) fn file_name(&self) -> PathBuf {
        let name = Path::new(self.path.file_name().unwrap_or("source".as_ref()));
        name.with_extension(if self.console.is_mail() { "mbox" } else { "jsonl" })
    }
}
