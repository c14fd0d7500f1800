//! `cutline QUEUE…`: the dashboard.

use std::path::{Path, PathBuf};

use clap::{Command, ValueEnum};
use cutline_app::demo::TourQueues;
use cutline_app::state::Pulls;
use cutline_connect::consoles::PullScope;
use cutline_engine::dataset::{Mode, Request};
use cutline_read::{Input, Pace};
use cutline_tui as tui;
use cutline_tui::{Preferences, Theme};
use eyre::{Result, bail, ensure, eyre};

use super::options::Queues;
use super::{Answer, console, pull};

#[derive(clap::Args)]
pub struct Args {
    /// Keep reading the file as it grows
    #[arg(long)]
    follow: bool,
    /// Open a pull from the console that this file describes. --since then takes a span too, such as 30d
    #[arg(long, value_name = "SOURCE.toml", conflicts_with_all = ["paths", "follow"])]
    from: Option<PathBuf>,
    /// With --from: pull only open items
    #[arg(long, requires = "from", conflicts_with = "paths")]
    open: bool,
    /// Another triager's answers about the same items, to compare with the queue's own
    #[arg(long, value_name = "FILE")]
    compare: Vec<PathBuf>,
    #[command(flatten)]
    look: Look,
    #[command(flatten)]
    queues: Queues,
}

#[derive(clap::Args)]
pub struct Look {
    /// Hide each item's verdict, score and truth until it is reviewed
    #[arg(long)]
    blind: bool,
    /// Ignore the mapping, columns and blind mode that the store remembers
    #[arg(long)]
    fresh: bool,
    /// Leave the mouse to the terminal, for selecting text
    #[arg(long)]
    no_mouse: bool,
    /// The colours [default: by the terminal's background, or none under NO_COLOR]
    #[arg(long)]
    theme: Option<ThemeName>,
    /// Keys, theme and mouse [default: ~/.config/cutline/config.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ThemeName {
    Dark,
    Light,
    None,
}

impl Look {
    /// Opens the dashboard on a demo, with the other queues that its tour visits.
    pub fn open_demo(self, request: Request, tour_queues: Option<TourQueues>) -> Result<Answer> {
        open(request, None, Preferences { demo: true, tour_queues, ..self.preferences()? })
    }

    /// The config file's preferences, under the flags and NO_COLOR.
    fn preferences(self) -> Result<Preferences> {
        let saved = Preferences::read(self.config.as_deref())?;
        let named = self.theme.map(|name| match name {
            ThemeName::Dark => Theme::Dark,
            ThemeName::Light => Theme::Light,
            ThemeName::None => Theme::None,
        });
        let no_color = std::env::var_os("NO_COLOR").filter(|value| !value.is_empty()).map(|_| Theme::None);
        let theme = named.or(no_color).or(saved.theme);
        Ok(Preferences { theme, mouse: saved.mouse && !self.no_mouse, blind: self.blind, fresh: self.fresh, ..saved })
    }
}

/// Opens the dashboard, and returns when the user quits.
fn open(mut request: Request, pulls: Option<Pulls>, preferences: Preferences) -> Result<Answer> {
    let pace = if request.mode.is_followed() { Pace::Followed } else { Pace::Eager };
    request.mode = Mode::Measure(pace);
    if let Some(message) = tui::run(request, pulls, preferences)? {
        console::say(&message);
    }
    Ok(Answer::Done)
}

/// `cli` has the names of the commands, for a queue that may be one of them misspelt.
pub fn run(args: Args, cli: &Command) -> Result<Answer> {
    let mut request = args.queues.request()?;
    refuse_misspelt_command(&request, cli)?;
    if args.follow {
        request.mode = Mode::Measure(Pace::Followed);
    }
    ensure!(
        args.compare.is_empty() || !request.others.must_agree,
        "triagers that must agree are compared already; name every other one with --agree-with"
    );
    request.others.files.extend(args.compare.into_iter().map(Input::from_argument));
    let pulls = args.from.map(|source| first_pull(&source, args.open, &mut request)).transpose()?;
    open(request, pulls, args.look.preferences()?)
}

/// Pulls the queue before the screen opens. The console applies `--since`, so that option leaves the selection.
fn first_pull(source: &Path, open_only: bool, request: &mut Request) -> Result<Pulls> {
    let since = request.selection.since.take().map(|text| pull::since(&text)).transpose();
    let scope = PullScope { since: since.map_err(|remedy| eyre!("--since: {remedy}"))?, open_only };
    let mut source = pull::open(source)?;
    tui::require_terminal()?;
    let pulls = Pulls::first(&mut source, scope, &mut pull::progress())?;
    request.inputs = pulls.newest();
    request.join_store_of_source(source.path())?;
    Ok(pulls)
}

/// A misspelt command would otherwise be reported as a missing file.
fn refuse_misspelt_command(request: &Request, cli: &Command) -> Result<()> {
    let Some(Input::Path(path)) = request.inputs.first() else { return Ok(()) };
    let typed = path.to_string_lossy();
    match cli.get_subcommands().find(|command| strsim::damerau_levenshtein(&typed, command.get_name()) == 1) {
        Some(command) if !path.exists() => {
            bail!("'{typed}' is neither a file nor a command; did you mean `cutline {}`?", command.get_name())
        }
        _ => Ok(()),
    }
}
